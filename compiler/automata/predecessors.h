// A graph's edges, backwards.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <span>
#include <vector>

#include "compiler/automata/automaton.h"

namespace gtc {

class Predecessors {
 public:
  /// By the edges that `counts`, or by all of them.
  explicit Predecessors(const Automaton& graph, llvm::function_ref<bool(Edge)> counts = nullptr);

  /// One for each edge.
  std::span<const StateId> of(StateId state) const {
    return {sources_.data() + first_[index(state)], sources_.data() + first_[index(state) + 1]};
  }

  /// The states from which a path leads to one that `is_target`, and those too.
  IdVector<StateId, bool> leading_to(llvm::function_ref<bool(StateId)> is_target) const;

 private:
  LargeVector<std::uint32_t> first_;
  LargeVector<StateId> sources_;
};

}  // namespace gtc
