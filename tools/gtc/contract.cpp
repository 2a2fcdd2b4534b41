// gtc contract: say what a protocol needs of its variables, and what it leaves in them.
#include "backends/reports/reports.h"
#include "tools/gtc/job.h"

namespace gtc::tool {

Outcome run_contract(const SharedOptions& shared, const ContractOptions& options) {
  Job job(shared);
  if (notation_of(shared.spec) != Notation::gt)
    job.fail(Code::unsupported, "only a .gt spec has contracts");
  bool has_answered = false;
  job.run([&](const driver::Spec& spec) {
    const std::optional<Contract> contract =
        find_contract(*spec.as<driver::GlobalType>()->protocol, options.definition, job.budget(),
                      job.diagnostics());
    const auto show = shared.is_json() ? reports::contract_json : reports::contract_text;
    has_answered = contract && job.is_accepted() && job.print(show(*contract));
  });
  return has_answered && shared.is_json() ? Outcome::accepted : job.report();
}

}  // namespace gtc::tool
