"""`gtc learn` on seeded random logs, and on logs of random specs.

LEARN_SEED chooses other cases. LEARN_COUNT scales their number, and prints what was seen, which
includes how many specs were recovered.
"""
import json
import re

from harness import RandomTest, json_lines


def random_type(chooser, labels):
    """A type in which each of the labels has one place, or two if it is the body of a loop."""
    if len(labels) == 1:
        text = labels[0]
    else:
        cut = chooser.randrange(1, len(labels))
        left, right = random_type(chooser, labels[:cut]), random_type(chooser, labels[cut:])
        form = chooser.choices(("({0} . {1})", "({0} + {1})", "({0} | {1})",
                                "({0} . ({1} . {0})*)"), (8, 4, 4, 1))[0]
        text = form.format(left, right)
    return text + chooser.choices(("", "?", "*", "{1,}"), (16, 2, 1, 1))[0]


def random_traces(chooser):
    """Variations on a few traces, so that the log has some order, and no operator fits it all."""
    labels = "abcdefg"[:chooser.randint(2, 7)]
    stems = [chooser.choices(labels, k=chooser.randint(1, 6)) for _ in range(chooser.randint(1, 3))]
    for _ in range(chooser.randint(2, 30)):
        trace = [label for _ in range(chooser.randint(1, 3)) for label in chooser.choice(stems)]
        for _ in range(chooser.randint(0, 2)):
            moved = trace.pop(chooser.randrange(len(trace)))
            trace.insert(chooser.randint(0, len(trace)), chooser.choice((moved, moved, *labels)))
        yield trace


class Learning(RandomTest):
    prefix = "LEARN"

    def learn(self, *options):
        """The conversations that the draft refuses, which the summary must have counted."""
        said = self.gtc("learn", "log.jsonl", "-o", "draft.gt", *options).stderr
        # The miner gives up on no log so small, so this would be a tree that failed the checks.
        self.assertNotIn("too varied", said)
        self.gtc("check", "--werror", "draft.gt")
        done = self.gtc("monitor", "draft.gt", "log.jsonl", "--require-end", "--format=json",
                        status=None)
        findings = [json.loads(line) for line in done.stdout.splitlines()]
        refused = {each["conversation"] for each in findings[:-1] if "conversation" in each}
        self.assertEqual(done.returncode, 1 if refused else 0)
        accepted, every = map(int, re.findall(r"accepts (\d+) of (\d+)", said)[0])
        self.assertEqual(len(refused), every - accepted)
        return refused

    def test_the_draft_accepts_its_log(self):
        for chooser in self.choosers(0.5):
            traces = list(random_traces(chooser))
            self.write("log.jsonl", json_lines(*(
                {"conversation": number, "label": label}
                for number, trace in enumerate(traces) for label in trace)))
            with self.subTest(["".join(each) for each in traces]):
                self.assertEqual(self.learn(), set())
                main = self.read("draft.gt").partition("protocol")[2]
                self.seen.update(each for each in "|+*?" if each in main)
                noise = chooser.choice((0.1, 0.25, 0.5))
                refused = self.learn(f"--noise={noise}")
                self.assertLessEqual(len(refused), noise * len(traces))
                self.seen["refused"] += bool(refused)
        self.assert_mix("|", "+", "*", "?", "refused")

    def test_most_specs_are_recovered(self):
        for chooser in self.choosers(0.4):
            labels = [f"m{i}" for i in range(chooser.randint(4, 10))]
            declarations = "".join(f"message {each}; " for each in ("start", "stop", *labels))
            # A conversation without events leaves no trace in a log, so each has a `start`. And
            # `simulate` goes on while it can, so only a `stop` makes it skip an optional end.
            while True:
                main = f"start . {random_type(chooser, labels)} . stop"
                self.write("spec.gt", f"{declarations}main = {main};")
                if "|" in main and re.search("[*{]", main) and self.gtc(
                        "check", "spec.gt", status=None).returncode == 0:
                    break
            self.write("log.jsonl", self.gtc("simulate", "spec.gt", "--random=300").stdout)
            with self.subTest(main):
                self.assertEqual(self.learn(), set())
                done = self.gtc("compare", "spec.gt", "draft.gt", status=None)
                self.assertIn(done.returncode, (0, 1))
                self.seen["other" if done.returncode else "recovered"] += 1
        self.assert_mix("recovered")
        self.assertGreater(self.seen["recovered"], 2 * self.seen["other"])
