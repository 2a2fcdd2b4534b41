"""Timeouts and deadlines in `monitor` and `simulate`. The logs supply the time."""
import json

from harness import DEADLINE, ROOT, WAIT, ToolTest, json_lines


def timed(*events, **values):
    """A log of (label, time), or (label, time, further values)."""
    return json_lines(*({"label": each[0], "time": each[1], **values, **dict(*each[2:])}
                        for each in events))


class LogClock(ToolTest):
    def test_the_due_time_is_in_time(self):
        for time, verdict in ((40, "accepted"), (40.000001, "unexpected")):
            log = timed(("ask", 10), ("reply", time))
            self.assertEqual(self.reasons(WAIT, log, status=None), "accepted " + verdict)

    def test_a_conversation_follows_its_own_times_until_the_end(self):
        log = (timed(("ask", 0), conversation="a") + timed(("ask", 0), conversation="b")
               + timed(("ask", 100), conversation="c") + timed(("reply", 4), conversation="a"))
        findings = self.monitor(DEADLINE, log, status=1)
        self.assertEqual([(each["kind"], each["conversation"]) for each in findings[:-1]],
                         [("violation", "b"), ("incomplete", "b"), ("incomplete", "c")])
        self.assertEqual([findings[0][key] for key in ("reason", "line", "label", "expected")],
                         ["deadline", 2, "ask", ["reply"]])

    def test_time_never_goes_back(self):
        spec = "message tick; " + WAIT.replace("main = ask : (reply + late)", "main = tick* | W; "
                                               "W = ask : (reply + late)")
        log = timed(("ask", 0), ("tick", 31), ("reply", 1))
        self.assertEqual(self.reasons(spec, log, "--order", "given", status=1),
                         "accepted accepted unexpected")

    def test_a_log_without_times(self):
        for name, log in (("log.jsonl", json_lines("ask", "reply")), ("log.txt", "ask\nreply\n"),
                          ("log.jsonl", timed(("ask", "noon"))), ("log.csv", "label,at\nask,1\n")):
            with self.subTest(log):
                done = self.gtc("monitor", self.write("spec.gt", WAIT), self.write(name, log),
                                status=2)
                self.assertRegex(done.stderr, "error.*`time`")

    def test_one_record_without_a_time(self):
        log = timed(("ask", 0)) + json_lines("noise", "reply")
        self.assertEqual(self.reasons(WAIT, log, "--ignore-unknown", status=2),
                         "accepted skipped malformed")

    def test_the_log_cannot_give_a_timeout(self):
        self.assertEqual(self.reasons(WAIT, timed(("ask", 0), ("late", 1)), status=1),
                         "accepted unknown")

    def test_a_timeout_frees_a_key(self):
        log = timed(("ask", 0), ("ask", 31))
        self.assertEqual(self.monitor(WAIT, log, "--reuse-keys")[-1]["conversations"], 2)
        self.monitor(WAIT, timed(("ask", 0), ("ask", 31), id=1), "--reuse-keys", "--each", "id")

    def test_freeing_loses_no_deadline(self):
        spec = DEADLINE.replace("(ask : reply)*", "ask : reply + ask")
        over = spec.replace("ask : reply + ask", "ask + reply")
        for each in ((), ("--each", "id")):
            self.assertEqual(self.reasons(over, timed(("ask", 0), id=1), "--reuse-keys", *each,
                                          status=1).count("deadline"), 1)
            log = timed(("ask", 0), id=1) + timed(("ask", 60), conversation="other")
            self.assertIn("deadline", self.reasons(spec, log, "--idle", "9s", *each, status=1))

    def test_a_timer_that_main_never_meets_needs_no_time(self):
        unused = "message a; " + WAIT.replace("ask : (reply + late)", "a")
        self.monitor(unused + "deadline reply within 1s after ask;", json_lines("a"))

    def test_a_slice_starts_with_the_misses_of_those_yet_to_start(self):
        log = timed(("ask", 0)) + timed(("reply", 1), id=1) + timed(("reply", 9), id=2)
        self.assertEqual(self.monitor(DEADLINE, log, "--each", "id", status=1)[0]["each"], "2")

    def test_a_timeout_that_is_left_armed_keeps_no_slice(self):
        """A forgotten slice has no history."""
        spec = WAIT.replace("ask : (reply + late)", "(ask : (reply + late))*")
        log = timed(("ask", 0), ("reply", 1), ("reply", 2), id=1)
        findings = self.monitor(spec, log, "--each", "id", "--reuse-keys", status=1)
        self.assertIn("cannot come first", findings[0]["message"])

    def test_times_without_a_date_or_a_year_come_round(self):
        for pattern, asked, in_time, late in (
                ("%T", "23:59:58", "00:00:02", "00:00:30"),
                ("%b %d %T", "Dec 31 23:59:58", "Jan 1 00:00:02", "Jan 1 00:00:30"),
                ("%b %d %T", "Feb 28 23:59:58", "Mar 1 00:00:02", "Feb 29 00:00:30"),
                ("%b %d %T", "Feb 29 23:59:58", "Mar 1 00:00:02", "Mar 1 00:00:30")):
            for time, status in ((in_time, 0), (late, 1)):
                self.monitor(DEADLINE, timed(("ask", asked), ("reply", time)),
                             "--time-format", pattern, status=status)

    def test_a_timer_may_be_older_than_the_log(self):
        spec = ("message open; message bid; message award; timeout close = 9s after open;\n"
                "main = open : bid* : close : award;")
        self.monitor(spec, timed(("bid", 0), ("award", 1)), "--start", "anywhere")
        self.monitor(spec, timed(("open", 0), ("award", 1)), "--start", "anywhere", status=1)

    def test_trace_shows_timeouts(self):
        findings = self.monitor(WAIT, timed(("ask", 0), ("reply", 31)), "--trace", status=1)
        self.assertEqual(findings[0]["states"], [{"type": "reply + late", "dcs": ["late armed"]}])
        self.assertEqual((findings[1]["kind"], findings[1]["symbol"]), ("timeout", "late"))

    def test_samples(self):
        mcp = ("--map", "label=${method:-response}")
        for name, options in (("netbill", ()), ("contract_net", ()), ("mcp", mcp)):
            folder = ROOT / "samples" / name
            for log, status in (("pass.jsonl", 0), ("fail.jsonl", 1)):
                self.gtc("monitor", folder / f"{name}.gt", folder / log, "--require-end", *options,
                         status=status)


class WallClock(ToolTest):
    def test_timers_fire_while_the_pipe_is_silent(self):
        """They are due before gtc can next look, so nothing waits for them."""
        spec = ("message ask; message reply; timeout late = 0.001ms after ask;\n"
                "deadline reply within 0.002ms after ask; main = ask : (reply + late);")
        for each in ((), ("--each", "id")):
            process = self.start("monitor", self.write("spec.gt", spec), "--clock", "wall",
                                 "--format", "json", *each)
            process.stdin.write(json_lines({"label": "ask", "id": 1}))
            process.stdin.flush()
            self.assertEqual([json.loads(process.stdout.readline())["kind"] for _ in range(2)],
                             ["timeout", "violation"])
            process.stdin.close()
            self.assertEqual(process.wait(), 1)


class Simulate(ToolTest):
    def walk(self, spec, commands, status=0):
        return self.gtc("simulate", self.write("spec.gt", spec), stdin=commands,
                        status=status).stdout

    def test_waiting(self):
        self.assertIn("after ask, reply", self.walk(WAIT, "ask\nwait 30s\nreply\n"))
        self.assertIn("after ask, late", self.walk(WAIT, "ask\nwait 31s\n"))
        self.assertIn('{"time":2,"label":"reply"}',
                      self.walk(WAIT, "ask\nlate\nundo\nwait 2s\nreply\nlog\n"))
        self.assertIn("missed: reply within 5s", self.walk(DEADLINE, "ask\nwait 6s\n", status=1))
        self.assertIn("`wait` takes", self.walk(WAIT, "wait -1s\n", status=1))

    def test_random_logs_keep_their_deadlines(self):
        for spec in ("netbill/netbill.gt", "contract_net/contract_net.gt", "contract_net/tender.gt",
                     "mcp/mcp.gt"):
            path = ROOT / "samples" / spec
            log = self.gtc("simulate", path, "--random", "200").stdout
            self.gtc("monitor", path, "--require-end", stdin=log)
