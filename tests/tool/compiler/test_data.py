"""Data, where test_data_random.py does not reach: types, limits, options, time and output."""
import json
import os
import re
import unittest

from harness import ROOT, ToolTest, json_lines

BIDS = ("var high: int = 0; message bid(amount: int) where amount > high do high = amount;"
        "main = bid*;")
CAPPED = "var cap: int; assume cap > 0; message take(n: int) where n <= cap; main = take*;"
LARGEST = 2**63 - 1


def bid(amount, **others):
    return {"label": "bid", "amount": amount, **others}


class Checks(ToolTest):
    def codes(self, spec, *args, status=0):
        return [each["code"] for each in self.check(spec, *args, status=status)["diagnostics"]]

    def test_the_new_keywords_are_still_names(self):
        words = ("var", "assume", "invariant", "where", "do", "let", "not", "field")
        spec = "".join(f"roles {w}; message {w} from {w};" for w in words)
        self.assertEqual(self.check(f"{spec} main = {' : '.join(words)};")["states"], 9)
        self.assertEqual(self.codes("var var: int = 0; var do: int = 0; var field: int = 1;"
                                    "message where where var < field do do = 1; main = where;"), [])

    def test_the_values_that_make_a_symbol_count(self):
        """An event that matches only `other` cannot have the value that `special` asks for."""
        for special, field, condition in (("(n = 5)", "(n: int)", "n == 5"),
                                          ("(n: int)", "(n: float)", "n == 2"),
                                          ('(n = "x")', "(n: string)", 'n == "x"'),
                                          ("(n = true)", "(n: bool)", "n"),
                                          (" from a", "", "sender == a"),
                                          (" to a", "", "receiver == a")):
            with self.subTest(special):
                spec = (f"roles a; allow unused; message special = m{special};"
                        f"message other = m{field} %s where {condition}; main = other;")
                self.assertEqual(self.codes(spec % ""), [])
                self.assertEqual(self.codes(spec % "except special", status=1), ["stuck"])

    def test_reals_are_exact_and_ints_unbounded(self):
        self.assertEqual(self.codes("var x: float = 0.1; message a do x = x + 0.2;"
                                    "main = a : [x == 0.3];"), [])
        between = "message a(n: %s) where n > 0 and n < 1; main = a;"
        self.assertEqual(self.codes(between % "float"), [])
        self.assertEqual(self.codes(between % "int", status=1), ["stuck"])
        error = self.assert_error(f"var x: int = {LARGEST}; invariant x <= {LARGEST};"
                                  "message a do x = x + 1; main = a;", "invariant", 1)
        self.assertIn("64 bits", error["note"])

    def test_an_int_field_among_floats(self):
        spec = "var x: float; assume x < 50; message a(n: int) where %s; main = a;"
        for condition in ("n > x", "2 * n <= x * 100", "n > x and n <= 50", "n >= x and n > 0"):
            self.assertEqual(self.codes(spec % condition), [])
        self.assertEqual(self.codes(spec % "n > x and n < 50", status=1), ["stuck"])
        error = self.assert_error(spec % "n > x and n < x + 2", "undecided", 3)
        self.assertIn("both sides", error["help"])

    def test_assumptions_need_no_automaton(self):
        self.assert_error("var x: int; assume x > 0 and x < 0; message o; main = o : main? . o;",
                          "assume", 1, "--engine", "lazy")

    def test_equal_conditions_need_not_be_written_alike(self):
        self.assertEqual(self.codes("""roles p; var x: int = 0;
            main = ((a from p do x = x + 1) : (b(n: int) from p where n > 0))
                 + ((a from p do x = 1 + x) : (b(n: int) from p where 1 <= n));"""), [])

    def test_an_invariant_settles_a_conflict(self):
        spec = """var x: int = 0; message a where x < 5; message b = a where x > 3; message c;
                  allow dead; main = a + b : c;"""
        self.assertIn("no run is known", self.assert_error(spec, "nondeterministic", 1)["note"])
        self.assertEqual(self.codes(spec + "invariant x <= 3;"), [])

    def test_the_conflict_shown_is_one_that_a_run_has(self):
        for spec, run in (
                ("message a = e do x = x % 2; message b = e; main = a : c + b;", ["e"]),
                ("message a = e where x > 5; message b = e; main = a : c + b + c : (c + c : c);",
                 ["c", "c"])):
            error = self.assert_error(f"var x: int = 0; message c; {spec}", "nondeterministic", 1)
            self.assertNotIn("no run is known", error["note"] or "")
            self.assertEqual(len(error["trace"]), len(run))

    def test_a_let_that_is_read_no_more_is_no_difference(self):
        spec = """var x: int = 0; message a; message b;
                  main = a%s + let i: int = x in (a%s + [i == 0] : b);"""
        self.assertEqual(self.codes(spec % ("", "")), [])
        self.assert_error(spec % (" : b", " : [i == 0] : b"), "nondeterministic", 1)

    def test_differing_assignments_need_the_lazy_engine(self):
        spec = """allow nondeterministic; var x: int = 0; message a do x = 1;
                  message b = a do x = 2; message c where x > 0; main = (a + b) : c;"""
        self.assertIn("--engine lazy", self.assert_error(spec, "nondeterministic", 1)["help"])
        self.assertEqual(self.codes(spec, "--engine", "lazy"), [])

    def test_a_deep_counter_is_found_by_trying(self):
        error = self.assert_error("var n: int = 0; message a where n < 5000 do n = n + 1;"
                                  "message b where n > 5000; main = a* : b;", "stuck", 1)
        self.assertEqual(len(error["trace"]), 5000)

    def test_many_alternatives_are_told_apart(self):
        for kind, value in (("int", str), ("float", "{}.5".format), ("string", '"c{}"'.format)):
            for read, field in (("var code: {0}; message ask(c: {0}) do code = c;", ""),
                                ("message ask;", f"(code: {kind})")):
                spec = read.format(kind) + "".join(
                    f"message r{i} = reply{field} where code == {value(i)}; message a{i};\n"
                    for i in range(200))
                spec += "main = (ask : (" + " + ".join(f"r{i} : a{i}" for i in range(200)) + "))*;"
                with self.subTest(kind=kind, field=field):
                    self.check("allow stuck;" + spec, "--werror")
                    self.assert_error(spec.replace(f"== {value(170)};", f"== {value(3)};"),
                                      "nondeterministic", 1)

    def test_a_long_chain_is_followed_to_its_end(self):
        def chain(step, rule=""):
            return (f"var n: int = 0; {rule}"
                    + "".join(f"message s{i}{step.format(i=i)};\n" for i in range(500))
                    + "main = " + " : ".join(f"s{i}" for i in range(500)) + ";")

        self.check(chain(" where n == {i} do n = n + 1"), "--werror")
        self.check(chain("(v: int) where v > n do n = v", "invariant n >= 0;"), "--werror")
        amounts = "(v: int) where v > 0 and v < 10 and n >= {i} do n = n + v"
        self.check(chain(amounts, "invariant n <= 4500;"), "--werror")
        error = self.assert_error(chain(amounts, "invariant n < 4500;"), "invariant", 1)
        self.assertEqual(len(error["trace"]), 500)

    def test_giving_up_is_no_pass(self):
        spec = (ROOT / "tests/diagnostics/data/data_undecided.gt").read_text()
        self.assert_error(spec, "undecided", 3, "--max-effort", "1")
        self.check(spec, "--max-effort", "1", "--allow", "undecided")
        counting = "var n: int = 0; message a do n = n + 1; message b; main = a : main? . b;"
        self.assertIn("`stuck` was not finished", str(self.check(counting, "--engine", "lazy")))

    def test_a_bypass_needs_one_event_to_meet_both_conditions(self):
        spec = """message large = pay(n: int) where n > 9; message ok;
                  message small = pay(n: int) where n %s; constraint large after ok;
                  allow nondeterministic; main = ok | (large + small)*;"""
        self.assertEqual(self.codes(spec % "<= 9"), [])
        self.assertEqual(self.codes(spec % "<= 10"), ["bypass"])

    @unittest.skipIf(os.environ.get("SKIP_LARGE"), "too slow under the sanitizers")
    def test_large_conditions_are_refused(self):
        doubling = "".join(f"let v{i + 1}: int = v{i} + v{i} in (" for i in range(60))
        for main in (f"[{' + '.join(['v0'] * 100_000)} > 0]", f"{doubling}[v60 > 0]{')' * 60}",
                     f"[{'(' * 1000}true{')' * 1000}]"):
            self.assert_error(f"var v0: int; main = {main};", "too-large", 3)
        self.assert_error(f"roles p; main = (a(n: int) from p where {'n + ' * 100_000} 1 > 0);",
                          "too-large", 3)
        self.check(f"var v0: int; main = [{'not ' * 100_000} v0 > 0]?;")
        guards = "sequence i in 1..40 { [v0 > i] + [v0 <= i] }"
        self.check(f"var v0: int; message a; main = {guards} : a;")


class Witnesses(ToolTest):
    def replay(self, spec):
        self.gtc("check", self.write("spec.gt", spec), "--witness", "run.jsonl", status=1)
        return self.monitor(spec, self.read("run.jsonl"))

    def test_floats_strings_and_roles(self):
        findings = self.replay("""roles a, b; var last: string = ""; var sum: float;
            assume sum > 0.5 and sum < 1; invariant sum < 3 or last != "\\u00e9\\"";
            message m("content-type": string, x: float) to {a, b} where x > 0 and x < 2
              and field("content-type") == sender do sum = sum + x, last = sender; main = m*;""")
        self.assertEqual(findings[-1]["events"], 2)

    def test_timeouts_fire_in_order(self):
        findings = self.replay("""var n: int = 0; message ask do n = n + 1;
            message quit where n < 2;
            timeout late = 5s after ask; main = ask : late : ask : quit;""")
        self.assertEqual([each["kind"] for each in findings], ["incomplete", "summary"])

    def test_without_events_or_data(self):
        self.assertEqual(self.replay("var x: int; message a where x > 0; main = a;")[0]["kind"],
                         "incomplete")
        self.assertEqual(self.replay("message a; message b; main = a + a : b;")[-1]["events"], 1)
        self.assertEqual(self.replay("""message z(label: string); message a; var x: int = 0;
                                        main = a : [x > 0] + z;""")[-1]["events"], 1)
        self.gtc("check", self.write("ok.gt", BIDS), "--witness", "none.jsonl")
        self.assertFalse((self.folder / "none.jsonl").exists())


class Contracts(ToolTest):
    def contract(self, spec, *args, status=0):
        done = self.gtc("contract", self.write("spec.gt", spec), *args, "--format", "json",
                        status=status)
        return json.loads(done.stdout)

    def test_a_loop_from_its_declared_start(self):
        """How the condition is worded depends on the version of Z3."""
        found = self.contract((ROOT / "samples/data/retry.gt").read_text())["from_start"]
        self.assertTrue(found["exact"])
        self.assertLessEqual(found["postcondition"].count("tries"), 3)
        ends = {(tries, served) for tries in range(-3, 8) for served in (False, True)
                if eval(found["postcondition"], {"tries": tries, "served": served})}
        self.assertEqual(ends, {(1, True), (2, True), (3, True), (3, False)})

    def test_conditions_are_simplified(self):
        for action, before, after in (
                ("where x < 10 do x = x + 1", "x < 10", "x < 11"),
                ("where x > 0 or x == 0 do y = x", "x >= 0", "x >= 0 and y == x"),
                ("where n > x and n < y", "x < y - 1", "x < y - 1"),
                ("where x == 1 or x == 2 or x == 3", "x >= 1 and x <= 3", "x >= 1 and x <= 3"),
                ("do x = 2 * n", "true", "x % 2 == 0"),
                ('where sender != "" do s = sender', "true", 's != ""')):
            with self.subTest(action):
                found = self.contract("var x: int; var y: int; var s: string; allow unused;"
                                      f"message a(n: int) {action}; main = a;")
                self.assertEqual((found["precondition"], found["postcondition"], found["exact"]),
                                 (before, after, True))

    def test_a_loop_may_leave_an_approximation(self):
        found = self.contract("var x: int; message zero do x = 0; message up do x = x + 2;"
                              "main = zero : up*;")
        self.assertEqual((found["postcondition"], found["exact"]), ("x >= 0", False))

    def test_definitions_go_by_name(self):
        spec = "var x: int; var y: int; Is(var v) = [v > 0]; One = Is(x); main = One : %s;"
        self.assertEqual(self.contract(spec % "end", "Is")["precondition"], "x > 0")
        self.assertEqual(self.contract(spec % "Is(y)", "Is(y)")["precondition"], "y > 0")
        for name, hint in (("Is", "Is(x), Is(y)"), ("Onee", "`One`")):
            error = self.contract(spec % "Is(y)", name, status=2)["diagnostics"][0]
            self.assertIn(hint, error["help"])


class Logs(ToolTest):
    def test_a_refusal_shows_the_condition_and_the_values(self):
        found = self.monitor(BIDS, json_lines(bid(5), bid(3), "bid", bid("7")), status=1)
        self.assertEqual(found[0]["message"], "bid needs `amount > high`, but amount = 3, high = 5")
        for finding in found[1:3]:
            self.assertIn("`amount` of bid must be an int", finding["notes"][0])

    def test_an_overflow_is_a_violation_and_leaves_the_values(self):
        spec = "var sum: %s = 0; message bid(amount: %s) do sum = sum + amount; main = bid*;"
        for kind, large in (("int", LARGEST), ("float", 1.7e308)):
            log = json_lines(bid(large), bid(large), bid(-large), bid(large))
            self.assertEqual(self.reasons(spec % (kind, kind), log, status=1),
                             "accepted overflow accepted accepted")

    def test_inputs(self):
        log = json_lines({"label": "take", "n": 3, "cap": 3}, {"label": "take", "n": 4, "cap": 9})
        self.assertEqual(self.reasons(CAPPED, log, status=1), "accepted condition")
        self.assertEqual(self.reasons(CAPPED, log, "-D", "cap=4"), "accepted accepted")
        log = json_lines({"label": "hello", "cap": 3}, {"label": "take", "n": 4})
        self.assertEqual(self.reasons(CAPPED, log, "--ignore-unknown", status=1),
                         "skipped condition")
        table = "label;n;limit\r\ntake;3;0\r\ntake;3;many\r\ntake;3;\r\ntake;3;3\r\n"
        self.assertEqual(self.reasons(CAPPED, table, "--map", "cap=limit", status=2),
                         "malformed malformed malformed accepted")
        for setting in ("cap=0", "cap=1.5", "cap="):
            self.gtc("monitor", "spec.gt", "log", "-D", setting, status=2)
        self.assertIn("-D NAME=VALUE", self.gtc("monitor", "spec.gt", stdin="label,n\ntake,1\n",
                                                status=2).stderr)

    def test_each_slice_has_its_own_values(self):
        log = json_lines(bid(5, lot=1), bid(3, lot=2), bid(4), bid(6), bid(6, lot=3))
        self.assertEqual(self.reasons(BIDS, log, "--each", "lot", status=1),
                         "accepted accepted condition accepted condition")
        self.gtc("monitor", "spec.gt", "log", "--start", "anywhere", status=2)

    def test_a_sender_goes_by_its_role(self):
        spec = 'roles boss; message a where sender == boss or sender == "guest"; main = a*;'
        log = json_lines(*({"label": "a", "from": name} for name in ("ann", "guest", "bob")))
        self.assertEqual(self.reasons(spec, log, "--agent", "boss=ann", status=1),
                         "accepted accepted condition")

    def test_a_guard_holds_a_timeout_back(self):
        spec = """var open: bool = true; message ask; message shut do open = false;
                  timeout late = 5s after ask; main = ask : (shut | [not open] : late);"""
        log = json_lines({"label": "ask", "time": 0}, {"label": "shut", "time": 9})
        self.assertEqual(self.monitor(spec, log)[-1]["incomplete"], 0)
        self.assertEqual(self.monitor(spec, log.splitlines()[0])[-1]["incomplete"], 1)

    def test_a_walk_takes_values(self):
        done = self.gtc("simulate", self.write("spec.gt", BIDS), status=1,
                        stdin="bid amount=7\nbid amount=7\nbid size=1\nbid\nlog\n")
        self.assertIn("but amount = 7, high = 7", done.stdout)
        self.assertIn("amount (an int)", done.stdout)
        amounts = [int(each) for each in re.findall(r'"amount":(\d+)', done.stdout)]
        self.assertTrue(len(amounts) == 2 and amounts[0] == 7 < amounts[1])

    def test_random_logs_of_the_samples_are_complete(self):
        for path in ROOT.glob("samples/data/*.gt"):
            log = self.gtc("simulate", path, "--random", "10").stdout
            self.gtc("monitor", path, "--require-end", stdin=log)


class Output(ToolTest):
    def test_export_has_the_conditions(self):
        spec = self.write("spec.gt", BIDS.replace("bid*", "bid* : [high > 9]"))
        exported = json.loads(self.gtc("export", spec).stdout)
        self.assertEqual([exported[key] for key in ("variables", "final_conditions", "actions")],
                         [[{"name": "high", "type": "int", "initial": "0"}], ["high > 9"],
                          ["where amount > high do high = amount"]])

    def test_every_fault_is_drawn(self):
        for name in ("assume", "invariant", "conflict", "stuck"):
            for options in ((), ("--raw",), ("--depth", "0")):
                done = self.gtc("draw", ROOT / f"tests/diagnostics/data/data_{name}.gt", *options,
                                status=1)
                self.assertEqual("penwidth=2" in done.stdout, name != "assume")
