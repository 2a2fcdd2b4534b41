"""`monitor --jobs`: logs of many chunks give what they give on one thread."""
import json
import random

from harness import ToolTest, window

ROWS = 20_000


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


def damaged(lines, *oddities):
    """With each oddity a few times among the lines."""
    rng, lines = random.Random(2), list(lines)
    for oddity in oddities * 2:
        lines.insert(rng.randrange(30, len(lines)), oddity)
    return "\n".join(lines)


class Jobs(ToolTest):
    def assert_same(self, name, log, *args):
        spec = self.write("spec.gt", window(2))
        self.write(name, log)
        for report in ("--verdicts", "--format=json"):
            one, *others = (self.gtc("monitor", spec, name, name, report, f"--jobs={jobs}", *args,
                                     status=1) for jobs in (1, 2, 5))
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
