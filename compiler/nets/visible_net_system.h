// The visible steps of a Petri net: all of them for the explorer, or one at a time for a monitor.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <vector>

#include "compiler/nets/net_system.h"

namespace gtc {

/// A step is a visible transition, together with the silent ones that must fire before it. The
/// system has the net's visible traces, and can end after the same ones, in far fewer markings.
class VisibleNetSystem final : public NetSystem {
 public:
  VisibleNetSystem(const Net& net, TransitionLabels labels, const Budget& budget);

  /// Throws UnboundedRun if the markings that the steps pass through have no end.
  GuardId expand(Words state, Successors& out) override;

  /// Chooses the markings that the next three functions start from, in place of exploring. They
  /// throw TooLarge if they meet more than `max_markings` between two calls of this.
  void start_from(llvm::ArrayRef<Words> markings, std::size_t max_markings);
  /// Appends the markings that a visible transition can lead to, some perhaps more than once.
  void add_steps(std::size_t transition, Successors& out);
  bool can_fire(std::size_t transition);
  /// Whether silent transitions can lead to a marking in which the net may end.
  bool can_end();

 private:
  using Transitions = std::vector<std::size_t>;

  /// Searches along silent transitions from `starts_`, and calls `visit` with each marking once it
  /// is loaded. `visit` returns true to stop. Otherwise it calls `add` with transitions of which
  /// one must fire on any path to its goal. See Note [Silent steps].
  bool search(llvm::function_ref<bool(std::uint32_t)> visit);
  void add(llvm::ArrayRef<std::size_t> transitions);
  /// Grows `set_` into a stubborn set of the loaded marking.
  void close();
  /// Two visitors for `search`. Each returns whether the marking is its goal.
  bool seeks_dead_end(std::uint32_t marking);
  bool seeks(const Marking& goal, std::uint32_t marking);

  /// For each place, the silent transitions that give to it, and those that take from it.
  IdVector<PlaceId, Transitions> givers_;
  IdVector<PlaceId, Transitions> takers_;
  llvm::SmallVector<std::uint32_t> starts_;
  /// The stubborn set that is being built.
  Transitions set_;
  std::vector<bool> is_in_set_;
};

}  // namespace gtc
