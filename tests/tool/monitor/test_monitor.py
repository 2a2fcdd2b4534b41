"""What `gtc monitor` decides, and how it says so."""
import json
import os
import pty
import signal
import sys

from harness import AMBIGUOUS, GTC, PING_PONG, ROOT, ToolTest, json_lines, window

ONCE = "message ask; message tell; main = ask : tell;\n"
ROLES = "roles c, s; message ask from c to s; message tell from s to c; main = (ask : tell)*;\n"


def said(label, sender, receiver, **values):
    return {"label": label, "from": sender, "to": receiver, **values}


class Findings(ToolTest):
    def test_the_keys_of_each_kind(self):
        log = json_lines({"conversation": "c", "label": "tell"}) + "{\n"
        self.assertEqual(self.monitor(ONCE, log, status=1), [
            {"kind": "violation", "reason": "unexpected", "file": "log", "line": 1,
             "conversation": "c", "label": "tell", "expected": ["ask"],
             "message": "tell cannot come first", "notes": []},
            {"kind": "malformed", "file": "log", "line": 2,
             "message": "the JSON object does not end with `}`: is the record cut short?"},
            {"kind": "incomplete", "conversation": "c", "expected": ["ask"], "file": "log",
             "line": 1},
            {"kind": "summary", "events": 1, "conversations": 1, "violations": 1,
             "violating_conversations": 1, "incomplete": 1, "malformed": 1, "skipped": 0,
             "kinds": [{"reason": "unexpected", "message": "tell", "expected": ["ask"],
                        "conversations": 1, "conversation": "c", "file": "log", "line": 1,
                        "repairs": [["ask seems to be missing", 1]]}]}])

    def test_exit_status(self):
        self.monitor(ONCE, "ask\n")
        self.monitor(ONCE, "ask\n", "--require-end", status=1)
        self.monitor(ONCE, "ask\nnot one word\n", status=2)
        self.monitor(ONCE, "other\n", "--ignore-unknown", status=2)
        self.assertEqual(self.monitor("main = missing;", "ask\n", status=2), [])

    def test_a_near_miss_names_the_part_that_differs(self):
        spec = "roles c, s; message ask(n: int) from c to s as query; main = ask;"
        good = said("ask", "c", "s", n=1, performative="query")
        for change, note in (({"from": "s"}, "ask must come from c, not s"),
                             ({"to": None}, "ask must go to s, but the event has no `to`"),
                             ({"performative": "tell"}, "ask must be sent as query, not tell"),
                             ({"n": "1"}, '`n` of ask must be an int, not the string "1": to read '
                                          'it as the declared type, pass `--convert n`'),
                             ({"label": "asc"}, "did you mean `ask`?")):
            violation = self.monitor(spec, json_lines({**good, **change}), status=1)[0]
            self.assertEqual(violation["notes"], [note])

    def test_a_locked_message_says_what_it_waits_for(self):
        violation = self.monitor(window(2), "m1\n", status=1)[0]
        self.assertEqual((violation["reason"], violation["message"]), ("locked", "m1 waits for m0"))

    def test_trace_and_coverage(self):
        findings = self.monitor(window(2), "m0\n", "--trace", "--coverage")
        self.assertEqual(findings[0]["states"], [{"type": "a0 : L0 | L1",
                                                  "dcs": ["m0 {}", "m1 {m0}"]}])
        self.assertEqual(findings[-2]["unused_messages"], ["m1", "a0", "a1"])
        self.assertEqual(len(findings[-2]["unused_transitions"]), findings[-2]["transitions"] - 1)


class Engine(ToolTest):
    def test_an_ambiguous_spec_needs_no_flag(self):
        self.assertEqual(self.reasons(AMBIGUOUS, "p3\np1\np2\np2\n", status=1),
                         "accepted accepted accepted unexpected")

    def test_counting(self):
        spec, n = "message a; message b; main = a : main? . b;", 20000
        self.monitor(spec, "a\n" * n + "b\n" * n, "--require-end")
        self.monitor(spec, "a\n" * n + "b\n" * (n - 1), "--require-end", status=1)

    def test_a_window_of_64(self):
        log = "".join(f"{kind}{i}\n" for kind in "mam" for i in range(64)) + "m0\n"
        findings = self.monitor(window(64), log, status=1)
        self.assertEqual((findings[0]["line"], findings[-1]["violations"]), (193, 1))

    def test_giving_up_is_never_a_pass(self):
        spec = "message a; message b; message c; main = a : main . b + a : main . c + end;"
        first, *_, summary = self.monitor(spec, "a\n" * 16, status=3)
        self.assertEqual((first["kind"], summary["violations"]), ("undecided", 0))
        self.monitor(spec, "a\n", "--start", "anywhere", "--max-states", "50", status=3)


class Options(ToolTest):
    def test_ignore_unknown(self):
        self.assertEqual(self.reasons(ONCE, "x\nask\n", "--ignore-unknown"), "skipped accepted")

    def test_ignore_unknown_skips_only_the_events_of_others(self):
        spec = 'roles c, s; message pay(n: int, unit = "EUR") from c to s as query; main = pay*;'
        good = said("pay", "c", "s", n=1, unit="EUR", performative="query")
        for verdict, changes in (
                ("skipped", [{"label": "ping"}, {"from": "x"}, {"to": "c"}, {"unit": "JPY"},
                             {"performative": "tell"}, {"unit": "JPY", "n": None}]),
                ("unknown", [{"n": "1"}, {"n": 1.5}, {"n": None}, {"unit": None}, {"unit": 3},
                             {"from": None}, {"to": None}, {"performative": None}])):
            log = json_lines(good, *({**good, **change} for change in changes))
            for options in ((), ("--bind-roles",)):
                self.assertEqual(self.reasons(spec, log, "--ignore-unknown", *options, status=None),
                                 "accepted" + f" {verdict}" * len(changes))

    def test_any_label_alone_does_not_make_an_event_the_specs_own(self):
        spec = 'message order = _(type = "order", n: int); main = order*;'
        log = json_lines("ping", {"label": "x", "type": "other"}, {"label": "x", "type": "order"})
        self.assertEqual(self.reasons(spec, log, "--ignore-unknown", status=1),
                         "skipped skipped unknown")

    def test_the_summary_names_the_skipped_labels(self):
        summary = self.monitor(ONCE, "x\nask\nTell\nx\n", "--ignore-unknown")[-1]
        self.assertEqual(summary["skipped_labels"], {"Tell": 1, "x": 2})
        self.assertIn("skipped: `x` (2), `Tell` (1)",
                      self.gtc("monitor", "spec.gt", "log", "--ignore-unknown").stdout)
        log = "".join(f"x{i}\n" for i in range(200)) + "ask\n"
        summary = self.monitor(ONCE, log, "--ignore-unknown")[-1]
        self.assertEqual((summary["skipped"], len(summary["skipped_labels"])), (200, 100))

    def test_a_record_must_have_the_key_that_the_call_names(self):
        log = json_lines({"label": "ask", "id": 1}, "tell", {"label": "tell", "id": ""}, "other")
        for option in (("--map", "conversation=id"), ("--map", "conversation=c${id}${pid}"),
                       ("--regex", '"id": (?P<conversation>1)|.*[^1]}')):
            reasons = self.reasons(ONCE, log, *option, "--ignore-unknown", status=2)
            self.assertEqual(reasons.split()[1:], ["malformed", "malformed", "skipped"], option)

    def test_a_default_gives_the_records_without_a_key_a_conversation(self):
        for default in ("none", ""):
            self.monitor(ONCE, json_lines("ask", "tell"), "--require-end",
                         "--map", f"conversation=${{id:-{default}}}")

    def test_agent(self):
        log = json_lines(said("ask", "web1", "s"), said("tell", "s", "web2"), said("ask", "c", "s"))
        self.assertEqual(self.reasons(ROLES, log, "--agent", "c=web1", "--agent", "c=web2",
                                      status=1), "accepted accepted unknown")

    def test_bind_roles(self):
        log = json_lines(said("tell", "x", "y"), said("ask", "x", "y"), said("tell", "z", "x"),
                         said("tell", "y", "x"), said("ask", "y", "x", conversation="other"))
        self.assertEqual(self.reasons(ROLES, log, "--bind-roles", status=1),
                         "unexpected accepted unknown accepted accepted")

    def test_each(self):
        spec = "message open; message ask; message tell; message close;" \
               "main = open : (ask : tell)? . close;"
        log = "label,id\nask,1\nopen,\nask,1\nask,2\ntell,1\nclose,\ntell,2\nclose,\nask,3\n"
        self.assertEqual(
            self.reasons(spec, log, "--each", "id", status=1).replace("accepted", "ok"),
            "unexpected ok ok ok ok unexpected ok ok unexpected")

    def test_each_needs_an_event_with_its_value(self):
        log = json_lines({"label": "ask", "id": 1}, {"label": "tell", "id": 2})
        self.monitor(ONCE, log, "--each", "id", status=1)
        self.monitor(ONCE, log, "--each", "key", status=2)

    def test_start_anywhere(self):
        self.assertEqual(self.reasons(PING_PONG, "pong\npong\n", "--start", "anywhere", status=1),
                         "accepted unexpected")

    def test_reuse_keys(self):
        self.monitor(ONCE, "ask\ntell\n" * 2, status=1)
        summary = self.monitor(ONCE, "ask\ntell\n" * 2, "--reuse-keys")[-1]
        self.assertEqual(summary["conversations"], 2)

    def test_idle_in_every_spelling_of_time(self):
        for times, options in (
                (["0", "60", "120.5"], []), (["0", "60000", "120500"], ["--time-format", "ms"]),
                (["2025-01-01T00:00:00Z", "2025-01-01 01:01:00+01:00",
                  "2025-01-01t00:02:00.5z"], []),
                (["31/12/2024 23:59", "01/01/2025 00:00", "01/01/2025 00:02"],
                 ["--time-format", "%d/%m/%Y %H:%M"])):
            log = "label,time\n" + "".join(map("{},{}\n".format, ["ping", "pong", "ping"], times))
            findings = self.monitor(PING_PONG, log, "--idle", "1min", *options)
            self.assertEqual((findings[0]["kind"], findings[0]["line"]), ("idle", 3))
            self.assertEqual(findings[-1]["conversations"], 2)

    def test_time_is_read_only_if_it_is_needed(self):
        log = json_lines({"label": "ask", "time": "noon"})
        self.monitor(ONCE, log)
        malformed = self.monitor(ONCE, log, "--idle", "1s", status=2)[0]
        self.assertIn("--time-format", malformed["message"])


class Live(ToolTest):
    def ask(self, process, line):
        print(line, file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())["kind"]

    def test_each_record_is_answered_before_the_next_is_written(self):
        self.write("spec.gt", PING_PONG)
        for header, form in (("", '{{"label":"{}"}}'), ("label,x\n", "{},1"), ("", "{}"),
                             ("[", '{{"label":"{}"}},')):
            process = self.start("monitor", "spec.gt", "--verdicts")
            process.stdin.write(header)
            self.assertEqual([self.ask(process, form.format(label)) for label in ("ping", "ping")],
                             ["accepted", "violation"])

    def test_an_interrupt_still_gives_the_summary(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            process = self.start("monitor", self.write("spec.gt", PING_PONG), "--verdicts")
            self.assertEqual(self.ask(process, "ping"), "accepted")
            process.send_signal(number)
            summary = json.loads(process.stdout.readlines()[-1])
            self.assertEqual((summary["events"], summary["interrupted"]), (1, True))
            self.assertEqual(process.wait(), 0)

    def test_the_wall_clock_runs_while_the_pipe_is_silent(self):
        process = self.start("monitor", self.write("spec.gt", PING_PONG), "--verdicts",
                             "--clock", "wall", "--idle", "1ms")
        self.assertEqual(self.ask(process, "ping"), "accepted")
        self.assertEqual(json.loads(process.stdout.readline())["kind"], "idle")

    def test_a_terminal_gets_colour(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        self.start("monitor", self.write("spec.gt", ONCE), self.write("log", "tell\n"),
                   stdout=theirs, env={**os.environ, "TERM": "xterm", "NO_COLOR": ""}).wait()
        self.assertIn(b"\x1b[", os.read(ours, 4096))

    def test_the_gatekeeper_sample(self):
        done = self.run_program(sys.executable, ROOT / "samples/gatekeeper/trading.py", GTC)
        self.assertIn("9 messages, 2 stopped", done.stdout)
