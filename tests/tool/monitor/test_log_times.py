"""How a log's times are read: every part counts, and none is guessed."""
import json

from harness import ToolTest, json_lines


def deadline(duration):
    return f"message a; message b; deadline b within {duration} after a; main = (a : b)*;"


def table(*times):
    return "label\ttime\n" + "".join(f"{'ab'[i % 2]}\t{time}\n" for i, time in enumerate(times))


def with_format(pattern):
    return ("--time-format", pattern) if pattern else ()


class Times(ToolTest):
    def assert_apart(self, log, milliseconds, *options):
        """The log meets that deadline, and misses one that is a microsecond shorter."""
        self.monitor(deadline(f"{milliseconds}ms"), log, *options)
        findings = self.monitor(deadline(f"{milliseconds - 1}.999ms"), log, *options, status=1)
        self.assertEqual(findings[0]["reason"], "deadline")

    def assert_refused(self, pattern, times, lines, cause):
        with self.subTest(pattern=pattern, times=times):
            findings = self.monitor(deadline("100d"), table(*times), *with_format(pattern),
                                    status=2)
            malformed = [each for each in findings if each["kind"] == "malformed"]
            self.assertEqual([each["line"] for each in malformed], lines)
            self.assertIn(cause, malformed[0]["message"])

    def test_distances(self):
        minute, hour, day = 60, 3600, 86400
        for pattern, first, second, seconds in (
                ("", "2025-03-04T09:00Z", "2025-03-04 10:05+01:00", 5 * minute),
                ("", "2025-03-04 09:00:00 UTC", "20250304T083001-0030", 1),
                ("", "2025-03-04", "2025-03-04t00:01:00,0000000001", minute),
                ("", "1741078800", "2025-03-04T09:00:07Z", 7),
                ("", "9999", "1.0001e4", 2),
                ("", "1.7410788E9", "1.741078810e+09", 10),
                ("ms", "1.741078800e+12", "1741078801000", 1),
                ("", "20250304T0900Z", "20250304T1001+0100", minute),
                ("%F %T %Z", "2026-10-25 02:30:00 Etc/UTC", "2026-10-25 02:31:00 UTC", minute),
                ("%d.%m.%2Y", "31.12.25", "01.01.26", day),
                ("%F %T%z", "2025-03-04 09:00:00Z", "2025-03-04 10:05:00+01:00", 5 * minute),
                ("%F %T %Z", "2026-10-25 02:30:00 CET", "2026-10-25 02:40:00 CET", 10 * minute),
                ("%F %T %Z", "2026-10-25 02:30:00 +02", "2026-10-25 02:40:00 GMT", 130 * minute),
                ("%F %T %z %Z", "2026-10-25 02:30:00 +0200 CEST", "2026-10-25 02:40:00 +0100 CET",
                 70 * minute),
                ("%a %b %e %T %z %Y", "Wed Dec 31 23:00:00 +0100 2025",
                 "Thu Jan  1 00:00:00 Z 2026", 2 * hour),
                ("%F %H:%M %p", "2026-05-04 01:00 AM", "2026-05-04 01:06 PM", 726 * minute),
                ("%F %I:%M%p", "2026-05-04 12:00am", "2026-05-04 12:00pm", 12 * hour),
                ("%r %D", "11:59:59 AM 05/04/26", "01:00:00 PM 05/04/26", hour + 1),
                ("%c", "Sun Mar  2 09:00:00 2025", "Mon Mar  3 09:00:00 2025", day),
                ("%Y-%j %T.%f", "2024-366 00:00:00.5", "2025-001 00:00:00.5", day),
                ("%G-W%V-%u", "2020-W53-7", "2021-W01-2", 2 * day),
                ("%y%m%d-%H%M%S", "250304-235959", "250305-000001", 2),
                ("%T", "21:00:00", "08:00:00", 11 * hour),
                ("%b %d %T", "Feb 29 00:00:00", "Mar 3 00:00:00", 3 * day),
                ("%b %d %T", "Dec 1 00:00:00", "Feb 1 00:00:00", 62 * day),
                ("days", "45720.375", "45720,3756944444", minute),
                ("ms", "20250304", "20251304", 1)):
            with self.subTest(pattern=pattern, first=first):
                self.assert_apart(table(first, second), 1000 * seconds, *with_format(pattern))

    def test_numbers_are_exact(self):
        for unit, first, second in (("ns", "1700852670100531328", "1700852670200531328"),
                                    ("s", "1700852670.100531499", "1700852670.200531499"),
                                    ("s", "1700852670.100531501", "1700852670.200531501")):
            # The first record is parsed, and the second has its shape unless it has an escape.
            for label in ("b", r"\u0062"):
                log = f'{{"label":"a","time":{first}}}\n{{"label":"{label}","time":{second}}}\n'
                self.assert_apart(log, 100, "--time-format", unit)

    def test_a_part_is_never_dropped_or_made_up(self):
        for pattern, time in (("", "04-03-25"), ("", "2025-03-04T09:00+25:00"),
                              ("", "2025-03-04T09:001"), ("", "2025-03-04T24:30"),
                              ("", "2025-03-00"), ("%d.%m.%Y", "04.03.25"), ("%H%M%S", "10000"),
                              ("%Y%m%d", "2025111"), ("%H:%M %p", "13:00 AM"),
                              ("%a %F", "Mon 2025-03-04"),
                              ("%F %T %Z", "2025-03-04 09:00:00 Europe/Berlin")):
            self.assert_refused(pattern, [time], [2], "--time-format")

    def test_a_rounded_number_is_refused(self):
        for time in ("1.74108E+09", "1.74108e+09", "1.74108e9"):
            self.assert_refused("", [time], [2], "lost its last digits")
            log = f'{{"label":"a","time":1741070000.0}}\n{{"label":"b","time":{time}}}\n'
            self.assertIn("lost its last digits",
                          self.monitor(deadline("1d"), log, status=2)[0]["message"])
        self.assert_apart('{"label":"a","time":1.741078800e+09}\n{"label":"b","time":1741078810}',
                          10_000)

    def test_a_skipped_record_may_have_any_time(self):
        for time in ("35", '"2025-03-04 09:00"', '"soon"', '1,"time":2'):
            other = f'{{"label":"other","time":{time}}}\n'
            a, b = (json_lines({"label": label, "time": "2025-03-04T09:00Z"}) for label in "ab")
            for options in ((), ("--order", "time")):
                with self.subTest(time=time, options=options):
                    summary = self.monitor(deadline("1s"), other + a + other + b,
                                           "--ignore-unknown", *options)[-1]
                    self.assertEqual((summary["events"], summary["skipped"]), (2, 2))

    def test_a_skipped_record_does_not_turn_the_day(self):
        log = "label,time\na,14:00:00\nother,00:00:00\nb,14:01:00\n"
        for options in (("--regex", "^[ab],"), ("--ignore-unknown",)):
            self.monitor(deadline("60s"), log, "--time-format", "%T", *options)
            self.monitor(deadline("59s"), log, "--time-format", "%T", *options, status=1)

    def test_files_without_dates_cannot_be_merged(self):
        call = ["monitor", self.write("spec.gt", deadline("1s")), "--order", "time"]
        for pattern, time in (("%T", "09:00:00"), ("%b %d", "Mar 4")):
            log = self.write("log", table(time, time))
            self.gtc(*call, log, "--time-format", pattern)
            done = self.gtc(*call, log, self.write("other", table()), "--time-format", pattern,
                            status=2)
            self.assertIn("--map 'time=2025", done.stderr)

    def test_times_that_cannot_be_compared(self):
        for pattern, times, cause in (
                ("%F %T %Z", ["2026-10-25 02:30:00 CEST", "2026-10-25 02:40:00 CET"], "`CEST`"),
                ("", ["2025-03-04T09:00Z", "2025-03-04T09:01"], "has an offset"),
                ("", ["2025-03-04T09:00", "2025-03-04T09:01Z"], "has no zone"),
                ("", ["2025-03-04T09:00", "1741078860"], "has no zone"),
                ("", ["12", "2025-03-04T09:00Z"], "is a number")):
            self.assert_refused(pattern, times, [3], cause)

    def test_a_doubt_extends_to_the_times_after_it(self):
        for pattern, times, lines, cause in (
                ("", ["99999999", "100000001"], [2, 3], "needs a unit"),
                ("", ["10000", "9999"], [2, 3], "needs a unit"),
                ("%T", ["08:00:00", "21:00:00", "08:00:01"], [3, 4], "no date"),
                ("%T", ["17:00:00", "08:00:00"], [3], "no date"),
                ("%b %d", ["Mar 4", "Oct 4"], [3], "no year"),
                ("%b %d", ["Feb 27", "Mar 2"], [3], "no year"),
                ("%b %d", ["Dec 27", "Mar 2"], [3], "no year"),
                ("%b %d", ["Mar 2", "Feb 29"], [3], "no year")):
            self.assert_refused(pattern, times, lines, cause)

    def test_a_checkpoint_keeps_what_the_first_time_was(self):
        call = ["monitor", self.write("spec.gt", deadline("100d")), "log", "--checkpoint", "state",
                "--format", "json"]
        for first, second, events in (("9999", "10001", 2), ("10001", "9999", 0),
                                      ("2025-03-04T09:00Z", "2025-03-04T09:01", 1)):
            records = [{"label": "a", "time": first}, {"label": "b", "time": second}]
            self.write("log", json_lines(records[0]))
            self.gtc(*call, "--fresh", status=None)
            self.write("log", json_lines(*records))
            done = self.gtc(*call, status=0 if events == 2 else 2)
            self.assertEqual(json.loads(done.stdout.splitlines()[-1])["events"], events)

    def test_a_format_that_cannot_work_is_refused_at_the_start(self):
        call = ["monitor", self.write("spec.gt", deadline("1s")), "--time-format"]
        for pattern, cause in (("%d %T", "not the month"), ("%F %I:%M", "no `%p`"),
                               ("%M:%S", "time=00:"), ("%Y-%m %T", "not the day"),
                               ("%a %T", "weekday"), ("%j %T", "no whole date"),
                               ("%G-%m-%d", "no whole date"), ("%Y-%U", "no whole date"),
                               ("%C-%m-%d", "century"), ("%F %p", "no hour"),
                               ("%Y-%M-%d %R", "`%M` twice"), ("%T.%N", "`%N`"), ("%T %", "`%`"),
                               ("yyyy-MM-dd", "neither a unit")):
            with self.subTest(pattern):
                done = self.gtc(*call, pattern, status=2)
                self.assertIn("error[usage]", done.stderr)
                self.assertIn(cause, done.stderr)
