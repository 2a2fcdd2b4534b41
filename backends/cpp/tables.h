// Writes the constant data of a table monitor, in the forms that runtime/gt/ reads.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <cstdint>

#include "compiler/automata/strides.h"
#include "compiler/dfa/dfa.h"

namespace gtc::cpp {

/// The row of each label in a table: first one for each symbol, and then one for each label with an
/// action that the automaton uses.
class Rows {
 public:
  explicit Rows(const Dfa& dfa);

  std::size_t count() const { return symbols_ + with_actions_.size(); }
  std::uint32_t of(LabelId label) const { return rows_[label]; }
  const std::vector<LabelId>& with_actions() const { return with_actions_; }
  bool is_used(LabelId label) const { return is_used_[label]; }

 private:
  std::size_t symbols_;
  IdVector<LabelId, bool> is_used_;
  IdVector<LabelId, std::uint32_t> rows_;
  std::vector<LabelId> with_actions_;
};

/// The arrays of a gt::detail::DenseTable or SparseTable, and a bit for each final state.
struct TransitionTable {
  bool is_dense() const { return firsts.empty(); }

  std::size_t states;
  std::size_t rows;
  std::vector<std::uint32_t> targets = {};
  std::vector<std::uint32_t> firsts = {};
  std::vector<std::uint32_t> rows_taken = {};
  std::vector<std::uint32_t> finals = {};
};

/// The table is dense unless that would be both large and mostly empty. Throws TooLarge past
/// `max_table_bytes`.
TransitionTable lay_out_transitions(const Dfa& dfa);

/// Defines `table` and `finals`.
void write_transitions(llvm::raw_ostream& out, const TransitionTable& table);

/// Defines `strides`, for an automaton with these numbers of states and symbols.
void write_strides(llvm::raw_ostream& out, const Strides& strides, std::size_t states,
                   std::size_t symbols);

/// What ties a saved state to its protocol: a hash of the symbols' names and the minimal automaton.
/// Saved states hold it, so it must come out the same in every release.
std::uint64_t fingerprint(const Dfa& dfa);

}  // namespace gtc::cpp
