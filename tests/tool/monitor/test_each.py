"""`--each` with `--reuse-keys`: when an id may be used again, and what is kept of it.

tests/monitor/slices_test.cpp compares the verdicts with a reference, on specs without data.
"""
from checkpoint_harness import CheckpointTest
from harness import json_lines

REUSE = "--each", "id", "--reuse-keys"
MESSAGES = "message open; message close; message flush; message ping; message pong; message bye;\n"
FLUSHES = MESSAGES + "main = (open : flush* : close)*;"
PINGS = MESSAGES + "main = (open : close) | ping*;"
HEARTBEAT = MESSAGES + "deadline pong within 5s after ping; main = (open : close) | (ping : pong)*;"
REMEMBERED = 1000


def events(text, **values):
    """A log from words such as `open:1@7`, which has the id 1 and the time 7."""
    records, time = [], "0"
    for word in text.split():
        word, _, later = word.partition("@")
        label, _, name = word.partition(":")
        time = later or time
        keyed = {"id": name} if name else {}
        records.append({"label": label, "time": int(time), **keyed, **values})
    return json_lines(*records)


def each_of(count, *labels):
    return " ".join(f"{label}:{name}" for name in range(count) for label in labels)


class Reuse(CheckpointTest):
    def faults(self, spec, log):
        """What is found in a log, but for the summary: each a reason or kind, and its id if any."""
        return [" ".join((each.get("reason", each["kind"]), *each.get("each", "").split()))
                for each in self.monitor(spec, events(log), *REUSE, status=None)[:-1]]

    def test_an_event_without_an_id_suits_an_id_that_is_used_again(self):
        log = "open:1 close:1 open:1 flush close:1 open:1 close:1"
        self.assertEqual(self.faults(FLUSHES, log), [])

    def test_it_must_still_suit_the_ids_between_two_rounds(self):
        self.assertEqual(self.faults(FLUSHES, "open:1 close:1 open:2 flush close:2"),
                         ["unexpected"])

    def test_an_id_that_came_back_and_ended_leaves_nothing_open(self):
        spec = MESSAGES + "main = (open : close)* : bye;"
        self.assertEqual(self.faults(spec, "open:1 close:1 bye:1"), [])
        self.assertEqual(self.faults(spec, "open:1 close:1 open:2 close:2 bye:2"), ["incomplete"])
        many = each_of(2 * REMEMBERED, "open", "close") + " " + each_of(2 * REMEMBERED, "bye")
        self.assertEqual(self.faults(spec, "bye:first " + many), [])

    def test_an_id_is_used_again_beside_a_loop(self):
        self.assertEqual(self.faults(PINGS, "open:1 ping close:1 ping open:1 close:1 ping:1"), [])
        self.assertEqual(self.faults(PINGS, "open:1 close:1 close:1"), ["unexpected 1"])
        self.assertEqual(self.faults(HEARTBEAT, "open:1 ping close:1 open:1 pong close:1"), [])

    def test_an_id_with_more_to_do_is_not(self):
        for main in ("open | close", "open? : ping*", "open : ping*", "open | close?",
                     "(open + ping)*; constraint open after bye initially unlocked"):
            with self.subTest(main):
                self.assertRegex(self.faults(f"{MESSAGES} main = {main};", "open:1 open:1")[0],
                                 "(unexpected|locked) 1")

    def test_a_complete_id_keeps_its_deadlines(self):
        self.assertEqual(self.faults(HEARTBEAT, "open:1 close:1 ping pong@9"), ["deadline 1"])
        spec = PINGS + "deadline ping within 5s after close;"
        self.assertEqual(self.faults(spec, "open:1 close:1 open:1@4 close:1 ping@6"),
                         ["deadline 1"])

    def test_a_deadline_counts_when_every_id_is_finished(self):
        spec = MESSAGES + "deadline pong within 5s after ping; main = (ping : pong)* : open;"
        self.assertEqual(self.faults(spec, "open:1 ping pong@9"), ["deadline", "incomplete"])

    def size_after(self, spec, log):
        self.forget()
        self.resume(self.write("spec.gt", spec), self.write("log", log), *REUSE, status=0)
        return len(self.checkpoint())

    def test_complete_ids_leave_memory(self):
        data = ("var asked: int = 0; var last: int = 0; message open(n: int) do asked = n;"
                "message close(n: int) where n == asked; message pong;"
                "message ping(n: int) where n >= last do last = n;"
                "main = (open : close) | (ping : pong)*;")
        for spec in (FLUSHES, PINGS, HEARTBEAT, data, MESSAGES + "main = (open : close){1,};"):
            round_ = "open:{0} ping close:{0} pong" if "ping :" in spec else "open:{0} close:{0}"
            sizes = [self.size_after(spec, "".join(events(round_.format(name), n=name)
                                                   for name in range(10_000, 10_000 + count)))
                     for count in (REMEMBERED + 100, 3 * REMEMBERED)]
            with self.subTest(spec):
                self.assertLess(sizes[1], 1.2 * sizes[0])

    def test_a_variable_that_the_loop_reads_stays_with_its_id(self):
        spec = ("var most: int = 0; message open(n: int) do most = n; message close;"
                "message ping(n: int) where n <= most; main = (open : close) | ping*;")
        log = events("open:1 close:1", n=9) + events("open:2 close:2", n=3) + events("ping", n=5)
        self.assertEqual(self.monitor(spec, log, *REUSE, status=1)[0]["each"], "2")

    def test_no_verdict_rests_on_a_forgotten_id(self):
        for count, expected in ((REMEMBERED, []), (REMEMBERED + 1, ["undecided"])):
            again = " ".join(f"open:{name}" for name in reversed(range(count)))
            log = f"{each_of(count, 'open', 'close')} {again} flush {each_of(count, 'close')}"
            self.assertEqual(self.faults(FLUSHES, log)[:1], expected)

    def test_nor_does_the_verdict_on_an_ending(self):
        spec = MESSAGES + "main = (open : close)* . bye;"
        for count, status in ((REMEMBERED, 0), (REMEMBERED + 1, 3)):
            byes = " ".join(f"bye:{name}" for name in reversed(range(count)))
            self.monitor(spec, events(f"{each_of(count, 'open', 'close')} {byes}"), *REUSE,
                         "--require-end", status=status)

    def test_a_restart_changes_nothing(self):
        parts = ["open:1 close:1 open:2", "close:2 ping open:1", "close:1@9 pong close:2"]
        run = self.assert_resumes(self.write("spec.gt", HEARTBEAT), list(map(events, parts)),
                                  *REUSE)
        self.assertEqual(run.findings[-1]["violations"], 3)


class Ids(CheckpointTest):
    LATE = "message hello; message open; message close; deadline open within 5s after hello;"

    def assert_distinct(self, findings, count):
        self.assertEqual(len({each["id"] for each in findings if "id" in each}), count)

    def test_two_runs_of_an_id_miss_one_deadline(self):
        spec = self.write("spec.gt", self.LATE + "main = hello : open : close;")
        parts = ["hello open:0@1 open:1@9 close:1", "open:1@10 close:1",
                 "open:1@11 close:1 close:0"]
        findings = self.assert_resumes(spec, list(map(events, parts)), *REUSE).findings
        self.assertEqual([each.get("each") for each in findings], ["1", "1", "1", None])
        self.assert_distinct(findings, 3)

    def test_however_many_findings_lie_between(self):
        log = f"hello open:first@1 open:x@9 close:x {each_of(5000, 'open', 'close')} open:x close:x"
        call = self.write("spec.gt", self.LATE + "main = hello : open : close;"), "log", *REUSE
        self.write("log", events(log + " close:first"))
        self.assert_distinct(self.resume(*call).findings, 5002)

    def test_records_with_one_line_number_and_one_time(self):
        spec = self.write("spec.gt", self.LATE + "main = hello + open;")
        record = events("hello:1")
        for logs in ([self.write("a.json", f"[{record.strip()},{record.strip()}]")],
                     [self.write("a.jsonl", record), self.write("b.jsonl", record)]):
            for options in (REUSE, ["--reuse-keys"]):
                self.assert_distinct(self.undisturbed(spec, *logs, *options).findings, 2)

    def test_a_key_is_incomplete_at_one_line_of_two_files(self):
        call = self.write("spec.gt", MESSAGES + "main = open : close;"), "--reuse-keys"
        logs = (self.write("a.jsonl", "\n" + events("open")),
                self.write("b.jsonl", events("close open")))
        first, second = self.resume(*call, logs[0]), self.resume(*call, *logs)
        self.assert_distinct(first.findings + second.findings, 2)
        self.assertEqual(second.findings, self.undisturbed(*call, *logs).findings)
