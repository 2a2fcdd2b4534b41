// Runs the checks on the states of a protocol with keys, collections or `now`, in the order that
// the language defines. Note [Instances] says how.
#pragma once

#include <cstddef>
#include <optional>

#include "compiler/checks/fault.h"
#include "compiler/dfa/dfa.h"

namespace gtc {

/// Whether the checks on states must go through instances. The protocol may be lowered.
bool needs_instances(const Protocol& protocol);

struct InstanceVerdict {
  /// The first fault that has a run. Its counterexample is over the lowered protocol, and it has no
  /// labels or states, since those would be an instance's.
  std::optional<Fault> fault;
  /// The most values of each key and elements of each collection that every check tried. Nothing
  /// if the verdicts hold for any number, and 0 if a check has no verdict.
  std::optional<std::size_t> up_to;
  /// Whether it is known that the first transition whose condition holds is the right one.
  bool suits_table = false;
};

/// Reports what `check_data` and `check_assertions` do. `vocabulary` is that of the lowered
/// protocol, whose recursion must be bounded. `table` is its control automaton if a back end needs
/// that, and anything that would make a table wrong is then an error even if the spec allows it.
/// Throws TooLarge.
InstanceVerdict check_instances(const Vocabulary& vocabulary, const Dfa* table,
                                const Budget& budget, Diagnostics& diagnostics);

}  // namespace gtc
