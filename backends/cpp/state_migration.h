// Restoring what a table monitor saved when timeouts did not yet obey `where`.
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
  /// Defines `earlier_table`. A header's fingerprint is its engine's plus that of its timers.
  void write(llvm::raw_ostream& out, std::uint64_t of_timers) const;

  std::uint64_t fingerprint;
  /// For each earlier state, one that the same events lead to now. Of several, it is the one in
  /// which most timeouts are armed, since all that might have been were armed then. It is
  /// `state_count` if only a timeout that was armed wrongly led there.
  std::vector<std::uint32_t> states;
  std::uint32_t state_count;
};

/// Compiles the spec once more, as it was read then. Nothing if no `where` arms a timeout, or the
/// spec had no table.
std::optional<StateMigration> plan_migration(const Dfa& dfa, std::size_t string_capacity,
                                             const Budget& budget);

}  // namespace gtc::cpp
