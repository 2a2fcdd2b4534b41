"""What the tests of `gtc monitor --checkpoint` share: runs in parts, and one to compare them to."""
import json
import time
from collections import namedtuple

from harness import PING_PONG, ROOT, ToolTest, json_lines

CHECKPOINT = "state.ckpt"
PATIENCE = 60  # seconds; only a test that fails waits so long
END_OF_LOG = {"incomplete", "deadline", "timeout", "idle", "coverage", "summary"}

ONCE = "protocol Once; message ask; message tell; main = ask : tell;\n"
ROLES = "roles c, s; message ask from c to s; message tell from s to c; main = (ask : tell)*;\n"
UNDECIDABLE = "message a; message b; message c; main = a : main . b + a : main . c + end;\n"
BSPL = ROOT / "samples/bspl"
BOM = "\ufeff"

Run = namedtuple("Run", "findings status stderr")


def line(label, conversation="a", **values):
    return json_lines({"conversation": conversation, "label": label, **values})


def rallies(count):
    """A log that PING_PONG accepts, in which no two lines are alike."""
    return "".join(line(label, n=n) for n in range(count) for label in ("ping", "pong"))


def said(label, sender, receiver, **values):
    return line(label, **{"from": sender, "to": receiver}, **values)


def outcome(finding):
    return finding.get("reason", finding["kind"])


def outcomes(findings):
    return " ".join(map(outcome, findings))


def places(findings):
    return [(outcome(each), each["file"], each["line"]) for each in findings if "line" in each]


def without_kinds(findings):
    """Takes the tally out of the summary."""
    return [{key: value for key, value in each.items() if key != "kinds"} for each in findings]


def findings_of(output):
    """Leaves out a last line that a kill has cut short."""
    return [json.loads(line) for line in output.split("\n")[:-1]]


class CheckpointTest(ToolTest):
    def append(self, name, contents):
        with open(self.folder / name, "ab") as file:
            file.write(contents if isinstance(contents, bytes) else contents.encode())
        return name

    def checkpoint(self):
        return (self.folder / CHECKPOINT).read_bytes()

    def forget(self, *logs):
        for name in (CHECKPOINT, *logs):
            (self.folder / name).unlink(missing_ok=True)

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline, "the condition never came true")
            time.sleep(.01)

    def judge(self, *args, status=None, **options):
        done = self.gtc("monitor", *args, "--format", "json", status=status, **options)
        self.assertIn(done.returncode, range(4), done.stderr[:4000])
        return Run(findings_of(done.stdout), done.returncode, done.stderr)

    def resume(self, *args, **options):
        return self.judge(*args, "--checkpoint", CHECKPOINT, **options)

    def undisturbed(self, *args, **options):
        """A run from nothing. It has a checkpoint of its own, so that its findings have ids."""
        run = self.judge(*args, "--checkpoint", "undisturbed.ckpt", "--fresh", **options)
        self.assertEqual(outcomes(run.findings[-1:]), "summary", run.stderr)
        return run

    def settle(self, *args, stdin="", is_cut=False):
        """Resumes, and returns the findings that the new checkpoint covers.

        The others are due to the end of the log, and so are those that a run without news repeats.
        `is_cut` says that the log may stop within a record, which can then give any finding.
        """
        first = self.resume(*args, stdin=stdin)
        again = self.resume(*args, stdin=stdin if "whole" in args else "")
        count = len(first.findings) - len(again.findings)
        self.assertEqual((first.findings[count:], first.status), again[:2], again.stderr)
        if not is_cut:
            self.assertEqual(outcomes(first.findings[-1:]), "summary", first.stderr)
            self.assertLessEqual(set(map(outcome, again.findings)), END_OF_LOG)
        return first.findings[:count]

    def assert_resumes(self, spec, parts, *options, source="file", name="log", is_cut=False):
        """Checks that a run after each part of a log does what one run does, and returns that.

        `source` is a growing "file", or a pipe that brings the "rest" or the "whole" each time.
        """
        self.forget(name)
        call = [spec, *[name] * (source == "file"), *options]
        mode = ["--resume-with", "whole"] * (source == "whole")
        findings, sent = [], ""
        for number, part in enumerate(parts, 1):
            if source == "file":
                self.append(name, part)
            else:
                sent += part
            stdin = part if source == "rest" else sent
            if number < len(parts):
                findings += self.settle(*call, *mode, stdin=stdin, is_cut=is_cut)
        last = self.resume(*call, *mode, stdin=stdin)
        expected = self.undisturbed(*call, stdin=sent)
        self.assertEqual((findings + last.findings, last.status), expected[:2], last.stderr)
        # Or else a monitor that always started over would pass.
        self.assertTrue(findings or not is_cut, "no checkpoint covered anything")
        return expected

    def assert_refused(self, words, *args, **options):
        """Checks that a call judges nothing and leaves the checkpoint, and returns its error."""
        before = self.checkpoint()
        run = self.resume(*args, status=2, **options)
        self.assertRegex(run.stderr, f"(?s)error.*({words})")
        self.assertEqual([each for each in run.findings if each["kind"] != "summary"], [])
        self.assertEqual(self.checkpoint(), before)
        return run.stderr


class PingPongTest(CheckpointTest):
    def setUp(self):
        super().setUp()
        self.spec = self.write("spec.gt", PING_PONG)

    def news(self, *args, **options):
        """What becomes of each record that a resumed run judges."""
        run = self.resume(self.spec, *args, "--verdicts", **options)
        self.assertEqual(outcomes(run.findings[-1:]), "summary", run.stderr)
        return places(each for each in run.findings if each["kind"] != "incomplete")

    def follow(self, *args):
        """A monitor that reads a pipe, and answers each record."""
        return self.start("monitor", self.spec, "--checkpoint", CHECKPOINT, "--verdicts", *args)

    def ask(self, process, record):
        process.stdin.write(record)
        process.stdin.flush()
        return json.loads(process.stdout.readline())

    def events_saved(self):
        """Reads a copy of the checkpoint, since a running monitor has the lock on it."""
        run = self.judge(self.spec, "--checkpoint", self.write("copy.ckpt", self.checkpoint()))
        return run.findings[-1]["events"] if run.findings else 0
