"""Random specs with keys and collections: every engine against keys_reference.py.

KEYS_SEED chooses other specs, and KEYS_COUNT (default 100) scales how many each test takes.
"""
import itertools
import json
import os
import random

from harness import RandomTest, json_lines
from keys_reference import Formula, Run, holds
from keys_specs import KEY_VALUES, conversation, events_of, random_spec
from twins import c_parts, compile_header

SANITIZE = os.environ.get("SANITIZE", "").split()
FLAGS = ("-std=c++17 -O0 -Wall -Wextra -Wconversion -Wshadow -pedantic -Werror "
         "-DGT_CHECK_INVARIANTS").split()
ALLOW_FAULTS = ("--allow", "deadlock,stuck,undecided,unchecked")

# Reads "new", then "step TIME LABEL K J V" for each event, until "done". A value is "-" if it is
# absent, and otherwise starts with "i" for an int or "s" for a string.
DRIVER = r"""
#include <chrono>
#include <iostream>
#include <string>

std::string word() { std::string text; std::cin >> text; return text; }
gt::Value value(const std::string& text) {
  if (text[0] == 'i') return std::stoll(text.substr(1));
  return text[0] == 's' ? gt::Value(std::string_view(text).substr(1)) : gt::Value();
}
template <class Monitor>
auto misses(Monitor& monitor, std::chrono::milliseconds time, int)
    -> decltype(monitor.advance(time), true) { return !monitor.advance(time).missed.empty(); }
template <class Monitor>
bool misses(Monitor&, std::chrono::milliseconds, long) { return false; }

template <class Monitor>
void drive() {
  for (std::string command = word(); command == "new";) {
    Monitor monitor;
    for (int count = 0; (command = word()) == "step"; ++count) {
      const bool missed = misses(monitor, std::chrono::milliseconds(std::stoll(word())), 0);
      const std::string label = word(), k = word(), j = word(), v = word();
      const gt::Field fields[] = {{"k", value(k)}, {"j", value(j)}, {"v", value(v)}};
      gt::Event event{label, "p"};
      event.fields = fields;
      const bool is_allowed = monitor.allows(event);
      const gt::Verdict verdict = monitor.step(event);
      bool is_restored = true;
      if (count % 3 == 1) {
        const auto saved = monitor.save();
        monitor.reset();
        is_restored = monitor.restore(saved);
      }
      std::cout << (is_allowed == bool(verdict) && is_restored ? name(verdict.reason) : "wrong")
                << ',' << missed << ',' << monitor.can_end() << '\n';
    }
  }
}
"""


def records_of(text):
    return [json.loads(line) for line in text.splitlines()]


def outcome(finding):
    return finding.get("reason", finding["kind"])


def driver_word(value):
    return "-" if value is None else f"{'i' if isinstance(value, int) else 's'}{value}"


def copies(term, spec, fixed=()):
    """The text of a type without data, with a fork of optional copies in place of each `each`."""
    match term:
        case ("message", message):
            given = dict(fixed)
            fields = [f"{key} = {json.dumps(given[key])}" if key in given else key
                      for key in message.keys]
            return f"({message.label}({', '.join([*fields, 'v: int'])}) from p)"
        case ("each", key, body, _):
            # No event has the last value, so that some copy can always go on.
            values = KEY_VALUES[spec.key_types[key]]
            return "(" + " | ".join(f"({copies(body, spec, (*fixed, (key, value)))})?"
                                    for value in (*values, values[0] * 9)) + ")"
        case (kind, left, right):
            return f"({copies(left, spec, fixed)} {kind} {copies(right, spec, fixed)})"
        case (kind, body):
            return f"({copies(body, spec, fixed)}){kind}"
    return "end"


class RandomKeys(RandomTest):
    prefix = "KEYS"

    def setUp(self):
        super().setUp()
        self.chooser = random.Random(self.seed)

    def specs(self, purpose, share, **options):
        """With and without data and timers, in turn."""
        return [random_spec(seed, **{"has_data": i % 2 == 1, "has_timers": i % 4 >= 2, **options})
                for i, seed in enumerate(self.seeds(purpose, share))]

    def about(self, spec):
        return self.subTest("\n" + str(spec))

    def log_of(self, spec, count):
        """A log of several conversations, the verdict on each record, the lines of the events
        whose deadlines were missed, and the conversations that cannot end."""
        period = 10 ** 9 if spec.timers else 10 ** 6  # with timers, each follows the one before
        talks = [conversation(spec, self.chooser, number * 10 ** 6) for number in range(count)]
        log = sorted(((step.time, str(key), step) for key, (steps, _) in enumerate(talks)
                      for step in steps), key=lambda each: each[0] % period)
        lines = {time: line for line, (time, _, _) in enumerate(log, 1)}
        missed = [time for _, _, step in log for time in step.missed]
        missed += [time for _, run in talks for time in run.advance(max(lines, default=0))[1]]
        return ([{"conversation": key, "time": time} | step.event for time, key, step in log],
                [step.verdict for _, _, step in log], sorted(lines[time] for time in missed),
                {str(key) for key, (steps, run) in enumerate(talks)
                 if steps and not spec.can_end(run.states)})

    def judge(self, text, records, *args):
        done = self.gtc("monitor", self.write("spec.gt", text), "--verdicts", "--allow", "unused",
                        self.write("log", json_lines(*records)), "--time-format", "ms",
                        "--order", "given", *args, status=None)
        self.assertIn(done.returncode, (0, 1), done.stderr + done.stdout[-500:])
        return records_of(done.stdout)

    def assert_verdicts(self, findings, records, verdicts):
        found = [outcome(each) for each in findings
                 if outcome(each) not in ("deadline", "incomplete", "summary")]
        self.assertEqual(len(found), len(verdicts), findings[-3:])
        for line, (record, one, other) in enumerate(zip(records, found, verdicts), 1):
            self.assertEqual(one, other, [each for each in records[:line]
                                          if each["conversation"] == record["conversation"]])

    def test_monitor(self):
        for spec in self.specs("monitor", .4):
            records, verdicts, missed, incomplete = self.log_of(spec, 8)
            self.seen.update(verdicts + ["deadline"] * len(missed))
            with self.about(spec):
                findings = self.judge(str(spec), records)
                self.assert_verdicts(findings, records, verdicts)
                self.assertEqual(sorted(each["line"] for each in findings
                                        if outcome(each) == "deadline"), missed, records)
                self.assertEqual({each["conversation"] for each in findings
                                  if each["kind"] == "incomplete"}, incomplete, records)
        self.assert_mix("accepted", "condition", "locked", "unexpected", "unknown", "deadline")

    def test_each_is_a_fork_of_copies(self):
        for spec in self.specs("copies", .12, has_data=False, has_timers=False, is_small=True):
            spec.constraints = []
            records, _, _, _ = self.log_of(spec, 8)
            with self.about(spec):
                text = str(spec)
                forked = f"{text[:text.index('main = ')]}main = {copies(spec.main, spec)};"
                one, other = ([(outcome(each), each.get("line")) for each in findings]
                              for findings in (self.judge(text, records),
                                               self.judge(forked, records)))
                self.assertEqual(one, other, records)
                self.seen.update(kind for kind, _ in one)
        self.assert_mix("accepted", "unexpected", "incomplete")

    def test_checkpoints(self):
        for spec in self.specs("checkpoint", .12):
            records, verdicts, _, incomplete = self.log_of(spec, 4)
            cut = self.chooser.randint(1, len(records))
            with self.about(spec):
                findings = self.judge(str(spec), records[:cut], "--checkpoint", "saved", "--fresh")
                later = self.judge(str(spec), records, "--checkpoint", "saved")
                self.assert_verdicts(findings + later, records, verdicts)
                self.assertEqual({each["conversation"] for each in later
                                  if each["kind"] == "incomplete"}, incomplete, records)

    def test_simulate(self):
        for number, spec in enumerate(self.specs("simulate", .12, has_timers=False)):
            with self.about(spec):
                done = self.gtc("simulate", self.write("spec.gt", str(spec)), "--random", "4",
                                "--length", "6", "--seed", str(number))
                runs = {}
                for record in records_of(done.stdout):
                    run = runs.setdefault(record["conversation"], Run(spec))
                    if len(run.states) <= 30:
                        self.assertEqual(run.step(record), "accepted", done.stdout)
                        self.seen["keyed" if "k" in record else "keyless"] += 1
        self.assert_mix("keyed", "keyless")

    def breaks_invariant(self, spec, states):
        return any(not holds(spec.invariant, spec.scope(each)) for each in states)

    def has_short_fault(self, spec):
        """Whether a run of three events breaks the invariant, with at most two of everything."""
        level, events = {frozenset([spec.start()])}, events_of(spec, 2)
        for _ in range(3):
            level = {spec.step(states, event)[1] for states in sorted(level, key=len)[:10]
                     for event in events}
            level = {states for states in level if all(
                isinstance(value, int) or len(value) <= 2
                for each in states for value in each.values)}
            if any(self.breaks_invariant(spec, each) for each in level):
                return True
        return False

    def test_checks_and_witnesses(self):
        for spec in self.specs("check", .3, has_timers=False, is_small=True):
            if spec.variables:
                spec.invariant = Formula("size(s) + size(l) + size(t) + size(m) < 2",
                                         lambda scope: sum(len(scope[n]) for n in "sltm") < 2)
            self.write("witness.jsonl", "")
            with self.about(spec):
                report = self.check(str(spec), "--witness", "witness.jsonl", "--set-size", "2",
                                    "--max-effort", "1", status=None)
                code = next((each["code"] for each in report["diagnostics"]
                             if each["severity"] == "error"), "ok")
                self.seen[code] += 1
                self.assertIn(code, ("ok", "invariant", "nondeterministic", "deadlock", "stuck",
                                     "undecided"))
                run = Run(spec)
                for record in records_of(self.read("witness.jsonl")):
                    self.assertEqual(run.step(record), "accepted", self.read("witness.jsonl"))
                if code == "invariant":
                    self.assertTrue(self.breaks_invariant(spec, run.states))
                elif code in ("deadlock", "stuck"):
                    self.assertFalse(spec.can_end(run.states))
                elif code == "ok" and spec.invariant and report.get("up_to", 2) == 2:
                    self.assertFalse(self.has_short_fault(spec))
        self.assert_mix("ok", "invariant", "nondeterministic")

    def header(self, spec, engine, name):
        """Returns whether the engine takes the spec. Only a table refuses an ambiguous one."""
        more = ("--allow", "nondeterministic") * (engine == "lazy")
        done = compile_header(self, self.write("spec.gt", str(spec)), name, engine, "--set-size",
                              "1", "--max-effort", "1", *ALLOW_FAULTS, *more, status=None)
        if engine == "table" and any(f"error[{code}]" in done.stderr
                                     for code in ("nondeterministic", "undecided")):
            return False
        self.assertEqual(done.returncode, 0, f"{spec}{done.stderr}")
        return True

    def test_headers(self):
        names, script, runs = [], [], []
        cases = itertools.product(self.specs("header", .08, is_small=True), ("table", "lazy"))
        for number, (spec, engine) in enumerate(cases):
            if self.header(spec, engine, f"n{number}"):
                names.append(f"n{number}")
                talks = [conversation(spec, self.chooser)[0] for _ in range(10)]
                runs.append((spec, engine, talks))
                for steps in talks:
                    script.append("new")
                    script += [f"step {step.time} {step.event['label']} " + " ".join(
                        driver_word(step.event.get(name)) for name in "kjv") for step in steps]
                script.append("done")
        includes = "".join(f'#include "{name}.hpp"\n' for name in names)
        calls = "".join(f"drive<{name}::Monitor>();\n" for name in names)
        source = self.write("main.cpp", f"{includes}{DRIVER}int main() {{\n{calls}}}\n")
        compiler = os.environ["COMPILERS"].split(":")[0]
        self.run_program(compiler, *FLAGS, *SANITIZE, source, "-o", "a", *c_parts(self, compiler))
        output = iter(self.run_program("./a", stdin="\n".join(script)).stdout.split())
        for spec, engine, talks in runs:
            answers = [list(itertools.islice(output, len(steps))) for steps in talks]
            with self.about(spec):
                for steps, lines in zip(talks, answers):
                    self.assert_run(engine, steps, lines)
        self.assert_mix("table accepted", "table unexpected", "lazy accepted", "lazy unexpected")

    def assert_run(self, engine, steps, lines):
        for step, line in zip(steps, lines, strict=True):
            reason, missed, can_end = line.split(",")
            self.seen[f"{engine} {reason}"] += 1
            # A table has forgotten the locks, and the transitions that can never be taken.
            if (engine, reason) == ("table", "unexpected") and step.verdict in ("locked",
                                                                                "condition"):
                reason = step.verdict
            self.assertEqual((reason, missed == "1", can_end == "1"),
                             (step.verdict, bool(step.missed), step.can_end),
                             (engine, [(each.time, each.event) for each in steps], lines))
