// The check that an event never leaves a monitor guessing: `nondeterministic`.
#pragma once

#include <array>
#include <optional>

#include "compiler/automata/difference.h"
#include "compiler/automata/explore.h"
#include "compiler/branches/packed_system.h"

namespace gtc {

/// One label from one state to two that are not equivalent.
struct Conflict {
  StateId source;
  LabelId label;
  std::array<StateId, 2> targets;
  /// Absent if the search gave up. The conflict that matters is then this one or one after it.
  std::optional<Difference> difference = {};
  /// A shortest one to `source`.
  Trace trace = {};
};

// Note [Deciding determinism]
//
// Equivalence in a nondeterministic graph is hard in general, but this question is not. Keep only
// the first edge of each label in each state. If the targets of every conflict are equivalent in
// that deterministic graph, then that equivalence is a bisimulation of the whole graph, and no
// conflict matters. And if no conflict matters, dropping edges changed no state's traces, so the
// targets are equivalent there. One minimisation decides it, and yields the automaton too.

/// The minimal automaton, if the explored graph is deterministic in the sense of the language.
std::optional<Automaton> minimize_if_deterministic(const Exploration& explored);

/// For a graph that is not: the conflict nearest the start. Finding it does take subsets, and if
/// they grow too large the result is a later conflict, or at worst one with no difference.
Conflict find_conflict(const Exploration& explored);

/// Points at both occurrences, and says what each of them would allow next.
Diagnostic explain_conflict(const PackedSystem& system, const Exploration& explored,
                            const Conflict& conflict, const Budget& budget);

/// A conflict by the words of its states, for which there need be no graph.
struct Ambiguity {
  Trace trace;
  LabelId label;
  std::vector<Word> source;
  std::array<std::vector<Word>, 2> targets;
  std::optional<Difference> difference;
  /// Whether the side that does not allow the difference is known to allow it later.
  bool is_only_early = false;
};

Diagnostic explain_ambiguity(const PackedSystem& system, const Ambiguity& conflict,
                             const Budget& budget);

}  // namespace gtc
