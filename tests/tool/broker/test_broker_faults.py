"""`monitor --nats` when monitors and the server are killed, and data is lost or damaged.

The seeds fix the events and the order of the faults. Where each fault lands is up to the machine.
"""
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor

from broker_harness import HEAD, ORDERS, BrokerTest, OneStream, event, events, places
from harness import without_ids

# With a variable and both kinds of timer, so that a checkpoint has something of each to lose.
SHOP = """protocol Shop;
var items: int = 0;
message order; message add where items < 2 do items = items + 1; message pay; message ship;
timeout expired = 60s after order;
deadline ship within 20s after pay;
main = order : add* : (pay : ship + expired);
"""
# Only a closed connection hands a partition over, so a slow machine cannot fence an owner off.
BUSY = ("--checkpoint-every", "5ms", "--lease", "1h")


def shop_events(rng, count, malformed=0.02):
    """Overlapping conversations, a second apart, in which some events are late or out of turn."""
    plans, records = {}, []
    for second in range(count):
        if len(plans) < 8:
            plans[f"c{second}"] = ["order", *["add"] * rng.randrange(4), "pay", "ship"]
        key = rng.choice(list(plans))
        if rng.random() < malformed:
            records.append(b'{"label":')
        elif rng.random() < 0.1:
            records.append(event(rng.choice(("order", "pay", "ship", "refund")), key, time=second))
        else:
            records.append(event(plans[key].pop(0), key, time=second))
            if not plans[key]:
                del plans[key]
    return records


def batches(records, count):
    size = -(-len(records) // count)
    return [records[start:start + size] for start in range(0, len(records), size)]


def is_deadline(finding):
    return finding.get("reason") == "deadline"


def comparable(findings):
    """Puts the missed deadlines last, since a pause in a live log can bring one forward."""
    return sorted(findings, key=lambda each: is_deadline(each) and each["line"])


def verdicts(findings):
    """A file's deadline fires later than a stream's, and a note then says how long it has been."""
    return [{**each, "notes": each["notes"][-1:]} if is_deadline(each) else each
            for each in without_ids(findings)]


class Crashes(BrokerTest):
    def setUp(self):
        super().setUp()
        self.write("shop.gt", SHOP)

    def launch_shop(self, *arguments, **options):
        return self.launch(*BUSY, "--findings", "findings", *arguments, spec="shop.gt", **options)

    def serve_shop(self, partitions=None):
        if partitions:
            self.serve_partitions(partitions)
        else:
            self.serve()
        # Longer than any test, so that the server drops every repeat.
        self.streams.add_stream("FINDINGS", "findings", duplicate_window=3600 * 10**9)

    def kill(self, monitor):
        monitor.kill()
        self.assertEqual(monitor.process.returncode, -signal.SIGKILL, str(monitor))

    def catch_up(self, monitor):
        """Wait until it has judged every event. A malformed one serves as a marker."""
        self.publish([b"marker"])
        monitor.wait_for_finding(line=self.streams.info("EVENTS")["state"]["last_seq"])

    def assert_undisturbed(self, runs, *arguments):
        """A last run drains the stream. Returns the findings of all, without the repeats."""
        last = self.launch_shop("--drain", *arguments).finish(1)
        first_seen = {}
        for finding in (each for run in (*runs, last) for each in run.findings):
            self.assertEqual(first_seen.setdefault(finding["id"], finding), finding)
        undisturbed = self.drain("--fresh", *arguments, spec="shop.gt", status=1)
        self.assertEqual(comparable(first_seen.values()), comparable(undisturbed.findings))
        self.assertEqual(last.summary, undisturbed.summary)
        return undisturbed.findings

    def assert_published(self, findings):
        def by_id(finding):
            return finding["id"]
        self.assertEqual(sorted((each.json() for each in self.stored("FINDINGS")), key=by_id),
                         sorted(findings, key=by_id))

    def test_monitors_killed_at_random(self):
        for seed in (1, 2):
            with self.subTest(seed=seed):
                rng, runs = random.Random(seed), []
                records = shop_events(rng, 2400)
                self.serve_shop()
                for batch in batches(records, 12):
                    runs.append(monitor := self.launch_shop())
                    # The others die while they start, resume or claim the stream.
                    if rng.random() < 0.7:
                        self.publish(batch[:100])
                        monitor.wait_until(lambda: monitor.findings, "a finding")
                        batch = batch[100:]
                    self.publish(batch)
                    time.sleep(rng.uniform(0, 0.03))
                    self.kill(monitor)
                findings = self.assert_undisturbed(runs)
                self.assert_published(findings)
                expected = self.judge_as_file(records, spec="shop.gt").findings
                self.assertEqual(comparable(verdicts(findings)), comparable(verdicts(expected)))
                self.assertLessEqual({"unexpected", "unknown", "condition", "deadline"},
                                     {each.get("reason") for each in findings})

    def test_partitions_with_standbys_killed_at_random(self):
        rng = random.Random(3)
        self.serve_shop(partitions=2)
        options = [("--partition", f"{number}/2") for number in range(2)]
        # Each run waits as a standby until the one before it is killed.
        runs = [[self.launch_shop(*each)] for each in options]
        for number, batch in enumerate(batches(shop_events(rng, 2400), 8)):
            self.publish(batch[:200])
            line = runs[number % 2]
            owner = line[-1]
            owner.wait_until(lambda: owner.findings, "a finding")
            line.append(self.launch_shop(*options[number % 2]))
            line[-1].wait_for_standby()
            self.publish(batch[200:])
            time.sleep(rng.uniform(0, 0.01))
            self.kill(owner)
        for line in runs:
            self.kill(line[-1])
        self.assert_published([finding for line, each in zip(runs, options)
                               for finding in self.assert_undisturbed(line, *each)])

    def test_one_monitor_outlasts_restarts_of_the_server(self):
        rng = random.Random(4)
        self.serve_shop()
        monitor = self.launch_shop()
        for batch in batches(shop_events(rng, 1500), 3):
            self.catch_up(monitor)
            self.publish(batch)
            time.sleep(rng.uniform(0, 0.005))
            self.restart_server()
        self.catch_up(monitor)
        self.assert_published(self.assert_undisturbed([monitor.stop(1)]))

    def test_the_server_and_the_monitor_killed_together(self):
        rng, runs = random.Random(5), []
        self.serve_shop()
        for batch in batches(shop_events(rng, 1500), 5):
            runs.append(monitor := self.launch_shop())
            self.catch_up(monitor)
            self.publish(batch)
            time.sleep(rng.uniform(0, 0.01))
            self.server.kill()
            self.kill(monitor)
            self.restart_server()
        self.assert_published(self.assert_undisturbed(runs))

    def test_a_drain_waits_for_the_server(self):
        self.serve_shop()
        self.publish(event("pay", time=second) for second in range(2000))
        monitor = self.launch("--drain", *BUSY, spec="shop.gt", held=True)
        monitor.wait_for_held_output()
        self.restart_server()
        self.assertEqual(monitor.finish(1).totals(), (2000, 2000))
        self.assert_undisturbed([monitor])

    def test_an_interrupt_while_messages_pour_in(self):
        self.serve()
        self.publish([b"{"] * 30_000)

        def interrupt(number):
            monitor = self.launch("--drain", "--name", str(number), held=True)
            monitor.wait_for_held_output()
            return monitor.stop(130).summary["interrupted"]
        self.assertTrue(all(map(interrupt, range(60))))

    def test_an_interrupt_ends_the_wait_for_the_server(self):
        self.serve_shop()
        monitor = self.launch_shop()
        self.publish(shop_events(random.Random(6), 100))
        self.catch_up(monitor)
        self.server.kill()
        monitor.process.terminate()
        monitor.finish(1, 2)
        self.restart_server()
        self.assert_published(self.assert_undisturbed([monitor]))

    def test_the_gate_gives_undisturbed_verdicts(self):
        rng = random.Random(7)
        records = shop_events(rng, 300, malformed=0)
        self.serve_shop()
        answers, runs = [], []

        def agent(client, batch):
            for record in batch:
                answers.append(self.ask_patiently(client, record, f"request-{record['time']}"))

        with ThreadPoolExecutor(1) as pool:
            runs.append(self.launch_shop("--gate", "ask"))
            for number, batch in enumerate(batches(records, 6)):
                goal = len(answers) + rng.randrange(1, 25)
                asking = pool.submit(agent, self.new_client(), batch)
                runs[-1].wait_until(lambda: len(answers) >= goal, "answers")
                self.kill(runs[-1])
                runs.append(self.launch_shop("--gate", "ask"))
                asking.result()
                if number == 2:
                    self.ask_patiently(self.client, batch[-1], f"request-{batch[-1]['time']}")
                    self.restart_server()
        self.kill(runs[-1])
        self.assertEqual([each.json() for each in self.stored()], records)
        expected = self.judge_as_file(records, "--verdicts", spec="shop.gt").findings
        self.assertEqual(places(answers),
                         places(each for each in expected if each["kind"] != "incomplete"
                                and each.get("reason") != "deadline"))
        self.assert_published(self.assert_undisturbed(runs))


class OrderStream(OneStream):
    def publish_orders(self, first, last):
        """Events that are right whichever of them get lost. Each is named for its place."""
        self.publish(event("order", f"c{number}") for number in range(first, last + 1))


class Gaps(OrderStream):
    def gaps(self, monitor):
        return [(each["line"], each["last"]) for each in monitor.findings if each["kind"] == "gap"]

    def purge_before(self, sequence):
        self.streams.call("STREAM.PURGE.EVENTS", seq=sequence)

    def test_a_purged_range_is_reported_once_and_fails_every_later_run(self):
        self.streams.add_stream("FINDINGS", "findings")
        self.publish_orders(1, 3)
        self.drain()
        self.publish_orders(4, 10)
        self.purge_before(8)
        monitor = self.drain("--findings", "findings", status=2)
        self.assertEqual(without_ids(monitor.findings)[0],
                         {"kind": "gap", "file": "EVENTS", "line": 4, "last": 7})
        self.assertEqual(self.stored("FINDINGS")[0].json(), monitor.findings[0])
        self.assertEqual((monitor.totals(), monitor.summary["gaps"]), ((6, 0), 1))
        self.assertEqual(self.gaps(self.drain("--metrics", "metrics.prom", status=2)), [])
        self.assertEqual(self.metrics()["gtc_gaps_total"], 1)

    def test_a_violation_decides_the_status(self):
        self.publish(events("order pay"))
        self.purge_before(2)
        self.assertRegex(self.drain(form="text", status=1).output,
                         r"(?s)EVENTS:1: gap.*EVENTS:2: violation")

    def test_a_stream_that_was_emptied(self):
        self.publish_orders(1, 2)
        self.drain()
        self.publish_orders(3, 5)
        self.streams.call("STREAM.PURGE.EVENTS")
        self.assertEqual(self.gaps(self.drain(status=2)), [(3, 5)])
        self.publish_orders(6, 6)
        monitor = self.drain(status=2)
        self.assertEqual((self.gaps(monitor), monitor.totals()), ([], (3, 0)))

    def test_deleted_messages_in_the_middle_and_at_the_end(self):
        self.publish_orders(1, 7)
        for sequence in (2, 4, 5, 7):
            self.streams.call("STREAM.MSG.DELETE.EVENTS", seq=sequence)
        self.assertEqual(self.gaps(self.drain(status=2)), [(2, 2), (4, 5), (7, 7)])

    def test_messages_past_the_limits_of_the_stream(self):
        self.streams.add_stream("SHORT", "short", max_msgs=3)
        self.publish((event("order", f"c{number}") for number in range(8)), "short")
        self.assertEqual(self.gaps(self.drain(stream="SHORT", status=2)), [(1, 5)])

    def test_losing_what_was_judged_is_no_gap(self):
        self.publish(events("order pay"))
        self.drain()
        self.streams.call("STREAM.PURGE.EVENTS")
        self.publish(events("ship"))
        monitor = self.drain()
        self.assertEqual((monitor.findings, monitor.totals()), ([], (3, 0)))

    def test_start_anywhere_excuses_only_what_was_missing_at_first(self):
        self.publish_orders(1, 4)
        self.purge_before(3)
        self.assertEqual(self.gaps(self.drain("--start", "anywhere")), [])
        self.publish_orders(5, 7)
        self.purge_before(7)
        self.assertEqual(self.gaps(self.drain("--start", "anywhere", status=2)), [(5, 6)])

    def test_start_anywhere_excuses_nothing_after_a_first_run_that_was_killed(self):
        monitor = self.launch("--start", "anywhere", "--checkpoint-every", "1h",
                              "--metrics", "metrics.prom")
        self.wait_for_metrics(monitor, gtc_owner=1)
        monitor.kill()
        self.publish_orders(1, 3)
        self.purge_before(3)
        second = self.launch("--start", "anywhere")
        self.assertEqual(second.wait_for_finding(kind="gap", line=1)["last"], 2)

    def test_with_subject_a_purge_is_a_gap_but_the_messages_of_others_are_not(self):
        self.publish([event("order", "b"), event("order"), event("pay", "b"), event("pay")])
        self.assertEqual(self.gaps(self.drain("--subject", "events.a")), [])
        self.publish([event("ship", "b"), event("order", "c"), event("ship")])
        self.purge_before(7)
        self.assertEqual(self.gaps(self.drain("--subject", "events.a", status=2)), [(5, 6)])

    def test_a_purge_while_the_monitor_is_cut_off(self):
        self.publish(events("order ship"))
        monitor = self.launch("--lease", "1h")
        monitor.wait_for_finding(line=2)
        monitor.process.send_signal(signal.SIGSTOP)
        self.restart_server()
        self.publish_orders(3, 6)
        self.purge_before(6)
        monitor.process.send_signal(signal.SIGCONT)
        self.publish(events("ship"))
        monitor.wait_for_finding(line=7)
        self.assertEqual(self.gaps(monitor), [(3, 5)])
        self.assertEqual(monitor.stop(1).totals(), (4, 2))

    def test_a_deleted_last_message_does_not_hide_those_before_it(self):
        self.publish_orders(1, 1)
        monitor = self.launch("--subject", "events.*", "--trace", "--lease", "1h")
        monitor.wait_for_finding(line=1)
        monitor.process.send_signal(signal.SIGSTOP)
        for name in self.streams.call("CONSUMER.NAMES.EVENTS")["consumers"]:
            self.streams.call(f"CONSUMER.DELETE.EVENTS.{name}")
        self.publish_orders(2, 5)
        self.streams.call("STREAM.MSG.DELETE.EVENTS", seq=5)
        monitor.process.send_signal(signal.SIGCONT)
        monitor.wait_for_finding(line=4)
        self.assertEqual(monitor.stop(0).totals(), (4, 0))

    def test_with_subject_what_a_burst_pushes_out_is_in_a_gap(self):
        self.streams.add_stream("SMALL", "small.*", max_msgs=20)
        monitor = self.launch("--subject", "small.a", "--trace", stream="SMALL")
        for burst in range(1, 21):
            self.publish(events("pay " * 100), "small.a")
            monitor.wait_for_finding(line=100 * burst)
        self.assertEqual([line for each in monitor.stop(1).findings
                          for line in range(each["line"], each.get("last", each["line"]) + 1)],
                         list(range(1, 2001)))


class Errors(OrderStream):
    def setUp(self):
        super().setUp()
        self.publish(events("order pay"))
        self.drain()
        self.publish(events("ship"))

    def put(self, key, value):
        self.streams.append([(f"$KV.gtc.{key}", value)])

    def assert_still_resumes(self):
        # Only the checkpoint now knows of the first two events.
        self.streams.call("STREAM.PURGE.EVENTS", seq=3)
        self.assertEqual(self.drain("--require-end").totals(), (3, 0))

    def test_an_unreachable_server(self):
        url = self.dead_url()
        for arguments in ((), ("--drain",)):
            self.assert_refused(url.removeprefix("nats://"), *arguments, url=url)

    def test_a_missing_stream_is_not_made_and_nor_is_the_bucket(self):
        self.serve()
        self.assert_refused("ABSENT", stream="ABSENT")
        self.assertEqual(self.streams.call("STREAM.NAMES")["streams"], ["EVENTS"])

    def test_a_deleted_or_replaced_stream(self):
        self.streams.call("STREAM.DELETE.EVENTS")
        self.assert_refused("EVENTS")
        self.streams.add_stream("EVENTS", "events.*")
        self.assert_refused("replaced|another stream|--fresh")
        # Now the sequence numbers alone would fit.
        self.publish_orders(1, 5)
        self.assert_refused("replaced|another stream|--fresh")
        self.assertEqual(self.drain("--fresh").totals(), (5, 0))

    def test_a_stream_that_is_replaced_under_a_running_monitor(self):
        self.publish(events("ship"))
        monitor = self.launch("--lease", "1h")
        monitor.wait_for_finding(line=4)
        monitor.process.send_signal(signal.SIGSTOP)
        self.streams.call("STREAM.DELETE.EVENTS")
        self.streams.add_stream("EVENTS", "events.*")
        self.publish([event("pay", "new")] * 8)
        monitor.process.send_signal(signal.SIGCONT)
        self.assertRegex(monitor.finish(2).errors, "error.*EVENTS")
        self.assertEqual(places(monitor.findings), [("violation", 4)])

    def test_a_bucket_that_is_deleted_under_a_running_monitor(self):
        monitor = self.launch("--gate", "ask", "--checkpoint-every", "10ms")
        self.request(monitor, event("order"))
        self.streams.call("STREAM.DELETE.KV_gtc")
        self.publish(events("pay"))
        self.assertIn("has been deleted", monitor.finish(2).errors)

    def test_a_damaged_checkpoint(self):
        rng, sound = random.Random(8), self.pieces()
        self.assertTrue(sound)

        def flip(piece):
            place = rng.randrange(len(piece))
            return piece[:place] + bytes([piece[place] ^ 1 << rng.randrange(8)]) + piece[place + 1:]

        for damage in (flip, flip, flip, lambda piece: piece[:-1], lambda piece: piece + b"\0",
                       lambda piece: b"", lambda piece: rng.randbytes(len(piece))):
            for key, piece in sound.items():
                self.put(key, damage(piece))
            self.assert_refused("checkpoint")
        for key, piece in sound.items():
            self.put(key, piece)
        self.assert_still_resumes()

    def test_a_missing_piece(self):
        self.streams.call("STREAM.PURGE.KV_gtc", filter="$KV.gtc.EVENTS.Orders.all.piece.>")
        self.assert_refused("checkpoint")
        self.assertEqual(self.drain("--fresh").totals(), (3, 0))

    def test_a_damaged_head(self):
        sound = self.checkpoints()[HEAD]
        for head in (sound[:len(sound) // 2], b"{}", b"[1]", b"\xff\x00"):
            self.put(HEAD, head)
            self.assert_refused("checkpoint|head")
        self.put(HEAD, sound)
        self.assert_still_resumes()

    def test_fresh_replaces_a_damaged_head(self):
        self.put(HEAD, b"\xff\x00")
        self.assertEqual(self.drain("--fresh").totals(), (3, 0))

    def test_the_checkpoint_of_another_stream(self):
        self.streams.add_stream("OTHER", "other.*")
        self.publish(events("order pay ship"), "other.a")
        for key, value in self.checkpoints().items():
            self.put(key.replace("EVENTS", "OTHER"), value)
        self.assert_refused("checkpoint", stream="OTHER")

    def test_the_checkpoint_of_another_protocol(self):
        other = self.write("other.gt", ORDERS.replace("Orders", "Other").replace(" : ", " | "))
        self.assert_refused("checkpoint", "--name", "Orders", spec=other)
        self.assert_still_resumes()


class MalformedEvents(OrderStream):
    RECORDS = [b"", b" \n", b"order", b"{", b'{"label":"order', b"[]", b"null", b"{}",
               b'{"label":"\xff"}', b"\0\1\2", b'{"label":"order"} {"label":"pay"}',
               b'{"label":"order"}\n{"label":"pay"}', b"[" * 100_000, b"x" * 1_000_000]

    def test_each_is_reported_and_costs_no_other(self):
        self.streams.add_stream("FINDINGS", "findings")
        for number, record in enumerate(self.RECORDS):
            self.publish([record, *events("order pay ship", f"c{number}")])
        monitor = self.drain("--findings", "findings", status=2)
        count = len(self.RECORDS)
        self.assertEqual(places(monitor.findings),
                         [("malformed", 4 * number + 1) for number in range(count)])
        self.assertEqual((monitor.totals(), monitor.summary["malformed"]), ((3 * count, 0), count))
        self.assertEqual(len(self.stored("FINDINGS")), count)
        self.assertEqual(self.drain(status=2).findings, [])

    def test_a_report_in_text_does_not_tire_of_them(self):
        self.publish([b"{"] * 150)
        self.assertEqual(self.drain(form="text", status=2).output.count("malformed:"), 150)

    def test_the_gate_answers_each(self):
        monitor = self.launch("--gate", "ask")
        self.assertEqual([self.request(monitor, each)["kind"] for each in self.RECORDS],
                         ["malformed"] * len(self.RECORDS))
        self.assertEqual(self.request(monitor, event("order"))["kind"], "accepted")

    def test_a_finding_too_large_for_the_server_does_not_stall(self):
        self.streams.add_stream("FINDINGS", "findings")
        self.publish([event("x" * 1_048_500), event("pay")])
        self.assertEqual(self.drain("--findings", "findings", status=1).totals(), (2, 2))
        self.assertEqual(places(each.json() for each in self.stored("FINDINGS"))[:2],
                         [("violation", 1), ("violation", 2)])
