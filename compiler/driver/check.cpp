#include "compiler/driver/check.h"

#include "compiler/driver/bspl.h"
#include "compiler/driver/global_type.h"
#include "compiler/driver/net.h"
#include "compiler/driver/view.h"

namespace gtc::driver {

std::optional<Counterexample> CheckResult::counterexample() const {
  if (const auto* fault = found<Fault>()) return fault->counterexample;
  if (!has_faulty_run()) return std::nullopt;
  const auto* conflict = found<Conflict>();
  Counterexample run;
  for (const LabelId label : conflict != nullptr ? conflict->trace : found<Deadlock>()->trace)
    run.events.push_back({symbol_of(label)});
  if (conflict != nullptr) run.events.push_back({symbol_of(conflict->label)});
  return run;
}

CheckResult check(const Spec& spec, const Budget& budget, Diagnostics& diagnostics) {
  CheckResult result;
  try {
    if (const auto* type = spec.as<GlobalType>()) {
      check_global_type(*type, result, budget, diagnostics);
    } else if (const auto* net = spec.as<PetriNet>()) {
      check_net(*net, result, budget, diagnostics);
    } else {
      bspl::check(std::get<bspl::InformationProtocol>(spec.model), result, budget, diagnostics);
    }
  } catch (const TooLarge& limit) {
    diagnostics.report(limit.at(spec.span()));
  } catch (const Failure& failure) {
    diagnostics.report(failure.diagnostic());
  }
  return result;
}

void add_dfa(CheckResult& result, std::string_view role, const Budget& budget,
             Diagnostics& diagnostics) {
  if (result.information) {
    if (diagnostics.outcome() != Outcome::over_limit) bspl::add_order_dfa(result, role, budget);
  } else if (!role.empty() && !diagnostics.stopped()) {
    narrow_to_view(result, role, budget, diagnostics);
  }
}

}  // namespace gtc::driver
