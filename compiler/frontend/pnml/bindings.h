// Finds the bindings of a transition, without trying every value of every variable.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>
#include <vector>

#include "compiler/frontend/pnml/evaluate.h"

namespace gtc::pnml {

/// The tokens of a place that never has more of any colour than it starts with.
struct Stock {
  Stock(const Bag& initial, std::size_t parts);

  const Bag& tokens;
  /// For each part of a colour, the colours that have each value there.
  std::vector<std::map<std::int64_t, std::vector<const Colour*>>> by_part;
};
using Stocks = std::map<PlaceId, Stock>;

/// Calls `visit` with the transition's variables bound in `evaluator`, and leaves them unbound.
/// It visits each binding once whose guard is true and whose inputs `stocks` can supply. It may
/// visit others too, so `visit` must check both. Throws TooLarge. See Note [Unfolding a net].
void for_each_binding(const ColouredNet& net, const ColouredNet::Transition& transition,
                      const Stocks& stocks, Evaluator& evaluator, Effort& effort,
                      llvm::function_ref<void()> visit);

}  // namespace gtc::pnml
