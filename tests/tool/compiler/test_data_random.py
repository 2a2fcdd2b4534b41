"""Random specs with data: every command and both engines against data_reference.py.

DATA_SEED chooses other specs, and DATA_COUNT (default 100) scales how many each test takes.
"""
import itertools
import json
import os
import random
import re

from data_reference import Event, evaluate
from data_specs import conversation, random_spec
from harness import RandomTest, json_lines
from twins import c_parts, compile_header

SANITIZE = os.environ.get("SANITIZE", "").split()
CODES = ("invariant", "nondeterministic", "deadlock", "stuck")
ALLOW_ALL = [word for code in (*CODES[1:], "undecided") for word in ("--allow", code)]
FLAGS = ("-std=c++17 -O0 -Wall -Wextra -Wconversion -Wshadow -pedantic -Werror "
         "-DGT_CHECK_INVARIANTS").split()

# Reads "new X Y ON WHO" and "step LABEL FROM TO FIELD VALUE" until "done"; "-" is an empty string.
DRIVER = r"""
std::string word() { std::string text; std::cin >> text; return text == "-" ? "" : text; }
struct Given { std::int64_t x, y; bool on; std::string who; };
void show(std::int64_t value) { std::cout << ',' << value; }
void show(bool value) { std::cout << (value ? ",true" : ",false"); }
void show(std::string_view value) { std::cout << ",\"" << value << '"'; }

template <class Make, class Show>
void drive(Make make, Show show_vars) {
  for (std::string command = word(); command == "new";) {
    const Given given{std::stoll(word()), std::stoll(word()), word() == "1", word()};
    auto monitor = make(given);
    const auto report = [&](std::string_view what) {
      std::cout << "[\"" << what << '"';
      show(monitor.can_end());
      show_vars(monitor.vars());
      std::cout << "]\n";
    };
    report("new");
    for (int count = 0; (command = word()) == "step"; ++count) {
      // The strings die with the step, so a monitor that kept a view of one would show it.
      const std::string label = word(), from = word(), to = word(), key = word(), text = word();
      const gt::Field field{key, key == "n"   ? gt::Value(std::stoll(text))
                                 : key == "f" ? gt::Value(text == "1") : gt::Value(text)};
      gt::Event event{label, from, to};
      event.fields = {&field, key.empty() ? 0u : 1u};
      const bool is_allowed = monitor.allows(event);
      const gt::Verdict verdict = monitor.step(event);
      if (count % 3 == 1) {
        const auto saved = monitor.save();
        monitor = make(given);
        if (!monitor.restore(saved)) report("not restored");
      }
      report(is_allowed == bool(verdict) ? name(verdict.reason) : "allows() disagrees");
    }
    monitor.reset();
    report("new");
  }
}
"""


def error_of(report):
    return next((each for each in report["diagnostics"] if each["severity"] == "error"), {})


def records_of(text):
    return [json.loads(line) for line in text.splitlines()]


class DataTest(RandomTest):
    """What the tests on random specs with data share. A subclass gives the `specs`."""

    def setUp(self):
        super().setUp()
        self.chooser = random.Random(self.seed)

    def runnable(self, purpose, share):
        """Specs that can start and that a monitor takes; the last quarter are unbounded."""
        bounded = self.specs(purpose, share * .75, has_invariants=False)
        unbounded = self.specs(purpose + " unbounded", share * .25, has_invariants=False,
                               is_unbounded=True)
        return [each for each in bounded + unbounded if each.starts()]

    def gtc(self, command, *args, **options):
        # A rare spec keeps the solver busy for seconds, and is better left undecided.
        effort = ("--max-effort", "1") if command in ("check", "compile", "contract") else ()
        return super().gtc(command, *args, *effort, **options)

    def about(self, spec):
        return self.subTest("\n" + str(spec))

    def assert_mix(self, *kinds):
        super().assert_mix(*kinds)
        self.assertLessEqual(self.seen["undecided"], 1 + self.count // 50)

    def reports(self, cases, *args):
        names = [self.write(f"s{i}.gt", str(each)) for i, each in enumerate(cases)]
        done = self.gtc("check", *names, "--format", "json", *args, status=None)
        reports = records_of(done.stdout)
        self.assertEqual(len(reports), len(cases), done.stderr[-2000:])
        return reports

    def assert_verdict(self, spec, report, codes, as_sets=False):
        error = error_of(report)
        code, length = error.get("code"), len(error.get("trace") or ())
        self.seen[code or "ok"] += 1
        expected, shortest = spec.first_fault(codes, as_sets)
        if code == "nondeterministic" and expected not in ("assume", "invariant"):
            # gtc judges this for values that no run reaches too, so it may find more, and sooner.
            self.assertIn(codes[1], ("nondeterministic", "assignments"))
            if expected == codes[1]:
                self.assertLessEqual(length, shortest)
            else:
                self.seen["ambiguous for other values"] += 1
                self.assertTrue(spec.may_be_ambiguous())
        elif code != "undecided":
            self.assertEqual((code, length), (expected, shortest or 0), error)

    def header(self, spec, engine, name):
        """Writes a header and returns the statement that drives it, if the engine can run it."""
        done = compile_header(self, self.write("spec.gt", str(spec)), name, engine, *ALLOW_ALL,
                              status=None)
        if engine == "table" and re.search(r"error\[(unbounded|nondeterministic)", done.stderr):
            return None
        self.assertEqual(done.returncode, 0, f"{spec}{done.stderr}")
        inputs = ", ".join("given." + each for each in spec.inputs)
        shown = "".join(f"show(vars.{each}); " for each in spec.names)
        return (f"drive([]([[maybe_unused]] const Given& given) {{ return {name}::Monitor("
                + (f"{name}::Inputs{{{inputs}}}" if inputs else "")
                + f"); }}, [](const auto& vars) {{ {shown}}});\n")


class RandomData(DataTest):
    prefix = "DATA"

    def specs(self, purpose, share, **options):
        return [random_spec(seed, **options) for seed in self.seeds(purpose, share)]

    def assert_dead_warnings(self, spec, report):
        offered, held = spec.liveness()
        lines = str(spec).splitlines()
        warned = set()
        for line in (lines[each["line"] - 1] for each in report["diagnostics"]
                     if each["code"] == "dead"):
            warned |= {number for number, (kind, _, content) in spec.leaves.items()
                       if f"/*{number}*/" in line
                       or kind == "message" and line.startswith(f"message {content.name} ")}
        self.seen["dead" if warned else "nothing dead"] += 1
        self.assertEqual(warned & held, set(), "warned of, but alive")
        # One warning may speak for all the uses of a message that never fires.
        alive, excused = ({spec.leaves[each][2] for each in ids} for ids in (held, warned))
        for number, (kind, _, content) in spec.leaves.items():
            if kind == "message" and content not in alive:
                self.assertIn(content, excused)
            elif number in offered - held and (kind == "message" or spec.decides(number)):
                self.assertIn(number, warned)

    def assert_witness(self, spec, error):
        self.write("witness.jsonl", "")
        name = self.write("spec.gt", str(spec))
        self.gtc("check", name, "--witness", "witness.jsonl", status=1)
        records, code = records_of(self.read("witness.jsonl")), error["code"]
        if not records and (code == "nondeterministic" or not spec.inputs and not error["trace"]):
            if code == "nondeterministic":
                self.assertNotEqual(spec.first_fault([code]), (code, len(error["trace"])))
            return
        self.seen["witness of " + code] += 1
        start = spec.start(records[0])
        self.assertIn(start, spec.starts())
        events = [Event.of(each) for each in records if "label" in each]
        self.assertEqual(len(events), len(error["trace"]))
        before = states = frozenset([start])
        for event in events:
            before, (verdict, states) = states, spec.step(states, event)
            self.assertEqual(verdict, "accepted", records)
        if code == "nondeterministic":
            # Locals and values out of reach can tell two results apart, so ask no more than this.
            last = spec.representative(events[-1])
            self.assertGreater(sum(last in dict(spec.takes(each)) for state in before
                                   for each in spec.unlocked(state) if each.is_open), 1, records)
        else:
            self.assertTrue(any(spec.has_fault(code, [each]) for each in states), records)
        if events:
            self.assertEqual(self.reasons(str(spec), json_lines(*records)).split(),
                             ["accepted"] * len(events))

    def test_verdicts_warnings_and_witnesses(self):
        cases = self.specs("check", 1)
        for spec, report in zip(cases, self.reports(cases)):
            with self.about(spec):
                self.assert_verdict(spec, report, CODES)
                if report["ok"]:
                    self.assert_dead_warnings(spec, report)
                elif (code := error_of(report)["code"]) in CODES:
                    if self.seen["witness of " + code] < self.count / 20:
                        self.assert_witness(spec, error_of(report))
        self.assert_mix("ok", "dead", "nothing dead", *CODES,
                        *("witness of " + each for each in CODES))

    def test_verdicts_where_ambiguity_is_allowed(self):
        cases = [each for each in self.specs("ambiguous", .6) if each.may_be_ambiguous()]
        tables = self.reports(cases, "--allow", "nondeterministic")
        lazies = self.reports(cases, "--allow", "nondeterministic", "--engine", "lazy")
        for spec, table, lazy in zip(cases, tables, lazies):
            with self.about(spec):
                self.assert_verdict(spec, table, ("invariant", "assignments", *CODES[2:]), True)
                has_table = error_of(table).get("code") != "nondeterministic"
                self.assert_verdict(spec, lazy, ("invariant", *CODES[2:]), has_table)
        self.assert_mix("ok", "nondeterministic", "stuck")

    def test_monitor(self):
        for spec in self.runnable("monitor", .4):
            queues, incomplete = [], set()
            for key in map(str, range(20)):
                start, steps = conversation(spec, self.chooser)
                queue = [({"conversation": key} | event.record(), verdict)
                         for event, verdict, _ in steps]
                queue[0][0].update({name: spec.scope(start.values)[name] for name in spec.inputs})
                queues.append(queue)
                incomplete |= set() if spec.can_end(steps[-1][2]) else {key}
            log = [each for turn in itertools.zip_longest(*queues) for each in turn if each]
            self.seen.update(verdict for _, verdict in log)
            with self.about(spec):
                findings = self.monitor(str(spec), json_lines(*(record for record, _ in log)),
                                        "--verdicts", status=None)
                self.assertGreater(len(findings), len(log))
                for (record, verdict), found in zip(log, findings):
                    self.assertEqual(found.get("reason", found["kind"]), verdict,
                                     (record, queues[int(record["conversation"])]))
                self.assertEqual({each["conversation"] for each in findings
                                  if each["kind"] == "incomplete"}, incomplete)
        self.assert_mix("accepted", "condition", "locked", "unexpected", "unknown")

    def test_simulate(self):
        for number, spec in enumerate(self.runnable("simulate", .2)):
            with self.about(spec):
                done = self.gtc("simulate", self.write("spec.gt", str(spec)), "--random", "6",
                                "--length", "5", "--seed", str(number), *["--fault"] * (number % 2))
                conversations = {}
                for record in records_of(done.stdout):
                    conversations.setdefault(record["conversation"], []).append(record)
                for records in conversations.values():
                    states = frozenset([spec.start(records[0])])
                    self.assertLessEqual(states, set(spec.starts()))
                    for record in records:
                        if "label" in record and len(states) <= 50:
                            verdict, states = spec.step(states, Event.of(record))
                            self.assertEqual(verdict, record.get("@fault", "accepted"), records)
                            self.seen[verdict] += 1
        self.assert_mix("accepted", "condition", "unexpected")

    def test_contracts(self):
        for spec in self.specs("contract", .25, has_invariants=False):
            if not spec.starts():
                continue
            with self.about(spec):
                done = self.gtc("contract", self.write("spec.gt", str(spec)), "--format", "json",
                                status=None)
                if done.returncode == 3:
                    self.seen["undecided"] += 1
                    continue
                self.assertEqual(done.returncode, 0, done.stderr)
                contract = json.loads(done.stdout)
                after = contract["from_start"]
                self.seen["exact" if after["exact"] else "inexact"] += 1
                endings = {state.values for state, in spec.reachable() if spec.can_end([state])}
                for values in spec.valuations():
                    scope, states = spec.scope(values), [spec.state(values)]
                    self.assertEqual(evaluate(contract["precondition"], scope),
                                     bool(spec.can_end(states) or spec.moves(states)),
                                     (contract, scope))
                    if after["exact"] or values in endings:
                        self.assertEqual(evaluate(after["postcondition"], scope), values in endings,
                                         (contract, scope))
        self.assert_mix("exact")

    def test_headers(self):
        includes, statements, script, runs = "", "", [], []
        cases = itertools.product(self.runnable("header", .12), ("table", "lazy"))
        for number, (spec, engine) in enumerate(cases):
            if statement := self.header(spec, engine, f"n{number}"):
                includes += f'#include "n{number}.hpp"\n'
                statements += statement
                talks = [conversation(spec, self.chooser) for _ in range(30)]
                runs.append((spec, engine, talks))
                for start, steps in talks:
                    given = {"x": 0, "y": 0, "on": 0, "who": ""} | spec.scope(start.values)
                    script += ["new", *given.values()]
                    script += [part for event, _, _ in steps for part in ("step", *event)]
                script.append("done")
        stdin = " ".join(f"{each:d}" if isinstance(each, int) else each or "-" for each in script)
        source = self.write("main.cpp", f"#include <iostream>\n#include <string>\n{includes}"
                                        f"{DRIVER}int main() {{\n{statements}}}\n")
        for compiler in os.environ["COMPILERS"].split(":"):
            self.run_program(compiler, *FLAGS, *SANITIZE, source, "-o", "a",
                             *c_parts(self, compiler))
            output = iter(records_of(self.run_program("./a", stdin=stdin).stdout))
            for spec, engine, talks in runs:
                answers = [list(itertools.islice(output, len(steps) + 2)) for _, steps in talks]
                with self.about(spec):
                    for talk, lines in zip(talks, answers):
                        self.assert_run(spec, engine, *talk, lines)
        self.assert_mix("table accepted", "table condition", "lazy accepted", "lazy condition")

    def assert_run(self, spec, engine, start, steps, lines):
        fresh = (None, "new", [start])
        context = (engine, start.values, [each[:2] for each in steps], lines)
        for (event, verdict, states), line in zip([fresh, *steps, fresh], lines, strict=True):
            reason, can_end, *values = line
            self.seen[f"{engine} {reason}"] += 1
            # A table has forgotten the locks, and the transitions that can never be taken.
            is_forgettable = verdict == "locked" or verdict == "condition" and (
                spec.symbol(event) not in map(spec.symbol, spec.moves(states)))
            if not (is_forgettable and (engine, reason) == ("table", "unexpected")):
                self.assertEqual(reason, verdict, context)
            self.assertEqual(can_end, spec.can_end(states), context)
            self.assertIn(tuple(values), {each.values for each in states}, context)
