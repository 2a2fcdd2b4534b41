#include "compiler/model/structure.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cassert>

#include "compiler/model/matching.h"

namespace gtc {
namespace {

/// The least set that contains each term of which it contains at least `needed(term)` parts. The
/// handler of a `catch` does not count as a part.
template <class Needed>
IdVector<TermId, bool> least_solution(const Protocol& protocol, Needed needed) {
  IdVector<TermId, llvm::SmallVector<TermId, 2>> wholes(protocol.terms.size());
  IdVector<TermId, std::size_t> lacking;
  std::vector<TermId> work;
  for (const TermId id : protocol.terms.ids()) {
    const Term& term = protocol.terms[id];
    const std::span<const TermId> all = parts(protocol, id);
    for (const TermId part : term.kind == Term::Kind::catching ? all.first(1) : all)
      wholes[part].push_back(id);
    lacking.add(needed(term));
    if (lacking[id] == 0) work.push_back(id);
  }

  IdVector<TermId, bool> members(protocol.terms.size());
  while (!work.empty()) {
    const TermId term = work.back();
    work.pop_back();
    members[term] = true;
    for (const TermId whole : wholes[term]) {
      if (lacking[whole] == 0) continue;
      if (--lacking[whole] == 0) work.push_back(whole);
    }
  }
  return members;
}

}  // namespace

std::span<const TermId> parts(const Protocol& protocol, TermId term) {
  const Term& node = protocol.terms[term];
  if (node.kind == Term::Kind::reference) return {&protocol.definitions[node.definition].body, 1};
  return node.operands;
}

IdVector<TermId, bool> empty_terms(const Protocol& protocol) {
  return least_solution(protocol, [](const Term& term) -> std::size_t {
    switch (term.kind) {
      case Term::Kind::end:
      case Term::Kind::option:
      case Term::Kind::star:
      case Term::Kind::guard:
      case Term::Kind::each:
        return 0;
      case Term::Kind::sequence:
      case Term::Kind::fork:
        return term.operands.size();
      case Term::Kind::message:  // which has no parts
      case Term::Kind::reference:
      case Term::Kind::choice:
      case Term::Kind::catching:
      case Term::Kind::let:
        break;
    }
    return 1;
  });
}

IdVector<TermId, bool> active_terms(const Protocol& protocol) {
  return least_solution(
      protocol, [](const Term& term) { return term.kind == Term::Kind::message ? 0U : 1U; });
}

std::vector<TermId> patterns_of(const Protocol& protocol) {
  std::vector<TermId> patterns;
  for (const Assertion& assertion : protocol.assertions) {
    if (assertion.pattern) patterns.push_back(*assertion.pattern);
  }
  return patterns;
}

IdVector<TermId, bool> reached_terms(const Protocol& protocol, std::vector<TermId> roots) {
  IdVector<TermId, bool> reached(protocol.terms.size());
  for (std::vector work = std::move(roots); !work.empty();) {
    const TermId term = work.back();
    work.pop_back();
    if (reached[term]) continue;
    reached[term] = true;
    for (const TermId part : parts(protocol, term)) work.push_back(part);
  }
  return reached;
}

std::set<TermId> terms_outside_each(const Protocol& protocol, TermId root) {
  std::set<TermId> found;
  for (std::vector work{root}; !work.empty();) {
    const TermId id = work.back();
    work.pop_back();
    if (found.insert(id).second && protocol.terms[id].kind != Term::Kind::each)
      llvm::append_range(work, parts(protocol, id));
  }
  return found;
}

IdVector<MessageId, bool> reached_messages(const Protocol& protocol) {
  const IdVector<TermId, bool> reached = reached_terms(protocol);
  IdVector<MessageId, bool> messages(protocol.messages.size());
  for (const TermId id : protocol.terms.ids()) {
    const Term& term = protocol.terms[id];
    if (reached[id] && term.kind == Term::Kind::message) messages[term.message] = true;
  }
  return messages;
}

std::size_t non_tail_count(const Term& term) {
  if (term.kind == Term::Kind::sequence || term.kind == Term::Kind::catching)
    return term.operands.size() - 1;
  const bool is_tail = term.kind != Term::Kind::fork && term.kind != Term::Kind::star &&
                       term.kind != Term::Kind::each;
  return is_tail ? 0 : term.operands.size();
}

Digraph part_graph(const Protocol& protocol) {
  Digraph graph(protocol.terms.size());
  for (const TermId term : protocol.terms.ids()) {
    for (const TermId part : parts(protocol, term)) graph[index(term)].push_back(index(part));
  }
  return graph;
}

IdVector<TermId, bool> unbounded_terms(const Protocol& protocol) {
  const std::vector<std::uint32_t> component = components(part_graph(protocol));
  std::vector<bool> is_unbounded(component.size());
  for (const TermId term : protocol.terms.ids()) {
    for (const TermId part : parts(protocol, term).first(non_tail_count(protocol.terms[term]))) {
      if (component[index(part)] == component[index(term)])
        is_unbounded[component[index(term)]] = true;
    }
  }
  IdVector<TermId, bool> result;
  for (const std::uint32_t own : component) result.add(is_unbounded[own]);
  return result;
}

bool has_each(const Protocol& protocol) {
  if (protocol.terms.empty()) return false;
  const IdVector<TermId, bool> reached = reached_terms(protocol);
  return protocol.terms.ids().any(
      [&](TermId id) { return reached[id] && protocol.terms[id].kind == Term::Kind::each; });
}

llvm::SmallVector<FieldType, 1> key_columns(const Key& key) {
  if (key.type == Key::Type::integer_or_string)
    return {FieldType::boolean, FieldType::integer, FieldType::string};
  return {key.type == Key::Type::integer ? FieldType::integer : FieldType::string};
}

llvm::SmallVector<ExprId, 1> key_values(const Protocol& protocol, const Mention& mention) {
  llvm::SmallVector<ExprId, 1> values;
  for (const FieldType type : key_columns(protocol.keys[mention.key])) {
    const auto kind = type == FieldType::boolean ? EventPart::Kind::has_integer : mention.place;
    values.push_back(protocol.expressions.part({kind, mention.field, type}));
  }
  return values;
}

const Mention* mention_of(const Message& message, KeyId key) {
  const auto found = std::ranges::find(message.mentions, key, &Mention::key);
  return found == message.mentions.end() ? nullptr : &*found;
}

bool types_have_data(const Protocol& protocol) {
  return protocol.expressions.collection_count() != 0 || !protocol.variables.empty() ||
         !protocol.assumptions.empty() || !protocol.invariants.empty() ||
         llvm::any_of(protocol.terms, [](const Term& term) {
           return term.kind == Term::Kind::guard || term.action != ActionId::none;
         });
}

bool has_data(const Protocol& protocol) {
  return types_have_data(protocol) || llvm::any_of(protocol.timers, [&](const Timer& timer) {
           return timer.timeout && has_conditions(protocol, timer);
         });
}

bool monitor_reads_values(const Protocol& protocol) {
  return types_have_data(protocol) || timers_have_conditions(protocol) ||
         has_dynamic_timers(protocol);
}

bool has_dynamic_timers(const Protocol& protocol) {
  return llvm::any_of(protocol.timers, [](const Timer& timer) {
    return timer.computed_duration || !timer.keys.empty();
  });
}

bool reads_now(const Protocol& protocol) {
  const Expressions& expressions = protocol.expressions;
  if (!expressions.clock_part(Op::now)) return false;
  std::set<ExprId> leaves;
  const IdVector<TermId, bool> reached = reached_terms(protocol);
  for (const TermId id : protocol.terms.ids()) {
    if (reached[id]) leaves.merge(expressions.leaves(protocol.terms[id].action));
  }
  for (const Timer& timer : protocol.timers) {
    expressions.add_leaves(timer.computed_duration.value_or(ExprId::yes), leaves);
    for (const MessageId id : llvm::concat<const MessageId>(timer.starts, timer.answers)) {
      const Action& action = expressions[protocol.messages[id].action];
      expressions.add_leaves(action.where, leaves);
    }
  }
  return llvm::any_of(leaves, [&](ExprId leaf) { return expressions[leaf].op == Op::now; });
}

bool is_timed(const Protocol& protocol) { return !protocol.timers.empty() || reads_now(protocol); }

IdVector<TermId, ExprId> endings(const Protocol& protocol) {
  const IdVector<TermId, bool> empty = empty_terms(protocol);
  // The engines let the first of equal terms stand for all, and `main` may not reach that one.
  IdVector<TermId, bool> reached = reached_terms(protocol);
  const IdVector<TermId, TermId> alike = first_alike(protocol);
  std::vector<TermId> roots;
  for (const TermId id : protocol.terms.ids()) {
    if (reached[id]) roots.insert(roots.end(), {id, alike[id]});
  }
  reached = reached_terms(protocol, std::move(roots));
  Digraph needs(protocol.terms.size());
  for (const TermId id : protocol.terms.ids()) {
    const Term::Kind kind = protocol.terms[id].kind;
    if (!reached[id] || !empty[id] || kind == Term::Kind::option || kind == Term::Kind::star ||
        kind == Term::Kind::each)
      continue;
    for (const TermId part : parts(protocol, id)) needs[index(id)].push_back(index(part));
    if (kind == Term::Kind::catching) needs[index(id)].pop_back();
  }

  Expressions& expressions = protocol.expressions;
  IdVector<TermId, ExprId> found(protocol.terms.size(), ExprId::no);
  for (const std::uint32_t number : successors_first(needs)) {
    const auto id = id_at<TermId>(number);
    if (!reached[id] || !empty[id]) continue;
    const Term& term = protocol.terms[id];
    llvm::SmallVector<ExprId> operands{};
    for (const std::uint32_t part : needs[number]) operands.push_back(found[id_at<TermId>(part)]);
    const ExprId whole =
        term.kind == Term::Kind::choice ? expressions.any(operands) : expressions.all(operands);
    found[id] = expressions.condition(expressions.then(term.action, expressions.action(whole)));
  }
  return found;
}

ExprId all_of(const Protocol& protocol, const std::vector<Claim>& claims) {
  llvm::SmallVector<ExprId> conditions;
  for (const Claim& claim : claims) conditions.push_back(claim.condition);
  return protocol.expressions.all(conditions);
}

ExprId start_condition(const Protocol& protocol) {
  return protocol.expressions.all(
      {initial_values(protocol), all_of(protocol, protocol.assumptions)});
}

ExprId initial_values(const Protocol& protocol) {
  llvm::SmallVector<ExprId> conjuncts;
  for (const VariableId id : protocol.variables.ids()) {
    if (const std::optional<ExprId> initial = protocol.variables[id].initial) {
      conjuncts.push_back(
          protocol.expressions.make(Op::equal, {protocol.expression_of(id), *initial}));
    }
  }
  return protocol.expressions.all(conjuncts);
}

ExprId has_values(const Protocol& protocol, const std::vector<Literal>& values) {
  Expressions& expressions = protocol.expressions;
  llvm::SmallVector<ExprId> equations;
  for (const VariableId id : protocol.variables.ids())
    equations.push_back(expressions.make(
        Op::equal, {protocol.expression_of(id), expressions.literal(values[index(id)])}));
  return expressions.all(equations);
}

Digraph except_graph(const Protocol& protocol) {
  Digraph graph;
  for (const Message& message : protocol.messages) {
    graph.emplace_back();
    for (const MessageId other : message.except) graph.back().push_back(index(other));
  }
  return graph;
}

TermId TermInterner::first_alike(TermId term) {
  llvm::SmallVector<Word> shape;
  while (first_.size() <= index(term)) {
    const auto id = id_at<TermId>(first_.size());
    const Term& next = protocol_.terms[id];
    assert(llvm::all_of(next.operands, [&](TermId operand) { return operand < id; }) &&
           "operands come before their term");
    shape = {static_cast<Word>(next.kind), index(next.message), index(next.definition),
             index(next.action), index(next.key)};
    for (const TermId operand : next.operands) shape.push_back(index(first_[operand]));
    const std::uint32_t number = shapes_.intern(Words(shape));
    if (number == first_of_shape_.size()) first_of_shape_.push_back(id);
    first_.add(first_of_shape_[number]);
  }
  return first_[term];
}

IdVector<TermId, TermId> first_alike(const Protocol& protocol) {
  TermInterner interner(protocol);
  IdVector<TermId, TermId> first;
  for (const TermId id : protocol.terms.ids()) first.add(interner.first_alike(id));
  return first;
}

}  // namespace gtc
