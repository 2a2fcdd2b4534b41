// The check that a monitor always knows what may follow an event, whose error is
// `nondeterministic`. A protocol passes if, whenever one label leads from a state to several
// states, those all allow the same traces. This file is for protocols without data; see
// data/overlaps.h for the others.
#pragma once

#include <array>
#include <optional>

#include "compiler/automata/difference.h"
#include "compiler/automata/explore.h"
#include "compiler/branches/packed_system.h"

namespace gtc {

/// A label that leads from one state to two states that are not equivalent.
struct Conflict {
  StateId source;
  LabelId label;
  std::array<StateId, 2> targets;
  /// What tells the targets apart. It is absent if the search for it gave up, and then the real
  /// conflict may be one that follows this one.
  std::optional<Difference> difference = {};
  /// A shortest trace to `source`.
  Trace trace = {};
};

// Note [Deciding determinism]
//
// Call two edges with the same source and label a candidate. The protocol is deterministic if the
// two targets of every candidate allow the same traces. Comparing states of a nondeterministic
// graph takes the subset construction in general, but asking whether *all* candidates are harmless
// does not.
//
// Prune the graph: in each state, keep only the first edge of each label. The pruned graph is
// deterministic, so minimisation finds its equivalent states. Then:
//
// - If the targets of every candidate are equivalent in the pruned graph, that equivalence is a
//   bisimulation of the whole graph, so every candidate is harmless.
// - If every candidate is harmless, pruning changed no state's traces, so the targets are
//   equivalent in the pruned graph too.
//
// One minimisation therefore decides the question, and gives the minimal automaton as well. Subsets
// are needed only to explain a rejection, since pruning can also separate the targets of a harmless
// candidate that comes before a real conflict.

/// Returns the minimal automaton, or nothing if the explored graph has a conflict.
std::optional<Automaton> minimize_if_deterministic(const Exploration& explored);

/// Returns the conflict nearest the start. The graph must have one. This builds subsets, and if
/// they grow too large, the result may be a later conflict, or at worst one without a `difference`.
Conflict find_conflict(const Exploration& explored);

/// Returns the error for a conflict. It marks both places that can take the event, and says what
/// each of them would allow next.
Diagnostic explain_conflict(const PackedSystem& system, const Exploration& explored,
                            const Conflict& conflict, const Budget& budget);

/// A Conflict whose states are given by their words, for searches that build no graph of the whole
/// protocol.
struct Ambiguity {
  Trace trace;
  LabelId label;
  std::vector<Word> source;
  std::array<std::vector<Word>, 2> targets;
  std::optional<Difference> difference;
  /// True if the target that does not allow the difference is known to allow it later.
  bool is_only_early = false;
};

/// Like explain_conflict(), for an Ambiguity.
Diagnostic explain_ambiguity(const PackedSystem& system, const Ambiguity& conflict,
                             const Budget& budget);

}  // namespace gtc
