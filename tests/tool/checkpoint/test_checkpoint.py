"""`gtc monitor --checkpoint` on files and pipes, as docs/guides/checkpoints.md promises it."""
import json
import os
import re
import shutil
import signal
import time

from checkpoint_harness import (BOM, CHECKPOINT, ONCE, PATIENCE, UNDECIDABLE, CheckpointTest,
                                findings_of, line, outcome, outcomes, places)
from harness import DEADLINE, PING_PONG, json_lines, without_ids


def rallies(count):
    """A log that PING_PONG accepts, in which no two lines are alike."""
    return "".join(line(label, n=n) for n in range(count) for label in ("ping", "pong"))


class PingPongTest(CheckpointTest):
    def setUp(self):
        super().setUp()
        self.spec = self.write("spec.gt", PING_PONG)

    def news(self, *args, **options):
        """What becomes of each record that a resumed run judges."""
        run = self.resume(self.spec, *args, "--verdicts", **options)
        self.assertEqual(outcomes(run.findings[-1:]), "summary", run.stderr)
        return places(each for each in run.findings if each["kind"] != "incomplete")

    def follow(self, *args):
        """A monitor that reads a pipe, and answers each record."""
        return self.start("monitor", self.spec, "--checkpoint", CHECKPOINT, "--verdicts", *args)

    def ask(self, process, record):
        process.stdin.write(record)
        process.stdin.flush()
        return json.loads(process.stdout.readline())

    def events_saved(self):
        """Reads a copy of the checkpoint, since a running monitor has the lock on it."""
        run = self.judge(self.spec, "--checkpoint", self.write("copy.ckpt", self.checkpoint()))
        return run.findings[-1]["events"] if run.findings else 0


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


class Formats(PingPongTest):
    RECORDS = [{"conversation": "é", "label": label, "note": f"{n}, \"b\"\nc"}
               for n, label in enumerate(("ping", "pong", "pong", "ping"))]
    HEADER = "conversation,label,note\n"
    ROWS = ["é,ping,1\n", 'é,pong,"a, ""b""\nc"\n', "é,pong,3\n", "é,ping,4\n"]

    def assert_parts(self, parts, *options, expected="accepted accepted unexpected accepted",
                     **keywords):
        with self.subTest(parts, **keywords):
            run = self.assert_resumes(self.spec, parts, "--verdicts", *options, **keywords)
            self.assertEqual(outcomes(run.findings), expected + " incomplete summary")

    def assert_cuts(self, text, *marks, **keywords):
        """Stops after each mark, which is sought from the one before."""
        parts, rest = [], text.encode()
        for mark in marks:
            head, found, rest = rest.partition(mark)
            self.assertTrue(found, mark)
            parts.append(head + found)
        self.assert_parts([*parts, rest], is_cut=True, **keywords)

    def test_json_lines(self):
        lines = [json_lines(each) for each in self.RECORDS]
        self.assert_parts(lines)
        self.assert_parts([BOM + lines[0] + "\r\n", " \n" + "".join(lines[1:])])

    def test_json_lines_cut_anywhere(self):
        text = BOM + "".join(json.dumps(each, ensure_ascii=False) + "\r\n" for each in self.RECORDS)
        self.assert_cuts(text, b"\xef", b'{"conv', b"}", b"\r", b"\xc3", b"}\r\n{")

    def test_a_json_array_that_is_still_being_written(self):
        self.assert_cuts(json.dumps(self.RECORDS, indent=2) + "\n",
                         b"[\n", b"}", b",\n", b'"pong",\n', b"},\n", b"}\n")
        self.assert_cuts("[" + ",\n".join(map(json.dumps, self.RECORDS)) + "]", b"},\n", b"pong")

    def test_indented_objects(self):
        text = "".join(json.dumps(each, indent=2) + "\n" for each in self.RECORDS)
        self.assert_cuts(text, b"}\n", b'"pong",\n', b"}\n")

    def test_a_table_keeps_its_header(self):
        first, rest = self.HEADER + self.ROWS[0], "".join(self.ROWS[1:])
        for parts in ([first, rest], ["An export\n\n" + first, rest], [BOM + first, rest],
                      [first, self.HEADER + rest],
                      *([first.replace(*change), rest.replace(*change)]
                        for change in (("\n", "\r\n"), (",", ";"), (",", "\t")))):
            self.assert_parts(parts)
        self.assert_parts([first, self.HEADER + rest], source="rest")
        self.assert_parts([first, rest], source="whole")

    def test_a_table_on_a_pipe_needs_its_header_again(self):
        self.resume(self.spec, stdin=self.HEADER + self.ROWS[0], status=0)
        self.assert_refused("column", self.spec, stdin="".join(self.ROWS[1:]))

    def test_a_table_cut_anywhere(self):
        self.assert_cuts("An export\n" + self.HEADER + "".join(self.ROWS),
                         b"export\n", b"lab", b"note\n", b"ping,", b'""\n', b'c"', b"3\n",
                         name="log.csv")

    def test_a_table_keeps_its_decimal_comma(self):
        self.spec = self.write("spec.gt", "message m(v = 1.5); message n; main = m : m : n;")
        self.assert_parts(["label;v\nm;1,5\n", "m;1,5\n"], expected="accepted accepted")

    def test_text(self):
        self.assert_parts(["ping\npong\n", "pong\nping\n"])
        self.assert_parts(["10:00 got ping\nnoise\n", '{"a": "got pong"}\n10:01 got pong\n',
                           "10:02 got ping\n"], "--regex", r"got (?P<label>\w+)",
                          expected="accepted skipped accepted unexpected accepted")

    def test_a_last_line_without_a_line_feed_is_judged_again(self):
        self.assertEqual(self.news(self.append("log", "ping\npo"), status=1),
                         [("accepted", "log", 1), ("unknown", "log", 2)])
        self.assertEqual(self.news(self.append("log", "ng"), status=0), [("accepted", "log", 2)])
        self.assertEqual(self.news(self.append("log", "\nping\n"), status=0),
                         [("accepted", "log", 2), ("accepted", "log", 3)])

    def test_threads(self):
        parts = [rallies(6000) + line("pong"), rallies(6000) + line("pong")]
        run = self.assert_resumes(self.spec, parts, "--jobs", "2")
        self.assertEqual(places(run.findings[:2]),
                         [("unexpected", "log", 12_001), ("unexpected", "log", 24_002)])


class Files(PingPongTest):
    def test_a_file_is_known_by_its_name(self):
        self.news(self.write("log", line("ping")))
        os.replace(self.folder / self.write("copy", line("ping") + line("pong")),
                   self.folder / "log")
        self.assertEqual(self.news("log"), [("accepted", "log", 2)])

    def test_a_file_is_known_by_its_inode(self):
        self.news(self.write("log", line("ping")))
        os.rename(self.folder / self.append("log", line("pong")), self.folder / "moved")
        self.assertEqual(self.news("moved"), [("accepted", "moved", 2)])

    def test_what_was_read_is_not_read_again(self):
        text = rallies(500)
        self.news(self.write("log", text))
        self.write("log", text.replace(line("ping", n=250), line("junk", n=250)) + line("ping"))
        self.assertEqual(self.news("log", status=0), [("accepted", "log", 1001)])

    def test_a_file_that_was_cut_or_rewritten_is_refused(self):
        text = rallies(500)
        self.news(self.write("log", text))
        for what, changed in (("emptied", ""), ("cut", text[:-10]),
                              ("first record", text.replace('"n": 0', '"n": 7')),
                              ("within 4 KiB", text.replace('"n": 40}', '"n": 77}')),
                              ("last record", text[:-5] + "777}\n"),
                              ("shifted", text.replace('"n": 250', '"n": 2500'))):
            with self.subTest(what):
                self.assert_refused("log", self.spec, self.write("log", changed))
        self.assertEqual(self.news(self.write("log", text + line("ping"))),
                         [("accepted", "log", 1001)])

    def test_any_other_file_continues_the_log(self):
        self.news(self.write("monday", line("ping")))
        self.assertEqual(self.news(self.write("tuesday.csv", "conversation,label\na,pong\n")),
                         [("accepted", "tuesday.csv", 2)])

    def test_a_new_file_may_get_the_inode_of_a_deleted_one(self):
        self.news(self.write("monday", line("ping")))
        os.rename(self.folder / "monday", self.folder / "tuesday")
        self.assertEqual(self.news(self.write("tuesday", line("pong"))),
                         [("accepted", "tuesday", 1)])

    def test_several_files(self):
        logs = self.write("1.csv", "label\nping\n"), self.write("2.log", "pong\nping\n")
        findings = self.settle(self.spec, *logs, "--verdicts")
        call = (self.spec, "1.csv", self.append("2.log", "pong\n"),
                self.write("3.jsonl", json_lines("pong")), "--verdicts")
        self.assertEqual(findings + self.resume(*call).findings, self.undisturbed(*call).findings)
        self.assertEqual(outcomes(self.resume(*call, status=1).findings), "incomplete summary")

    def test_a_last_line_without_a_line_feed_counts_once_another_file_follows(self):
        self.news(self.write("1.log", "ping\npong"))
        self.assertEqual(self.news("1.log", self.write("2.log", "ping\n")),
                         [("accepted", "1.log", 2), ("accepted", "2.log", 1)])
        self.assertEqual(self.news("1.log", self.append("2.log", "pong\n"), status=0),
                         [("accepted", "2.log", 2)])

    def test_rotation(self):
        for rotate in (os.rename, shutil.copy):
            with self.subTest(rotate.__name__):
                self.forget("log.1")
                self.news(self.write("log", line("ping", n=1)))
                rotate(self.folder / self.append("log", line("pong", n=2)), self.folder / "log.1")
                self.assertEqual(self.news("log.1", self.write("log", line("ping", n=3))),
                                 [("accepted", "log.1", 2), ("accepted", "log", 1)])
                self.assertEqual(self.news("log.1", self.append("log", line("pong", n=4))),
                                 [("accepted", "log", 2)])
                self.assertEqual(self.news(self.append("log", line("ping", n=5)), status=0),
                                 [("accepted", "log", 3)])

    def test_rotation_when_the_old_file_is_gone(self):
        self.news(self.write("log", line("ping")))
        self.assert_refused("--resume-with", self.spec, self.write("log", line("pong")))
        [(verdict, *_)] = self.news("log", "--resume-with", "rest")
        [(later, *_)] = self.news(self.append("log", line("ping")), status=0)
        self.assertEqual((verdict, later), ("accepted", "accepted"))

    def test_a_missing_file_loses_nothing(self):
        self.news(self.write("log", line("ping")))
        self.assertIn("unreadable", self.resume(self.spec, "missing", status=2).stderr)
        self.assertEqual(self.news(self.append("log", line("pong")), status=0),
                         [("accepted", "log", 2)])

    def test_rest_spares_the_files_that_are_as_they_were(self):
        self.write("once.gt", ONCE)
        self.resume("once.gt", self.write("a", line("ask", "x")), self.write("b", line("ask", "y")))
        self.write("b", line("tell", "x") + line("tell", "y"))
        run = self.resume("once.gt", "a", "b", "--resume-with", "rest", status=0)
        self.assertEqual(run.findings[-1]["events"], 4)

    def test_a_half_written_record_in_an_earlier_file_is_judged_again(self):
        self.write("once.gt", ONCE)
        self.write("a", line("ask") + line("tell")[:10])
        self.resume("once.gt", "a", self.write("b", line("ask", "b") + line("tell", "b")))
        self.append("a", line("tell")[10:])
        [summary] = self.resume("once.gt", "a", "b").findings
        self.assertEqual((summary["events"], summary["malformed"]), (4, 1))

    def test_a_finding_keeps_its_id_when_its_file_is_renamed(self):
        self.write("once.gt", ONCE)
        self.assertEqual(*(self.undisturbed("once.gt", self.write(name, line("tell")))
                           .findings[0]["id"] for name in ("live", "live.1")))

    def test_no_log_is_taken_for_a_draft_of_the_checkpoint(self):
        log = self.write(CHECKPOINT + ".new", line("ask"))
        self.assertIn("two purposes", self.resume(self.write("once.gt", ONCE), log).stderr)
        self.assertEqual(self.read(log), line("ask"))


class Pipes(PingPongTest):
    PARTS = [line("ping", n=1) + "\n" + line("pong", n=2), line("pong", n=3), line("ping", n=4)]

    def test_line_numbers_go_on(self):
        for source in ("rest", "whole"):
            with self.subTest(source):
                run = self.assert_resumes(self.spec, self.PARTS, source=source)
                self.assertEqual((outcome(run.findings[0]), run.findings[0]["line"]),
                                 ("unexpected", 4))

    def test_it_says_after_which_line_it_resumes(self):
        self.assertNotIn("resum", self.resume(self.spec, stdin=rallies(21)).stderr)
        self.assertRegex(self.resume(self.spec, stdin=line("ping")).stderr, r"line 42\b")

    def test_a_writer_that_starts_over_is_refused(self):
        self.news(stdin=rallies(3))
        self.assert_refused("--resume-with", self.spec, stdin=rallies(4))
        self.assertEqual([number for *_, number in self.news("--resume-with", "whole",
                                                             stdin=rallies(4), status=0)], [7, 8])

    def test_a_whole_log_must_be_the_same_log(self):
        self.news(stdin=rallies(3))
        for text in (rallies(2), rallies(4).replace('"a"', '"b"')):
            self.assert_refused("not the log", self.spec, "--resume-with", "whole", stdin=text)

    def test_a_last_line_without_a_line_feed_is_final(self):
        self.news(stdin=line("ping").rstrip())
        [(verdict, _, number)] = self.news(stdin=line("pong"), status=0)
        self.assertEqual((verdict, number), ("accepted", 2))


class Signals(PingPongTest):
    def test_an_interrupt_writes_a_checkpoint_and_ends_no_conversation(self):
        self.spec = self.write("spec.gt", DEADLINE)
        for number in (signal.SIGINT, signal.SIGTERM):
            self.forget()
            process = self.follow("--checkpoint-every", "1h")
            self.ask(process, line("ask", time=0))
            self.ask(process, line("ask", "b", time=100))
            process.send_signal(number)
            [summary] = findings_of(process.stdout.read())
            self.assertEqual((summary["events"], summary["interrupted"], process.wait(PATIENCE)),
                             (2, True, 0))
            run = self.resume(self.spec, stdin=line("reply", time=1) + line("reply", "b", time=101),
                              status=0)
            self.assertEqual([(each["events"], each.get("interrupted")) for each in run.findings],
                             [(4, None)])

    def test_an_interrupted_file_goes_on_without_repeats(self):
        """gtc cannot finish before the signal, since nobody reads its answers."""
        process = self.follow(self.write("log", rallies(10_000)))
        output = process.stdout.readline()
        process.terminate()
        *findings, summary = findings_of(output + process.stdout.read())
        self.assertEqual((process.wait(PATIENCE), summary["events"]), (130, len(findings)))
        *rest, summary = self.resume(self.spec, "log", "--verdicts", status=0).findings
        self.assertEqual([each["line"] for each in findings + rest if each["kind"] == "accepted"],
                         list(range(1, 20_001)))
        self.assertEqual(summary["events"], 20_000)

    def test_a_kill_repeats_what_came_since_the_checkpoint_of_the_start(self):
        process = self.follow("--checkpoint-every", "1h")
        first = self.ask(process, line("pong"))
        process.kill()
        process.wait()
        self.assertEqual(self.events_saved(), 0)
        again = self.resume(self.spec, "--verdicts", stdin=line("pong"), status=1).findings
        self.assertEqual((again[0], again[-1]["events"]), (first, 1))

    def test_news_is_saved_while_the_pipe_is_silent(self):
        for options in ((), ("--checkpoint-every", "1ms")):
            self.forget()
            process = self.follow(*options)
            self.ask(process, line("ping"))
            self.wait_for(lambda: self.events_saved() == 1)
            process.kill()
            process.wait()
            [(verdict, _, number)] = self.news(stdin=line("pong"), status=0)
            self.assertEqual((verdict, number), ("accepted", 2))

    def test_nothing_is_written_without_news(self):
        process = self.follow("--checkpoint-every", "1ms")
        self.ask(process, line("ping"))
        self.wait_for(lambda: self.events_saved() == 1)
        written = (self.folder / CHECKPOINT).stat().st_mtime_ns
        time.sleep(.3)
        self.assertEqual((self.folder / CHECKPOINT).stat().st_mtime_ns, written)

    def test_a_finding_that_cannot_be_printed_is_not_covered(self):
        self.news(self.write("log", line("ping")))
        self.append("log", line("ping"))
        with open("/dev/full", "wb") as full:
            process = self.start("monitor", self.spec, "log", "--checkpoint", CHECKPOINT,
                                 stdout=full)
            self.assertNotEqual(process.wait(PATIENCE), 0)
        self.assertEqual(self.news("log"), [("unexpected", "log", 2)])


class TheFile(PingPongTest):
    def setUp(self):
        super().setUp()
        self.call = self.spec, self.write("log", line("ping"))
        self.resume(*self.call, status=0)
        self.good = self.checkpoint()

    def test_damage_is_an_error(self):
        good, size = self.good, len(self.good)
        flipped = [good[:at] + bytes([good[at] ^ 1]) + good[at + 1:]
                   for at in (*range(0, 32, 4), size // 2, size - 1)]
        for data in (b"", good[:4], good[:size // 2], good[:-1], good + b"\0", bytes(size),
                     b"notes of mine\n", *flipped):
            with self.subTest(data):
                self.write(CHECKPOINT, data)
                self.assert_refused(CHECKPOINT, *self.call)

    def test_a_later_format_is_named(self):
        self.write(CHECKPOINT, self.good.replace(b"checkpoint 2\n", b"checkpoint 3\n", 1))
        self.assert_refused("later|newer", *self.call)

    def test_fresh_replaces_any_checkpoint(self):
        for data, spec in ((self.good, PING_PONG), (self.good[:-1], PING_PONG),
                           (self.good, PING_PONG.replace("pong", "miss"))):
            self.write(CHECKPOINT, data)
            self.write("spec.gt", spec)
            self.assertEqual(self.news("log", "--fresh", status=0), [("accepted", "log", 1)])
            self.assertEqual(self.news("log", status=0), [])

    def test_it_is_replaced_and_never_written_in_place(self):
        os.link(self.folder / CHECKPOINT, self.folder / "old")
        self.write(CHECKPOINT + ".new", b"what a crash left behind" * 1000)
        self.assertEqual(self.news(self.append("log", line("pong"))), [("accepted", "log", 2)])
        self.assertEqual((self.folder / "old").read_bytes(), self.good)
        self.assertFalse((self.folder / (CHECKPOINT + ".new")).exists())
        self.assertEqual(self.news("log", status=0), [])

    def test_a_second_monitor_is_kept_out_while_the_first_lives(self):
        process = self.follow("--checkpoint-every", "1h", "--fresh")
        self.ask(process, line("ping"))
        self.assertTrue((self.folder / (CHECKPOINT + ".lock")).exists())
        for options in ((), ("--fresh",)):
            self.assert_refused("another|lock|in use", *self.call, *options)
        process.kill()
        process.wait()
        self.assertEqual(self.news("log"), [("accepted", "log", 1)])

    def test_a_place_that_cannot_be_written_fails_at_the_start(self):
        (self.folder / "folder").mkdir()
        for path in ("missing/state", "folder"):
            run = self.judge(*self.call, "--verdicts", "--checkpoint", path, status=2)
            self.assertEqual(run.findings, [])
            self.assertIn(path, run.stderr)

    def test_it_never_replaces_the_log_or_the_spec(self):
        for name in self.call:
            before = self.read(name)
            for options in (("--checkpoint", name), ("--checkpoint", name, "--fresh"),
                            ("--metrics", name)):
                with self.subTest(options):
                    self.judge(*self.call, *options, status=2)
                    self.assertEqual(self.read(name), before)
                self.write(name, before)

    def test_bad_calls(self):
        for options in (("--report", "r.html"), ("--chart", "c.mmd"), ("--resume-with", "half"),
                        ("--checkpoint-every", "5"), ("--checkpoint-every", "-1s")):
            with self.subTest(options):
                self.assert_refused(options[0], *self.call, *options)
        for options in (("--fresh",), ("--resume-with", "rest"), ("--checkpoint-every", "1s")):
            with self.subTest(options):
                self.assertIn("--checkpoint", self.judge(*self.call, *options, status=2).stderr)


class Metrics(PingPongTest):
    def counters(self, labels='protocol="PingPong"'):
        text = self.read("m.prom")
        self.assertTrue(text.endswith("\n"))
        values = {}
        for each in text.splitlines():
            if not each.startswith("#"):
                name, found, value = re.fullmatch(r"gtc_(\w+)\{(.*)\} (\d+)", each).groups()
                self.assertEqual(found, labels)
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
