// Process trees, which are what the miner finds: types in which each activity has one place.
#pragma once

#include <cstdint>
#include <vector>

#include "monitor/learn/mining/variants.h"

namespace gtc::learn {

// Note [Forks in loops]
//
// gtc rejects a spec in which an event can lead to two states that allow different traces. In a
// process tree an activity has one place, so without forks the last event alone tells the state.
// A fork's state also depends on its other branches. In `(a | b?)*`, a `b` after an `a` may finish
// this round, or start the next and so call for another `a`.
//
// That takes a fork which *reopens*: where it can end, it can go on with an activity that it can
// also start with. And the fork must be *exposed* to a loop: it can both start and end a round.
// The functions below that make a loop look for such forks, and widen only those. A fork that is
// the whole body changes places with the loop, as in `a{1,} | b*`. Any other becomes a *flower*,
// which takes its activities in any order and number.

/// Make trees with the functions below. They simplify, and see to it that the tree passes gtc's
/// checks. The result allows at least the traces that were asked for.
struct Tree {
  /// `repeat` takes its part once or more. `loop` takes its first part, the body, and then any
  /// number of times its second part and the body again.
  enum class Kind : std::uint8_t { nothing, leaf, sequence, choice, fork, option, repeat, loop };

  Kind kind = Kind::nothing;
  Activity activity = 0;
  std::vector<Tree> parts = {};
  /// How often the log goes through the tree, or 0 if that is not known.
  std::uint64_t count = 0;
};

Tree leaf_of(Activity activity);
Tree sequence_of(std::vector<Tree> parts);
Tree choice_of(std::vector<Tree> parts);
/// Past `max_fork_states`, the smallest branches are joined into one flower.
Tree fork_of(std::vector<Tree> parts);
Tree option_of(Tree part);
Tree repeat_of(Tree part);
Tree loop_of(Tree body, Tree redo);
/// One or more events, each of any of these activities.
Tree flower_of(const ActivitySet& activities);

/// Whether the tree allows the empty trace.
bool can_skip(const Tree& tree);
/// Whether it is `A*`, which is the option of a repeat.
bool is_star(const Tree& tree);
/// Whether `repeat_of` would have to widen it. See Note [Forks in loops].
bool exposes_reopening_fork(const Tree& tree);
/// The activities, in the order in which they are written.
ActivityList leaves_of(const Tree& tree);

}  // namespace gtc::learn
