"""Diagrams and exports of specs with keys and collections, and the limits of their branches."""
import json
import re
import unittest

from harness import ToolTest

NESTED = """key link: string; key stream: int; var count: int = 0; var seen: set<int>;
message hello; message bye; message open(link); message close(link);
message start(link, stream) where count < 2 do count = count + 1, seen += stream;
message finish(link, stream) do count = count - 1;
constraint close after hello;
main = hello : (each link { open : each stream { (start : finish)* } . close } catch bye);
"""
TWO_INSIDE = """key id: int; var inside: int = 0; invariant inside <= 1;
message enter(id) do inside = inside + 1; message leave(id) do inside = inside - 1;
main = each id { (enter : leave)* };
"""


class OutlineTest(ToolTest):
    def output(self, command, spec, *args, status=0):
        return self.gtc(command, self.write("spec.gt", spec), *args, status=status).stdout

    def test_nested_boxes_have_the_users_conditions(self):
        dot = self.output("draw", NESTED).replace("\\\n", "")
        self.assertRegex(dot, r'(?s)\tsubgraph cluster0 .*label="each link".*'
                              r'\t\tsubgraph cluster1 .*label="each stream"')
        self.assertEqual(sorted(re.findall(r"lhead=(\w+)", dot)), ["cluster0", "cluster1"])
        for words in ("where count < 2", "seen += stream", "where each stream can end",
                      "ends if each link can end", "not shown: constraint close after hello"):
            self.assertIn(words, dot)
        self.assertNotIn("open branches", dot)

    def test_raw_states_near_the_start(self):
        dot = self.output("draw", NESTED, "--raw", "--depth", "1")
        self.assertIn("each stream { ... } . close", dot)
        self.assertIn("dashed states", dot)

    def test_a_counterexample_is_red_inside_its_box(self):
        dot = self.output("draw", TWO_INSIDE, status=1)
        red = [each for each in re.findall(r"(?s)-> \w+\s+\[.*?\];", dot) if "#cf222e" in each]
        self.assertEqual([("enter" in each, "leave" in each) for each in red], [(True, False)])

    def test_json(self):
        found = json.loads(self.output("export", NESTED))
        names = [symbol["name"] for symbol in found["symbols"]]

        def steps(automaton):
            return [(a, names[symbol], b) for a, symbol, b in automaton["transitions"]]

        link, stream = found["each"]
        self.assertCountEqual(steps(found), [(0, "hello", 1), (1, "bye", 2), (1, "each link", 1)])
        self.assertCountEqual(steps(link), [(0, "open", 1), (1, "each stream", 1), (1, "close", 2)])
        self.assertEqual(steps(stream), [(0, "start", 1), (1, "finish", 0)])
        self.assertEqual(stream["keys"], ["link", "stream"])
        self.assertEqual(found["symbols"][-1]["each"], 1)
        self.assertEqual([each["name"] for each in found["variables"]], ["count"])
        self.assertEqual(found["collections"], [{"name": "seen", "type": "set<int>"}])
        self.assertEqual(found["rules"], ["constraint close after hello"])

    def test_aut(self):
        lines = self.output("export", NESTED, "--to", "aut").splitlines()
        self.assertEqual(lines[0], "des (0, 6, 3)")
        self.assertIn('(1, "each link (1 -> 2): close where each stream can end", 1)', lines)
        self.assertIn('(1, "each link (1 -> 1): each stream (1 -> 0): finish '
                      'do count = count - 1", 1)', lines)

    def test_a_branch_needs_a_finite_automaton_of_moderate_size(self):
        head = "key id; message a(id); message b(id);\n"
        error = self.assert_error(head + "R = a : R? . b; main = each id { R };", "unbounded", 1)
        self.assertIn("`each`", error["message"])
        wide = " | ".join(f"m{i}" for i in range(20))
        head += "".join(f"message m{i}(id);" for i in range(20))
        error = self.assert_error(f"{head}main = each id {{ a | b | {wide} }};", "too-large", 3)
        self.assertIn("`each`", error["message"])


if __name__ == "__main__":
    unittest.main()
