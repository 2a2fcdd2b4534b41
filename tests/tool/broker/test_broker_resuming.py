"""`monitor --nats`: the checkpoints that it keeps in the broker."""
import os
import signal

from broker_harness import HEAD, ORDERS, BrokerTest, OneStream, event, events, places
from harness import ROOT, without_ids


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

    def test_bspl_with_idle_and_reused_keys(self):
        spec = str(ROOT / "samples/bspl/1_quote.bspl")
        options = ("--idle", "10s", "--reuse-keys")
        records = [{"label": label, "ID": key, "item": item, "price": 1, "time": time}
                   for label, key, item, time in (
                       ("request", 1, "fig", 0), ("request", 2, "fig", 1), ("quote", 2, "fig", 2),
                       ("request", 2, "nut", 3), ("quote", 2, "nut", 12), ("quote", 2, "fig", 13))]
        self.publish(records[:3])
        self.drain(*options, spec=spec)
        self.publish(records[3:])
        found = self.drain(*options, spec=spec, status=1).findings
        self.assertCountEqual(places(found), [("idle", 1), ("incomplete", 1), ("violation", 6)])


class Cluster(BrokerTest):
    def test_the_bucket_has_as_many_replicas_as_the_stream(self):
        first, second, third = self.serve_cluster(event("order"))
        self.publish(events("pay"))
        self.drain(url=f"{first.url},{second.url}")
        self.assertEqual(self.streams.info("KV_gtc")["config"]["num_replicas"], 3)
        self.publish(events("ship"))
        monitor = self.drain(url=third.url)
        self.assertEqual((monitor.findings, monitor.totals()), ([], (3, 0)))
