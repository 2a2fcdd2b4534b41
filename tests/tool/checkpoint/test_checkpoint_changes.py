"""Which changes to the spec and to the call a checkpoint survives, and which it refuses."""
import re

from checkpoint_harness import (BOM, BSPL, CHECKPOINT, ROLES, CheckpointTest, line, outcome, places,
                                said)
from harness import WAIT

SHOP = """protocol Shop;
roles buyer, seller;
const N = 2;
var total: int = 0;
var paid: bool = false;
message order(count: int) from buyer to seller where count > 0 do total = count;
message pay(sum: int) from buyer to seller where sum == total do paid = true;
message pack;
message ship;
message bill;
message cancel;
timeout expired = 10s after order;
timeout stale = 99s after pay;
deadline ship within 20s after pay;
deadline bill within 30s after order;
constraint ship after pay;
constraint bill after pack;
Deal = pay | Goods | bill;
Goods = pack{N} : ship;
main = order : (Deal + expired) : stale? catch cancel;
"""


def swapped(first, second):
    """SHOP with the lines that start so in each other's place."""
    lines = SHOP.splitlines(True)
    one, other = (next(i for i, each in enumerate(lines) if each.startswith(start))
                  for start in (first, second))
    lines[one], lines[other] = lines[other], lines[one]
    return "".join(lines)


class Changes(CheckpointTest):
    def setUp(self):
        super().setUp()
        self.write("log", said("order", "buyer", "seller", count=3, time=0) + line("pack", time=1))
        self.resume(self.write("spec.gt", SHOP), "log", status=0)
        self.good = self.checkpoint()
        self.append("log", line("ship", time=2) + line("pack", time=3) + line("ship", time=4)
                    + said("pay", "buyer", "seller", sum=2, time=5)
                    + said("pay", "buyer", "seller", sum=3, time=6) + line("bill", time=7)
                    + line("ship", time=27))

    def assert_goes_on(self, spec, *options):
        self.write(CHECKPOINT, self.good)
        run = self.resume(spec, "log", *options)
        self.assertEqual([(outcome(each), each["line"]) for each in run.findings
                          if each["kind"] == "violation"],
                         [("unexpected", 3), ("locked", 5), ("condition", 6), ("deadline", 7)],
                         run.stderr)
        self.assertEqual((run.findings[-1]["events"], run.findings[-1]["incomplete"]), (9, 0))
        self.assertGreater(min(each.get("line", 9) for each in run.findings), 2)

    def test_a_spec_that_differs_is_refused(self):
        for part, changes in {
                "message": [("message pack;", "message pack = wrap;"), ("cancel", "abort"),
                            ("message pack;", "message pack from seller;"),
                            ("message pack;", "message pack(n: int);"),
                            ("message pack;", "message pack; message spare;"),
                            ("count > 0", "count > 1"), ("paid = true", "paid = false")],
                "type": [("N = 2", "N = 3"), ("stale?", "stale*"), (" catch cancel", ""),
                         ("pack{N} : ship", "ship : pack{N}"), ("Goods | bill", "Goods : bill"),
                         ("pack{N} : ship", "(pack{N} : ship + pack{N} : ship : [false])")],
                "constraint": [("constraint ship after pay;", ""),
                               ("bill after pack", "bill after pack or pay"),
                               ("bill after pack", "bill after pack since pay"),
                               ("bill after pack", "bill after pack initially unlocked")],
                "timer": [("10s", "11s"), ("20s after pay", "20s after order"),
                          ("deadline bill within 30s after order;", "")],
                "variable": [("total: int = 0", "total: int = 1"),
                             ("total: int = 0", "total: float = 0"),
                             ("const", "var spare: int = 0; const")]}.items():
            for old, new in changes:
                with self.subTest(old=old, new=new):
                    self.assert_refused(part, self.write("spec.gt", SHOP.replace(old, new)), "log")
        self.assert_refused("type", self.write("spec.gt", SHOP), "log", "-D", "N=3")
        self.assert_goes_on("spec.gt")

    def test_timers_or_variables_in_another_order_are_refused(self):
        for part, *starts in (("timer", "timeout expired", "timeout stale"),
                              ("timer", "deadline ship", "deadline bill"),
                              ("variable", "var total", "var paid")):
            with self.subTest(starts):
                self.assert_refused(part, self.write("spec.gt", swapped(*starts)), "log")

    def test_locals_in_another_order_are_refused(self):
        one, other = "(let x: int = 1 in (a : [x > 0]))", '(let y: string = "" in (b : [y == ""]))'
        spec = "message a; message b; main = {} | {};".format
        self.resume(self.write("spec.gt", spec(one, other)), self.write("log", "a\n"), "--fresh")
        self.assert_refused("variable|type", self.write("spec.gt", spec(other, one)), "log")

    def test_the_error_names_only_what_differs(self):
        spec = self.write("spec.gt", SHOP.replace("10s", "9s"))
        error = self.assert_refused("timer", spec, "log")
        self.assertNotRegex(error.splitlines()[0], "constraint|variable|message")

    def test_a_spec_that_only_looks_different_goes_on(self):
        for what, text in {
                "layout": BOM + SHOP.replace(";\n", " ;\r\n\r\n\t").replace(" > ", ">"),
                "comments": "/* a */\n" + SHOP.replace("\nm", " // b\n/// c\nm"),
                "assertions": SHOP + "assert pay before ship;",
                "names of definitions": SHOP.replace("Deal", "Zeal").replace("Goods", "Articles"),
                "order of messages": swapped("message order", "message cancel"),
                "order of definitions": swapped("Deal", "main"),
                "order of constraints": swapped("constraint ship", "constraint bill"),
                "operands of +": SHOP.replace("Deal + expired", "expired + Deal"),
                "operands of |": SHOP.replace("pay | Goods | bill", "bill | pay | Goods")}.items():
            with self.subTest(what):
                self.assertNotEqual(text, SHOP)
                self.assert_goes_on(self.write("spec.gt", text))

    def test_guards_may_change_places(self):
        spec = "var x: int = 1; message a; message b; main = a : ({} {} {}) : b;".format
        for one, operator, other in (("[x > 0]", "+", "[x < 0]"), ("[x > 0]", "|", "[x < 2]"),
                                     ("[x > 0] : a?", "+", "[x <= 0] : a*")):
            with self.subTest(spec(one, operator, other)):
                self.forget()
                self.resume(self.write("spec.gt", spec(one, operator, other)), stdin="a\n")
                self.resume(self.write("spec.gt", spec(other, operator, one)), "--require-end",
                            stdin="b\n", status=0)

    def test_the_names_of_files_do_not_matter(self):
        head, main = SHOP.split("main")
        self.write("parts.gt", head)
        self.assert_goes_on(self.write("other.gt", f'protocol Shop; import "parts.gt"; main{main}'))
        # Without a name of its own, a protocol has that of its file.
        self.forget()
        self.resume(self.write("one.gt", WAIT), stdin=line("ask", time=0), status=0)
        self.resume(self.write("two.gt", WAIT), stdin=line("reply", time=1), status=0)

    def test_options_that_bear_on_no_verdict_may_change(self):
        for options in (("--verdicts",), ("--trace",), ("--require-end",), ("--jobs", "2"),
                        ("--checkpoint-every", "1min"), ("--metrics", "m.prom"), ("-D", "N=2"),
                        ("--resume-with", "whole")):
            with self.subTest(options):
                self.assert_goes_on("spec.gt", *options)

    def test_options_that_bear_on_verdicts_may_not(self):
        spec = self.write("spec.gt", ROLES)
        self.write("log", said("ask", "c", "s", time=1, id=1, n=1))
        for name, *values in (("--each", "id", "n"), ("--bind-roles",), ("--reuse-keys",),
                              ("--ignore-unknown",), ("--agent", "c=x", "c=y"),
                              ("--idle", "1s", "2s"), ("--start", "anywhere"), ("--role", "c", "s"),
                              ("--map", "conversation=id", "conversation=n"),
                              ("--regex", "ask", "a.k"), ("--time-format", "ms", "us"),
                              ("--clock", "wall"), ("--coverage",)):
            with self.subTest(name):
                self.forget()
                self.resume(spec, "log", name, *values[:1])
                self.assert_refused(name, spec, "log")
                if values[1:]:
                    self.assert_refused(name, spec, "log", name, values[1])

    def test_an_input_that_the_call_fixes(self):
        spec = self.write("spec.gt", "var x: int; message m where x > 0; main = m*;")
        self.resume(spec, self.write("log", "m\n"), "--fresh", "-D", "x=1", status=0)
        self.assert_refused("variable|-D", spec, "log", "-D", "x=2")

    def test_information_protocols(self):
        text = (BSPL / "8_auction.splee").read_text()
        *lines, last = (BSPL / "honest.jsonl").read_text().splitlines(True)
        self.resume(self.write("p.splee", text), self.write("log", "".join(lines)), "--fresh")
        self.append("log", last)
        self.assert_refused("--delivery", "p.splee", "log", "--delivery", "instant")
        self.assert_refused("spec", "spec.gt", "log")
        for old, new in (("in item, out bamt", "out bamt"), ("max(", "min("), ("call[", "cry["),
                         ("out W subrole B", "out W role")):
            with self.subTest(new):
                self.assert_refused("differ|change", self.write("p.splee", text.replace(old, new)),
                                    "log")
        request = re.search(r"  S -> .*\n", text)[0]
        moved = text.replace(request, "// Last of all.\n").replace("\n}", f"\n{request}}}")
        run = self.resume(self.write("q.splee", moved), "log", "--verdicts", status=0)
        self.assertEqual(places(run.findings), [("accepted", "log", 6)])
