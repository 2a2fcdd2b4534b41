// What a log has never used.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstddef>
#include <string>
#include <vector>

#include "monitor/engine/lazy_dfa.h"

namespace gtc::monitor {

struct MessageCoverage {
  /// Of those that `main` reaches.
  std::size_t count = 0;
  std::vector<std::string> unused;
};

MessageCoverage message_coverage(const LazyDfa& dfa);

/// Visits the unused transitions of the minimal automaton, those nearest to the start first.
void for_each_unused_edge(const LazyDfa& dfa,
                          llvm::function_ref<void(StateId, SymbolId, StateId)> visit);

}  // namespace gtc::monitor
