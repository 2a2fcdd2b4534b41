// Compiles `each` away, so that the engines need to know only collections.
#pragma once

#include <memory>

#include "compiler/model/alphabet.h"
#include "compiler/model/protocol.h"
#include "compiler/support/limits.h"

namespace gtc {

/// Whether a branch's row also holds its last events, for reports.
enum class BranchHistory : bool { none, kept };

/// A protocol that allows the same traces and has no `each`. That is `source` itself if its `main`
/// reaches none. Otherwise it has a Lowering, and no `assert` that is about all traces. The two
/// have the same messages, so `alphabet` serves both.
///
/// The source must be contractive. Throws a Failure if the body of an `each` is unbounded, or an
/// `each` can be running any number of times at once, and TooLarge if its automaton is too large.
std::shared_ptr<const Protocol> lower_keys(std::shared_ptr<const Protocol> source,
                                           const Alphabet& alphabet, const Budget& budget,
                                           BranchHistory history = BranchHistory::none);

}  // namespace gtc
