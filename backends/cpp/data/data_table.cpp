#include "backends/cpp/data/data_table.h"

#include <llvm/Support/xxhash.h>

#include <algorithm>

#include "backends/cpp/literals.h"
#include "compiler/branches/packed_system.h"
#include "compiler/support/text.h"

namespace gtc::cpp {

DataTable::DataTable(const Dfa& dfa, DataCode& code)
    : alphabet_(dfa.alphabet()), has_drafts_(code.has_drafts()) {
  const Automaton& automaton = dfa.automaton();
  const Rows rows(dfa);
  for (const LabelId id : rows.with_actions()) {
    const auto [symbol, action] = dfa.labels()[id];
    if (!rows_.contains(symbol) && rows.is_used(PackedSystem::label_of(symbol)))
      rows_[symbol].push_back({index(symbol), 0});
    rows_[symbol].push_back({rows.of(id), code.number(action)});
  }
  for (const StateId state : automaton.states()) {
    const ExprId ending =
        automaton.is_final(state) ? dfa.ending(automaton.finality(state)) : ExprId::yes;
    endings_.push_back(code.number(dfa.protocol().expressions.action(ending)));
  }
}

void DataTable::fill(Holes& holes) const {
  llvm::raw_ostream& out = holes.stream("take_functions");
  llvm::raw_ostream& cases = holes.stream("take_cases");
  llvm::raw_ostream& attempts = holes.stream("action_rows");
  const char* parameters = has_drafts_ ? "(const Values& v, std::uint32_t& number, const Observed& "
                                         "event, Values* changed)"
                                       : "(State& state, const Observed& event)";
  for (const auto& [symbol, rows] : rows_) {
    out << "// " << comment(alphabet_.symbols[symbol].name) << "\nconstexpr Attempt take_"
        << index(symbol) << parameters << " {\n  Attempt attempt;\n";
    for (const auto [number, action] : rows) {
      const std::string call =
          concat("act_", action, has_drafts_ ? "(v, event, changed)" : "(state.values, event)");
      out << "  if (attempt.takes(table, " << (has_drafts_ ? "number, " : "state.number, ")
          << number << ", [&] { return " << (action == 0 ? "ActionResult::done" : call)
          << "; })) return attempt;\n";
      attempts << "    {" << index(symbol) << ", " << number << ", " << action << "},\n";
    }
    out << "  return attempt;\n}\n\n";
    cases << "    case " << index(symbol) << ": return take_" << index(symbol)
          << (has_drafts_ ? "(v, number, event, changed);\n" : "(state, event);\n");
  }
  // C++ has no empty arrays, and no event has this symbol.
  if (rows_.empty()) attempts << "    {" << alphabet_.symbols.size() << ", 0, 0},\n";
}

void DataTable::write_endings(llvm::raw_ostream& out) const {
  out << "// For each state, the action that tests whether the protocol can end there.\n";
  write_array(out, "endings", *std::ranges::max_element(endings_), endings_);
}

std::uint64_t DataTable::fingerprint() const {
  std::string text;
  for (const auto& [symbol, rows] : rows_) {
    for (const auto [number, action] : rows)
      text += concat(index(symbol), " ", number, " ", action, "\n");
  }
  for (const std::uint32_t action : endings_) text += concat(action, " ");
  return llvm::xxHash64(text);
}

}  // namespace gtc::cpp
