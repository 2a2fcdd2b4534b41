// Whether two protocols allow the same events.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "compiler/dfa/dfa.h"

namespace gtc {

/// A shortest trace that one of the two allows, or completes, and the other does not.
struct ExtraTrace {
  /// In the names of the one that has it.
  std::vector<std::string> trace;
  /// Whether both allow it, and only this one can end there.
  bool is_ending;
  /// Otherwise: where this one takes the last event, and that event if its name does not say it.
  std::optional<Span> place = {};
  std::string event = {};
  /// What the other can do instead.
  std::vector<std::string> instead = {};
  /// One of those that has the event's label, in full.
  std::string near_miss = {};
  /// Whether it is the other way round, and the last event a timeout: only this one lets it pass.
  bool is_waiting = false;
};

/// The surplus of each. Throws Failure if one has data or a deadline that the other lacks.
std::array<std::optional<ExtraTrace>, 2> compare(const Dfa& first, const Dfa& second,
                                                 const Budget& budget);

}  // namespace gtc
