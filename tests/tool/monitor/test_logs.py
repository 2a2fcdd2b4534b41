"""Logs as people really save them, and logs that are damaged."""
import csv
import bz2
import io
import json

from harness import PING_PONG, ToolTest, json_lines

SPEC = "message ask(n: int); message tell(text: string); main = ask : tell;\n"
RECORDS = [{"conversation": "7", "label": "ask", "n": 1},
           {"conversation": "8", "label": "tell", "text": "early"},
           {"conversation": "7", "label": "tell", "text": "a, \"b\";\nc"}]
JSON_LINES = json_lines(*RECORDS)
CSV = 'conversation,label,n,text\n7,ask,1,\n8,tell,,early\n7,tell,,"a, ""b"";\nc"\n'
CLEAN = "accepted unexpected accepted"
BOM = "\ufeff"


class SavedForms(ToolTest):
    def test_json(self):
        pretty = json.dumps(RECORDS, indent=2)
        for log in (JSON_LINES, BOM + JSON_LINES, JSON_LINES.replace("\n", "\r\n"),
                    JSON_LINES.replace("\n", "\n \n"), JSON_LINES.rstrip(),
                    JSON_LINES.replace('"7"', "7", 1), JSON_LINES.replace('"7"', "7.0", 1),
                    JSON_LINES.replace('"label"', '"Label"'), json.dumps(RECORDS), pretty,
                    BOM + pretty.replace("\n", "\r\n"),
                    "\n".join(json.dumps(record, indent=2) for record in RECORDS)):
            with self.subTest(log):
                self.assertEqual(self.reasons(SPEC, log, status=1), CLEAN)

    def test_tables(self):
        for log in (CSV, BOM + CSV, CSV.replace("\n", "\r\n"), CSV.replace(",", ";"),
                    CSV.replace(",", "\t"), CSV.rstrip(), "An export\n\n" + CSV, "sep=,\n" + CSV,
                    CSV.replace("label", "LABEL"), CSV.replace("\n8", "\n,,,\n\n8"),
                    CSV.replace("\n8", "\nconversation,label,n,text\n8"),
                    CSV.replace("7,ask,1", ' 7 , "ask" , 1 ')):
            with self.subTest(log):
                self.assertEqual(self.reasons(SPEC, log, status=1), CLEAN)

    def test_a_line_is_the_physical_one_on_which_a_record_starts(self):
        for log, lines in ((CSV + "\n9,ask,2,\n", [2, 3, 4, 7]),
                           (json.dumps(RECORDS, indent=2), [2, 7, 12]),
                           ("\n" + JSON_LINES.replace("\n", "\r\n\r\n"), [2, 4, 6])):
            self.assertEqual([line for line, _ in self.verdicts(SPEC, log, status=1)], lines)

    def test_text_takes_the_type_that_a_message_declares(self):
        spec = ("message i = m(v: int); message s = n(v: string); message b = o(v = true);"
                "message f = p(v: float); main = (i + s + b + f)*;")
        log = "label;v\nm;12\nn;12\no;TRUE\np;1,5\nm;1,5\nm;\n"
        self.assertEqual(self.reasons(spec, log, status=1), "accepted " * 4 + "unknown unknown")
        self.assertEqual(self.reasons(spec, json_lines({"label": "m", "v": "12"}), status=1),
                         "unknown")

    def test_a_multicast(self):
        spec = "roles a, b; message m to {a, b}; main = m*;"
        log = json_lines({"label": "m", "to": ["b", "a"]}, {"label": "m", "to": ["a"]})
        self.assertEqual(self.reasons(spec, log, status=1), "accepted unknown")
        self.assertEqual(self.reasons(spec, 'label,to\nm,"b, a"\nm,a\n', status=1),
                         "accepted unknown")

    def test_several_files_are_one_log(self):
        files = [self.write("1.csv", "label\nping\n"), self.write("2.log", "pong\npong\n")]
        done = self.gtc("monitor", self.write("spec.gt", PING_PONG), *files, status=1)
        self.assertIn("2.log:2: violation[unexpected]", done.stdout)
        self.assertIn("before: ping (1.csv:2), pong (line 1)", done.stdout)


class Damage(ToolTest):
    def assert_costs_one_record(self, log, line, cause, **options):
        *findings, summary = self.monitor(PING_PONG, log, status=2, **options)
        self.assertEqual((findings[0]["kind"], findings[0]["line"]), ("malformed", line))
        self.assertIn(cause, findings[0]["message"])
        self.assertEqual([summary[key] for key in ("events", "malformed", "violations")], [2, 1, 0])

    def test_json_lines(self):
        for bad, cause in ((b'{"label":"pi', "cut short"), (b'{"label":"\xff"}', "UTF-8"),
                           (b"[1]", "not a JSON object"), (b'{"label":{}}', "object"),
                           (b'{"x":1}', "no label"), (b'{"label":"ping","x":tru}', "not valid"),
                           (b'{"label":"ping","conversation":{}}', "key"), (b"\1\1", "JSON"),
                           (b'{"label":"ping","x":"a\0\0b"}', "control character"),
                           (b'{"x":' + b"[" * 5000 + b"]" * 5000 + b"}", "deep"),
                           (b'{"label":"' + b"x" * (17 << 20) + b'"}', "16 MiB")):
            with self.subTest(bad[:40]):
                log = b'{"label":"ping"}\n' + bad + b'\n{"label":"pong"}\n'
                self.assert_costs_one_record(log, 2, cause)
        self.assert_costs_one_record(json_lines("ping", "pong") + '{"lab', 3, "cut short")

    def test_json_array(self):
        for bad in ('{"label":"ping"', '{"label":"ping}', '{"label":[}', "7", '{"label":nul}'):
            with self.subTest(bad):
                log = f'[\n {{"label":"ping"}},\n {bad},\n {{"label":"pong"}}\n]\n'
                self.assert_costs_one_record(log, 3, "JSON")
        self.assert_costs_one_record('[{"label":"ping"},{"label":"pong"},', 1, "cut short")

    def test_table(self):
        for bad, cause in ((b'ping,"open', "quote"), (b"ping", "1 field"),
                           (b"ping,1,2", "3 fields"), (b"p\xc3,x", "UTF-8"), (b",x", "no label")):
            for last in (b"pong,x\n", b'pong,"x"\n'):
                with self.subTest(bad + last):
                    log = b"label,note\nping,x\n" + bad + b"\n" + last
                    self.assert_costs_one_record(log, 3, cause)

    def test_a_file_that_cannot_be_a_log_names_the_cause(self):
        for log, cause in ((JSON_LINES.encode("utf-16"), "UTF-16"),
                           (JSON_LINES.encode("utf-16-be"), "UTF-16"),
                           (bz2.compress(JSON_LINES.encode(), 1), "bzcat"),
                           (JSON_LINES.replace("\n", "\r"), "CR alone"), ("", "--map"),
                           ("label,label\na,b\n", "2 columns")):
            self.write("log", log)
            done = self.gtc("monitor", self.write("spec.gt", SPEC), "log", status=2)
            self.assertIn(cause, done.stderr)
        for path in ("missing", "."):
            self.assertIn("[unreadable]", self.gtc("monitor", "spec.gt", path, status=2).stderr)

    def test_control_characters_never_come_out_raw(self):
        nasty = "\x1b[2J\x07\x7f\x9b\r\n"
        log = json_lines({"conversation": nasty, "label": nasty, "n": nasty, nasty: 1},
                         {"label": "ask", "n": nasty, "id": nasty})
        call = ["monitor", self.write("spec.gt", SPEC), self.write("\x1b.log", log)]
        for options in ([], ["--format=json"], ["--each", "id", "--trace"], ["--map", "label=x"]):
            done = self.gtc(*call, *options, status=None)
            self.assertIn(done.returncode, (1, 2))
            self.assertNotRegex(done.stdout + done.stderr, "[\x00-\x09\x0b-\x1f\x7f-\x9f]")


class OddValues(ToolTest):
    """A value costs its record only if something reads it."""

    ODD = (b"NaN", b"-Infinity", b"1e999", b"007", rb'"cut \ud83d"', rb'"\udc00"', b'"Zo\xeb"',
           rb'"C:\dir"', b'"a\tb"')
    HUGE = 2**128 - 1

    def test_json_that_nothing_reads(self):
        values = (*self.ODD, b"%d" % self.HUGE, b'{"\xe9":[nan,1],"k":1,"k":2}')
        records = [b'{"x":%s,"x":0,"label":"ask","n":7.0,"conversation":%d}' % (value, number)
                   for number, value in enumerate(values)]
        spec = "message ask(n = 7); main = ask;"
        for log in (b"\n".join(records), b"[" + b",".join(records) + b"]"):
            for options in ((), ("--regex", '^.*"label":"(?P<label>ask)"'), ("--map", "unused=x")):
                self.assertEqual(self.reasons(spec, log, *options).split(),
                                 ["accepted"] * len(values))

    def test_json_that_is_read(self):
        log = b"".join(b'{"label":"ping","x":%s}\n{"label":"ping","x":[%s]}\n' % (value, value)
                       for value in self.ODD)
        for source in ("x", "/x", "${x:-none}", "a${x}"):
            *findings, _ = self.monitor(PING_PONG, log, "--map", f"conversation={source}", status=2)
            self.assertEqual(["x` " in each["message"] for each in findings],
                             [True] * 2 * len(self.ODD))

    def test_a_huge_integer_is_read_exactly(self):
        log = json_lines(*({"label": "ping", "conversation": self.HUGE - i} for i in range(2)),
                         {"label": "pong", "conversation": str(self.HUGE)})
        self.assertEqual(self.reasons(PING_PONG, log), "accepted accepted accepted")

    def test_tables_and_text(self):
        header = b"label\tk\xfcnde\n"
        log = header + b'ping\t\xff"\n' + header + b"pong\ta\0\0\0b\n"
        self.assertEqual(self.reasons(PING_PONG, log), "accepted accepted")
        text = b"Zo\xeb said ping\nnoise \xff\nKim said p\xf6ng\nKim said pong\n"
        self.assertEqual(self.reasons(PING_PONG, text, "--regex", r"^.* said (?P<label>.*)",
                                      status=2), "accepted skipped malformed accepted")

    def test_a_regex_beyond_ascii_skips_no_line_in_another_encoding(self):
        log = "état ping\n".encode() + "état ping\n".encode("latin-1")
        self.assertEqual(self.reasons(PING_PONG, log, "--regex", r"état (?P<label>\w+)", status=2),
                         "accepted malformed")

    def test_what_a_terminal_hides_makes_no_line_skipped(self):
        log = "got ping\ngot \x1b[1;32mping\x1b[0m\ngot\xa0ping\n\x1b[0mnoise\xa0\n"
        self.assertEqual(self.reasons(PING_PONG, log, "--regex", r"got (?P<label>\w+)", status=2),
                         "accepted malformed malformed skipped")

    def test_nul_bytes(self):
        ping, pong = (json_lines(label) for label in ("ping", "pong"))
        for opening, first, second, options in (
                ("", ping, pong, ()), ("[", ping + ",", pong + "]", ()),
                ("label,x\n", "ping,1\n", "pong,2\n", ()), ("", "ping\n", "pong\n", ()),
                ("", "at 1 ping\n", "at 2 pong\n", ("--regex", r"at \d (?P<label>\w+)"))):
            log = "@" + opening + first + "@" + second + "@"
            with self.subTest(log):
                self.assertEqual(self.reasons(PING_PONG, log.replace("@", "\0" * 5), *options),
                                 "accepted accepted")
        self.assertEqual(self.verdicts(PING_PONG, ping + '{"lab\0\0' + pong, status=2),
                         [(1, "accepted"), (2, "malformed"), (2, "accepted")])
        hole = "\0" * (17 << 20)
        self.assertEqual(self.verdicts(PING_PONG, hole + ping + hole + pong),
                         [(1, "accepted"), (2, "accepted")])

    def test_a_value_that_reaches_nul_bytes_may_be_cut_short(self):
        by_regex = ("--regex", r"at \d (?P<label>\w+)")
        for log, options, second in (
                ("x,label\n1,ping\n2,pi@3,ping\n", (), "malformed"),
                ("label,conversation\nping,1\nping,@ping,3\n", (), "malformed"),
                ('label,x\nping,1\nping,2@ping,"3,4"\n', (), "accepted"),
                ('x,label\n1,ping\n2,"ping"@3,ping\n', (), "accepted"),
                ("x,label\r\n1,ping\r\n2,ping\r@3,ping\r\n", (), "accepted"),
                ("ping\npi@ping\n", (), "malformed"),
                ("at 1 ping\nat 2 pi@at 3 ping\n", by_regex, "malformed"),
                ("at 1 ping\nat 2 pi@noise\nat 3 ping\n", by_regex, "malformed"),
                ("at 1 ping\nat 2@at 3 ping\n", by_regex, "malformed"),
                ("at 1 ping\nat 2 ping o@at 3 ping\n", by_regex, "accepted"),
                ('{"label":"ping"}\n{"la@{"label":"ping"}', ("--regex", "ping"), "malformed"),
                ('{"label":"ping"}\n{"x":1}@{"label":"ping"}', ("--regex", "ping"), "skipped")):
            with self.subTest(log):
                self.assertEqual(self.reasons("message ping; main = ping*;",
                                              log.replace("@", "\0\0"), *options, status=None),
                                 f"accepted {second} accepted")

    def test_a_group_that_stops_at_a_byte_of_latin_1(self):
        log = b"ping id=a\nping id=M\xfcller\nping id=\xc9mile\npong\xa0id=a\nnoise\xa0\n"
        self.assertEqual(self.reasons(PING_PONG, log, "--regex",
                                      r"(?P<label>\w+) id=(?P<conversation>\w*)", status=2),
                         "accepted malformed malformed malformed skipped")

    def test_a_field_counts_only_under_the_labels_of_its_messages(self):
        spec = "message order(total: float); message pay; main = order : pay;"
        log = ('{"label":"order","total":NaN}\n{"label":"order","total":1}\n'
               '{"label":"metrics","total":NaN,"conversation":1,"conversation":2}\n'
               '{"label":"pay","total":NaN}\n{"label":"x","label":"y"}\n')
        self.assertEqual(self.reasons(spec, log, "--ignore-unknown", status=2),
                         "malformed accepted skipped accepted malformed")

    def test_a_report_reads_nothing_that_could_change_the_verdict(self):
        for log in (b'{"label":"ping","from":NaN,"to":"a","to":"b"}\n',
                    b"label,from,From,to,to\nping,\xff,a,b,c\n"):
            self.assertEqual(self.reasons(PING_PONG, log, "--report", "page.html"), "accepted")


class Ambiguity(ToolTest):
    def test_a_repeated_key_that_is_read(self):
        for record, options in (('"label":"ping","label":"ping"', ()),
                                ('"label":null,"l\\u0061bel":"ping"', ()),
                                ('"Label":"pong","label":"ping"', ()),
                                ('"Label":"pong","LABEL":"ping"', ("--map", "label=label")),
                                ('"e":{"k":"ping","k":"pong"}', ("--map", "label=/e/k")),
                                ('"e":{"k":"ping"},"e":{}', ("--map", "label=/e/k"))):
            with self.subTest(record):
                # The later ones have the first one's shape.
                *findings, _ = self.monitor(PING_PONG, f"{{{record}}}\n" * 3, *options, status=2)
                self.assertEqual(["twice" in each["message"] for each in findings], [True] * 3)

    def test_a_map_or_a_group_chooses(self):
        record = '{"Label":"pong","label":"ping"}\n'
        for log, options in ((record, ("--map", "label=label")),
                             (record, ("--regex", "(?P<label>ping)")),
                             ("Label,label\npong,ping\n", ("--map", "label=label")),
                             ("Label,label\nping,pong\n", ("--map", "label=Label"))):
            self.assertEqual(self.reasons(PING_PONG, log, *options), "accepted")
        done = self.gtc("monitor", "spec.gt", "log", status=2)
        self.assertIn("--map label=Label", done.stderr)

    def test_a_stray_quote_swallows_no_rows(self):
        rows = 'label,note\nping,"urgent\npong,x\nping,screen of 27"\npong,"a\nb"\n'
        self.assertEqual(self.verdicts(PING_PONG, rows.replace(",", "\t")),
                         [(line, "accepted") for line in (2, 3, 4, 5)])
        self.assertEqual(self.reasons(PING_PONG, 'a\tlabel\tb\n"x\tping\ty"\n'), "accepted")

    def test_a_quoted_line_break_is_no_stray_quote(self):
        for log in ('label,note\nping,"Dear Kim\nhello, and\nbye"\n', 'note,label\n"a\nb",ping\n',
                    'note\tlabel\n"a\n\nb"\tping\n'):
            self.assertEqual(self.reasons(PING_PONG, log), "accepted")

    def test_a_quoted_field_may_have_any_lines(self):
        for dialect in ({}, {"quoting": csv.QUOTE_ALL}, {"delimiter": ";", "lineterminator": "\n"},
                        {"dialect": "excel-tab"}):
            text = io.StringIO()
            writer = csv.writer(text, **dialect)
            writer.writerow(["conversation", "label", "note"])
            notes = ("Limit:\n$1,250,000\nok", json.dumps({"a": {"b": [1]}}, indent="\t"),
                     "INSERT\n(id,sku,qty)\nfor(;;)\nVALUES (1,2,3)", "x\nsku\tqty\tsum\n1\t2\t3",
                     "x\n1,pong,\n1;pong;\n")
            writer.writerows([i, "ping", note] for i, note in enumerate(notes))
            self.assertEqual(self.reasons(PING_PONG, text.getvalue()).split(),
                             ["accepted"] * len(notes))

    def test_the_call_settles_doubtful_quotes_in_tsv(self):
        log = 'label\tnote\nping\t"pasted:\nsku\tqty\n7\t2"\npong\t\n'
        spec = "message ping; message pong; main = (ping + pong)*;"
        self.assertEqual(self.verdicts(spec, log, status=2), [(2, "malformed"), (5, "accepted")])
        self.assertEqual(self.reasons(spec, log, "--log-format", "csv"), "accepted accepted")
        self.assertEqual(self.reasons(spec, log, "--log-format", "tsv", status=1),
                         "accepted unknown unknown accepted")

    def test_a_spec_or_xml_is_no_log(self):
        call = ["monitor", self.write("spec.gt", PING_PONG)]
        by_regex = ("--regex", "(?P<label>ping)")
        for name, text, options, cause in (("b.gt", "ping\n", by_regex, "is a spec"),
                                           ("b.BSPL", "ping\n", (), "is a spec"),
                                           ("log", '<?xml version="1.0"?>\nping', by_regex, "XML"),
                                           ("log", "<items>\nping\n</items>\n", (), "XML"),
                                           ("log", "<log>\nping\n</log>\n", by_regex, "XML"),
                                           ("log", "<a>ping</a>\n", by_regex, "XML")):
            done = self.gtc(*call, self.write(name, text), *options, status=2)
            self.assertIn(cause, done.stderr)
            self.gtc(*call, name, *by_regex, "--log-format", "text")


class Guessing(ToolTest):
    """A log's format is not mistaken for the sake of one odd record."""

    def test_files(self):
        ping, pong = '{"label":"ping"}', '{"label":"pong"}'
        by_regex = ("--regex", r"EV=(?P<label>\w+)")
        for name, log, options, start in (
                ("log.json", f"# export\n[\n{ping},\n{pong}\n]\n", (), "malformed "),
                ("log", f"[null,\n{ping},\n{pong}\n]\n", (), "malformed "),
                ("log", f'[\n{{"label":"ping","x":"}},{ping},{pong}\n]', (), "malformed "),
                ("log", f'[{{"label":"z,"a":[{pong},{pong}]}},{ping},{pong}]', (), "malformed "),
                ("log", f'bel":"a"}}\n{ping}\n{pong}\n', ("--regex", "bel"), "malformed "),
                ("log", "10:00 | conversation | EV=ping\n10:01 | x | EV=pong\n", by_regex, ""),
                ("log", "<ann> EV=ping <x>\n<bob> EV=pong\n", by_regex, ""),
                ("log", "[{main}] EV=ping\n[{main}] EV=pong\n", by_regex, ""),
                ("log.tsv", 'label\tnote\nping\t"hello" he said\npong\tx\n', (), "")):
            with self.subTest(log):
                self.assertEqual(self.reasons(PING_PONG, log, *options, name=name, status=None),
                                 start + "accepted accepted")
        self.assertEqual(self.reasons(PING_PONG, "ping\nlabel\npong\n", status=1),
                         "accepted unknown accepted")

    def test_a_pipe_that_opens_with_a_stray_line(self):
        process = self.start("monitor", self.write("spec.gt", PING_PONG), "--verdicts")
        for line, kind in (("starting server\n", "malformed"), (json_lines("ping"), "accepted")):
            process.stdin.write(line)
            process.stdin.flush()
            self.assertIn(f'"kind":"{kind}"', process.stdout.readline())

    def test_only_a_semicolon_makes_a_thousand_one(self):
        for separator, status in ((";", 0), ("\t", 1)):
            self.monitor("message m(n = 1); main = m;", f"label{separator}n\nm{separator}1,000\n",
                         status=status)


class BsplValues(ToolTest):
    SPEC = ("P {\n roles A, B\n parameters out id key, out x, out y\n"
            " A -> B: offer[out id, out x]\n B -> A: take[in id, in x, out y]\n}\n")

    def refused(self, *args):
        done = self.gtc("monitor", self.write("spec.bspl", self.SPEC), *args, "--format", "json",
                        status=None)
        findings = map(json.loads, done.stdout.splitlines())
        return [int(each["conversation"]) for each in findings if each["kind"] == "violation"]

    def test_values_of_different_types_differ_also_across_a_checkpoint(self):
        different = [([], ""), (True, "true"), (7, "7"), ([1], ["1"]), ([None], [""]),
                     ([True, 1], ["true", 1])]
        pairs = different + [(7, 7.0), ([1, "a"], [1.0, "a"]), ([], []), (1e19, 10**19),
                             (-1.5e30, -15 * 10**29)]
        offers = json_lines(*({"label": "offer", "id": i, "x": x}
                              for i, (x, _) in enumerate(pairs)))
        takes = json_lines(*({"label": "take", "id": str(i), "x": x, "y": 1}
                             for i, (_, x) in enumerate(pairs)))
        self.assertEqual(self.refused(self.write("log", offers), "--checkpoint", "state"), [])
        for options in ((), ("--checkpoint", "state")):
            self.assertEqual(self.refused(self.write("log", offers + takes), *options),
                             list(range(len(different))))

    def test_a_string_is_quoted_beside_a_number(self):
        log = json_lines({"label": "offer", "id": 1, "x": 7},
                         {"label": "take", "id": 1, "x": "7", "y": 1})
        done = self.gtc("monitor", self.write("spec.bspl", self.SPEC), stdin=log, status=1)
        self.assertIn('has x `"7"`, but x is `7`', done.stdout)

    def test_only_a_parameter_of_the_message_is_read(self):
        log = '{"label":"offer","id":1,"x":7,"y":NaN}\n{"label":"other","id":NaN}\n'
        call = ["monitor", self.write("spec.bspl", self.SPEC), "--ignore-unknown"]
        self.gtc(*call, stdin=log)
        self.gtc(*call, stdin=log + '{"label":"take","id":1,"x":7,"y":NaN}\n', status=2)

    def test_text_has_no_type(self):
        offers = self.write("1.csv", "label,id,x\n" + "".join(
            f"offer,{i},{x}\n" for i, x in enumerate((7, 7, "true", "true", 8))))
        takes = json_lines(*({"label": "take", "id": i, "x": x, "y": 1}
                             for i, x in enumerate((7, "7", True, "true", 7))))
        self.assertEqual(self.refused(offers, self.write("2.jsonl", takes)), [4])


class Mapping(ToolTest):
    def test_keys_pointers_and_templates(self):
        log = json_lines({"e": {"a/b": ["ping"]}, "id": 1}, {"e": {"a/b": ["pong"]}})
        findings = self.monitor(PING_PONG, log, "--verdicts", "--map", "label=/e/a~1b/0", "--map",
                                "conversation=${@file}:${id:-none}", status=1)
        self.assertEqual([(each["label"], each["conversation"]) for each in findings[:2]],
                         [("ping", "log:1"), ("pong", "log:none")])

    def test_defaults_nest(self):
        log = json_lines({"label": "ping", "a": 1, "b": 9}, {"label": "ping", "a": "", "b": 2},
                         {"label": "ping", "c": 3}, {"label": "ping"})
        findings = self.monitor(PING_PONG, log, "--verdicts", "--map",
                                "conversation=<${a:-${b:-c${c:-${d:-}}}}>", status=None)
        self.assertEqual([each["conversation"] for each in findings[:4]],
                         ["<1>", "<2>", "<c3>", "<c>"])
        for depth, status in ((16, 0), (17, 2)):
            self.monitor(PING_PONG, json_lines({"e": "ping"}), "--map",
                         "label=" + "${x:-" * depth + "${e}" + "}" * depth, status=status)

    def test_a_default_does_not_hide_an_object(self):
        log = json_lines({"label": "ping", "id": {"n": 1}})
        for template in ("${id:-none}", "a${id:-none}"):
            self.assertEqual(self.reasons(PING_PONG, log, "--map", f"conversation={template}",
                                          status=2), "malformed")

    def test_a_map_that_names_no_column_lists_them(self):
        done = self.gtc("monitor", self.write("spec.gt", SPEC), self.write("log.csv", CSV),
                        "--map", "conversation=txet", status=2)
        self.assertIn("`conversation`, `label`, `n`, `text`", done.stderr)
        self.assertIn("did you mean `text`?", done.stderr)

    def test_a_map_that_finds_nothing_or_feeds_nothing_is_a_warning(self):
        call = ["monitor", self.write("spec.gt", PING_PONG), self.write("log", json_lines("ping"))]
        for option, text in (("from=id", "no record has `id`"), ("lable=x", "`label`?")):
            self.assertIn(text, self.gtc(*call, "--map", option).stderr)
            self.gtc(*call, "--map", option, "--werror", status=2)
            self.assertEqual(self.gtc(*call, "--map", option, "--allow", "mapping").stderr, "")

    def test_the_first_regex_that_matches_is_used(self):
        options = ["--regex", r"> (?P<label>\w+)", "--regex", r"(?P<label>\w+) <"]
        self.assertEqual(self.reasons(PING_PONG, "pong < > ping\nnoise\npong <\n", *options),
                         "accepted skipped accepted")

    def test_a_group_wins_over_a_key(self):
        log = json_lines({"label": "other", "text": "got ping"})
        self.assertEqual(self.reasons(PING_PONG, log, "--regex", r"got (?P<label>\w+)"), "accepted")

    def test_a_regex_in_brackets_is_not_a_list(self):
        self.assertEqual(self.reasons(PING_PONG, ",ping;\n", "--regex", r"[,(](?P<label>\w+)[;,]"),
                         "accepted")

    def test_bad_options(self):
        call = ["monitor", self.write("spec.gt", PING_PONG), self.write("log", "ping\n")]
        for options in (["--map", "label"], ["--map", "label=${x"], ["--regex", "("],
                        ["--map", "label=${x:-${y}"], ["--map", "label=${x${y}}"],
                        ["--map", "label=a", "--map", "label=b"], ["--idle", "5"],
                        ["--agent", "nobody=x"], ["--start", "middle"], ["-", "-"]):
            with self.subTest(options):
                self.assertIn("error[usage]", self.gtc(*call, *options, status=2).stderr)
