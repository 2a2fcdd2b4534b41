"""`monitor --nats`: reading a stream, its timers, and calls that are refused."""
import json
import time

from broker_harness import DEADLINE, OneStream, event, events, places
from harness import json_lines, without_ids

WAIT = ("protocol Wait; message ask; message reply; timeout late = 100ms after ask;\n"
        "main = ask : (reply + late);\n")


class Draining(OneStream):
    def test_findings_are_those_of_a_file(self):
        records = [*events("order ship pay", "a"), *events("order pay ship pay", "b"),
                   event("refund", "c")]
        self.publish(records)
        monitor, expected = self.drain(status=1), self.judge_as_file(records)
        self.assertEqual(places(monitor.findings)[:3],
                         [("violation", 2), ("violation", 7), ("violation", 8)])
        self.assertEqual(without_ids(monitor.findings), without_ids(expected.findings))
        self.assertLessEqual(expected.summary.items(), monitor.summary.items())
        self.assertEqual(len({each["id"] for each in monitor.findings}), len(monitor.findings))

    def test_text_names_the_stream_and_the_sequence_number(self):
        self.publish(events("order ship"))
        output = self.drain(form="text", status=1).output
        self.assertIn("EVENTS:2: violation[unexpected]", output)
        self.assertIn("summary: 2 events in 1 conversation, 1 violation", output)

    def test_an_empty_stream_does_not_pass(self):
        self.assertIn("no event was judged", self.drain(status=2).errors)
        self.publish(events("order pay ship"))
        self.assertEqual(self.drain().totals(), (3, 0))

    def test_an_event_may_span_lines(self):
        self.publish(json.dumps(each, indent=2).encode() + b"\n" for each in events("order ship"))
        self.assertEqual(places(self.drain(status=1).findings)[0], ("violation", 2))

    def test_what_comes_after_the_start_is_left_for_the_next_run(self):
        self.publish([event("pay")] * 3000)
        monitor = self.launch("--drain", held=True)
        monitor.wait_for_held_output()
        self.publish(events("order pay ship", "late"))
        self.assertEqual(monitor.finish(1).totals(), (3000, 3000))
        self.assertEqual(self.drain(status=1).totals(), (3003, 3000))

    def test_an_interrupt_cuts_a_drain_short(self):
        self.publish([event("order"), *[b"{"] * 20_000])
        monitor = self.launch("--drain", held=True)
        monitor.wait_for_held_output()
        self.assertLess(monitor.stop(130).summary["malformed"], 20_000)
        self.assertEqual(places(monitor.findings + self.drain(status=2).findings)[:-1],
                         [("malformed", line) for line in range(2, 20_002)])

    def test_mapping_and_conversation_options(self):
        labels = "order noise pay ship order".split()
        self.publish({"type": label, "order": {"id": 7}} for label in labels)
        monitor = self.drain("--map", "label=type", "--map", "conversation=/order/id",
                             "--ignore-unknown", "--reuse-keys", "--require-end", status=1)
        self.assertEqual(places(monitor.findings), [("incomplete", 5)])
        self.assertEqual(monitor.findings[0]["conversation"], "7")
        self.assertEqual((monitor.totals(), monitor.summary["skipped"]), ((4, 0), 1))

    def test_sorting_by_time_holds_events_until_the_stream_is_silent(self):
        self.publish({**event(label), "time": time}
                     for label, time in (("pay", 2.1), ("order", 2), ("pay", 2.15)))
        monitor = self.launch("--order", "time", "--lateness", "500ms")
        monitor.wait_for_finding(kind="violation")
        self.assertEqual(places(monitor.stop(1).findings), [("violation", 3)])

    def test_a_deadline_is_missed_once_the_streams_time_has_passed_it(self):
        self.write("timed.gt", "message ask; message reply; deadline reply within 5s after ask;"
                               "main = ask : reply;")
        self.publish([{**event("ask", "a"), "time": 0}, {**event("ask", "b"), "time": 60}])
        monitor = self.launch(spec="timed.gt")
        monitor.wait_for_finding(reason="deadline", conversation="a")
        self.assertEqual(monitor.stop(1).totals(), (2, 1))

    def test_subject_takes_only_some_messages(self):
        self.publish([event("order"), event("ship", "b"), event("ship"), event("ship", "b")])
        monitor = self.drain("--subject", "events.a", status=1)
        self.assertEqual(places(monitor.findings)[0], ("violation", 3))
        self.assertEqual(monitor.totals(), (2, 1))

    def test_one_of_several_servers_is_enough(self):
        self.publish(events("order pay ship"))
        self.assertEqual(self.drain(url=f"{self.dead_url()},{self.server.url}").totals(), (3, 0))


class Timers(OneStream):
    def test_a_timer_outlasts_a_restart(self):
        spec = self.write("wait.gt", WAIT)
        self.publish([event("ask", "a", time=10), event("ask", "b", time=10)])
        self.drain(spec=spec)
        self.publish([event("reply", "a", time=10.05), event("reply", "b", time=11)])
        [finding] = self.drain(spec=spec, status=1).findings
        self.assertEqual(finding["line"], 4)
        self.assertIn("timeout late", finding["message"])

    def test_by_the_wall_clock_an_event_happens_when_it_is_stored(self):
        self.publish(events("ask"))
        time.sleep(0.2)
        self.publish(events("reply"))
        monitor = self.drain("--clock", "wall", spec=self.write("wait.gt", WAIT), status=1)
        self.assertEqual(places(monitor.findings), [("timeout", 1), ("violation", 2)])

    def test_the_wall_clock_runs_while_the_stream_is_silent_and_again_after_a_crash(self):
        spec = self.write("deadline.gt", DEADLINE)
        self.publish(events("ask"))
        first = self.launch("--clock", "wall", "--checkpoint-every", "1h", spec=spec)
        missed = first.wait_for_finding(reason="deadline", line=1)
        first.kill()
        second = self.launch("--clock", "wall", spec=spec)
        self.assertEqual(second.wait_for_finding(reason="deadline")["id"], missed["id"])
        self.assertEqual(second.stop(1).totals(), (1, 1))

    def test_idle_frees_a_conversation(self):
        self.publish([event("order", "a", time=0)])
        self.drain("--idle", "10s")
        self.publish([event("order", "b", time=60), event("order", "a", time=61)])
        monitor = self.drain("--idle", "10s")
        self.assertEqual(places(monitor.findings)[0], ("idle", 1))
        self.assertEqual(monitor.totals(), (3, 0))


class Usage(OneStream):
    def test_faulty_values(self):
        for option, values in (("--partition", ("2/2", "1", "0/0", "a/b", "0/2/3")),
                               ("--lease", ("0s", "soon")), ("--checkpoint-every", ("soon",)),
                               ("--subject", ("two words",)),
                               ("--findings", ("findings.*", "two words")), ("--gate", ("ask.>",))):
            for value in values:
                with self.subTest(option=option, value=value):
                    self.assert_refused(option[2:], option, value)

    def test_options_that_need_a_broker(self):
        log = self.write("log.jsonl", json_lines("order"))
        for arguments in (("--stream", "EVENTS"), ("--subject", "events.a"), ("--name", "audit"),
                          ("--drain",), ("--findings", "findings"), ("--partition", "0/2"),
                          ("--lease", "1s"), ("--gate", "ask"), ("--nats-ca", log),
                          ("--nats-creds", log)):
            with self.subTest(arguments):
                done = self.gtc("monitor", "orders.gt", log, *arguments, status=2)
                self.assertRegex(done.stderr, "--nats(?!-)")

    def test_a_broker_needs_a_stream(self):
        monitor = self.launch_gtc("monitor", "orders.gt", "--nats", self.server.url)
        self.assertIn("--stream", monitor.finish(2).errors)

    def test_options_that_need_a_file(self):
        self.assert_refused("--nats", self.write("log.jsonl", json_lines("order")))
        for option in ("--checkpoint", "--report", "--chart"):
            with self.subTest(option):
                self.assert_refused(option, option, "written.html")
                self.assertFalse((self.folder / "written.html").exists())

    def test_a_stream_must_keep_what_was_read(self):
        for retention in ("interest", "workqueue"):
            self.streams.add_stream(retention, retention, retention=retention)
            self.assert_refused("limits", stream=retention)

    def test_a_subject_that_the_stream_does_not_store(self):
        self.assert_refused("elsewhere", "--subject", "elsewhere.*")

    def test_findings_may_not_come_back_as_events(self):
        self.assert_refused("findings", "--findings", "events.findings")

    def test_metrics_that_cannot_be_written(self):
        self.publish(events("order"))
        monitor = self.drain("--metrics", "missing/metrics.prom", status=2)
        self.assertIn("missing/metrics.prom", monitor.errors)
