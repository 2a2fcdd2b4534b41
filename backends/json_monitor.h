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

/// The same for a caller that writes a graph of its own. The list of actions starts with `actions`,
/// which must be distinct and start with ActionId::none.
void write_monitor(llvm::json::OStream& json, const Vocabulary& vocabulary,
                   llvm::ArrayRef<ActionId> actions);

llvm::json::Value json_of(const Literal& literal);

}  // namespace gtc
