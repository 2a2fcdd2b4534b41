#include "compiler/checks/fault.h"

#include "compiler/branches/describe.h"
#include "compiler/model/expression_text.h"

namespace gtc {
namespace {

/// Replays the run with a monitor's arithmetic, and adds a note to the error if overflow or
/// rounding makes that differ from the solver's exact numbers.
void check_replay(const Conditions& conditions, Fault& fault, const Run& run) {
  Values values = to_values(run.start);
  bool is_exact = initialize(conditions.protocol, values);
  for (const Run::Step& step : run.steps) {
    const Values parts = to_values(step.parts);
    is_exact = is_exact && Program(conditions.protocol, parts)
                                   .act(index(conditions.label(step.edge.label).action), values) ==
                               gt::detail::ActionResult::done;
  }
  if (is_exact && values == to_values(run.end)) return;
  add_note(fault.error,
           "the checks use exact numbers, and a monitor's 64 bits do not follow this run exactly");
}

}  // namespace

Fault fault_after(Conditions& conditions, Code code, const Run& run) {
  Fault fault{{.code = code, .inputs = describe_inputs(conditions.protocol, to_values(run.start))}};
  fault.counterexample = {run.start, {}};
  for (const Run::Step& step : run.steps) {
    const Sample event{conditions.label(step.edge.label).symbol, step.parts};
    fault.trace.push_back(step.edge.label);
    fault.error.run.push_back(conditions.examples.describe(
        event, conditions.system.name_of(conditions.label(step.edge.label))));
    fault.counterexample->events.push_back(event);
  }
  fault.error.trace = describe_trace(conditions.system, fault.trace);
  if (!run.is_shortest) add_note(fault.error, "there may be a shorter trace");
  check_replay(conditions, fault, run);
  return fault;
}

}  // namespace gtc
