"""The Scribble front end, where test_verify_random.py does not reach."""
import json
import os
import unittest

from harness import ToolTest, json_lines

HEAD = "global protocol P(role A, role B, role C)"
PING = HEAD + " { ping() from A to B; }"


class Scribble(ToolTest):
    def reports(self, text, *args, name="p.scr", status=0):
        done = self.gtc("check", self.write(name, text), "--format", "json", *args, status=status)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def error(self, text, status=1, **options):
        return self.reports(text, status=status, **options)[0]["diagnostics"][0]

    def assert_means(self, text, main, name="p.scr"):
        self.gtc("compare", self.write(name, text), self.write("p.gt", f"roles A, B, C; {main}"))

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
              connect() from B to A; }""",
                          'main = "data\'" from A to B : connect from B to A;', "p.NUSCR")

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
                (HEAD + "{ m(x: int{x > 0}) from A to B; }", "refinement"),
                (HEAD + '{ m(x: int) from A to B; @"x > 0" }', "refinement"),
                (HEAD + "{ m(x: int) from A to B; @'x > 0' }", "refinement"),
                (HEAD + '{ m(x: int) from A to B @"x > 0"; }', "refinement"),
                (HEAD + '{ m(x: int @"x > 0") from A to B; }', "refinement"),
                (HEAD + "{ m(x: int) [x > 0] from A to B; }", "refinement"),
                (HEAD + '@"n := 0" { }', "refinement"),
                (HEAD + '{ m() from A to B; do P(A, B, C); @"n + 1" }', "refinement"),
                (HEAD + "{ rec X [n<A>: int = 0] { } }", "recursion variables"),
                ("local protocol P at A(role A) { }", "local"),
                ("nested protocol P(role A; new role B) { }", "nested"),
                (HEAD + "{ A calls P(A, B); }", "calls"), (HEAD + "{ par { } and { } }", "par"),
                (HEAD + "{ interruptible { } with { } }", "interruptible"),
                ("import x.Y;" + HEAD + "{ do x.Y.P(A, B, C); }", "another module")):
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
