"""Where a resumed run goes on reading, in each format of log, in files and in pipes."""
import json
import os
import shutil

from checkpoint_harness import (BOM, CHECKPOINT, ONCE, PingPongTest, line, outcome, outcomes,
                                places, rallies)
from harness import json_lines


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
