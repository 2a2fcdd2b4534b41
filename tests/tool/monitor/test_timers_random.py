"""Random specs with data and timers: the checks, the monitor, `simulate` and both engines against
timer_reference.py. TIMERS_SEED and TIMERS_COUNT work as in test_data_random.py.
"""
import itertools
import os

from data_reference import Event
from harness import json_lines
from test_data_random import CODES, FLAGS, SANITIZE, DataTest, records_of
from timer_reference import Run, TimedGenerator, timed_conversation
from twins import c_parts

WITHHELD = "timeout not armed", "deadline not armed", "deadline not met"

# Reads "new X Y ON WHO" and "step TIME LABEL FROM TO FIELD VALUE" until "done".
DRIVER = r"""
std::string word() { std::string text; std::cin >> text; return text == "-" ? "" : text; }
struct Given { std::int64_t x, y; bool on; std::string who; };
template <class Value> void show(const Value&) {}

template <class Make, class Show>
void drive(Make make, Show) {
  for (std::string command = word(); command == "new";) {
    const Given given{std::stoll(word()), std::stoll(word()), word() == "1", word()};
    auto monitor = make(given);
    while ((command = word()) == "step") {
      const auto fired = monitor.advance(std::chrono::milliseconds(std::stoll(word())));
      const std::string label = word(), from = word(), to = word(), key = word(), text = word();
      const gt::Field field{key, key == "n"   ? gt::Value(std::stoll(text))
                                 : key == "f" ? gt::Value(text == "1") : gt::Value(text)};
      gt::Event event{label, from, to};
      event.fields = {&field, key.empty() ? 0u : 1u};
      const bool is_accepted = monitor.step(event);
      const auto saved = monitor.save();
      monitor = make(given);
      if (!monitor.restore(saved)) std::cout << "not restored";
      std::cout << std::boolalpha << "[\"";
      for (const auto timeout : fired) std::cout << name(timeout);
      std::cout << "\"," << !fired.missed.empty() << ',' << is_accepted << ',' << monitor.can_end()
                << "]\n";
    }
  }
}
"""


class RandomTimers(DataTest):
    prefix = "TIMERS"

    def specs(self, purpose, share, is_unbounded=False, has_invariants=True):
        return [TimedGenerator(seed, is_unbounded).spec(has_invariants)
                for seed in self.seeds(purpose, share)]

    def test_verdicts(self):
        cases = self.specs("check", .5, has_invariants=False)
        for spec, report in zip(cases, self.reports(cases)):
            with self.about(spec):
                self.assert_verdict(spec, report, CODES)
        self.assert_mix("ok", "deadlock", "nondeterministic")

    def assert_monitor(self, spec, key, *options):
        talks = [timed_conversation(spec, self.chooser, self.seen) for _ in range(15)]
        # One that the monitor gives up on is not judged to its end.
        talks = [each for each in talks if each[1][-1].verdict != "overflow"]
        log, missed = [], []
        end = max((steps[-1].time for _, steps, _ in talks), default=0)
        for number, (start, steps, run) in enumerate(talks):
            inputs = {name: spec.scope(start.values)[name] for name in spec.inputs}
            log += [({key: str(number), "time": each.time // 1000} | each.event.record() | inputs,
                     each.verdict) for each in steps]
            count = sum(len(each.missed) for each in steps) + len(run.advance(end)[1])
            missed += [str(number)] * count
        log.sort(key=lambda each: each[0]["time"])
        findings = self.monitor(str(spec), json_lines(*(record for record, _ in log)),
                                "--verdicts", *options, status=None)
        outcomes = [(each.get("reason", each["kind"]), each) for each in findings]
        self.assertEqual([outcome for outcome, _ in outcomes
                          if outcome not in ("deadline", "timeout", "incomplete", "summary")],
                         [verdict for _, verdict in log], log)
        self.assertCountEqual([each.get("each", each["conversation"]) for outcome, each in outcomes
                               if outcome == "deadline"], missed, log)

    def test_monitor(self):
        for spec in self.runnable("monitor", .3):
            with self.about(spec):
                self.assert_monitor(spec, "conversation")
                if not spec.inputs:
                    self.assert_monitor(spec, "id", "--each", "id")
        self.assert_mix("accepted", "fired", "missed", *WITHHELD)

    def test_simulate(self):
        for number, spec in enumerate(self.runnable("simulate", .12)):
            with self.about(spec):
                done = self.gtc("simulate", self.write("spec.gt", str(spec)), "--random", "5",
                                "--length", "6", "--seed", str(number))
                for _, records in itertools.groupby(records_of(done.stdout),
                                                    lambda each: each["conversation"]):
                    records = list(records)
                    run = Run(spec, spec.start(records[0]), self.seen)
                    for record in records:
                        if "label" in record and len(run.states) <= 30:
                            _, missed = run.advance(round(record.get("time", 0) * 1000))
                            self.assertEqual((missed, run.step(Event.of(record))),
                                             ([], "accepted"), records)
        self.assert_mix("timeout not armed", "deadline not armed")

    def test_headers(self):
        includes, statements, script, runs = "", "", [], []
        cases = itertools.product(self.runnable("header", .08), ("table", "lazy"))
        for number, (spec, engine) in enumerate(cases):
            if statement := self.header(spec, engine, f"n{number}"):
                includes += f'#include "n{number}.hpp"\n'
                statements += statement
                talks = [timed_conversation(spec, self.chooser, self.seen) for _ in range(30)]
                runs.append((spec, engine, [steps for _, steps, _ in talks]))
                for start, steps, _ in talks:
                    given = {"x": 0, "y": 0, "on": 0, "who": ""} | spec.scope(start.values)
                    script += ["new", *given.values()]
                    script += [part for each in steps for part in ("step", each.time, *each.event)]
                script.append("done")
        stdin = " ".join(f"{each:d}" if isinstance(each, int) else each or "-" for each in script)
        source = self.write("main.cpp", f"#include <iostream>\n#include <string>\n{includes}"
                                        f"{DRIVER}int main() {{\n{statements}}}\n")
        compiler = os.environ["COMPILERS"].split(":")[0]
        self.run_program(compiler, *FLAGS, *SANITIZE, source, "-o", "a", *c_parts(self, compiler))
        output = iter(records_of(self.run_program("./a", stdin=stdin).stdout))
        for spec, engine, talks in runs:
            answers = [list(itertools.islice(output, len(steps))) for steps in talks]
            self.seen[engine] += 1
            with self.about(spec):
                for steps, lines in zip(talks, answers):
                    self.assertEqual(lines, [["".join(each.fired), bool(each.missed),
                                              each.verdict == "accepted", each.can_end]
                                             for each in steps], (engine, steps))
        self.assert_mix("table", "lazy", "fired", "missed", *WITHHELD)
