"""What a resumed run reports: findings and their ids, the summary, and metrics."""
import re

from checkpoint_harness import (CHECKPOINT, ONCE, UNDECIDABLE, PingPongTest, line, outcome,
                                outcomes, rallies)
from harness import PING_PONG, without_ids


class Findings(PingPongTest):
    LOG = line("ping") + line("pong", "b") + "{\n" + line("pong") + line("pong") + line("ping", "c")

    def test_a_checkpoint_adds_only_ids_and_they_are_distinct(self):
        call = self.spec, self.write("log", self.LOG), "--verdicts"
        findings = self.resume(*call, status=1).findings
        self.assertEqual(without_ids(findings), without_ids(self.judge(*call).findings))
        self.assertEqual(len({each["id"] for each in findings[:-1]}), len(findings) - 1)

    def test_like_findings_in_two_files_have_two_ids(self):
        logs = self.write("1.log", line("pong", n=1)), self.write("2.log", line("pong", n=2))
        first, second = (self.resume(self.spec, each).findings[0] for each in logs)
        self.assertEqual((outcome(first), outcome(second)), ("unexpected", "unexpected"))
        self.assertNotEqual(first["id"], second["id"])

    def test_an_old_checkpoint_repeats_findings_with_their_ids(self):
        self.resume(self.spec, self.write("log", line("ping", "z")))
        old = self.checkpoint()
        first = self.resume(self.spec, self.append("log", self.LOG), status=1)
        self.write(CHECKPOINT, old)
        self.assertEqual(self.resume(self.spec, "log").findings, first.findings)

    def test_an_incomplete_conversation_can_still_end(self):
        spec = self.write("spec.gt", ONCE)
        for text, expected, status in ((line("ask"), "incomplete summary", 1),
                                       ("", "incomplete summary", 1), (line("tell"), "summary", 0)):
            run = self.resume(spec, self.append("log", text), "--require-end", status=status)
            self.assertEqual(outcomes(run.findings), expected)

    def test_the_summary_and_the_status_cover_all_runs(self):
        spec = self.write("spec.gt", "message ok; main = ok* | Deep;" +
                          UNDECIDABLE.replace("main", "Deep"))
        for first, key, status in ((line("b"), "violations", 1), ("{\n", "malformed", 2),
                                   (line("a") * 16, "undecided", 3)):
            with self.subTest(key):
                self.forget("log")
                self.resume(spec, self.append("log", line("ok", "z") + first), status=status)
                run = self.resume(spec, self.append("log", line("ok", "z")), status=status)
                self.assertEqual(outcomes(run.findings), "summary")
                self.assertEqual(without_ids(run.findings),
                                 without_ids(self.judge(spec, "log").findings[-1:]))
                self.assertTrue(run.findings[0][key])

    def test_a_run_without_news_passes_once_an_event_has_been_judged(self):
        self.resume(self.spec, self.write("log", ""), status=2)
        self.resume(self.spec, self.append("log", rallies(1)), status=0)
        self.assertEqual(self.resume(self.spec, "log", status=0).findings[-1]["events"], 2)

    def test_the_text_report_remembers_histories_and_first_violations(self):
        def report(*args):
            return self.gtc("monitor", self.spec, "log", *args, status=1).stdout

        self.write("log", rallies(4) + line("pong", "b"))
        self.assertIn("log:9: violation", report("--checkpoint", CHECKPOINT))
        self.append("log", line("pong", "b") + line("pong"))
        resumed, whole = report("--checkpoint", CHECKPOINT), report()
        self.assertIn("pong (line 8)", resumed)
        self.assertEqual(resumed, whole[whole.index("log:11: violation"):])


class Metrics(PingPongTest):
    def counters(self, labels='protocol="PingPong"'):
        text = self.read("m.prom")
        self.assertTrue(text.endswith("\n"))
        values = {}
        for each in text.splitlines():
            if not each.startswith("#"):
                name, found, value = re.fullmatch(r"gtc_(\w+)\{(.*)\} (\d+)", each).groups()
                self.assertEqual(re.sub(r',reason="\w+"$', "", found), labels)
                kind = "counter" if name.endswith("_total") else "gauge"
                self.assertIn(f"# TYPE gtc_{name} {kind}\n", text)
                values[name] = int(value)
        return values

    def test_they_count_all_runs(self):
        call = self.write("spec.gt", ONCE), "log", "--reuse-keys", "--metrics", "m.prom"
        self.write("log", line("ask") + line("tell") + line("tell", "b") + "{\n")
        self.resume(*call)
        self.append("log", line("ask", "c") + line("ask", "c"))
        self.resume(*call)
        expected = {"events_total": 5, "violations_total": 2, "conversations_total": 3,
                    "malformed_total": 1, "undecided_total": 0, "open_conversations": 2}
        counters = self.counters('protocol="Once"')
        self.assertEqual({name: counters.get(name) for name in expected}, expected)

    def test_they_follow_a_pipe_and_need_no_checkpoint(self):
        process = self.start("monitor", self.spec, "--verdicts", "--metrics", "m.prom")
        self.ask(process, line("pong"))
        self.wait_for(lambda: (self.folder / "m.prom").exists()
                      and self.counters()["violations_total"] == 1)
        self.assertIsNone(process.poll())

    def test_a_label_is_escaped(self):
        name = r'"a\"b\\c\nd"'
        self.judge(self.write("spec.gt", PING_PONG.replace("PingPong", name)), "--metrics",
                   "m.prom", stdin="ping\n", status=0)
        self.assertEqual(self.counters(f"protocol={name}")["events_total"], 1)

    def test_a_place_that_cannot_be_written(self):
        run = self.judge(self.spec, "--metrics", "missing/m.prom", stdin="ping\n", status=2)
        self.assertIn("missing/m.prom", run.stderr)
