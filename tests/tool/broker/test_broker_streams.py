"""`monitor --nats` on streams that rename, copy or remove messages.

Server 2.9 ignores the settings of later versions. So the tests build a stream that holds what a
later server would have stored, and put those settings into the server's answers about it.
"""
import json
import threading

from broker_harness import (DEADLINE, BrokerTest, JetStream, encoded, event, events, places,
                            wait_for)

BY_KEY = {"src": "events.*", "dest": "events.{{ Partition(2, 1) }}.{{wildcard(1)}}"}


class StreamTest(BrokerTest):
    def setUp(self):
        super().setUp()
        # For a stream's name, the settings to show, and the other members of the answer.
        self.settings, self.members = {}, {}
        self.serve('mappings { "$JS.API.STREAM.INFO.*": "shown.$1" }', "unused")
        self.streams.call("STREAM.DELETE.EVENTS")
        client = self.new_client()
        requests = client.subscribe("shown.*")
        client.flush()
        thread = threading.Thread(target=self.answer, args=(client, requests))
        thread.start()
        self.addCleanup(thread.join)
        self.addCleanup(self.server.kill)

    def answer(self, client, requests):
        """Answers for `STREAM.INFO` from the server's list of streams, until the server is gone."""
        try:
            while True:
                request = client.receive(requests, timeout=3600)
                name = request.subject.partition(".")[2]
                info = {"error": {"code": 404, "err_code": 10059, "description": "not found"}}
                for each in JetStream(client).call("STREAM.LIST")["streams"]:
                    if each["config"]["name"] == name:
                        info = {**each, **self.members.get(name, {}),
                                "config": {**each["config"], **self.settings.get(name, {})}}
                client.publish(request.reply, json.dumps(info).encode())
        except OSError:
            pass

    def make(self, *subjects, name="EVENTS", **shown):
        """A stream on `subjects`, which seems to have the settings `shown`."""
        self.streams.add_stream(name, *subjects)
        self.settings[name] = shown

    def show(self, **settings):
        self.settings["EVENTS"] = settings

    def wait_for_copies(self, last, name="EVENTS"):
        wait_for(lambda: self.streams.info(name)["state"]["last_seq"] == last, lambda: "copies")


class Transforms(StreamTest):
    def test_partitions_are_those_of_the_transform(self):
        self.make("events.*.*")
        self.show(subjects=["events.*"], subject_transform=BY_KEY)
        self.publish(events("order pay ship"), "events.0.a")
        self.publish(events("pay", "b"), "events.1.b")
        self.assertEqual(self.drain("--partition", "0/2").totals(), (3, 0))
        self.assertEqual(self.drain("--partition", "1/2", status=1).totals(), (1, 1))
        self.assert_refused("2 partitions, not 3", "--partition", "0/3")

    def test_where_each_kind_of_transform_puts_the_partition(self):
        self.make("out.>")
        for number, (published, source, destination, stored) in enumerate((
                ("in.*", "in.*", "out.$1.{{partition(2,1)}}", "out.a.1"),
                ("in.*.*", "", "out.>", "out.in.1.a"),
                ("in.eu.*.*", "in.*.>", "out.{{wildcard(1)}}.>", "out.eu.1.a"),
                ("in.*", "*.*", "out.{{partition(2,2)}}.{{split(2,-)}}", "out.1.a.b"),
                ("in.*", "in.*", "out.{{left(1,2)}}.{{partition(2)}}.$1", "out.ab.1.abc"))):
            with self.subTest(destination):
                self.streams.call("STREAM.PURGE.EVENTS")
                self.show(subjects=[published],
                          subject_transform={"src": source, "dest": destination})
                self.publish(events("unheard"), stored)
                monitor = self.drain("--partition", "1/2", "--start", "anywhere", "--fresh",
                                     status=1)
                self.assertEqual(places(monitor.findings)[0], ("violation", number + 1))

    def test_subject_names_what_is_stored(self):
        self.make("kept.*", "events.b")
        self.show(subjects=["events.*"], subject_transform={"src": "events.*", "dest": "kept.$1"})
        self.publish(events("pay"), "kept.a")
        self.assert_refused(r"nothing of `events.a`.*subject_transform.*kept\.\*",
                            "--subject", "events.a")
        self.assertEqual(self.drain("--subject", "kept.a", status=1).totals(), (1, 1))
        self.assert_refused("come back", "--subject", "kept.a", "--findings", "events.a")

    def test_a_transform_of_some_subjects_leaves_the_others(self):
        self.make("kept.a", "events.b")
        self.show(subjects=["events.*"], subject_transform={"src": "events.a", "dest": "kept.a"})
        self.publish(events("pay", "b"))
        self.assertEqual(self.drain("--subject", "events.b", status=1).totals(), (1, 1))
        self.assert_refused("unclear", "--partition", "0/2")

    def test_messages_of_another_shape_are_in_no_partition(self):
        self.make("events.>")
        self.show(subjects=["events.*.*"])
        self.publish(events("pay"))
        self.assert_refused("none of 2 partitions", "--partition", "0/2")

    def test_a_transform_that_comes_later_ends_a_run_that_it_could_blind(self):
        self.make("events.*")
        self.publish(events("order"))
        whole, part = (self.launch("--trace", *each)
                       for each in ((), ("--name", "part", "--subject", "events.a")))
        for monitor in (whole, part):
            monitor.wait_for_finding(line=1)
        self.show(subject_transform=BY_KEY)
        self.assertIn("have changed", part.finish(2).errors)
        self.publish(events("pay"))
        whole.wait_for_finding(line=2)

    def test_a_gate_needs_the_whole_stream(self):
        self.make("events.*", subject_transform=BY_KEY)
        self.assert_refused("subject_transform", "--gate", "ask", "--partition", "0/2")
        self.assertEqual(self.request(self.launch("--gate", "ask"), event("order"))["kind"],
                         "accepted")


class Copies(StreamTest):
    def setUp(self):
        super().setUp()
        self.make("far.*.*", name="FAR")

    def test_subjects_that_come_through_sources(self):
        self.streams.add_stream("EVENTS", "events.*", sources=[{"name": "FAR"}])
        self.publish(events("pay"), "far.1.a")
        self.wait_for_copies(1)
        monitor = self.drain("--subject", "far.*.a", status=1)
        self.assertEqual(monitor.totals(), (1, 1))
        self.assertIn("copies from `FAR`", monitor.errors)
        self.assertRegex(monitor.errors, "order is not fixed.*--order time")
        self.assert_refused("nothing of", "--subject", "near.*")
        self.assert_refused("unclear", "--partition", "1/2")
        self.assert_refused("come back", "--findings", "far.0.findings")
        self.assert_refused("only copies", "--subject", "far.*.a", "--gate", "ask")

    def test_a_source_may_rename_or_be_out_of_sight(self):
        self.make("near.*")
        self.publish(events("pay"), "near.a")
        renamed = [{"src": "far.1.*", "dest": "near.{{wildcard(1)}}"}]
        for source in ({"name": "FAR", "subject_transforms": renamed}, {"name": "GONE"},
                       {"name": "FAR", "external": {"api": "$JS.hub.API"}}, {"name": "EVENTS"}):
            with self.subTest(source):
                self.show(subjects=[], sources=[source])
                self.assertEqual(self.drain("--subject", "near.a", "--fresh", status=1).totals(),
                                 (1, 1))

    def test_a_mirror_has_the_partitions_of_its_origin(self):
        self.streams.add_stream("EVENTS", mirror={"name": "FAR"})
        self.publish(events("order"), "far.0.a")
        self.publish(events("pay", "b"), "far.1.b")
        self.wait_for_copies(2)
        self.assertEqual(self.drain("--partition", "1/2", status=1).totals(), (1, 1))
        self.assert_refused("only copies", "--gate", "ask")

    def test_what_a_mirror_leaves_out_is_no_gap(self):
        self.streams.add_stream("EVENTS", mirror={"name": "FAR", "filter_subject": "far.0.*"})
        for label in ("order", "pay", "ship"):
            self.publish(events(label), "far.0.a")
            self.publish(events("pay", "b"), "far.1.b")
        self.wait_for_copies(5)
        monitor = self.drain()
        self.assertEqual((monitor.findings, monitor.totals()), ([], (3, 0)))
        self.assertIn("mirrors only some subjects", monitor.errors)

    def test_the_first_seq_of_an_origin_is_no_gap_in_its_mirror(self):
        self.make("events.*", mirror={"name": "FAR"})
        self.publish(events("noise noise noise order pay ship"))
        self.streams.call("STREAM.PURGE.EVENTS", seq=4)
        self.settings["FAR"] = {"first_seq": 4}
        self.assertEqual(self.drain().findings, [])
        self.settings["FAR"] = {"first_seq": 3}
        self.assertEqual(places(self.drain("--fresh", status=2).findings), [("gap", 3)])

    def test_no_deadline_passes_while_a_mirror_is_behind(self):
        self.make("events.*", mirror={"name": "FAR"})
        self.publish(events("ask"))
        options = {"spec": self.write("deadline.gt", DEADLINE.replace("100ms", "1ms"))}
        self.members["EVENTS"] = {"mirror": {"lag": 0, "active": 1}}
        self.launch("--clock", "wall", "--name", "level", **options).wait_for_finding(
            reason="deadline")
        for state in ({"lag": 1, "active": 1}, {"lag": 0, "active": -1},
                      {"lag": 0, "active": 3600 * 10**9}):
            with self.subTest(state):
                self.members["EVENTS"] = {"mirror": state}
                self.assertEqual(self.drain("--clock", "wall", "--fresh", **options).totals(),
                                 (1, 0))


class Removals(StreamTest):
    def store(self, data, **headers):
        self.client.request("events.a", data,
                            {name.replace("_", "-"): value for name, value in headers.items()})

    def test_the_numbers_below_first_seq_are_no_gap(self):
        self.make("events.*", first_seq=4)
        self.publish(events("noise noise noise"))
        self.streams.call("STREAM.PURGE.EVENTS")
        running = self.launch("--name", "running", "--trace")
        self.publish(events("order pay ship"))
        running.wait_for_finding(line=6)
        self.assertEqual(running.stop(0).totals(), (3, 0))
        for options in ((), ("--subject", "events.a")):
            monitor = self.drain("--fresh", *options)
            self.assertEqual((monitor.findings, monitor.totals()), ([], (3, 0)))

    def test_those_from_first_seq_on_may_be(self):
        self.make("events.*", first_seq=3)
        self.publish(events("noise noise noise order"))
        self.streams.call("STREAM.PURGE.EVENTS", seq=4)
        gap = self.drain(status=2).findings[0]
        self.assertEqual((gap["kind"], gap["line"], gap["last"]), ("gap", 3, 3))

    def test_a_first_seq_that_is_raised_later_excuses_nothing(self):
        self.make("events.*")
        self.publish(events("order"))
        self.drain()
        self.publish(events("pay ship"))
        self.streams.call("STREAM.PURGE.EVENTS", seq=3)
        self.show(first_seq=3)
        self.assertEqual(places(self.drain(status=1).findings)[0], ("gap", 2))

    def test_a_delete_marker_is_no_event(self):
        self.make("events.*")
        self.publish(events("order"))
        self.store(b"", Nats_Marker_Reason="MaxAge")
        self.store(encoded(event("pay")), Nats_Marker_Reason="MaxAge")
        self.publish(events("ship"))
        self.store(b"", KV_Operation="DEL")
        monitor = self.drain()
        self.assertEqual((monitor.findings, monitor.totals()), ([], (3, 0)))
        self.store(b"", Reason="none")
        self.assertEqual(places(self.drain(status=2).findings), [("malformed", 6)])

    def test_a_scheduled_event_is_judged_when_it_is_published(self):
        self.make("events.*", allow_msg_schedules=True)
        self.publish(events("order"))
        self.store(encoded(event("ship")), Nats_Schedule="@every 1h")
        self.publish(events("pay ship"))
        self.assertEqual(self.drain().totals(), (3, 0))

    def test_a_subject_that_covers_the_stream_hides_no_removal(self):
        self.make("events.*")
        self.publish(events("order noise pay ship"))
        self.streams.call("STREAM.MSG.DELETE.EVENTS", seq=2)
        for subject in ("events.*", "events.>"):
            monitor = self.drain("--subject", subject, "--fresh", status=2)
            self.assertEqual(places(monitor.findings), [("gap", 2)])

    def test_a_subject_that_the_stream_once_had_is_no_gap(self):
        self.make("events.*", "old")
        self.show(subjects=["events.*"])
        for labels in ("order pay ship", ""):
            self.publish(events("noise"), "old")
            self.publish(events(labels))
            self.publish(events("noise"), "old")
            self.assertEqual(self.drain("--subject", "events.*").findings, [])

    def test_removals_that_a_filter_hides_are_said_at_the_start(self):
        self.make("events.*")
        self.publish(events("order pay ship"))
        self.assertEqual(self.drain("--subject", "events.a").errors, "")
        for settings, words in (({"allow_msg_ttl": True}, "time to live"),
                                ({"allow_rollup_hdrs": True}, "rollups"),
                                ({"max_msgs_per_subject": 9}, "each subject")):
            with self.subTest(words):
                self.show(**settings)
                self.assertIn(words, self.drain("--subject", "events.a").errors)
                self.assertEqual(self.drain("--name", "whole").errors, "")
        self.streams.call("STREAM.MSG.DELETE.EVENTS", seq=2)
        self.assertIn("lacks 1 message", self.drain("--subject", "events.a").errors)


class Durability(StreamTest):
    def test_a_gate_refuses_a_stream_that_acknowledges_before_it_writes(self):
        self.make("events.*", persist_mode="async")
        self.assert_refused("persist_mode: async", "--gate", "ask")
        self.publish(events("order"))
        self.assertEqual(self.drain().totals(), (1, 0))

    def test_a_stream_that_may_lose_findings_is_named(self):
        self.make("events.*")
        self.publish(events("order"))
        self.make("findings", name="FINDINGS")
        self.assertEqual(self.drain("--findings", "findings").errors, "")
        for settings in ({"persist_mode": "async"}, {"storage": "memory"}):
            self.settings["FINDINGS"] = settings
            self.assertRegex(self.drain("--findings", "findings").errors, "`FINDINGS`.*can lose")
