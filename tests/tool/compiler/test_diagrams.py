"""Sequence diagrams as specs. DIAGRAM_SEED and DIAGRAM_COUNT choose and scale the random cases."""
import itertools
import json

from harness import ROOT, RandomTest, ToolTest, json_lines

ROLES = "roles a, b; allow unused;"
LONGEST = 5


def mermaid(*lines):
    return "\n".join(["sequenceDiagram", *lines, ""])


def plantuml(*lines):
    return "\n".join(["@startuml", *lines, "@enduml", ""])


def joined(firsts, seconds):
    return {one + other for one in firsts for other in seconds if len(one + other) <= LONGEST}


def shuffles(one, other):
    if not (one and other):
        return {one + other}
    return {(x[0], *rest) for x, y in ((one, other), (other, one)) for rest in shuffles(x[1:], y)}


class Frames:
    """A random diagram. A step is a label, or a frame's keyword and its sections."""

    def __init__(self, chooser):
        self.chooser, self.labels = chooser, (f"m{i}" for i in itertools.count())
        self.steps = self.section(3, None)

    def section(self, depth, frame):
        steps = [self.step(depth, frame) for _ in range(self.chooser.randint(0, 2))]
        return [next(self.labels), *steps] if frame == "loop" or not steps else steps

    def step(self, depth, frame):
        kinds = ["alt", "opt", "loop", "par"] + ["break"] * (2 * (frame != "par"))
        if depth == 0 or self.chooser.random() < .3:
            return next(self.labels)
        kind = self.chooser.choice(kinds)
        return kind, [self.section(depth - 1, kind) for _ in range(1 + (kind in ("alt", "par")))]

    def lines(self, steps, arrow, second_branch):
        for step in steps:
            if isinstance(step, str):
                yield f"a{arrow}b: {step}"
                continue
            for number, section in enumerate(step[1]):
                yield step[0] if number == 0 else second_branch if step[0] == "par" else "else"
                yield from self.lines(section, arrow, second_branch)
            yield "end"

    def runs(self, steps):
        """The short runs that get through all the steps, and those that a `break` ends."""
        through, broken = {()}, set()
        for step in steps:
            if not isinstance(step, str) and step[0] == "break":
                broken |= joined(through, self.words(step[1][0]))
            else:
                through = joined(through, {(step,)} if isinstance(step, str) else self.frame(*step))
        return through, broken

    def words(self, steps):
        return set.union(*self.runs(steps))

    def frame(self, kind, sections):
        if kind == "loop":
            (through, broken), rounds = self.runs(sections[0]), {()}
            for _ in range(LONGEST):
                rounds |= joined(rounds, through)
            return rounds | joined(rounds, broken)
        first, last = self.words(sections[0]), self.words(sections[-1])
        if kind == "par":
            return {word for one in first for other in last if len(one + other) <= LONGEST
                    for word in shuffles(one, other)}
        return first | (last if kind == "alt" else {()})


class RandomDiagrams(RandomTest):
    prefix = "DIAGRAM"

    def complete_runs(self, name):
        automaton = json.loads(self.gtc("export", name, "--allow", "nondeterministic").stdout)
        level, found = {((), 0)}, set()
        for _ in range(LONGEST + 1):
            found |= {run for run, state in level if state in automaton["finals"]}
            level = {((*run, automaton["symbols"][symbol]["name"]), target) for run, state in level
                     for source, symbol, target in automaton["transitions"] if source == state}
        return found

    def test_frames_mean_what_the_reference_says(self):
        for chooser in self.choosers(.6):
            frames = Frames(chooser)
            self.write("d.mmd", mermaid(*frames.lines(frames.steps, "->>", "and")))
            self.write("d.puml", plantuml(*frames.lines(frames.steps, " -> ", "else")))
            with self.subTest(self.read("d.mmd")):
                for name in ("d.mmd", "d.puml"):
                    self.assertEqual(self.complete_runs(name), frames.words(frames.steps))


class Diagrams(ToolTest):
    def assert_means(self, name, text, spec):
        self.gtc("compare", self.write(name, text), self.write("meant.gt", ROLES + spec))

    def error(self, name, text):
        done = self.gtc("check", self.write(name, text), "--format", "json", status=None)
        error = json.loads(done.stdout)["diagnostics"][0]
        self.assertEqual(error["file"], name)
        return error["code"], error["line"], error["column"]

    def test_all_that_mermaid_draws_besides(self):
        text = """---
            title: A front matter\n---
            %%{init: {"theme": "dark"}}%%
            sequenceDiagram
            title A title; autonumber 10 5
            accTitle: no end; of it
            accDescr { two
               lines }
            box Aqua Both
              participant a@{ "type": "queue",
                              "alias": "x" } as The first
              ACTOR b as Second # a comment
            end
            %% b->>a: never
            a -)+ b: wrap: one <br/> two#59; #quot;three#quot;
            rect rgb(0, 0, 0); b()--x()-a: x > 1: y; end
            activate a; Note left of a: b->>a: never
            links a: {"Home": "x"}
            create participant link
            link//--a: back
            destroy link
            """
        spec = r"""roles link; main = "one two; \"three\"" from a to b : "x > 1: y" from b to a :
            back from a to link;"""
        self.assert_means("d.mmd", text, spec)
        self.assert_means("d.MMD", "\ufeff" + text.replace("\n", "\r\n"), spec)

    def test_all_that_plantuml_draws_besides(self):
        text = "b -> a : before the start\n" + plantuml(
            "!theme plain", "skinparam sequence {", "  ArrowColor red", "}", "<style>", "a {}",
            "</style>", "title", "b -> a : never", "end title", "' b -> a : never",
            "/' b -> a :", "never '/", 'box "Both" #red', 'actor "The first" as a #blue',
            'database b as "Second" order 2', "end box", "== Start ==", "autonumber",
            'a -[#red]>o b ++ #gold : <b>one</b>\\n**two** <U+0023>', "... later ...", "|||",
            "note over a, b", "  b -> a : never", "end note", "hnote left : a : b",
            "group#red Any [title]", "a <<-- b : back", "end group", "return done",
            "[-> a : in", "a ->] : out", '"c d" x-> a & b : both', "newpage")
        self.assert_means("d.puml", text, """roles "c d"; main = "one two #" from a to b :
            back from b to a : done from b to a : in to a : out from a :
            both from "c d" to {a, b};""")

    def test_return_answers_the_latest_activation(self):
        spec = """roles c; main = one from a to b : two from b to c : three from c to b :
            four from b to a;"""
        for lines in (("autoactivate on", "a -> b : one", "b -> c : two", "return three"),
                      ("a -> b : one", "activate b", "b -> c ++ : two", "c --> b -- : three"),
                      ("a -> b : one", "b ++", "b -> c : two", "c -> b : three")):
            self.assert_means("d.puml", plantuml(*lines, "return four"), spec)

    def test_a_sender_may_start_with_a_keyword(self):
        names = ("Link Service", "Note Service", "actor", "end-user", "box-office", "api-xml")
        self.assert_means("d.mmd", mermaid(*(f"\u00a0 {each}->>b: x" for each in names)),
                          "".join(f'roles "{each}";' for each in names) + "main = "
                          + " : ".join(f'x from "{each}" to b' for each in names) + ";")

    def test_each_marked_line_of_a_note_counts(self):
        text = plantuml("a -> b : x", "a -[hidden]-> b : z", "note over a #red;line:blue", "Fast!",
                        "gtc: deadline y within", "  1s after x", "gtc: y", "end note",
                        "note left : gtc: message y")
        self.assert_means("d.puml", text, """message x from a to b; message y; main = x : y;
                                             deadline y within 1s after x;""")

    def test_what_could_change_the_meaning_is_refused(self):
        for lines in (("a<<->>b: x",), ("a->>b:",), ("par", "a->>b: x", "b->>a: y", "end"),
                      ("critical", "a->>b: x", "option", "end"),
                      ("par; break", "end", "and", "end"), ("par; critical", "end", "and", "end")):
            self.assertEqual(self.error("d.mmd", mermaid(*lines))[:2], ("unsupported", 2), lines)
        for lines in (("a <-> b : x",), ("a -> b",), ("ref over a : x",), ("& a -> b : x",),
                      ("!include x.puml",), ("group neg", "end"), ("opt", "else", "end"),
                      ("loop", "else", "end"), ("group", "else", "end")):
            self.assertEqual(self.error("d.puml", plantuml(*lines))[:2], ("unsupported", 2), lines)

    def test_errors_are_placed_in_the_diagram(self):
        for name, text, place in (
                ("d.mmd", mermaid("a->>b: x", "  loop", "a->>b: y"), ("syntax", 3, 3)),
                ("d.mmd", mermaid("end"), ("syntax", 2, 1)),
                ("d.mmd", mermaid("loop", "else", "end"), ("syntax", 3, 1)),
                ("d.mmd", mermaid("a->>b: x; and so"), ("syntax", 2, 11)),
                ("d.mmd", "\nflowchart LR\n a --> b\n", ("syntax", 2, 1)),
                ("d.mmd", "", ("syntax", 1, 1)),
                ("d.mmd", mermaid("a->>b: x", "note over a: gtc: constraint x after y"),
                 ("undefined", 3, 38)),
                ("d.mmd", mermaid("a->>b: x", "b->>a: x", "note over a: gtc: message x(n: int)"),
                 ("invalid", 3, 1)),
                ("d.mmd", mermaid("opt gtc: {2}", "end"), ("invalid", 2, 10)),
                ("d.mmd", mermaid(*["opt"] * 10_000), ("too-large", 66, 1)),
                ("d.puml", plantuml("class A"), ("syntax", 2, 1)),
                ("d.puml", plantuml("note over a"), ("syntax", 2, 1)),
                ("d.puml", plantuml("return x"), ("syntax", 2, 1)),
                ("d.puml", "@startmindmap\n* a\n@endmindmap\n", ("syntax", 1, 1)),
                ("d.puml", "@startuml\na -> b : x\n", ("syntax", 1, 1)),
                ("d.puml", plantuml() * 2, ("unsupported", 3, 1)),
                ("d.puml", plantuml("alt", "a -> b : x", "a -> b : y", "else", "a -> b : x", "end"),
                 ("nondeterministic", 3, 10)),
                ("d.puml", "", ("syntax", 1, 1)),
                ("d.puml", plantuml("loop 3 times gtc: {3}", "end"), ("syntax", 2, 14)),
                ("d.puml", plantuml("note left : <b>gtc:</b> key k"), ("syntax", 2, 16)),
                ("d.mmd", mermaid("rect gtc: {3}", "end"), ("invalid", 2, 6)),
                ("d.mmd", mermaid("opt", "break", "a->>b: x", "end", "end"), ("unused", 3, 1)),
                ("d.md", "> ```mermaid\n> sequenceDiagram\n> ```\n", ("unsupported", 1, 1)),
                ("d.md", "- ```puml\n  note left\n  state\n  end note\n  x", ("syntax", 5, 3)),
                ("d.md", "<!--\n```puml\na -> b : x\n```\n-->\n```puml\nclass A\n```",
                 ("syntax", 1, 1))):
            self.assertEqual(self.error(name, text), place, text)

    def test_a_note_gives_an_arrow_its_fields_and_a_finding_points_at_it(self):
        self.write("d.mmd", mermaid("note over a: gtc: message pay(n: int) where n > 0",
                                    "a->>b: pay"))
        log = json_lines({"label": "pay", "from": "a", "to": "b", "n": 0})
        self.assertIn("d.mmd:2", self.gtc("monitor", "d.mmd", stdin=log, status=1).stdout)

    def test_the_diagrams_of_a_markdown_file(self):
        self.write("README.md", "\n".join([
            "# Log in", "```mermaid", mermaid("a->>b: login"), "```", "```mermaid", "graph TD",
            "```",
            "````", "```mermaid", mermaid("quoted"), "```", "````",
            "## Log out", "~~~ plantuml", "a -> b : logout", "loop", "~~~"]))
        done = self.gtc("check", "README.md", status=1)
        self.assertIn("ok: LogIn", done.stdout)
        self.assertRegex(done.stderr,
                         r"^README.md:20:1: error\[syntax\]: this `loop` is not closed")
        self.gtc("compile", "README.md", "--protocol", "LogIn")
        self.assertIn("LogOut", self.gtc("compile", "README.md", status=2).stderr)

    def test_every_command_takes_a_diagram(self):
        spec = ROOT / "samples/diagrams/login.puml"
        for args in (("compile",), ("compile", "--engine", "lazy"), ("compile", "--language", "c"),
                     ("draw",), ("project",), ("skeleton", "--role", "client"),
                     ("simulate", "--cover"), ("export", "--to", "promela")):
            self.assertTrue(self.gtc(args[0], spec, *args[1:]).stdout)
        page = self.gtc("draw", spec, "--to", "html").stdout
        self.assertIn("the password is right", page)
        self.assertNotIn("message login from", page)

    def test_no_output_replaces_the_diagram(self):
        self.write("d.mmd", mermaid("a->>b: x"))
        self.gtc("export", "d.mmd", "--to", "mermaid", "-o", "d.mmd", status=2)
        self.gtc("export", "d.mmd", "--to", "mermaid", "-o", "d.gt", status=2)
        self.gtc("compile", "d.mmd", "-o", "README.md", status=2)


class Imports(ToolTest):
    def test_imports_share_roles_and_messages(self):
        self.write("one.mmd", mermaid("a->>b: x", "b->>a: ack"))
        self.write("two.puml", plantuml("a -> b : y", "b -> a : ack"))
        self.write("three.scr", "global protocol Third(role a, role b) { z() from a to b; }")
        self.write("all.gt", 'roles a; import "one.mmd"; import "two.puml"; import "three.scr";'
                             "main = One . Two . Third; deadline ack within 1s after x;")
        self.gtc("compare", "all.gt", self.write("flat.gt", ROLES + """
            message x from a to b; message ack from b to a; deadline ack within 1s after x;
            main = x : ack : y from a to b : ack : z from a to b;"""))
        self.gtc("compile", "all.gt", "-o", "all.hpp", "--depfile", "all.d")
        self.assertIn("two.puml", self.read("all.d"))

    def test_imports_keep_their_names_apart(self):
        for name, arrow in (("one.mmd", "a->>b"), ("two.mmd", "b->>a")):
            self.write(name, mermaid("loop", f"{arrow}: GET /a", "break", f"{arrow}: ok", "end",
                                     "end", "a->>b: bye"))
        self.gtc("check", self.write("all.mmd", mermaid(
            'note over a: gtc: import "one.mmd"<br/>gtc: import "two.mmd"<br/>gtc: One . Two',
            "a->>b: bye")))

    def test_a_net_and_an_information_protocol(self):
        for path in ("petri/orders.pnml", "bspl/1_quote.bspl"):
            spec = ROOT / "samples" / path
            name = json.loads(self.gtc("export", spec).stdout)["protocol"].title().replace(" ", "")
            self.gtc("compare", spec, self.write("s.gt", f'import "{spec}"; main = {name};'))

    def test_errors_lie_in_the_imported_file(self):
        self.write("d.mmd", mermaid("alt", "a->>b: x", "a->>b: y", "else", "a->>b: x", "end"))
        self.write("s.gt", 'import "d.mmd"; main = D;')
        self.assertRegex(self.gtc("check", "s.gt", status=1).stderr, r"^d.mmd:\d:8: error\[nondet")
        self.write("d.mmd", mermaid('note over a: gtc: import "s.gt"'))
        self.assertIn("d.mmd imports itself", self.gtc("check", "s.gt", status=1).stderr)
