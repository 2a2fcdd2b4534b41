"""`monitor --nats` as docs/guides/operations.md describes it: reading, resuming and reporting."""
import json
import os
import re
import signal
import subprocess
import sys
import time

from broker_harness import (DEADLINE, HEAD, ORDERS, PATIENCE, BrokerTest, OneStream, event, events,
                            places, wait_for)
from harness import GTC, ROOT, json_lines, without_ids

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


class Resuming(OneStream):
    def test_a_run_goes_on_from_the_last(self):
        self.publish(events("order ship"))
        self.assertEqual(places(self.drain(status=1).findings)[0], ("violation", 2))
        self.publish(events("pay ship"))
        for _ in range(2):
            monitor = self.drain(status=1)
            self.assertEqual((monitor.findings, monitor.totals()), ([], (4, 1)))

    def test_fresh_starts_again_with_the_same_ids(self):
        self.publish(events("order ship pay ship"))
        first, second = self.drain(status=1), self.drain("--fresh", status=1)
        self.assertEqual(places(first.findings), [("violation", 2)])
        self.assertEqual(second.lines(), first.lines())

    def test_an_interrupt_writes_a_checkpoint_and_reports_nothing_incomplete(self):
        for count, number in enumerate((signal.SIGTERM, signal.SIGINT), 1):
            monitor = self.launch("--checkpoint-every", "1h")
            self.publish(events("order ship", f"c{count}"))
            monitor.wait_for_finding(line=2 * count)
            monitor.process.send_signal(number)
            self.assertEqual(monitor.finish(1).totals(), (2 * count, count))
            self.assertEqual(places(monitor.findings), [("violation", 2 * count)])

    def test_checkpoints_are_written_while_it_runs(self):
        monitor = self.launch("--checkpoint-every", "20ms")
        self.publish(events("order ship", "memorable"))
        monitor.wait_until(lambda: b"memorable" in b"".join(self.pieces().values()), "a checkpoint")

    def test_each_name_has_a_checkpoint_of_its_own(self):
        self.publish(events("order ship pay ship"))
        running = self.launch()
        running.wait_for_finding(line=2)
        self.assertEqual(places(self.drain("--name", "audit", status=1).findings),
                         [("violation", 2)])
        running.stop(1)
        self.assertEqual({key for key in self.checkpoints() if key.endswith(".head")},
                         {HEAD, "EVENTS.audit.all.head"})
        self.assertEqual({key.partition(".piece.")[0] for key in self.pieces()},
                         {"EVENTS.Orders.all", "EVENTS.audit.all"})
        bucket = self.streams.info("KV_gtc")["config"]
        self.assertEqual((bucket["storage"], bucket["num_replicas"]), ("file", 1))

    def test_a_name_need_not_suit_a_key(self):
        self.publish(events("order ship pay ship"))
        for name in ("two words", "two.words", "*", "ü"):
            self.assertEqual(len(self.drain("--name", name, status=1).findings), 1)
            self.assertEqual(self.drain("--name", name, status=1).findings, [])

    def test_a_changed_spec_is_refused_but_not_a_reformatted_one(self):
        self.publish(events("order pay"))
        self.drain()
        self.publish(events("ship"))
        changed = self.write("changed.gt", ORDERS.replace("pay : ship", "pay* : ship"))
        self.assert_refused("spec", spec=changed)
        self.assert_refused("--reuse-keys", "--reuse-keys")
        self.assert_refused("subject", "--subject", "events.a")
        tidied = self.write("tidied.gt", "// Tidied.\n" + ORDERS.replace("; ", ";\n"))
        self.assertEqual(self.drain(spec=tidied).totals(), (3, 0))
        self.assertEqual(self.drain("--fresh", spec=changed).totals(), (3, 0))

    def test_a_checkpoint_of_several_pieces(self):
        # Random keys, so that no way of packing them gets under the server's 1 MiB.
        keys = [os.urandom(1000).hex() for _ in range(1200)]
        self.publish((event("order", key) for key in keys), "events.long")
        self.drain(form="text")
        sizes = [len(piece) for piece in self.pieces().values()]
        self.assertGreater(sum(sizes), 1 << 20)
        self.assertEqual(max(sizes), 512 << 10)
        self.publish((event(label, key) for key in keys for label in ("pay", "ship")),
                     "events.long")
        monitor = self.drain("--require-end")
        self.assertEqual((monitor.totals(), monitor.summary["conversations"]), ((3600, 0), 1200))

    def test_old_checkpoints_do_not_pile_up(self):
        counts = []
        for number in range(6):
            self.publish(events("order pay ship", f"c{number}"))
            self.drain()
            counts.append(len(self.pieces()))
        self.assertEqual(counts[-1], counts[2])

    def test_variables(self):
        spec = self.write("retry.gt", "protocol Retry; var tries: int = 0;\n"
                          "message try where tries < 3 do tries = tries + 1; main = try*;\n")
        self.publish(events("try try"))
        self.drain(spec=spec)
        self.publish(events("try try"))
        [finding] = self.drain(spec=spec, status=1).findings
        self.assertEqual((finding["reason"], finding["line"]), ("condition", 4))

    def test_bspl(self):
        spec = str(ROOT / "samples/bspl/8_auction.splee")
        for name, status in (("outsider", 1), ("wrong_winner", 1), ("late_bid", 0)):
            with self.subTest(name):
                self.serve()
                records = (ROOT / f"samples/bspl/{name}.jsonl").read_bytes().splitlines()
                self.publish(records[:3])
                self.drain(spec=spec)
                self.publish(records[3:])
                monitor = self.drain(spec=spec, status=status)
                expected = self.judge_as_file(records, spec=spec)
                self.assertTrue(expected.findings)
                self.assertEqual(without_ids(monitor.findings), without_ids(expected.findings))
                self.assertLessEqual(expected.summary.items(), monitor.summary.items())


class Cluster(BrokerTest):
    def test_the_bucket_has_as_many_replicas_as_the_stream(self):
        first, second, third = self.serve_cluster(event("order"))
        self.publish(events("pay"))
        self.drain(url=f"{first.url},{second.url}")
        self.assertEqual(self.streams.info("KV_gtc")["config"]["num_replicas"], 3)
        self.publish(events("ship"))
        monitor = self.drain(url=third.url)
        self.assertEqual((monitor.findings, monitor.totals()), ([], (3, 0)))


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


class PublishedFindings(OneStream):
    RECORDS = [*events("order ship"), b"{", *events("pay ship ship")]

    def test_they_are_stored_once_under_their_ids(self):
        self.streams.add_stream("FINDINGS", "findings")
        self.publish(self.RECORDS)
        monitor = self.drain("--findings", "findings", status=1)
        self.assertEqual(places(monitor.findings),
                         [("violation", 2), ("malformed", 3), ("violation", 6)])
        self.assertNotIn("no stream", monitor.errors)
        self.drain("--findings", "findings", "--fresh", status=1)
        stored = self.stored("FINDINGS")
        self.assertEqual([each.json() for each in stored], monitor.findings)
        self.assertEqual([each.headers["Nats-Msg-Id"] for each in stored],
                         [each["id"] for each in monitor.findings])

    def test_they_are_json_and_complete_when_the_report_is_text(self):
        self.streams.add_stream("FINDINGS", "findings")
        self.publish(self.RECORDS)
        self.assertIn("EVENTS:2: violation",
                      self.drain("--findings", "findings", form="text", status=1).output)
        self.assertEqual([each.json() for each in self.stored("FINDINGS")],
                         self.drain("--fresh", status=1).findings)

    def test_a_replaced_stream_has_findings_of_its_own(self):
        self.streams.add_stream("KEPT", "kept")
        for key in "xy":
            self.streams.call("STREAM.DELETE.EVENTS")
            self.streams.add_stream("EVENTS", "events.*")
            self.publish(events("pay", key))
            self.drain("--fresh", "--findings", "kept", status=1)
        found = [each.json() for each in self.stored("KEPT")]
        self.assertEqual([each["conversation"] for each in found if each["kind"] == "violation"],
                         ["x", "y"])

    def test_one_that_is_too_large_for_its_stream_is_shortened(self):
        self.streams.add_stream("SMALL", "small", max_msg_size=1000)
        self.publish(events("pay", "k" * 2000), "events.a")
        self.drain("--findings", "small", status=1)
        self.assertIs(self.stored("SMALL")[0].json()["shortened"], True)

    def test_without_a_stream_gtc_says_so_and_subscribers_get_them(self):
        subscription = self.client.subscribe("findings")
        self.publish(self.RECORDS)
        monitor = self.drain("--findings", "findings", status=1)
        self.assertIn("no stream", monitor.errors)
        self.assertEqual([self.client.receive(subscription).json() for _ in range(3)],
                         monitor.findings)

    def test_the_checkpoint_does_not_pass_one_that_was_not_acknowledged(self):
        self.streams.add_stream("FINDINGS", "findings", max_msgs=1, discard="new")
        self.publish(self.RECORDS)
        monitor = self.launch("--findings", "findings", "--drain")
        monitor.wait_until(lambda: "findings" in monitor.errors, "a word on the full stream")
        monitor.kill()
        self.streams.call("STREAM.UPDATE.FINDINGS",
                          **{**self.streams.info("FINDINGS")["config"], "max_msgs": -1})
        self.drain("--findings", "findings", status=1)
        self.assertEqual([each.json()["line"] for each in self.stored("FINDINGS")], [2, 3, 6])


class Metrics(BrokerTest):
    def labels(self):
        """Those that every sample of the file has."""
        text = self.read("metrics.prom")
        for name in self.metrics():
            kind = "counter" if name.endswith("_total") else "gauge"
            self.assertIn(f"# TYPE {name} {kind}\n", text)
        [labels] = {re.fullmatch(r"\w+{(.*)} \d+", line)[1] for line in text.splitlines()
                    if not line.startswith("#")}
        return dict(re.findall(r'(\w+)="([^"]*)"', labels))

    def test_counters_cover_all_runs(self):
        self.serve()
        self.publish([*events("order ship pay ship"), b"{"])
        self.drain("--reuse-keys", status=1)
        self.publish([event("order", "b"), event("order", "c")])
        monitor = self.launch("--reuse-keys", "--metrics", "metrics.prom")
        self.assertEqual(self.wait_for_metrics(monitor, gtc_events_total=6, gtc_lag_events=0), {
            "gtc_events_total": 6, "gtc_violations_total": 1, "gtc_conversations_total": 3,
            "gtc_malformed_total": 1, "gtc_undecided_total": 0, "gtc_gaps_total": 0,
            "gtc_doubtful_total": 0, "gtc_disordered_total": 0, "gtc_open_conversations": 2,
            "gtc_lag_events": 0, "gtc_owner": 1})
        self.assertEqual(self.labels(),
                         {"protocol": "Orders", "stream": "EVENTS", "name": "Orders"})

    def test_lag_grows_while_the_monitor_is_held_up(self):
        self.serve()
        self.streams.add_stream("FINDINGS", "findings", max_msgs=1, discard="new")
        self.publish([b"filler"], "findings")
        self.publish(events("pay"))
        monitor = self.launch("--findings", "findings", "--metrics", "metrics.prom")
        monitor.wait_until(lambda: "findings" in monitor.errors, "a word on the full stream")
        self.publish(events("order pay ship"))
        self.wait_for_metrics(monitor, gtc_events_total=1, gtc_lag_events=3)
        self.streams.call("STREAM.PURGE.FINDINGS")
        self.wait_for_metrics(monitor, gtc_events_total=4, gtc_lag_events=0)

    def test_a_monitor_outlasts_trouble_with_the_file(self):
        self.serve()
        (self.folder / "counters").mkdir()
        monitor = self.launch("--gate", "ask", "--metrics", "counters/metrics.prom")
        self.wait_for_metrics(monitor, "counters/metrics.prom", gtc_owner=1)
        (self.folder / "counters").rename(self.folder / "moved")
        monitor.wait_until(lambda: "cannot write" in monitor.errors, "its note")
        self.assertEqual(self.request(monitor, event("order"))["kind"], "accepted")
        monitor.stop(0)

    def test_a_standby_has_only_gtc_owner(self):
        self.serve_partitions(2)
        self.publish([event("pay", "b"), event("pay", "a")])
        options = ("--partition", "1/2", "--name", "audit", "--lease", "1h")
        owner = self.launch(*options)
        owner.wait_for_finding(line=1)
        standby = self.launch(*options, "--metrics", "metrics.prom")
        self.assertEqual(self.wait_for_metrics(standby, gtc_owner=0), {"gtc_owner": 0})
        self.assertEqual(self.labels(), {"protocol": "Orders", "stream": "EVENTS", "name": "audit",
                                         "partition": "1"})
        owner.kill()
        self.wait_for_metrics(standby, gtc_owner=1, gtc_events_total=1, gtc_lag_events=0)

    def test_a_file(self):
        self.judge_as_file(events("order ship"), "--metrics", "metrics.prom")
        self.assertLessEqual({"gtc_events_total": 2, "gtc_violations_total": 1}.items(),
                             self.metrics().items())
        self.assertEqual(self.labels(), {"protocol": "Orders"})

    def test_doubtful_events(self):
        samples = ROOT / "samples/bspl"
        self.gtc("monitor", samples / "8_auction.splee", samples / "late_bid.jsonl",
                 "--metrics", "metrics.prom")
        self.assertEqual(self.metrics()["gtc_doubtful_total"], 1)

    def test_a_pipe_that_is_silent(self):
        process = self.start("monitor", "orders.gt", "--metrics", "metrics.prom")
        process.stdin.write(json_lines("order", "pay"))
        process.stdin.flush()
        wait_for(lambda: self.metrics().get("gtc_events_total") == 2, self.metrics)
        self.assertEqual(self.metrics()["gtc_open_conversations"], 1)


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
