#include "compiler/data/reachability.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cassert>
#include <limits>
#include <utility>

#include "compiler/automata/predecessors.h"
#include "compiler/model/structure.h"

namespace gtc {
namespace {

/// The states that the brief and the long concrete search may expand.
constexpr std::size_t brief_search_states = 20'000;
constexpr std::size_t long_search_states = 1'000'000;
constexpr std::size_t max_visited_bytes = 256 * mebibyte;
/// A graph is deep if some state is more steps than this from the start. Propagation asks the
/// solver a few questions for each edge, so the budget would not last for more edges.
constexpr std::size_t shallow_steps = 32;
constexpr std::size_t most_propagated_edges = 4000;
constexpr std::size_t few_questions = 16;
constexpr std::size_t any_length = std::numeric_limits<std::uint32_t>::max();

Literals to_literals(const Protocol& protocol, const Values& values) {
  Literals literals;
  for (const auto& [variable, value] : llvm::zip(protocol.variables, values))
    literals.push_back(to_literal(value, variable.type));
  return literals;
}

}  // namespace

Reachability::Reachability(LabelConditions& conditions, const Automaton& graph, ExprId known,
                           std::optional<ExprId> start)
    : conditions_(conditions),
      graph_(graph),
      known_(known),
      start_(start.value_or(start_condition(conditions.protocol))),
      brief_search_states_(brief_search_states + (4 * graph.state_count())) {}

/// States the goal for the solver. Transitions after which no goal state can follow are left out.
PathQuestion Reachability::question(Goal goal) {
  Expressions& expressions = conditions_.expressions;
  PathQuestion asked{start_};
  for (const StateId state : graph_.states()) {
    const ExprId own = goal(state);
    if (own == ExprId::no) continue;
    const ExprId wanted = expressions.all({known_, own});
    if (conditions_.solver.is_satisfiable(wanted)) asked.goals.emplace(state, wanted);
  }
  if (asked.goals.empty()) return asked;

  const IdVector<StateId, bool> leads_on =
      Predecessors(graph_).leading_to([&](StateId state) { return asked.goals.contains(state); });
  for (const StateId state : graph_.states()) {
    for (const Edge edge : graph_.edges(state)) {
      if (!leads_on[edge.target]) continue;
      asked.transitions.push_back(
          {state, edge, expressions.all({known_, conditions_.of(conditions_.label(edge.label))}),
           &conditions_.assignments(edge.label)});
    }
  }
  return asked;
}

/// Drops the goals that propagation rules out. Returns true if it shows that a run reaches another.
bool Reachability::narrow_goals(PathQuestion& asked) {
  const auto is_deep = [&] {
    return trace_to(graph_, id_at<StateId>(graph_.state_count() - 1)).size() > shallow_steps;
  };
  if (!has_tried_propagation_ && graph_.edge_count() <= most_propagated_edges &&
      (++solver_questions_ > few_questions || is_deep())) {
    has_tried_propagation_ = true;
    conditions_.solver.try_within_half(
        [&] { reached_ = propagate(conditions_, graph_, start_, Wording::any); });
  }
  if (!reached_) return false;
  std::erase_if(asked.goals, [&](const auto& goal) {
    return !conditions_.solver.is_satisfiable(
        conditions_.expressions.all({reached_->of[goal.first], goal.second}));
  });
  return reached_->is_exact && !asked.goals.empty();
}

/// Adds the first concrete state. It adds none if a variable is a float, because doubles round
/// where the solver's reals do not, and the methods could then disagree.
void Reachability::start_concrete_search() {
  const Protocol& protocol = conditions_.protocol;
  has_started_ = true;
  is_exact_ = false;
  if (llvm::any_of(protocol.variables,
                   [](const Variable& each) { return each.type == FieldType::floating; }))
    return;
  const std::optional<Solution> sample = conditions_.solver.solve(start_);
  const ExprId just_those = has_values(protocol, sample.value().variables);
  if (!conditions_.solver.entails(just_those, start_)) return;  // the sample exceeds 64 bits
  is_exact_ = conditions_.solver.entails(start_, just_those);
  add(Automaton::initial, to_values(sample.value().variables), {});
}

void Reachability::add(StateId state, const Values& values, ParentEdge parent) {
  std::vector<Word> key{index(state)};
  Program(conditions_.protocol).write(values, gt::detail::WordWriter(key));
  if (visited_.intern(Words(key)) == parents_.size()) parents_.push_back(parent);
  assert(parents_.size() == visited_.size() && "each concrete state has one parent edge");
}

Values Reachability::values_at(std::size_t number) const {
  return Program(conditions_.protocol).read(gt::detail::WordReader(visited_[number].data() + 1));
}

void Reachability::expand_next() {
  using gt::detail::ActionResult;
  const Protocol& protocol = conditions_.protocol;
  const auto number = static_cast<std::uint32_t>(expanded_);
  // String values point into the words, and add() may move the table, so copy them.
  const std::vector<Word> words(visited_[number].begin(), visited_[number].end());
  const Values before = Program(protocol).read(gt::detail::WordReader(words.data() + 1));
  for (const Edge edge : graph_.edges(state_at(number))) {
    const Label label = conditions_.label(edge.label);
    Evaluator evaluator(conditions_.expressions, before);
    const bool is_enabled = evaluator.holds(conditions_.enabled(label));
    const Assignments& assignments = conditions_.assignments(edge.label);
    const bool reads_event = llvm::any_of(assignments, [&](const Assignment& each) {
      return conditions_.expressions[each.value].reads_event;
    });
    Values after = before;
    if (is_enabled && !reads_event) {
      for (const auto [variable, value] : assignments)
        after[index(variable)] = evaluator.value(value);
    }
    is_exact_ &= !evaluator.overflowed() && !(is_enabled && reads_event);
    if (!is_enabled || evaluator.overflowed() || (reads_event && samples_left_ == 0)) continue;
    if (!reads_event) {
      add(edge.target, after, {number, edge.label});
      continue;
    }

    --samples_left_;
    const std::optional<Solution> sample = conditions_.solver.solve(conditions_.of(label), before);
    const Values parts = sample ? to_values(sample->parts) : Values();
    if (Program(protocol, parts).act(index(label.action), after) != ActionResult::done) continue;
    const std::size_t known = visited_.size();
    add(edge.target, after, {number, edge.label});
    if (visited_.size() > known) samples_[known] = sample->parts;
  }
  ++expanded_;
}

std::optional<std::size_t> Reachability::search_concrete(Goal goal, std::size_t most) {
  if (!has_started_) start_concrete_search();
  std::vector<std::optional<ExprId>> goals(graph_.state_count());
  for (std::size_t number = 0;; ++number) {
    while (number == visited_.size() && expanded_ < std::min(number, most) &&
           visited_.key_bytes() < max_visited_bytes)
      expand_next();
    if (number == visited_.size()) return std::nullopt;
    std::optional<ExprId>& wanted = goals[index(state_at(number))];
    if (!wanted) wanted = goal(state_at(number));
    if (wanted == ExprId::no) continue;
    const Values values = values_at(number);
    Evaluator evaluator(conditions_.expressions, values);
    const bool holds = evaluator.holds(*wanted);
    is_exact_ &= !evaluator.overflowed();
    if (holds && !evaluator.overflowed()) return number;
  }
}

Run Reachability::run_to(std::size_t number) {
  const Protocol& protocol = conditions_.protocol;
  Run run{to_literals(protocol, values_at(0)), {}, to_literals(protocol, values_at(number))};
  for (; number != 0; number = parents_[number].parent) {
    const auto [parent, id] = parents_[number];
    assert(parent < number && "a state is discovered after its parent");
    const Label label = conditions_.label(id);
    Literals parts;
    if (samples_.contains(number)) {
      parts = samples_[number];
    } else if (!conditions_.examples.parts(label.symbol).empty()) {
      conditions_.solver.renew();
      parts = conditions_.solver.solve(conditions_.of(label), values_at(parent)).value().parts;
    }
    run.steps.push_back({{id, state_at(number)}, std::move(parts)});
  }
  std::ranges::reverse(run.steps);
  return run;
}

std::optional<Run> Reachability::find(Goal goal) {
  Solver& solver = conditions_.solver;
  PathQuestion asked = question(goal);
  if (asked.goals.empty()) return std::nullopt;
  std::optional<std::size_t> found = search_concrete(goal, brief_search_states_);
  if (!found) {
    if (has_visited_all()) return std::nullopt;
    const bool has_run = narrow_goals(asked);
    if (asked.goals.empty()) return std::nullopt;
    if (std::optional<Run> run = solver.short_path(asked)) return run;
    if (!has_run && solver.has_path(asked) == Answer::no) return std::nullopt;
    found = search_concrete(goal, long_search_states);
  }
  if (!found) return has_visited_all() ? std::nullopt : solver.shortest_path(asked, any_length);

  // A run from an inexact search may not be shortest, so ask the solver for a shorter one.
  Run run = run_to(*found);
  if (is_exact_ || run.steps.empty()) return run;
  try {
    return solver.shortest_path(asked, run.steps.size() - 1).value_or(run);
  } catch (const Undecided&) {
    solver.renew();
    run.is_shortest = false;
    return run;
  }
}

bool Reachability::can_reach(Goal goal) {
  if (search_concrete(goal, brief_search_states_)) return true;
  if (has_visited_all()) return false;
  PathQuestion asked = question(goal);
  if (!asked.goals.empty() && narrow_goals(asked)) return true;
  if (asked.goals.empty()) return false;
  if (conditions_.solver.short_path(asked)) return true;
  const Answer answer = conditions_.solver.has_path(asked);
  if (answer != Answer::unknown) return answer == Answer::yes;
  if (search_concrete(goal, long_search_states)) return true;
  return !has_visited_all() && conditions_.solver.shortest_path(asked, any_length);
}

}  // namespace gtc
