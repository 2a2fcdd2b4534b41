// What a finding says about the branches of an `each`: which one an event belongs to, what that one
// has taken and expects, and which others are open.
//
// A log can have a finding on every line, and a million branches. So with Reach::bounded, nothing
// here takes longer for there being more branches or elements.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/data/keyed_branches.h"
#include "monitor/engine/lazy_dfa.h"

namespace gtc::monitor {

/// The keys that an event of `symbol` mentions, in the order of their declarations.
KeyValues keys_of_event(const MonitorProgram& program, SymbolId symbol, Parts parts);

/// `LazyDfa::unlocked`, except that a test which would visit rows beyond the reach counts as met.
std::vector<MessageId> expected_within(Reach reach, LazyDfa& dfa, const State& state);

/// Where a refused event stands among the branches. It refers to the state and to the event.
struct BranchContext {
  /// The innermost branch that the event reaches. Absent unless a running `each` has its message.
  std::optional<KeyedBranch> branch = {};
  /// The sorted messages that this branch may take, as far as the variables can tell.
  std::vector<MessageId> expected = {};
  /// The branches that would have to end before the event could come.
  BranchList awaited = {};
};

/// It lists at most `most` of the awaited branches.
BranchContext branch_context(const MonitorProgram& program, const State& state, SymbolId symbol,
                             Parts parts, std::size_t most, Reach reach);

/// What the branch could have taken in place of an event that it has refused for `reason`.
std::vector<MessageId> expected_of_branch(const MonitorProgram& program,
                                          const BranchContext& context, SymbolId symbol,
                                          gt::Reason reason);

/// The started branch that has exactly these keys, if there is one. `keys` is sorted.
std::optional<KeyedBranch> branch_with_keys(const MonitorProgram& program, const State& state,
                                            llvm::ArrayRef<KeyId> keys, const KeyCells& cells);

/// Whether the agent has started a branch of an outermost `each` over a role key.
bool has_branch(const MonitorProgram& program, const State& state, std::string_view agent);

/// Up to `most` of the branches that cannot end, in the first member of the set.
BranchList open_branches(const MonitorProgram& program, const State& state, std::size_t most);
/// Up to `most` of the branches that have started. The reach is bounded, but the count is exact.
BranchList started_branches(const MonitorProgram& program, const Alternative& state,
                            std::size_t most);

/// The sorted messages that a branch of `state` may take, as far as the variables can tell.
std::vector<MessageId> expected_by(const MonitorProgram& program, const Alternative& state,
                                   const KeyedBranch& branch);

/// The last events of a branch, the latest first. Empty unless the program keeps them.
std::vector<History::Entry> history_of(const MonitorProgram& program, const KeyedBranch& branch);

}  // namespace gtc::monitor
