// gtc contract: say what a protocol needs of its variables, and what it leaves in them.
#include "compiler/driver/contract.h"

#include "compiler/support/text.h"
#include "monitor/report/json_line.h"
#include "tools/gtc/job.h"

namespace gtc::tool {
namespace {

std::string as_text(const Contract& contract) {
  const auto line = [](const char* title, const Contract::Outcome& outcome) {
    return concat(title, ": ", printable(outcome.condition), "\n",
                  outcome.is_exact
                      ? ""
                      : "  note: this is an approximation, as a loop or a hard condition leaves no "
                        "exact one: every end meets it, and perhaps other values too\n");
  };
  return concat("precondition: ", printable(contract.precondition), "\n",
                line("postcondition", contract.postcondition),
                contract.from_start ? line("from the declared start", *contract.from_start) : "");
}

std::string as_json(const Contract& contract) {
  std::string text;
  llvm::raw_string_ostream out(text);
  monitor::write_json_line(out, [&](llvm::json::OStream& json) {
    json.attribute("definition", contract.definition);
    json.attribute("precondition", contract.precondition);
    json.attribute("postcondition", contract.postcondition.condition);
    json.attribute("exact", contract.postcondition.is_exact);
    if (!contract.from_start) return;
    json.attributeObject("from_start", [&] {
      json.attribute("postcondition", contract.from_start->condition);
      json.attribute("exact", contract.from_start->is_exact);
    });
  });
  return text;
}

}  // namespace

Outcome run_contract(const SharedOptions& shared, const std::string& spec,
                     const std::string& definition) {
  Job job(shared, spec);
  if (notation_of(spec) != Notation::gt)
    job.fail(Code::unsupported, "only a .gt spec has contracts");
  bool has_answered = false;
  job.run([&](const driver::Spec& loaded) {
    const std::optional<Contract> contract = find_contract(
        *loaded.as<driver::GlobalType>()->protocol, definition, job.budget(), job.diagnostics());
    has_answered =
        contract && job.is_accepted() &&
        job.write(standard_stream, shared.is_json() ? as_json(*contract) : as_text(*contract));
  });
  return has_answered && shared.is_json() ? Outcome::accepted : job.report();
}

}  // namespace gtc::tool
