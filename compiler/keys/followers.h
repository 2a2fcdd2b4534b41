// Finds the terms that can take the first event after an `each`. They are the ones that remove its
// rows. See Note [Leaving an each].
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/model/protocol.h"
#include "compiler/support/digraph.h"

namespace gtc {

struct Followers {
  /// Messages, and other `each` terms. While one of them takes an event, the `each` is not running.
  std::vector<TermId> terms;
  /// Whether some were left out, because they can also run beside the `each`, or are the `each`.
  bool is_partial = false;
};

/// The protocol's `each` terms must have no operands, as in a TypeCopy. It must outlive the finder,
/// and keep the structure of its terms meanwhile.
class FollowerFinder {
 public:
  explicit FollowerFinder(const Protocol& protocol);

  /// The followers that interrupt `each` through a `catch`, and unless `only_handlers`, those that
  /// come when it ends. Takes time linear in the terms.
  Followers of(TermId each, bool only_handlers) const;

 private:
  void add_next(TermId id, const std::vector<bool>& ends_with_each,
                std::vector<std::uint32_t>& next) const;

  const Protocol& protocol_;
  IdVector<TermId, bool> empty_;
  Digraph parts_;
  Digraph wholes_;
  /// From a term to the parts that it can start with, and from a part to the terms that can end
  /// with it.
  Digraph first_parts_;
  Digraph ended_wholes_;
};

}  // namespace gtc
