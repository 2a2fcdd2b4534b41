"""`gtc simulate --cover`, on samples and against the naive references.

COVER_SEED chooses other specs, and COVER_COUNT (default 100) scales how many each test takes.
"""
import itertools
import json

import data_reference
import data_specs
import keys_reference
import keys_specs
import verify_reference
from harness import ROOT, WAIT, RandomTest, ToolTest, window


def conversations(log):
    records = map(json.loads, log.splitlines())
    return [list(each) for _, each in itertools.groupby(records, lambda it: it["conversation"])]


class Cover(ToolTest):
    def cover(self, spec, *args, **options):
        return self.gtc("simulate", self.write("spec.gt", spec), "--cover", *args, **options)

    def test_the_monitor_finds_no_transition_unused(self):
        for spec in ((ROOT / "samples/smtp.gt").read_text(encoding="utf-8"), window(4)):
            *_, coverage, summary = self.monitor(spec, self.cover(spec).stdout, "--coverage")
            self.assertEqual(coverage["unused_transitions"], [])
            self.assertLess(summary["events"], 3 * coverage["transitions"])

    def test_the_librarys_protocols(self):
        for name in ("mqtt/3.1.1.gt", "jsonrpc/2.0.gt", "mcp/2025-11-25.gt", "lsp/3.17.gt"):
            log = self.gtc("simulate", name, "--cover").stdout
            found = self.gtc("monitor", name, "--coverage", "--require-end", "--format=json",
                             stdin=log).stdout.splitlines()
            self.assertEqual(json.loads(found[-2])["unused_messages"], [], name)

    def test_it_sets_values_and_counts_for_a_later_guard(self):
        head = """var n: int = 0; var code: int = 0;
            message set(x: int) do code = 3 * x; message up do n = n + 1;
            message open where code == 123456 and n == 40"""
        for rest in ("; main = (set + up)* . open;",
                     " and 7 * mode == 7007; var mode: int; main = (set + up)* . open?;"):
            log = self.cover(head + rest).stdout
            *_, summary = self.monitor(head + rest, log, "--require-end")
            self.assertIn('"open"', log)
            self.assertLess(summary["events"], 100)

    def test_it_fills_a_window(self):
        spec = """key id: int; var open: set<int>; message ask(id) do open += id;
            message reply(id) do open -= id; message full where size(open) == 30;
            main = each id { ask : reply } | full?;"""
        log = self.cover(spec).stdout
        self.assertIn('"full"', log)
        self.monitor(spec, log, "--require-end")

    def test_a_timeout_is_a_gap_between_records(self):
        spec = WAIT.replace("late);", "late : ask);")
        log = conversations(self.cover(spec).stdout)
        gaps = [second["time"] - first["time"] for first, second in log]
        self.assertEqual([gap > 30 for gap in gaps], [False, True])

    def test_a_final_timeout_fires_in_the_monitor(self):
        head = "timeout t = 1s after a; "
        for spec in ("message a; message b; main = (a : (b + t))*;",
                     "message a; message b = _; main = (a : (b + t))*;",
                     "key id: int; message a(id); message b(id); main = each id { a : (b + t) };"):
            log = self.cover(head + spec).stdout
            for order in ("given", "time"):
                findings = self.monitor(head + spec, log, "--require-end", "--trace", "--order",
                                        order)
                self.assertIn("timeout", [each["kind"] for each in findings], log)

    def test_what_is_not_covered_is_said(self):
        done = self.cover("var n: int = 0; message a do n = n + 2; message b where n == 7;"
                          "main = (a + b)*;", "--max-effort", "1", status=3)
        self.assertIn("no way was found to 1 of 2 transitions: b in", done.stderr)
        self.assertIn('"a"', done.stdout)

    def test_the_seed_decides(self):
        spec = "message a(x: int) where x > 0; main = a : a : a;"
        logs = [self.cover(spec, "--seed", seed).stdout for seed in "112"]
        self.assertEqual([logs[0] == logs[1], logs[0] == logs[2]], [True, False])
        self.cover(spec, "--random", "1", status=2)


class RandomCover(RandomTest):
    prefix = "COVER"

    def cover(self, spec):
        """The conversations, or None if gtc rejects the spec."""
        done = self.gtc("simulate", self.write("spec.gt", str(spec)), "--cover", "--max-effort=1",
                        status=None)
        self.assertIn(done.returncode, (0, 2, 3), f"{spec}{done.stderr}")
        self.seen[done.returncode] += 1
        return None if done.returncode == 2 else conversations(done.stdout)

    def test_every_edge_of_the_minimal_automaton_is_taken(self):
        for chooser in self.choosers(.4):
            spec = verify_reference.random_protocol(chooser)
            automaton = spec.over(spec.symbol)
            classes = automaton.classes()
            taken = set()
            for records in self.cover(spec):
                state = 0
                for record in records:
                    symbol = spec.symbol(verify_reference.Event.of(record))
                    taken.add((classes[state], symbol))
                    state = automaton.moves[state][symbol]
                ahead = verify_reference.distances([state], lambda at: automaton.moves[at].values())
                self.assertEqual(state in automaton.finals, bool(automaton.finals & set(ahead)))
            self.assertEqual(taken, {(classes[state], symbol) for state, moves
                                     in enumerate(automaton.moves) for symbol in moves}, str(spec))
        self.assertEqual(list(self.seen), [0])

    def test_with_data_every_message_that_can_come_does(self):
        def messages(spec, states, event=None):
            return {front.leaf[2] for state in states for front in spec.unlocked(state)
                    if front.is_open
                    and any(event in (None, each) for each, _ in spec.takes(front))}

        for seed in self.seeds("data", .2):
            spec, taken = data_specs.random_spec(seed, has_invariants=False), set()
            if (log := self.cover(spec)) is None:
                continue
            for records in log:
                states = frozenset([spec.start(records[0])])
                for event in map(data_reference.Event.of, records):
                    taken |= messages(spec, states, spec.representative(event))
                    verdict, states = spec.step(states, event)
                    self.assertEqual(verdict, "accepted", f"{spec}{records}")
            possible = set().union(*(messages(spec, each) for each in spec.reachable()))
            self.assertEqual(taken, possible, f"{spec}{log}")
        self.assert_mix(0)

    def test_with_keys_every_label_that_can_soon_come_does(self):
        for number, seed in enumerate(self.seeds("keys", .16)):
            spec = keys_specs.random_spec(seed, has_data=number % 2 == 1, is_small=True)
            if (log := self.cover(spec)) is None:
                continue
            for records in log:
                run = keys_reference.Run(spec)
                self.assertEqual({run.step(each) for each in records}, {"accepted"},
                                 f"{spec}{records}")
            labels, frontier = set(), {frozenset([spec.start()])}
            for _ in range(3):
                steps = [(event["label"], *spec.step(states, event)) for states in frontier
                         for event in keys_specs.events_of(spec, count=1)]
                labels |= {label for label, verdict, _ in steps if verdict == "accepted"}
                frontier = {states for _, verdict, states in steps if verdict == "accepted"}
            self.assertLessEqual(labels, {each["label"] for records in log for each in records},
                                 f"{spec}{log}")
        self.assert_mix(0)
