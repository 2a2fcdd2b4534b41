"""`monitor --partition`, and the one owner that each partition has."""
import signal
import time

from broker_harness import BrokerTest, OneStream, event, events, places, wait_for
from harness import without_ids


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

    def test_several_may_start_before_there_is_a_bucket(self):
        self.publish(events("order"))
        for _ in range(10):
            monitors = [self.launch("--drain", "--name", name) for name in "abcd"]
            self.assertEqual({each.finish(0).totals() for each in monitors}, {(1, 0)})
            self.streams.call("STREAM.DELETE.KV_gtc")

    def test_a_standby_cannot_be_fresh(self):
        self.request(self.launch("--gate", "ask"), event("order"))
        self.assertRegex(self.launch("--fresh").finish(2).errors, "(?s)has an owner.*--fresh")

    def test_an_owner_that_hangs_on_its_output_loses_its_partition(self):
        self.publish(events("pay " * 2000))
        owner = self.launch("--lease", "300ms", held=True)
        owner.wait_for_held_output()
        self.launch().wait_for_finding(line=2000)
        self.assertIn("fenced", owner.finish(2).errors)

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
