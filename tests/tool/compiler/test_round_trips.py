"""`export --to gt`, `mermaid` and `plantuml`, and reading the result back.

ROUND_TRIP_SEED chooses other specs, and ROUND_TRIP_COUNT (default 100) scales how many.
"""
import json

import bspl_reference
import data_specs
import keys_specs
import verify_reference
from harness import ROOT, RandomTest, ToolTest, json_lines
from scribble_reference import Module, RefinedModule
from test_nets import Net, wide_net

FORMATS = {"gt": "out.gt", "mermaid": "out.mmd", "plantuml": "out.puml"}
LENIENT = "allow nondeterministic, deadlock, stuck, undecided, dead, unused, bypass, open-end;"


def automaton_net(table):
    """A net with one token, which has the states of an automaton that gtc has exported."""
    places = [f'<place id="p{i}"><initialMarking><text>{int(i == 0)}</text></initialMarking>'
              "</place>" for i in range(table["states"])]
    steps = [f'<transition id="t{i}" name="{table["symbols"][symbol]["name"]}"/>'
             f'<arc source="p{source}" target="t{i}"/><arc source="t{i}" target="p{target}"/>'
             for i, (source, symbol, target) in enumerate(table["transitions"])]
    finals = [f'<marking><place idref="p{i}"><text>1</text></place></marking>'
              for i in table["finals"]]
    return (f'<pnml><net id="n">{"".join(places + steps)}'
            f'<finalmarkings>{"".join(finals)}</finalmarkings></net></pnml>')


def block_type(chooser, labels, size):
    """A type in which each label comes once, and each fork and loop has a message after it."""
    if size <= 1:
        return next(labels)
    split = chooser.randrange(1, size)
    left, right = (block_type(chooser, labels, each) for each in (split, size - split))
    return chooser.choice((f"({left} . {right})", f"({left} + {right})", f"({left}? . {right})",
                           f"({left}* . {right})", f"(({left} | {right}) . {next(labels)})"))


class Exports(ToolTest):
    def exports(self, name, *args):
        for format_, output in FORMATS.items():
            self.gtc("export", name, "--to", format_, "-o", output, *args)
            yield output

    def relation(self, name, output):
        done = self.gtc("compare", name, output, "--format", "json", status=None)
        return json.loads(done.stdout)["relation"]

    def assert_survives(self, name):
        for output in self.exports(name):
            self.assertEqual(self.relation(name, output), "equal", self.read(output))


class RandomSpecs(Exports, RandomTest):
    prefix = "ROUND_TRIP"

    def assert_survives_if_accepted(self, name, text):
        with self.subTest(text):
            if self.gtc("check", self.write(name, text), status=None).returncode == 0:
                self.seen["accepted"] += 1
                self.assert_survives(name)

    def test_plain_specs(self):
        for chooser in self.choosers(.15):
            for make in (verify_reference.random_protocol, verify_reference.random_routed_protocol):
                self.assert_survives_if_accepted("s.gt", str(make(chooser)) + LENIENT)
        self.assert_mix("accepted")

    def test_specs_with_data(self):
        for seed in self.seeds("data", .1):
            spec = data_specs.random_spec(seed, has_invariants=False)
            with self.subTest(str(spec)):
                self.write("s.gt", str(spec) + LENIENT)
                if self.gtc("check", "s.gt", status=None).returncode != 0:
                    continue
                for output in self.exports("s.gt"):
                    relation = self.relation("s.gt", output)
                    self.seen[relation] += 1
                    self.assertIn(relation, ("equal", "undecided"), self.read(output))
        self.assert_mix("equal")

    def test_specs_with_keys_give_the_same_verdicts(self):
        for chooser in self.choosers(.25):
            spec = keys_specs.random_spec(chooser.random(), has_data=True,
                                          has_timers=chooser.random() < .5)
            log = json_lines(*(step.event | {"conversation": number, "time": step.time / 1000}
                               for number in range(8)
                               for step in keys_specs.conversation(spec, chooser)[0]))

            def verdicts(name, log=log):
                done = self.gtc("monitor", name, "--verdicts", "--format", "json", "--order",
                                "given", stdin=log, status=None)
                self.assertIn(done.returncode, (0, 1, 3), done.stderr)
                return [(each["kind"], each.get("line"), each.get("reason"))
                        for each in map(json.loads, done.stdout.splitlines())]

            with self.subTest(str(spec)):
                expected = verdicts(self.write("s.gt", str(spec)))
                for output in self.exports("s.gt"):
                    self.assertEqual(verdicts(output), expected, self.read(output))

    def test_scribble(self):
        for chooser in self.choosers(.15):
            self.assert_survives_if_accepted("s.scr", str(Module(chooser)))
        self.assert_mix("accepted")

    def test_refined_scribble(self):
        for chooser in self.choosers(.1):
            name = self.write("s.nuscr", str(RefinedModule(chooser)))
            with self.subTest(self.read(name)):
                done = self.gtc("export", name, "--to", "gt", "-o", "out.gt", status=None)
                self.assertNotIn("read back", done.stderr)
                if done.returncode == 0 and self.gtc("check", name, status=None).returncode == 0:
                    relation = self.relation(name, "out.gt")
                    self.seen[relation] += 1
                    self.assertIn(relation, ("equal", "undecided"), self.read("out.gt"))
        self.assert_mix("equal")

    def test_nets(self):
        for chooser in self.choosers(.6):
            self.assert_survives_if_accepted("s.pnml", str(Net(chooser)))
        self.assert_mix("accepted")

    def test_information_protocols(self):
        for chooser in self.choosers(.2):
            self.assert_survives_if_accepted("s.bspl", str(bspl_reference.random_protocol(chooser)))
        self.assert_mix("accepted")

    def test_the_forks_of_an_automaton_are_found(self):
        for chooser in self.choosers(.4):
            labels = (f"m{i}" for i in range(100))
            main = block_type(chooser, labels, chooser.randint(2, 8))
            with self.subTest(main):
                spec = "".join(f"message m{i};" for i in range(20)) + f"main = {main};" + LENIENT
                table = json.loads(self.gtc("export", self.write("s.gt", spec)).stdout)
                self.gtc("export", self.write("s.pnml", automaton_net(table)), "--to", "gt", "-o",
                         "out.gt")
                self.assertEqual(self.relation("s.gt", "out.gt"), "equal", self.read("out.gt"))
                self.assertEqual("|" in self.read("out.gt"), "|" in main, self.read("out.gt"))


class Examples(Exports):
    def main_of(self, name):
        text = self.gtc("export", name, "--to", "gt").stdout
        return " ".join(text[text.index("main ="):].split())

    def test_every_sample_and_the_library_can_be_written(self):
        for path in sorted([*ROOT.glob("samples/**/*.gt"), *ROOT.glob("library/*/*.gt")]):
            if "main =" in path.read_text() and "// expect: error" not in path.read_text():
                with self.subTest(path):
                    self.gtc("export", path, "--to", "gt", "-o", "out.gt")
                    self.gtc("export", "out.gt", "--to", "plantuml")

    def test_repetitions_keep_their_bounds(self):
        main = "main = a{3} . b{2,} . (a : b){1,500} . c{0,2} . (a + b)? . c*;"
        self.write("s.gt", "message a; message b; message c;" + main)
        self.assertEqual(self.main_of("s.gt"), main)

    def test_a_wide_net_is_one_fork(self):
        self.assertEqual(self.main_of(self.write("n.pnml", wide_net("abcdefghij"))),
                         "main = a | b | c | d | e | f | g | h | i | j;")

    def test_any_text_stays_text(self):
        odd = json.dumps(' gtc: a;b #1; <br/> %%  **x** \\n ~"é" $${y} [l](u) /\' end ').replace(
            "${", "\\u0024{")
        self.assert_survives(self.write("s.gt", f"""protocol {odd}; roles {odd}, "end", w[2], x;
            message where = {odd}({odd} = {odd}) from {odd} to "end";
            message key from w[1] to x;
            main = where : {odd} from x to w[2] : key : "" from x to w[1] : main from x to x;"""))

    def test_a_local_that_a_definition_uses(self):
        self.assert_survives(self.write("s.gt", """roles a, b; message tick from a to b;
            Count(var n) = (step from a to b where n < 3 do n = n + 1) : Count(n) + [n > 1];
            main = let n: int = 0 in (Count(n)) . tick : let n: int = 1 in (Count(n));"""))

    def test_what_no_type_can_say(self):
        self.write("s.nuscr", """global protocol P(role A, role B) { rec L [i<A,B>: int = 0] {
            m() from A to B; choice at A { continue L [i + 1]; } or { n() from A to B; } } }""")
        self.assertIn(".gt cannot set i",
                      self.gtc("export", "s.nuscr", "--to", "gt", status=2).stderr)
        self.write("s.gt", "message a; D0 = a : a; main = D30;" + "".join(
            f"D{i + 1} = D{i} . a . D{i};" for i in range(30)))
        self.gtc("export", "s.gt", "--to", "mermaid", status=3)
        self.gtc("export", "s.gt", "--to", "gt", "--role", "a", status=2)
        self.gtc("export", "s.gt", "--to", "gt", "-o", "s.gt", status=2)
