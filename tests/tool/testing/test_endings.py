"""How a run of `gtc test` ends: long outputs, the closing of the input, and events that cross."""
import signal

from testing_harness import ASKING, TesterTest, labels

ONCE = ASKING.replace("(ask : reply)*", "ask : reply")
LISTING = """roles client, server; message list from client; message done from server;
message item(n: int) from server where n >= 0;
"""
ITEMS = """
for event in events():
    sys.stdout.write('{"label":"item","from":"server","n":1}\\n' * %d); sys.stdout.flush(); %s"""
CANCELLING = """roles client, server; message ask from client; message cancel from client;
message reply from server; message cancelled from server;
main = ask : (reply + cancel : (reply + cancelled));
"""
CRASH = "os.kill(os.getpid(), 11)"


class LongOutputs(TesterTest):
    def test_all_of_one_is_judged(self):
        for main, count, last, reason in [("list : item*", 350, 'say("item", n=-1)', "violation"),
                                          ("list : item*", 350, "sys.exit(7)", "exit"),
                                          ("list : item* . done", 2500, CRASH, "exit"),
                                          ("list : item* . done", 350, "pass", "hang")]:
            with self.subTest(last):
                patience = "--patience=" + ("1s" if reason == "hang" else "60s")
                failure = self.failure(f"{LISTING} main = {main};",
                                       self.server(ITEMS % (count, last)), patience)
                self.assertEqual(failure["reason"], reason)

    def test_one_that_must_end_and_does_not_is_undecided(self):
        server = self.server("""
            next(events())
            while True: say("item", n=1); time.sleep(.002)""")
        report = self.run_test(LISTING + "main = list : item* . done;", server, "--patience=2s",
                               "--shutdown=1ms", "--tries=1", status=3)
        self.assertIn("still sending", report["summary"]["undecided"][0])


class Closing(TesterTest):
    def answering(self, last):
        return self.server(f'for event in events(): say("reply")\n{last}')

    def test_what_follows_a_finished_conversation_is_judged(self):
        for last, reason in [(CRASH, "exit"), ("sys.exit(9)", "exit"), ('print("x")', "malformed"),
                             ('time.sleep(.2); say("reply")', "violation")]:
            with self.subTest(last):
                failure = self.failure(ONCE, self.answering(last), "--patience=60s")
                self.assertEqual(failure["reason"], reason)

    def test_a_crash_or_rubbish_fails_any_conversation(self):
        for last, reason in [(CRASH, "exit"), ('print("x")', "malformed")]:
            failure = self.failure(ASKING, self.answering(last), "--patience=60s")
            self.assertEqual(failure["reason"], reason)

    def test_a_goodbye_does_not(self):
        report = self.passes(ASKING, self.answering('say("bye"); sys.exit(1)'), "--patience=2s",
                             "--shutdown=60s")
        self.assertIn("sent `bye` when gtc closed its input", report["summary"]["notes"][0])

    def test_a_late_event_is_no_goodbye(self):
        server = self.server('for event in events(): say("reply"); time.sleep(.2); say("bye")')
        failure = self.failure(ASKING, server, "--patience=2s", "--shutdown=60s")
        self.assertEqual(labels(failure), "ask reply bye")

    def test_an_implementation_need_not_end_with_its_input(self):
        report = self.passes(ONCE, self.answering("time.sleep(600)"), "--shutdown=10ms", "--faults")
        self.assertIn("did not end when its input was closed", report["summary"]["notes"][0])


class IllegalEvents(TesterTest):
    def choking(self, act, last=""):
        return self.server(f"""
            for number, event in enumerate(events()):
                if number == 0: say("reply")
                else: {act}
            {last}""")

    def test_a_late_crash_is_found(self):
        for act, last in [(CRASH, ""), ("sys.exit(1)", ""), (CRASH, "time.sleep(600)")]:
            with self.subTest(act + last):
                failure = self.failure(ONCE, self.choking("time.sleep(.2); " + act, last),
                                       "--faults", "--patience=60s", "--shutdown=10ms")
                self.assertEqual(failure["reason"], "exit")
                self.assertTrue(any("@fault" in each for each in failure["run"]))

    def test_a_hang_is_found(self):
        failure = self.failure(ONCE, self.choking("time.sleep(600)"), "--faults", "--patience=1s",
                               "--shutdown=10ms")
        self.assertEqual(failure["reason"], "hang")

    def test_none_can_be_sent_after_an_exit(self):
        # It has closed its input by the time that gtc has its reply.
        server = self.server('next(events()); os.close(0); say("reply")')
        report = self.passes(ONCE, server, "--faults")
        self.assertIn("had exited, so an illegal event was not sent", report["summary"]["notes"][0])


class Crossings(TesterTest):
    def cancelled(self, act):
        """Only a `cancel` that gtc sends at once reaches this server, and it crosses the reply."""
        return self.server(f"""
            for label in turns():
                if label == "ask": say("reply")
                if label == "cancel": {act}""")

    def test_no_crossing_excuses_a_crash(self):
        failure = self.failure(CANCELLING, self.cancelled(CRASH), "--speaks=turns")
        self.assertIn("died of signal 11", failure["message"])

    def test_a_run_without_the_doubted_event_clears_nothing(self):
        for act in ("sys.exit(5)", 'say("cancelled")'):
            report = self.run_test(CANCELLING, self.cancelled(act), "--speaks=turns", "--tries=2",
                                   status=3)
            self.assertIn("events may have crossed", report["summary"]["undecided"][0])

    def test_a_crossing_that_is_shown_gets_a_note(self):
        report = self.passes(CANCELLING.replace("(reply + cancelled)", "cancelled"),
                             self.cancelled("pass"), "--speaks=turns", "--tries=2")
        self.assertIn("events crossed", report["summary"]["notes"][0])

    def test_without_a_silence_a_crossing_is_undecided(self):
        spec = """roles client, server; message start from client; message tick from server;
            message stop from client; message stopped from server;
            main = start : tick* . stop : stopped;"""
        server = self.server("""
            import select
            if os.read(0, 999):
                while not select.select([0], [], [], .002)[0]: say("tick")
                say("tick")
                if os.read(0, 999): say("stopped"); os.read(0, 999)""")
        report = self.run_test(spec, server, "--patience=2s", status=3)
        self.assertIn("events may have crossed", report["summary"]["undecided"][0])


class Interrupts(TesterTest):
    def test_a_failure_is_not_lost_while_it_is_shortened(self):
        spec = """roles client, server; message a from client; message b from client;
            message ok from server; main = a : b : ok;"""
        server = self.server("""
            if os.path.exists("failed"):
                print("again", file=sys.stderr, flush=True); time.sleep(600)
            for event in events():
                if event["label"] == "b": open("failed", "w").close(); print("x", flush=True)""")
        gtc = self.start("test", self.write("spec.gt", spec), "--play=client", "--patience=1h",
                         "--", *server)
        self.assertEqual(gtc.stderr.readline(), "again\n")
        gtc.send_signal(signal.SIGINT)
        self.assertRegex(gtc.communicate()[0], r'(?s)failure\[malformed\].*2 > {"label":"b".*'
                                               "when interrupted")
        self.assertEqual(gtc.returncode, 1)
