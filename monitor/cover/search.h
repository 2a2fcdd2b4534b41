// Finds a cheap way from a state to a step that is wanted.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <array>
#include <functional>
#include <optional>
#include <queue>
#include <vector>

#include "monitor/cover/step_finder.h"

namespace gtc::monitor {

// Note [Novelty]
//
// The states of a protocol with data are too many to visit, and most differ in ways that do not
// matter, such as which keys are in use. So this is Dijkstra's algorithm with the pruning of
// Lipovetzky and Geffner's width-based planning. A state is described by *facts*: this point is
// running, this predicate holds, some branch is in this state. A state is *near* if it has a fact,
// or a pair of facts, that no earlier state had. There are only quadratically many of those, and
// they are enough for most transitions.
//
// A deep search goes on when the near states are used up. It takes turns between the states in
// which a variable has a new value or a collection a new size, which is how it counts up to a
// bound, and all the others. Neither search proves anything by failing.
//
// With a minimal DFA, the fact is its state, and the search is breadth first.

struct SearchGoal {
  std::function<bool(const TrackedStep&)> is_reached;
  /// What a step costs, or nothing if it cannot be used. If this is null, each costs 1.
  std::function<std::optional<double>(const TimedState& before, const TrackedStep&)> cost = {};
};

struct Way {
  /// The number of the state that it starts from.
  std::size_t start;
  std::vector<TrackedStep> steps;
};

/// See Note [Novelty].
class NoveltySearch {
 public:
  struct Limits {
    /// The steps that one call of `next` may try from near states, and from others.
    std::size_t near;
    std::size_t deep = 0;
  };

  /// The limit on near steps that suits a search from the middle of a conversation.
  static constexpr std::size_t nearby = 10'000;

  NoveltySearch(StepFinder& finder, SearchGoal goal, const std::vector<TimedState>& starts,
                Limits limits);

  /// The next way to a step that reaches the goal. The goal may shrink between calls.
  std::optional<Way> next();
  /// After `next` has found no way: whether a limit has kept it from states that it has come to.
  bool has_given_up() const {
    return has_skipped_near_ || !queues_[new_value].empty() || !queues_[new_state].empty();
  }

 private:
  enum Rank : std::uint8_t { near, new_value, new_state, known };

  struct Visit {
    TrackedStep step;
    /// A start is its own parent.
    std::size_t parent;
    /// A hash of the facts of its start. Values are new or not among the states of one origin, so
    /// that a counter is counted up for each kind of input.
    std::uint64_t origin;
    double cost;
    bool is_near = false;
  };
  using Entry = std::pair<double, std::size_t>;

  void add_facts_of_data(const Valuation& values, std::vector<std::uint64_t>& facts) const;
  std::vector<std::uint64_t> facts_of(const TimedState& timed) const;
  std::optional<double> value_novelty(const State& state, std::uint64_t origin,
                                      std::uint64_t all_facts);
  std::pair<Rank, double> rank(const TimedState& timed, std::uint64_t origin);
  void add(Visit visit, bool is_start);
  std::size_t expand(std::size_t number);
  Way way_to(std::size_t number) const;

  StepFinder& finder_;
  const MonitorProgram& program_ = finder_.tracker().program();
  SearchGoal goal_;
  Limits limits_;
  std::vector<Visit> visits_;
  /// By rank. That of the near states also has the steps that reach the goal.
  std::array<std::priority_queue<Entry, std::vector<Entry>, std::greater<>>, known> queues_;
  /// The hashes of the facts, pairs, values and states so far.
  llvm::DenseSet<std::uint64_t> seen_;
  /// How many values each variable has had, and how many sizes each collection.
  llvm::DenseMap<std::uint64_t, std::size_t> value_counts_;
  bool has_skipped_near_ = false;
};

}  // namespace gtc::monitor
