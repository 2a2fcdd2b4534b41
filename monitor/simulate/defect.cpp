#include "monitor/simulate/defect.h"

#include "compiler/support/text.h"
#include "monitor/bspl/emission_generator.h"
#include "monitor/simulate/log_chart.h"

namespace gtc::monitor {
namespace {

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
  return witness_log(*result.vocabulary, *run, budget);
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
