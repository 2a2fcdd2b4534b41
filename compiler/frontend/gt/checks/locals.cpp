#include "compiler/frontend/gt/checks/locals.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SparseBitVector.h>

#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

using Lets = llvm::SparseBitVector<>;

void report_twice(const Protocol& protocol, TermId let, const char* how, const char* help,
                  std::vector<Mark> marks, Diagnostics& diagnostics) {
  if (const Term& each = protocol.terms[let]; each.kind == Term::Kind::each) {
    marks.insert(marks.begin(), {each.span});
    diagnostics.report(
        Code::invalid,
        concat("this `each ", protocol.keys[each.key].name, "` can be running twice ", how,
               ", but has room for one branch for each value"),
        std::move(marks), "put the fork inside the `each`, as in `each k { A | B }`");
    return;
  }
  const Action& action = protocol.expressions[protocol.terms[let].action];
  const Variable& variable = protocol.variables[action.assignments.front().variable];
  marks.insert(marks.begin(), {variable.span});
  diagnostics.report(Code::invalid,
                     concat("the `let` of ", variable.name, " can be running twice ", how,
                            ", but has room for one value"),
                     std::move(marks), help);
}

}  // namespace

void check_locals(const Protocol& protocol, Diagnostics& diagnostics) {
  const auto has_storage = [](const Term& term) {
    return term.kind == Term::Kind::let || term.kind == Term::Kind::each;
  };
  if (llvm::none_of(protocol.terms, has_storage)) return;
  const IdVector<TermId, bool> reached = reached_terms(protocol);
  const IdVector<TermId, bool> unbounded = unbounded_terms(protocol);
  const Digraph graph = part_graph(protocol);
  const std::vector<std::uint32_t> component = components(graph);

  // `inside` has the `let` and `each` terms that a strongly connected component reaches, as indices
  // into `lets`.
  std::vector<TermId> lets;
  std::vector<Lets> inside(graph.size());
  for (const std::uint32_t number : successors_first(graph)) {
    const auto id = id_at<TermId>(number);
    if (!reached[id]) continue;
    for (const std::uint32_t part : graph[number])
      inside[component[number]] |= inside[component[part]];
    if (!has_storage(protocol.terms[id])) continue;
    if (unbounded[id]) {
      report_twice(protocol, id, "through recursion",
                   "close the `let` before the recursive call, or make that a tail call", {},
                   diagnostics);
      continue;
    }
    inside[component[number]].set(static_cast<unsigned>(lets.size()));
    lets.push_back(id);
  }

  for (const TermId id : protocol.terms.ids()) {
    const Term& fork = protocol.terms[id];
    if (!reached[id] || fork.kind != Term::Kind::fork) continue;
    Lets seen;
    for (const TermId branch : fork.operands) {
      const Lets& own = inside[component[index(branch)]];
      if (own.intersects(seen)) {
        report_twice(protocol, lets[static_cast<std::size_t>((own & seen).find_first())],
                     "in a fork",
                     "give its definition a parameter, as in `Part(const i)`: each instance has "
                     "variables of its own",
                     {{fork.span, "two of these branches reach it"}}, diagnostics);
        break;
      }
      seen |= own;
    }
  }
}

}  // namespace gtc::gt_frontend
