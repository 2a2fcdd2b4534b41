"""What `gtc test` holds an implementation to, and what it does not: silences and deadlines."""
from testing_harness import ASKING, TesterTest, labels, shell

UPLOAD = """roles client, server; message put from client; message body from client;
message stored from server; message busy from server; const D = 20s;
deadline stored or busy within D after put;
"""
UPLOADS = ("main = put : (busy + body : stored);", "main = put : (busy* | body : stored);",
           "main = put : (stored + body : stored);", "main = put : (busy + body : stored)?;")
READY = """roles client, server; var ready: bool = false; message start from client;
message go from client do ready = true; message ack from client; message progress from server;
message result from server where ready;
"""
OPTIONAL = """roles client, server; message ask from client; message reply from server;
message quit from client; const D = 1h; deadline reply within D after ask;
"""
MUTE = shell("cat > /dev/null; :")


class Deadlines(TesterTest):
    def test_gtc_does_its_part_before_it_waits(self):
        server = self.server('for label in turns(): label == "body" and say("stored")')
        for main in UPLOADS:
            with self.subTest(main):
                report = self.passes(UPLOAD + main, server, "--speaks=turns", "--patience=60s",
                                     "--tries=1")
                self.assertIn("stored after put, body", report["coverage"]["taken"])

    def test_and_then_blames_the_implementation(self):
        report = self.run_test(UPLOAD + UPLOADS[0], MUTE, "-DD=500ms", "--quiet=1ms", status=None)
        if "failure" in report:
            self.assertEqual((report["failure"]["reason"], labels(report["failure"])),
                             ("deadline", "put body"))
        else:
            self.assertIn("gtc was slow", report["summary"]["undecided"][0])

    def test_an_event_that_cannot_help_excuses_nothing(self):
        for main in ("main = (ask + reply)* . quit;", "main = (ask + reply) : main;"):
            failure = self.failure(OPTIONAL + main, MUTE, "-DD=20ms", "--quiet=1ms")
            self.assertEqual((failure["reason"], labels(failure)), ("deadline", "ask"))

    def test_silence_before_a_far_deadline_is_undecided(self):
        for main in ("main = (ask : reply)* . quit;", "main = (ask + reply)* . quit?;"):
            report = self.run_test(OPTIONAL + main, MUTE, "--patience=1s", status=3)
            self.assertIn("a timer gives it longer", report["summary"]["undecided"][0])

    def test_the_record_of_a_missed_deadline_fails_in_the_monitor(self):
        self.failure(ASKING + "deadline reply within 20ms after ask;", MUTE, "--record=run.jsonl")
        self.assertIn("violation[deadline]",
                      self.gtc("monitor", "spec.gt", "run.jsonl", status=1).stdout)


class Silences(TesterTest):
    def test_an_implementation_may_wait_for_an_optional_event_that_it_needs(self):
        server = self.server("""
            is_done = False
            for label in turns():
                if label == "go" and not is_done: is_done = True; say("result")""")
        for spec in (READY + "main = start : (progress* . result | go*);",
                     READY + "main = start : ((progress : ack)* . result | go*);",
                     READY.replace(" where ready", "; constraint result after go")
                     + "main = start : (progress* . result | go*);"):
            with self.subTest(spec):
                report = self.passes(spec, server, "--speaks=turns", "--tries=1")
                self.assertIn("result", [each.split()[0] for each in report["coverage"]["taken"]])

    def test_but_not_once_it_has_that(self):
        failure = self.failure(READY + "main = start : (progress* . result | go*);", MUTE,
                               "--patience=500ms", "--quiet=1ms", "--tries=1")
        self.assertEqual(failure["reason"], "hang")


class Starting(TesterTest):
    # The wrapper reads at once, and the server is slow to start.
    SLOW = """cat | { sleep 1.5; %s read x && echo '{"label":"reply","from":"server"}'; cat; }"""
    ONCE = ASKING.replace("(ask : reply)*", "ask : reply")

    def test_a_wrapper_that_reads_does_not_end_the_startup(self):
        self.passes(self.ONCE, ("sh", "-c", self.SLOW % ""), "--patience=1s")

    def test_nor_is_a_deadline_missed_in_it(self):
        self.passes(self.ONCE + "deadline reply within 1s after ask;",
                    ("sh", "-c", self.SLOW % "echo;"))
