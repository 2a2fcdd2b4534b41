#include "backends/reports/reports.h"
#include "compiler/support/text.h"

namespace gtc::reports {

std::string contract_text(const Contract& contract) {
  const auto line = [](const char* title, const auto& outcome) {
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

std::string contract_json(const Contract& contract) {
  return json_line([&](llvm::json::OStream& json) {
    const auto write = [&](const auto& outcome) {
      json.attribute("postcondition", outcome.condition);
      json.attribute("exact", outcome.is_exact);
    };
    json.attribute("definition", contract.definition);
    json.attribute("precondition", contract.precondition);
    write(contract.postcondition);
    if (contract.from_start)
      json.attributeObject("from_start", [&] { write(*contract.from_start); });
  });
}

}  // namespace gtc::reports
