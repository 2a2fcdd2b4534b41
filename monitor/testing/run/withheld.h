// Decides which events of its own role gtc does not send.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "compiler/model/examples.h"
#include "monitor/engine/program.h"

namespace gtc::testing {

/// The symbols of the `avoided` messages, and those that are only a plainer symbol with a field
/// added. A spec that lists no `id` for a notification allows it one, and has a symbol for that if
/// it tests for ids elsewhere. But the implementation would take such an event for a request.
///
/// In a DFA each symbol has transitions of its own, so there only the avoided ones are withheld.
/// Throws Failure if a name is no message's.
std::set<SymbolId> withheld_symbols(const monitor::MonitorProgram& program,
                                    const Examples& examples,
                                    const IdVector<SymbolId, bool>& is_ours,
                                    const std::vector<std::string>& avoided);

}  // namespace gtc::testing
