"""What the tests of the gtc program share. ctest names the programs in the environment."""
import json
import os
import random
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GTC = os.environ["GTC"]
PING_PONG = "protocol PingPong; message ping; message pong; main = ping : pong : main;\n"
WAIT = "message ask; message reply; timeout late = 30s after ask; main = ask : (reply + late);\n"
DEADLINE = ("message ask; message reply; deadline reply within 5s after ask;\n"
            "main = (ask : reply)*;\n")
AMBIGUOUS = "message p1; message p2; message p3; main = p1 : p2 | p3 : p1;\n"


def skip_without(program):
    """Skips only if scripts/test has announced that the program is missing. Debian has them all."""
    if program in os.environ.get("GTC_MISSING_PROGRAMS", "").split():
        raise unittest.SkipTest(f"there is no {program}")


def messages(count, name="m"):
    return "".join(f"message {name}{i};\n" for i in range(count))


def fork(count):
    """A spec of 2^count states."""
    return messages(count) + "main = " + " | ".join(f"m{i}" for i in range(count)) + ";\n"


def window(count):
    """The alternating bit protocol with `count` messages, and count * 2^count states."""
    loops = "".join(f"L{i} = m{i} : a{i} : L{i}; constraint m{i} after m{(i - 1) % count}"
                    f"{'' if i else ' initially unlocked'};\n" for i in range(count))
    main = " | ".join(f"L{i}" for i in range(count))
    return f"{messages(count)}{messages(count, 'a')}{loops}main = {main};\n"


def json_lines(*records):
    """A log. A record may be just its label."""
    return "".join(json.dumps({"label": each} if isinstance(each, str) else each) + "\n"
                   for each in records)


def without_ids(findings):
    return [{key: value for key, value in each.items() if key != "id"} for each in findings]


class ToolTest(unittest.TestCase):
    """Runs each test in a folder of its own."""

    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, contents):
        data = contents if isinstance(contents, bytes) else contents.encode()
        (self.folder / name).write_bytes(data)
        return name

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def run_program(self, *command, status=0, stdin="", cwd=None):
        done = subprocess.run(command, cwd=cwd or self.folder, input=stdin, capture_output=True,
                              encoding="utf-8", check=False)
        if status is not None:
            self.assertEqual(done.returncode, status, (done.stdout + done.stderr)[:4000])
        return done

    def gtc(self, *args, **options):
        return self.run_program(GTC, *args, **options)

    def check(self, spec, *args, status=0):
        """The JSON report on the text of a spec."""
        name = self.write("spec.gt", spec)
        return json.loads(self.gtc("check", name, "--format", "json", *args, status=status).stdout)

    def assert_error(self, spec, code, status, *args):
        error = self.check(spec, *args, status=status)["diagnostics"][0]
        self.assertEqual(error["code"], code)
        self.assertTrue(error["help"])
        return error

    def monitor(self, spec, log, *args, name="log", status=0):
        """The JSON findings on the text of a spec and of a log, the summary last."""
        done = self.gtc("monitor", self.write("spec.gt", spec), self.write(name, log),
                        "--format", "json", *args, status=status)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def verdicts(self, spec, log, *args, **options):
        """For each record, its line and what became of it."""
        findings = self.monitor(spec, log, "--verdicts", *args, **options)
        return [(each["line"], each.get("reason", each["kind"])) for each in findings
                if each["kind"] not in ("summary", "incomplete", "idle", "coverage")]

    def reasons(self, spec, log, *args, **options):
        return " ".join(reason for _, reason in self.verdicts(spec, log, *args, **options))

    def start(self, *args, **options):
        """gtc, with pipes to talk to it."""
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen([GTC, *args], cwd=self.folder, encoding="utf-8",
                                   **{**streams, **options})
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process


class RandomTest(ToolTest):
    """Tests on seeded cases. A subclass sets `prefix`, which names two environment variables.

    PREFIX_SEED chooses other cases, and PREFIX_COUNT (default 100) scales how many a test takes.
    """

    prefix = None

    def setUp(self):
        super().setUp()
        self.seed = os.environ.get(f"{self.prefix}_SEED", "1")
        self.count = int(os.environ.get(f"{self.prefix}_COUNT",
                                        25 if os.environ.get("SANITIZE") else 100))
        self.seen = Counter()

    def seeds(self, purpose, share):
        return [f"{purpose} {self.seed} {i}" for i in range(max(1, round(self.count * share)))]

    def choosers(self, share):
        return [random.Random(each) for each in self.seeds(self._testMethodName, share)]

    def assert_mix(self, *kinds):
        """Guards against a generator that has stopped reaching something; few cases may miss."""
        if f"{self.prefix}_COUNT" in os.environ:
            print(self.id(), dict(sorted(self.seen.items())))
        if self.count >= 100:
            self.assertEqual([each for each in kinds if not self.seen[each]], [], self.seen)
