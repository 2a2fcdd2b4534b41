// What a table monitor consists of, in C++ or in C. Both are written from one plan, so that they
// take the same steps and save the same bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backends/cpp/data/data_table.h"
#include "compiler/branches/timer_system.h"

namespace gtc::cpp {

/// The automaton that earlier releases of gtc built for a spec, in which a `where` had no say in
/// whether an event armed a timeout. Its saved states still restore.
struct EarlierTable {
  std::uint64_t fingerprint;
  /// For each of its states, the present one, or their number if none corresponds.
  std::vector<std::uint32_t> states;
};

/// Every action has its number in `code` by the time that this is made.
struct TablePlan {
  /// `budget` is the one that `dfa` was built within. Throws TooLarge if the tables would be too
  /// large, and Failure if the capacities are too large together.
  TablePlan(const Dfa& automaton, const Capacities& capacities, const Budget& budget);

  const Dfa& dfa;
  TransitionTable transitions;
  /// Both are absent if the monitor reads no values.
  std::optional<DataCode> code;
  std::optional<DataTable> data;
  std::optional<EarlierTable> earlier;
  std::uint64_t fingerprint;
  std::size_t saved_bytes;
};

/// The parts of a header's opening comment. The description has the `///` comments that are not on
/// a message.
std::string title_of(const Vocabulary& vocabulary);
std::string description_of(const Protocol& protocol);
std::string summary_of(const Automaton& automaton);

/// The number in the include guard: a hash of all that sets this header apart. Two different
/// headers for one namespace thus fail to compile together. A guard named after the namespace would
/// silently hide the second.
std::uint64_t guard_of(const Protocol& protocol, std::string identity);

// The rest serves lazy monitors too.

/// Whether the monitor's timers follow Note [Dynamic timers]. That also serves a protocol that
/// reads `now`, and one with collections, whose state must not be copied to try an event.
bool uses_dynamic_timers(const Protocol& protocol);

/// The times that a monitor keeps beside its own, and the bytes that all add to a saved state.
std::size_t timer_slots(const Protocol& protocol);
std::size_t timer_bytes(const Protocol& protocol);

/// The most effects on timers that one symbol has, and the most keys of a timer. Both are at
/// least 1.
std::size_t most_effects(const TimerSystem& system);
std::size_t most_keys(const Protocol& protocol);

/// Whether an effect needs more of an event than its symbol and its time.
bool effect_reads_event(const Protocol& protocol, gt::detail::TimerEffect effect, ActionId action);

/// Numbers the actions and the formulas of the timers. Their order is part of the fingerprint.
void number_timer_code(const Alphabet& alphabet, DataCode& code);

/// The fingerprint of saved states, given that of the engine's tables. `code` may be null.
std::uint64_t whole_fingerprint(std::uint64_t of_tables, const Vocabulary& vocabulary,
                                const DataCode* code);

}  // namespace gtc::cpp
