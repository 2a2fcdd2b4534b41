"""BSPL and Splee, where test_bspl_random.py does not reach."""
import json
import os
import subprocess
import sys
import unittest

from harness import ROOT, ToolTest, json_lines

SAMPLES = ROOT / "samples/bspl"
QUOTE = (SAMPLES / "1_quote.bspl").read_text()
WINNER = (SAMPLES / "7_winner.splee").read_text()
AUCTION = (SAMPLES / "8_auction.splee").read_text()
HEAD = "roles A, B parameters out id key"


def event(label, sender, to, **values):
    return {"label": label, "from": sender, "to": to, **values}


def opening(key="n", bidders=("b1", "b2"), number=1):
    return [event("request", "s", "a", aID=number, item="x", nID=key),
            event("call", "a", list(bidders), nID=key, item="x", samt=1)]


def bid(bidder, amount, key="n"):
    return event("bid", bidder, "a", nID=key, item="x", bamt=amount)


def wins(winner, amount, key="n", bidders=("b1", "b2")):
    return event("wins", "a", list(bidders), nID=key, W=winner, wamt=amount)


def with_query(query):
    return WINNER.replace("out wamt]", f"out wamt] :: {query};")


class BsplTest(ToolTest):
    def objects(self, *args, status):
        return [json.loads(line) for line in self.gtc(*args, status=status).stdout.splitlines()]

    def reports(self, text, *args, status=0):
        return self.objects("check", self.write("p.bspl", text), "--format", "json", *args,
                            status=status)

    def findings(self, spec, log, *args, name="log", status=None):
        text = log if isinstance(log, str) else json_lines(*log)
        return self.objects("monitor", self.write("p.splee", spec), self.write(name, text),
                            "--format", "json", *args, status=status)

    def rules(self, spec, log, *args, **options):
        return " ".join(each.get("rule", "doubtful" if "doubtful" in each else each["kind"])
                        for each in self.findings(spec, log, "--verdicts", *args, **options)
                        if each["kind"] not in ("summary", "incomplete"))


class Reading(BsplTest):
    def test_the_syntax_of_real_files(self):
        text = """\ufeff/* ↦ */ protocol Loan in Desk { // é\r
          roles Lectrice, 窓口, Audit parameters out loan key, out in-stock, opt fine, any key
          private shelf key, set
          Lectrice->窓口: ask[out loan key, out in-stock] 窓口 → Lectrice, Audit set [in loan, out set]
          Audit ↦ Audit: note Late Fees(窓口, Lectrice, in loan key, opt fine) }
          Late Fees { roles X, Y parameters in k key, opt v X -> Y: fine[in k, out v] }"""
        self.assertEqual([(each["protocol"], each["safe"], each["live"],
                           [warning["code"] for warning in each["diagnostics"]])
                          for each in self.reports(text)],
                         [("Loan in Desk", True, True, ["keyless"]), ("Late Fees", True, True, [])])

    def test_any_keyword_is_a_name(self):
        words = ("any in key map nil opt out parameters private protocol public role roles set "
                 "subrole @ack a>b -x").split()
        text = "".join(f"""The {word} one {{ roles {word}, B parameters out id key, out x
              {word} -> B: {word}[out id] B -> {word}: m[in id, out x] }}
            With {word} {{ {HEAD}, out {word} A -> B: m[out id, out {word}] }}
            Hiding {word} {{ {HEAD} private {word} A -> B: m[out id, out {word}] }}
            Calling {word} {{ {HEAD}, out x The {word} one(A, B | out id, out x) }}"""
                       for word in words)
        self.assertEqual([(each["protocol"], each["live"], each["diagnostics"])
                          for each in self.reports(text)],
                         [(title.format(word), True, []) for word in words
                          for title in ("The {} one", "With {}", "Hiding {}", "Calling {}")])

    def test_a_public_parameter_that_is_also_private_stays_public(self):
        text = f"P {{ {HEAD}, out x private id, x A -> B: m[out id%s] }}"
        self.assertEqual(self.reports(text % ", out x")[0]["diagnostics"], [])
        self.assertFalse(self.reports(text % "", status=1)[0]["live"])

    def test_a_bad_protocol_hides_no_other(self):
        good = f"Good {{ {HEAD} A -> B: m[out id] }}\n"
        for bad in (f"Bad {{ {HEAD} A -> : m }}\n", f"Bad {{ {HEAD} A -> B: m[out id]\n",
                    f"Bad {{ {HEAD} A -> B: m[out id] :: select 1 }}\n", "Bad {\n", "} ] ;\n",
                    f"Bad {{ {HEAD} A -> C: m[out id] }}\n", f"Bad {{ {HEAD} Bad(A, B, id) }}\n",
                    f"Bad {{ {HEAD} }} Bad {{ {HEAD} }}\n"):
            for text, verdicts in ((bad + good, [None, True]), (good + bad, [True, None])):
                with self.subTest(text):
                    self.assertEqual([each["safe"] for each in self.reports(text, status=1)],
                                     verdicts)

    def test_every_cut_of_a_file_is_a_located_error(self):
        start = AUCTION.index("Auction {")
        names = [self.write(f"{size}.splee", AUCTION[:size])
                 for size in range(start, len(AUCTION) - 2, 7)]
        for report in self.objects("check", *names, "--format", "json", status=1):
            self.assertFalse(report["ok"])
            self.assertIsNotNone(report["diagnostics"][0]["line"])

    def test_undeclared_parameters_are_private(self):
        [report] = self.reports(WINNER.replace(", aID, bamt\n", "\n"))
        self.assertEqual([each["code"] for each in report["diagnostics"]], ["undeclared"] * 2)
        self.assertTrue(report["safe"] and report["live"])

    def test_limits(self):
        chain = "".join(f"P{i} {{ {HEAD} P{i + 1}(A, B, id) }}" for i in range(300))
        doubling = "".join(f"P{i} {{ {HEAD} {f'P{i + 1}(A, B, id) ' * 2} }}" for i in range(40))
        subroles = ", ".join(f"X{i} subrole B" for i in range(12))
        uses = "".join(f"A -> out X{i}: m{i}[in id] " for i in range(12))
        ways = f"P0 {{ public out id key private A role, B role set, {subroles} {uses} }}"
        for text in (chain, doubling + f"P40 {{ {HEAD} }}", ways):
            [report] = self.reports(text, "--protocol", "P0", status=3)
            self.assertEqual((report["diagnostics"][0]["code"], report["safe"]),
                             ("too-large", None))


class Verifying(BsplTest):
    def test_the_samples_and_cases(self):
        for path in [*SAMPLES.glob("?_*"), *(ROOT / "tests/cases/bspl").iterdir()]:
            with self.subTest(path.name):
                report = self.objects("check", path, "--format", "json", status=None)[0]
                first = path.read_text(encoding="utf-8").splitlines()[0]
                self.assertEqual((report["safe"], report["live"]),
                                 ("safe no" not in first and "unsafe" not in path.name,
                                  "live no" not in first))

    def test_three_subroles_need_three_members(self):
        text = """P { public out id key, opt x private A role, B role set, p, q, r,
          X subrole B, Y subrole B, Z subrole B
          A -> out B: call[out id, out X, out Y, out Z]
          X -> in A: one[in id, nil q, nil r, out p] Y -> in A: two[in id, nil p, nil r, out q]
          Z -> in A: three[in id, nil p, nil q, out r]
          A -> in B: all[in id, in p, in q, in r, out x] X -> in A: own[in id, out x] }"""
        self.assertFalse(self.reports(text, status=1)[0]["safe"])
        self.assertTrue(self.reports(text, "--set-size", "2", "--allow", "dead")[0]["safe"])
        self.assertIn("sets of 2", self.gtc("check", "p.bspl", "--set-size", "2").stdout)

    def test_a_key_subrole_may_need_a_member_for_each_of_its_messages(self):
        text = """P { public out id key, opt x private A role, B role set, C role, I key subrole B,
          p, q, r, u, v, w
          A -> out B: call[out id, out C, out p, out q, out r]
          I -> in C: one[in id, in A, in p, nil v, nil w, out u]
          I -> in C: two[in id, in A, in q, nil u, nil w, out v]
          I -> in C: three[in id, in A, in r, nil u, nil v, out w]
          C -> in A: all[in id, in p, in q, in r, out x] A -> in C: own[in id, out x] }"""
        self.assertFalse(self.reports(text, status=1)[0]["safe"])
        self.assertTrue(self.reports(text, "--set-size", "2")[0]["safe"])

    def test_a_witness_replays(self):
        for name, kind in (("quote_race.bspl", "violation"), ("claim_race.splee", "violation"),
                           ("nil_race.bspl", "incomplete")):
            spec = ROOT / "tests/cases/bspl" / name
            self.gtc("check", spec, "--witness", "w.jsonl", status=1)
            findings = self.objects("monitor", spec, "w.jsonl", "--format", "json", "--require-end",
                                    status=1)
            self.assertEqual([each["kind"] for each in findings], [kind, "summary"])

    @unittest.skipIf(os.environ.get("SKIP_LARGE"), "it is about size")
    def test_many_independent_messages(self):
        def family(name, size):
            return subprocess.check_output(
                [sys.executable, ROOT / "bench/family", name, str(size)], text=True)

        for name, size in (("bspl-pairs", 256), ("bspl-choices", 64), ("bspl-races", 16)):
            [report] = self.reports(family(name, size), "--werror")
            self.assertEqual((report["safe"], report["live"], report["states"]), (True, True, None))
        [report] = self.reports(family("bspl-races", 16).replace("void7[in id", "void7[nil id"),
                                "--allow", "keyless,dead", status=1)
        self.assertEqual((report["safe"], report["live"]), (True, False))
        self.gtc("compile", "p.bspl", "--allow", "not-live", "--max-states", "1000", status=3)
        self.gtc("draw", "p.bspl", "--flow", status=1)

    def test_a_header_and_pictures(self):
        spec = SAMPLES / "8_auction.splee"
        self.gtc("compile", spec, "-o", "auction.hpp")
        self.assertIn("It does not check values", self.read("auction.hpp"))
        self.write("main.cpp", """#include "auction.hpp"
          constexpr bool run() {
            auction::Monitor m;
            return !m.step(auction::Symbol::call) && m.step(gt::Event{"request", "S", "A"}) &&
                   m.step(auction::Symbol::call) && m.step(auction::Symbol::bid_from_B2_to_A) &&
                   !m.can_end() && m.step(auction::Symbol::wins) && m.can_end();
          }
          static_assert(run());""")
        self.run_program(os.environ["COMPILERS"].split(":")[0], "-std=c++17", "-fsyntax-only",
                         "-Wall", "-Werror", "main.cpp")
        self.assertIn("?call", self.gtc("draw", spec, "--role", "B1").stdout)
        for options in ([], ["--flow"]):
            self.assertIn("#cf222e", self.gtc("draw", SAMPLES / "2_unsafe_quote.bspl", *options,
                                              status=1).stdout)

    def compare(self, *args, status):
        return json.loads(self.gtc("compare", *args, "--format", "json", status=status).stdout)

    def test_compare_sees_only_the_order_of_messages(self):
        spec = self.write("p.bspl", QUOTE)
        renamed = self.write("q.bspl", QUOTE.replace("price", "cost"))
        report = self.compare(spec, renamed, status=0)
        self.assertEqual((report["relation"], report["ignores"]), ("equal", ["values"]))
        self.assertIn("only the order", self.gtc("compare", spec, renamed).stdout)

        wider = self.write("r.bspl", QUOTE.replace(
            "}", "M -> C: decline[in ID, in item, out price]\n}"))
        self.assertEqual(self.compare(spec, wider, "--refines", status=0)["relation"], "subset")
        text = self.gtc("compare", wider, spec, "--refines", status=1).stdout
        self.assertIn("after request, only r.bspl allows decline\n  at: r.bspl:8:9\n", text)
        self.assertNotIn("Scribble", text)

    def test_compare_with_a_global_type(self):
        spec = self.write("p.bspl", QUOTE)
        same = self.write("p.gt", "roles M, C; main = request from C to M : quote from M to C;")
        swapped = self.write("q.gt", "roles M, C; main = request from C to M : quote from C to M;")
        for pair in ((spec, same), (same, spec), (spec, same, "--role", "M")):
            self.assertEqual(self.compare(*pair, status=0)["relation"], "equal")
        report = self.compare(spec, swapped, status=1)
        self.assertEqual((report["relation"], report["trace"]), ("different", ["request", "quote"]))

    def test_compare_sets_of_a_given_size(self):
        spec = SAMPLES / "6_multicast.splee"
        three = self.write("p.gt", "roles S, A, B1, B2, B3;"
                           "main = request from S to A : call from A to {B1, B2, B3};")
        self.assertEqual(self.compare(spec, three, status=1)["relation"], "different")
        for pair in ((spec, three), (three, spec)):
            self.assertEqual(self.compare(*pair, "--set-size", "3", status=0)["relation"], "equal")

    def test_compare_needs_accepted_protocols(self):
        unsafe = SAMPLES / "2_unsafe_quote.bspl"
        for pair in ((unsafe, SAMPLES / "1_quote.bspl"), (SAMPLES / "1_quote.bspl", unsafe)):
            self.assertIsNone(self.compare(*pair, status=2)["relation"])
        self.compare(unsafe, unsafe, "--allow", "unsafe", status=0)

    def test_unsupported_combinations(self):
        spec = self.write("p.bspl", QUOTE)
        other = self.write("p.gt", "roles M, C; main = a from M to C;")
        for args in (("project", other, "--with", f"M={spec}"), ("project", spec),
                     ("contract", spec), ("doc", spec), ("export", spec, "--to", "promela"),
                     ("compile", spec, "--engine", "lazy"), ("draw", spec, "--raw"),
                     ("draw", other, "--flow"), ("export", other, "--to", "bspl"),
                     ("simulate", spec, "--role", "M"), ("monitor", spec, "--each", "x"),
                     ("monitor", spec, "--clock", "wall"),
                     ("monitor", spec, "--reuse-keys", "--role", "M"),
                     ("monitor", spec, "--trace"), ("monitor", spec, "--start", "anywhere")):
            with self.subTest(args):
                self.assertIn("error[unsupported]", self.gtc(*args, status=2).stderr)


class Monitoring(BsplTest):
    def test_the_auction_logs(self):
        for name, status, rules in (("honest", 0, []), ("late_bid", 0, []),
                                    ("outsider", 1, ["subrole"]), ("wrong_winner", 1, ["query"])):
            findings = self.findings(AUCTION, (SAMPLES / f"{name}.jsonl").read_text(),
                                     status=status)
            self.assertEqual([each["rule"] for each in findings if "rule" in each], rules)

    def test_each_rule(self):
        request, call = opening()
        for record, rule in (
                ({**call, "label": "cal"}, "message"), ({**call, "samt": None}, "message"),
                ({**call, "samt": {"a": 1}}, "message"), ({**call, "from": "z"}, "role"),
                ({**call, "item": "y"}, "binding"), ({**call, "to": ["b1"]}, "multicast"),
                ({**call, "to": ["b2", "b1", "b1"], "samt": 1.0}, "accepted"),
                ({**call, "samt": "1"}, "binding"),
                ({**bid("b1", 1), "to": ["a", "s"]}, "role"), (bid("b3", 1), "subrole"),
                (wins("b3", 1), "subrole"), ({**request, "nID": "m"}, "map"),
                ({**request, "aID": 2}, "binding"), ({**call, "nID": "m"}, "in")):
            with self.subTest(record):
                self.assertEqual(self.rules(WINNER, [request, call, record]),
                                 "accepted accepted " + rule)

    def test_a_mapped_key_stands_for_keys(self):
        spec = """P { roles A, B parameters out a key, out b key, out n key map(a, b), out x, out y
          A -> B: open[out a, out b, out x] B -> A: name[in a, in b, out n]
          A -> B: close[in n, in x, out y] }"""
        log = [event("open", "A", "B", a=1, b=1, x=1), event("open", "A", "B", a=1, b=2, x=2),
               event("close", "A", "B", n=7, x=1, y=1), event("name", "B", "A", a=1, b=1, n=7),
               event("name", "B", "A", a=1, b=2, n=7), event("close", "A", "B", n=7, x=2, y=1),
               event("close", "A", "B", n=7, x=1, y=1)]
        self.assertEqual(self.rules(spec, log),
                         "accepted accepted in accepted map binding accepted")
        self.assertEqual([(each["key"], each["missing"]) for each in self.findings(spec, log)
                          if each["kind"] == "incomplete"], [({"a": "1", "b": "2"}, ["n", "y"])])

    def test_messages_of_one_name(self):
        spec = f"""P {{ {HEAD} private a, b, z, extra A -> B: start[out id]
          A -> B: left[in id, out a] A -> B: right[in id, out b]
          B -> A: m[in id, nil a, out z] B -> A: m[in id, nil b, out z]
          B -> A: m[in id, out z, out extra] B -> A: use[in id, in extra] }}"""
        start = [{"label": "start", "id": 1}, {"label": "left", "id": 1, "a": 1}]
        self.assertEqual(self.rules(spec, [*start, *[{"label": "m", "id": 1, "z": 1}] * 2,
                                           {"label": "use", "id": 1, "extra": 1}]),
                         "accepted " * 4 + "in")
        self.assertEqual(self.rules(spec, [*start, {"label": "m", "id": 1, "z": 1, "extra": 1},
                                           {"label": "use", "id": 1, "extra": 1}]),
                         " ".join(["accepted"] * 4))

    def test_references_and_keyless_messages(self):
        spec = (ROOT / "tests/cases/bspl/privates_stay_apart.bspl").read_text()
        log = [event("start", "A", "B", id=1), event("give", "A", "B", id=1, x=1, scratch=1),
               event("give", "B", "A", id=1, y=2, scratch=2)]
        self.findings(spec, log, "--protocol", "Outer", "--require-end", status=0)
        spec = f"""P {{ {HEAD} private label, t
          A -> B: m[out id, out label] B -> A: n[in label, out t] }}"""
        log = [{"label": "m", "id": 1, "label_": 1}, {"label": "n", "label_": 2, "t": 1},
               {"label": "n", "label_": 1, "t": 1}]
        self.assertEqual(self.rules(spec, log), "accepted binding accepted")

    def test_who_plays_the_roles(self):
        log = [event("request", "c", "m", ID=1, item=1),
               event("quote", "x", "c", ID=1, item=1, price=1),
               event("quote", "m", "c", ID=1, item=1, price=1)]
        self.assertEqual(self.rules(QUOTE, log), "message message message")
        self.assertEqual(self.rules(QUOTE, log, "--bind-roles"), "accepted role accepted")
        self.assertEqual(self.rules(QUOTE, log, "--agent=M=m", "--agent=C=c", "--ignore-unknown"),
                         "accepted skipped accepted")
        log = [*opening()[1:], bid("b1", 1), {**bid("b2", 1), "item": "y"}, opening("m")[0]]
        self.assertEqual(self.rules(WINNER, log, "--role", "I"),
                         "accepted accepted binding skipped")

    def test_several_receiver_roles(self):
        spec = """P { public out id key, out x private A role, B role, C role set
          A -> out B, out C: m[out id] A -> in B, in C: n[in id, out x] }"""
        log = [event("m", "a", ["b", "c", "d"], id=1), event("n", "a", ["b", "c"], id=1, x=1),
               event("n", "a", ["d", "c", "b"], id=1, x=1)]
        self.assertEqual(self.rules(spec, log), "accepted multicast accepted")

    def test_a_table(self):
        table = ("label;from;to;aID;nID;item;samt;bamt;W;wamt\r\nrequest;s;a;1;n;x;;;;\r\n"
                 "call;a;b1|b2;;n;x;1;;;\r\nbid;b1;a;;n;x;;9,5;;\r\nbid;b2;a;;n;x;;10;;\r\n"
                 "wins;a;b2, b1;;n;;;;b2;10,0\r\n")
        self.findings(AUCTION, table, "--delivery", "instant", "--require-end", name="l.csv",
                      status=0)

    def test_values_stay_values_in_a_query(self):
        sly = "b'); drop table bid; --"
        log = [*opening(sly, (sly, "b2")), bid(sly, 5, sly), wins(sly, 6, sly, (sly, "b2")),
               wins(sly, 5, sly, (sly, "b2"))]
        self.assertEqual(self.rules(AUCTION, log), "accepted accepted accepted query accepted")

    def test_a_query_without_an_answer(self):
        endless = "(with n(i) as (select 1 union all select i from n) select sum(i) from n)"
        greedy = """(with n(i, fat) as (select 1, 1 union select i + 1, zeroblob(90000) from n)
                     select count(*) from n)"""
        for value in ("json('{')", "zeroblob(4000000)",
                      *([] if os.environ.get("SKIP_LARGE") else [endless, greedy])):
            findings = self.findings(with_query(f"select this.wamt = {value}"),
                                     [*opening(), wins("b1", 1)], status=3)
            self.assertEqual(findings[0]["kind"], "undecided")

    def test_a_query_excuses_only_the_subrole_that_it_gives(self):
        log = [*opening(), wins("mallory", 1)]
        self.assertEqual(self.rules(with_query("select this.wamt > 0"), log).split()[-1], "subrole")
        for record, rule in ((wins("mallory", 1), "subrole"),
                             (wins("No bid", "No bid"), "accepted")):
            self.assertEqual(self.rules(AUCTION, [opening()[1], record], "--role", "B"),
                             "accepted " + rule)

    def test_forms_of_a_query(self):
        log = [*opening(), bid("b1", 6), bid("b2", 6)]
        for rule, amount, query in (
                ("accepted", 6, "this.wamt = bamt, this.W = I from bid order by bamt desc limit 1"),
                ("accepted", 6, "max(bamt) = this.wamt and this.W = I from bid"),
                ("accepted", 12, "this.wamt = sum(bamt) over w from bid window w as (order by I)"),
                ("query", 0, "this.wamt = count(*) from bid group by nID having count(*) > 2"),
                ("query", 0, "this.wamt = coalesce(bamt, 0) from bid where bamt > 6")):
            query = "select " + query
            with self.subTest(query):
                rules = self.rules(with_query(query), [*log, wins("b2", amount)],
                                   "--delivery", "instant")
                self.assertEqual(rules.split()[-1], rule)
        spec = self.write("p.splee",
                          with_query("select max(bamt) = this.wamt and this.W = I from bid"))
        self.assertIn('"wins"', self.gtc("simulate", spec, "--random", "5").stdout)

    def test_a_role_in_the_payload_agrees_with_the_route(self):
        spec = "P { public out id key, out A role, out B role A -> out B: m[out id, out A, out B] }"
        log = [event("m", "a", "b", id=1, A="x"), event("m", "a", "b", id=1, A="a", B="b")]
        self.assertEqual(self.rules(spec, log), "role accepted")

    def test_two_instances_on_one_route(self):
        spec = f"""Top {{ {HEAD}, out p, out q
            A -> B: start[out id] Ask(A, B, id, p) Ask(A, B, id, q) }}
          Ask {{ roles X, Y parameters in id key, out answer private note
            X -> Y: ask[in id, out note] Y -> X: tell[in id, in note, out answer] }}"""
        log = self.gtc("simulate", self.write("p.splee", spec), "--protocol", "Top",
                       "--random", "9").stdout
        self.assertIn('"note-2"', log)
        self.findings(spec, log, "--protocol", "Top", "--require-end", status=0)

    def test_keyless_messages_keep_to_their_conversations(self):
        spec = f"P {{ {HEAD}, out x, out y A -> B: req[out id, out x] B -> A: rsp[in x, out y] }}"
        log = [{"conversation": 1, "label": "req", "id": 1, "x": 1},
               {"conversation": 2, "label": "req", "id": 2, "x": 2},
               {"conversation": 1, "label": "rsp", "x": 1, "y": 1}]
        self.assertEqual([(each["kind"], each.get("missing")) for each in self.findings(spec, log)],
                         [("incomplete", ["y"]), ("summary", None)])

    def test_a_query_over_other_enactments(self):
        spec = with_query("select this.wamt = count(*) from request")
        log = [*opening(), *opening("m", number=2), wins("b1", 1), wins("b1", 2)]
        self.assertEqual(self.rules(spec, log), "accepted " * 4 + "query accepted")

    @unittest.skipIf(os.environ.get("SKIP_LARGE"), "it is about size")
    def test_many_bidders(self):
        for count, spec, rules in ((50_000, WINNER, "accepted binding"),
                                   (1500, AUCTION, "query doubtful")):
            names = [f"b{i}" for i in range(count)]
            log = [*opening(bidders=names), *(bid(name, i) for i, name in enumerate(names)),
                   wins("b7", 8, bidders=names), wins("b7", 7, bidders=names)]
            self.assertEqual(self.rules(spec, log), "accepted " * (count + 2) + rules)

    def test_simulated_samples_pass(self):
        for spec in SAMPLES.glob("?_*"):
            with self.subTest(spec.name):
                log = self.gtc("simulate", spec, "--random", "5").stdout
                summary = self.objects("monitor", spec, self.write("log", log), "--require-end",
                                       "--format", "json", status=0)[-1]
                self.assertEqual(summary["conversations"], 5)

    def test_a_walk_by_hand(self):
        done = self.gtc("simulate", self.write("p.bspl", QUOTE), status=1,
                        stdin="quote\nrequest\n1\nundo\nrequest\nquote\nlog\n")
        self.assertIn("`M` cannot send quote", done.stdout)
        self.assertIn("request has been sent", done.stdout)
        log = "".join(line + "\n" for line in done.stdout.splitlines() if line.startswith("{"))
        self.findings(QUOTE, log, "--require-end", status=0)
