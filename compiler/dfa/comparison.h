// Comparing two Dfas, which may come from different notations: do they allow the same traces of
// events, and end after the same?
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "compiler/dfa/dfa.h"

namespace gtc {

/// A shortest trace that one spec allows, or can end after, and the other does not.
struct ExtraTrace {
  /// The events, under the names of the spec that has the trace.
  std::vector<std::string> trace;
  /// True if both specs allow the trace, and only this one can end after it.
  bool is_ending;
  /// Unless `is_ending`: where this spec takes the last event, and that event in full if its name
  /// does not already say it.
  std::optional<Span> place = {};
  std::string event = {};
  /// The names of the events that the other spec allows at that point.
  std::vector<std::string> instead = {};
  /// The declaration of one of those that has the same label as the event, if there is one.
  std::string near_miss = {};
  /// True if the trace ends in a timeout of the other spec, and only this one still waits when that
  /// is due. The fields above are then from the other spec's side.
  bool is_waiting = false;
};

/// Returns the extra trace of each spec, if it has one. Events are compared by what they are, and
/// not by their names. Throws Failure if a spec has data or a deadline that the other lacks, or if
/// a limit is passed.
std::array<std::optional<ExtraTrace>, 2> compare(const Dfa& first, const Dfa& second,
                                                 const Budget& budget);

}  // namespace gtc
