"""Views, project and compare with keys, inputs and timeouts, which test_roles_random.py lacks."""
import json

from harness import ROOT, ToolTest, json_lines

WINDOW = """roles client, server; key id: int; var open: set<int>; allow open-end;
    message ask(id) from client to server where size(open) < %d do open += id;
    message reply(id) from server to client do open -= id;
    deadline reply within %ds after ask;
    main = each id { (ask : reply)* };"""
RELAY = """roles a, b, c; var first: int = 0; allow unused;
    message pick(n: int) from a to b do first = n;
    message pass(n: int) from b to c %s;
    message beat(n: int) from c to a where n > first;
    main = pick : pass : beat;"""
WAIT = """roles a, b, c; message ask from a to b; message reply from b to a;
    message tell from a to c; timeout late = %s after ask; main = ask : (reply + late) : tell;"""


def event(label, sender, receiver, **fields):
    return {"label": label, "from": sender, "to": receiver, **fields}


class Comparing(ToolTest):
    def compare(self, first, second, *args, status):
        done = self.gtc("compare", self.write("a.gt", first), self.write("b.gt", second),
                        "--format", "json", *args, status=status)
        return json.loads(done.stdout)

    def test_a_window_of_keys(self):
        found = self.compare(WINDOW % (10, 30), WINDOW % (20, 30), "--refines", status=0)
        self.assertEqual((found["relation"], found["only_b"]["trace"]), ("subset", ["ask"] * 11))
        self.assertEqual(len(set(found["only_b"]["run"])), 11)

    def test_a_deadline_for_each_key(self):
        found = self.compare(WINDOW % (20, 60), WINDOW % (20, 30), "--refines", status=1)
        self.assertEqual((found["relation"], found["only_a"]["deadline"]),
                         ("superset", "reply within 30s after ask"))

    def test_which_side_a_change_breaks(self):
        for old, new, broken in (((20, 30), (10, 30), "client"), ((10, 30), (20, 30), "server"),
                                 ((20, 30), (20, 60), "client"), ((20, 60), (20, 30), "server")):
            for role in ("client", "server"):
                with self.subTest((old, new, role)):
                    found = self.compare(WINDOW % old, WINDOW % new, "--keeps", role,
                                         status=int(role == broken))
                    self.assertEqual(found["relation"], "broken" if role == broken else "kept")

    def test_with_two_roles_a_missing_end_is_the_other(self):
        spec = "roles p, q; message ping from p%s; message pong%s; main = ping : pong;"
        self.compare(spec % ("", " from q"), spec % (" to q", " from q to p"), "--keeps", "p",
                     status=0)
        self.compare(spec % ("", ""), spec % ("", " from q"), "--keeps", "p", status=1)
        self.compare(spec % ("", ""), spec % ("", " from q"), "--keeps", "q", status=0)

    def test_each_protocol_of_the_library_equals_itself(self):
        for path in sorted((ROOT / "library").glob("*/*.gt")):
            if path.parent.name != "fipa":
                with self.subTest(path):
                    self.gtc("compare", path, path)

    def test_what_has_no_proof_and_no_witness_is_undecided(self):
        spec = "var %s: set<int>; message put(n: int) where n not in %s do %s += n; main = put*;"
        found = self.compare(spec % (("a",) * 3), spec % (("b",) * 3), status=3)
        self.assertEqual((found["relation"], found["undecided"]),
                         ("undecided", ["only_a", "only_b"]))

    def test_inputs(self):
        spec = "var most: int; assume most > %d; message m(n: int) where n < most; main = m;"
        found = self.compare(spec % 0, spec % 1, status=1)
        self.assertEqual((found["relation"], found["only_a"]["inputs"]), ("superset", "most = 1"))

    def test_an_old_agent_must_cope_with_the_new_inputs(self):
        spec = """roles p, q; var most: int; assume %s;
            message m(n: int) from p to q where n < most; main = m;"""
        for assumed, status in (("most < 5", 0), ("most < 100", 1), ("most > 50", 1)):
            self.compare(spec % "most < 10", spec % assumed, "--keeps", "q", status=status)

    def test_a_shorter_deadline_that_the_role_cannot_follow_is_not_kept(self):
        spec = """roles a, b, c; message pay from a to b; message ship from b to c;
            message deliver from c to a; deadline deliver within %s after pay;
            main = pay : ship : deliver;"""
        for duration, status in (("1s", 3), ("3d", 0)):
            self.compare(spec % "2d", spec % duration, "--keeps", "c", status=status)

    def test_a_first_refinement_changes_only_its_own_message(self):
        spec = """global protocol P(role A, role B) {
            ask(x: int) from A to B; reply(y: int%s) from B to A; }"""
        self.write("old.nuscr", spec % "")
        self.write("new.nuscr", spec % "{y > 0}")
        for role, status in (("A", 0), ("B", 1)):
            self.gtc("compare", "old.nuscr", "new.nuscr", "--keeps", role, status=status)

    def test_a_computed_deadline(self):
        spec = """message ask(s: int) where s > 0; message ok; main = ask : ok;
                  deadline ok within %s after ask;"""
        self.assertEqual(self.compare(spec % "s * 1s", spec % "s * 2s", status=1)["relation"],
                         "subset")
        self.assertEqual(self.compare(spec % "s * 1s", spec % "5s", status=1)["relation"],
                         "different")

    def test_bad_calls(self):
        for args in (("--keeps", "nobody"), ("--keeps", "client", "--refines")):
            self.compare(WINDOW % (1, 1), WINDOW % (1, 1), *args, status=2)


class Projecting(ToolTest):
    def project(self, spec, *args, status):
        done = self.gtc("project", self.write("spec.gt", spec), "--format", "json", *args,
                        status=status)
        return json.loads(done.stdout)

    def test_a_sender_must_know_what_its_condition_reads(self):
        error = self.project(RELAY % "", status=1)["diagnostics"][0]
        self.assertRegex(error["message"], r"c cannot know whether it may send beat.*"
                                           r"after pick\(n = \d+\).*but not after pick\(n = \d+\)")
        for told in ("where n == first", "where n == first + 7", "where n + first == 0"):
            self.assertEqual(self.project(RELAY % told, status=0)["verdict"], "implementable")

    def test_an_int_is_tried_near_a_float(self):
        self.project("""roles a, b, c; message big(n: int) from a to b where n > 10.5;
            message small = big(n: int) from a to b where n <= 10.5; message x from c to a;
            message y from c to a; main = big : x + small : y;""", status=1)

    def test_an_agent_with_data(self):
        agent = """roles a, b, c; var x: int = 0;
            main = (pass(n: int) from b to c do x = n) : (beat(n: int) from c to a where n %s x);"""
        for comparison, status in ((">", 0), (">=", 1)):
            self.write("agent.gt", agent % comparison)
            self.project(RELAY % "where n == first", "--with", "c=agent.gt", status=status)

    def test_a_message_can_cross_a_timeout(self):
        found = self.project(WAIT % "1s", status=1)
        self.assertIn("timeout", [each["action"] for each in found["execution"]])

    def test_keys_are_tried_up_to_the_set_size(self):
        spec = """roles p, q; key id: int; var seen: set<int>; allow open-end;
            message ask(id) from p to q do seen += id;
            message stop from q to p where size(seen) < 2;
            main = each id { ask? } . (stop + end);"""
        self.assertEqual(self.project(WINDOW % (2, 1), status=0)["verdict"], "bounded")
        self.project(spec, status=1)

    def test_a_message_to_nobody_goes_to_the_agents_of_a_role_key(self):
        spec = """roles boss; key worker: role; allow open-end; message call from boss;
            message done from worker to boss; main = call : each worker { done? };"""
        self.assertIn("worker#1", self.project(spec, status=0)["roles"])


class Views(ToolTest):
    def test_a_timer_belongs_to_the_roles_that_see_its_events(self):
        spec = """roles a, b, c; message ask from a to b; message reply from b to a;
            message tell from b to c; deadline reply within 1s after ask;
            main = ask : tell : reply;"""
        log = json_lines(event("ask", "a", "b", time=0), event("tell", "b", "c", time=5),
                         event("reply", "b", "a", time=6))
        for role, count in (("a", 1), ("b", 1), ("c", 0)):
            summary = self.monitor(spec, log, "--role", role, status=count)[-1]
            self.assertEqual(summary["violations"], count)

    def test_a_role_without_a_timeout_takes_what_follows_it(self):
        log = json_lines(event("tell", "a", "c", time=0))
        self.assertEqual(self.reasons(WAIT % "1h", log, "--role", "c"), "accepted")

    def test_keys(self):
        spec = """roles a, b, c; key id: int; message ask(id) from a to b;
            message log(id) from b to c; message reply(id) from b to a;
            main = each id { (ask : log : reply)* };"""
        log = json_lines(event("ask", "a", "b", id=1), event("reply", "b", "a", id=2),
                         event("reply", "b", "a", id=1))
        self.assertEqual(self.reasons(spec, log, "--role", "a", status=1),
                         "accepted unexpected accepted")

    def test_a_view_that_may_accept_too_much_says_so(self):
        spec = """roles a, b, c; var seen: set<int>; message put(n: int) from a to b do seen += n;
            message got(n: int) from b to c where n in seen; main = (put + got)*;"""
        self.assertEqual([each["code"] for each in self.check(spec, "--role", "c")["diagnostics"]],
                         ["unchecked"])
        self.gtc("compare", "spec.gt", "spec.gt", "--keeps", "c")
        self.gtc("compare", "spec.gt", self.write("new.gt", spec.replace("+= n", "+= n + 1")),
                 "--keeps", "c", status=3)

    def test_a_handler_interrupts_what_the_role_does_not_see(self):
        spec = """roles a, b, c; key id: int; message job(id) from a to b;
            message work(id) from b to c; message cancel(id) from b to {a, c}; allow unused;
            main = each id { job : %s };"""
        self.gtc("compare", self.write("old.gt", spec % "work"),
                 self.write("new.gt", spec % "(work catch cancel)"), "--keeps", "a", status=1)
        self.gtc("compare", "new.gt", self.write("same.gt", spec % "(work + cancel)"),
                 "--role", "a")

    def test_a_role_keeps_the_timeout_of_a_branch_that_it_sees(self):
        spec = """roles a, b, c; key id: int; message ask(id) from a to b;
            message reply(id) from b to a; message log from b to c; timeout late = 5s after ask;
            main = each id { ask : (reply catch late) } | log*;"""
        log = json_lines(event("ask", "a", "b", id=1, time=0),
                         event("reply", "b", "a", id=1, time=6))
        self.assertEqual(self.monitor(spec, log, "--role", "a", status=1)[-1]["violations"], 1)

    def test_a_view_keeps_what_is_assumed_of_its_inputs(self):
        spec = """roles a, b, c; var k: int; var j: int; assume %s;
            message m(n: int) from a to b where n < k; message o(n: int) from b to c where n < j;
            main = m : o;"""
        for assumed in ("k > 0 and j > 0", "k > j and j >= 0"):
            self.gtc("monitor", self.write("spec.gt", spec % assumed), "--role", "a", "-D", "k=0",
                     stdin="", status=2)

    def test_a_part_that_is_left_out_does_not_change_one_like_it(self):
        spec = """var open: bool = true; message a; message b; message x; allow unused;
            Unused = x?; main = [open] : a : x? . b;"""
        self.assertEqual(self.reasons(spec, json_lines("a", "b")), "accepted accepted")
        self.assertEqual(self.check(spec)["transitions"], 4)

    def test_a_role_key_has_no_view(self):
        done = self.gtc("check", ROOT / "samples/keys/contract_net.gt", "--role", "worker",
                        status=2)
        self.assertIn("error[unsupported]: worker is a key", done.stderr)
