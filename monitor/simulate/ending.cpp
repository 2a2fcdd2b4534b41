#include "monitor/simulate/ending.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <queue>

#include "compiler/model/structure.h"

namespace gtc::monitor {
namespace {

constexpr double endless = std::numeric_limits<double>::infinity();

template <class Item>
using LeastFirst = std::priority_queue<Item, std::vector<Item>, std::greater<>>;

/// Knuth's form of Dijkstra's algorithm. A rule gives its node a distance: its own cost, plus the
/// distances of all the nodes that it needs, such as a fork's branches and what follows the fork.
class DistanceRules {
 public:
  explicit DistanceRules(std::size_t node_count) : needed_by_(node_count) {}

  void add(std::size_t node, double cost) { rules_.push_back({node, cost}); }
  /// Makes the latest rule need `node`, whose distance then counts `weight` times.
  void need(std::size_t node, double weight = 1) {
    needed_by_[node].emplace_back(rules_.size() - 1, weight);
    ++rules_.back().unsolved;
  }

  std::vector<double> solve() && {
    LeastFirst<std::pair<double, std::size_t>> queue;
    for (const Rule& rule : rules_) {
      if (rule.unsolved == 0) queue.emplace(rule.cost, rule.node);
    }
    std::vector<double> distances(needed_by_.size(), endless);
    while (!queue.empty()) {
      const auto [distance, node] = queue.top();
      queue.pop();
      if (distances[node] < endless || std::isinf(distance)) continue;
      distances[node] = distance;
      for (const auto& [number, weight] : needed_by_[node]) {
        Rule& rule = rules_[number];
        rule.cost += weight * distance;
        if (--rule.unsolved == 0) queue.emplace(rule.cost, rule.node);
      }
    }
    return distances;
  }

 private:
  struct Rule {
    std::size_t node;
    double cost;
    std::size_t unsolved = 0;
  };

  std::vector<Rule> rules_;
  std::vector<std::vector<std::pair<std::size_t, double>>> needed_by_;
};

/// `cost` gives what an action's guard adds to a step or an ending. It may be null.
std::vector<double> point_distances(const gt::detail::LazyTables& tables,
                                    llvm::function_ref<double(std::uint32_t)> cost = nullptr) {
  DistanceRules rules(tables.point_count);
  for (std::uint32_t point = 0; point < tables.point_count; ++point) {
    const gt::detail::LazyPoint* at = &tables.points[point];
    if (at->can_end) rules.add(point, cost ? cost(tables.endings[point]) : 0);
    for (std::uint32_t i = at->first_move; i < at[1].first_move; ++i) {
      rules.add(point, 1 + (cost ? cost(tables.move_actions[i]) : 0));
      rules.need(tables.moves[i].target);
    }
    for (std::uint32_t i = at->first_entry; i < at[1].first_entry; ++i) {
      const gt::detail::LazyFork* fork = &tables.forks[tables.entries[i]];
      rules.add(point, cost ? cost(tables.entry_actions[i]) : 0);
      rules.need(fork->after);
      for (std::uint32_t j = fork->first_branch; j < fork[1].first_branch; ++j)
        rules.need(tables.branches[j]);
    }
  }
  return std::move(rules).solve();
}

/// Estimates the events that it takes to bring one token of each place to an end. The tokens that a
/// transition takes share its cost. A net without final markings may end with tokens anywhere, so
/// there a token that cannot reach a sink costs nothing.
std::vector<double> place_distances(const Net& net) {
  DistanceRules rules(net.places.size() + net.transitions.size());
  IdVector<PlaceId, bool> is_input(net.places.size());
  for (std::size_t node = net.places.size(); const Net::Transition& each : net.transitions) {
    rules.add(node, each.is_silent ? 0 : 1);
    for (const auto& [place, count] : each.gives) rules.need(index(place), count);
    double taken = 0;
    for (const auto& [place, count] : each.takes) taken += count;
    for (const auto& [place, count] : each.takes) {
      is_input[place] = true;
      rules.add(index(place), 0);
      rules.need(node, 1 / taken);
    }
    ++node;
  }
  for (const Marking& marking : net.finals) {
    for (const auto& [place, count] : marking) rules.add(index(place), 0);
  }
  for (const PlaceId place : net.places.ids()) {
    if (net.finals.empty() && !is_input[place]) rules.add(index(place), 0);
  }
  std::vector<double> distances = std::move(rules).solve();
  if (net.finals.empty()) std::ranges::replace(distances, endless, 0.0);
  return distances;
}

/// A state that the search has reached, by `event` from the visit numbered `parent`.
struct Visit {
  TimedState timed;
  std::size_t parent;
  TimedEvent event;
};

std::vector<TimedEvent> path_to(const std::vector<Visit>& visits, std::size_t at) {
  std::vector<TimedEvent> path;
  for (; at != 0; at = visits[at].parent) path.push_back(visits[at].event);
  std::ranges::reverse(path);
  return path;
}

}  // namespace

std::size_t row_count(const MonitorProgram& program, const State& state) {
  const Valuation values = program.values_in(state->alternatives.front());
  std::size_t count = 0;
  for (const CollectionId id : program.protocol().expressions.collections())
    count += values.collections[index(id)].size();
  return count;
}

ExprId is_of_branch(const Protocol& protocol, MessageId message, const KeyedBranch& branch) {
  Expressions& expressions = protocol.expressions;
  std::vector<ExprId> equations;
  for (const KeyId key : branch.each().keys) {
    for (const ExprId part : key_values(protocol, *mention_of(protocol.messages[message], key))) {
      const FieldType type = expressions[part].type;
      const Literal value = to_literal(to_value(branch.key()[equations.size()], type), type);
      equations.push_back(expressions.make(Op::equal, {part, expressions.literal(value)}));
    }
  }
  return expressions.all(equations);
}

EndFinder::EndFinder(const Simulator& simulator, Sampler& sampler)
    : simulator_(simulator),
      sampler_(sampler),
      net_(simulator.dfa().program().net()),
      distances_(net_ != nullptr ? place_distances(net_->net)
                                 : point_distances(simulator.dfa().program().tables())),
      branches_(simulator.dfa().program().protocol()) {}

double EndFinder::distance(const gt::detail::Process& process) {
  ++work_;
  double sum = 0;
  const gt::detail::Process* last = &process;
  double by_escape = endless;
  for (; last->node; last = &last->node->rest) {
    if (last->node->handler != 0) by_escape = sum + distances_[last->node->handler];
    for (const gt::detail::ProcessPart& part : last->node->parts)
      sum += distance(part.process) * static_cast<double>(part.count);
  }
  return std::min(by_escape, sum + distances_[last->point]);
}

double EndFinder::distance(const Marking& marking) {
  ++work_;
  double sum = 0;
  for (const auto& [place, count] : marking) sum += distances_[index(place)] * count;
  return sum;
}

double EndFinder::distance(const State& state) {
  double least = endless;
  for (const gt::detail::Alternative& each : state->alternatives) {
    if (net_ != nullptr) {
      least = std::min(least, distance(marking_of(each.store)));
    } else {
      const bool has_collections = simulator_.dfa().program().has_collections();
      least = std::min(least, has_collections ? distance_with_data(each) : distance(each.type));
    }
  }
  return least;
}

double EndFinder::distance_with_data(const Alternative& state) {
  constexpr std::uint32_t most_points = 1000;
  const MonitorProgram& program = simulator_.dfa().program();
  const Expressions& expressions = program.protocol().expressions;
  const Valuation values = program.values_in(state);
  const auto cost = [&](std::uint32_t action) {
    Evaluator evaluator(expressions, values);
    return guard_distance(expressions, evaluator, expressions[id_at<ActionId>(action)].guard);
  };
  // A guard never makes a distance infinite, so `has_end` can use these distances too.
  if (program.tables().point_count <= most_points)
    distances_ = point_distances(program.tables(), cost);
  return distance(state.type) + branches_.total(values);
}

bool EndFinder::has_end(const State& state) { return distance(state) < endless; }

std::vector<ExprId> EndFinder::open_keys(const State& state, SymbolId symbol) const {
  constexpr std::size_t most = 2;
  const Protocol& protocol = sampler_.protocol();
  const MonitorProgram& program = simulator_.dfa().program();
  std::vector<ExprId> conditions;
  if (!protocol.lowering || program.timer_of(symbol)) return conditions;
  const Valuation values = program.values_in(state->alternatives.front());
  for (const EachId id : protocol.lowering->eaches.ids()) {
    for (const KeyedBranch& branch :
         find_open_branches(protocol, id, values, {}, most, Reach::whole).first) {
      const auto step = llvm::find_if(branch.state().transitions, [&](const auto& each) {
        return llvm::is_contained(program.alphabet().symbols[symbol].messages, each.message);
      });
      if (step != branch.state().transitions.end())
        conditions.push_back(is_of_branch(protocol, step->message, branch));
    }
  }
  return conditions;
}

/// Any event of the symbol, one for a few open branches, and one for each `where` that arms a
/// timeout, since the end may only be reachable through that timeout.
std::vector<TimedEvent> EndFinder::samples(const TimedState& timed, SymbolId symbol) {
  constexpr std::size_t work_per_wait = 500;  // finding one takes the solver
  std::vector<ExprId> conditions{ExprId::yes};
  for (const auto& arming : simulator_.dfa().program().system().store.conditional_armings(symbol))
    llvm::append_range(conditions, arming.wheres);
  llvm::append_range(conditions, open_keys(timed.state, symbol));
  std::vector<TimedEvent> events;
  for (const ExprId given : conditions) {
    if (std::optional<Sample> event = sampler_.accepted(timed.state, symbol, timed.now(), given)) {
      events.push_back({{}, std::move(*event)});
      continue;
    }
    if (simulator_.dfa().program().clock_parts().now) work_ += work_per_wait;
    if (std::optional<TimedEvent> later = sampler_.accepted_later(
            timed.state, symbol, given, timed.now(), simulator_.calm_until(timed)))
      events.push_back(std::move(*later));
  }
  return events;
}

/// An event with values has had to be sampled.
std::size_t EndFinder::work_of(const TimedEvent& step) {
  return step.event.parts.empty() ? 0 : 100;
}

std::optional<std::vector<TimedEvent>> EndFinder::find(const TimedState& start) {
  constexpr double furthest = 500'000;
  constexpr std::size_t max_work = 50'000;
  // A guard such as `n > 1000000000` comes nearer with every step, and each state has its own rows.
  constexpr std::size_t max_rows = 5'000'000;
  constexpr std::size_t rows_per_state = 50;
  std::size_t rows = 0;
  std::vector<Visit> visits;
  llvm::DenseSet<std::uint64_t> seen;
  LeastFirst<std::pair<double, std::size_t>> queue;
  const auto add = [&](Visit visit) {
    const double left = distance(visit.timed.state);
    // The key drops a bit, since DenseSet reserves the two highest values.
    if (left > furthest || !seen.insert(visit.timed.state->hash() >> 1U).second) return;
    if (sampler_.has_rows())
      rows += rows_per_state + row_count(simulator_.dfa().program(), visit.timed.state);
    queue.emplace(left, visits.size());
    visits.push_back(std::move(visit));
  };
  add({start, 0, {}});
  const std::size_t row_limit = std::max(max_rows, 200 * rows);
  for (double nearest = endless; !queue.empty();) {
    const auto [left, at] = queue.top();
    queue.pop();
    if (left < nearest) work_ = 0;
    nearest = std::min(nearest, left);
    if (work_ > max_work || rows > row_limit) break;
    const TimedState timed = std::move(visits[at].timed);
    if (simulator_.dfa().can_end(timed.state)) return path_to(visits, at);
    for (const SymbolId symbol : simulator_.dfa().expected(timed.state)) {
      for (TimedEvent& step : samples(timed, symbol)) {
        work_ += work_of(step);
        SimulatedStep result = simulator_.take(timed, step);
        if (result.reason == gt::Reason::accepted)
          add({std::move(result.after), at, std::move(step)});
      }
    }
  }
  return std::nullopt;
}

}  // namespace gtc::monitor
