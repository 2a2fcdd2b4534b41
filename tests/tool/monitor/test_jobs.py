"""`--jobs`: large specs and logs give what they give on one thread."""
import json
import os
import random

from harness import ToolTest, json_lines, window

ROWS, JOBS = (7_000, (3,)) if os.environ.get("SANITIZE") else (20_000, (2, 5))
ORDERS = """
message open; message close; message again;
var total: int = 0;
message pay(amount: int) where amount > 0 and total + amount < 40 do total = total + amount;
timeout late = 50s after open;
deadline close within 70s after open;
main = (open : (pay : pay* + late) : close : again)*;
"""
TICKETS = """
key amount: int; message open; message close; message again; message pay(amount);
main = (open : close : again)* | each amount { (pay : pay)* };
"""


def records():
    """Mostly valid events of window(2), in conversations enough for the judge to prefetch."""
    rng, steps = random.Random(1), {}
    for _ in range(ROWS):
        key = f"conversation-{rng.randrange(6000)}"
        if rng.random() < 0.01:
            yield key, rng.choice(["a1", "m1", "strange", ""])
        else:
            steps[key] = steps.get(key, -1) + 1
            yield key, ("m0", "m1", "a1", "a0")[steps[key] % 4]


def orders(rng):
    """Events of ORDERS, some of them wrong, late, out of order, without a time or unknown."""
    steps = {}
    for i in range(ROWS):
        key = rng.randrange(300) + i // 100
        step = steps.get(key, 0)
        record = {"conversation": f"c{key}", "time": i / 20, "amount": rng.randrange(1, 5),
                  "label": ("open", "pay", "pay", "close", "again")[step % 5]}
        if rng.random() < 0.02:
            record.update([rng.choice([("label", "close"), ("label", "strange"), ("amount", "x"),
                                       ("amount", 0), ("time", max(0, i / 20 - 9)), ("time", None),
                                       ("conversation", ["c1", f"c{key}"])])])
        else:
            steps[key] = step + 1
        yield record


def damaged(lines, *oddities):
    """With each oddity a few times among the lines."""
    rng, lines = random.Random(2), list(lines)
    for oddity in oddities * 2:
        lines.insert(rng.randrange(30, len(lines)), oddity)
    return "\n".join(lines)


class Reading(ToolTest):
    def assert_same(self, name, log, *args):
        spec = self.write("spec.gt", window(2))
        self.write(name, log)
        for report in ("--verdicts", "--format=json"):
            one, *others = (self.gtc("monitor", spec, name, name, report, f"--jobs={jobs}", *args,
                                     status=1) for jobs in (1, *JOBS))
            self.assertGreater(json.loads(one.stdout.splitlines()[-1])["events"], 1.9 * ROWS)
            for other in others:
                self.assertTrue((other.stdout, other.stderr) == (one.stdout, one.stderr))

    def test_json_lines(self):
        lines = (json.dumps({"conversation": key, "label": label}) for key, label in records())
        self.assert_same("log.jsonl",
                         damaged(lines, "", " \r", "\ufeff{}", '{"label":', "[]",
                                 json.dumps({"label": "m0", "note": "x" * 300_000})),
                         "--map=unread=${@line}${absent}")

    def test_tables(self):
        rows = [f'{key},"{label}",' for key, label in records()]
        header = "conversation,label,note"
        self.assert_same("log.csv", damaged([header, *rows], header, ",,", 'k,m0,"two\nlines"',
                                            'k,m1,"a"b', 'k,"a0,'))

    def test_text(self):
        lines = (f"12:00:00 [{key}] sent {label}" for key, label in records())
        self.assert_same("log.txt", damaged(lines, "", "starting up", "\n" * 30_000),
                         r"--regex=\[(?P<conversation>.*)\] sent (?P<label>.*)")

    def test_a_pipe_is_read_by_one_thread(self):
        spec = self.write("spec.gt", window(2))
        gate = self.start("monitor", spec, "--verdicts", "--jobs=4")
        print('{"label":"m0"}', file=gate.stdin, flush=True)
        self.assertEqual(json.loads(gate.stdout.readline())["kind"], "accepted")
        self.gtc("monitor", spec, "--jobs=0", status=2)


class Judging(ToolTest):
    def outputs(self, *args, files=()):
        """Asserts that a command does the same on any number of threads, and returns what."""
        def outcome(jobs):
            done = self.gtc(*args, f"--jobs={jobs}", status=None)
            written = [(self.folder / name).read_bytes() for name in files]
            for name in files:
                (self.folder / name).unlink()
            return done.returncode, done.stdout, done.stderr, written

        one = outcome(1)
        for jobs in JOBS:
            other = outcome(jobs)
            self.assertTrue(other == one, (jobs, args, other[2][:4000]))
        return one[1] + one[2]

    def test_conversations_with_data_timers_and_keys(self):
        self.write("log", json_lines(*orders(random.Random(3))))
        for spec, reasons in ((ORDERS, ("deadline", "condition")), (TICKETS, ("unexpected",))):
            self.write("spec.gt", spec)
            output = self.outputs("monitor", "spec.gt", "log", "--format=json", "--coverage",
                                  "--require-end")
            for reason in reasons:
                self.assertIn(f'"reason":"{reason}"', output)
            self.outputs("monitor", "spec.gt", "log", "--ignore-unknown", "--order=given")

    def test_a_checkpoint_resumes_on_any_number_of_threads(self):
        lines = json_lines(*orders(random.Random(4))).splitlines(keepends=True)
        command = ("monitor", self.write("spec.gt", ORDERS), "log", "--format=json")
        results = []
        for first, second in ((1, 1), (3, 1), (1, 3)):
            self.write("log", "".join(lines[:ROWS // 2]))
            self.gtc(*command, f"--checkpoint={first}{second}", f"--jobs={first}", status=1)
            self.write("log", "".join(lines))
            results.append(self.gtc(*command, f"--checkpoint={first}{second}", f"--jobs={second}",
                                    status=1).stdout)
        self.assertEqual(len(set(results)), 1)

    def test_states_have_the_same_numbers(self):
        self.write("spec.gt", window(11))
        self.outputs("export", "spec.gt", "--to=aut", "-o", "spec.aut", files=["spec.aut"])
        self.assertIn("more than 15,000", self.outputs("check", "spec.gt", "--max-states=15000"))

    def test_a_large_automaton_is_minimised_alike(self):
        twins = "message x; message y; message z;"
        self.write("spec.gt", twins + window(10).replace(
            "main = ", "main = (x : z : z* + y : z* : z : z) | ") + "allow nondeterministic;")
        self.outputs("export", "spec.gt", "--to=aut", "-o", "spec.aut", files=["spec.aut"])
        self.write("spec.gt", twins + window(10).replace(
            "main = ", "main = x : (y : x + y : z) | ") + "constraint x after a9;")
        self.assertIn("nondeterministic", self.outputs("check", "spec.gt"))
