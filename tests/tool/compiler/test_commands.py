"""Options, exit statuses and output files."""
import json
import os
import pty
import subprocess
import xml.etree.ElementTree as ElementTree

from harness import AMBIGUOUS, GTC, PING_PONG, ToolTest, fork, json_lines, messages, window


class Calls(ToolTest):
    def test_bad_calls_exit_2(self):
        spec = self.write("ok.gt", PING_PONG)
        for code, *args in (
            ("usage", "chek", spec), ("usage", "check"), ("usage", "check", spec, "--frob"),
            ("usage", "check", spec, "--allow", "syntax"),
            ("usage", "check", spec, "--max-states", "-1"),
            ("usage", "compile", spec, "--namespace", "a;b"),
            ("usage", "compile", spec, "--depfile", "x.d"), ("usage", "compile", spec, "-o", spec),
            ("unreadable", "check", "missing.gt"), ("unreadable", "check", "."),
            ("unwritable", "compile", spec, "-o", "missing/x.hpp"),
            ("unwritable", "export", spec, "-o", "/dev/full"),
            ("unsupported", "draw", spec, "-o", "x.pdf"),
            ("unsupported", "export", spec, "--to", "xml"),
            ("usage", "compile", spec, "--engine", "eager"), ("usage", "export", spec, "-o", ""),
            ("usage", "export", spec, "-o", "other.gt"),
            ("usage", "compile", spec, "-o", "x.rs"), ("usage", "compile", spec, "-o", "x.cpp"),
            ("usage", "skeleton", spec, "--role", "a", "-o", "x.py"),
            ("usage", "export", spec, "-o", "x.aut"), ("usage", "export", spec, "-o", "x.XML"),
            ("usage", "export", spec, "--to", "promela", "-o", "x.json"),
            ("usage", "draw", spec, "--to", "svg", "-o", "x.png"),
            ("usage", "draw", spec, "--to", "html", "-o", "x.pdf"),
            ("usage", "compile", spec, "-o", "x.hpp", "--depfile", "./x.hpp"),
        ):
            with self.subTest(args):
                self.assertRegex(self.gtc(*args, status=2).stderr, rf"\Agtc: error\[{code}\]")
        self.assertEqual(sorted(os.listdir(self.folder)), ["ok.gt"])
        self.assertEqual(self.read(spec), PING_PONG)

    def test_several_specs_get_a_line_each(self):
        specs = [self.write("bad.gt", AMBIGUOUS), self.write("ok.gt", PING_PONG)]
        lines = self.gtc("check", *specs, "--format", "json", status=1).stdout.splitlines()
        self.assertEqual([(each["protocol"], each["ok"]) for each in map(json.loads, lines)],
                         [("bad", False), ("PingPong", True)])
        self.gtc("check", *specs, "missing.gt", status=2)

    def test_allow_and_werror(self):
        self.gtc("check", "--allow", "nondeterministic", "-", stdin=AMBIGUOUS)
        spare = PING_PONG + "message spare;"
        self.assertEqual(self.check(spare)["diagnostics"][0]["severity"], "warning")
        self.assertEqual(self.check(spare, "--werror", status=1)["diagnostics"][0]["severity"],
                         "error")
        self.assertEqual(self.check(spare, "--werror", "--allow", "dead,unused")["diagnostics"], [])

    def test_export(self):
        self.assertEqual(
            self.gtc("export", "-", "--to", "json",
                     stdin=PING_PONG).stdout.split(',"messages":[{')[0],
            '{"format":1,"protocol":"PingPong","symbols":[{"name":"ping","messages":["ping"]},'
            '{"name":"pong","messages":["pong"]}],"states":2,"initial":0,"finals":[],'
            '"transitions":[[0,0,1],[1,1,0]]')

    def test_a_symbol_has_the_name_of_its_narrowest_message(self):
        spec = "message any = a or b; message a; message b; main = a : any;"
        symbols = json.loads(self.gtc("export", "-", stdin=spec).stdout)["symbols"]
        self.assertEqual([each["name"] for each in symbols], ["a", "b"])

    def test_a_fork_with_more_moves_than_a_word_has_bits(self):
        choices = (" + ".join(f"m{6 * i + j}" for j in range(6)) for i in range(12))
        report = self.check(f"{messages(72)}main = ({') | ('.join(choices)});")
        self.assertEqual((report["states"], report["transitions"]), (2**12, 72 * 2**11))

    def test_the_lazy_engine_says_what_it_could_not_check(self):
        def codes(spec, *args, status=0):
            report = self.check(spec, "--engine", "lazy", *args, status=status)
            return [each["code"] for each in report["diagnostics"]]
        counting = "message a; message b; main = a : (b + main . b);"
        self.assertEqual(codes(PING_PONG), [])
        self.assertEqual(codes(AMBIGUOUS, status=1), ["nondeterministic"])
        self.assertEqual(codes(counting), ["unchecked"] * 2)
        self.assertEqual(codes(counting + "constraint b after a;", status=1), ["deadlock"])
        self.assertEqual(codes("message a; message b; message c; main = a : main? . b . c;"
                               "constraint c after b;"), ["unchecked"] * 3)
        self.assertEqual(codes(counting + "allow unchecked;"), [])
        self.assertEqual(codes(counting + "constraint b after a; allow unchecked;", status=1),
                         ["deadlock"])
        self.assertEqual(codes(fork(8), "--max-states", "9"), [])
        harmless = fork(40).replace("main = ", "message x; main = x | x | ")
        self.assertEqual(codes(harmless, "--max-states", "9", "--werror", status=1), ["unchecked"])

    def test_the_lazy_engine_finds_a_fault_however_large_the_spec(self):
        head = ("allow unused; message a; message b; message c; message d; message x; message y;"
                'for i in 1..40 { message pad[i] = "pad${i}"; }'
                "Pads = fork i in 1..40 { pad[i] };")
        for code, rest, length in (
                ("nondeterministic", "main = (a : b + a : c) | Pads;", 1),
                ("nondeterministic", "main = x{30} . (a : d{30} . b + a : d{30} . c) | Pads;", 31),
                ("nondeterministic", "main = x{30} . a : b | y{30} . a : c | Pads;", 61),
                ("nondeterministic", "main = Pads . (a : b + a : c);", 41),
                ("nondeterministic", "main = a : Pads . b + a : Pads . c;", 1),
                ("nondeterministic", "main = (a : b + a : c) | Pads | x{30} . y; "
                                     "constraint a after y;", 32),
                ("nondeterministic", "main = (x : main . y + a : b + a : c) | Pads;", 1),
                ("nondeterministic", "var n: int = 0; message e where n < 2 do n = n + 1;"
                                     "main = (a : b + a : c) | e? | Pads;", 1),
                ("deadlock", "main = a : main . y + b : c + d : Pads; constraint c after a;", 1)):
            with self.subTest(rest):
                error = self.assert_error(head + rest, code, 1, "--engine=lazy", "--max-states=999")
                self.assertEqual(len(error["trace"]), length)
        self.check(head + "main = (a : b + a : c) | Pads;", "--engine=lazy", "--max-states=999",
                   "--witness", "w.jsonl", status=1)
        self.assertEqual(json.loads(self.read("w.jsonl")), {"label": "a"})
        for branch in ("a : b + a : (b + b)", "(a | a) . b", "a* . a* . b"):
            self.check(f"{head}main = x? . (({branch}) | Pads);", "--engine=lazy", "--werror")

    def test_the_lazy_engine_finds_a_fault_in_a_large_spec_with_data(self):
        head = ("allow unused; message b; message c; var v: int = 0; message x do v = v + 1;"
                "message s(n: int) do v = n; message low = r(n: int) where n < 9;"
                "message high = r(n: int) where n > 5; message top = r(n: int) where n > 8;"
                'message zero = s(n: int) do v = 0; for i in 1..30 { message pad[i] = "pad${i}"; }'
                "Pads = fork i in 1..30 { pad[i] };")
        for code, rest, length in (
                ("nondeterministic", "main = (s : b + s : c) | Pads;", 1),
                ("nondeterministic", "main = (low : b + high : c) | Pads;", 1),
                ("nondeterministic", "main = (s + zero) | Pads;", 1),
                ("nondeterministic", "main = top : (low : b + high : c) : Pads;", 2),
                ("nondeterministic", "main = x{40} . (s : b + s : c) | Pads;", 41),
                ("nondeterministic", "main = x : main . b + low : b + high : c;", 1),
                ("invariant", "invariant v >= 0; main = s | Pads;", 1)):
            with self.subTest(rest):
                error = self.assert_error(head + rest, code, 1, "--engine=lazy", "--max-states=999")
                self.assertEqual(len(error["trace"]), length)
        for branch in ("low : b + top : c", "low : b : c + high : b : (c + c)",
                       "[v > 0] : b : (s : b + s : c) + c"):
            report = self.check(f"{head}main = ({branch}) | Pads;", "--engine=lazy",
                                "--max-states=999")
            self.assertEqual({each["code"] for each in report["diagnostics"]}, {"unchecked"})

    def test_a_bounded_verdict_has_its_line_under_werror(self):
        spec = self.write("feed.gt", "roles a, b; main = (item from a to b)*;")
        done = self.gtc("project", spec, "--bound", "2", "--werror", status=1)
        self.assertIn("feed.gt: bounded: ", done.stdout)

    def test_a_header_may_have_any_name_but_another_formats(self):
        spec = self.write("spec.gt", PING_PONG)
        for name in ("x.hpp.tmp", "x.hpp.in", "x.cuh", "x.ixx"):
            self.gtc("compile", spec, "-o", name)
            self.assertIn("Monitor", self.read(name))
        for name in ("x.json", "x.svg", "x.c", "x.go", "x.ts"):
            self.gtc("compile", spec, "-o", name, status=2)

    def test_the_lazy_engine_checks_without_the_product(self):
        self.gtc("compile", self.write("wide.gt", window(64)), "--engine=lazy", "--werror",
                 "-o", "wide.hpp")
        self.assertLess(len(self.read("wide.hpp")), 200_000)

        choosing = ("for i in 1..30 { message p[i] from r[i]; message yes[i] from r[i]; "
                    "message no[i] from r[i]; constraint yes[i] after p[i]; "
                    "constraint no[i] after p[i]; } roles r[30]; "
                    "main = fork i in 1..30 { p[i] : (yes[i] + no[i]) };")
        self.check(choosing, "--engine=lazy", "--werror", "--max-states=1000")

        never = "message x; message y; constraint x after m40 and y;"
        spec = window(64).replace("main = ", f"{never} main = x? | ")
        [dead] = self.check(spec, "--engine=lazy")["diagnostics"]
        self.assertEqual(dead["message"], "the message x can never happen")

    def test_a_deadlock_deep_in_a_wide_fork_has_a_real_trace(self):
        spec = window(64).replace("L50 = m50 : a50 : L50;", "L50 = (m50 : a50){3} . x;"
                                  "message x; constraint x after m50 since a50;")
        error = self.assert_error(spec, "deadlock", 1, "--engine=lazy", "--max-states=100000")
        self.assertEqual(error["trace"].count("m50"), 3)
        every = [f"{kind}{i}" for kind in "ma" for i in range(64)] + ["x"]
        reasons = self.reasons(spec, json_lines(*error["trace"], *every), status=1).split()
        self.assertEqual([each == "accepted" for each in reasons],
                         [True] * len(error["trace"]) + [False] * len(every))

    def test_colour_only_on_a_terminal(self):
        spec = self.write("bad.gt", AMBIGUOUS)
        self.assertNotIn("\x1b", self.gtc("check", spec, status=1).stderr)
        for no_colour, expected in (("", True), ("1", False)):
            ours, theirs = pty.openpty()
            subprocess.run([GTC, "check", spec], cwd=self.folder, stderr=theirs, check=False,
                           env={**os.environ, "TERM": "xterm", "NO_COLOR": no_colour})
            self.assertEqual(b"\x1b[" in os.read(ours, 4096), expected)
            os.close(ours)
            os.close(theirs)


class Files(ToolTest):
    def test_a_failed_run_leaves_the_output(self):
        self.write("out", "old")
        for spec, status in ((AMBIGUOUS, 1), ("main =", 1), (fork(8), 3),
                             (PING_PONG + "message spare;", 1)):
            for command in ("compile", "export"):
                self.gtc(command, "-", "-o", "out", "--max-states", "99", "--werror", stdin=spec,
                         status=status)
        self.gtc("draw", "-", "-o", "out", stdin="main =", status=1)
        self.assertEqual((os.listdir(self.folder), self.read("out")), (["out"], "old"))

    def test_an_unchanged_output_keeps_its_date(self):
        spec = self.folder / self.write("my spec.gt", PING_PONG)
        self.gtc("compile", spec, "-o", "x.hpp")
        self.assertNotIn(str(self.folder), self.read("x.hpp"))
        os.utime(self.folder / "x.hpp", (1, 1))
        self.gtc("compile", spec.name, "-o", "x.hpp", "--depfile", "x.d")
        self.assertEqual((self.folder / "x.hpp").stat().st_mtime, 1)
        self.assertEqual(self.read("x.d"), "x.hpp: my\\ spec.gt\n")

    def test_standard_output_by_name_appends(self):
        self.write("log", "old\n")
        self.run_program("sh", "-c", '"$0" export - -o /dev/stdout >> log', GTC, stdin=PING_PONG)
        self.assertTrue(self.read("log").startswith('old\n{"format"'))

    def test_a_link_and_a_mode_survive(self):
        (self.folder / self.write("real", "old")).chmod(0o640)
        (self.folder / "link").symlink_to("real")
        self.gtc("export", "-", "-o", "link", stdin=PING_PONG)
        self.assertIn("PingPong", self.read("real"))
        self.assertEqual((self.folder / "real").stat().st_mode & 0o777, 0o640)


class Drawing(ToolTest):
    def svg(self, spec, *args, status=0):
        """The texts in the picture, and those of them that are red."""
        self.gtc("draw", "-", "-o", "x.svg", *args, stdin=spec, status=status)
        texts = ElementTree.fromstring(self.read("x.svg")).findall(".//{*}text")
        return ([each.text.strip() for each in texts],
                [each.text.strip() for each in texts if each.get("fill") == "#cf222e"])

    def test_parallel_edges_merge_and_finals_are_marked(self):
        dot = self.gtc("draw", "-", stdin="message a; message b; main = a + b;").stdout
        self.assertEqual((dot.count("0 -> 1"), dot.count("start -> 0")), (1, 1))
        self.assertIn("a, b", dot)
        self.assertEqual(dot.count("peripheries=2"), 1)

    def test_png(self):
        self.gtc("draw", "-", "-o", "x.PNG", stdin=PING_PONG)
        self.assertTrue((self.folder / "x.PNG").read_bytes().startswith(b"\x89PNG"))

    def test_raw_states_show_type_and_store(self):
        texts, _ = self.svg("message a; message b; main = a : a | b; constraint b after a;",
                            "--raw")
        self.assertLessEqual({"a : a | b", "a | b", "DCS: b {}", "DCS: b {a}"}, set(texts))

    def test_faults_are_red(self):
        self.assertEqual(sorted(self.svg(AMBIGUOUS, status=1)[1]), ["p1", "p1", "p3"])
        stuck = "message a; message b; message c; main = a : b + c : b; constraint b after c;"
        self.assertEqual(self.svg(stuck, status=1)[1], ["a"])

    def test_a_fault_in_a_large_graph_is_drawn(self):
        spec = fork(8).replace("main =", "message x; message y; main = x : (x : x + x : y) |")
        self.assertEqual(self.svg(spec, status=1)[1], ["x", "x", "x"])

    def test_format_for_standard_output(self):
        self.assertIn("<svg", self.gtc("draw", "-", "--to", "svg", stdin=PING_PONG).stdout)

    def test_text_stays_text(self):
        texts, _ = self.svg(r'protocol "<b>\\N &lt; \"é\\"; roles "<i>\\"; message a to "<i>\\";'
                            "main = a;")
        self.assertLessEqual({'<b>\\N &lt; "é\\', "(→ <i>\\)"}, set(texts))

    def test_a_large_graph_needs_a_depth(self):
        refused = self.gtc("draw", "-", "-o", "x.svg", stdin=fork(9), status=3)
        self.assertIn("--depth", refused.stderr)
        self.assertFalse((self.folder / "x.svg").exists())
        texts, _ = self.svg(fork(9), "--depth", "1")
        self.assertEqual(sum(each.isdigit() for each in texts), 10)
        texts, _ = self.svg(fork(9), "--depth", "1", "--max-states", "100", status=3)
        self.assertEqual(sum("|" in each for each in texts), 10)
