"""`export --to json` has all that another back end needs: export_interpreter.py is one.

EXPORT_SEED chooses other specs, and EXPORT_COUNT (default 100) scales how many each test takes.
"""
import json
import random

import data_specs
import keys_specs
from export_interpreter import Monitor
from harness import ROOT, RandomTest, json_lines
from test_c_headers import ARRAYS, changed

LENIENT = ("--max-effort", "1", "--allow", "deadlock,stuck,undecided,unchecked")


def coarse(verdict):
    return verdict if verdict in ("accepted", "unknown") else "refused"


class Interpreted(RandomTest):
    prefix = "EXPORT"

    def export(self, spec, *options):
        """None for a spec that has no table."""
        done = self.gtc("export", self.write("spec.gt", str(spec)), *LENIENT, *options,
                        status=None)
        if done.returncode:
            self.assertRegex(done.stderr, r"error\[(nondeterministic|undecided|unbounded)")
        return json.loads(done.stdout) if done.returncode == 0 else None

    def test_specs_with_data(self):
        for seed in self.seeds("data", .3):
            spec, chooser = data_specs.random_spec(seed, has_invariants=False), random.Random(seed)
            if not spec.starts() or not (export := self.export(spec)):
                continue
            for _ in range(10):
                start, steps = data_specs.conversation(spec, chooser)
                monitor = Monitor(export, spec.scope(start.values))
                for event, verdict, states in steps:
                    self.assertEqual((monitor.step(event.record()), monitor.can_end()),
                                     (coarse(verdict), spec.can_end(states)), (str(spec), steps))
                    self.seen[coarse(verdict)] += 1
        self.assert_mix("accepted", "refused", "unknown")

    def test_specs_with_keys_and_timers(self):
        for number, seed in enumerate(self.seeds("keys", .3)):
            spec = keys_specs.random_spec(seed, number % 2 == 1, number % 4 > 0, is_small=True)
            chooser, export = random.Random(seed), self.export(spec, "--set-size", "1")
            for _ in range(10 if export else 0):
                monitor, (steps, _) = Monitor(export), keys_specs.conversation(spec, chooser)
                for step in steps:
                    missed = monitor.advance(step.time * 10 ** 6)
                    self.assertEqual((missed, monitor.step(step.event), monitor.can_end()),
                                     (len(step.missed), coarse(step.verdict), step.can_end),
                                     (str(spec), steps))
                    self.seen.update([coarse(step.verdict), *["deadline"] * missed])
        self.assert_mix("accepted", "refused", "deadline")

    def test_patterns_of_every_kind(self):
        chooser = random.Random(self.seed)
        for text in (ARRAYS, (ROOT / "library/mcp/2025-11-25.gt").read_text()):
            export, records = self.export(text, "--set-size", "1"), []
            log = self.gtc("simulate", "spec.gt", "--random", "12", "--length", "20").stdout
            simulated = [json.loads(line) for line in log.splitlines()]
            for record in simulated:
                records += [changed(record, simulated,
                                    chooser)] * (chooser.random() < .4) + [record]
            monitors = {each["conversation"]: Monitor(export) for each in records}
            reasons = self.reasons(text, json_lines(*records), status=None).split()
            for record, reason in zip(records, reasons, strict=True):
                try:
                    verdict = monitors[record["conversation"]].step(record)
                except OverflowError:
                    verdict = "refused"
                self.assertEqual(verdict, coarse(reason), record)
                self.seen[verdict] += 1
        self.assert_mix("accepted", "refused", "unknown")

    def test_messages(self):
        export = self.export('''roles a, b, c; key id: int; message any = prefix "x";
            message m = x1 or x2(id, n?: int, kind = "k" or 2, tags: set<string>) from a to {b, c};
            message other = _ except m; main = each id { m } | other*;''')
        self.assertEqual(export["messages"][0]["labels"], [{"prefix": "x"}])
        self.assertEqual(export["messages"][2]["except"], ["m"])
        message = export["messages"][1]
        fields = {each.pop("name"): each for each in message.pop("fields")}
        self.assertEqual(message, {
            "name": "m", "timeout": False, "labels": [{"value": "x1"}, {"value": "x2"}],
            "from": "a",
            "to": ["b", "c"], "performative": None, "except": [],
            "keys": [{"key": "id", "part": "field", "field": "id"}]})
        self.assertEqual(fields["n"],
                         {"accepts": [{"type": "int"}], "optional": True, "array": None})
        self.assertCountEqual(fields["kind"]["accepts"], [{"value": "k"}, {"value": 2}])
        self.assertEqual(fields["tags"]["array"], "set")
