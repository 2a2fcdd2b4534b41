"""`monitor --nats`: published findings, and metrics."""
import re
from unittest.mock import ANY

from broker_harness import BrokerTest, OneStream, event, events, places, wait_for
from harness import ROOT, json_lines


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
                    if not line.startswith(("#", "gtc_violations_by_reason"))}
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
            "gtc_lag_events": 0, "gtc_owner": 1, "gtc_duplicates_total": 0,
            "gtc_violations_by_reason_total": ANY})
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
