// Events, states and unmet conditions in words, for findings, the simulator and the library.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/support/source.h"
#include "monitor/engine/classifier.h"
#include "monitor/engine/clock.h"
#include "monitor/loop/finding.h"
#include "monitor/report/branch_findings.h"

namespace gtc::monitor {

/// Names as a spec would write them: "a" or "{a, b}", and nothing for no name.
std::string describe_names(llvm::ArrayRef<std::string_view> names);

/// A value of a record, shortened, as a spec would write it.
std::string describe_cell(const Cell& cell);

/// The file and line at which a span starts, as in "shop.gt:12".
std::string describe_place(const Sources& sources, Span span);

/// An event in the notation of a message: `pay(amount = 3) from a to b`.
std::string describe_event(const EventClassifier& classifier, const Observation& event);

/// One (type, DCS) state in words.
struct StateText {
  std::string type;
  std::vector<std::string> store;
  std::string values;
  /// The first few branches that have started. They refer to the state.
  BranchList branches;
};

/// Describes the first few members of a set. For a net, the `type` of each is its marking.
std::vector<StateText> describe_states(const MonitorProgram& program, const State& state);

/// The same as lines, such as "type: a : b" and "DCS: a {b}".
std::vector<std::string> describe_states_in_lines(const MonitorProgram& program,
                                                  const State& state);

/// The constraints that hold back the first few messages which are next but locked. With `symbol`,
/// only the messages of that symbol count. Constraints that have keys count only with `parts`.
std::vector<Mark> locks(LazyDfa& dfa, const State& state, std::optional<SymbolId> symbol,
                        Parts parts = {});

/// Why an event is refused.
struct Explanation {
  /// The step's reason, except that a condition that has a value out of range is an `overflow`.
  gt::Reason reason;
  std::string message = {};
  std::vector<std::string> notes = {};
};

/// Explains a step that is refused as `condition`. With `sources`, it says where the condition is
/// written.
Explanation explain_condition(const MonitorProgram& program, const Sources* sources,
                              const State& state, SymbolId symbol, Parts parts);

/// The same for `locked`. `name` is what to call the event.
Explanation explain_lock(LazyDfa& dfa, const Sources* sources, const std::string& name,
                         const State& state, SymbolId symbol, Parts parts);
Explanation explain_deadline(const MonitorProgram& program, const Sources& sources,
                             const Firing& firing);

/// Explains a step that is refused for any reason, for a caller that has no log to refer to.
Explanation explain_refusal(LazyDfa& dfa, const Sources* sources, gt::Reason reason,
                            const std::string& name, const State& state, SymbolId symbol,
                            Parts parts);

/// "pay must come from buyer, not shop". If nothing is `given`, it names the missing `part`.
std::string describe_difference(const Message& message, const std::string& wanted,
                                const std::string& given, const char* part);
/// Notes on a label that matches no message. Absent if the label is like nothing in the protocol.
std::optional<Lines> suggest_label(const Protocol& protocol, std::string_view label);

// These are in describe_branches.cpp.

/// "id", or "link and stream".
std::string describe_key_names(const KeyedBranch& branch);
/// "expects answer or cancel"
std::string describe_waiting(const MonitorProgram& program, const Alternative& state,
                             const KeyedBranch& branch);
/// Explains an event that is `unexpected`, if that is because of its branch or of open ones.
std::optional<Explanation> explain_by_branches(const MonitorProgram& program,
                                               const std::string& name, const State& state,
                                               SymbolId symbol, const BranchContext& context);

KeyValues keys_of_firing(const Protocol& protocol, const Firing& firing);
/// "for id 1, pay within days * 1d after invoice, which was 7d"
std::string describe_timer(const Protocol& protocol, const Firing& firing);

}  // namespace gtc::monitor
