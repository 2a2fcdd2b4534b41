// Finds the forks in a minimal automaton.
//
// Note [Finding forks]
//
// Two labels are *concurrent* in a state if both are allowed there, and both orders lead to the
// same state. In a fork, each label of one branch is concurrent with each of every other. So,
// starting from some labels that are concurrent in one state, we follow them and add all that are
// concurrent with one of them on the way. The branches are then the groups of labels that are
// connected by *not* being concurrent, and each branch's automaton is what its labels do while the
// others wait.
//
// That is only a guess, until the product of the branches has been compared with the automaton,
// state by state. The comparison also demands that the same thing follows wherever the fork can
// end.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "compiler/automata/automaton.h"

namespace gtc {

/// What a state allows next. Two states of a minimal automaton never allow the same.
struct Continuation {
  /// Sorted.
  std::vector<Edge> edges;
  bool can_end = false;

  bool is_empty() const { return edges.empty() && !can_end; }
  auto operator<=>(const Continuation&) const = default;
};

Continuation continuation_of(const Automaton& automaton, StateId state);

struct Fork {
  /// Minimal automata with no label in common.
  std::vector<Automaton> branches;
  /// What follows the fork. It is empty if the fork cannot end.
  Continuation after;
};

class ForkFinder {
 public:
  /// `steps` is a budget that several finders share. Once it is spent, they find nothing more.
  ForkFinder(const Automaton& automaton, std::size_t& steps)
      : automaton_(automaton), steps_(steps) {}

  /// Returns the forks that start in `next`, and leaves there only what they do not account for.
  std::vector<Fork> take_forks(Continuation& next);

 private:
  struct Region;

  bool spend(std::size_t steps);
  bool are_concurrent(std::optional<StateId> source, Edge first, Edge second) const;
  bool note_concurrent(std::optional<StateId> source, const std::vector<Edge>& edges,
                       Region& region);
  bool grow(const Continuation& next, Region& region);
  std::optional<Fork> fork_in(const Region& region);

  const Automaton& automaton_;
  std::size_t& steps_;
};

}  // namespace gtc
