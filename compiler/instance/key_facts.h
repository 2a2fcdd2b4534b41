// What the text of a protocol says about its keys: whether their values matter, and whether the
// branches of an `each` can affect one another. The checks learn from it how many values to try.
#pragma once

#include <cstddef>
#include <map>
#include <set>

#include "compiler/model/alphabet.h"

namespace gtc {

// Note [Cut-offs]
//
// Branches are *independent* if none assigns a shared variable, reads one that can change meanwhile
// or uses a collection, and if every constraint and timeout that they touch is theirs alone. Nor
// may the type around them need one of their events, to start the handler of a `catch` or to pass a
// guard while that still holds. Take any run of such a protocol, and delete the events that the
// branches of one value took. What is left is a run too: no other step read anything that those
// events wrote, and an `each` can end without that branch if it could with it. So a fault needs
// only the values that show it:
//
// - A broken invariant, a stuck branch, `possible` and `before` each turn on one event or one
//   branch, and need one value of each key.
// - A match of a `never` pattern needs one value for each event of the pattern. This is why an
//   assertion that counts events can need more values than `--set-size` gives.
// - A state from which something is out of reach may owe that to every `each` at once, since
//   entering one can settle a choice. It needs one value in each `each`, and `leads to` needs one
//   more for its first event.
//
// The last case also needs the deleted value to be like any unused one, or deleting its events
// would open a new way on. That holds unless a condition reads the key: `where id <= 5` can use up
// the values. Such a protocol has no cut-off for these checks, except for `terminates`, since a
// way to the end never needs to start a branch.

/// A number for each key.
using KeyCounts = IdVector<KeyId, std::size_t>;

struct KeyFacts {
  using Changes = std::map<VariableId, std::set<ActionId>>;

  KeyFacts(const Protocol& protocol, const Alphabet& alphabet);

  /// How many `each` of the key `main` reaches.
  KeyCounts eaches;
  /// The most places in which one event can have a value of the key. It is nearly always 1.
  KeyCounts places;
  /// Whether it can matter which value the key has, and not only whether two values are equal.
  IdVector<KeyId, bool> is_read;
  /// Whether a constraint or a timeout has a memory for each value of the key.
  IdVector<KeyId, bool> has_rules;
  /// The variables that a message can assign while a branch waits, with the actions that do so.
  Changes changing;
  /// See Note [Cut-offs]. This is true if there is no `each`.
  bool are_independent = true;
  /// Whether some branch of a fork goes on after an `each`, while another has an `each` too.
  bool has_sequel_in_fork = false;
};

/// The values of each key that suffice for a match of `pattern`, if there is any match.
KeyCounts values_for_pattern(const Protocol& protocol, const Alphabet& alphabet, TermId pattern);

/// The variables of the `let`s that `root` reaches.
std::set<VariableId> lets_in(const Protocol& protocol, TermId root);

}  // namespace gtc
