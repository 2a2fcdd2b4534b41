"""Runs that are split or killed at random, against one that is left alone.

CHECKPOINT_SEED chooses other cases, and CHECKPOINT_COUNT (default 100) scales how many there are.
"""
import itertools
import time

from checkpoint_cases import information_case, typed_case
from checkpoint_harness import CHECKPOINT, CheckpointTest, findings_of, outcome, without_kinds
from harness import RandomTest, json_lines, without_ids

ORDERS = """var total: int = 0;
message order(count: int) do total = total + count; message pay(sum: int) where sum <= total;
message ship; timeout expired = 900s after order; deadline ship within 700s after pay;
main = (order : (pay | ship) + expired)*; constraint ship after pay;
"""


def split(lines, chooser, count):
    cuts = [0, *sorted(chooser.sample(range(1, len(lines)), count - 1)), len(lines)]
    return ["".join(lines[start:end]) for start, end in itertools.pairwise(cuts)]


def ids(findings):
    return [each["id"] for each in findings if each["kind"] not in ("summary", "coverage")]


class RandomRuns(RandomTest, CheckpointTest):
    prefix = "CHECKPOINT"

    def about(self, case, *specs):
        return self.subTest("\n".join(("", *specs, "".join(case.lines))), options=case.options)

    def assert_distinct(self, findings):
        self.assertEqual(len(set(ids(findings))), len(ids(findings)), findings)
        self.seen.update(map(outcome, findings))


class Splits(RandomRuns):
    def assert_cases(self, make):
        for chooser in self.choosers(.1):
            case = make(chooser)
            parts = split(case.lines, chooser, 3)
            source = chooser.choice(("file", "file", "rest", "whole"))
            options = case.options + ["--trace"] * (case.suffix == ".gt" and chooser.random() < .3)
            with self.about(case._replace(lines=["--\n".join(parts)], options=[source, *options]),
                            case.spec):
                spec = self.write("spec" + case.suffix, case.spec)
                run = self.assert_resumes(spec, parts, *options, source=source)
                self.assert_distinct(run.findings)

    def test_order(self):
        self.assert_cases(lambda chooser: typed_case(chooser, has_data=False, has_timers=False))
        self.assert_mix("unexpected", "locked", "malformed", "incomplete", "idle", "coverage")

    def test_data(self):
        self.assert_cases(lambda chooser: typed_case(chooser, has_data=True, has_timers=False))
        self.assert_mix("condition", "unexpected")

    def test_timers(self):
        self.assert_cases(lambda chooser: typed_case(chooser, chooser.random() < .4, True))
        self.assert_mix("deadline", "timeout")

    def test_information_protocols(self):
        self.assert_cases(information_case)
        self.assert_mix("condition", "locked", "incomplete")


class Respellings(RandomRuns):
    def assert_cases(self, make):
        """A finding may quote the spec, so each run is compared with one on its own spelling.

        The spelling also decides which slice comes first when several miss a deadline at once.
        """
        for chooser in self.choosers(.1):
            case = make(chooser)
            first, rest = split(case.lines, chooser, 2)
            with self.about(case._replace(lines=[first, "--\n", rest]), case.spec, case.respelled):
                self.forget()
                call = self.write("spec" + case.suffix, case.spec), "log", *case.options
                self.write("log", first)
                before = self.settle(*call)
                self.write(call[0], case.respelled)
                self.append("log", rest)
                after, expected = self.resume(*call), self.undisturbed(*call)
                self.assertEqual(after.status, expected.status, after.stderr)
                self.assertCountEqual(without_kinds(after.findings),
                                      without_kinds(expected.findings[len(before):]))
                self.assertCountEqual(ids(before), ids(expected.findings[:len(before)]))
                self.assert_distinct(expected.findings)
        self.assert_mix("unexpected", "incomplete")

    def test_order(self):
        self.assert_cases(lambda chooser: typed_case(chooser, has_data=False, has_timers=False))

    def test_data(self):
        self.assert_cases(lambda chooser: typed_case(chooser, has_data=True, has_timers=False))

    def test_timers(self):
        self.assert_cases(lambda chooser: typed_case(chooser, chooser.random() < .4, True))

    def test_information_protocols(self):
        self.assert_cases(information_case)


class Kills(RandomRuns):
    def run_until_killed(self, call, chooser):
        """Returns the findings that came out, and whether the run had saved any progress.

        gtc waits for its reader, so it is still at work when the kill comes. The reader slows down
        until there is a new checkpoint, however long the disk takes.
        """
        process = self.start("monitor", *call, "--format", "json", "--checkpoint", CHECKPOINT,
                             "--checkpoint-every", "1ms", "--jobs", chooser.choice("12"))
        output, has_saved = "", False
        if chooser.random() < .25:
            time.sleep(chooser.random() / 20)
        else:
            output = process.stdout.read(1)
            first, pause = self.checkpoint(), .001
            while not has_saved and (chunk := process.stdout.read(20_000)):
                output += chunk
                time.sleep(pause)
                has_saved, pause = self.checkpoint() != first, min(pause * 1.5, 1)
            output += process.stdout.read(chooser.randrange(100_000))
        process.kill()
        output += process.stdout.read()
        process.wait()
        self.assertNotIn("error", process.stderr.read())
        return findings_of(output), has_saved

    def test_kills_lose_no_finding_and_invent_none(self):
        for chooser in self.choosers(.01):
            records = [{"conversation": chooser.randrange(300), "time": second,
                        "label": chooser.choice(("order", "pay", "ship")),
                        "count": chooser.randrange(3), "sum": chooser.randrange(5)}
                       for second in range(20_000)]
            call = (self.write("spec.gt", ORDERS), self.write("log", json_lines(*records)),
                    "--idle", "1500s")
            self.forget()
            findings, saves = [], 0
            for _ in range(8):
                found, has_saved = self.run_until_killed(call, chooser)
                findings += [each for each in found if each["kind"] != "summary"]
                saves += has_saved
            last, expected = self.resume(*call), self.undisturbed(*call)
            self.assertEqual((last.findings[-1], last.status), (expected.findings[-1], 1))
            by_id = {}
            for each in findings + last.findings[:-1]:
                self.assertEqual(by_id.setdefault(each["id"], each), each)
            self.assert_same(list(by_id.values()), expected.findings[:-1])
            plain = self.judge(*call)
            self.assert_same(without_ids(expected.findings), without_ids(plain.findings))
            self.assertTrue(saves and len(last.findings) < len(expected.findings))

    def assert_same(self, actual, expected):
        """One at a time, since unittest takes minutes to show how such long lists differ."""
        for one, other in itertools.zip_longest(actual, expected):
            self.assertEqual(one, other)
