"""Symmetric nets in PNML: against a naive token game, with every command, and with bad input.

SYMMETRIC_SEED chooses other random nets, and SYMMETRIC_COUNT (default 100) scales their number.
"""
import json
import os
import random
import unittest
from collections import Counter

from harness import ROOT, ToolTest, json_lines
from symmetric_reference import (
    SORTS, VARIABLES, ColouredNet, after, arc, call, declared, element, enumeration, fields_of,
    label, named_operator, named_sort, number, place, silent_closure, symmetric_net, user_sort,
    variable)

SEED = int(os.environ.get("SYMMETRIC_SEED", "0"))
COUNT = int(os.environ.get("SYMMETRIC_COUNT", "25" if os.environ.get("SANITIZE") else "100"))
LENDING = ROOT / "samples/petri/lending.pnml"
HUE = user_sort("Hue")
HUES = named_sort("Hue", enumeration(["red", "green", "blue"])) + declared("h", HUE)
ALL_HUES = f"<all>{HUE}</all>"
H, X, Y = variable("h"), variable("x"), variable("y")


def numbers(last, first=1):
    return f'<finiteintrange start="{first}" end="{last}"/>'


def transition(name, guard=""):
    return f'<transition id="{name}">{label("condition", guard) if guard else ""}</transition>'


def once(declarations, guard):
    """A net whose transition `t`, on line 3, fires once with any binding that meets the guard."""
    return symmetric_net(declarations, transition("t", guard),
                         place("p", "<dot/>", "<dotconstant/>"), '<arc source="p" target="t"/>')


def nested(tag, depth, innermost, beside=""):
    rest = f"<subterm>{beside}</subterm>" if beside else ""
    return f"<{tag}><subterm>" * depth + innermost + f"</subterm>{rest}</{tag}>" * depth


class RandomNets(ToolTest):
    def bounded_nets(self):
        """Writes each net to n.pnml, and yields it with its graph and a source of choices."""
        sizes = []
        for seed in range(COUNT):
            chooser = random.Random(f"{SEED} {seed}")
            net = ColouredNet(chooser)
            if graph := net.reachability_graph(60):
                self.write("n.pnml", str(net))
                sizes.append(len(graph))
                yield net, graph, chooser
        self.assertGreater(sum(size > 3 for size in sizes), COUNT / 5)

    def test_the_automaton_has_the_traces_of_the_token_game(self):
        for net, graph, _ in self.bounded_nets():
            with self.subTest(str(net)):
                export = json.loads(self.gtc("export", "n.pnml", "--allow", "deadlock").stdout)
                self.assert_same_traces(export, graph, silent_closure(graph, [net.initial]))

    def assert_same_traces(self, export, graph, start):
        edges = {(source, symbol): target for source, symbol, target in export["transitions"]}
        symbols = [set(each["messages"]) for each in export["symbols"]]
        seen, pending = set(), [(0, start)]
        while pending and len(seen) < 100:
            state, markings = pair = pending.pop()
            if pair in seen:
                continue
            seen.add(pair)
            self.assertEqual(state in export["finals"], any(not graph[each] for each in markings))
            targets = {}
            for step, target in (move for each in markings for move in graph[each]):
                if step.label:
                    targets.setdefault(step.name(), []).append(target)
            self.assertLessEqual(set(targets), set().union(*symbols))
            for symbol, names in enumerate(symbols):
                reached = [each for name in names for each in targets.get(name, [])]
                self.assertEqual((state, symbol) in edges, bool(reached), names)
                if reached:
                    pending.append((edges[state, symbol], silent_closure(graph, reached)))

    def test_the_monitor_plays_the_token_game(self):
        seen = Counter()
        for net, graph, chooser in self.bounded_nets():
            log, expected = [], []
            for key in range(8):
                markings = silent_closure(graph, [net.initial])
                for _ in range(6):
                    event = self.random_event(graph, markings, chooser)
                    reached = after(graph, markings, lambda step: step.label == event["label"] and
                                    step.fields.items() <= event.items())
                    markings = reached or markings
                    log.append({**event, "conversation": key})
                    expected.append("accepted" if reached else "violation")
            with self.subTest(str(net)):
                done = self.gtc("monitor", "n.pnml", "--format", "json", "--verdicts",
                                stdin=json_lines(*log), status=int("violation" in expected))
                kinds = [json.loads(line)["kind"] for line in done.stdout.splitlines()]
                self.assertEqual(kinds[:len(log)], expected)
            seen.update(expected)
        self.assertGreater(min(seen["accepted"], seen["violation"]), COUNT)

    @staticmethod
    def random_event(graph, markings, chooser):
        """It has every field, so it may fit transitions with different variables."""
        binding = {name: chooser.choice(SORTS[sort]) for name, sort in VARIABLES.items()}
        event = {"label": chooser.choice("abc"), **fields_of(binding)}
        steps = sorted((step for each in markings for step, _ in graph[each] if step.label),
                       key=lambda step: step.name())
        if steps and chooser.random() < 0.7:
            step = chooser.choice(steps)
            event.update(step.fields, label=step.label)
        return event


class SymmetricNets(ToolTest):
    def report(self, text, *args, status=0):
        done = self.gtc("check", self.write("n.pnml", text), "--format", "json", *args,
                        status=status)
        return json.loads(done.stdout)

    def events(self, text):
        export = json.loads(self.gtc("export", self.write("n.pnml", text)).stdout)
        return [each["name"] for each in export["symbols"]]

    def assert_fails(self, text, code, line, words):
        status = {"unsupported": 2, "too-large": 3}.get(code, 1)
        error = self.report(text, status=status)["diagnostics"][0]
        self.assertEqual((error["code"], error["line"]), (code, line), error["message"])
        self.assertIn(words, error["message"])

    def test_every_command_takes_one(self):
        self.gtc("check", LENDING, "--werror")
        log = self.gtc("simulate", LENDING, "--random", "3", "--length", "20").stdout
        self.assertIn('"member":"ann"', log.replace(" ", ""))
        self.gtc("monitor", LENDING, "--coverage", "--report", "r.html", stdin=log)
        self.gtc("monitor", LENDING, "--start", "anywhere",
                 stdin=json_lines({"label": "give_back", "member": "bob", "book": 2}))
        for args in (("draw",), ("draw", "--to", "html"), ("export", "--to", "aut")):
            self.assertIn("give_back(member = ", self.gtc(*args, LENDING).stdout)
        self.gtc("compare", LENDING, LENDING)

    def test_it_equals_a_spec_with_the_same_fields(self):
        net = self.write("n.pnml", once(HUES, element("inequality", H, call("green"))))
        self.gtc("compare", net, self.write("a.gt", 'message t(h = "red" or "blue"); main = t;'))
        done = self.gtc("compare", net, self.write("b.gt", 'message t(h = "red"); main = t;'),
                        status=1)
        self.assertIn('"blue"', done.stdout)

    def test_a_header_tells_bindings_apart(self):
        self.gtc("compile", LENDING, "-o", "lending.hpp", "--namespace", "lending")
        self.write("main.cpp", """#include "lending.hpp"
          int main() {
            lending::Monitor monitor;
            const auto takes = [&](const char* label, const char* member, int book) {
              const gt::Field fields[] = {{"member", member}, {"book", book}};
              gt::Event event;
              event.label = label;
              event.fields = fields;
              return static_cast<bool>(monitor.step(event));
            };
            return !(takes("borrow", "ann", 1) && !takes("borrow", "bob", 1) &&
                     !takes("give_back", "ann", 2) && takes("give_back", "ann", 1));
          }""")
        compiler = os.environ["COMPILERS"].split(":")[0]
        self.run_program(compiler, "-std=c++17", "main.cpp", "-o", "main")
        self.run_program("./main")

    def test_markings_and_typed_events(self):
        done = self.gtc("simulate", LENDING, stdin="borrow member=bob book=2\n")
        self.assertIn('after borrow(member = "bob", book = 2):\n'
                      "  marking: {shelf(1), cards(ann), lent(bob, 2)}\n", done.stdout)

    def test_a_checkpoint_fits_only_the_same_colours(self):
        text = LENDING.read_text()
        borrow = json_lines({"label": "borrow", "member": "ann", "book": 1})
        self.gtc("monitor", self.write("n.pnml", text), "--checkpoint", "c", stdin=borrow)
        lines = text.splitlines()
        places = [i for i, line in enumerate(lines) if "<place " in line] + \
            [next(i for i, line in enumerate(lines) if "<transition " in line)]
        lines[places[0]:places[-1]] = lines[places[1]:places[-1]] + lines[places[0]:places[1]]
        self.gtc("monitor", self.write("n.pnml", "\n".join(lines)), "--checkpoint", "c",
                 stdin=json_lines({"label": "give_back", "member": "ann", "book": 1}) + borrow)
        self.gtc("monitor", "n.pnml", "--checkpoint", "c", stdin=borrow, status=1)
        self.gtc("monitor", self.write("n.pnml", text.replace('"bob"', '"ben"')),
                 "--checkpoint", "c", stdin=borrow, status=2)

    def test_the_names_and_types_of_fields(self):
        def only(constants, *names):
            sort = named_sort("S", f"<finiteenumeration>{constants}</finiteenumeration>")
            variables = "".join(f'<variabledecl id="v{i}" name="{name}">{user_sort("S")}'
                                "</variabledecl>" for i, name in enumerate(names))
            guards = (element("equality", variable(f"v{i}"), call("c")) for i in range(len(names)))
            [name] = self.events(once(sort + variables, element("and", *guards)))
            return name
        first = '<feconstant id="c" name="7"/>'
        self.assertEqual(only(first, "x", "from", "", "a b"),
                         't(x = 7, from_ = 7, v2 = 7, "a b" = 7)')
        self.assertEqual(only(first + '<feconstant id="d" name="08"/>', "x"), 't(x = "7")')
        self.assertEqual(only(first + '<feconstant id="d" name="7"/>', "x", "x", "v0"),
                         't(v0 = "c", v1 = "c", v0_ = "c")')
        self.assertEqual(only('<feconstant id="c" name="é&quot;&lt;"/>', "x"), 't(x = "é\\"<")')

    def test_as_tools_write_it(self):
        dot = user_sort("dot")
        red = f"<subterm>{element('numberof', call('red'))}</subterm>"
        four = element("numberof", number(2), call("red"), call("red"))
        net = symmetric_net(
            HUES + named_sort("dot", "<dot/>"), place("turns", dot, call("dot")),
            place("p", HUE, element("add", red, four)),
            '<page id="g"><referencePlace id="r" ref="p"/><place id="plain"><initialMarking>'
            '<text>9</text></initialMarking></place><transition id="t"><condition><text>true'
            '</text></condition></transition></page>', arc("r", "t", element("tuple", H)),
            '<arc source="plain" target="t"/><arc source="turns" target="t"/>',
            arc("t", "turns", call("dot")))
        self.assertEqual(self.report(net)["states"], 6)

    def test_a_final_marking_may_have_colours(self):
        def net(guard):
            return symmetric_net(
                HUES, place("p", HUE, ALL_HUES), place("q", HUE), transition("t", guard),
                arc("p", "t", H), arc("t", "q", H), '<finalmarkings><marking><place idref="q">'
                f"<structure>{ALL_HUES}</structure></place></marking></finalmarkings>")
        self.assertEqual(self.report(net(""))["states"], 8)
        error = self.report(net(element("equality", H, call("red"))), status=1)["diagnostics"][0]
        self.assertEqual((error["code"], error["trace"]), ("deadlock", ['t(h = "red")']))

    def test_a_transition_is_dead_only_if_no_binding_fires(self):
        report = self.report(symmetric_net(
            HUES, place("p", HUE, call("red")), place("q", HUE), transition("move"),
            transition("use"), transition("never", element("inequality", H, H)),
            transition("both"), arc("p", "move", H), arc("move", "q", H), arc("q", "use", H),
            arc("q", "both", ALL_HUES)))
        self.assertEqual([(each["code"], each["line"]) for each in report["diagnostics"]],
                         [("dead", 7), ("dead", 8)])
        self.gtc("monitor", "n.pnml", "--ignore-unknown", stdin=json_lines("never"), status=1)

    def test_guards_and_tables_keep_huge_sorts_cheap(self):
        huge = numbers(10 ** 17)
        both = declared("x", huge) + declared("y", huge)
        guard = element("and", element("equality", element("addition", X, number(5)), Y), element(
            "not", element("imply", element("gt", Y, number(6)), element("geq", Y, number(9)))))
        self.assertEqual(self.events(once(both, guard)), ["t(x = 2, y = 7)", "t(x = 3, y = 8)"])
        rows = element("add", *(element("tuple", number(x), number(y))
                                for x, y in ((4, 1), (4, 9), (7, 7))))
        row = element("tuple", X, element("successor", Y))
        table = [place("table", f"<productsort>{huge}{huge}</productsort>", rows),
                 transition("t"), arc("table", "t", row), arc("t", "table", row)]
        self.assertEqual(self.events(symmetric_net(both, *table)),
                         ["t(x = 4, y = 8)", f"t(x = 4, y = {10 ** 17})", "t(x = 7, y = 6)"])

    def test_a_guard_may_rule_out_what_is_undefined(self):
        quotient = element("equality", element("div", number(2), X), number(1))
        digits = declared("x", numbers(2, first=0))
        self.assert_fails(once(digits, quotient), "invalid", 3, "divides by zero, with x = 0")
        guard = element("and", quotient, element("lt", number(0), element("mult", X, X)))
        self.assertEqual(self.events(once(digits, guard)), ["t(x = 2)"])

    def test_faults_have_places(self):
        def marked(term, sort=HUE):
            return place("q", sort, term)
        count = declared("x", numbers(3))
        loop = named_operator("loop", "", call("loop"))
        tones = (f'<partition id="Tone" name="Tone">{HUE}<partitionelement id="warm" name="warm">'
                 f'{call("red")}</partitionelement><partitionelement id="cold" name="cold">{{}}'
                 "</partitionelement></partition>").format
        tone = element("partitionelementof", call("blue"), attributes='refpartition="Tone"')
        for more, part, code, line, words in (
                ("", place("q", user_sort("Hues")), "undefined", 3, "`Hues`, is no sort"),
                ("", marked(call("pink")), "undefined", 3, "`pink`"),
                ("", arc("p", "t", variable("z")), "undefined", 3, "`z`, is no variable"),
                (declared("h", HUE), "", "duplicate", 2, "`h` is used twice"),
                ("<namedsort/>", "", "invalid", 2, "no `id`"),
                (named_sort("S", user_sort("S")), place("q", user_sort("S")), "invalid", 2,
                 "in terms of itself"),
                (loop, marked(call("loop")), "invalid", 2, "in terms of itself"),
                (loop, marked(call("loop", H)), "invalid", 3, "has 1 operand"),
                ('<feconstant id="c"/>', marked(call("c")), "invalid", 2, "belongs to no sort"),
                (tones(call("red")), marked(call("warm")), "duplicate", 2, "two elements"),
                (tones(H), marked(call("warm")), "invalid", 2, "no fixed value"),
                (tones(call("green")), marked(tone), "invalid", 3, "leaves out"),
                ("", marked(H), "invalid", 3, "reads the variable `h`"),
                ("", marked("<dotconstant/>"), "invalid", 3, "this term is `dot`"),
                ("", marked(call("red") * 2), "invalid", 3, "2 terms"),
                ("", marked(f"<add>{H}</add>"), "invalid", 3, "cannot be an operand"),
                ("", marked(element("numberof", number(-1), call("red"))), "invalid", 3,
                 "negative"),
                ("", marked(element("numberof", number(10 ** 18), call("red"))), "too-large", 3,
                 "tokens"),
                ("", marked(number(4), numbers(3)), "invalid", 3, "outside the sort of `q`"),
                ("", marked(element("mult", *[number(10 ** 18)] * 2), numbers(3)), "invalid", 3,
                 "64 bits"),
                (count, place("q", numbers(3)) + arc("t", "q", element("addition", X, number(1))),
                 "invalid", 3, "`(4)`, which is outside the sort of `q`, with x = 3"),
                ("", place("q", numbers(0)), "invalid", 3, "starts after its end"),
                ("", place("q", numbers("many")), "invalid", 3, "`many`"),
                ("", transition("u", H), "invalid", 3, "this term is `Hue`"),
                ("", transition("u", element("lessthan", ALL_HUES, H)), "invalid", 3, "multiset"),
                ("", transition("u", '<booleanconstant value="yes"/>'), "invalid", 3, "`yes`"),
                ("", '<arc source="p" target="t"/>', "invalid", 3, "which colours of `p`"),
                ("", place("q", "<string/>"), "unsupported", 3, "the sort `string`"),
                ("", place("q", f"<list>{HUE}</list>"), "unsupported", 3, "the sort `list`"),
                ("", place("q", "<natural/>"), "unsupported", 3, "infinitely many"),
                ("", place("q", f"<multisetsort>{HUE}</multisetsort>"), "unsupported", 3,
                 "multisets"),
                (declared("x", "<integer/>"), transition("u", element("lt", X, X)), "unsupported",
                 2, "a variable that ranges"),
                ('<arbitrarysort id="A" name="Any"/>', place("q", user_sort("A")), "unsupported",
                 3, "`arbitrarysort`"),
                ('<arbitraryoperator id="f" name="f"/>', marked(call("f")), "unsupported", 3,
                 "`arbitraryoperator`"),
                ("", marked(element("stringlength", H)), "unsupported", 3, "`stringlength`"),
                ("", '<transition id="u"><condition><text>h = red</text></condition></transition>',
                 "unsupported", 3, "only text"),
                ("", '<transition id="u"><condition/><condition/></transition>', "unsupported", 3,
                 "a second"),
                ("", '<arc source="p" target="t"><inscription>2</inscription><hlinscription/>'
                 "</arc>", "unsupported", 3, "together with"),
                ("", '<arc source="p" target="t" type="inhibitor"/>', "unsupported", 3,
                 "inhibitor")):
            with self.subTest(more + part):
                self.assert_fails(symmetric_net(HUES + more, part, place("p", HUE),
                                                transition("t")), code, line, words)

    @unittest.skipIf(os.environ.get("SANITIZE"), "it is about size")
    def test_long_chains_are_read(self):
        is_red = element("equality", H, call("red"))
        self.assertEqual(self.events(once(HUES, nested("or", 20_000, is_red, is_red))),
                         ['t(h = "red")'])
        marking = nested("subtract", 1000, nested("add", 1004, call("red"), call("red")),
                         call("red"))
        net = symmetric_net(HUES, place("p", HUE, marking), transition("t"), arc("p", "t", H))
        self.assertEqual(self.report(net)["states"], 6)

    @unittest.skipIf(os.environ.get("SANITIZE"), "it is about size")
    def test_limits(self):
        huge = numbers(10 ** 17)
        both = declared("x", huge) + declared("y", huge)
        true = '<booleanconstant value="true"/>'
        doubling = named_operator("f0", "", true) + "".join(
            named_operator(f"f{i + 1}", "", element("and", *[call(f"f{i}")] * 2))
            for i in range(60))
        deep = named_operator("f", declared("b", "<bool/>"), nested("not", 100, variable("b")))
        wide = named_sort("S0", HUE) + "".join(
            named_sort(f"S{i + 1}", f"<productsort>{user_sort(f'S{i}') * 2}</productsort>")
            for i in range(40))
        half = place("{}", numbers(130_000), f"<all>{numbers(130_000)}</all>").format
        for text, line, words in (
                (once(both, element("inequality", X, Y)), 3, "250,000 transitions"),
                (symmetric_net("", half("p"), half("q")), 4, "250,000 places"),
                (symmetric_net("", place("p", huge, f"<all>{huge}</all>")), 3, "250,000 colours"),
                (once(doubling, call("f60")), 3, "too many steps"),
                (once("", nested("not", 50_000, true)), 3, "more than 256 deep"),
                (once(deep, call("f", call("f", call("f", true)))), 3, "more than 256 deep"),
                (symmetric_net(HUES + wide, place("p", user_sort("S40"))), 2, "256 parts")):
            with self.subTest(words):
                self.assert_fails(text, "too-large", line, words)
