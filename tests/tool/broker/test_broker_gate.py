"""`monitor --gate`: what it stores, and what it answers."""
import json
from concurrent.futures import ThreadPoolExecutor

from broker_harness import DEADLINE, NoResponders, OneStream, event, events, places
from harness import ROOT, without_ids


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

    def test_another_gate_on_the_stream_does_not_answer(self):
        self.write("lax.gt", "protocol Lax; message pay; main = pay*;")
        lax = self.launch("--gate", "lax", spec="lax.gt")
        strict = self.launch("--gate", "ask")
        self.assertEqual(self.request(lax, event("pay"), "lax")["kind"], "accepted")
        self.assertEqual({self.request(strict, event("pay"))["kind"] for _ in range(50)},
                         {"violation"})

    def test_a_long_subject_is_an_error_and_not_the_end(self):
        monitor = self.launch("--gate", "ask")
        self.assertIn("too long",
                      self.request(monitor, event("order"), "ask." + "k" * 4000)["message"])
        self.assertEqual(places([self.request(monitor, event("order"))]), [("accepted", 1)])

    def test_a_request_goes_to_no_other_stream(self):
        self.streams.add_stream("NARROW", "narrow.a.*")
        self.streams.add_stream("OTHER", "narrow.gate")
        monitor = self.launch("--gate", "ask", "--subject", "narrow.>", stream="NARROW")
        self.assertEqual(self.request(monitor, event("order"))["kind"], "error")
        self.assertEqual(self.stored("OTHER"), [])

    def test_the_stream_may_not_limit_each_subject(self):
        self.streams.add_stream("LATEST", "latest.*", max_msgs_per_subject=1)
        self.assert_refused("each subject", "--gate", "ask", stream="LATEST")
