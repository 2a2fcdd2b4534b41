"""Random protocols with data and deadlines: views, project and compare against brute force.

ROLES_SEED chooses other protocols, and ROLES_COUNT (default 100) scales how many each test takes.
"""
import json

import verify_reference as naive
from harness import RandomTest, json_lines
from roles_reference import ROLES, changed, is_kept, name_of, random_protocol


def traces_to_states(automaton):
    traces = {0: []}
    for state in naive.distances([0], lambda each: automaton.moves[each].values()):
        for name, target in automaton.moves[state].items():
            traces.setdefault(target, traces[state] + [name])
    return traces


def view_of(protocol, role):
    return naive.view(protocol.automaton(), protocol.routes, role)


def roles_in(protocol):
    return [role for role in ROLES if view_of(protocol, role).letters()]


def random_keyed_spec(chooser):
    """Each message is used once. The role `a` sees some, and some change the guards' flag."""
    declarations, arming = [], []

    def message(is_keyed, routes=("a to b", "b to a", "b to c", "c to b")):
        name = f"m{len(declarations)}"
        declarations.append(f"message {name}{'(id)' * is_keyed} from {chooser.choice(routes)}"
                            f"{chooser.choice(('', '', ' do open = not open'))};")
        return name

    def term(depth, is_keyed):
        def inner():
            return term(depth - 1, is_keyed)

        first = message(is_keyed)
        if depth == 0:
            return first
        kind = chooser.randrange(8)
        if kind == 0:
            return f"({first} : {inner()} catch {message(is_keyed, ('b to {a, c}',))})"
        if kind == 1:
            return f"{first} : ([open] : {inner()} + [not open] : {message(is_keyed)})"
        if kind == 2:
            arming.append(first)
            return f"{first} : ({inner()} + t{first})"
        if kind == 3:
            return (f"{first} : let was: bool = open in ({inner()} . "
                    f"([was] : {message(is_keyed)} + [not was] : {message(is_keyed)}))")
        return f"({first} {'::+|'[kind - 4]} {inner()}){chooser.choice(('', '', '?'))}"

    main = f"each id {{ {term(2, True)} }} {chooser.choice('|.')} {term(1, False)}"
    if chooser.random() < .3:
        main = f"({main}) catch {message(False, ('b to {a, c}',))}"
    return "\n".join(["roles a, b, c; key id: int; var open: bool = true; allow unused, open-end;",
                      *declarations, *(f"timeout t{each} = 1s after {each};" for each in arming),
                      f"message hello from a to b; main = hello : ({main});"])


class RolesWithData(RandomTest):
    prefix = "ROLES"

    def assert_mix(self, *kinds):
        super().assert_mix(*kinds)
        self.assertLessEqual(self.seen["undecided"], 1 + self.count // 20)

    def report(self, *args):
        done = self.gtc(*args, "--format", "json", status=None)
        self.assertIn(done.returncode, (0, 1, 3), done.stdout + done.stderr)
        return json.loads(done.stdout), done.returncode

    def test_views(self):
        for chooser in self.choosers(.3):
            protocol = random_protocol(chooser)
            role = chooser.choice(roles_in(protocol))
            with self.subTest(f"{role}\n{protocol}"):
                self.assert_view(protocol, role)
        self.assert_mix("exact")

    def assert_view(self, protocol, role):
        """One conversation tries each event in each state of the reference's view."""
        view, events = view_of(protocol, role), {
            name_of(each): each for each in protocol.events if role in each[1:3]}
        tries = [(trace + [name], view.moves[state].get(name))
                 for state, trace in traces_to_states(view).items() for name in events]
        log = [events[name].record() | {"id": number}
               for number, (trace, _) in enumerate(tries) for name in trace]
        done = self.gtc("monitor", self.write("spec.gt", str(protocol)), "--role", role, "--map",
                        "conversation=id", "--format", "json", stdin=json_lines(*log), status=None)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        findings = [json.loads(line) for line in done.stdout.splitlines()]
        refused, unfinished = ({int(each["conversation"]) for each in findings
                                if each["kind"] == kind} for kind in ("violation", "incomplete"))
        is_exact = "unchecked" not in done.stderr
        self.seen["exact" if is_exact else "undecided"] += 1
        for number, (trace, target) in enumerate(tries):
            if target is None:
                self.assertTrue(number in refused or not is_exact, trace)
                continue
            self.assertNotIn(number, refused, trace)
            if is_exact or target in view.finals:
                self.assertEqual(number in unfinished, target not in view.finals, trace)

    def test_a_view_with_keys_accepts_all_that_the_spec_does(self):
        for chooser in self.choosers(.15):
            spec = random_keyed_spec(chooser)
            with self.subTest(spec):
                log = self.gtc("simulate", self.write("spec.gt", spec), "--random", "60").stdout
                done = self.gtc("monitor", "spec.gt", "--role", "a", "--set-size", "1", stdin=log,
                                status=None)
                self.seen["refused" if "[unsupported]" in done.stderr else "view"] += 1
                if "[unsupported]" not in done.stderr:
                    self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assert_mix("view")

    def test_project(self):
        for chooser in self.choosers(.4):
            protocol = random_protocol(chooser)
            order = chooser.choice(("strict", "causal"))
            with self.subTest(f"{order}\n{protocol}"):
                self.assert_verdict(protocol, order)
        self.assert_mix("implementable", "unimplementable")

    def assert_verdict(self, protocol, order):
        report, status = self.report("project", self.write("spec.gt", str(protocol)),
                                     "--order", order, "--bound", "2")
        verdict = report["verdict"] or "undecided"
        self.seen[verdict] += 1
        if status == 3:
            return
        views = {role: view_of(protocol, role) for role in ROLES}
        system = naive.System(protocol.automaton(), protocol.routes, views, order, "fifo")
        if verdict != "unimplementable":
            self.assertIsNone(system.search(2, 4, 400)[1], report)
            return
        now = system.start
        for step in report["execution"]:
            name = "".join(each for each in step["symbol"].replace("(n", "") if each.isalnum())
            now = system.steps(now).get(f"{step['role']} {step['action']}s {name}")
            self.assertIsNotNone(now, report)
        self.assertTrue(system.fault(now), report)

    def test_compare(self):
        for chooser in self.choosers(.5):
            first = random_protocol(chooser, deadline_count=chooser.choice((0, 0, 1, 2)))
            second = changed(chooser, first)
            with self.subTest(f"\n{first}\n{second}"):
                self.assert_comparison(first, second)
        self.assert_mix("equal", "subset", "superset", "different", "witness", "deadline")

    def assert_comparison(self, first, second):
        report, _ = self.report("compare", self.write("a.gt", str(first)),
                                self.write("b.gt", str(second)))
        self.seen[report["relation"]] += 1
        a, b = first.timed_automaton(), second.timed_automaton()
        for key, own, other in (("only_a", a, b), ("only_b", b, a)):
            if key in report.get("undecided", ()):
                continue
            extra = report[key]
            self.assertEqual(extra is None, naive.shortest_excess(own, other) is None, report)
            self.seen["deadline"] += "deadline" in (extra or ())
            if extra and not first.deadlines:
                self.assert_witness(extra, own, other)

    def assert_witness(self, extra, own, other):
        self.seen["witness"] += 1
        pair = 0, 0
        for event in extra.get("run", ()):
            name = event[0] + "".join(filter(str.isdigit, event))
            pair = dict(naive.pair_moves(own, other, pair))[name]
        self.assertEqual(naive.excess(own, other, pair), "ends" if extra["ending"] else "allows")

    def test_keeps(self):
        for chooser in self.choosers(.4):
            old = random_protocol(chooser)
            new, role = changed(chooser, old), chooser.choice(roles_in(old))
            with self.subTest(f"{role}\n{old}\n{new}"):
                report, _ = self.report("compare", self.write("old.gt", str(old)),
                                        self.write("new.gt", str(new)), "--keeps", role)
                self.seen[report["relation"] or "undecided"] += 1
                if report["relation"] not in ("undecided", None):
                    kept = is_kept(view_of(old, role), view_of(new, role),
                                   lambda name: old.routes[name].sender == role)
                    self.assertEqual(report["relation"], "kept" if kept else "broken", report)
        self.assert_mix("kept", "broken")
