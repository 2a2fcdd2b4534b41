"""Logs of KEY=VALUE pairs."""
import json

from formats_harness import ANYTHING, FormatTest, dumps


class Logfmt(FormatTest):
    def test_random_values_and_layouts(self):
        for choose in self.choosers(.02):
            labels, log = [], "label=first a=1\n"
            for _ in range(300):
                labels.append("x" + "".join(choose.choices('ab ="\\\t\n\'é😀/,{', k=5)) + "y")
                pairs = [f"label={choose.choice([dumps, json.dumps])(labels[-1])}", "a=", "b=c=d",
                         'c="label=no"', "my_label=no", 'e="\\\\"', "f=C:\\dir\\", 'g=""']
                choose.shuffle(pairs)
                log += choose.choice([" ", "\t", "  "]).join(pairs) + choose.choice(["\n", " \r\n"])
            self.assertEqual(self.labels(log), ["first", *labels])

    def test_the_escapes_of_go(self):
        self.assertEqual(self.labels(r'label="\x41\101\u00e9\U0001F600\xc3\xa9" a=1'), ["AAé😀é"])

    def test_text_takes_the_declared_type(self):
        spec = ("message i(v: int); message s(v: string); message b(v = true);"
                "main = (i + s + b)*;")
        log = 'label=i v=1\nlabel=i v="1"\nlabel=s v=1\nlabel=b v=true\nv label=b\nlabel=i v=x\n'
        self.assertEqual(self.reasons(spec, log, status=1), "accepted " * 5 + "unknown")

    def test_a_bad_line_costs_one_record(self):
        bad = [b'label="open', b'label="a"b', b'label="a\\', b"panic: out of memory", b"x=1",
               b"label=two words", b"label=a label=b", b'label="\\q"', b'label="\\ud83d"',
               b'label="\\xff"', b'label="\\400"', b'label="\\U00110000"', b"label=\xff", b"label="]
        logs = {f"{i}.log": b"label=a x=1\n" + each + b"\nlabel=b x=1\n"
                for i, each in enumerate(bad)}
        for name, (labels, errors) in self.by_file(logs).items():
            self.assertEqual((labels, [each["line"] for each in errors]), (["a", "b"], [2]),
                             logs[name])

    def test_a_banner_before_the_pairs(self):
        self.assert_fault("Starting the server\nlabel=a x=1\n", ["a"], 1, "plain text")

    def test_a_prefix_before_the_pairs(self):
        log = "Mar 1 09:00:00 host app[7]: msg=a job=1\nMar 1 09:00:01 host app[7]: job=2 msg=b\n"
        self.assertEqual(self.events(log, "--map", "label=msg", "--map", "conversation=job"),
                         [("1", "a"), ("2", "b")])

    def test_a_regex_chooses_lines(self):
        self.assertEqual(self.labels("level=info label=a\nlevel=debug label=b\n",
                                     "--regex", "level=info"), ["a"])

    def test_a_log_without_labels_is_told_its_keys(self):
        errors = self.run_on(ANYTHING, "level=info msg=a\n", status=2).stderr
        self.assertRegex(errors, "(?s)`level`, `msg`.*--map label=")
