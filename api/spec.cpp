// gtc::Spec: loading, composing and checking.
#include <utility>

#include "api/shared_program.h"
#include "compiler/driver/check.h"
#include "compiler/support/render.h"

namespace gtc {
namespace {

bool is_in_gt(const Composition& composition) {
  return composition.kind || notation_of(composition.name) == Notation::gt;
}

Report check_composition(const Composition& composition, bool are_parts_checked) {
  Sources sources;
  Diagnostics diagnostics;
  std::optional<Composed> sequence;
  if (are_parts_checked) sequence = read_composition(composition, sources, diagnostics);
  const driver::Spec spec =
      sequence ? driver::Spec{driver::GlobalType{std::make_shared<Protocol>(sequence->protocol)}}
               : *read_spec(composition, sources, diagnostics);
  // The text may come from another party, and must not waive what its receiver relies on.
  for (const Code code : {Code::deadlock, Code::stuck, Code::assertion, Code::undecided})
    diagnostics.forbid(code);
  if (sequence && meets_obligation(std::move(*sequence), {}, diagnostics))
    return {true, true, {}, ""};
  driver::check(spec, {}, diagnostics);
  return report_of(diagnostics, sources);
}

}  // namespace

std::shared_ptr<const driver::Spec> read_spec(const Composition& composition, Sources& sources,
                                              Diagnostics& diagnostics) {
  std::shared_ptr<const driver::Spec> spec;
  if (composition.kind && !(is_in_gt(*composition.first) && is_in_gt(*composition.second))) {
    diagnostics.report({.code = Code::unsupported,
                        .message = "only protocols in gtc's own language can be composed"});
  } else if (notation_of(composition.name) == Notation::bspl) {
    diagnostics.report(
        {.code = Code::unsupported, .message = "the library cannot load BSPL or Splee"});
  } else if (!is_in_gt(composition)) {
    spec = driver::load(sources, sources.add(SourceFile(composition.name, composition.text)),
                        {.files = nullptr}, diagnostics);
  } else if (std::optional<Composed> read = read_composition(composition, sources, diagnostics)) {
    spec = std::make_shared<driver::Spec>(
        driver::Spec{driver::GlobalType{std::make_shared<Protocol>(std::move(read->protocol))}});
  }
  if (!spec) throw Error(report_of(diagnostics, sources));
  return spec;
}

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

/// Throws Error unless the texts are well formed.
Spec::Node::Node(Composition texts, std::optional<Spec> before, std::optional<Spec> after)
    : composition(std::make_shared<const Composition>(std::move(texts))),
      first(std::move(before)),
      second(std::move(after)) {
  Sources sources;
  Diagnostics diagnostics;
  read_spec(*composition, sources, diagnostics);
}

Spec::Spec(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

Spec Spec::load(std::string text, std::string name) {
  return Spec(
      std::make_shared<Node>(Composition{.name = std::move(name), .text = std::move(text)}));
}

Spec Spec::sequence(const Spec& first, const Spec& second) {
  return Spec(std::make_shared<Node>(
      Composition{Term::Kind::sequence, first.node_->composition, second.node_->composition}, first,
      second));
}

Spec Spec::choice(const Spec& first, const Spec& second) {
  return Spec(std::make_shared<Node>(
      Composition{Term::Kind::choice, first.node_->composition, second.node_->composition}));
}

Spec Spec::parallel(const Spec& first, const Spec& second) {
  return Spec(std::make_shared<Node>(
      Composition{Term::Kind::fork, first.node_->composition, second.node_->composition}));
}

const Report& Spec::check() const {
  std::call_once(node_->is_checked, [&] {
    node_->report = check_composition(
        *node_->composition, node_->first && node_->first->check() && node_->second->check());
  });
  return node_->report;
}

}  // namespace gtc
