"""`gtc check` on specs with keys, collections and `now`, and the commands that refuse them."""
import json

from harness import ToolTest

AB = "key id: int; message a(id); message b(id); message c(id);\n"
COUNTED = ("key id: int; var n: int = 0; message a(id) do n = n + 1; message b(id) do n = n - 1;\n"
           "main = each id { (a : b)* };\n")
GROWING = "var s: set<int>; message add(x: int) do s += x; message a; message b; message c;\n"


class CheckKeys(ToolTest):
    def passes(self, spec, *args):
        """The bound of the verdict, or None for any number."""
        report = self.check(spec, "--allow", "unused", *args)
        self.assertEqual(report["diagnostics"], [])
        return report.get("up_to")

    def fails(self, spec, code, *args):
        """The error, whose witness must replay."""
        error = self.assert_error(spec, code, 1, "--witness", "witness.jsonl", *args)
        self.gtc("monitor", "spec.gt", "witness.jsonl")
        return error

    def test_independent_branches_hold_for_any_number(self):
        self.assertIsNone(self.passes(
            AB + "timeout late = 1s after a; constraint b after a;"
            "main = each id { a : (b + late) }; assert a before b; assert terminates;"
            "assert a leads to b or late; assert always possible b; assert possible late;"))
        self.assertIn("for any number of keys", self.gtc("check", "spec.gt").stdout)

    def test_an_assertion_that_counts_gets_its_keys(self):
        error = self.fails(AB + "main = each id { a }; assert never a{7};", "assertion")
        self.assertEqual(error["run"], [f"a(id = {n})" for n in range(1, 8)])

    def test_shared_variables_are_checked_up_to_the_set_size(self):
        spec = COUNTED + "invariant n < 4;"
        self.assertEqual(self.passes(spec), 3)
        self.assertIn("up to 3 values of each key", self.gtc("check", "spec.gt").stdout)
        error = self.fails(spec, "invariant", "--set-size", "4", "--engine", "lazy")
        self.assertEqual(len(set(error["run"])), 4)

    def test_a_smaller_bound_is_reported(self):
        spec = ("key id: int; var n: int = 0; invariant n >= 0; message a(id) do n = n + 1;"
                "message b(id); message c(id) do n = n - 1; main = each id { a : b{9} : c };")
        self.assertEqual(self.passes(spec, "--max-states", "150"), 2)

    def test_nested_and_untyped_keys(self):
        error = self.fails(
            "key link: string; key id; var n: int = 0; invariant n < 4; message open(link);"
            "message a(link, id) do n = n + 1; main = each link { open : each id { a } };",
            "invariant")
        self.assertEqual(len(set(error["run"])), 6)
        self.assertIn('open(link = "link2")', error["run"])

    def test_the_bound_causes_no_fault(self):
        self.assertEqual(self.passes(
            "var l: list<int>; message add(x: int) do l += x; message go where size(l) > 5;"
            "message many(xs: list<int>) where size(xs) > 7; main = many : add* . go;"
            "assert terminates; assert add leads to go;"), 3)
        report = self.check("key id: int; var n: int = 0; message a(id) do n = n + 1;"
                            "message go where n > 5; main = each id { a } . go;"
                            "assert terminates; assert possible go;")
        self.assertEqual([each["code"] for each in report["diagnostics"]], ["unchecked"])

    def test_a_trap_in_one_branch(self):
        error = self.fails(AB + "L = b : L; main = each id { a : L }; assert terminates;",
                           "assertion")
        self.assertEqual(error["run"], ["a(id = 1)"])

    def test_a_blocked_branch(self):
        error = self.fails(AB + "constraint b after c; main = each id { (a + c) : b };", "deadlock")
        self.assertIn("the branch for id = 1", error["message"])
        rising = ("key id: int; var n: int = 0; message a(id) do n = n + 1;"
                  "message b(id) where n < 3; message reset do n = 0;")
        self.assertIn("with n = 3", self.fails(rising + "main = each id { a : b };",
                                               "stuck")["message"])
        self.passes(rising + "main = each id { a : b } | reset*;")

    def test_a_catch_is_a_way_out_of_a_branch(self):
        self.passes("key id: int; var n: int = 0; message a(id) do n = n + 1;"
                    "message b(id) where n < 2; message reset do n = 0;"
                    "main = each id { a : b } catch reset : main;")

    def test_except_tells_values_apart(self):
        error = self.fails("key id: int; message ask(id); message zero = ans(id = 0);"
                           "message ans(id) except zero; main = each id { ask : ans };", "stuck")
        self.assertEqual(error["run"], ["ask(id = 0)"])
        self.fails("key id; message num = ask(id: int); message ask(id) except num;"
                   "message ans(id); main = each id { ask : ans }; assert never ans;", "assertion")

    def test_the_type_around_an_each_may_need_its_events(self):
        self.fails(AB + "message x; message p; message q; W = x : W;"
                   "constraint a after c initially unlocked; allow dead; assert never q;"
                   "main = (W catch each id { a }) . p : (W catch each id { a }) . q;", "assertion")
        self.fails("key id: int; var n: int = 0; var round: int = 0; invariant round < 2;"
                   "allow stuck; message a(id) where id == round; message up do n = 1;"
                   "message go where n == 1; message next do n = 0, round = round + 1;"
                   "main = (([n == 0] . each id { a } . go) | up) . next : main;", "invariant")

    def test_one_branch_arms_the_timeout_of_another(self):
        self.fails("key id: int; message stop; message spawn(id, child: int) where child != id;"
                   "message born = spawn(child = id); timeout t = 1s after born; assert never t;"
                   "main = each id { spawn + t } catch stop : each id { born };", "assertion")

    def test_a_witness_spaces_out_the_events_that_arm_timeouts(self):
        self.fails(AB + "timeout late = 5s after a; main = each id { a : (b + late) };"
                   "assert never late : late : b;", "assertion")
        labels = [json.loads(line)["label"] for line in self.read("witness.jsonl").splitlines()]
        self.assertEqual(sorted(labels), ["a", "a", "a", "b"])

    def test_too_many_nested_keys_are_refused(self):
        keys = [f"k{n}" for n in range(14)]
        self.assert_error("".join(f"key {key}: int;" for key in keys) + "message a({0});"
                          "main = each {0} {{ a }};".format(", ".join(keys)), "too-large", 3)

    def test_a_pointer_and_a_name_for_one_field(self):
        self.assert_error('message a("/x": int); message b(x: int); main = a + b;',
                          "unsupported", 2)

    def test_a_role_is_used_by_a_role_key(self):
        report = self.check("roles boss; key w: role; message a from w; main = each w { a };")
        self.assertEqual(report["diagnostics"], [])

    def test_conditions_can_use_up_the_keys(self):
        error = self.fails("key id: int; message a(id) where id == 1 or id == 2;"
                           "main = each id { a } . [false];", "stuck")
        self.assertEqual(sorted(error["run"]), ["a(id = 1)", "a(id = 2)"])

    def test_a_message_without_the_key_arms_only_open_branches(self):
        spec = (AB + "message tick; timeout late = 1s after tick or b;"
                "main = tick : each id { a : (late + b : late) };")
        report = self.check(spec + "assert b before late;")
        self.assertTrue(report["ok"])

    def test_dead_is_said_once(self):
        report = self.check("key id: int; var x: int = 0; message a(id); message b(id) where x > 0;"
                            "main = each id { a : b? };")
        self.assertEqual([each["code"] for each in report["diagnostics"]], ["dead"])

    def test_determinism_has_no_bound(self):
        def choice(low, high):
            return GROWING + f"main = add* . ([size(s) > {low}] : a : b + [{high}] : a : c + b);"
        self.assertEqual(len(self.fails(choice(5, "size(s) > 7"), "nondeterministic")["run"]), 9)
        self.assert_error(choice(50, "size(s) > 70"), "undecided", 3, "--allow", "undecided")
        self.passes(choice(0, "s == {}"))
        self.fails(AB + "main = (each id { a : b })*;",
                   "nondeterministic")

    def test_allowed_ambiguity_in_a_table(self):
        allow = AB + "allow nondeterministic;"
        self.passes(allow + "main = each id { a : b + a : c };")
        self.assert_error(allow + "main = each id { a : b } | a*;", "nondeterministic", 1)
        self.passes(allow + "main = each id { a : b } | a*;", "--engine", "lazy")

    def test_collections_are_shown_with_their_elements(self):
        error = self.fails(
            "var m: map<int, int>; var l: list<int>; invariant size(l) < 2 or first(l) > last(l);"
            "message put(xs: set<int>) where all x in xs { x == 4 or x == 9 }"
            "  do for x in xs { m[x] = 1 };"
            "message go do for k in m { l += k }; main = put : go;", "invariant")
        self.assertEqual(error["marks"][0]["label"], "l = [4, 9]")

    def test_time_does_not_run_back(self):
        spec = ("var t: float = 0; var d: float = 0; message a do t = now;"
                "message b do d = now - t; main = a : b;")
        self.assertIsNone(self.passes(spec + "invariant d >= 0;"))
        self.fails(spec + "invariant d <= 90;", "invariant")
        times = [json.loads(line)["time"] for line in self.read("witness.jsonl").splitlines()]
        self.assertGreater(times[1] - times[0], 90)
        log = self.write("early.csv", "time,label\n-5,a\n")
        self.assertIn("negative", self.gtc("monitor", "spec.gt", log, status=2).stdout)

    def test_other_commands_point_at_the_key_or_collection(self):
        keyed = self.write("keyed.gt", "roles p, q;\nkey id: int;\nmessage a(id) from p to q;"
                                       "One = a; main = each id { One };")
        held = self.write("held.gt", "roles p, q;\nvar s: set<int>;\n"
                                     "message a(x: int) from p to q do s += x; main = a;")
        log = self.write("log", "")
        for command in (("contract", keyed, "main"), ("contract", held, "main"),
                        ("monitor", held, log, "--start", "anywhere")):
            self.assertRegex(self.gtc(*command, status=2).stderr,
                             r"\.gt:2:5: error\[unsupported\].* this (key|collection)")
        self.gtc("contract", keyed, "One")
