#include "monitor/cover/search.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "compiler/support/sorted_set.h"
#include "monitor/simulate/ending.h"

namespace gtc::monitor {
namespace {

enum class Fact : std::uint8_t {
  point,
  store,
  predicate,
  branch,
  timer,
  pair,
  variable,
  value,
  state
};

/// It drops a bit, since DenseSet reserves the two highest values.
std::uint64_t fact(Fact kind, std::uint64_t first, std::uint64_t second = 0) {
  using gt::detail::mix_hash;
  return mix_hash(mix_hash(mix_hash(0, static_cast<std::uint64_t>(kind)), first), second) >> 1U;
}

std::uint64_t hash_of_facts(const std::vector<std::uint64_t>& facts) {
  return std::accumulate(facts.begin(), facts.end(), std::uint64_t{0}, gt::detail::mix_hash);
}

std::uint64_t digest_of(const gt::Value& value, FieldType type) {
  if (type == FieldType::string) return std::hash<std::string_view>()(value.string());
  return type == FieldType::floating ? std::bit_cast<std::uint64_t>(value.floating())
                                     : static_cast<std::uint64_t>(value.integer());
}

}  // namespace

NoveltySearch::NoveltySearch(StepFinder& finder, SearchGoal goal,
                             const std::vector<TimedState>& starts, Limits limits)
    : finder_(finder), goal_(std::move(goal)), limits_(limits) {
  for (const TimedState& start : starts)
    add({{{}, {}, start}, visits_.size(), hash_of_facts(facts_of(start)), 0}, /*is_start=*/true);
}

void NoveltySearch::add_facts_of_data(const Valuation& values,
                                      std::vector<std::uint64_t>& facts) const {
  const Protocol& protocol = program_.protocol();
  Evaluator evaluator(protocol.expressions, values);
  for (const ExprId predicate : finder_.predicates())
    facts.push_back(fact(Fact::predicate, index(predicate), evaluator.holds(predicate) ? 1 : 0));
  for (const CollectionId id : protocol.expressions.collections()) {
    const GrowingRows& rows = values.collections[index(id)];
    const LoweredEach* keyed = each_of_map(protocol, id);
    for_each_within(Reach::bounded, rows, [&](Row row) {
      facts.push_back(fact(Fact::branch, index(id),
                           keyed != nullptr ? rows[row][keyed->state_column].word : 0));
    });
  }
}

std::vector<std::uint64_t> NoveltySearch::facts_of(const TimedState& timed) const {
  std::vector<std::uint64_t> facts;
  const Clock& clock = finder_.tracker().simulator().clock();
  if (const auto timer = clock.is_needed() ? clock.next(timed.timers, timed.state) : std::nullopt)
    facts.push_back(fact(Fact::timer, index(*timer)));
  if (program_.automaton() != nullptr) {
    for (const StateId state : timed.state->dfa_states)
      facts.push_back(fact(Fact::point, index(state)));
    return facts;
  }
  for (const Alternative& each : timed.state->alternatives) {
    if (program_.net() != nullptr) {
      for (const auto& [place, count] : marking_of(each.store))
        facts.push_back(fact(Fact::point, index(place), std::min<std::uint64_t>(count, 4)));
      continue;
    }
    any_point(each.type, [&](std::uint32_t point) {
      facts.push_back(fact(Fact::point, point));
      return false;
    });
    for (std::uint32_t word = 0; word < program_.tables().store_words; ++word) {
      for (std::uint64_t bits = each.store[word]; bits != 0; bits &= bits - 1)
        facts.push_back(fact(Fact::store, word, bits & ~(bits - 1)));
    }
    add_facts_of_data(program_.values_in(each), facts);
  }
  return sorted_set(std::move(facts));
}

/// If a variable has a new value, how many it has had. Taking the least first keeps a variable
/// that takes any value from crowding out a counter. The set of all the facts counts as one more
/// variable, for a guard with more than two tests.
std::optional<double> NoveltySearch::value_novelty(const State& state, std::uint64_t origin,
                                                   std::uint64_t all_facts) {
  if (!program_.has_data()) return std::nullopt;
  const Protocol& protocol = program_.protocol();
  const Valuation values = program_.values_in(state->alternatives.front());
  std::optional<double> least;
  std::size_t number = 0;
  const auto note = [&](std::uint64_t bits) {
    const std::uint64_t variable = fact(Fact::variable, origin, ++number);
    if (!seen_.insert(fact(Fact::value, variable, bits)).second) return;
    const auto count = static_cast<double>(++value_counts_[variable]);
    least = std::min(least.value_or(count), count);
  };
  note(all_facts);
  for (const VariableId id : protocol.variables.ids())
    note(digest_of(values[index(id)], protocol.variables[id].type));
  for (const CollectionId id : protocol.expressions.collections())
    note(values.collections[index(id)].size());
  return least;
}

/// For a near state, the number is added to its cost. For one with a new value it is its priority.
std::pair<NoveltySearch::Rank, double> NoveltySearch::rank(const TimedState& timed,
                                                           std::uint64_t origin) {
  constexpr std::size_t most_paired = 64;
  const std::vector<std::uint64_t> facts = facts_of(timed);
  bool has_new_fact = false;
  bool has_new_pair = false;
  for (std::size_t i = 0; i < facts.size(); ++i) {
    has_new_fact |= seen_.insert(facts[i]).second;
    for (std::size_t j = 0; j < i && facts.size() <= most_paired; ++j)
      has_new_pair |= seen_.insert(fact(Fact::pair, facts[i], facts[j])).second;
  }
  std::optional<double> novelty;
  bool is_new = false;
  if (limits_.deep > 0) {
    novelty = value_novelty(timed.state, origin, hash_of_facts(facts));
    std::uint64_t dues = 0;
    for (const gt::detail::Tick due : finder_.tracker().simulator().clock().dues(timed.timers))
      dues = mix(
          dues, static_cast<std::uint64_t>(due < gt::detail::never ? due - timed.timers.now : due));
    is_new = seen_.insert(fact(Fact::state, timed.state->hash(), dues)).second;
  }
  if (has_new_fact || has_new_pair) return {near, has_new_fact ? 0 : 0.5};
  if (novelty) return {new_value, *novelty};
  return {is_new ? new_state : known, 0};
}

void NoveltySearch::add(Visit visit, bool is_start) {
  const auto [found, number] = rank(visit.step.after, visit.origin);
  const bool is_goal = !is_start && goal_.is_reached(visit.step);
  if (found == known && !is_goal && !is_start) return;
  visit.is_near = found == near || is_start;
  if (found == near && !is_goal) visit.cost += number;
  if (visit.is_near || is_goal) queues_[near].emplace(visit.cost, visits_.size());
  if (!visit.is_near && found != known)
    queues_.at(found).emplace(found == new_value ? number : visit.cost, visits_.size());
  visits_.push_back(std::move(visit));
}

/// Returns the number of steps that it has tried.
std::size_t NoveltySearch::expand(std::size_t number) {
  const TimedState timed = visits_[number].step.after;
  std::size_t work = 1;
  for (const SymbolId symbol : finder_.next_symbols(timed.state)) {
    std::vector<TrackedStep> steps = finder_.steps(timed, symbol);
    work += std::max<std::size_t>(steps.size(), 1);
    for (TrackedStep& step : steps) {
      if (const std::optional<double> cost = goal_.cost ? goal_.cost(timed, step) : 1)
        add({std::move(step), number, visits_[number].origin, visits_[number].cost + *cost},
            /*is_start=*/false);
    }
  }
  return work;
}

Way NoveltySearch::way_to(std::size_t number) const {
  std::vector<TrackedStep> steps;
  for (; visits_[number].parent != number; number = visits_[number].parent)
    steps.push_back(visits_[number].step);
  std::ranges::reverse(steps);
  return {number, std::move(steps)};
}

std::optional<Way> NoveltySearch::next() {
  std::size_t near_work = 0;
  std::size_t deep_work = 0;
  for (bool takes_value = true;;) {
    if (!queues_[near].empty()) {
      const std::size_t number = queues_[near].top().second;
      // It stays in the queue, to be expanded once the goal no longer has it.
      if (visits_[number].parent != number && goal_.is_reached(visits_[number].step))
        return way_to(number);
      queues_[near].pop();
      if (!visits_[number].is_near) continue;
      has_skipped_near_ |= near_work >= limits_.near;
      if (near_work < limits_.near) near_work += expand(number);
      continue;
    }
    if (queues_[new_value].empty() || queues_[new_state].empty())
      takes_value = queues_[new_state].empty();
    auto& queue = queues_.at(takes_value ? new_value : new_state);
    if (queue.empty() || deep_work >= limits_.deep) return std::nullopt;
    takes_value = !takes_value;
    const std::size_t number = queue.top().second;
    queue.pop();
    // Counting up may fill a collection, and each step copies it or writes it out for the solver.
    constexpr std::size_t rows_per_step = 4;
    const std::size_t rows =
        program_.has_data() ? row_count(program_, visits_[number].step.after.state) : 0;
    deep_work += expand(number) * (1 + (rows / rows_per_step));
  }
}

}  // namespace gtc::monitor
