#include "compiler/data/propagation.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

#include "compiler/solver/linear.h"
#include "compiler/support/digraph.h"

namespace gtc {
namespace {

class Propagation {
 public:
  Propagation(LabelConditions& conditions, const Automaton& graph, Wording wording)
      : conditions_(conditions),
        solver_(conditions.solver),
        expressions_(conditions.expressions),
        graph_(graph),
        wording_(wording),
        reached_(graph.state_count(), ExprId::no) {}

  ReachedValues from(ExprId start) && {
    reached_[Automaton::initial] = start;
    for (const States& component : components_in_order()) {
      settle(component);
      for (const StateId state : component) {
        for (const Edge edge : graph_.edges(state)) {
          if (!component.contains(edge.target)) carry(state, edge);
        }
      }
    }
    return {std::move(reached_), is_exact_};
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
    const auto is_hidden = [](const Expr& leaf) { return leaf.op != Op::variable; };
    ExprId step = expressions_.all(conjuncts);
    if (wording_ == Wording::any) step = eliminate_linear(expressions_, step, is_hidden);
    return images_[{before, label}] = eliminate_or_drop(conditions_, step, is_hidden, is_exact_);
  }

  /// Adds to the edge's target the values that arrive over the edge. Returns whether any were new.
  bool carry(StateId source, Edge edge) {
    const ExprId after = image(reached_[source], edge.label);
    ExprId& known = reached_[edge.target];
    // Simplifying takes many questions, and most steps of a long sequence have no need of it.
    constexpr std::uint32_t small_size = 32;
    if (known == ExprId::no && expressions_[after].size <= small_size) {
      known = after;
      return after != ExprId::no;
    }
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

  LabelConditions& conditions_;
  Solver& solver_;
  Expressions& expressions_;
  const Automaton& graph_;
  Wording wording_;
  IdVector<StateId, ExprId> reached_;
  std::map<std::pair<ExprId, LabelId>, ExprId> images_;
  bool is_exact_ = true;
};

}  // namespace

ExprId eliminate_or_drop(LabelConditions& conditions, ExprId formula,
                         llvm::function_ref<bool(const Expr&)> is_hidden, bool& is_exact) try {
  return conditions.solver.eliminate(formula, is_hidden);
} catch (const Undecided&) {
  is_exact = false;
  Expressions& expressions = conditions.expressions;
  llvm::SmallVector<ExprId> kept = expressions.conjuncts(formula);
  llvm::erase_if(kept, [&](ExprId conjunct) { return expressions.has_leaf(conjunct, is_hidden); });
  return expressions.all(kept);
}

ReachedValues propagate(LabelConditions& conditions, const Automaton& graph, ExprId start,
                        Wording wording) {
  return Propagation(conditions, graph, wording).from(start);
}

}  // namespace gtc
