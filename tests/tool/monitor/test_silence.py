"""`--silence`, which reports a quiet conversation and keeps it."""
import json
import random

from harness import DEADLINE, PING_PONG, ROOT, ToolTest, json_lines

ONCE = "message ask; message reply; main = ask : reply;"


def log_of(*events):
    return json_lines(*({"time": time, "conversation": key, "label": label}
                        for time, key, label in events))


def gist(findings):
    return [(each.get("reason", each["kind"]), each["conversation"], each["line"])
            for each in findings if each["kind"] not in ("summary", "incomplete")]


class Silence(ToolTest):
    def test_it_is_reported_once_and_the_conversation_goes_on(self):
        log = log_of((0, "a", "ping"), (5, "b", "ping"), (11, "b", "pong"), (16, "b", "ping"),
                     (25, "b", "pong"), (30, "a", "pong"))
        findings = self.monitor(PING_PONG, log, "--silence", "10s")
        self.assertEqual(gist(findings), [("silent", "a", 1)])
        self.assertEqual((findings[0]["expected"], findings[0]["can_end"], findings[0]["message"]),
                         (["pong"], False,
                          "conversation `a` has been silent here for 10s, and cannot end"))

    def test_a_finished_conversation_is_not_silent(self):
        log = log_of((0, "a", "ask"), (1, "a", "reply"), (50, "b", "ask"))
        self.assertEqual(gist(self.monitor(ONCE, log, "--silence", "10s")), [])

    def test_it_comes_before_idle_and_does_not_wait_for_a_timer(self):
        log = log_of((0, "a", "ask"), (3, "b", "ask"), (4, "b", "reply"), (40, "c", "ask"))
        found = gist(self.monitor(DEADLINE, log, "--silence", "2s", "--idle", "20s", status=1))
        self.assertEqual([kind for kind, key, _ in found if key == "a"],
                         ["silent", "deadline", "silent", "idle"])
        self.assertEqual([kind for kind, key, _ in found if key == "b"], ["silent", "idle"])

    def test_enactments(self):
        ask = json.loads(self.gtc("simulate", spec := ROOT / "samples/bspl/1_quote.bspl",
                                  "--random", "1").stdout.splitlines()[0])
        other = {name: f"{value}2" if name.lower() == "id" else value
                 for name, value in ask.items()}
        log = self.write("log", json_lines(ask | {"time": 0}, other | {"time": 11}))
        self.assertEqual(self.gtc("monitor", spec, log, "--silence",
                                  "10s").stdout.count("has been silent"), 1)

    def test_random_logs_in_one_run_and_in_two(self):
        chooser = random.Random(1)
        for _ in range(12):
            events, turns, now = [], {}, 0
            for _ in range(30):
                key, now = chooser.choice("abc"), now + chooser.choice((0, 1, 2, 5, 6))
                turns[key] = not turns.get(key)
                events.append((now, key, "ping" if turns[key] else "pong"))
            expected = [("silent", key, line) for line, (time, key, _) in enumerate(events, 1)
                        if next((each[0] for each in events[line:] if each[1] == key),
                                now) > time + 5]
            options = ("--silence", "5s", "--order", "given")
            self.assertCountEqual(gist(self.monitor(PING_PONG, log_of(*events), *options)),
                                  expected, events)
            options += ("--checkpoint", "saved")
            first = self.monitor(PING_PONG, log_of(*events[:chooser.randint(1, 30)]), *options,
                                 "--fresh")
            # What is found as a log ends is found again by the next run, under the same id.
            both = first + self.monitor(PING_PONG, log_of(*events), *options)
            self.assertCountEqual(gist({each.get("id"): each for each in both}.values()), expected,
                                  events)
