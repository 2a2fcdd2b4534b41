#include "compiler/printer/bindings.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

#include "compiler/model/structure.h"
#include "compiler/support/diagnostic.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

using VariableSet = std::set<VariableId>;

VariableSet variables_among(const Expressions& expressions, const std::set<ExprId>& leaves) {
  VariableSet found;
  for (const ExprId leaf : leaves) {
    if (expressions[leaf].op == Op::variable)
      found.insert(id_at<VariableId>(expressions[leaf].number));
  }
  return found;
}

/// The variables that exactly one `let` term sets, and that no invariant reads.
VariableSet bound_once(const Protocol& protocol, const IdVector<TermId, bool>& reached) {
  std::map<VariableId, std::size_t> counts;
  for (const TermId id : protocol.terms.ids()) {
    if (!reached[id] || protocol.terms[id].kind != Term::Kind::let) continue;
    for (const Assignment& each : protocol.expressions[protocol.terms[id].action].assignments)
      ++counts[each.variable];
  }
  const std::set<ExprId> claimed =
      protocol.expressions.leaves(all_of(protocol, protocol.invariants));
  VariableSet once;
  for (const auto& [id, count] : counts) {
    if (count == 1 && !claimed.contains(protocol.expression_of(id))) once.insert(id);
  }
  return once;
}

/// The `locals` that a term uses outside their `let`, given those of its parts.
VariableSet free_in(const Protocol& protocol, TermId id, const VariableSet& locals,
                    const IdVector<TermId, VariableSet>& free) {
  const Term& term = protocol.terms[id];
  VariableSet found;
  for (const TermId part : parts(protocol, id)) found.insert(free[part].begin(), free[part].end());
  const Expressions& expressions = protocol.expressions;
  if (term.kind == Term::Kind::let) {
    std::set<ExprId> read;
    for (const auto [variable, value] : expressions[term.action].assignments) {
      found.erase(variable);
      expressions.add_leaves(value, read);
    }
    found.merge(variables_among(expressions, read));
  } else {
    found.merge(variables_of(expressions, term.action));
  }
  std::erase_if(found, [&](VariableId each) { return !locals.contains(each); });
  return found;
}

IdVector<TermId, VariableSet> free_locals(const Protocol& protocol, const VariableSet& locals) {
  IdVector<TermId, VariableSet> free(protocol.terms.size());
  if (locals.empty()) return free;
  const std::vector<std::uint32_t> order = successors_first(part_graph(protocol));
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const std::uint32_t number : order) {
      const auto id = id_at<TermId>(number);
      VariableSet found = free_in(protocol, id, locals, free);
      has_grown |= found != free[id];
      free[id] = std::move(found);
    }
  }
  return free;
}

/// Moves what the `let` terms before the first event give to other variables than `locals` into
/// their initial values.
void fold_first_lets(Protocol& protocol, const IdVector<TermId, bool>& reached,
                     const VariableSet& locals) {
  IdVector<TermId, std::size_t> uses(protocol.terms.size());
  for (const TermId id : protocol.terms.ids()) {
    for (const TermId part : parts(protocol, id)) uses[part] += reached[id] ? 1U : 0U;
  }
  for (TermId id = protocol.main; uses[id] <= 1; id = parts(protocol, id).front()) {
    Term& term = protocol.terms[id];
    if (term.kind == Term::Kind::reference || term.kind == Term::Kind::sequence) continue;
    if (term.kind != Term::Kind::let) break;
    Assignments kept;
    for (const Assignment& each : protocol.expressions[term.action].assignments) {
      if (locals.contains(each.variable) || protocol.expressions[each.value].op != Op::literal) {
        kept.push_back(each);
      } else {
        protocol.variables[each.variable].initial = each.value;
      }
    }
    term.action = protocol.expressions.action(ExprId::yes, std::move(kept));
  }
}

void refuse_other_lets(const Protocol& protocol, const Term& let, const VariableSet& locals) {
  for (const Assignment& each : protocol.expressions[let.action].assignments) {
    if (locals.contains(each.variable)) continue;
    throw Failure(Code::unsupported,
                  concat(".gt cannot set ", protocol.variables[each.variable].name,
                         " here, where no message comes just before"),
                  {{let.span}}, "put a message before this");
  }
}

}  // namespace

VariableSet variables_of(const Expressions& expressions, ActionId action) {
  VariableSet found = variables_among(expressions, expressions.leaves(action));
  for (const Assignment& each : expressions[action].assignments) found.insert(each.variable);
  return found;
}

LetBindings bind_locals(Protocol& protocol, const IdVector<TermId, bool>& reached) {
  LetBindings bindings{bound_once(protocol, reached), {}};
  const VariableSet escaping = free_locals(protocol, bindings.locals)[protocol.main];
  std::erase_if(bindings.locals, [&](VariableId each) { return escaping.contains(each); });
  fold_first_lets(protocol, reached, bindings.locals);
  for (const TermId id : protocol.terms.ids()) {
    if (reached[id] && protocol.terms[id].kind == Term::Kind::let)
      refuse_other_lets(protocol, protocol.terms[id], bindings.locals);
  }
  const IdVector<TermId, VariableSet> free = free_locals(protocol, bindings.locals);
  for (const Definition& each : protocol.definitions) bindings.parameters.add(free[each.body]);
  return bindings;
}

}  // namespace gtc
