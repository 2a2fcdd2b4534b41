#include "compiler/driver/make_dfa.h"

#include <map>
#include <set>
#include <utility>

#include "compiler/automata/minimize.h"
#include "compiler/branches/packed_system.h"
#include "compiler/roles/projection.h"

namespace gtc::driver {
namespace {

Automaton determinized(Exploration explored, LabelId unseen, const Budget& budget) {
  explored.states.discard();
  bool is_deterministic = explored.candidate_conflicts.empty();
  for (const StateId state : explored.graph.states())
    is_deterministic &= explored.graph.edges(state, unseen).empty();
  if (is_deterministic) return std::move(explored.graph);

  // Projecting on a role that takes part in every label but `unseen` hides just that label.
  Routes routes(index(unseen), Route{RoleId()});
  routes.add({});
  WorkBudget work(budget);
  return project(explored.graph, routes, RoleId(), work).graph;
}

}  // namespace

std::shared_ptr<const Dfa> dfa_of(TransitionSystem& system, Vocabulary vocabulary,
                                  const Budget& budget) {
  const auto unseen = id_at<LabelId>(vocabulary.labels().size());
  return std::make_shared<const Dfa>(
      std::move(vocabulary), minimize(determinized(explore(system, budget), unseen, budget)));
}

Automaton control_automaton(PackedSystem& system, const Budget& budget) {
  const Automaton graph = explore(system, budget).graph;
  Expressions& expressions = system.protocol().expressions;
  const auto expand = [&](Words members, Successors& out) {
    std::map<LabelId, std::set<Word>> targets;
    std::set<ExprId> endings;
    for (const Word member : members) {
      endings.insert(system.ending(graph.finality(id_at<StateId>(member))));
      for (const auto [label, target] : graph.edges(id_at<StateId>(member))) {
        if (expressions.condition(system.labels()[label].action) != ExprId::no)
          targets[label].insert(index(target));
      }
    }
    for (const auto& [label, states] : targets)
      out.add(label, Words(std::vector(states.begin(), states.end())));
    const ExprId ending = expressions.any(std::vector(endings.begin(), endings.end()));
    return ending == ExprId::no ? GuardId::never : system.finality_of(ending);
  };
  FunctionSystem subsets(
      {WordTable::any_width,
       {index(Automaton::initial)},
       "tracking both sides of each ambiguity multiplies the states: tell more of them apart"},
      expand);
  return minimize(explore(subsets, budget).graph);
}

}  // namespace gtc::driver
