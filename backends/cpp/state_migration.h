// Lets a table monitor restore the states that were saved by earlier releases of gtc, in which a
// `where` had no say in whether an event armed a timeout.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/dfa/dfa.h"

namespace gtc::cpp {

/// A saved state holds a state's number. In the *earlier* table of a spec, every event of a symbol
/// armed its timeouts, so the states and their numbers were not the same.
struct StateMigration {
  /// Defines `earlier_table`. `of_timers` is the fingerprint of the timers' tables, which a header
  /// adds to that of its engine.
  void write(llvm::raw_ostream& out, std::uint64_t of_timers) const;

  std::uint64_t fingerprint;
  /// For each earlier state, the present state that the same events lead to. If there are several,
  /// it is the one with the most timeouts armed, since the earlier table armed all that it could.
  /// It is `state_count` if the earlier state could only be reached by a timeout that was armed
  /// wrongly.
  std::vector<std::uint32_t> states;
  std::uint32_t state_count;
};

/// Builds the earlier table, and matches its states with those of `dfa`. Returns nothing if no
/// `where` decides whether a timeout is armed, or if the spec had no table then.
std::optional<StateMigration> plan_migration(const Dfa& dfa, std::size_t string_capacity,
                                             const Budget& budget);

}  // namespace gtc::cpp
