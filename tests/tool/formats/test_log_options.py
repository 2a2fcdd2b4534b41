"""--convert, --dedupe, --tiebreak, arrays as keys, and --config."""
import json

from formats_harness import ANYTHING, FormatTest, labels_of, lines_of, of_kind, table
from harness import PING_PONG, json_lines


class Convert(FormatTest):
    def test_a_value_takes_the_declared_type(self):
        spec = ("message i(v: int) where v == 7; message f(v: float) where v == 1.5;"
                'message b(v = true); message s(v = "7"); main = (i + f + b + s)*;')
        good = [("i", "7"), ("i", 7), ("f", "1.5"), ("b", "true"), ("b", True), ("s", 7),
                ("s", "7")]
        bad = [("i", "x"), ("i", "7.5"), ("i", ""), ("i", None), ("b", "yes")]
        for key, maps in (("v", []), ("w", ["--map", "v=w"])):
            log = lines_of({"label": label, key: value} for label, value in good + bad)
            self.assertEqual(self.reasons(spec, log, "--convert", "v", *maps, status=1).split(),
                             ["accepted"] * len(good) + ["unknown"] * len(bad))

    def test_the_hint_is_given_where_it_works(self):
        spec = 'message m(v: int); message n("a.b": float); message o(v = 3); main = (m + n + o)*;'
        for record, maps, name in (({"label": "m", "v": "7"}, [], "v"),
                                   ({"label": "n", "a.b": "1.5"}, [], "a.b"),
                                   ({"label": "o", "v": "3"}, [], "v"),
                                   ({"label": "m", "w": {"x": "7"}}, ["--map", "v=/w/x"], "v")):
            with self.subTest(record):
                first = self.monitor(spec, lines_of([record]), *maps, status=1)[0]
                self.assertIn(f"`--convert {name}`", " ".join(first["notes"]))
                self.monitor(spec, lines_of([record]), *maps, "--convert", name)
        first = self.monitor(spec, json_lines({"label": "m", "v": "seven"}), status=1)[0]
        self.assertNotIn("--convert", str(first))

    def test_a_name_that_nothing_reads(self):
        run = self.run_on("message m(price: int); main = m;", '{"label":"m","price":1}',
                          "--convert", "prize", status=0)
        self.assertRegex(run.stderr, "(?s)nothing reads `prize`.*`price`")


class Dedupe(FormatTest):
    def test_random_deliveries(self):
        for choose, order in zip(self.choosers(.06), ["given", "time"] * self.count):
            log = [{"conversation": choose.choice("xy"), "label": choose.choice("ab"),
                    "id": choose.choice([None, "", *range(20), *map(str, range(20))]),
                    "time": choose.randrange(50), "unread": number} for number in range(300)]
            lines, seen = [], set()
            for each in sorted(log, key=lambda each: each["time"] * (order == "time")):
                event = (each["conversation"], each["label"], str(each["id"]))
                if each["id"] in (None, "") or event not in seen:
                    lines.append(each["unread"] + 1)
                seen.add(event)
            found = self.monitor(ANYTHING, lines_of(log), "--dedupe=id", "--order", order,
                                 "--verdicts")
            self.assertEqual([each["line"] for each in of_kind(found, "accepted")], lines)
            self.assertEqual(found[-1]["duplicates"], len(log) - len(lines))

    def test_a_malformed_delivery_is_not_remembered(self):
        log = lines_of([{"label": "m", "id": 1}, {"label": "m", "id": 1, "time": 1}])
        for order in ("given", "time"):
            spec = "message m; message n; deadline n within 1s after m; main = m : n?;"
            self.assertEqual(self.reasons(spec, log, "--dedupe=id", "--order", order, status=2),
                             "malformed accepted")

    def test_an_ignored_event_is_a_duplicate_in_any_order(self):
        log = lines_of([{"label": "other", "id": 1, "time": 1}] * 2)
        for order in ("given", "time"):
            summary = self.monitor("message m; main = m*;", log + '{"label": "m", "time": 2}\n',
                                   "--dedupe=id", "--ignore-unknown", "--order", order)[-1]
            self.assertEqual((summary["skipped"], summary["duplicates"]), (1, 1))

    def test_a_field_that_is_read_tells_events_apart(self):
        log = "label,id,n\nm,1,1\nm,1,2\nm,1,1\n"
        self.assertEqual(self.reasons("message m(n: int); main = m*;", log, "--dedupe=id"),
                         "accepted accepted skipped")

    def test_deliveries_in_two_formats(self):
        logs = {"1.csv": "label,id,n,ok\nm,1,2.50,TRUE\nm,2,1,true\n",
                "2.jsonl": lines_of([{"label": "m", "id": 2, "n": 1, "ok": True}])}
        spec = "message m(n: float, ok: bool); main = m*;"
        self.assertEqual(self.labels(logs, "--dedupe=id", spec=spec), ["m", "m"])

    def test_a_later_time_is_no_new_event_with_timers(self):
        spec = "message a; message b; deadline b within 5s after a; main = a : b;"
        self.assertEqual(self.reasons(spec, "label,id,time\na,1,1\nb,2,2\na,1,1\nb,2,9\n",
                                      "--dedupe=id"), "accepted accepted skipped skipped")

    def test_a_page_does_not_change_what_is_dropped(self):
        log = "label,id,from\na,1,x\na,1,y\n"
        self.assertEqual(self.labels(log, "--dedupe=id", "--report", "page.html"),
                         self.labels(log, "--dedupe=id"))

    def test_the_summary_and_a_misspelt_name(self):
        call = ["monitor", self.write("spec.gt", ANYTHING), "--dedupe"]
        log = json_lines({"label": "a", "id": 1}) * 3
        self.assertRegex(self.gtc(*call, "id", stdin=log).stdout, "1 event.*, 2 duplicates\n")
        self.assertIn("`--dedupe` names", self.gtc(*call, "ID_", stdin=log, status=None).stderr)


class Tiebreak(FormatTest):
    def test_random_ties(self):
        def rank(value):
            if value is None:
                return (0,)
            return (2, len(value), value) if isinstance(value, str) else (1, value)
        values = [None, *range(-12, 12), .5, -.25, 2**53, 2**53 + 1, 10**17, 10**17 - 1, 2**64 - 1,
                  -2**53, "e9", "e10", "a", "B", "1-2"]
        for choose in self.choosers(.02):
            log = [{"label": f"e{i}", "time": choose.randrange(3), "seq": choose.choice(values)}
                   for i in range(300)]
            expected = [each["label"]
                        for each in sorted(log, key=lambda each: (each["time"], rank(each["seq"])))]
            options = ["--order", "time", "--tiebreak", "seq"]
            for logs in (lines_of(log), {"1.jsonl": lines_of(log[:150]), "2.csv": table(
                    list(log[0]), [each.values() for each in log[150:]])}):
                self.assertEqual(self.labels(logs, *options), expected)

    def test_large_negative_integers(self):
        log = lines_of([{"label": "b", "time": 1, "seq": -2**53},
                        {"label": "a", "time": 1, "seq": -2**53 - 1}])
        self.assertEqual(self.labels(log, "--order=time", "--tiebreak=seq"), ["a", "b"])

    def test_ties_in_a_pipe(self):
        log = b"label,time,seq\nb,1,2\na,1,1\nd,2,2\nc,2,1\nf,9,2\ne,9,1\n"
        self.assertEqual(self.labels({}, "--order=time", "--lateness=2s", "--tiebreak=seq",
                                     stdin=log), list("abcdef"))

    def test_it_needs_the_order_of_time(self):
        self.assertIn("--order time", self.run_on(ANYTHING, "a", "--tiebreak=n", status=2).stderr)


class ArraysAsKeys(FormatTest):
    def test_an_event_goes_to_each_conversation_once(self):
        for choose, options in zip(self.choosers(.04), [[], ["--order=time"], ["--dedupe=id"],
                                                        ["--reuse-keys"]] * self.count):
            log = [{"label": choose.choice(["ping", "pong"]), "time": i, "id": i,
                    "conversation": choose.choices([1, "1", 2.0, "x", "a,b", "é", None],
                                                   k=choose.randrange(4))} for i in range(200)]
            flat = [{**each, "conversation": key} for each in log for key in dict.fromkeys(
                str(key).removesuffix(".0") for key in each["conversation"] if key is not None)]
            found, expected = (
                [(each["kind"], each.get("conversation"), each.get("label"), each.get("events"))
                 for each in self.monitor(PING_PONG, lines_of(records), *options, status=1)]
                for records in (log, flat))
            self.assertEqual(found, expected)

    def test_a_star_finds_the_keys(self):
        log = lines_of([{"label": "ping", "objects": [{"id": 1}, {"id": "b"}]},
                        {"label": "pong", "objects": [{"id": "1"}]}, {"label": "x", "objects": []}])
        summary = self.monitor(PING_PONG, log, "--map", "conversation=/objects/*/id")[-1]
        self.assertEqual([summary[key] for key in ("events", "conversations", "skipped")],
                         [3, 2, 1])

    def test_a_fault_of_the_record_is_reported_once(self):
        log = lines_of([{"conversation": [1, 2]}, {"label": "ping", "conversation": [[1]]},
                        {"label": "ping", "conversation": [{}]}, {"label": "ping"}])
        found = of_kind(self.monitor(PING_PONG, log, status=2), "malformed")
        self.assertEqual([each["line"] for each in found], [1, 2, 3])
        log = lines_of([{"conversation": [1, 2], "time": 1}, {"label": "ping", "time": 2}])
        self.assertEqual(self.monitor(PING_PONG, log, "--order=time", status=2)[-1]["malformed"], 1)

    def test_a_record_has_one_verdict(self):
        log = lines_of({"label": "ping", "conversation": keys} for keys in ([1, 2], [3], []))
        self.assertEqual(self.reasons(PING_PONG, log, status=2), "malformed accepted skipped")


class Config(FormatTest):
    LOG = lines_of([{"a": "x", "b": "y", "k": 1}])

    def configured(self, config, *options, **others):
        return self.run_on(ANYTHING, self.LOG, "--config", self.write("c.toml", config), *options,
                           **others)

    def test_forms_of_a_map(self):
        for config in ("map = 'label=a'", "map = ['label=a', 'conversation=k']", "[map]\nlabel='a'",
                       "map.label = 'a'", "\ufeffmap = 'label=a'\r\n",
                       "map = 'label=b'\n[monitor]\nmap = 'label=a'",
                       "[monitor.map]\nlabel = 'a'\n[check]\nmax-states = 1"):
            with self.subTest(config):
                self.assertEqual(labels_of(self.configured(config, "--verdicts").findings), ["x"])

    def test_the_command_line_wins(self):
        config = "format = 'text'\nverdicts = true\nmap = ['label=a', 'conversation=k']"
        for options in (["--map", "label=b"], ["--map=label=b"]):
            first = self.configured(config, *options, status=0).findings[0]
            self.assertEqual((first["conversation"], first["label"]), ("1", "y"))

    def test_flags_numbers_and_constants(self):
        spec = self.write("spec.gt", "const N = 1; message a; main = a{N};")
        for config, status in (("require-end = true\nD = {N = 3}\njobs = 2", 1), ("D.N = 2", 0),
                               ("require-end = false\nD = ['N=3']", 0), ("", 1)):
            self.gtc("monitor", spec, f"--config={self.write('c.toml', config)}", "--",
                     self.write("log", "a\na\n"), status=status)

    def test_a_path_starts_from_the_files_folder(self):
        (self.folder / "sub").mkdir()
        self.run_on(ANYTHING, "a\n", "--config", self.write("sub/c.toml", "metrics = 'm.prom'"))
        self.assertIn("gtc_events_total", self.read("sub/m.prom"))

    def test_other_commands_take_what_is_theirs(self):
        config = self.write("c.toml", "map = 'label=a'\nformat = 'json'")
        json.loads(self.gtc("check", self.write("spec.gt", PING_PONG), "--config", config).stdout)

    def test_a_value_that_looks_like_an_option(self):
        config = self.write("c.toml", "regex = '--(?P<label>\\w+)'")
        self.assertEqual(self.labels("x --a\n", "--config", config), ["a"])

    def test_errors_are_located(self):
        for config, words in (("require_end = true", "`require-end`"), ("map = [", "not TOML"),
                              ("require-end = 'yes'", "true or false"), ("idle = [1]", "text"),
                              ("order = 'size'", "--order"), ("idle = 'soon'", "--idle"),
                              ("map = [[1]]", "text"), ("check.records = '/a'", "no option"),
                              ("a." * 3000 + "a = 1", "longer"), ("log = 'x'", "no option"),
                              ("encoding = 'klingon'", "--encoding"), ("jobs = -1", "--jobs"),
                              ("tiebreak = 'k'\norder = 'given'", "--tiebreak"),
                              ("records = 'a'", "--records"), ("config = 'c.toml'", "config")):
            with self.subTest(config[:40]):
                errors = self.configured("# a comment\n" + config, status=2).stderr
                self.assertIn("c.toml:2", errors)
                self.assertIn(words, errors)

    def test_the_file_is_not_overwritten(self):
        self.assertIn("config file", self.configured("metrics = 'c.toml'", status=2).stderr)
        self.assertEqual(self.read("c.toml"), "metrics = 'c.toml'")

    def test_a_file_that_cannot_be_read(self):
        for name in ("missing.toml", "."):
            self.assertIn("cannot read", self.run_on(ANYTHING, "a", "--config", name,
                                                     status=2).stderr)
