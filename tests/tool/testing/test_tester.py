"""`gtc test` against small servers that are slow, silent, broken or merely lawful."""
import os
import signal
from xml.etree import ElementTree

from harness import ROOT
from testing_harness import ASKING, TesterTest, labels, shell

ANSWERING = 'for event in events(): say("reply")'
CANCELLING = """roles client, server; message ask from client; message cancel from client;
message reply from server; message cancelled from server;
main = (ask : (reply + cancel : cancelled))*;
"""


class Verdicts(TesterTest):
    def test_a_violation_reads_as_in_the_monitor(self):
        server = self.server('for event in events(): say("reply"); say("reply")')
        text = self.gtc("test", self.write("spec.gt", ASKING), "--play=client",
                        "--record=run.jsonl", "--", *server, status=1).stdout
        finding = self.gtc("monitor", "spec.gt", "run.jsonl", status=1).stdout.split("summary")[0]
        self.assertIn("run.jsonl:3: violation[unexpected]", finding)
        self.assertIn(finding, text)

    def test_lawful_silence_is_only_a_gap_in_the_coverage(self):
        server = self.server("""
            for label in turns():
                if label == "cancel": say("cancelled")""")
        coverage = self.passes(CANCELLING, server, "--speaks=turns")["coverage"]
        self.assertEqual(coverage["not_chosen"], ["reply after ask"])

    def test_it_triggers_an_event_whose_cause_the_spec_does_not_state(self):
        spec = """roles client, server; message arm from client; message fire from client;
            message bang from server; main = (fire + arm + bang)*;"""
        server = self.server("""
            seen = []
            for label in turns():
                if label: seen.append(label)
                if label and seen.count("arm") > 1 and label == "fire": say("bang")""")
        self.assertEqual(self.passes(spec, server, "--speaks=turns")["coverage"]["not_chosen"], [])

    def test_answers_do_not_use_up_the_tries_of_what_comes_unasked(self):
        asks = [f"ask{i}" for i in range(40)]
        spec = (f"roles client, server; {''.join(f'message {each} from client;' for each in asks)}"
                f"message news from server; main = ({' + '.join(asks)} + news)*;")
        server = self.server("""
            idle = 0
            for label in turns():
                idle += label is None
                if idle > 3: say("news")""")
        self.assertEqual(self.passes(spec, server, "--speaks=turns")["coverage"]["not_chosen"], [])

    def test_an_answer_that_crosses_a_cancellation_is_no_failure(self):
        server = self.server("""
            for event in events():
                if event["label"] == "ask": time.sleep(.05); say("reply")""")
        self.passes(CANCELLING, server, "--quiet=10ms")

    def test_it_sends_in_a_row_what_a_quick_answer_would_rule_out(self):
        spec = CANCELLING.replace("cancel : cancelled", "cancel : reply")
        server = self.server('for label in turns(): label == "ask" and say("reply")')
        coverage = self.passes(spec, server, "--speaks=turns")["coverage"]
        self.assertEqual(len(coverage["taken"]), coverage["transitions"])

    def test_a_failure_that_only_looks_like_a_crossing_is_confirmed(self):
        server = self.server('for event in events(): event["label"] == "cancel" and say("reply")')
        failure = self.failure(CANCELLING, server, "--quiet=5ms", "--patience=200ms")
        self.assertEqual(labels(failure), "ask cancel reply")

    def test_an_avoided_event_is_not_sent_and_may_still_be_waited_for(self):
        server = self.server("""
            for label in turns():
                if label == "cancel": sys.exit(1)""")
        report = self.run_test(CANCELLING, server, "--speaks=turns", "--avoid=cancel", "--faults",
                               "--random=1", status=3)
        self.assertEqual(report["coverage"]["taken"], ["ask at the start"])
        self.assertRegex(report["summary"]["undecided"][0], "has sent no event$")

    def test_it_waits_for_a_timeout(self):
        spec = ASKING.replace("(ask : reply)*;", """ask : (reply + late : quit : reply);
            timeout late = 30ms after ask; message quit from client;""")
        server = self.server('for label in turns(): label == "quit" and say("reply")')
        coverage = self.passes(spec, server, "--speaks=turns")["coverage"]
        self.assertEqual(len(coverage["taken"]), 4)

    def test_a_test_that_has_judged_nothing_or_stopped_early_does_not_pass(self):
        self.run_test(ASKING, ("true",), status=3)
        self.run_test(ASKING, self.server(ANSWERING), "--random=9", "--max-events=1", "--quiet=1ms",
                      status=3)

    def test_gtc_may_play_the_agents_of_a_key(self):
        spec = """roles server; key client: role; message ask from client to server;
            message reply from server to client; main = each client { (ask : reply)* };"""
        server = self.server('for event in events(): say("reply", to=event["from"])')
        self.assertEqual(len(self.passes(spec, server, "--quiet=1ms")["coverage"]["taken"]), 2)

    def test_bad_calls(self):
        self.write("examples", '{"label":"ask"}\n[1]\n')
        for args, error in [(("--play=clint", "--", "true"), "did you mean `client`?"),
                            (("--play=client", "--avoid=aks", "--", "true"), "no message `aks`"),
                            (("--play=client", "--", "./absent"), "cannot start `./absent`"),
                            (("--play=client", "--examples=examples", "--", "true"), "examples:2:"),
                            (("--play=client", "--quiet=10s", "--patience=1s", "--", "true"),
                             "longer than the `--patience`"),
                            (("--play=client", "--junit=spec.gt", "--", "true"), "name of a spec")]:
            self.assertIn(error, self.gtc("test", self.write("spec.gt", ASKING), *args,
                                          status=2).stderr)
        self.assertIn("is not for Petri nets",
                      self.gtc("test", ROOT / "samples/petri/orders.pnml", "--play=client", "--",
                               "true", status=2).stderr)


class BadImplementations(TesterTest):
    def test_each_is_a_finding_with_the_run_so_far(self):
        for script, reason, words in [
                ("cat > /dev/null; :", "hang", "has been silent for 200ms"),
                ("read x; yes ''", "hang", "has been silent for 200ms"),
                ("read x; kill -KILL $$", "exit", "has died of signal 9"),
                ("read x; exit 7", "exit", "has exited with status 7"),
                ("read x", "exit", "has exited where the conversation cannot end"),
                ("read x; yes", "malformed", "`y` is no JSON object"),
                ("read x; cat /dev/zero", "malformed", "longer than"),
                (r"read x; printf '{\"label\":\"rep'", "malformed", ""),
                (r"read x; printf '{\"label\":\"reply\"}'; read x", "hang",
                 "has written 17 bytes without a final newline"),
                ("read x; echo {}", "malformed", "pass `--speaks turns`"),
                (r"read x; echo '{\"a\":1}'", "malformed", 'has no label, in `{"a":1}`'),
                (r"read x; printf '{\"label\":\"\377\"}\n'", "malformed", "not valid UTF-8, in `"),
                ("read x; echo Content-Length: 2", "malformed", "pass `--speaks lsp`"),
                ("cat", "malformed", "which is gtc's role")]:
            with self.subTest(script):
                patience = "--patience=" + ("200ms" if reason == "hang" else "60s")
                failure = self.failure(ASKING, shell(script.replace('\\"', '"')), patience,
                                       "--quiet=1ms")
                self.assertEqual(failure["reason"], reason)
                self.assertIn(words, failure["message"])
                self.assertEqual(labels(failure), "ask")

    def test_one_that_never_reads(self):
        failure = self.failure(ASKING, ("sleep", "600"), "--patience=10ms", "--startup=50ms",
                               "--quiet=1ms")
        self.assertIn("has not read its input for", failure["message"])

    def spawning_server(self):
        """Its children ignore SIGTERM, and one leaves its session."""
        return self.server("""
            import signal
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            for leaves in (False, True):
                if (child := os.fork()) == 0:
                    if leaves: os.setsid()
                    time.sleep(60); os._exit(0)
                with open("pids", "a") as pids: print(child, file=pids)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            print("ready", file=sys.stderr, flush=True)
            if "--hang" in sys.argv: time.sleep(60)
            sys.exit(1)""")

    def assert_no_process_is_left(self):
        for pid in self.read("pids").split():
            self.assertRaises(ProcessLookupError, os.kill, int(pid), 0)

    def test_no_process_is_left(self):
        self.assertEqual(self.failure(ASKING, self.spawning_server())["reason"], "exit")
        self.assert_no_process_is_left()

    def test_nor_after_an_interrupt(self):
        gtc = self.start("test", self.write("spec.gt", ASKING), "--play=client", "--patience=1h",
                         "--", *self.spawning_server(), "--hang")
        self.assertEqual(gtc.stderr.readline(), "ready\n")
        gtc.send_signal(signal.SIGINT)
        self.assertIn("when interrupted", gtc.communicate()[0])
        self.assertEqual(gtc.returncode, 130)
        self.assert_no_process_is_left()


class JUnit(TesterTest):
    def suite(self, spec, body, status):
        self.run_test(spec, self.server(body), "--junit=out.xml", "--quiet=1ms", status=status)
        suite = ElementTree.parse(self.folder / "out.xml").find("testsuite")
        for count, path in (("tests", "testcase"), ("failures", "*/failure"), ("errors", "*/error"),
                            ("skipped", "*/skipped")):
            self.assertEqual(int(suite.get(count)), len(suite.findall(path)))
        return suite

    def test_each_transition_is_a_case(self):
        suite = self.suite(ASKING.replace("reply)*", "(reply + no))*; message no from server"),
                           ANSWERING, status=0)
        self.assertEqual([each.get("name") for each in suite.findall("testcase[skipped]")],
                         ["no after ask"])

    def test_any_text_stays_text(self):
        body = r"""for event in events():
            print('{"label":"]]></failure><a b=\\"&\\u0000\\u001b\uffff"}', flush=True)"""
        failure = self.suite(ASKING, body, status=1).find("testcase/failure")
        self.assertIn(']]></failure><a b="&', failure.get("message"))
        self.assertIn("]]></failure>", failure.text)
