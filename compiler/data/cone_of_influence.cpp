#include "compiler/data/cone_of_influence.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/STLExtras.h>

#include <map>
#include <set>
#include <utility>

#include "compiler/automata/explore.h"
#include "compiler/automata/minimize.h"
#include "compiler/model/structure.h"

namespace gtc {
namespace {

class Cone {
 public:
  Cone(Conditions& conditions, const Automaton& graph, IdVector<StateId, ExprId> goals)
      : conditions_(conditions),
        protocol_(conditions.protocol),
        expressions_(conditions.expressions),
        graph_(graph),
        goals_(std::move(goals)),
        labels_(conditions.system.labels().size()) {
    llvm::BitVector is_used(static_cast<unsigned>(labels_.size()));
    for (const StateId state : graph.states()) {
      for (const Edge edge : graph.edges(state)) is_used.set(index(edge.label));
    }
    for (const unsigned label : is_used.set_bits()) used_.push_back(id_at<LabelId>(label));
    find_variables();
  }

  /// Adds the *flags*: the variables that conditions read, and that are only ever set to constants.
  /// They have few values, and often say which phase a protocol is in. Returns whether any is new.
  bool add_flags() {
    std::set<ExprId> flags;
    for (const LabelId label : used_)
      expressions_.add_leaves(expressions_[conditions_.label(label).action].guard, flags);
    std::erase_if(flags, [&](ExprId leaf) {
      return !protocol_.variables[id_at<VariableId>(expressions_[leaf].number)].initial;
    });
    for (const LabelId label : used_) {
      for (const auto [variable, value] : conditions_.assignments(label)) {
        if (expressions_[value].op != Op::literal) flags.erase(protocol_.expression_of(variable));
      }
    }
    const std::size_t before = variables_.size();
    variables_.merge(flags);
    return variables_.size() > before;
  }

  bool can_reach(ExprId known) {
    for (const LabelId label : used_) labels_[label] = reduced(conditions_.label(label));
    constexpr std::size_t most_states = 2000;
    FunctionSystem subsets({WordTable::any_width, closure({Automaton::initial}), ""},
                           [&](Words members, Successors& out) { return expand(members, out); });
    const Automaton small = minimize(explore(subsets, {most_states}).graph);

    // Fixing the other variables lets the concrete search be exact.
    llvm::SmallVector<ExprId> start{kept(start_condition(protocol_))};
    for (const VariableId id : protocol_.variables.ids()) {
      const ExprId variable = protocol_.expression_of(id);
      const ExprId zero = expressions_.literal(zero_of(protocol_.variables[id].type));
      if (!variables_.contains(variable))
        start.push_back(expressions_.make(Op::equal, {variable, zero}));
    }
    return Reachability(conditions_, small, kept(known), expressions_.all(start))
        .can_reach([&](StateId state) { return conditions_.system.ending(small.finality(state)); });
  }

 private:
  void find_variables() {
    for (const ExprId goal : std::set(goals_.begin(), goals_.end()))
      expressions_.add_leaves(goal, variables_);
    for (std::size_t before = 0; std::exchange(before, variables_.size()) < variables_.size();) {
      for (const LabelId label : used_) {
        for (const auto [variable, value] : conditions_.assignments(label)) {
          if (variables_.contains(protocol_.expression_of(variable)))
            expressions_.add_leaves(value, variables_);
        }
      }
    }
    std::erase_if(variables_, [&](ExprId leaf) { return expressions_[leaf].op != Op::variable; });
  }

  /// The conjuncts that read no variable outside the cone.
  ExprId kept(ExprId condition) const {
    llvm::SmallVector<ExprId> conjuncts = expressions_.conjuncts(condition);
    llvm::erase_if(conjuncts, [&](ExprId conjunct) {
      return llvm::any_of(expressions_.leaves(conjunct), [&](ExprId leaf) {
        return expressions_[leaf].op == Op::variable && !variables_.contains(leaf);
      });
    });
    return expressions_.all(conjuncts);
  }

  /// Nothing if the step is silent.
  std::optional<LabelId> reduced(Label label) {
    const ExprId condition = kept(expressions_.condition(label.action));
    Assignments assignments = expressions_[label.action].assignments;
    std::erase_if(assignments, [&](const Assignment& each) {
      return !variables_.contains(protocol_.expression_of(each.variable));
    });
    if (assignments.empty() &&
        !expressions_.has_leaf(condition, [](const Expr& leaf) { return leaf.op == Op::variable; }))
      return std::nullopt;
    return conditions_.system.label_of(
        {label.symbol, expressions_.action(condition, std::move(assignments))});
  }

  /// The states that silent steps lead to, as a bit set.
  std::vector<Word> closure(std::vector<StateId> work) const {
    std::vector<Word> members((graph_.state_count() / word_bits) + 1);
    while (!work.empty()) {
      const StateId state = work.back();
      work.pop_back();
      if (read_bits(Words(members), index(state), 1) != 0) continue;
      write_bits(std::span(members), index(state), 1, 1);
      for (const Edge edge : graph_.edges(state)) {
        if (!labels_[edge.label]) work.push_back(edge.target);
      }
    }
    return members;
  }

  GuardId expand(Words members, Successors& out) {
    std::map<LabelId, std::vector<StateId>> targets;
    std::set<ExprId> goals;
    for (const StateId state : graph_.states()) {
      if (read_bits(members, index(state), 1) == 0) continue;
      goals.insert(goals_[state]);
      for (const Edge edge : graph_.edges(state)) {
        if (const std::optional<LabelId> label = labels_[edge.label])
          targets[*label].push_back(edge.target);
      }
    }
    for (auto& [label, states] : targets) out.add(label, Words(closure(std::move(states))));
    const ExprId goal = expressions_.any(std::vector(goals.begin(), goals.end()));
    return goal == ExprId::no ? GuardId::never : conditions_.system.finality_of(goal);
  }

  Conditions& conditions_;
  const Protocol& protocol_;
  Expressions& expressions_;
  const Automaton& graph_;
  IdVector<StateId, ExprId> goals_;
  std::vector<LabelId> used_;
  std::set<ExprId> variables_;
  IdVector<LabelId, std::optional<LabelId>> labels_;
};

}  // namespace

bool is_out_of_reach(Conditions& conditions, const Automaton& graph, ExprId known,
                     Reachability::Goal goal) {
  IdVector<StateId, ExprId> goals;
  bool has_goal = false;
  for (const StateId state : graph.states()) {
    const ExprId wanted = goal(state);
    const bool can_hold = wanted != ExprId::no && conditions.solver.is_satisfiable(
                                                      conditions.expressions.all({known, wanted}));
    goals.add(can_hold ? wanted : ExprId::no);
    has_goal |= can_hold;
  }
  if (!has_goal) return true;
  bool is_proved = false;
  try {
    Cone cone(conditions, graph, std::move(goals));
    is_proved = !cone.can_reach(known) || (cone.add_flags() && !cone.can_reach(known));
  } catch (const Failure&) {
    is_proved = false;  // the cone is too large, or the solver gave up on it
  }
  conditions.solver.renew();
  return is_proved;
}

}  // namespace gtc
