// Comparing two Dfas, which may come from different notations: do they allow the same traces of
// events, in the same time, and end after the same?
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "compiler/dfa/dfa.h"

namespace gtc {

/// A trace after which one spec allows something that the other does not.
struct ExtraTrace {
  enum class Kind : std::uint8_t {
    /// Only this spec allows the last event.
    event,
    /// Both allow the trace, and only this one can end after it.
    ending,
    /// The trace ends in a timeout of the other spec, and only this one still waits when that is
    /// due. The fields below are then from the other spec's side.
    waiting,
    /// If nothing follows the trace, the other spec misses a deadline while this one is in time.
    delay,
    /// The trace is empty, and only this spec can start with the inputs.
    start
  };

  Kind kind;
  /// The events, under the names of the spec that has the trace.
  std::vector<std::string> trace = {};
  /// If values or times matter: the same events with those, and the inputs.
  std::vector<std::string> run = {};
  std::string inputs = {};
  /// For an event: where this spec takes it, and the event in full if its name does not say it all.
  /// For a delay: the other's deadline, and its text.
  std::optional<Span> place = {};
  std::string event = {};
  /// The names of the events that the other spec has next at that point, conditions aside.
  std::vector<std::string> instead = {};
  /// The declaration of one of those that has the same label as the event, if there is one.
  std::string near_miss = {};
  /// Whether the last event is a timeout.
  bool is_timeout = false;
};

/// What is known of the traces that only one of two specs has.
struct Extra {
  /// It is a shortest one, unless a spec has keys or collections.
  std::optional<ExtraTrace> trace;
  /// Why it is not known whether there is one, if that is so.
  std::string undecided = {};
};

/// One side of a comparison: a spec, or a role's view of one.
struct Compared {
  std::shared_ptr<const Dfa> dfa;
  /// Null unless `dfa` is a view that is a type of its own.
  std::shared_ptr<const Dfa> whole = {};
  /// False if the view may accept more than the role can see.
  bool is_exact = true;
};

/// Events are compared by what they are, and not by their names. Throws Failure if a limit is
/// passed.
///
/// If the Dfas are views of one role and `keeps_role` is set, only the differences count that would
/// trouble an agent of the first among those of the second: what the first may send or leave
/// unsent, and what the second may deliver or leave undelivered.
std::array<Extra, 2> compare(const Compared& first, const Compared& second, bool keeps_role,
                             const Budget& budget);

}  // namespace gtc
