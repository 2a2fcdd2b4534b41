#include "compiler/data/contract.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

#include "compiler/support/digraph.h"

namespace gtc {
namespace {

bool is_local(const Protocol& protocol, const Expr& variable) {
  return protocol.variables[id_at<VariableId>(variable.number)].is_local;
}

/// Computes the values with which each state is reached, by carrying conditions forward through the
/// strongly connected components in topological order.
///
/// A loop may not reach a fixed point in a few rounds. It is then approximated by predicate
/// abstraction: from a set of candidate facts, each state keeps those that hold in every round.
class Propagation {
 public:
  Propagation(Conditions& conditions, const Automaton& graph)
      : conditions_(conditions),
        solver_(conditions.solver),
        expressions_(conditions.expressions),
        graph_(graph),
        reached_(graph.state_count(), ExprId::no) {}

  Postcondition from(ExprId start) {
    reached_[Automaton::initial] = start;
    for (const States& component : components_in_order()) {
      settle(component);
      for (const StateId state : component) {
        for (const Edge edge : graph_.edges(state)) {
          if (!component.contains(edge.target)) carry(state, edge);
        }
      }
    }

    llvm::SmallVector<ExprId> ends;
    for (const StateId state : graph_.states())
      ends.push_back(
          expressions_.all({reached_[state], conditions_.system.ending(graph_.finality(state))}));
    const ExprId outside = without(expressions_.any(ends), [&](const Expr& leaf) {
      return is_local(conditions_.protocol, leaf);
    });
    const ExprId condition = solver_.simplify(outside);
    return {condition, is_exact_ || condition == ExprId::no};
  }

 private:
  using States = std::set<StateId>;

  std::vector<States> components_in_order() const {
    Digraph digraph(graph_.state_count());
    for (const StateId state : graph_.states()) {
      for (const Edge edge : graph_.edges(state))
        digraph[index(state)].push_back(index(edge.target));
    }
    const std::vector<std::uint32_t> rank = components(digraph);
    std::vector<States> found(std::size_t{*std::ranges::max_element(rank)} + 1);
    for (const StateId state : graph_.states())
      found[found.size() - 1 - rank[index(state)]].insert(state);
    return found;
  }

  /// Eliminates the hidden leaves from `formula`. If the solver cannot, it drops the conjuncts that
  /// mention them, and the postcondition becomes inexact.
  ExprId without(ExprId formula, llvm::function_ref<bool(const Expr&)> is_hidden) {
    try {
      return solver_.eliminate(formula, is_hidden);
    } catch (const Undecided&) {
      is_exact_ = false;
      llvm::SmallVector<ExprId> kept = expressions_.conjuncts(formula);
      llvm::erase_if(kept,
                     [&](ExprId conjunct) { return expressions_.has_leaf(conjunct, is_hidden); });
      return expressions_.all(kept);
    }
  }

  /// The strongest postcondition: the values that are possible after `label`, given the values that
  /// are possible before it.
  ExprId image(ExprId before, LabelId label) {
    if (before == ExprId::no) return before;
    if (const auto known = images_.find({before, label}); known != images_.end())
      return known->second;
    Assignments to_earlier = conditions_.assignments(label);
    for (auto& [variable, value] : to_earlier)
      value = expressions_.earlier(conditions_.protocol.expression_of(variable));
    llvm::SmallVector<ExprId> conjuncts{expressions_.after(
        to_earlier, expressions_.all({before, conditions_.of(conditions_.label(label))}))};
    for (const auto [variable, value] : conditions_.assignments(label)) {
      conjuncts.push_back(expressions_.make(
          Op::equal,
          {conditions_.protocol.expression_of(variable), expressions_.after(to_earlier, value)}));
    }
    const ExprId after = without(expressions_.all(conjuncts),
                                 [](const Expr& leaf) { return leaf.op != Op::variable; });
    return images_[{before, label}] = after;
  }

  /// Adds to the edge's target the values that arrive over the edge. Returns whether any were new.
  bool carry(StateId source, Edge edge) {
    const ExprId after = image(reached_[source], edge.label);
    ExprId& known = reached_[edge.target];
    if (after == known || solver_.entails(after, known)) return false;
    known = solver_.simplify(expressions_.any({known, after}));
    return true;
  }

  /// Calls `visit` for every edge within the component, and returns whether any call returned true.
  bool any_within(const States& component, llvm::function_ref<bool(StateId, Edge)> visit) const {
    bool result = false;
    for (const StateId state : component) {
      for (const Edge edge : graph_.edges(state))
        result |= component.contains(edge.target) && visit(state, edge);
    }
    return result;
  }

  /// Carries values round the component until nothing changes, exactly if a few rounds are enough.
  void settle(const States& component) {
    constexpr std::size_t most_rounds = 8;
    for (std::size_t round = 0; round < most_rounds; ++round) {
      if (!any_within(component, [&](StateId state, Edge edge) { return carry(state, edge); }))
        return;
    }
    is_exact_ = false;
    const llvm::SmallVector<ExprId> facts = likely_facts(component);
    const auto true_of = [&](ExprId values) {
      llvm::SmallVector<ExprId> kept = facts;
      llvm::erase_if(kept, [&](ExprId fact) { return !solver_.entails(values, fact); });
      return values == ExprId::no ? values : expressions_.all(kept);
    };
    for (const StateId state : component) reached_[state] = true_of(reached_[state]);
    const auto weaken = [&](StateId state, Edge edge) {
      const ExprId after = image(reached_[state], edge.label);
      ExprId& known = reached_[edge.target];
      if (solver_.entails(after, known)) return false;
      known = true_of(expressions_.any({known, after}));
      return true;
    };
    // This ends because a reached state can only lose facts, of which there are finitely many.
    while (any_within(component, weaken)) {
    }
    for (const StateId state : component) reached_[state] = solver_.simplify(reached_[state]);
  }

  /// Adds the candidate facts that a condition suggests: each of its atoms that does not read the
  /// event, the atom's negation, and for a comparison of numbers also `<=` and `>=`.
  void add_facts(ExprId id, std::set<ExprId>& facts) {
    const Expr& part = expressions_[id];
    if (part.reads_event && is_comparison(part.op)) return;
    const FieldType type =
        part.operands.empty() ? FieldType::string : expressions_[part.operands.front()].type;
    if (type == FieldType::boolean) {
      for (const ExprId operand : part.operands) add_facts(operand, facts);
    } else if (!part.reads_event) {
      facts.insert({id, expressions_.negation(id)});
      if (type != FieldType::string && is_comparison(part.op))
        facts.insert({expressions_.make(Op::at_most, part.operands),
                      expressions_.make(Op::at_least, part.operands)});
    }
  }

  /// The candidate facts for a loop. They come from the invariants, from the values reached so far,
  /// from the loop's own transitions, and from comparing each pair of ints that it assigns.
  llvm::SmallVector<ExprId> likely_facts(const States& component) {
    std::set<ExprId> facts;
    std::set<ExprId> counters;
    for (const Claim& claim : conditions_.protocol.invariants) add_facts(claim.condition, facts);
    any_within(component, [&](StateId state, Edge edge) {
      for (const ExprId known : {reached_[state], image(ExprId::yes, edge.label)})
        add_facts(known, facts);
      for (const Assignment& each : conditions_.assignments(edge.label)) {
        if (expressions_[each.value].type == FieldType::integer)
          counters.insert(conditions_.protocol.expression_of(each.variable));
      }
      return false;
    });
    for (const ExprId first : counters) {
      for (const ExprId second : llvm::make_range(counters.upper_bound(first), counters.end()))
        add_facts(expressions_.make(Op::less, {first, second}), facts);
    }
    return {facts.begin(), facts.end()};
  }

  Conditions& conditions_;
  Solver& solver_;
  Expressions& expressions_;
  const Automaton& graph_;
  IdVector<StateId, ExprId> reached_;
  std::map<std::pair<ExprId, LabelId>, ExprId> images_;
  bool is_exact_ = true;
};

}  // namespace

ExprId precondition(Conditions& conditions, const Automaton& graph) {
  llvm::SmallVector<ExprId> ways{conditions.system.ending(graph.finality(Automaton::initial))};
  for (const Edge edge : graph.edges(Automaton::initial))
    ways.push_back(conditions.enabled(conditions.label(edge.label)));
  return conditions.solver.simplify(conditions.expressions.any(ways));
}

Postcondition postcondition(Conditions& conditions, const Automaton& graph, ExprId start) {
  try {
    return Propagation(conditions, graph).from(start);
  } catch (const Undecided&) {
    conditions.solver.renew();
  }
  // The solver gave up. Keep the conjuncts of `start` whose variables are not local and are never
  // assigned, since those still hold at the end.
  Expressions& expressions = conditions.expressions;
  llvm::SmallVector<ExprId> kept = expressions.conjuncts(start);
  for (const Label label : conditions.system.labels()) {
    llvm::erase_if(kept, [&](ExprId fact) {
      return expressions.after(expressions[label.action].assignments, fact) != fact;
    });
  }
  llvm::erase_if(kept, [&](ExprId fact) {
    return expressions.has_leaf(
        fact, [&](const Expr& leaf) { return is_local(conditions.protocol, leaf); });
  });
  return {expressions.all(kept), false};
}

}  // namespace gtc
