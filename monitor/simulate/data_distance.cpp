#include "monitor/simulate/data_distance.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace gtc::monitor {
namespace {

constexpr double unreachable_end = std::numeric_limits<double>::infinity();

/// How much must change for the condition to have the `wanted` value.
double change_needed(const Expressions& expressions, Evaluator& evaluator, ExprId condition,
                     bool wanted) {
  const Expr& node = expressions[condition];
  if (node.op == Op::is_next || evaluator.holds(condition) == wanted) return 0;
  if (node.op == Op::negation)
    return change_needed(expressions, evaluator, node.operands.front(), !wanted);
  if (node.op == Op::all || node.op == Op::any) {
    const bool needs_all = wanted == (node.op == Op::all);
    double total = needs_all ? 0 : unreachable_end;
    for (const ExprId operand : node.operands) {
      const double own = change_needed(expressions, evaluator, operand, wanted);
      total = needs_all ? total + own : std::min(total, own);
    }
    return total;
  }
  if (node.operands.size() != 2) return 1;
  const ExprId a = node.operands.front();
  const ExprId b = node.operands.back();
  if (node.op == Op::exists && !wanted)
    return static_cast<double>(evaluator.select(id_at<BinderId>(node.number), a, b).size());
  if (node.op == Op::same)
    return 1 + std::abs(static_cast<double>(evaluator.rows(a).size()) - evaluator.rows(b).size());
  const FieldType type = expressions[a].type;
  if (!is_comparison(node.op) || !is_numeric(type)) return 1;
  return 1 + std::abs(evaluator.value(a).floating() - evaluator.value(b).floating());
}

/// Breadth first, backwards from the states that may end.
std::vector<double> events_to_end(const std::vector<BranchState>& states) {
  std::vector<double> distances(states.size(), unreachable_end);
  std::vector<std::vector<std::size_t>> sources(states.size());
  std::vector<std::size_t> queue;
  for (std::size_t i = 0; i < states.size(); ++i) {
    for (const BranchState::Transition& each : states[i].transitions)
      sources[each.target].push_back(i);
    if (states[i].ending == ExprId::no) continue;
    distances[i] = 0;
    queue.push_back(i);
  }
  for (std::size_t done = 0; done < queue.size(); ++done) {
    for (const std::size_t source : sources[queue[done]]) {
      if (distances[source] < unreachable_end) continue;
      distances[source] = distances[queue[done]] + 1;
      queue.push_back(source);
    }
  }
  // A `catch` may still end a branch that cannot end by itself.
  std::ranges::replace(distances, unreachable_end, 1.0);
  return distances;
}

}  // namespace

double guard_distance(const Expressions& expressions, Evaluator& evaluator, ExprId guard) {
  const double change = change_needed(expressions, evaluator, guard, true);
  return std::log2(1 + (std::isfinite(change) ? change : std::numeric_limits<double>::max()));
}

BranchDistances::BranchDistances(const Protocol& protocol) : protocol_(protocol) {
  if (!protocol.lowering) return;
  for (const LoweredEach& each : protocol.lowering->eaches) events_.add(events_to_end(each.states));
}

double BranchDistances::total(const Valuation& values) const {
  double sum = 0;
  for (const EachId id : events_.ids()) {
    const LoweredEach& each = protocol_.lowering->eaches[id];
    const GrowingRows& rows = values.collections[index(each.map)];
    for_each_within(Reach::whole, rows, [&](Row row) {
      if (each.states[rows[row][each.state_column].word].ending != ExprId::yes)
        sum += of_branch(KeyedBranch(protocol_, id, values, row), values);
    });
  }
  return sum;
}

double BranchDistances::of_branch(const KeyedBranch& branch, const Valuation& values) const {
  const Expressions& expressions = protocol_.expressions;
  const std::vector<double>& events = events_[branch.id()];
  const double own = events[branch.state_number()];
  const Valuation variables = branch.own_values(values);
  Evaluator evaluator(expressions, variables);
  branch.bind(evaluator);
  if (own == 0) return guard_distance(expressions, evaluator, branch.state().ending);
  double least = unreachable_end;
  for (const auto& [message, action, target] : branch.state().transitions) {
    if (events[target] < own)
      least = std::min(least, guard_distance(expressions, evaluator, expressions[action].guard));
  }
  return own + (least < unreachable_end ? least : 0);
}

}  // namespace gtc::monitor
