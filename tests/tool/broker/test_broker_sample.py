"""The sample that runs agents and monitors around a broker."""
import os
import signal
import subprocess
import sys

from broker_harness import PATIENCE, BrokerTest, wait_for
from harness import GTC, ROOT


class Sample(BrokerTest):
    OUTPUT = """\
apples: seller to broker: item 10
apples: broker to client: offer 11
apples: client to broker: counter 11
apples: broker to seller: final 11
apples: broker to client: result 11
lemons: seller to broker: item 10
lemons: broker to client: offer 11
lemons: client to seller: final 1 is refused: final must come from broker, not client
lemons: client to broker: counter 9
monitor 1 is killed, and another takes its place
lemons: broker to client: offer 10
lemons: client to seller: final 1 is refused: final must come from broker, not client
lemons: client to broker: counter 10
lemons: broker to seller: final 10
lemons: broker to client: result 10
monitor 0 counts 5 events and 0 violations
monitor 1 counts 9 events and 2 violations
published: violation in lemons, at message 8 of TRADES
published: violation in lemons, at message 11 of TRADES
"""

    def start_sample(self, gtc=GTC):
        """In a process group and a temporary folder of its own, to see what it leaves behind."""
        (self.folder / "tmp").mkdir(exist_ok=True)
        process = subprocess.Popen(
            [sys.executable, "-B", ROOT / "samples/broker/run"], start_new_session=True, text=True,
            env={**os.environ, "TMPDIR": str(self.folder / "tmp"), "GTC": str(gtc)},
            stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.terminate)
        return process

    def assert_nothing_is_left(self, process):
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])
        with self.assertRaises(ProcessLookupError):
            os.killpg(process.pid, 0)

    def test_its_output(self):
        process = self.start_sample()
        self.assertEqual(process.communicate(timeout=2 * PATIENCE), (self.OUTPUT, ""))
        self.assertEqual(process.returncode, 0)
        self.assert_nothing_is_left(process)

    def assert_ends_quietly(self, process, *statuses):
        _, errors = process.communicate(timeout=PATIENCE)
        self.assertEqual(errors, "")
        self.assertIn(process.returncode, statuses)
        self.assert_nothing_is_left(process)

    def test_ctrl_c_again_and_again(self):
        process = self.start_sample()
        self.assertIn("item", process.stdout.readline())

        def press():
            os.killpg(process.pid, signal.SIGINT)
            return process.poll() is not None

        wait_for(press, lambda: "the sample's end")
        # It may be quicker than the first signal, and Python drops its handlers as it exits.
        self.assert_ends_quietly(process, 130, 0, -signal.SIGINT)

    def test_a_signal_just_as_a_monitor_starts(self):
        """The main thread starts the first two monitors, and an agent's thread the third."""
        for start, name in ((1, "INT"), (3, "TERM")):
            with self.subTest(start=start):
                wrapper = self.folder / f"gtc{start}"
                # Only built-in commands, since a child of the shell could outlast it.
                wrapper.write_text(f'#!/bin/sh\necho "n=\\$((n + 1))" >> "$0.starts"\n'
                                   f'n=0; . "$0.starts"\n[ $n -ge {start} ] && kill -{name} $PPID\n'
                                   f'exec "{GTC}" "$@"\n')
                wrapper.chmod(0o700)
                self.assert_ends_quietly(self.start_sample(wrapper), 130)
