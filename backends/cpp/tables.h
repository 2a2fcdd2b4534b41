// The constant data of a table monitor, in the forms that runtime/gt/ reads.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <cstdint>

#include "compiler/automata/strides.h"
#include "compiler/driver/compile.h"

namespace gtc::cpp {

/// Defines `table` and `finals`. The table is dense unless that would be both large and mostly
/// empty. Throws TooLarge past `max_table_bytes`.
void write_transitions(llvm::raw_ostream& out, const Compiled& compiled,
                       const Automaton& automaton);

/// Defines `strides`.
void write_strides(llvm::raw_ostream& out, const Strides& strides, std::size_t states,
                   std::size_t symbols);

/// Defines `names` and `classifier`.
void write_alphabet(llvm::raw_ostream& out, const Alphabet& alphabet);

/// What ties a saved state to its protocol: a hash of the symbols' names and the minimal automaton.
/// Saved states hold it, so it must come out the same in every release.
std::uint64_t fingerprint(const Compiled& compiled, const Automaton& automaton);

}  // namespace gtc::cpp
