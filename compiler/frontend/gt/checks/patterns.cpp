#include "compiler/frontend/gt/checks/patterns.h"

#include "compiler/model/structure.h"

namespace gtc::gt_frontend {

void check_patterns(const Protocol& protocol, Diagnostics& diagnostics) {
  const std::vector<TermId> patterns = patterns_of(protocol);
  if (patterns.empty()) return;
  const IdVector<TermId, bool> empty = empty_terms(protocol);
  const IdVector<TermId, bool> reached = reached_terms(protocol, patterns);
  for (const TermId pattern : patterns) {
    if (!empty[pattern] || protocol.terms[pattern].kind == Term::Kind::each) continue;
    diagnostics.report(
        Code::invalid, "this type may take no event, so every trace contains it",
        {{protocol.terms[pattern].span}},
        "make at least one message necessary; for a condition alone, write an `invariant`");
  }
  for (const TermId id : protocol.terms.ids()) {
    const Term& term = protocol.terms[id];
    if (reached[id] && term.kind == Term::Kind::let) {
      diagnostics.report(Code::invalid,
                         "the type of a `never` only watches, and cannot have a `let`",
                         {{term.span}}, "keep the value in a `var` of the protocol");
    } else if (reached[id] && term.kind == Term::Kind::each) {
      diagnostics.report(
          Code::invalid, "the type of a `never` only watches, and cannot have an `each`",
          {{term.span}},
          "keep the keys in a set or a map of the protocol, and write an `invariant`");
    }
  }
}

}  // namespace gtc::gt_frontend
