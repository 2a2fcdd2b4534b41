// A Petri net without its silent steps.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <vector>

#include "compiler/nets/net_system.h"

namespace gtc {

/// A step is a visible transition, with those silent ones before it that cannot wait. It has the
/// net's visible traces, and can end after the same ones, in far fewer markings.
class VisibleNetSystem final : public NetSystem {
 public:
  VisibleNetSystem(const Net& net, std::vector<LabelId> labels, const Budget& budget);

  /// Throws Pump if the markings that it needs have no end.
  GuardId expand(Words state, Successors& out) override;

 private:
  using Transitions = std::vector<std::size_t>;

  /// Calls `visit` with the number of each marking that it comes to, once that is loaded. `visit`
  /// adds the transitions without which its goal cannot be had from there, or returns true to stop.
  bool search(std::uint32_t start, llvm::function_ref<bool(std::uint32_t)> visit);
  void add(llvm::ArrayRef<std::size_t> transitions);
  void close();
  bool seeks_dead_end(std::uint32_t marking);
  bool seeks(const Marking& goal, std::uint32_t marking);

  /// For each place, the silent transitions that give to it, and that take from it.
  IdVector<PlaceId, Transitions> givers_;
  IdVector<PlaceId, Transitions> takers_;
  /// The stubborn set in hand.
  Transitions set_;
  std::vector<bool> is_in_set_;
};

}  // namespace gtc
