// The parts of an exported automaton from which another back end can make a monitor.
// docs/reference/exported-automaton.md describes them.
#pragma once

#include <llvm/Support/JSON.h>

#include "compiler/dfa/dfa.h"

namespace gtc {

/// Writes the attribute `messages`, with each message's pattern.
void write_messages(llvm::json::OStream& json, const Protocol& protocol);

/// Writes the attribute `monitor`, which refers to the states and the transitions of `dfa`.
void write_monitor(llvm::json::OStream& json, const Dfa& dfa);

}  // namespace gtc
