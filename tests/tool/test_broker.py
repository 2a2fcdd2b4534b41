"""`monitor --nats` as docs/operations.md describes it. test_broker_faults.py has the faults."""
import json
import os
import re
import signal
import ssl
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from broker_credentials import Operator, creds_file, make_certificate
from broker_harness import (HEAD, ORDERS, PATIENCE, BrokerTest, NoResponders, event, events, places,
                            wait_for, without_ids)
from harness import ROOT, json_lines

WAIT = ("protocol Wait; message ask; message reply; timeout late = 100ms after ask;\n"
        "main = ask : (reply + late);\n")
DEADLINE = ("protocol Deadline; message ask; message reply;\n"
            "deadline reply within 100ms after ask; main = (ask : reply)*;\n")


class OneStream(BrokerTest):
    def setUp(self):
        super().setUp()
        self.serve()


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

    def test_an_empty_stream_is_no_error(self):
        self.assertEqual(self.drain().totals(), (0, 0))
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


class Partitions(BrokerTest):
    RECORDS = [event(label, f"c{number}") for label in ("order", "ship", "pay", "ship")
               for number in range(12)]

    def test_together_they_find_what_one_monitor_does(self):
        self.serve_partitions(3)
        self.publish(self.RECORDS)
        monitors = [self.launch("--drain", "--partition", f"{number}/3") for number in range(3)]
        subjects = [each.subject for each in self.stored()]
        for number, monitor in enumerate(monitors):
            monitor.finish(1)
            self.assertEqual({subjects[each["line"] - 1].split(".")[1]
                              for each in monitor.findings}, {str(number)})
            self.assertIn(f"EVENTS.Orders.{number}.head", self.checkpoints())
        findings = sorted((each for monitor in monitors for each in monitor.findings),
                          key=lambda each: each["line"])
        self.assertEqual(without_ids(findings),
                         without_ids(self.judge_as_file(self.RECORDS).findings))
        self.assertEqual(len({each["id"] for each in findings}), 12)
        self.assertEqual(sum(each.summary["events"] for each in monitors), 48)

    def test_the_number_is_at_the_first_wildcard_of_subject(self):
        self.serve(subject="events.>")
        for subject in ("events.eu.0.a", "events.us.1.a", "events.eu.1.a"):
            self.publish([event("pay")], subject)
        monitor = self.drain("--partition", "1/2", "--subject", "events.eu.*.*", status=1)
        self.assertEqual((places(monitor.findings)[0], monitor.totals()),
                         (("violation", 3), (1, 1)))

    def test_the_place_of_the_number_can_be_marked(self):
        self.serve(subject="events.*.*")
        self.publish([event("pay")], "events.a.1")
        self.publish([event("pay")], "events.b.0")
        self.assert_refused("partition", "--partition", "1/2")
        monitor = self.drain("--partition", "1/2", "--subject", "events.*.{partition}", status=1)
        self.assertEqual((places(monitor.findings)[0], monitor.totals()),
                         (("violation", 1), (1, 1)))

    def test_too_few_partitions_are_refused(self):
        self.serve_partitions(3)
        for number in range(9):
            self.publish([event("order", f"c{number}")], f"events.{number % 3}.c{number}")
        self.assert_refused("partition", "--partition", "0/2")

    def test_one_stray_message_gets_only_a_note(self):
        self.serve_partitions(1)
        self.publish(self.RECORDS)
        self.publish([event("order", "z")], "events.stray.z")
        monitor = self.drain("--partition", "0/1", status=1)
        self.assertEqual(monitor.totals(), (48, 12))
        self.assertIn("events.stray.z", monitor.errors)

    def test_a_subject_without_a_wildcard_has_no_partitions(self):
        self.serve(subject="events")
        self.assert_refused("partition", "--partition", "0/2")


class Ownership(OneStream):
    def start_owner(self, *arguments):
        self.publish(events("order ship"))
        owner = self.launch(*arguments)
        owner.wait_for_finding(line=2)
        return owner

    def start_standby(self, *arguments):
        standby = self.launch(*arguments)
        standby.wait_for_standby()
        return standby

    def test_a_second_monitor_cannot_drain(self):
        owner = self.start_owner()
        for arguments in ((), ("--fresh",)):
            second = self.drain(*arguments, status=2)
            self.assertRegex(second.errors, "error.*own")
            self.assertEqual(second.findings, [])
        self.publish(events("ship"))
        owner.wait_for_finding(line=3)
        self.assertEqual(owner.stop(1).totals(), (3, 2))

    def test_a_standby_does_not_wait_for_the_lease_of_an_owner_that_is_gone(self):
        for end in (lambda owner: owner.kill(), lambda owner: owner.stop(1)):
            self.serve()
            owner = self.start_owner("--lease", "1h")
            standby = self.start_standby("--lease", "1h")
            self.publish(events("ship"))
            owner.wait_for_finding(line=3)
            self.assertEqual(standby.findings, [])
            end(owner)
            self.publish(events("pay pay"))
            standby.wait_for_finding(line=5)
            self.assertEqual(standby.stop(1).totals(), (5, 3))

    def test_only_one_of_several_standbys_takes_over(self):
        owner = self.start_owner("--lease", "1h")
        standbys = [self.start_standby("--lease", "1h") for _ in range(3)]
        owner.stop(1)
        self.publish(events("ship"))
        [heir] = wait_for(lambda: [each for each in standbys if each.findings], lambda: "an heir")
        self.publish(events("ship"))
        heir.wait_for_finding(line=4)
        self.assertEqual([each for each in standbys if each.findings], [heir])
        self.assertEqual([each.process.poll() for each in standbys], [None] * 3)

    def test_an_owner_without_events_keeps_its_partition(self):
        owner = self.start_owner("--lease", "2s")
        standby = self.start_standby("--lease", "2s")
        time.sleep(3)
        self.publish(events("ship"))
        owner.wait_for_finding(line=3)
        self.assertEqual(standby.findings, [])

    def test_an_owner_that_slept_through_its_lease_is_fenced_off(self):
        options = ("--lease", "300ms", "--checkpoint-every", "20ms")
        owner = self.start_owner(*options)
        owner.process.send_signal(signal.SIGSTOP)
        standby = self.start_standby(*options)
        self.publish(events("pay pay"))
        standby.wait_for_finding(line=4)
        standby.stop(1)
        committed = self.checkpoints()
        self.publish(events("ship"))
        owner.process.send_signal(signal.SIGCONT)
        self.assertRegex(owner.finish(2).errors, "error.*(own|taken over|took over)")
        self.assertLessEqual(committed.items(), self.checkpoints().items())
        last = self.drain(status=1)
        self.assertEqual((last.findings, last.totals()), ([], (5, 2)))


class Gate(OneStream):
    def test_answers_are_those_of_verdicts(self):
        records = [*events("order ship noise"), b"{", *events("pay ship")]
        monitor = self.launch("--gate", "ask", "--ignore-unknown")
        answers = [self.request(monitor, each) for each in records]
        self.assertEqual([each["kind"] for each in answers],
                         "accepted violation skipped malformed accepted accepted".split())
        expected = self.judge_as_file(records, "--verdicts", "--ignore-unknown")
        self.assertEqual(without_ids(answers), without_ids(expected.findings))
        self.assertEqual(monitor.stop(1).totals(), (4, 1))
        self.assertEqual(places(monitor.findings), [("violation", 2), ("malformed", 4)])

    def test_the_stream_records_what_was_asked_and_may_get_events_directly(self):
        monitor = self.launch("--gate", "ask", form="text")
        self.assertEqual(self.request(monitor, event("pay"), "ask.a")["kind"], "violation")
        self.publish(events("order"))
        self.assertEqual(places([self.request(monitor, event("pay"))]), [("accepted", 3)])
        self.assertEqual([(each.subject, each.json()["label"]) for each in self.stored()],
                         [("events.a", "pay"), ("events.a", "order"), ("events.gate", "pay")])

    def test_an_answer_holds_after_gtc_and_the_server_are_killed(self):
        options = ("--gate", "ask", "--checkpoint-every", "1h", "--lease", "1h")
        monitor = self.launch(*options)
        self.assertEqual(self.request(monitor, event("order"))["kind"], "accepted")
        monitor.kill()
        self.restart_server()
        monitor = self.launch(*options)
        self.assertEqual(places(self.request(monitor, each) for each in events("order pay")),
                         [("violation", 2), ("accepted", 3)])

    def test_a_repeated_request_is_stored_once_and_gets_its_first_verdict(self):
        monitor = self.launch("--gate", "ask")
        # By the end, each would get the opposite verdict if it were judged again.
        requests = {"early": event("pay"), "first": event("order")}
        answers = {name: self.request(monitor, each, request_id=name)
                   for name, each in requests.items()}
        self.assertEqual(places(answers.values()), [("violation", 1), ("accepted", 2)])
        self.assertFalse(any("duplicate" in each for each in answers.values()))
        # The same run, one that replays the stream, and one that has only the checkpoint.
        for end in (lambda: monitor.kill(), lambda: monitor.stop(1), lambda: monitor.stop(1)):
            for name, each in requests.items():
                again = self.request(monitor, each, request_id=name)
                self.assertIs(again.pop("duplicate"), True)
                self.assertEqual(again, answers[name] if name == "early"
                                 else {"kind": "accepted", "file": "EVENTS", "line": 2})
            end()
            monitor = self.launch("--gate", "ask")
        self.assertEqual(len(self.stored()), 2)

    def test_a_refusal_that_is_forgotten_does_not_become_an_acceptance(self):
        monitor = self.launch("--gate", "ask", form="text")
        for name in ("forgotten", "remembered"):
            self.request(monitor, event("pay"), request_id=name)
        self.publish([event("pay")] * 9999)
        self.assertEqual(self.request(monitor, event("order"))["line"], 10_002)
        self.assertEqual(places([self.request(monitor, event("pay"), request_id="remembered")]),
                         [("violation", 2)])
        self.assertEqual(self.request(monitor, event("pay"), request_id="forgotten")["kind"],
                         "error")

    def test_an_id_does_not_get_another_event_accepted(self):
        monitor = self.launch("--gate", "ask")
        self.assertEqual([self.request(monitor, each, request_id="same")["kind"]
                          for each in events("order ship")], ["accepted", "error"])

    def test_of_agents_that_race_exactly_one_wins(self):
        monitor = self.launch("--gate", "ask")
        self.request(monitor, event("order"))

        def agent(number, client):
            return [client.request("ask", json.dumps(event("order", f"c{key}", by=number)).encode())
                    .json() for key in range(30)]

        with ThreadPoolExecutor(4) as pool:
            answers = list(pool.map(agent, range(4), [self.new_client() for _ in range(4)]))
        stored = [each.json() for each in self.stored()]
        for key, rivals in enumerate(zip(*answers)):
            self.assertEqual([stored[each["line"] - 1] for each in rivals],
                             [event("order", f"c{key}", by=number) for number in range(4)])
            self.assertEqual([each["kind"] for each in sorted(rivals, key=lambda one: one["line"])],
                             ["accepted"] + ["violation"] * 3)

    def test_an_event_that_cannot_be_stored_is_an_error_and_is_not_judged(self):
        self.streams.call("STREAM.UPDATE.EVENTS",
                          **{**self.streams.info("EVENTS")["config"], "max_msg_size": 200})
        monitor = self.launch("--gate", "ask")
        answer = self.request(monitor, event("order", padding="x" * 300))
        self.assertEqual(answer["kind"], "error")
        self.assertTrue(answer["message"])
        self.assertEqual(places([self.request(monitor, event("order"))]), [("accepted", 1)])

    def test_a_missed_deadline_is_no_answer(self):
        monitor = self.launch("--gate", "ask", spec=self.write("deadline.gt", DEADLINE))
        self.request(monitor, event("ask", time=0))
        self.assertEqual(places([self.request(monitor, event("reply", time=5))]), [("accepted", 2)])
        monitor.wait_for_finding(reason="deadline", line=1)

    def test_bspl(self):
        monitor = self.launch("--gate", "ask", spec=str(ROOT / "samples/bspl/8_auction.splee"))
        records = (ROOT / "samples/bspl/outsider.jsonl").read_bytes().splitlines()
        self.assertEqual([self.request(monitor, each)["kind"] for each in records],
                         ["accepted"] * 3 + ["violation", "accepted"])

    def test_a_standby_stores_nothing(self):
        owner = self.launch("--gate", "ask", "--lease", "1h")
        self.request(owner, event("order"))
        self.launch("--gate", "ask", "--lease", "1h").wait_for_standby()
        self.assertEqual(places(self.request(owner, each) for each in events("pay ship")),
                         [("accepted", 2), ("accepted", 3)])
        self.assertEqual(len(self.stored()), 3)

    def test_each_wildcard_becomes_gate(self):
        self.serve(subject="events.*.*")
        monitor = self.launch("--gate", "ask")
        self.request(monitor, event("order"))
        self.request(monitor, event("pay"), "ask.0.c7")
        self.assertEqual([each.subject for each in self.stored()],
                         ["events.gate.gate", "events.0.c7"])

    def test_each_partition_answers_for_its_own_keys(self):
        self.serve_partitions(2)
        first = self.launch("--gate", "ask", "--partition", "0/2")
        self.assertEqual(self.request(first, event("order", "a"), "ask.a")["kind"], "accepted")
        for subject in ("ask.b", "ask"):
            with self.assertRaises(NoResponders):
                self.client.request(subject, json.dumps(event("order", "b")).encode())
        second = self.launch("--gate", "ask", "--partition", "1/2")
        self.assertEqual(self.request(second, event("pay", "b"), "ask.b")["kind"], "violation")
        self.assertEqual([each.subject for each in self.stored()], ["events.0.a", "events.1.b"])
        self.assertEqual((first.stop(0).totals(), second.stop(1).totals()), ((1, 0), (1, 1)))

    def test_the_stream_must_be_on_disk(self):
        self.streams.add_stream("VOLATILE", "volatile.*", storage="memory")
        self.assert_refused("disk|memory", "--gate", "ask", stream="VOLATILE")

    def test_no_stream_may_store_the_requests(self):
        self.streams.add_stream("REQUESTS", "ask.*")
        self.assert_refused("REQUESTS", "--gate", "ask")
        self.assert_refused("EVENTS", "--gate", "events")


class Credentials(BrokerTest):
    SECRET, WRONG = "0pen-sesame", "0pen-barley"

    def url_with(self, login):
        return self.server.url.replace("//", f"//{login}@")

    def assert_no_secret(self, monitor, *secrets):
        kept = [*self.checkpoints().values(), *(each.data for each in self.stored("FINDINGS")),
                *(path.read_bytes() for path in self.folder.glob("*.prom"))]
        for secret in (self.SECRET, self.WRONG, "aladdin", *secrets):
            self.assertNotIn(secret, monitor.output + monitor.errors)
            self.assertNotIn(secret.encode(), b"".join(kept))

    def prepare(self, configuration, **access):
        self.serve(configuration, **access)
        self.streams.add_stream("FINDINGS", "findings")
        self.publish(events("order ship"))

    def assert_admitted(self, *arguments, secrets=(), **options):
        monitor = self.drain("--fresh", "--findings", "findings", "--metrics", "metrics.prom",
                             *arguments, status=1, **options)
        self.assertEqual(monitor.totals(), (2, 1))
        self.assert_no_secret(monitor, *secrets)

    def assert_turned_away(self, words, *arguments, secrets=(), **options):
        self.assert_no_secret(self.assert_refused(words, "--drain", *arguments, **options),
                              *secrets)

    def test_user_and_password(self):
        self.prepare(f'authorization {{ user: aladdin, password: "{self.SECRET}" }}',
                     login={"user": "aladdin", "pass": self.SECRET})
        self.assert_admitted(environment={"NATS_USER": "aladdin", "NATS_PASSWORD": self.SECRET})
        self.assert_admitted(url=self.url_with(f"aladdin:{self.SECRET}"))
        self.assert_turned_away("auth")
        self.assert_turned_away("auth", url=self.url_with(f"aladdin:{self.WRONG}"))
        self.assert_turned_away("auth",
                                environment={"NATS_USER": "aladdin", "NATS_PASSWORD": self.WRONG})

    def test_token(self):
        self.prepare(f'authorization {{ token: "{self.SECRET}" }}',
                     login={"auth_token": self.SECRET})
        self.assert_admitted(environment={"NATS_TOKEN": self.SECRET})
        self.assert_admitted(url=self.url_with(self.SECRET))
        self.assert_turned_away("auth", environment={"NATS_TOKEN": self.WRONG})
        self.assert_turned_away("auth", url=self.url_with(self.WRONG))

    def test_a_url_is_printed_without_its_login(self):
        self.prepare("")
        addresses = [self.dead_url().removeprefix("nats://") for _ in range(2)]
        urls = [f"nats://aladdin:{self.SECRET}@{each}" for each in addresses]
        for url in (urls[0], ",".join(urls), urls[0].removeprefix("nats://")):
            self.assert_turned_away(addresses[0], url=url)

    def test_a_creds_file(self):
        operator = Operator(self.folder)
        # The test's own client cannot sign, which a bearer need not.
        bearer, other_seed = operator.new_user("bearer", bearer_token=True)
        self.prepare(operator.configuration, login={"jwt": bearer})
        jwt, seed = operator.new_user("monitor")
        secrets = (jwt, seed, other_seed)
        self.assert_admitted("--nats-creds", self.write("good.creds", creds_file(jwt, seed)),
                             secrets=secrets)
        self.assert_turned_away("auth", "--nats-creds",
                                self.write("bad.creds", creds_file(jwt, other_seed)),
                                secrets=secrets)
        self.assert_turned_away("missing.creds", "--nats-creds", "missing.creds")

    def test_the_documented_permissions_are_enough(self):
        permissions = {
            "publish": ["$JS.API.>", "$JS.FC.>", "$KV.gtc.>", "_INBOX.>", "findings", "events.*"],
            "subscribe": ["_INBOX.>", "ask", "ask.*"]}
        users = [{"user": "admin", "password": "admin"},
                 {"user": "aladdin", "password": self.SECRET, "permissions": permissions}]
        self.prepare(f"authorization: {json.dumps({'users': users})}",
                     login={"user": "admin", "pass": "admin"})
        options = ("--gate", "ask", "--findings", "findings", "--lease", "1h")
        url = self.url_with(f"aladdin:{self.SECRET}")
        owner = self.launch(*options, url=url)
        self.assertEqual(self.request(owner, event("pay"))["kind"], "accepted")
        standby = self.launch(*options, url=url)
        standby.wait_for_standby()
        owner.kill()
        self.assertEqual(self.ask_patiently(self.client, event("pay"), "again")["kind"],
                         "violation")
        self.assertEqual(standby.stop(1).totals(), (4, 2))
        self.assertEqual([each.json()["line"] for each in self.stored("FINDINGS")], [2, 4])
        self.assertNotRegex(owner.errors + standby.errors, "(?i)permission")

    def prepare_tls(self, wants_certificate=False, **names):
        for authority in ("ca", "stranger"):
            make_certificate(self.folder, authority)
        make_certificate(self.folder, "server", "ca", **names)
        make_certificate(self.folder, "client", "ca")
        context = ssl.create_default_context(cafile=self.folder / "ca.pem")
        context.check_hostname = not names
        context.load_cert_chain(self.folder / "client.pem", self.folder / "client.key")
        settings = {"cert_file": str(self.folder / "server.pem"), "timeout": PATIENCE,
                    "key_file": str(self.folder / "server.key"),
                    "ca_file": str(self.folder / "ca.pem"), "verify": wants_certificate}
        self.prepare(f"tls: {json.dumps(settings)}", tls=context)

    def test_tls(self):
        self.prepare_tls()
        url = self.server.url.replace("nats:", "tls:")
        # OpenSSL takes this for the system's authorities.
        trusting = {"SSL_CERT_FILE": str(self.folder / "ca.pem")}
        self.assert_admitted("--nats-ca", "ca.pem")
        self.assert_admitted(url=url, environment=trusting)
        self.assert_turned_away("TLS|SSL|certificate", url=url)
        self.assert_turned_away("TLS|SSL|certificate")
        self.assert_turned_away("TLS|SSL|certificate", "--nats-ca", "stranger.pem")
        self.assert_admitted("--nats-ca", "stranger.pem", environment=trusting)
        self.assert_turned_away("missing.pem", "--nats-ca", "missing.pem")

    def test_a_certificate_for_another_host_is_refused(self):
        self.prepare_tls(hosts="DNS:elsewhere.invalid")
        self.assert_turned_away("TLS|SSL|certificate", "--nats-ca", "ca.pem")

    def test_a_client_certificate(self):
        self.prepare_tls(wants_certificate=True)
        key = self.read("client.key").splitlines()[1:2]
        options = ("--nats-ca", "ca.pem", "--nats-cert", "client.pem")
        self.assert_admitted(*options, "--nats-key", "client.key", secrets=key)
        self.assert_turned_away("key", *options, "--nats-key", "stranger.key")
        self.assert_turned_away("--nats-key", *options)
        self.assert_turned_away("TLS|SSL|certificate|connect", "--nats-ca", "ca.pem")

    def test_tls_is_not_dropped_for_a_server_without_it(self):
        self.prepare("")
        make_certificate(self.folder, "ca")
        for arguments in (("--nats-ca", "ca.pem"),
                          ("--nats-cert", "ca.pem", "--nats-key", "ca.key")):
            self.assert_turned_away("TLS|SSL|secure", *arguments)
        self.assert_turned_away("TLS|SSL|secure", url=self.server.url.replace("nats:", "tls:"))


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
            "gtc_open_conversations": 2, "gtc_lag_events": 0, "gtc_owner": 1})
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

    def start_sample(self):
        """In a process group and a temporary folder of its own, to see what it leaves behind."""
        (self.folder / "tmp").mkdir()
        process = subprocess.Popen(
            [sys.executable, "-B", ROOT / "samples/broker/run"], start_new_session=True, text=True,
            env={**os.environ, "TMPDIR": str(self.folder / "tmp")}, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE)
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

    def test_ctrl_c(self):
        process = self.start_sample()
        self.assertIn("item", process.stdout.readline())
        os.killpg(process.pid, signal.SIGINT)
        _, errors = process.communicate(timeout=PATIENCE)
        self.assertEqual(errors, "")
        self.assertIn(process.returncode, (130, 0))  # it may have been quicker than the signal
        self.assert_nothing_is_left(process)
