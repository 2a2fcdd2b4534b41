#include "monitor/service/defect.h"

#include <set>

#include "compiler/model/structure.h"
#include "compiler/support/text.h"
#include "monitor/bspl/emission_generator.h"
#include "monitor/simulate/log_writer.h"
#include "monitor/simulate/schedule.h"

namespace gtc::monitor {
namespace {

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
  const std::vector<Duration> times = has_times ? schedule_run(vocabulary, completed, budget)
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
