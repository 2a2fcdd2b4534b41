// Events, states and refusals in words, for reports of any form.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/support/source.h"
#include "monitor/conversations/judge.h"

namespace gtc::monitor {

/// "a" or "{a, b}", and nothing for no name.
std::string describe_names(llvm::ArrayRef<std::string_view> names);

std::string describe_cell(const Cell& cell);

/// "2d 22h 55min"
std::string describe_time(Duration time);

/// In the notation of a message: `pay(amount = 3) from a to b`.
std::string describe_event(const Interpreter& interpreter, const Observation& event);

struct StateText {
  std::string type;
  std::vector<std::string> store;
  std::string values;
};

/// The first few of its (type, DCS) states.
std::vector<StateText> describe_states(const LazyDfa& dfa, const State& state);

/// The same as lines, such as "type: a : b" and "DCS: a {b}".
std::vector<std::string> describe_states_in_lines(const LazyDfa& dfa, const State& state);

/// What the first few messages that are next, but locked, wait for: all, or those of `symbol`.
std::vector<Mark> locks(const LazyDfa& dfa, const State& state, std::optional<SymbolId> symbol);

struct Explanation {
  std::string message;
  std::vector<std::string> notes = {};
  /// Whether a `condition` is one that a value out of range has refused, and so an `overflow`.
  bool is_out_of_range = false;

  gt::Reason reason(gt::Reason ruled) const {
    return is_out_of_range ? gt::Reason::overflow : ruled;
  }
};

/// For a step that the checker refuses as `condition`. With `sources`, it says where that is
/// written.
Explanation explain_condition(const LazyDfa& dfa, const Sources* sources, const State& state,
                              SymbolId symbol, Parts parts);

/// For a verdict that rests on values of `--each` that are no longer remembered.
Explanation explain_forgotten(const Judge& judge);

Explanation explain(const Judge& judge, const Sources& sources, const Refusal& refusal);
Explanation explain(const Judge& judge, const Sources& sources, const Alarm& alarm);

}  // namespace gtc::monitor
