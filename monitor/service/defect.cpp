#include "monitor/service/defect.h"

#include <set>

#include "compiler/model/structure.h"
#include "compiler/support/text.h"
#include "monitor/bspl/emission_generator.h"
#include "monitor/simulate/log_writer.h"
#include "monitor/simulate/sampler.h"
#include "monitor/simulate/simulator.h"

namespace gtc::monitor {
namespace {

/// The times of the run's events, up to the first that no clock lets happen. The checks ignore
/// deadlines, so this also gives the events the values that only a deadline reads.
std::vector<Duration> times_of(const Vocabulary& vocabulary, Counterexample& run,
                               const Budget& budget) {
  const MonitorProgram program(
      std::make_unique<driver::LazyType>(
          driver::LazyType{vocabulary, {vocabulary.protocol(), vocabulary.alphabet(), budget}}),
      nullptr, budget);
  LazyDfa dfa(program);
  const Simulator simulator(dfa);
  Sampler sampler(dfa, budget, /*seed=*/1);
  TimedState timed = simulator.start(run.start);
  std::vector<Duration> times;
  // If conditions read the time, the run says when each of its events happens.
  const std::optional<PartId> now = reads_now(vocabulary.protocol())
                                        ? vocabulary.protocol().expressions.clock_part(Op::now)
                                        : std::nullopt;
  // One wait may fire several timeouts.
  for (std::size_t fired = 0; Sample & event : run.events) {
    if (event.parts.empty())
      event = sampler.allowed(timed.state, event.symbol, timed.now()).value_or(event);
    const bool is_timeout = dfa.program().timer_of(event.symbol).has_value();
    if (now && !is_timeout) {
      const auto wanted = std::chrono::round<Duration>(
          std::chrono::duration<double>(std::get<double>(event.parts[index(*now)])));
      SimulatedStep waited = simulator.wait(timed, std::max(wanted - timed.now(), Duration()));
      if (waited.reason != gt::Reason::accepted) break;
      timed = std::move(waited.after);
    }
    if (!is_timeout || fired == 0) {
      SimulatedStep result = simulator.take(timed, event);
      if (result.reason != gt::Reason::accepted) break;
      timed = std::move(result.after);
      fired = result.fired.size();
    }
    if (is_timeout) --fired;
    times.push_back(timed.now());
  }
  return times;
}

WitnessLog log_of_run(const Vocabulary& vocabulary, const Counterexample& run,
                      const Budget& budget) {
  const Protocol& protocol = vocabulary.protocol();
  std::set<MessageId> matched;
  for (const Sample& event : run.events) {
    const std::vector<MessageId>& own = vocabulary.alphabet().symbols[event.symbol].messages;
    matched.insert(own.begin(), own.end());
  }
  check_loggable(protocol, [&](MessageId id) { return matched.contains(id); });
  const Examples examples(protocol, vocabulary.alphabet());
  const bool has_times = is_timed(protocol);
  Counterexample completed = run;
  const std::vector<Duration> times = has_times ? times_of(vocabulary, completed, budget)
                                                : std::vector<Duration>(run.events.size());

  WitnessLog log{"", times.size() == run.events.size()};
  llvm::raw_string_ostream out(log.text);
  LogWriter writer(protocol, run.start, "", out);
  for (std::size_t i = 0; i < times.size(); ++i) {
    const auto& [symbol, parts] = completed.events[i];
    if (examples.has(symbol))
      writer.write(examples.event(symbol, parts),
                   has_times ? std::optional(times[i]) : std::nullopt);
  }
  writer.finish();
  return log;
}

Chart ending_in_error(Chart chart, const Diagnostic& error) {
  chart.verdict = concat(name(error.code), ": ", error.message);
  if (!error.cycle.empty())
    chart.verdict +=
        concat("; the last ", counted(error.cycle.size(), "event"), " can repeat for ever");
  return chart;
}

}  // namespace

std::optional<WitnessLog> log_of_defect(const driver::CheckResult& result, const Budget& budget) {
  if (const auto& checked = result.information; checked && checked->verdicts.witness)
    return WitnessLog{bspl::witness_log(*checked, *checked->verdicts.witness)};
  const std::optional<Counterexample> run = result.counterexample();
  if (!run) return std::nullopt;
  return log_of_run(*result.vocabulary, *run, budget);
}

std::optional<Chart> chart_of_defect(const driver::CheckResult& result,
                                     const Diagnostics& diagnostics) {
  if (const auto& checked = result.information; checked && checked->verdicts.witness) {
    const bspl::Witness& witness = *checked->verdicts.witness;
    const std::string log = bspl::witness_log(*checked, witness);
    return ending_in_error(chart_of_log(checked->protocol.name, log), witness.error);
  }
  const std::optional<Counterexample> run = result.counterexample();
  if (!run) return std::nullopt;
  const auto* fault = result.found<Fault>();
  return ending_in_error(chart_of(result, *run),
                         fault != nullptr ? fault->error : diagnostics.sorted().front());
}

}  // namespace gtc::monitor
