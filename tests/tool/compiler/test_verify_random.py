"""Random protocols: assertions, compare, project and Scribble against naive references.

VERIFY_SEED chooses other protocols, and VERIFY_COUNT (default 100) scales how many each test takes.
"""
import functools
import json

import data_reference
import verify_reference as naive
from data_specs import random_spec
from harness import RandomTest, json_lines
from scribble_reference import ROLES, Module, RefinedModule

KINDS = ("possible", "never", "before", "leads to", "always possible", "terminates")
BOTH_WAYS = [f"{kind} {verdict}" for kind in KINDS for verdict in ("holds", "fails")]
VERDICTS = ("implementable", "bounded", "unimplementable")


def errors_of(report):
    return [each for each in report["diagnostics"] if each["severity"] == "error"]


def follow(automaton, state, trace):
    """The state after a trace, or None."""
    for letter in trace:
        state = None if state is None else automaton.moves[state].get(letter)
    return state


def can_repeat(automaton, state, cycle):
    return follow(automaton, state, cycle * (len(automaton.moves) + 1)) is not None


class RandomProtocols(RandomTest):
    prefix = "VERIFY"

    def assert_mix(self, *kinds):
        super().assert_mix(*kinds)
        self.assertLessEqual(self.seen["undecided"], 1 + self.count // 20)

    def report(self, *args):
        done = self.gtc(*args, "--format", "json", status=None)
        self.assertIn(done.returncode, (0, 1, 3), done.stderr)
        return json.loads(done.stdout), done.returncode

    def export(self, *args):
        return json.loads(self.gtc("export", *args, "--to", "json").stdout)

    def symbols(self, *args):
        return {each["name"]: tuple(sorted(each["messages"]))
                for each in self.export(*args)["symbols"]}

    def assert_same(self, export, expected):
        names = [each["name"] for each in export["symbols"]]
        actual = naive.Automaton(export["initial"], lambda state: {
            names[symbol]: target for source, symbol, target in export["transitions"]
            if source == state}, export["finals"].__contains__)
        self.assertIsNone(naive.shortest_excess(actual, expected), export)
        self.assertIsNone(naive.shortest_excess(expected, actual), export)
        self.assertEqual(export["states"], expected.minimal_size())


class Assertions(RandomProtocols):
    def failures(self, text, assertions, graph, *options):
        """Checks each verdict and the length of its trace, and returns those that fail."""
        name = self.write("spec.gt", text + "".join(each.text for each in assertions))
        self.write("witness.jsonl", "")
        report, status = self.report("check", name, "--witness", "witness.jsonl", *options)
        errors = {each["line"]: each for each in errors_of(report)}
        failures = []
        for line, assertion in enumerate(assertions, text.count("\n") + 1):
            error = errors.pop(line, None)
            if error and error["code"] == "undecided":
                self.seen["undecided"] += 1
                continue
            shortest = assertion.shortest_fault(graph)
            self.seen[f"{assertion.kind} {'holds' if shortest is None else 'fails'}"] += 1
            self.assertEqual(error and (error["code"], len(error["trace"] or ())),
                             None if shortest is None else ("assertion", shortest),
                             (assertion.text, error))
            failures += [(assertion, error)] * bool(error)
        self.assertEqual(errors, {})
        self.assertIn(status, (1, 3) if failures else (3,) if errors_of(report) else (0,))
        return failures

    def witness(self, text):
        records = [json.loads(line) for line in self.read("witness.jsonl").splitlines()]
        if count := sum("label" in each for each in records):
            self.seen["witness"] += 1
            self.assertEqual(self.reasons(text, json_lines(*records)).split(), ["accepted"] * count)
        return records

    def test_without_data(self):
        for chooser in self.choosers(.5):
            protocol = naive.random_protocol(chooser)
            assertions = list(naive.random_assertions(chooser, list(protocol.messages)))
            with self.subTest("\n" + str(protocol) + "".join(each.text for each in assertions)):
                self.assert_plain(protocol, assertions)
        self.assert_mix(*BOTH_WAYS, "cycle", "witness")

    def assert_plain(self, protocol, assertions):
        automaton = protocol.over(protocol.symbol)
        graph = naive.Graph([0], lambda state: automaton.moves[state].items(),
                            automaton.finals.__contains__)
        symbols = self.symbols(self.write("spec.gt", str(protocol)))
        runs = []
        for assertion, error in self.failures(str(protocol), assertions, graph):
            if assertion.kind == "possible":
                self.assertIsNone(error["trace"])
                continue
            trace, lead_in, cycle = ([symbols[name] for name in error.get(key) or ()]
                                     for key in ("trace", "lead_in", "cycle"))
            state = follow(automaton, 0, trace)
            self.assertIsNotNone(state, error)
            self.assertTrue(assertion.is_broken(graph, state, assertion.remember(trace)), error)
            self.assertTrue(cycle or assertion.kind != "terminates", error)
            self.assertTrue(can_repeat(automaton, follow(automaton, state, lead_in), cycle), error)
            self.seen["cycle"] += bool(cycle)
            runs.append(trace + lead_in + cycle)
        logged = [protocol.symbol(naive.Event.of(each)) for each in self.witness(str(protocol))]
        self.assertEqual(logged, runs[0] if runs else [])

    def test_with_data(self):
        for chooser in self.choosers(.25):
            spec = random_spec(chooser.random(), has_invariants=False)
            while not spec.starts() or spec.may_be_ambiguous():
                spec = random_spec(chooser.random(), has_invariants=False)
            assertions = list(naive.random_assertions(chooser, [m.name for m in spec.messages]))
            with self.subTest("\n" + str(spec) + "".join(each.text for each in assertions)):
                self.assert_data(spec, assertions)
        self.assert_mix(*BOTH_WAYS, "witness")

    def assert_data(self, spec, assertions):
        text, graph = f"{spec}allow deadlock, stuck;\n", naive.data_graph(spec)
        failures = [each for each in self.failures(text, assertions, graph, "--max-effort", "1")
                    if each[0].kind != "possible"]
        if records := self.witness(text):
            assertion, error = failures[0]
            states, trace = frozenset([spec.start(records[0])]), []
            self.assertIn(states, graph.starts)
            for event in [data_reference.Event.of(each) for each in records if "label" in each]:
                trace.append(naive.data_matches(spec, states, spec.representative(event)))
                verdict, states = spec.step(states, event)
                self.assertEqual(verdict, "accepted", records)
            self.assertEqual(len(trace), len(error["trace"]), records)
            self.assertTrue(assertion.is_broken(graph, states, assertion.remember(trace)), records)
        elif failures:
            self.assertEqual(failures[0][1]["trace"], [])


class Comparison(RandomProtocols):
    def test_compare(self):
        for chooser in self.choosers(.6):
            first = naive.random_protocol(chooser)
            messages, tables = dict(first.messages), list(first.tables)
            if chooser.random() < .3:
                tables = [first.automaton().table()]
            for _ in range(chooser.choice((0, 1, 1, 2, 3))):
                if chooser.random() < .6:
                    tables[0] = naive.mutated(chooser, tables[0], list(messages))
                else:
                    name, other = chooser.choice(list(messages)), naive.random_pattern(chooser)
                    part = chooser.choice(other._fields)
                    messages[name] = messages[name]._replace(**{part: getattr(other, part)})
            second = naive.Protocol(messages, tables).with_other_names(chooser)
            with self.subTest(f"\n{first}\n{second}"):
                self.assert_comparison(first, second, chooser.random() < .5)
        self.assert_mix("equal", "subset", "superset", "different", "allows", "ends")

    def assert_comparison(self, first, second, refines):
        files = self.write("a.gt", str(first)), self.write("b.gt", str(second))
        report, status = self.report("compare", *files, *["--refines"] * refines)
        a, b = (each.over(lambda event: event) for each in (first, second))
        lengths = naive.shortest_excess(a, b), naive.shortest_excess(b, a)
        relation = ("equal", "subset", "superset", "different")[
            2 * (lengths[0] is not None) + (lengths[1] is not None)]
        self.seen[relation] += 1
        self.assertEqual(report["relation"], relation)
        is_yes = relation == "equal" or refines and relation == "subset"
        self.assertEqual(status, 0 if is_yes else 1)
        sides = report["only_a"], report["only_b"]
        self.assertEqual(tuple(each and len(each["trace"]) for each in sides), lengths, report)
        traces = [each["trace"] for each in sides if each][:1 if refines else 2]
        self.assertIn(report["trace"], [each for each in traces
                                        if len(each) == min(map(len, traces))] or [None])
        for side, file, protocol, pair in zip(sides, files, (first, second), ((a, b), (b, a))):
            if side:
                symbols, places = self.symbols(file), {(0, 0)}
                symbol = functools.cache(protocol.symbol)
                for name in side["trace"]:
                    places = {target for place in places
                              for event, target in naive.pair_moves(*pair, place)
                              if symbol(event) == symbols[name]}
                kind = "ends" if side["ending"] else "allows"
                self.seen[kind] += 1
                self.assertIn(kind, [naive.excess(*pair, place) for place in places], side)


class Projection(RandomProtocols):
    def cases(self, share):
        for chooser in self.choosers(share):
            protocol = naive.random_routed_protocol(chooser)
            automaton = protocol.automaton()
            views = {role: naive.view(automaton, protocol.messages, role) for role in "pqrs"}
            self.write("spec.gt", str(protocol))
            yield chooser, protocol, automaton, views

    def assert_verdict(self, chooser, protocol, automaton, agents, order, *options):
        channels, bound = chooser.choice(("fifo", "fifo", "unordered")), chooser.randint(1, 3)
        command = ("project", "spec.gt", "--order", order, "--channels", channels,
                   "--bound", str(bound), "--max-states", "100000", *options)
        report, status = self.report(*command)
        if status == 3:
            self.seen["undecided"] += 1
            return
        verdict, context = report["verdict"], (" ".join(command), report)
        self.assertEqual(status, int(verdict == "unimplementable"), context)
        self.assertEqual({role: each["states"] for role, each in report["roles"].items()},
                         {role: agents[role].minimal_size() for role in report["roles"]}, context)
        routes = protocol.messages
        is_exact = (order, channels, options) == ("causal", "fifo", ()) and all(
            len({routes[name].sender for name in moves}) == (state not in automaton.finals)
            and all(len(routes[name].receivers) == 1 for name in moves)
            for state, moves in enumerate(automaton.moves))
        self.assertEqual(report["method"], "exact" if is_exact else "search", context)
        self.assertFalse(is_exact and verdict == "bounded", context)
        self.seen.update([verdict, f"{'exact' if is_exact else order} {verdict}"])
        system = naive.System(automaton, routes, agents, order, channels, bool(options))
        if verdict == "unimplementable":
            now = system.start
            run = ["{role} {action}s {symbol}".format(**each) for each in report["execution"]]
            for step in run:
                self.assertIn(step, system.steps(now), context)
                now = system.steps(now)[step]
            self.assertTrue(system.fault(now), context)
            self.seen[system.fault(now)] += 1
            self.assertEqual(report["trace"], [each.split()[2] for each in run if "sends" in each])
        if order == "strict":
            outcome, length = system.search(bound, None, 3000)
            if outcome != "gave up":
                self.assertEqual(VERDICTS[("proof", "bounded", "fault").index(outcome)], verdict,
                                 context)
                self.assertEqual(length, len(run) if outcome == "fault" else None, context)
        elif verdict != "unimplementable":
            limits = (bound, 2 * bound) if verdict == "bounded" else (8, 8)
            self.assertIsNone(system.search(*limits, 200)[1], context)

    def test_verdicts(self):
        for chooser, protocol, automaton, views in self.cases(.7):
            for order in ("strict", "causal"):
                with self.subTest(f"\n{protocol}"):
                    self.assert_verdict(chooser, protocol, automaton, views, order)
        self.assert_mix("astray", "stuck", "exact implementable", "exact unimplementable",
                        *(f"{order} {each}" for order in ("strict", "causal") for each in VERDICTS))

    def test_agents(self):
        for chooser, protocol, automaton, views in self.cases(.6):
            role = chooser.choice([role for role in views if views[role].letters()])
            names = sorted(views[role].letters())
            table = naive.mutated(chooser, views[role].table(), names)
            agent = naive.Protocol({name: protocol.messages[name] for name in names}, [table])
            text = str(agent.with_other_names(chooser))
            with self.subTest(f"\n{protocol}\n{text}"):
                self.assert_verdict(chooser, protocol, automaton, views | {role: agent.automaton()},
                                    chooser.choice(("strict", "causal")),
                                    "--with", f"{role}={self.write('agent.gt', text)}")
        self.assert_mix(*VERDICTS, "astray", "stuck")

    def test_export_and_monitor_of_a_view(self):
        for chooser, protocol, _, views in self.cases(.25):
            role = chooser.choice([role for role in views if views[role].letters()])
            with self.subTest(f"{role}\n{protocol}"):
                export = self.export("spec.gt", "--role", role)
                self.assert_same(export, views[role])
                directions = {name: "send" if role == each.sender else
                              "receive" if role in each.receivers else None
                              for name, each in protocol.messages.items()}
                self.assertEqual({each["name"]: each.get("direction")
                                  for each in export["symbols"]}, directions)
                self.assert_monitor(chooser, protocol, role, views[role], directions)
        self.assert_mix("accepted", "unexpected", "skipped")

    def assert_monitor(self, chooser, protocol, role, view, directions):
        state, log, expected = 0, [], []
        for line in range(1, 13):
            moves = view.moves[state]
            is_right = moves and (line == 1 or chooser.random() < .5)
            name = chooser.choice(list(moves if is_right else protocol.messages))
            label, sender, receivers, _ = protocol.messages[name]
            log.append({"label": label, "from": sender, "to": receivers})
            if directions[name]:
                expected.append((line, "accepted" if name in moves else "unexpected"))
            state = moves.get(name, state)
        self.seen.update([each for _, each in expected] + ["skipped"] * (12 - len(expected)))
        *findings, summary = self.monitor(str(protocol), json_lines(*log), "--role", role,
                                          "--verdicts", status=None)
        self.assertEqual([(each["line"], each.get("reason", each["kind"])) for each in findings
                          if each["kind"] in ("accepted", "violation")], expected, log)
        self.assertEqual((summary["skipped"], summary["incomplete"]),
                         (12 - len(expected), int(state not in view.finals)), log)


class Scribble(RandomProtocols):
    def test_scribble(self):
        for chooser in self.choosers(.4):
            module = Module(chooser)
            with self.subTest(f"\n{module}"):
                self.assert_module(module, chooser.choice(ROLES))
        self.assert_mix("ok", "unbounded")

    def assert_module(self, module, role):
        report, _ = self.report("check", self.write("spec.scr", str(module)))
        codes = [each["code"] for each in errors_of(report)]
        self.seen[codes[0] if codes else "ok"] += 1
        if codes:
            self.assertEqual(set(codes), {"unbounded"}, errors_of(report))
            self.assertTrue(module.may_be_unbounded(), errors_of(report))
            return
        automaton, export = module.automaton(), self.export("spec.scr")
        known = [each["name"] for each in export["symbols"]]
        names = {each: each[0] if each[0] in known else "{} from {} to {}".format(*each)
                 for each in automaton.letters()}
        self.assertEqual(len(set(names.values())), len(names), known)
        self.assert_same(export, automaton.renamed(lambda each: [names[each]]))
        self.assert_same(self.export("spec.scr", "--role", role), automaton.renamed(
            lambda each: [names[each] if role in each[1:] else None]))

    def test_refinements(self):
        for chooser in self.choosers(.6):
            module = RefinedModule(chooser)
            with self.subTest(f"\n{module}"):
                self.write("spec.nuscr", str(module))
                self.assert_monitored(module)
                self.assert_checked(module)
        self.assert_mix("refused", "complete", "incomplete", "ok", "invariant", "stuck")

    def assert_monitored(self, module):
        log, refused, incomplete = [], [], set()
        for number in range(25):
            events, stacks = module.random_run(module.chooser.randint(1, 12))
            log += [{"conversation": str(number), **each} for each in events]
            outcome = "complete" if () in stacks else "incomplete" if stacks else "refused"
            self.seen[outcome] += 1
            if outcome == "refused":
                refused.append(len(log))
            elif outcome == "incomplete":
                incomplete.add(str(number))
        done = self.gtc("monitor", "spec.nuscr", "--format", "json", stdin=json_lines(*log),
                        status=int(bool(refused)))
        findings = [json.loads(line) for line in done.stdout.splitlines()]
        self.assertEqual([each["line"] for each in findings if each["kind"] == "violation"],
                         refused, log)
        ended = {log[line - 1]["conversation"] for line in refused}
        self.assertEqual({each["conversation"] for each in findings
                          if each["kind"] == "incomplete"} - ended, incomplete, log)

    def assert_checked(self, module):
        """A broken refinement of a recursion variable is found, and each witness is a real run."""
        self.write("run.jsonl", "")
        report, _ = self.report("check", "spec.nuscr", "--engine", "lazy", "--witness", "run.jsonl")
        code = next((each["code"] for each in errors_of(report)), "ok")
        self.seen[code] += 1
        self.assertIn(code, ("ok", "invariant", "stuck", "undecided"), report)
        if code == "ok":
            self.assertFalse(module.has_broken_refinement)
        elif code != "undecided":
            module.has_broken_refinement, stacks = False, module.start()
            for line in self.read("run.jsonl").splitlines():
                stacks = module.step(stacks, json.loads(line))
            self.assertTrue(stacks, report)
            self.assertEqual(module.has_broken_refinement, code == "invariant", report)
