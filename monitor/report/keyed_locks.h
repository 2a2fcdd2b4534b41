// Tells what the constraints that have keys hold back, and what they wait for.
#pragma once

#include <vector>

#include "compiler/data/keyed_branches.h"
#include "compiler/support/source.h"
#include "monitor/engine/lazy_dfa.h"

namespace gtc::monitor {

/// What the constraints that have keys wait for, before they allow the event.
std::vector<Mark> keyed_locks(const MonitorProgram& program, const State& state, SymbolId symbol,
                              Parts parts);

/// Whether one of them locks the message for the keys of the branch. One that has further keys does
/// not count.
bool is_locked_in(const MonitorProgram& program, const Valuation& values, const KeyedBranch& branch,
                  MessageId message);

}  // namespace gtc::monitor
