// Writes what a table monitor with data needs besides its table: the code that tries the rows of
// each symbol, and the condition under which each state can end.
#pragma once

#include <vector>

#include "backends/cpp/data/data_code.h"
#include "backends/cpp/tables.h"

namespace gtc::cpp {

class DataTable {
 public:
  /// A row of the table, and the number of the action with which it takes events.
  struct Row {
    std::uint32_t number;
    std::uint32_t action;
  };

  /// Numbers the automaton's actions in `code`.
  DataTable(const Dfa& dfa, DataCode& code);

  /// Fills in a function for each symbol that has an action, and the cases of a switch that call
  /// them.
  void fill(Holes& holes) const;
  /// Defines `endings`, which has for each state the action that tests whether it can end.
  void write_endings(llvm::raw_ostream& out) const;
  std::uint64_t fingerprint() const;

  /// For each symbol that has an action, its rows in the order in which they are tried.
  const std::map<SymbolId, std::vector<Row>>& rows() const { return rows_; }
  const std::vector<std::uint32_t>& endings() const { return endings_; }

 private:
  const Alphabet& alphabet_;
  bool has_drafts_;
  std::map<SymbolId, std::vector<Row>> rows_;
  std::vector<std::uint32_t> endings_;
};

}  // namespace gtc::cpp
