// The reversed edges of an automaton, for searching backwards.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <span>
#include <vector>

#include "compiler/automata/automaton.h"

namespace gtc {

class Predecessors {
 public:
  /// Reverses the edges for which `counts` is true, or all edges if it is null.
  explicit Predecessors(const Automaton& graph, llvm::function_ref<bool(Edge)> counts = nullptr);

  /// The source of each edge into `state`. A source appears once for each such edge.
  std::span<const StateId> of(StateId state) const {
    return {sources_.data() + first_[index(state)], sources_.data() + first_[index(state) + 1]};
  }

  /// Marks the states for which `is_target` is true, and all from which a path leads to one.
  IdVector<StateId, bool> leading_to(llvm::function_ref<bool(StateId)> is_target) const;

 private:
  LargeVector<std::uint32_t> first_;
  LargeVector<StateId> sources_;
};

}  // namespace gtc
