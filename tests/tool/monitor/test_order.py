"""Times that run backwards or stray, `--order`, and the log's clock on a pipe."""
import json
import os
import time

from checkpoint_harness import BSPL, CHECKPOINT, CheckpointTest, line, outcomes, places
from harness import DEADLINE, PING_PONG, WAIT

DAY = 86400
YEAR = 365 * DAY
SHIPPING = ("message pay; message ship; deadline ship within 2d after pay;\n"
            "main = (pay : ship)*;\n")


def at(*events):
    """A log of "CONVERSATION LABEL" and a time in seconds, in turn."""
    return "".join(line(*reversed(event.split()), time=time)
                   for event, time in zip(events[::2], events[1::2]))


class OrderTest(CheckpointTest):
    def run_on(self, spec, *logs, options=(), status):
        names = [self.write(f"{number}.jsonl", log) for number, log in enumerate(logs, 1)]
        return self.judge(self.write("spec.gt", spec), *names, "--time-format", "s", *options,
                          status=status)

    def lines(self, spec, log, *options, status):
        """Each finding's outcome and line, but for incomplete conversations."""
        findings = self.run_on(spec, log, options=options, status=status).findings
        return [(what, number) for what, _, number in places(findings) if what != "incomplete"]

    def follow(self, spec, *options):
        return self.start("monitor", self.write("spec.gt", spec), "--format", "json",
                          "--time-format", "s", *options)

    def send(self, process, log):
        process.stdin.write(log)
        process.stdin.flush()

    def receive(self, process):
        return places([json.loads(process.stdout.readline())])[0][::2]


class Backwards(OrderTest):
    def test_it_is_a_finding_with_both_lines_and_a_remedy(self):
        log = at("a ask", 100, "a reply", 10)
        finding, summary = self.run_on(DEADLINE, log, status=2).findings
        self.assertEqual((finding["kind"], finding["line"], finding["conversation"]),
                         ("disorder", 2, "a"))
        self.assertIn("1min 30s earlier than that at line 1", finding["message"])
        self.assertIn("--order time", finding["notes"][0])
        self.assertEqual(summary["disordered"], 1)
        self.assertEqual(self.lines(DEADLINE, log, "--order", "given", status=0), [])

    def test_jitter_is_a_second_at_most_and_a_tenth_of_the_shortest_duration(self):
        for spec, ask, reply, jitter in ((DEADLINE, "a ask", "a reply", .5),
                                         (SHIPPING, "a pay", "a ship", 1)):
            self.lines(spec, at(ask, 10, reply, 10 - jitter), status=0)
            self.lines(spec, at(ask, 10, reply, 9.999 - jitter), status=2)

    def test_small_steps_add_up(self):
        log = at("a ask", 10, "a reply", 9.7, "a ask", 9.4)
        self.assertEqual(self.lines(DEADLINE, log, status=2), [("disorder", 3)])

    def test_it_counts_for_idle_too(self):
        self.lines(PING_PONG, at("a ping", 100, "a pong", 10), "--idle", "1h", status=2)

    def test_freeing_a_conversation_does_not_hide_it(self):
        once = DEADLINE.replace("(ask : reply)*", "ask : reply")
        log = at("a ask", 0, "a reply", 4, "a ask", 1, "a reply", 2)
        self.assertEqual(self.lines(once, log, "--reuse-keys", status=2), [("disorder", 3)])

    def test_nor_does_freeing_many(self):
        newer = "".join(at(f"c{i} ping", DAY + i) for i in range(1000))
        run = self.run_on(PING_PONG, newer, at("new ping", 0), options=("--idle", "1s"), status=2)
        self.assertEqual([each for each in places(run.findings) if each[0] == "disorder"],
                         [("disorder", "2.jsonl", 1)])

    def test_an_export_by_conversation_is_harmless_in_a_file_and_a_pipe(self):
        log = at("a pay", 90 * DAY, "a ship", 91 * DAY, "b pay", 0, "b ship", DAY,
                 "b pay", 95 * DAY, "b ship", 96 * DAY, "c pay", DAY, "c ship", 2 * DAY)
        self.assertEqual(self.lines(SHIPPING, log, status=0), [])
        run = self.judge("spec.gt", "--time-format", "s", stdin=log, status=0)
        self.assertEqual(outcomes(run.findings), "summary")

    def test_a_mistyped_year_does_not_switch_the_deadline_off(self):
        log = at("a pay", 27 * YEAR, "a ship", 60, "a pay", DAY, "a ship", 180 * DAY)
        for each in ((), ("--each", "conversation")):
            self.assertEqual(self.lines(SHIPPING, log, *each, status=1),
                             [("stray", 1), ("disorder", 2), ("deadline", 3)])


class Strays(OrderTest):
    def test_one_makes_nobody_late_or_idle(self):
        for lead in (7200, YEAR):
            log = at("a ask", 0, "x health", lead, "a reply", 1)
            for options in ((), ("--idle", "1min")):
                self.assertEqual(self.lines(DEADLINE, log, "--ignore-unknown", *options, status=0),
                                 [("stray", 2)])

    def test_nor_in_a_log_of_one_conversation(self):
        log = at("a ask", 0, "a health", YEAR, "a reply", 1)
        self.assertEqual(self.lines(DEADLINE, log, "--ignore-unknown", status=0), [("stray", 2)])

    def test_nor_when_the_log_is_sorted(self):
        for lead in (DAY, YEAR):
            log = at("a ask", 0, "x ask", lead, "b ask", 1, "b reply", 2)
            self.assertEqual(self.lines(DEADLINE, log, "--order", "time", status=2),
                             [("stray", 2), ("disorder", 2)])

    def test_a_verdict_that_depends_on_one_is_withheld(self):
        log = at("a ask", 0, "x health", YEAR, "x health", 1)
        self.assertEqual(self.lines(DEADLINE, log, "--ignore-unknown", status=2),
                         [("stray", 2), ("disorder", 2)])
        self.lines(DEADLINE, log, "--ignore-unknown", "--order", "given", status=2)

    def test_so_is_one_on_a_deadline_that_a_mistyped_year_has_put_off(self):
        log = at("a ask", 0, "a reply", 1, "b ask", YEAR, "c ask", 3600, "c reply", 3601)
        for options in ((), ("--order", "time")):
            self.assertEqual(self.lines(DEADLINE, log, *options, status=2),
                             [("stray", 3), ("disorder", 3)])

    def test_a_pending_timeout_matters_only_if_an_end_is_required(self):
        log = at("a ask", 0, "x health", YEAR, "x health", 1)
        self.lines(WAIT, log, "--ignore-unknown", status=0)
        self.assertIn(("disorder", 2),
                      self.lines(WAIT, log, "--ignore-unknown", "--require-end", status=1))

    def test_the_end_of_a_conversation_in_an_export_is_none(self):
        log = at("a ask", 0, "a reply", 1, "a ask", DAY, "b ask", 2)
        self.assertEqual(self.lines(DEADLINE, log, status=1), [("deadline", 4)])

    def test_skipped_records_without_a_real_time_make_none(self):
        log = at("a ask", YEAR, "x health", 0, "a reply", YEAR + 1, "x health", 0)
        self.assertEqual(self.lines(DEADLINE, log, "--ignore-unknown", status=0), [])

    def test_the_last_record_is_one_only_if_it_is_far_ahead(self):
        for lead, expected, status in ((100 * DAY, [("deadline", 1)], 1),
                                       (YEAR, [("stray", 3), ("disorder", 3)], 2)):
            log = at("a ask", 0, "x health", 1, "x health", lead)
            self.assertEqual(self.lines(DEADLINE, log, "--ignore-unknown", status=status), expected)

    def test_idle_goes_on_after_one_and_after_a_run_of_them(self):
        for strays, count, least_idle in ((1, 100, 95), (3, 9000, 800)):
            log = at("first ping", 0) + "".join(at(f"x{i} ping", YEAR) for i in range(strays))
            log += "".join(at(f"c{i} ping", i) for i in range(count))
            summary = self.run_on(PING_PONG, log, options=("--idle", "2s"), status=0).findings[-1]
            self.assertGreaterEqual(summary["idle"], least_idle)


class Idle(OrderTest):
    def test_a_pending_deadline_keeps_its_conversation(self):
        log = at("a pay", 0, "b pay", DAY, "b ship", DAY, "c pay", DAY)
        in_time = log + at("a ship", DAY)
        self.assertEqual(self.lines(SHIPPING, in_time, "--idle", "1h", status=0), [])
        later = at("c ship", DAY, "d pay", 9 * DAY, "d ship", 9 * DAY)
        self.assertEqual(self.lines(SHIPPING, log + later, "--idle", "1h", status=1),
                         [("idle", 3), ("idle", 5), ("deadline", 1), ("idle", 1)])

    def test_an_event_in_time_for_a_conversation_that_was_found_idle(self):
        log = at("a ping", 0, "b ping", 99, "b pong", 99, "a ping", 1)
        self.assertEqual(self.lines(PING_PONG, log, "--idle", "9s", status=2),
                         [("idle", 1), ("disorder", 4)])

    def test_silence_counts_from_the_last_timer(self):
        spec = "message undo; " + WAIT.replace("late)", "late : undo)")
        log = at("a ask", 0, "b ask", 32, "b reply", 33, "a undo", 34)
        self.assertEqual(self.lines(spec, log, "--idle", "5s", "--require-end", status=0), [])


class Skipped(OrderTest):
    def test_skipped_records_move_the_clock(self):
        log = at("a ask", 0, "x health", 60)
        for options in (("--ignore-unknown",), ("--regex", "ask|reply")):
            self.assertEqual(self.lines(DEADLINE, log, *options, status=1), [("deadline", 1)])


class Sorting(OrderTest):
    SORT = "--order", "time"

    def test_rotated_files(self):
        spec = "message beat; deadline beat within 5s after beat; main = beat*;"
        logs = at("a beat", 1000, "a beat", 1004), at("a beat", 0, "a beat", 500, "a beat", 996)
        self.run_on(spec, *logs, status=2)
        self.assertEqual(places(self.run_on(spec, *logs, options=self.SORT, status=1).findings),
                         [("deadline", "2.jsonl", 1), ("deadline", "2.jsonl", 2)])

    def test_equal_times_keep_the_given_order(self):
        logs = at("a ping", 5), at("a pong", 5)
        self.run_on(PING_PONG, *logs, options=self.SORT, status=0)
        self.run_on(PING_PONG, *reversed(logs), options=self.SORT, status=1)

    def test_a_report_names_the_lines_of_each_file(self):
        self.write("a.jsonl", at("a pong", 2, "a pong", 3))
        self.write("b.jsonl", at("a ping", 1))
        done = self.gtc("monitor", self.write("spec.gt", PING_PONG), "a.jsonl", "b.jsonl",
                        *self.SORT, status=1)
        self.assertIn("a.jsonl:2: violation", done.stdout)
        self.assertIn("before: ping (b.jsonl:1), pong (line 1)", done.stdout)

    def test_an_event_needs_a_time_unless_it_is_skipped(self):
        log = line("banner") + line("ping") + at("a ping", 1)
        self.assertEqual(self.lines(PING_PONG, log, "--ignore-unknown", *self.SORT, status=2),
                         [("malformed", 2)])

    def test_an_information_protocol(self):
        records = [json.loads(each) for each in (BSPL / "honest.jsonl").read_text().splitlines()]
        log = [json.dumps({**each, "time": i}) + "\n" for i, each in enumerate(records)]
        call = BSPL / "8_auction.splee", self.write("log.jsonl", "".join(reversed(log)))
        self.judge(*call, status=1)
        self.judge(*call, *self.SORT, "--time-format", "ms", status=0)

    def test_calls_that_cannot_work(self):
        self.write("spec.gt", PING_PONG)
        for options, words in ((("--lateness", "1s"), "--order time"),
                               ((*self.SORT, "--clock", "wall"), "--clock wall"),
                               ((*self.SORT, "--verdicts"), "--lateness"),
                               ((*self.SORT, "--checkpoint", CHECKPOINT), "--lateness")):
            self.assertIn(words, self.judge("spec.gt", *options, status=2).stderr)

    def test_a_pipe_without_lateness_is_sorted_whole(self):
        run = self.judge(self.write("spec.gt", PING_PONG), *self.SORT,
                         stdin=at("a pong", 9, "a ping", 1), status=0)
        self.assertIn("--lateness", run.stderr)

    def test_a_record_that_is_later_than_allowed(self):
        log = at("b ping", 20, "b pong", 21, "a ping", 19, "a pong", 21, "c ping", 3)
        run = self.judge(self.write("spec.gt", PING_PONG), *self.SORT, "--lateness", "5s",
                         stdin=log, status=2)
        self.assertEqual(places(run.findings)[0], ("disorder", "stdin", 5))

    def test_a_large_log_goes_through_temporary_files(self):
        log = "".join(line(("ping", "pong")[i % 2], time=i, text="x" * 1000000)
                      for i in reversed(range(40)))
        self.run_on(PING_PONG, log, options=self.SORT, status=0)
        process = self.start("monitor", "spec.gt", "1.jsonl", *self.SORT,
                             env={**os.environ, "TMPDIR": str(self.folder / "missing")})
        self.assertIn("TMPDIR", process.communicate()[1])
        self.assertEqual(process.wait(), 2)

    def test_growing_files_keep_their_last_records_for_the_next_run(self):
        call = self.write("spec.gt", PING_PONG), "a", "b", *self.SORT, "--lateness", "5s"
        self.write("a", at("a ping", 1, "a ping", 10))
        self.write("b", at("a pong", 2))
        self.assertEqual(self.settle(*call, is_cut=True), [])
        self.append("b", at("a pong", 11))
        self.append("a", at("a ping", 8, "a pong", 9))
        self.assertEqual(self.resume(*call, status=0).findings[-1]["events"], 6)


class Pipes(OrderTest):
    def test_a_missed_deadline_does_not_wait_for_the_end(self):
        for later in (at("b ask", 60, "b reply", 61), at("x health", 60)):
            process = self.follow(DEADLINE, "--ignore-unknown")
            self.send(process, at("a ask", 0) + later)
            self.assertEqual(self.receive(process), ("deadline", 1))

    def test_silence_confirms_no_time_that_is_in_the_future(self):
        now = round(time.time())
        process = self.follow(DEADLINE, "--ignore-unknown")
        self.send(process, at("a ask", now - 2, "x health", now - 1, "x health", now + 3600))
        time.sleep(1)
        self.send(process, at("a reply", now))
        self.assertEqual(self.receive(process), ("stray", 3))
        process.stdin.close()
        self.assertEqual(process.wait(), 0)

    def test_an_event_that_the_clock_has_overtaken(self):
        log = at("a ask", 0, "b ask", 60, "b reply", 61, "a reply", 1)
        self.lines(DEADLINE, log, status=0)
        for options in ((), ("--order", "given")):
            run = self.judge("spec.gt", *options, stdin=log, status=1)
            self.assertEqual(outcomes(run.findings), "deadline disorder summary")

    def test_a_writer_whose_clock_is_ahead_makes_nobody_late(self):
        log = at("x health", 300, "a ask", 0, "x health", 301, "x health", 302, "a reply", 3)
        self.judge(self.write("spec.gt", DEADLINE), "--ignore-unknown", stdin=log, status=0)

    def test_silence_releases_what_is_held(self):
        process = self.follow(PING_PONG, "--order", "time", "--lateness", "200ms", "--verdicts")
        self.send(process, at("a pong", 5.1, "a ping", 5))
        self.assertEqual([self.receive(process), self.receive(process)],
                         [("accepted", 2), ("accepted", 1)])
