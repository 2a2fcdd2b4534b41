"""What a checkpoint keeps of a conversation, for each kind of spec and each option."""
import time

from checkpoint_harness import (BSPL, ONCE, ROLES, UNDECIDABLE, CheckpointTest, line, outcome,
                                outcomes, places, said)
from harness import AMBIGUOUS, DEADLINE, ROOT, WAIT, json_lines


class WhatIsKept(CheckpointTest):
    def assert_outcomes(self, spec, parts, expected, *options, name="spec.gt"):
        run = self.assert_resumes(self.write(name, spec), parts, "--verdicts", *options)
        self.assertEqual(outcomes(run.findings[:-1]).replace("accepted", "ok"), expected)
        return run.findings

    def test_every_reading_of_an_ambiguous_log(self):
        for rest in ("p2\np1\n", "p1\np2\n"):
            self.assert_outcomes(AMBIGUOUS, ["p3\np1\n", rest], "ok ok ok ok", "--require-end")

    def test_constraints(self):
        spec = ("message unlock; message lock; message enter; main = (unlock : lock)* | enter*;"
                "constraint enter after unlock since lock;")
        self.assert_outcomes(spec, ["unlock\n", "enter\n", "enter\nlock\n"], "ok ok locked ok")

    def test_a_type_that_counts(self):
        spec, n = "message a; message b; main = a : main? . b;", 5000
        run = self.assert_resumes(self.write("spec.gt", spec), ["a\n" * n, "b\n" * (n + 1)])
        self.assertEqual(places(run.findings), [("unexpected", "log", 2 * n + 1)])

    def test_an_undecided_conversation(self):
        run = self.assert_resumes(self.write("spec.gt", UNDECIDABLE), ["a\n" * 16, "b\nc\n"])
        self.assertEqual((outcome(run.findings[0]), run.status), ("undecided", 3))

    def test_a_timeout_keeps_its_due_time(self):
        for at, expected in ((40, "ok ok"), (40.000001, "ok unexpected")):
            self.assert_outcomes(WAIT, [line("ask", time=10), line("reply", time=at)], expected)

    def test_a_missed_deadline_is_reported_once_and_where_it_was_armed(self):
        parts = [line("ask", time=0), line("ask", time=9), line("reply", time=20)]
        findings = self.assert_outcomes(DEADLINE, parts, "ok deadline unexpected ok")
        self.assertEqual(findings[1]["line"], 1)

    def test_a_timer_that_ran_out_at_the_end_of_the_log_can_still_be_met(self):
        spec = self.write("spec.gt", DEADLINE)
        self.write("log", line("ask", time=0) + line("ask", "b", time=100))
        self.assertIn("deadline", outcomes(self.resume(spec, "log", status=1).findings))
        self.resume(spec, self.append("log", line("reply", time=4)), status=0)

    def test_the_latest_time(self):
        self.assert_outcomes(DEADLINE, [line("ask", "b", time=100) + line("reply", "b", time=100),
                                        line("ask", time=0)], "ok ok ok deadline incomplete")

    def test_a_time_without_a_date_or_a_year(self):
        for pattern, asked, late in (("%T", "23:59:58", "00:00:30"),
                                     ("%b %d %T", "Dec 31 23:59:58", "Jan 1 00:00:30")):
            self.assert_outcomes(DEADLINE, [line("ask", time=asked), line("reply", time=late)],
                                 "ok deadline ok", "--time-format", pattern)

    def test_the_wall_clock_runs_while_gtc_is_down(self):
        for duration, pause, status in (("200ms", .25, 1), ("1h", 0, 0)):
            self.forget()
            call = self.write("spec.gt", WAIT.replace("30s", duration)), "log", "--clock", "wall"
            self.write("log", "ask\n")
            self.resume(*call, status=0)
            time.sleep(pause)
            self.append("log", "reply\n")
            self.assertEqual(self.resume(*call, status=status).findings[-1]["violations"], status)

    def test_variables_of_each_type(self):
        spec = """var limit: int; var i: int = 0; var f: float = 0; var s: string = "";
          var b: bool = false;
          message set(vi: int, vf: float, vs: string) do i = vi, f = vf, s = vs, b = true;
          message get(vi: int, vf: float, vs: string)
            where vi == i and vf == f and vs == s and b and limit == 7;
          main = set : get*;"""
        values = {"vi": -2 ** 63, "vf": .1 + .2, "vs": "é\0\n😀"}
        checks = [line("get", **values | change)
                  for change in ({}, {"vi": 1 - 2 ** 63}, {"vf": .3}, {"vs": "é"})]
        self.assert_outcomes(spec, [line("set", limit=7, **values), "".join(checks)],
                             "ok ok condition condition condition")

    def test_a_local_variable(self):
        spec = """var x: int = 1; message up do x = x + 1;
          main = (let old: int = x in (up : up : (back(n: int) from a where n == old)))*;
          roles a;"""
        back = [said("back", "a", "b", n=n) for n in (3, 1)]
        self.assert_outcomes(spec, [line("up"), line("up") + "".join(back)], "ok ok condition ok")

    def test_each(self):
        spec = ("message open; message ask; message tell; message close;"
                "main = open : (ask : tell)? . close;")
        self.assert_outcomes(spec, ["label,id\nopen,\nask,1\n", "ask,2\ntell,1\nclose,\n",
                                    "tell,2\nclose,\nask,3\n"],
                             "ok ok ok ok unexpected ok ok unexpected", "--each", "id")

    def test_bind_roles(self):
        self.assert_outcomes(ROLES, [said("ask", "x", "y"),
                                     said("tell", "z", "x") + said("tell", "y", "x")],
                             "ok unknown ok", "--bind-roles")

    def test_idle(self):
        parts = [line("ask", "b", time=0) + line("ask", time=5), line("tell", time=14),
                 line("ask", "b", time=15) + line("tell", "b", time=16)]
        run = self.assert_resumes(self.write("spec.gt", ONCE), parts, "--idle", "10s")
        self.assertEqual((places(run.findings), run.findings[-1]["conversations"]),
                         ([("idle", "log", 1), ("incomplete", "log", 1)], 3))

    def test_reuse_keys(self):
        findings = self.assert_outcomes(ONCE, ["ask\n", "tell\n", "ask\ntell\n"], "ok ok ok ok",
                                        "--reuse-keys")
        self.assertEqual(findings[-1]["conversations"], 2)

    def test_start_anywhere(self):
        spec = "message a; message b; message c; main = a : b : a : c;"
        self.assert_outcomes(spec, [line("a") + line("a", "z"),
                                    line("c") + line("b", "z") + line("c", "z") + line("c", "y")],
                             "ok ok ok ok unexpected ok incomplete", "--start", "anywhere")

    def test_role(self):
        spec = "roles a, b, c; main = x from a to b : y from b to c : z from c to a;"
        self.assert_outcomes(spec, [said("x", "a", "b") + said("y", "b", "c"),
                                    said("x", "a", "b") + said("z", "c", "a")],
                             "ok skipped unexpected ok", "--role", "a")

    def test_coverage(self):
        spec = "message a; message b; message c; main = a : (b + c);"
        coverage = self.assert_outcomes(spec, ["a\n", "b\n"], "ok ok coverage", "--coverage")[-2]
        self.assertEqual((coverage["unused_messages"], len(coverage["unused_transitions"])),
                         (["c"], 1))

    def test_a_mapping_warning_covers_all_runs(self):
        call = self.write("spec.gt", ONCE), "log", "--map", "conversation=key"
        self.write("log", json_lines({"label": "ask", "key": 1}))
        self.resume(*call)
        self.append("log", json_lines("ask"))
        self.assertNotIn("warning", self.resume(*call).stderr)

    def test_bspl(self):
        parts = [said("request", "c", "m", ID=1, item=1),
                 said("quote", "x", "c", ID=1, item=1, price=1)
                 + said("quote", "m", "c", ID=1, item=2, price=1),
                 said("quote", "m", "c", ID=1, item=1, price=1)]
        findings = self.assert_outcomes((BSPL / "1_quote.bspl").read_text(), parts,
                                        "ok condition condition ok", "--bind-roles", name="p.bspl")
        self.assertEqual([each["rule"] for each in findings[1:3]], ["role", "binding"])

    def test_splee_and_its_queries(self):
        for name, expected in (("wrong_winner", "condition incomplete summary"),
                               ("late_bid", "doubtful summary")):
            *lines, last = (BSPL / f"{name}.jsonl").read_text().splitlines(True)
            run = self.assert_resumes(BSPL / "8_auction.splee", ["".join(lines), last])
            self.assertEqual(outcomes(run.findings), expected)

    def test_scribble_and_nets(self):
        for name in ("roles/two_buyers.scr", "petri/orders.pnml"):
            with self.subTest(name):
                spec = ROOT / "samples" / name
                log = self.gtc("simulate", spec, "--random", "1", "--length", "30").stdout
                first, second, *rest = log.splitlines(True)
                run = self.assert_resumes(spec, [first + second, "".join(rest)], "--require-end")
                self.assertEqual(run.status, 0)
