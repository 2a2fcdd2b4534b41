#include <utility>

#include "api/node.h"
#include "compiler/driver/check.h"
#include "compiler/support/render.h"

namespace gtc {
namespace {

/// Throws Error unless it can be read.
std::shared_ptr<const Composition> well_formed(Composition composition) {
  Sources sources;
  Diagnostics diagnostics;
  if (!read_composition(composition, sources, diagnostics))
    throw Error(report_of(diagnostics, sources));
  return std::make_shared<const Composition>(std::move(composition));
}

Report check_composition(const Composition& composition, bool are_parts_checked) {
  Sources sources;
  Diagnostics diagnostics;
  Composed composed = read_composition(composition, sources, diagnostics).value();
  // The text may be a stranger's, and must not waive what its receiver relies on.
  for (const Code code : {Code::deadlock, Code::stuck, Code::assertion, Code::undecided})
    diagnostics.forbid(code);
  if (are_parts_checked && meets_obligation(composed, {}, diagnostics)) return {true, true, {}, ""};
  driver::check({driver::GlobalType{std::make_shared<Protocol>(std::move(composed.protocol))}}, {},
                diagnostics);
  return report_of(diagnostics, sources);
}

}  // namespace

Report report_of(const Diagnostics& diagnostics, const Sources& sources) {
  Report report{diagnostics.outcome() == Outcome::accepted, false, {}, ""};
  for (const Diagnostic& each : diagnostics.sorted()) {
    report.findings.push_back(
        {std::string(name(each.code)), diagnostics.is_error(each), each.message,
         each.marks.empty() ? "" : sources.place(each.marks.front().span),
         each.trace.value_or(std::vector<std::string>()), each.run, each.inputs});
  }
  llvm::raw_string_ostream out(report.text);
  render(diagnostics, sources, out);
  return report;
}

Error::Error(Report report)
    : std::runtime_error(report.text), report_(std::make_shared<const Report>(std::move(report))) {}

Spec::Spec(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

Spec Spec::load(std::string text, std::string name) {
  return Spec(std::make_shared<const Node>(
      well_formed({.name = std::move(name), .text = std::move(text)})));
}

Spec Spec::sequence(const Spec& first, const Spec& second) {
  return Spec(std::make_shared<const Node>(
      well_formed({Term::Kind::sequence, first.node_->composition, second.node_->composition}),
      first, second));
}

Spec Spec::choice(const Spec& first, const Spec& second) {
  return Spec(std::make_shared<const Node>(
      well_formed({Term::Kind::choice, first.node_->composition, second.node_->composition})));
}

Spec Spec::parallel(const Spec& first, const Spec& second) {
  return Spec(std::make_shared<const Node>(
      well_formed({Term::Kind::fork, first.node_->composition, second.node_->composition})));
}

const Report& Spec::check() const {
  std::call_once(node_->is_checked, [&] {
    node_->report = check_composition(
        *node_->composition, node_->first && node_->first->check() && node_->second->check());
  });
  return node_->report;
}

}  // namespace gtc
