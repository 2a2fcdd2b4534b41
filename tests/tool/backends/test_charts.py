"""Sequence charts as text, and the two pages' data. test_pages.py gives them to real tools."""
import json
import os
import re
import unittest

from harness import ROOT, ToolTest, json_lines, window

SAMPLES = ROOT / "samples"
TALK = """roles a, b; message ask = ask(n: int) from a to b; message reply from b to a;
  main = (ask : reply)*;"""


def talk(key, *labels):
    return [{"conversation": key, "label": label, "n": 1, "from": "ab"[label == "reply"],
             "to": "ba"[label == "reply"]} for label in labels]


class Outputs(ToolTest):
    def data(self, name):
        script = re.search(r'<script id="data"[^>]*>(.*?)</script>', self.read(name), re.S)
        return json.loads(script[1])

    def arrows(self, name):
        return [line.split(": ")[1] for line in self.read(name).splitlines()
                if re.match(r"  p\d ?-", line)]

    def judge(self, log, *args, spec=TALK, status=1):
        return self.gtc("monitor", self.write("s.gt", spec),
                        self.write("l.jsonl", json_lines(*log)), *args, status=status)


class Charts(Outputs):
    def test_which_conversation(self):
        log = [*talk("x", "ask"), *talk("y", "ask", "reply", "reply"), *talk("z", "reply", "ask")]
        for name in ("c.mmd", "c.puml"):
            self.judge(log, "--chart", name)
            self.assertEqual(len(self.arrows(name)), 3)
            self.assertIn("reply cannot come", self.read(name))
        self.judge(log, "--chart", "c.mmd", "--conversation", "z")
        self.assertEqual(self.arrows("c.mmd"), ["reply(n = 1)", "ask(n = 1)"])
        self.judge(log[:2], "--chart", "c.mmd", status=0)
        self.assertEqual(len(self.arrows("c.mmd")), 1)
        done = self.judge(log, "--chart", "c.mmd", "--conversation", "w", status=2)
        self.assertIn("no conversation", done.stderr)
        for args in (("--chart", "l.jsonl"), ("--report", "l.jsonl"),
                     ("--report", "missing/r.html")):
            self.judge(log, *args, status=2)

    def test_a_long_conversation_keeps_its_violation(self):
        self.judge(talk("x", *["ask", "reply"] * 1000, "reply", *["ask", "reply"] * 1000),
                   "--chart", "c.mmd")
        text = self.read("c.mmd")
        left_out = [int(each.replace(",", ""))
                    for each in re.findall(r"([\d,]+) (?:earlier|later)", text)]
        self.assertEqual((len(self.arrows("c.mmd")), sum(left_out), text.count("-xp")),
                         (500, 3501, 1))

    def test_a_reused_key_starts_a_new_chart(self):
        self.judge(talk("x", "ask", "reply", "ask", "ask"), "--chart", "c.mmd", "--reuse-keys",
                   "--conversation", "x", spec=TALK.replace("(ask : reply)*", "ask : reply"))
        self.assertEqual(len(self.arrows("c.mmd")), 2)

    def test_each_event_says_which_slice_it_is_in(self):
        self.judge(talk("x", "ask"), "--chart", "c.mmd", "--each", "n", status=0)
        self.assertEqual(self.arrows("c.mmd"), ["ask(n = 1) for n 1"])

    def test_agents_are_charted_although_the_spec_has_no_roles(self):
        self.judge(talk("x", "ask"), "--chart", "c.mmd", spec="message ask; main = ask;", status=0)
        self.assertEqual(self.arrows("c.mmd"), ["ask"])

    def test_recording_changes_no_finding(self):
        for spec, log in (("contract_net/contract_net.gt", "contract_net/fail.jsonl"),
                          ("bspl/8_auction.splee", "bspl/wrong_winner.jsonl")):
            for options in ((), ("--verdicts",), ("--format", "json")):
                call = ["monitor", SAMPLES / spec, SAMPLES / log, *options]
                self.assertEqual(self.gtc(*call, status=1).stdout,
                                 self.gtc(*call, "--report", "r.html", status=1).stdout)
            self.assertNotIn(str(ROOT), self.read("r.html"))
            [conversation] = self.data("r.html")["kinds"][0]["examples"]
            self.assertEqual(sum(each["fault"] is not None for each in conversation["events"]), 1)

    def test_witnesses_and_simulations(self):
        for spec, words in (("rejected/deadlock.gt", "deadlock"),
                            ("bspl/2_unsafe_quote.bspl", "unsafe"),
                            ("rejected/nondeterministic_fork.gt", "nondeterministic")):
            self.gtc("check", SAMPLES / spec, "--chart", "w.puml", status=1)
            self.assertIn(words, self.read("w.puml").splitlines()[-2])
        spec = self.write("s.gt", TALK)
        log = self.gtc("simulate", spec, "--random", "2", "--fault", "--chart", "s.mmd").stdout
        self.assertEqual(log, self.gtc("simulate", spec, "--random", "2", "--fault").stdout)
        self.assertEqual(len(self.arrows("s.mmd")), log.count('"c1"'))
        self.gtc("simulate", spec, "--chart", "s.mmd", stdin="ask\nreply\nundo\n")
        self.assertEqual(len(self.arrows("s.mmd")), 1)


class Pages(Outputs):
    def page(self, spec, *args, status=0):
        self.gtc("draw", spec, "-o", "p.html", *args, status=status)
        return self.data("p.html")

    def test_the_explorer_has_the_automaton(self):
        for name in ("paper/alternating_bit_3.gt", "smtp.gt", "contract_net/contract_net.gt",
                     "roles/two_buyers.scr", "bspl/7_winner.splee", "petri/orders.pnml"):
            with self.subTest(name):
                page = self.page(SAMPLES / name)
                export = json.loads(self.gtc("export", SAMPLES / name).stdout)
                states = page["states"]
                shown = {(node, page["events"][event]["name"], states[target][0])
                         for node, _, edges, *_ in states
                         for event, target in zip(edges[::2], edges[1::2])}
                self.assertEqual(shown, {(source, export["symbols"][symbol]["name"], target)
                                         for source, symbol, target in export["transitions"]})
                self.assertEqual({node for node, flags, *_ in states if flags == 1},
                                 set(export["finals"]))
                self.assertNotIn(str(ROOT), self.read("p.html"))

    def test_places_follow_the_trace_and_not_the_minimal_state(self):
        text = "// 😀\nmessage a; message b; message c; main = a : c + b : c;"
        page = self.page(self.write("s.gt", text))
        units = text.encode("utf-16-le")
        first, second = (page["states"][target] for target in page["states"][0][2][1::2])
        self.assertEqual(first[0], second[0])
        for state, rest in ((first, "c + b : c;"), (second, "c;")):
            [place] = state[3]
            self.assertEqual(units[2 * page["places"][place][1]:].decode("utf-16-le"), rest)

    def test_each_rejected_sample_has_its_trace(self):
        for spec in [*SAMPLES.glob("rejected/*"), SAMPLES / "bspl/2_unsafe_quote.bspl"]:
            with self.subTest(spec.name):
                done = self.gtc("draw", spec, "--to", "html", "--format", "json", status=None)
                if not done.stdout:
                    continue
                self.write("p.html", done.stdout)
                self.assertNotIn(str(ROOT), done.stdout)
                diagnostics = json.loads(done.stderr)["diagnostics"]
                for fault, error in zip(self.data("p.html")["faults"], diagnostics, strict=True):
                    self.assertEqual(fault["trace"] and len(fault["trace"]),
                                     error["trace"] and len(error["trace"]))

    @unittest.skipIf(os.environ.get("SANITIZE"), "it is about size")
    def test_sizes(self):
        page = self.page(self.write("s.gt", window(10)))
        self.assertEqual([flags for _, flags, *_ in page["states"]], [0] * 10240)
        spec = self.write("s.gt", window(13))
        for options, status in (((), 0), (("--max-states", "99"), 3)):
            self.assertIn("only", self.page(spec, *options, status=status)["captions"][-1])
            self.assertLess(len(self.read("p.html")), 5e6)
        self.judge([each for key in range(20_000) for each in talk(key, "ask", "ask")],
                   "--report", "r.html")
        self.assertEqual(len(self.data("r.html")["kinds"][0]["examples"]), 3)
        self.assertLess(len(self.read("r.html")), 1e5 + 20_000 * 40)
