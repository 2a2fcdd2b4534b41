"""The Python package against the naive references, on random specs.

PYTHON_SEED chooses other specs, and PYTHON_COUNT (default 100) scales how many each test takes.
"""
import random

import data_specs
import gtc
import keys_specs
from harness import RandomTest


class AsTheReference(RandomTest):
    prefix = "PYTHON"

    def test_specs_with_data(self):
        for number, seed in enumerate(self.seeds("data", .6)):
            spec = data_specs.random_spec(seed, is_unbounded=number % 4 == 0, has_invariants=False)
            chooser, loaded = random.Random(seed), gtc.loads(str(spec))
            for _ in range(10 if spec.starts() else 0):
                start, steps = data_specs.conversation(spec, chooser)
                monitor = loaded.monitor({name: spec.scope(start.values)[name]
                                          for name in spec.inputs})
                for event, verdict, states in steps:
                    self.assertEqual((monitor.step(event.record()).reason, monitor.can_end),
                                     (verdict, spec.can_end(states)), (str(spec), steps))
                    self.seen[verdict] += 1
        self.assert_mix("accepted", "condition", "locked", "unexpected", "unknown")

    def test_specs_with_keys_and_timers(self):
        for number, seed in enumerate(self.seeds("keys", .4)):
            spec = keys_specs.random_spec(seed, number % 2 == 1, number % 4 >= 2)
            chooser, loaded = random.Random(seed), gtc.loads(str(spec))
            for _ in range(8):
                monitor, (steps, _) = loaded.monitor(), keys_specs.conversation(spec, chooser)
                for count, step in enumerate(steps):
                    is_late = not monitor.advance(step.time / 1000)
                    reason = monitor.step(step.event, time=step.time / 1000).reason
                    self.assertEqual((is_late, reason, monitor.can_end),
                                     (bool(step.missed), step.verdict, step.can_end),
                                     (str(spec), steps))
                    self.seen.update([reason, *["deadline"] * is_late])
                    if count % 3 == 1:
                        saved, monitor = monitor.save(), loaded.monitor()
                        monitor.restore(saved)
        self.assert_mix("accepted", "condition", "locked", "unexpected", "unknown", "deadline")
