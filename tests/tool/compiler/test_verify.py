"""Assertions, comparison and projection, where test_verify_random.py does not reach."""
import json
import os
import random
import re
import unittest

from harness import ROOT, ToolTest, fork, json_lines, skip_without

DELIVERY = (ROOT / "samples/roles/delivery.gt").read_text()
SHOP = "roles buyer, shop, courier; main = order from buyer to shop : %s;"
REJECT = "reject from shop to {buyer, courier}"


class Assertions(ToolTest):
    def codes(self, spec, *args, status=0):
        return [each["code"] for each in self.check(spec, *args, status=status)["diagnostics"]]

    def test_the_new_keywords_are_still_names(self):
        words = ("assert", "always", "before", "leads", "never", "possible", "terminates")
        self.assertEqual(self.codes(
            "".join(f"message {w};" for w in words) + f"main = {' : '.join(words)};"
            "assert before before never; assert never before terminates; assert possible possible;"
            "assert always or leads leads to terminates; assert never never : always;"), [])

    def test_every_failure_is_reported_and_can_be_allowed(self):
        spec = "message a; message b; main = a + b; assert a before b; assert b before a;"
        self.assertEqual(self.codes(spec, status=1), ["assertion"] * 2)
        self.assertEqual(self.codes(spec, "--allow", "assertion"), [])
        self.assertEqual(self.monitor(spec, json_lines("b"), "--coverage")[-1]["violations"], 0)

    def test_the_lazy_engine_checks_them_or_says_that_it_did_not(self):
        spec = fork(16) + "assert m0 before m1;"
        self.assertEqual(self.codes(spec, "--engine", "lazy", status=1), ["assertion"])
        wide = fork(40).replace("main = ",
                                "message a; message b; message c; main = a{30} . b . c | ")
        lazy = ("--engine", "lazy", "--max-states", "99")
        for claim, trace in (("m0 before m1", ["m1"]), ("c before b", ["a"] * 30 + ["b"]),
                             ("never b : c", ["a"] * 30 + ["b", "c"])):
            error = self.assert_error(f"{wide}assert {claim};", "assertion", 1, *lazy)
            self.assertEqual(error["trace"], trace)
        for claim in ("b before c", "possible c", "terminates"):
            self.assertIn("`assertion` was not finished",
                          str(self.check(f"{wide}assert {claim};", *lazy)))

    def test_a_pattern_ignores_constraints_and_timers(self):
        spec = """message a; message b; timeout late = 1s after a; constraint b after a;
                  main = a : (b + late); Bad = %s; assert never Bad;"""
        for pattern in ("b", "late", "a | b"):
            self.assertEqual(self.codes(spec % pattern, status=1), ["assertion"])
        self.assertEqual(self.codes(spec % "b : a"), [])
        for pattern, code in (("a?", "invalid"), ("Bad : a", "non-contractive"),
                              ("a : Bad? : b", "unbounded"), ("let x: int = 0 in (a)", "invalid")):
            self.assertEqual(self.codes(spec % pattern, status=1)[0], code)

    def test_a_message_that_main_lacks_is_a_warning(self):
        spec = "roles p, q; message refund = %s; main = refund from q to p; assert %s;"
        self.assertEqual(self.codes(spec % ("refund", "possible refund")), [])
        for assertion in ("never refund", "never refund from p to q; assert refund before refund"):
            self.assertIn("unused", self.codes(spec % ("refnud", assertion)))

    def test_counters(self):
        spec = """var n: int%s; message up where n < 40 do n = n + 1; message spin;
                  message stop where n == %d; main = (up + spin)* : stop; assert terminates;"""
        self.assertEqual(self.codes(spec % (" = 0", 40)), [])
        self.assertEqual(len(self.assert_error(spec % (" = 0", 20), "assertion", 1)["trace"]), 21)
        self.assert_error(spec % ("; assume n <= 0", 40), "undecided", 3, "--max-effort", "1")

    def test_a_search_past_its_limit_is_no_pass(self):
        self.assert_error(fork(6) + "assert never m0 : m1 : m2 : m0;", "too-large", 3,
                          "--max-states", "70")


class Comparisons(ToolTest):
    def compare(self, first, second, *args, status):
        done = self.gtc("compare", self.write("a.gt", first), self.write("b.gt", second),
                        "--format", "json", *args, status=status)
        return json.loads(done.stdout)

    def test_timeouts_match_by_what_arms_them_and_when(self):
        spec = "message ask; message ok; timeout {0} = {1} after ask; main = ask : (ok + {0});"
        self.compare(spec.format("late", "60s"), spec.format("slow", "1min"), status=0)
        found = self.compare(spec.format("late", "5s"), spec.format("late", "6s"), status=1)
        self.assertEqual((found["trace"], found["ignores"]), (["ask", "late"], ["time"]))

    def test_a_new_timeout_is_no_refinement(self):
        spec = "allow unused; message a; message b; timeout t = 5s after a; main = a : (b%s);"
        found = self.compare(spec % "", spec % " + t", "--refines", status=1)
        self.assertEqual((found["relation"], found["only_a"]["waiting"]), ("different", True))
        self.assertEqual(self.compare(spec % "", spec % "", status=0)["ignores"], ["time"])

    def test_a_broken_spec_is_a_bad_call_and_an_allow_stays_in_its_file(self):
        ambiguous = "message a; message b; main = a + a : b;"
        allowed = "allow nondeterministic;" + ambiguous
        for pair in ((allowed, ambiguous), (ambiguous, allowed), (allowed, "main = ;")):
            self.assertIsNone(self.compare(*pair, status=2)["relation"])
        self.compare(fork(6), fork(6), "--max-states", "9", status=3)

    def test_a_constant_may_be_that_of_either(self):
        pair = ("message a; main = a{3};", "const N = 1; message a; main = a{N};")
        self.compare(*pair, "-D", "N=3", status=0)
        self.compare(*pair, "-D", "M=3", status=2)

    def test_views(self):
        other = DELIVERY.replace("ship : deliver", "ship : deliver?")
        self.compare(DELIVERY, other, status=1)
        self.compare(DELIVERY, other, "--role", "shop", status=0)


BRIEFLY = ("--max-states", "20000")
# q cannot tell whether items are on their way when r closes.
PAST_THE_BOUND = """roles p, q, r; main = (item from p to q){%s} : full from p to r : Close
    . keep from q to r + none from p to r : Close . drop from q to r; Close = close from r to q;"""


class Projections(ToolTest):
    def project(self, spec, *args, status=0):
        done = self.gtc("project", self.write("spec.gt", spec), "--format", "json", *args,
                        status=status)
        return json.loads(done.stdout)

    def test_what_cannot_be_projected_is_named_with_its_place(self):
        for rest, words in (("message m;", "no sender and no receiver"),
                            ("message m from a;", "no receiver"), ("message m to a;", "no sender"),
                            ("message m from a to {a, b};", "itself")):
            with self.subTest(rest):
                spec = f"allow unused; roles a, b, c; main = m;\n{rest}"
                error = self.project(spec, status=2)["diagnostics"][0]
                self.assertEqual((error["code"], error["line"]), ("unsupported", 2))
                self.assertIn(words, error["message"])
                self.gtc("export", "spec.gt", "--role", "c", status=2)
        self.assertIn("did you mean `shop`", self.gtc(
            "draw", self.write("spec.gt", DELIVERY), "--role", "shob", status=2).stderr)

    def test_a_bounded_pass_is_no_proof(self):
        stream = "roles a, b; main = (x from a to b)* : y from a to b;"
        found = self.project(stream, *BRIEFLY)
        self.assertEqual(found["verdict"], "bounded")
        self.assertGreater(found["bound"], 4)
        self.assertRegex(self.gtc("project", "spec.gt", *BRIEFLY).stdout,
                         f"up to {found['bound']} messages.*no proof")
        for args in (BRIEFLY, ("--bound", "2")):
            rejected = self.project(stream, "--werror", *args, status=1)
            self.assertEqual(rejected["verdict"], "bounded")
        self.project(stream, "--werror", "--allow", "unchecked", *BRIEFLY)
        self.assertEqual(self.project(stream, "--order", "causal")["verdict"], "implementable")
        self.assertIsNone(self.project(stream, "--bound", "99", "--max-states", "20",
                                       status=3)["verdict"])

    def test_the_bound_grows_until_there_is_a_proof_or_a_fault(self):
        for count in (5, 40):
            self.assertEqual(self.project(PAST_THE_BOUND % count, status=1)["trace"].count("item"),
                             count)
        found = self.project(PAST_THE_BOUND % 5, "--bound", "4")
        self.assertEqual((found["verdict"], found["bound"]), ("bounded", 4))
        burst = "roles a, b; main = (x from a to b){%s} : y from a to b : z from b to a;"
        for args in ((), ("--channels", "unordered", "--order", "causal")):
            self.assertEqual(self.project(burst.replace("y from", "x from") % 9, "--werror",
                                          *args)["verdict"], "implementable")
        self.write("agent.gt", burst % 10)
        self.project(burst % 9, "--with", "a=agent.gt", status=1)

    def test_independent_loops_leave_the_causal_search_finite(self):
        spec = """roles a[3], b[3];
                  Talk(role p, role q) = (ask from p to q : (yes from q to p + no from q to p))*;
                  main = fork i in 1..3 { Talk(a[i], b[i]) };"""
        found = self.project(spec, "--order", "causal", "--bound", "3")
        self.assertNotEqual(found["verdict"], "unimplementable")

    def test_roles_that_are_left_waiting(self):
        for main, code in (("(x from a to b)*", "open-end"),
                           ("y from a to b : y from a to c + Spin", "starved")):
            found = self.project(f"allow unused; roles a, b, c; main = {main};"
                                 "Spin = x from a to b : Spin;", "--allow", "unchecked", *BRIEFLY)
            self.assertEqual([each["code"] for each in found["diagnostics"]], [code])
            self.project(self.read("spec.gt") + f"allow unchecked, {code};", "--werror", *BRIEFLY)

    def test_agents(self):
        accept = "accept from shop to {buyer, courier}"
        for rest, status, words in (
                (REJECT, 0, ""), ("end", 1, "needs it to send"), (accept, 1, "never takes pay"),
                (f"{REJECT} : pay from buyer to shop", 1, "waits for ever"),
                ("reject from shop to buyer", 1, "the agent has `reject from shop to buyer`"),
                ("deliver from courier to buyer", 2, "neither sends nor receives"),
                ("reject from shop", 2, "no receiver"), ("", 2, "expected"),
                ("x from shop to bank; roles bank", 2, "no role named `bank`")):
            with self.subTest(rest):
                self.write("agent.gt", SHOP % rest)
                found = self.project(DELIVERY, "--with", "shop=agent.gt", status=status)
                self.assertIn(words, str(found["diagnostics"]))
        for option in ("shop", "shoq=agent.gt", "shop=none.gt"):
            self.project(DELIVERY, "--with", option, status=2)

    def test_a_heartbeat_hides_no_fault(self):
        spec = """roles c, s, m; main = (ask from c to s : answer from s to c)* | Beat;
                  Beat = ping from m to c : pong from c to m : Beat;"""
        for agent, status, code in (("end", 1, "unimplementable"),
                                    ("ask from c to s : (answer from s to c : main)?", 0,
                                     "starved")):
            self.write("agent.gt", f"allow unused; roles c, s; main = {agent};")
            found = self.project(spec, "--with", "s=agent.gt", status=status)
            self.assertEqual(found["diagnostics"][0]["code"], code)
        found = self.project("""roles a, b, c; Beat = ping from b to a : pong from a to b : Beat;
            main = (x from a to c : l from a to b + r from a to b) : y from b to c : Beat;""")
        self.assertIn("c never takes x", str(found["diagnostics"]))

    def test_a_view_plants_only_faults_that_it_judges(self):
        log = self.gtc("simulate", self.write("spec.gt", DELIVERY), "--role", "courier",
                       "--random", "20", "--fault").stdout
        summary = self.monitor(DELIVERY, log, "--role", "courier", status=1)[-1]
        self.assertEqual((summary["violations"], summary["skipped"]), (20, 0))
        self.gtc("monitor", "spec.gt", "log", "--role", "courier", "--bind-roles", status=2)

    def test_a_view_with_overlapping_messages_is_monitored(self):
        spec = """roles c, s, t; message ok = prefix "2" from s to c;
                  message bye = "221" from s to c;
                  message log from s to t; message tick from t to s; allow nondeterministic;
                  main = (ok : ok + bye : log) : Idle; Idle = tick : Idle;"""
        sent = [{"label": label, "from": "s", "to": "c"} for label in ("221", "250", "250")]
        log = json_lines({"label": "log", "from": "s", "to": "t"}, *sent)
        self.assertEqual(self.reasons(spec, log, "--role", "c", "--coverage", status=1),
                         "skipped accepted accepted unexpected")
        self.assertIn("expected: nothing more",
                      self.gtc("monitor", "spec.gt", "log", "--role", "c", status=1).stdout)

    def test_the_trace_of_a_view_shows_what_may_come_next(self):
        spec = self.write("spec.gt", """roles c, s, t; message log from s to t;
            message ask from c to s; message more from s to c; message bye from s to c;
            main = ask : log : more* : bye;""")
        log = json_lines({"label": "ask", "from": "c", "to": "s"},
                         {"label": "bye", "from": "s", "to": "c"})
        lines = self.gtc("monitor", spec, "--role", "c", "--trace", stdin=log).stdout.splitlines()
        self.assertEqual([line for line in lines if "type:" in line],
                         ["  type: more : ... + bye", "  type: end"])

    def test_aut_keeps_names_visible(self):
        spec = self.write("spec.gt", 'roles a; message i; main = i : "x\\"\\ny" from a;')
        self.assertEqual(self.gtc("export", spec, "--to", "aut").stdout.splitlines()[:2],
                         ["des (0, 2, 3)", "(0, \"'i'\", 1)"])
        self.assertRegex(self.gtc("export", spec, "--to", "aut").stdout, r'\(1, "[^"\n]*", 2\)\n$')


@unittest.skipIf(os.environ.get("SKIP_LARGE"), "SPIN's work is the same under the sanitizers")
class Promela(ToolTest):
    def verdict(self, spec, *args):
        """Which must be SPIN's too."""
        skip_without("spin")
        self.gtc("export", self.write("spec.gt", spec), "--to", "promela", "-o", "m.pml", *args)
        self.run_program("spin", "-a", "m.pml")
        self.run_program("cc", "-O0", "-w", "-DSAFETY", "pan.c", "-o", "pan",
                         re.search(r"-DVECTORSZ=\d+", self.read("m.pml"))[0])
        output = self.run_program("./pan", "-w16").stdout
        self.assertNotIn("too small", output)
        done = self.gtc("project", "spec.gt", "--format", "json", *args, status=None)
        self.assertEqual(int(re.search(r"errors: (\d+)", output)[1]), done.returncode, spec)
        return json.loads(done.stdout)["verdict"]

    def test_each_kind_of_verdict(self):
        roles = 'roles a, "b */ #", if; '
        for main, args, verdict in (
                ('"od" from a to {"b */ #", if} : "é\\n" from if to a', (), "implementable"),
                ("(x from a to if)*", ("--bound", "1"), "bounded"),
                ("x from a to if : y from a to if", ("--channels", "unordered"), "implementable"),
                ("x from a to if + y from if to a", (), "unimplementable"),
                ('x from a to "b */ #" : y from a to if + z from a to "b */ #" : (y from a to if)?'
                 ' : z from a to "b */ #"', (), "implementable"),
                ('x from a to if + y from a to "b */ #" : Idle; Idle = y from a to if : Idle',
                 ("--channels", "unordered", "--bound", "2"), "bounded"),
                ("x from a to if : y from a to if : p from if to a"
                 "+ y from a to if : x from a to if : q from if to a",
                 ("--channels", "unordered"), "unimplementable")):
            with self.subTest(main):
                self.assertEqual(self.verdict(f"{roles}main = {main};", *args), verdict)
        self.write("agent.gt", SHOP % "end")
        self.assertEqual(self.verdict(DELIVERY, "--with", "shop=agent.gt"), "unimplementable")
        self.write("agent.gt", "roles a, b; main = x from a to b : main;")
        self.assertEqual(self.verdict("roles a, b; main = (x from a to b + y from a to b) : main;",
                                      "--with", "b=agent.gt"), "unimplementable")

    def test_data_keys_and_timeouts(self):
        number = "(n: int) from %s to %s"
        relay = (f"roles a, b, c; var x: int = 0; main = (pick{number % ('a', 'b')} do x = n)"
                 f" : (pass{number % ('b', 'c')} %s) : (beat{number % ('c', 'a')} where n > x);")
        race = ("roles a, b; message ask from a to b; message reply from b to a;"
                "timeout late = 1s after ask; main = ask : (reply + late%s);")
        keyed = """roles a, b; key id: int; message ask(id) from a to b;
                   message reply(id) from b to a; main = each id { (ask : reply)* };"""
        for spec, verdict in ((relay % "", "unimplementable"),
                              (relay % "where n == x", "implementable"),
                              (race % "", "unimplementable"),
                              (race % " : reply", "implementable"), (keyed, "bounded")):
            with self.subTest(spec):
                self.assertEqual(self.verdict(spec, "--bound", "2"), verdict)

    def test_the_papers_protocols(self):
        for path, args in (("netbill/netbill.gt", ()), ("verify/online_auction.gt", ()),
                           ("contract_net/contract_net.gt", ("-D", "N=2"))):
            with self.subTest(path):
                spec = (ROOT / "samples" / path).read_text().replace(
                    '"parts.gt"', json.dumps(str(ROOT / "samples/netbill/parts.gt")))
                self.assertEqual(self.verdict(spec, *args), "unimplementable")

    def test_a_model_has_channels_large_enough_for_the_fault(self):
        self.assertEqual(self.verdict(PAST_THE_BOUND % 7), "unimplementable")

    def test_wide_states_fit_the_size_that_the_model_names(self):
        self.assertEqual(self.verdict("roles h, n[6]; main = x from h to n;", "--bound", "255"),
                         "implementable")

    def test_random_protocols(self):
        rng = random.Random(int(os.environ.get("VERIFY_SEED", 1)))

        def event():
            return "{} from {} to {}".format(rng.choice("xy"), *rng.sample("aabbc", 2))

        verdicts = set()
        for _ in range(int(os.environ.get("VERIFY_COUNT", 8))):
            events = []
            while len(events) < 4:
                events += [each for each in [event()] if each[7] != each[-1]]
            shape = rng.choice(("({} : {})* : {}", "{} : ({} + {})", "{} | {}?", "{}* : {}",
                                "{} : {} + {} : {}", "{} : main + {}"))
            spec = f"allow nondeterministic; roles a, b, c; main = {shape.format(*events)};"
            verdicts.add(self.verdict(spec, "--bound", "2", "--channels",
                                      rng.choice(("fifo", "unordered"))) == "unimplementable")
        self.assertEqual(verdicts, {False, True})
