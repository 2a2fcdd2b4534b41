"""Files that are broken, huge, or just saved in another way."""
import os
import random
import unittest

from harness import AMBIGUOUS, PING_PONG, ToolTest, fork, messages

large = unittest.skipIf(os.environ.get("SKIP_LARGE"), "too slow under the sanitizers")


class SavedDifferently(ToolTest):
    def test_bom_and_line_ends_change_nothing(self):
        spec = "// λ\n" + AMBIGUOUS.replace("; ", ";\n")
        clean = self.check(spec, status=1)
        for variant in ("\ufeff" + spec, spec.replace("\n", "\r\n"), spec.replace("\n", "\r"),
                        spec.rstrip()):
            self.assertEqual(self.check(variant, status=1), clean)

    def test_other_encodings_are_named(self):
        for data in (PING_PONG.encode("utf-16"), PING_PONG.encode("utf-16-le"),
                     ("// é\n" + PING_PONG).encode("latin-1"), PING_PONG.encode() + b"//\xce",
                     random.Random(1).randbytes(100_000)):
            self.assertIn("not UTF-8", self.assert_error(data, "syntax", 1)["message"])

    def test_empty_file(self):
        for spec in ("", "\ufeff", "\n// nothing\n"):
            self.assertIn("`main`", self.assert_error(spec, "undefined", 1)["message"])

    def test_control_characters_stay_off_the_terminal(self):
        name = self.write("a\x1b[2J.gt", "main = \x1b[31m \u202e x; // \x07\n")
        report = self.gtc("check", name, status=1).stderr
        self.assertFalse(set(report) & set("\x1b\x07\u202e"))


@large
class Large(ToolTest):
    def assert_states(self, spec, states):
        self.assertEqual(self.check(spec)["states"], states)

    def test_long_sequence(self):
        names = " : ".join(f"m{i}" for i in range(100_000))
        self.assert_states(messages(100_000) + f"main = {names};", 100_001)

    def test_long_chains_of_definitions(self):
        for step, states in (("a : D{}", 50_002), ("D{}", 2), ("D{} . a", 50_002), ("a + D{}", 2)):
            chain = "".join(f"D{i} = {step.format(i + 1)};\n" for i in range(50_000))
            self.assert_states(f"message a; main = D0; {chain} D50000 = a;", states)

    def test_long_or(self):
        names = [f"m{i}" for i in range(100)]
        self.assert_states(messages(100) + f"message go; main = ({' + '.join(names)} + go)*;"
                           f"constraint go after {' or '.join(names)};", 2)

    def test_deep_terms(self):
        self.assert_states("message a; main = a{0,100000};", 100_001)
        self.assert_states("message a; main = a" + "?" * 100_000 + ";", 2)
        self.gtc("draw", "--raw", "spec.gt")

    def test_fault_at_the_end_of_a_long_trace(self):
        spec = "message a; message b; main = a{100000} : (a : a + a : b);"
        self.assertEqual(len(self.assert_error(spec, "nondeterministic", 1)["trace"]), 100_001)
        self.assertLess(len(self.gtc("check", "spec.gt", status=1).stderr), 1000)

    def test_many_errors_are_counted(self):
        report = self.check("main = " + " : ".join(f"m{i}" for i in range(20_000)) + ";", status=1)
        self.assertEqual((len(report["diagnostics"]), report["omitted"]), (25, 19_975))


@large
class PastALimit(ToolTest):
    def assert_too_large(self, spec, words, *args):
        self.assertIn(words, self.assert_error(spec, "too-large", 3, *args)["message"])

    def test_nesting(self):
        def nested(depth):
            return "message a; main = " + "(" * depth + "a" + ")" * depth + ";"
        self.assertEqual(self.check(nested(256))["states"], 2)
        self.assert_too_large(nested(200_000), "brackets nest")
        chain = "".join(f"D{i} = a* | D{i + 1};" for i in range(5000))
        self.assert_too_large(f"message a; main = D0; {chain} D5000 = a;", "`catch` nest")

    def test_repetitions(self):
        for body in ("((a{2000}){2000}){2000}", "a{999999999999999999}", "a{0,3000000}"):
            self.assert_too_large(f"message a; main = {body};", "repetitions expand")

    def test_definitions_that_double(self):
        chain = "".join(f"D{i} = D{i + 1} | D{i + 1};" for i in range(60))
        self.assert_too_large(f"message a; main = D0; {chain} D60 = a;", "too many branches")

    def test_long_run_of_options(self):
        self.assert_too_large("message a; main = (a?){100000};", "too large once")

    def test_overlaps(self):
        declarations = "".join(f"message m{i} = x(f{i}: int);" for i in range(40))
        self.assert_too_large(declarations + "main = m0;", "overlap")

    def test_states(self):
        self.assertEqual(self.check(fork(10), "--max-states", "1024")["states"], 1024)
        self.assert_too_large(fork(10), "more than 1,023 states", "--max-states", "1023")
        suffix = "allow nondeterministic; message a; message b; main = (a + b)* . a . (a + b){30};"
        self.assert_too_large(suffix, "more than 1,000 states", "--max-states", "1000")

    def test_work_that_makes_few_states(self):
        spec = "message a; main = (a?){2500};"
        self.assert_too_large(spec, "too large to follow", "--allow", "nondeterministic")
        error = self.assert_error(spec, "nondeterministic", 1)
        self.assertIn("too large to compare", error["note"])

    def test_syntax_errors(self):
        self.assertEqual(self.check(";" * 100_000, status=1)["omitted"], 975)

    def test_endless_file(self):
        self.assertIn("larger than", self.gtc("check", "/dev/zero", status=3).stderr)
