// Compiles `each` away, so that the engines need to know only collections.
#pragma once

#include <memory>

#include "compiler/model/alphabet.h"
#include "compiler/model/protocol.h"
#include "compiler/support/limits.h"

namespace gtc {

// Note [Keys as collections]
//
// `each K { T }` is a fork with an optional copy of T for every value of K. The copies differ only
// in how far they have come, so T is compiled once, to a minimal *branch automaton*, and the fork
// becomes a map from the key to a state of that automaton and the values of T's `let`s. State 0 is
// that of a branch that has taken no event, and a `let` that will not be read again is set to zero.
// The map is sparse: a row of zeros is not stored. So a branch that is as good as new takes no
// memory.
//
// The term itself becomes a definition, named by its own text so that types print as they were
// written:
//
//     E = m1 : E + m2 : E + ... + [every branch can end]
//
// There is one message term for each label of the automaton. Its action tests that the branch of
// the event's key is in a state that has the label, then makes the user's tests and effects with
// the `let`s read from the row, and writes the row of the target. Tests of a branch's state are
// marked with Op::is_next, so that an event that fails one is `unexpected` and not `condition`.
//
// The guard reads two counters, which the actions keep up to date. One counts the branches that
// must still take an event, and the other those whose last guard is not sure to hold. Only a guard
// that reads shared variables can change without a step of its own branch, and only then are the
// rows searched.
//
// A nested `each` is lowered first, to a map whose key has the outer keys too. Its counters are
// then variables of the outer branch, like that branch's `let`s, and become columns of the outer
// map.
//
// Constraints and timers belong to the values of keys and not to one `each`, and have collections
// of their own. See Note [Memories by key].

// Note [Leaving an each]
//
// Only a message can change a collection, so the rows of an `each` are removed by the messages that
// can come directly after it, among them the first ones of a `catch` around it. Removing is
// harmless whenever the `each` is not running. It is left out where the `each` can end only with no
// rows.
//
// A message that can also run beside the `each` cannot do this, and in `E*` the next message is the
// `each`'s own. Such an `each` gets a second definition for its first event, which reads the map as
// empty and empties it. That form is not used everywhere because it makes the states before and
// after the first event differ, so that the row of an outer branch would never be as good as new
// again.

/// Whether a branch's row also holds its last events, for reports.
enum class BranchHistory : bool { none, kept };

/// Throws a Failure if the body of an `each` that `main` reaches may have no finite automaton.
void require_bounded_branches(const Protocol& protocol);

/// A protocol that allows the same traces and has no `each`. That is `source` itself if its `main`
/// reaches none. Otherwise it has a Lowering, and no `assert` that is about all traces. The two
/// have the same messages, so `alphabet` serves both.
///
/// The source must be contractive, and pass `require_bounded_branches`. As the front end makes
/// sure, none of its `each` may be running twice at once. Throws TooLarge.
std::shared_ptr<const Protocol> lower_keys(std::shared_ptr<const Protocol> source,
                                           const Alphabet& alphabet, const Budget& budget,
                                           BranchHistory history = BranchHistory::none);

}  // namespace gtc
