"""When and how the checkpoint file is written: signals, locking, damage and bad calls."""
import os
import signal
import time

from checkpoint_harness import CHECKPOINT, PATIENCE, PingPongTest, findings_of, line, rallies
from harness import DEADLINE, PING_PONG


class Signals(PingPongTest):
    def test_an_interrupt_writes_a_checkpoint_and_ends_no_conversation(self):
        self.spec = self.write("spec.gt", DEADLINE)
        for number in (signal.SIGINT, signal.SIGTERM):
            self.forget()
            process = self.follow("--checkpoint-every", "1h")
            self.ask(process, line("ask", time=0))
            self.ask(process, line("ask", "b", time=100))
            process.send_signal(number)
            [summary] = findings_of(process.stdout.read())
            self.assertEqual((summary["events"], summary["interrupted"], process.wait(PATIENCE)),
                             (2, True, 0))
            run = self.resume(self.spec, stdin=line("reply", time=1) + line("reply", "b", time=101),
                              status=0)
            self.assertEqual([(each["events"], each.get("interrupted")) for each in run.findings],
                             [(4, None)])

    def test_an_interrupted_file_goes_on_without_repeats(self):
        """gtc cannot finish before the signal, since nobody reads its answers."""
        process = self.follow(self.write("log", rallies(10_000)))
        output = process.stdout.readline()
        process.terminate()
        *findings, summary = findings_of(output + process.stdout.read())
        self.assertEqual((process.wait(PATIENCE), summary["events"]), (130, len(findings)))
        *rest, summary = self.resume(self.spec, "log", "--verdicts", status=0).findings
        self.assertEqual([each["line"] for each in findings + rest if each["kind"] == "accepted"],
                         list(range(1, 20_001)))
        self.assertEqual(summary["events"], 20_000)

    def test_a_kill_repeats_what_came_since_the_checkpoint_of_the_start(self):
        process = self.follow("--checkpoint-every", "1h")
        first = self.ask(process, line("pong"))
        process.kill()
        process.wait()
        self.assertEqual(self.events_saved(), 0)
        again = self.resume(self.spec, "--verdicts", stdin=line("pong"), status=1).findings
        self.assertEqual((again[0], again[-1]["events"]), (first, 1))

    def test_news_is_saved_while_the_pipe_is_silent(self):
        for options in ((), ("--checkpoint-every", "1ms")):
            self.forget()
            process = self.follow(*options)
            self.ask(process, line("ping"))
            self.wait_for(lambda: self.events_saved() == 1)
            process.kill()
            process.wait()
            [(verdict, _, number)] = self.news(stdin=line("pong"), status=0)
            self.assertEqual((verdict, number), ("accepted", 2))

    def test_nothing_is_written_without_news(self):
        process = self.follow("--checkpoint-every", "1ms")
        self.ask(process, line("ping"))
        self.wait_for(lambda: self.events_saved() == 1)
        written = (self.folder / CHECKPOINT).stat().st_mtime_ns
        time.sleep(.3)
        self.assertEqual((self.folder / CHECKPOINT).stat().st_mtime_ns, written)

    def test_a_finding_that_cannot_be_printed_is_not_covered(self):
        self.news(self.write("log", line("ping")))
        self.append("log", line("ping"))
        with open("/dev/full", "wb") as full:
            process = self.start("monitor", self.spec, "log", "--checkpoint", CHECKPOINT,
                                 stdout=full)
            self.assertNotEqual(process.wait(PATIENCE), 0)
        self.assertEqual(self.news("log"), [("unexpected", "log", 2)])


class TheFile(PingPongTest):
    def setUp(self):
        super().setUp()
        self.call = self.spec, self.write("log", line("ping"))
        self.resume(*self.call, status=0)
        self.good = self.checkpoint()

    def test_damage_is_an_error(self):
        good, size = self.good, len(self.good)
        flipped = [good[:at] + bytes([good[at] ^ 1]) + good[at + 1:]
                   for at in (*range(0, 32, 4), size // 2, size - 1)]
        for data in (b"", good[:4], good[:size // 2], good[:-1], good + b"\0", bytes(size),
                     b"notes of mine\n", *flipped):
            with self.subTest(data):
                self.write(CHECKPOINT, data)
                self.assert_refused(CHECKPOINT, *self.call)

    def test_a_later_format_is_named(self):
        self.write(CHECKPOINT, self.good.replace(b"checkpoint 4\n", b"checkpoint 5\n", 1))
        self.assert_refused("later|newer", *self.call)

    def test_fresh_replaces_any_checkpoint(self):
        for data, spec in ((self.good, PING_PONG), (self.good[:-1], PING_PONG),
                           (self.good, PING_PONG.replace("pong", "miss"))):
            self.write(CHECKPOINT, data)
            self.write("spec.gt", spec)
            self.assertEqual(self.news("log", "--fresh", status=0), [("accepted", "log", 1)])
            self.assertEqual(self.news("log", status=0), [])

    def test_it_is_replaced_and_never_written_in_place(self):
        os.link(self.folder / CHECKPOINT, self.folder / "old")
        self.write(CHECKPOINT + ".new", b"what a crash left behind" * 1000)
        self.assertEqual(self.news(self.append("log", line("pong"))), [("accepted", "log", 2)])
        self.assertEqual((self.folder / "old").read_bytes(), self.good)
        self.assertFalse((self.folder / (CHECKPOINT + ".new")).exists())
        self.assertEqual(self.news("log", status=0), [])

    def test_a_second_monitor_is_kept_out_while_the_first_lives(self):
        process = self.follow("--checkpoint-every", "1h", "--fresh")
        self.ask(process, line("ping"))
        self.assertTrue((self.folder / (CHECKPOINT + ".lock")).exists())
        for options in ((), ("--fresh",)):
            self.assert_refused("another|lock|in use", *self.call, *options)
        process.kill()
        process.wait()
        self.assertEqual(self.news("log"), [("accepted", "log", 1)])

    def test_a_place_that_cannot_be_written_fails_at_the_start(self):
        (self.folder / "folder").mkdir()
        for path in ("missing/state", "folder"):
            run = self.judge(*self.call, "--verdicts", "--checkpoint", path, status=2)
            self.assertEqual(run.findings, [])
            self.assertIn(path, run.stderr)

    def test_it_never_replaces_the_log_or_the_spec(self):
        for name in self.call:
            before = self.read(name)
            for options in (("--checkpoint", name), ("--checkpoint", name, "--fresh"),
                            ("--metrics", name)):
                with self.subTest(options):
                    self.judge(*self.call, *options, status=2)
                    self.assertEqual(self.read(name), before)
                self.write(name, before)

    def test_bad_calls(self):
        for options in (("--report", "r.html"), ("--chart", "c.mmd"), ("--resume-with", "half"),
                        ("--checkpoint-every", "5"), ("--checkpoint-every", "-1s")):
            with self.subTest(options):
                self.assert_refused(options[0], *self.call, *options)
        for options in (("--fresh",), ("--resume-with", "rest"), ("--checkpoint-every", "1s")):
            with self.subTest(options):
                self.assertIn("--checkpoint", self.judge(*self.call, *options, status=2).stderr)
