"""The Scribble front end, where test_verify_random.py does not reach."""
import json
import os
import unittest

from harness import ROOT, ToolTest, json_lines

HEAD = "global protocol P(role A, role B, role C)"
PING = HEAD + " { ping() from A to B; }"


class ScribbleTest(ToolTest):
    def reports(self, text, *args, name="p.scr", status=0):
        done = self.gtc("check", self.write(name, text), "--format", "json", *args, status=status)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def error(self, text, status=1, **options):
        return self.reports(text, status=status, **options)[0]["diagnostics"][0]

    def assert_means(self, text, main, name="p.scr"):
        self.gtc("compare", self.write(name, text), self.write("p.gt", f"roles A, B, C; {main}"))


class Scribble(ScribbleTest):
    def test_the_forms_of_both_dialects(self):
        self.assert_means("""module a.b.M; import x.Y as Z;
            type <java> "java.lang.Integer" from "rt.jar" as Int; data <java> "s" from "r" as S;
            sig <java> "M" from "m.jar" as Sig; /* a /* comment //*/ // (* no comment
            global protocol P(role A, role B, role C) {
              Sig from A to B, C; (Int, Z.T) from B to A; do a.b.M.Q<4a(Int), Int>(C, A); }
            aux global protocol Q<sig M, type T>(role X, role Y) { M from X to Y; }""",
                          'main = Sig from A to B : Sig from A to C : "()" from B to A'
                          ' : "4a" from C to A;')
        self.assert_means("""(*# CheckDirectedChoiceDisabled #*) (* a (* nested *) (*) one *)
            (*) a line
            protocol P(role A, role B) { data'(x: int) from A to B;
              connect() from B to A; not(len) from A to B; }""",
                          'main = "data\'" from A to B : connect from B to A : not from A to B;',
                          "p.NUSCR")

    def test_a_file_as_it_is_saved(self):
        saved = "\ufeff// é\r\n" + PING.replace("{", "{\r\n")
        self.assertEqual(self.reports(saved)[0]["states"], 2)
        self.assertIn("UTF-8", self.error(PING.encode("utf-16"))["message"])
        self.assertEqual(self.error("")["code"], "undefined")

    def test_what_is_not_supported_is_refused_by_name(self):
        for text, words in (
                ("explicit " + PING, "explicit"), (HEAD + "{ connect A to B; }", "connect"),
                (HEAD + "{ m() connect A to B; }", "connect"),
                (HEAD + "{ disconnect A and B; }", "disconnect"),
                (HEAD + "{ wrap A to B; }", "wrap"),
                (HEAD + "{ m(P@A) from A to B; }", "delegation"),
                (HEAD + '{ m(x: int) from A to B @"x > 0"; }', "refinement"),
                (HEAD + '{ m(x: int @"x > 0") from A to B; }', "refinement"),
                (HEAD + "{ m(x: int) [x > 0] from A to B; }", "refinement"),
                (HEAD + '@"n := 0" { }', "state variables"),
                (HEAD + "(n: int) { }", "state variables"),
                (HEAD + '{ m() from A to B; do P(A, B, C); @"n + 1" }', "state variables"),
                ("local protocol P at A(role A) { }", "local"),
                ("nested protocol P(role A; new role B) { }", "nested"),
                (HEAD + "{ A calls P(A, B); }", "calls"), (HEAD + "{ par { } and { } }", "par"),
                (HEAD + "{ interruptible { } with { } }", "interruptible")):
            with self.subTest(text):
                error = self.error(text, status=2)
                self.assertEqual((error["code"], error["line"]), ("unsupported", 1))
                self.assertIn(words, error["message"])

    def test_errors_have_their_place(self):
        for body, code in (("m() from A to D;", "undefined"), ("m() from A to A;", "invalid"),
                           ("continue X;", "undefined"), ("do Q(A);", "undefined"),
                           ("do P(A, B);", "invalid"), ("do P(A, A, B);", "invalid"),
                           ("m() from A to B", "syntax"), ("/*", "syntax"), ("(* (* *)", "syntax"),
                           ("choice at A { m() from B to C; }", "invalid"),
                           ("m() from A to B; choice at A { do P(B, A, C); }", "invalid"),
                           ("choice at A { m(X) from A to B; } or { m(Y) from A to B; }",
                            "invalid"),
                           ("} " + HEAD + " {", "duplicate"),
                           ("m() from A to B; do P(A, B, C); n() from A to B;", "unbounded")):
            with self.subTest(body):
                error = self.error(f"{HEAD} {{\n{body} }}")
                self.assertEqual((error["code"], error["line"]), (code, 2))

    def test_a_loop_without_events(self):
        empty = HEAD + "{ rec X { continue X; } m() from A to B; }"
        self.assert_means(empty, "main = m from A to B;")
        self.assertEqual(self.error(empty, name="p.nuscr")["code"], "non-contractive")

    def test_several_protocols(self):
        text = PING + "protocol Q(role A, role B) { } aux protocol R(role A, role B) { }"
        self.assertEqual([each["protocol"] for each in self.reports(text)], ["P", "Q"])
        self.assertEqual(self.reports(text, "--protocol", "R")[0]["states"], 1)
        for args in ((), ("--protocol", "S")):
            self.assertIn("P, Q", self.gtc("export", "p.scr", *args, status=2).stderr)
        self.gtc("monitor", "p.scr", "--protocol", "P", "--require-end",
                 stdin=json_lines({"label": "ping", "from": "A", "to": "B"}))
        for args in (("doc",), ("contract",), ("check", "-D", "N=1")):
            self.gtc(*args, "p.scr", status=2)

    @unittest.skipIf(os.environ.get("SKIP_LARGE"), "too slow under the sanitizers")
    def test_limits(self):
        self.assertEqual(self.reports(HEAD + "{" + "m() from A to B;" * 50_000 + "}")[0]["states"],
                         50_001)
        chain = "".join(f"aux protocol Q{i}(role A, role B) {{ do Q{i + 1}(B, A); }}"
                        for i in range(20_000)) + "aux protocol Q20000(role A, role B) { }"
        self.reports(HEAD + "{ choice at A { do Q0(A, B); } }" + chain)
        roles = [f"R{i}" for i in range(12)]
        calls = " or ".join(f"{{ m() from R0 to R1; do P({', '.join(order)}); }}"
                            for order in (roles[1:] + roles[:1], roles[1::-1] + roles[2:]))
        for text in (HEAD + "{" + "rec X {" * 300 + "}" * 301,
                     f"protocol P(role {', role '.join(roles)}) {{ choice at R0 {calls} }}"):
            self.assertEqual(self.error(text, status=3)["code"], "too-large")


class Modules(ScribbleTest):
    def setUp(self):
        super().setUp()
        for folder in ("top/shop", "top/bank", "more"):
            (self.folder / folder).mkdir(parents=True)
        self.write("top/bank/Pay.scr", """module bank.Pay; import shop.Main;
            aux protocol P<sig M>(role X, role Y) { M from X to Y; do shop.Main.Q(Y, X); }""")

    def main(self, imports, call):
        return (f"module shop.Main; {imports}\n{HEAD} {{ do {call}; }}\n"
                "aux protocol Q(role X, role Y) { done() from X to Y; }")

    def test_a_call_finds_the_file_from_the_top_of_the_packages(self):
        for imports, call in (("import bank.Pay; import never.Needed;", "bank.Pay.P<pay()>(A, C)"),
                              ("import bank.Pay as Bank;", "Bank.P<pay()>(A, C)")):
            self.assert_means(self.main(imports, call),
                              "main = pay from A to C : done from C to A;", "top/shop/Main.scr")
        self.gtc("check", "Main.scr", cwd=self.folder / "top/shop")
        self.gtc("compile", "top/shop/Main.scr", "-o", "p.hpp", "--depfile", "p.d")
        self.assertIn("top/bank/Pay.scr", self.read("p.d"))

    def test_a_call_finds_the_file_beside_it_or_by_an_option(self):
        text = self.main("import bank.Pay;", "bank.Pay.P<pay()>(A, C)")
        self.reports(text, name="top/p.scr")
        self.reports(text, "-I", "more", "-I", "top")
        self.assertIn("bank/Pay.scr", self.error(text)["message"])

    def test_an_import_as_it_is_saved(self):
        self.write("Saved.scr", "\ufeffmodule Saved;\r\n" + PING.replace("{", "{\r\n"))
        self.assert_means(self.main("import Saved;", "Saved.P(B, C, A)"),
                          "main = ping from B to C;")

    def test_errors_have_their_file_and_line(self):
        self.write("Other.scr", "module Another;")
        self.write("Faulty.scr", f"module Faulty;\n\n{HEAD} {{ m() from A to D; }}")
        self.write("Binary.scr", b"\xff")
        for imports, call, expected in (
                ("", "bank.Pay.P(A)", ("undefined", "p.scr", 2)),
                ("import bank.Pay as Bank;", "bank.Pay.P(A)", ("undefined", "p.scr", 2)),
                ("import bank.Pay;", "bank.Pay.R(A)", ("undefined", "p.scr", 2)),
                ("import bank.Pay;", "bank.Pay.P(A)", ("invalid", "p.scr", 2)),
                ("import Other as X; import Faulty as X;", "X.P(A)", ("duplicate", "p.scr", 1)),
                ("import Other;", "Other.P(A)", ("invalid", "p.scr", 1)),
                ("import Binary;", "Binary.P(A)", ("syntax", "Binary.scr", 1)),
                ("import Faulty;", "Faulty.P(A, B, C)", ("undefined", "Faulty.scr", 3))):
            with self.subTest(imports + call):
                error = self.reports(self.main(imports, call), "-I", "top",
                                     status=1)[0]["diagnostics"][0]
                self.assertEqual((error["code"], error["file"], error["line"]), expected)


class Refinements(ScribbleTest):
    def accepts(self, body, *payloads):
        """Whether the protocol allows an `m` from A to B with each of `payloads` in turn."""
        log = json_lines(*({"label": "m", "from": "A", "to": "B", **each} for each in payloads))
        done = self.gtc("monitor", self.write("p.nuscr", f"{HEAD} {{ {body} }}"), stdin=log,
                        status=None)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return done.returncode == 0

    def test_payloads_count_only_in_a_refined_protocol(self):
        plain = "m(x: int, y: Thing, int) from A to B;"
        self.assertTrue(self.accepts(plain, {}))
        self.assertTrue(self.accepts(plain + '@"True"', {"x": 1}))
        self.assertFalse(self.accepts(plain + '@"True"', {"x": "one"}))
        self.assertFalse(self.accepts(plain + "@'True'", {}))

    def test_each_spelling_has_its_precedence(self):
        for condition, in_braces, in_quotes in (
                ("x = 1 || x = 2 && x = 3", False, True), ("(not x = 1) || x = 1", True, True),
                ("3 - x - 1 = 1", True, True), ("1 + 2 * x == 3", True, True),
                ("-x + 1 = 0 && x > -1", True, True), ("x != 1 || !(x <> 1)", True, True)):
            with self.subTest(condition):
                self.assertEqual(self.accepts(f"m(x: int{{{condition}}}) from A to B;", {"x": 1}),
                                 in_braces)
                self.assertEqual(self.accepts(f'm(x: int) from A to B; @"{condition}"', {"x": 1}),
                                 in_quotes)
        self.assertFalse(self.accepts("m(x: int{not x = 1 || x = 1}) from A to B;", {"x": 1}))

    def test_a_hidden_payload_is_back_after_continue(self):
        body = """m(x: int) from A to B;
            rec X { m(y: int{y = x}) from A to B; m(x: int) from A to B;
                    m(z: int{z = x}) from A to B; continue X; }"""
        start = {"x": 1}, {"y": 1}, {"x": 2}, {"z": 2}
        self.assertTrue(self.accepts(body, *start, {"y": 1}))
        self.assertFalse(self.accepts(body, *start, {"y": 2}))

    def test_one_label_with_many_names_is_one_symbol(self):
        body = "".join(f"m(x{i + 1}: int{{x{i + 1} > x{i}}}) from A to B;" for i in range(40))
        self.write("p.scr", f"{HEAD} {{ m(x0: int) from A to B; {body} }}")
        self.assertEqual(len(json.loads(self.gtc("export", "p.scr").stdout)["symbols"]), 1)

    def test_a_recursion_variable_must_meet_its_refinement(self):
        text = HEAD + """{ rec X [n<A>: (v: int{v > 0}) = 3] {
            choice at A { m(u: unit{n > %d}) from A to B; continue X [n - 1]; }
            or { stop() from A to B; } } }"""
        self.assertEqual(self.reports(text % 1)[0]["states"], 3)
        error = self.error(text % 0)
        self.assertEqual((error["code"], error["trace"]), ("invariant", ["m"] * 3))

    def test_pragmas_say_who_must_know_a_value(self):
        for route, pragma in (("C to B", "Sender"), ("B to C", "Receiver")):
            text = f"{HEAD} {{ m(x: int) from A to B; n(y: int{{y > x}}) from {route}; }}"
            for each in ("Sender", "Receiver"):
                report = self.reports(f"(*# RefinementTypes, {each}ValidateRefinements #*) {text}",
                                      status=int(each == pragma))[0]
                self.assertEqual(any("C does not know `x`" in error["message"]
                                     for error in report["diagnostics"]), each == pragma)

    def test_errors_have_their_place(self):
        """Each is at the `^`."""
        send = " from A to B;"
        for code, body in (
                ("undefined", "m(x: int{^y > 0}, y: int)" + send),
                ("undefined", f'choice at A {{ m(x: int){send} }} n(){send} @"1 < ^x"'),
                ("undefined", f"rec X [n<^D>: int = 0] {{ m(){send} }}"),
                ("undefined", f"rec X [n<A>: int = ^n] {{ m(){send} }}"),
                ("duplicate", "m(x: int, ^x: int{true})" + send),
                ("duplicate", "rec X [n<A>: int = 0, ^n<A>: int = 0] { }"),
                ("invalid", "m(x: int{^x + 1})" + send),
                ("invalid", 'm(x: int{x = ^"é"})' + send),
                ("invalid", "m(x: int{0 < (^-x + 1)})" + send),
                ("invalid", "m(f: bool{^!f && f})" + send),
                ("invalid", "m(f: bool{f && ^not f || f})" + send),
                ("invalid", f'm(f: bool){send} @"^not f && f"'),
                ("invalid", "rec X [n<A>: n: int{n > 0} = ^0] { }"),
                ("invalid", f"rec X [n<A>: int = 0] {{ m(){send} ^continue X; }}"),
                ("invalid", f"rec X [n<A>: int = 0] {{ m(){send} continue X [^true]; }}"),
                ("invalid", f"rec X [n<C>: int = 0] {{ m(x: int){send} continue X [^x]; }}"),
                ("non-contractive", "rec X [n<A>: int = 0] { ^continue X [n + 1]; }"),
                ("syntax", "m(x: int{x > ^})" + send), ("syntax", f'm(){send} @"^"'),
                ("syntax", f'm(x: int){send} @"x ^/ 2 > 0"'),
                ("syntax", f'm(x: int){send} @"x > 4 ^// 2"'),
                ("unsupported", "m(s: string{^len(s) > 0})" + send),
                ("unsupported", "m(x: int{x ^* x > 0})" + send),
                ("unsupported", "m(x: int{x < ^9223372036854775808})" + send),
                ("unsupported", "m(x: Thing{^x = x})" + send),
                ("unsupported", "rec X [n<A>: ^Thing = 0] { }"),
                ("unsupported", f"m(x: int{{true}}){send} m(^x: bool){send}"),
                ("unsupported", "do P<m(x: int{^x > 0})>(A, B, C);"),
                ("unsupported", f"m(x: int){send} choice at A {{ ^do P(A, B, C); }}"
                                f"or {{ o(){send} }} n(y: int{{y > x}}){send}")):
            with self.subTest(body):
                error = self.error(f"{HEAD} {{\n{body.replace('^', '')} }}",
                                   status=2 if code == "unsupported" else 1)
                self.assertEqual((error["code"], error["line"], error["column"]),
                                 (code, 2, body.index("^") + 1))

    def test_every_command_takes_the_sample(self):
        sample = ROOT / "samples/roles/download.nuscr"
        log = self.gtc("simulate", sample, "--random", "20").stdout
        self.gtc("monitor", sample, "--require-end", stdin=log)
        self.assertIn("left", self.gtc("draw", sample, "--to", "dot").stdout)
        for options in (("-o", "p.hpp"), ("-o", "lazy.hpp", "--engine", "lazy")):
            self.gtc("compile", sample, *options)

    @unittest.skipIf(os.environ.get("SKIP_LARGE"), "too slow under the sanitizers")
    def test_limits(self):
        for condition in ("(" * 50_000 + "true" + ")" * 50_000, "x + " * 50_000 + "x > 0",
                          "-" * 50_000 + "x > 0", " && ".join(f"x > {i}" for i in range(50_000))):
            for body in (f"m(x: int{{{condition}}}) from A to B;",
                         f'm(x: int) from A to B; @"{condition}"'):
                error = self.error(f"{HEAD} {{\n{body} }}", status=3)
                self.assertEqual((error["code"], error["line"]), ("too-large", 2))
        self.assertTrue(self.accepts(f"m(x: int{{{'not ' * 50_000} x > 0}}) from A to B;",
                                     {"x": 1}))
