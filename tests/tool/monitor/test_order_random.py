"""The order of a log must not matter where the manual says that it does not.

Each test rearranges a random log that is in the order of time, and compares the verdicts with a
naive reading of the spec.
"""
from checkpoint_harness import CheckpointTest, outcome
from harness import RandomTest, json_lines

LIMIT = 50
SPEC = (f"message ask; message reply; deadline reply within {LIMIT}s after ask;\n"
        "main = (ask : reply)*;\n")


def random_log(chooser):
    """Each record has a time of its own, which thus names it."""
    log, waiting, time = [], set(), 0
    for _ in range(chooser.randint(20, 60)):
        time += chooser.randint(1, 12)
        key = chooser.choice("abcde")
        is_reply = (key in waiting) != (chooser.random() < .05)
        (waiting.discard if is_reply else waiting.add)(key)
        log.append({"conversation": key, "label": "reply" if is_reply else "ask", "time": time})
    return log


def naive_violations(log):
    found, asked, armed = set(), set(), {}

    def pass_time(key, time):
        if key in armed and time > armed[key] + LIMIT:
            found.add(("deadline", armed.pop(key)))

    for record in log:
        key, is_ask = record["conversation"], record["label"] == "ask"
        pass_time(key, record["time"])
        if is_ask == (key in asked):
            found.add(("unexpected", record["time"]))
        elif is_ask:
            asked.add(key)
            armed[key] = record["time"]
        else:
            asked.remove(key)
            armed.pop(key, None)
    for key in list(armed):
        pass_time(key, log[-1]["time"])
    return found


class Rearranged(RandomTest, CheckpointTest):
    prefix = "ORDER"

    def cases(self):
        self.write("spec.gt", SPEC)
        for chooser in self.choosers(.15):
            log = random_log(chooser)
            yield chooser, log, naive_violations(log)

    def assert_finds(self, expected, run, logs, others=("incomplete",)):
        """`logs` has the records of each file by its name."""
        found = [(outcome(each), logs[each["file"]][each["line"] - 1]["time"])
                 for each in run.findings[:-1] if each["kind"] not in others]
        self.assertEqual(sorted(found), sorted(expected), logs)
        self.seen.update(kind for kind, _ in found)

    def test_by_conversation(self):
        for _, log, expected in self.cases():
            for records in (log, sorted(log, key=lambda each: each["conversation"])):
                text = json_lines(*records)
                self.assert_finds(expected, self.judge("spec.gt", self.write("log", text)),
                                  {"log": records})
                self.assert_finds(expected, self.judge("spec.gt", stdin=text), {"stdin": records})
        self.assert_mix("deadline", "unexpected")

    def test_shuffled_among_files(self):
        for chooser, log, expected in self.cases():
            chooser.shuffle(log)
            logs = {name: log[number::3] for number, name in enumerate("xyz")}
            names = [self.write(name, json_lines(*records)) for name, records in logs.items()]
            self.assert_finds(expected, self.judge("spec.gt", *names, "--order", "time"), logs)

    def test_delayed_in_a_pipe_and_split_by_a_checkpoint(self):
        for chooser, log, expected in self.cases():
            log.sort(key=lambda each: each["time"] + chooser.uniform(0, 30))
            options = "--order", "time", "--lateness", "30s"
            run = self.judge("spec.gt", *options, stdin=json_lines(*log))
            self.assert_finds(expected, run, {"stdin": log})
            cut = chooser.randrange(1, len(log))
            self.forget()
            self.resume("spec.gt", *options, stdin=json_lines(*log[:cut]))
            resumed = self.resume("spec.gt", *options, stdin=json_lines(*log[cut:]))
            self.assertEqual(resumed.findings[-1], run.findings[-1])

    def test_a_stray_changes_no_verdict(self):
        for chooser, log, expected in self.cases():
            stray = {"conversation": chooser.choice("ax"), "label": "health",
                     "time": chooser.choice((5000, 10**9))}
            log.insert(chooser.randrange(1, len(log)), stray)
            run = self.judge("spec.gt", "--ignore-unknown", "--idle", "1h",
                             stdin=json_lines(*log))
            self.assert_finds(expected, run, {"stdin": log}, ("incomplete", "stray", "disorder"))
