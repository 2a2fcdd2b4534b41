#include "backends/cpp/tables.h"

#include <llvm/Support/EndianStream.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "backends/cpp/literals.h"
#include "compiler/support/text.h"

namespace gtc::cpp {
namespace {

void lay_out_densely(TransitionTable& table, const Rows& rows, const Automaton& automaton) {
  table.targets.assign(table.states * table.rows, static_cast<std::uint32_t>(table.states));
  for (const StateId state : automaton.states()) {
    for (const Edge edge : automaton.edges(state))
      table.targets[(rows.of(edge.label) * table.states) + index(state)] = index(edge.target);
  }
}

void lay_out_sparsely(TransitionTable& table, const Rows& rows, const Automaton& automaton) {
  table.firsts = {0};
  for (const StateId state : automaton.states()) {
    for (const Edge edge : automaton.edges(state)) {
      table.rows_taken.push_back(rows.of(edge.label));
      table.targets.push_back(index(edge.target));
    }
    table.firsts.push_back(static_cast<std::uint32_t>(table.targets.size()));
  }
}

}  // namespace

Rows::Rows(const Dfa& dfa)
    : symbols_(dfa.alphabet().symbols.size()), is_used_(dfa.labels().size(), !dfa.has_data()) {
  for (const StateId state : IdRange<StateId>(dfa.has_data() ? dfa.automaton().state_count() : 0)) {
    for (const Edge edge : dfa.automaton().edges(state)) is_used_[edge.label] = true;
  }
  for (const LabelId label : is_used_.ids()) {
    rows_.add(index(label) < symbols_ ? index(label) : static_cast<std::uint32_t>(count()));
    if (index(label) >= symbols_ && is_used_[label]) with_actions_.push_back(label);
  }
}

TransitionTable lay_out_transitions(const Dfa& dfa) {
  const Rows rows(dfa);
  const Automaton& automaton = dfa.automaton();
  const std::size_t states = automaton.state_count();
  const std::size_t symbols = rows.count();
  TransitionTable table{states, symbols};
  const std::size_t edges = automaton.edge_count();
  const std::size_t dense = states * symbols * bytes_for(states);
  const std::size_t sparse =
      (states * bytes_for(edges)) + (edges * (bytes_for(symbols) + bytes_for(states)));
  if (std::min(dense, sparse) > max_table_bytes) {
    throw TooLarge(concat("a table of ", counted(edges, "transition"), " would take more than ",
                          max_table_bytes / mebibyte, " MiB"),
                   "compile independent parts as protocols of their own");
  }
  // A sparse step is a binary search, so it has to save much room to be worth it. Less will do
  // where the C++ compiler would take seconds over the table.
  const std::size_t saving = dense > 8 * mebibyte ? 2 : 4;
  if (dense <= std::clamp(saving * sparse, mebibyte, max_table_bytes)) {
    lay_out_densely(table, rows, automaton);
  } else {
    lay_out_sparsely(table, rows, automaton);
  }

  table.finals.resize((states / 8) + 1);
  for (const StateId state : automaton.states()) {
    if (automaton.is_final(state)) table.finals[index(state) / 8] |= 1U << (index(state) % 8);
  }
  return table;
}

void write_transitions(llvm::raw_ostream& out, const TransitionTable& table) {
  const auto& [states, rows, targets, firsts, rows_taken, finals] = table;
  if (table.is_dense()) {
    out << "// For each symbol, where it leads from each state. " << states << " refuses it.\n";
    write_array(out, "targets", states, targets, states);
    out << "inline constexpr gt::v2::detail::DenseTable<" << element_type(states) << "> table{"
        << states << ", " << rows << ", targets};\n";
  } else {
    out << "// Each state's first transition, and each transition's symbol and target.\n";
    write_array(out, "firsts", targets.size(), firsts);
    write_array(out, "symbols_taken", rows, rows_taken);
    write_array(out, "targets", states, targets);
    out << "inline constexpr gt::v2::detail::SparseTable<" << element_type(targets.size()) << ", "
        << element_type(rows) << ", " << element_type(states) << "> table{\n    " << states << ", "
        << rows << ", firsts, symbols_taken, targets};\n";
  }
  out << "// A bit for each state: can the protocol end there?\n";
  write_array(out, "finals", 0xFF, finals);
}

void write_strides(llvm::raw_ostream& out, const Strides& strides, std::size_t states,
                   std::size_t symbols) {
  out << "// For `run`, which takes " << 2 * strides.gram << " symbols at a time.\n";
  write_array(out, "effects", strides.effect_count, strides.effects);
  write_array(out, "rows", std::numeric_limits<char16_t>::max(), strides.rows);
  write_array(out, "stride_targets", states, strides.targets);
  out << "inline constexpr gt::v2::detail::Strides<" << element_type(states) << ", " << symbols
      << ", " << strides.gram << "> strides{\n    " << states << ", " << strides.effect_count
      << ", effects, rows, stride_targets};\n";
}

std::uint64_t fingerprint(const Dfa& dfa) {
  const Rows rows(dfa);
  const Automaton& automaton = dfa.automaton();
  std::string bytes;
  llvm::raw_string_ostream out(bytes);
  const auto write = [&](std::size_t number) {
    llvm::support::endian::write(out, static_cast<std::uint32_t>(number), llvm::endianness::little);
  };
  write(dfa.alphabet().symbols.size());
  for (const Symbol& symbol : dfa.alphabet().symbols) out << symbol.name << '\0';
  for (const StateId state : automaton.states()) {
    write(automaton.is_final(state) ? 1 : 0);
    write(automaton.edges(state).size());
    for (const Edge edge : automaton.edges(state)) {
      write(rows.of(edge.label));
      write(index(edge.target));
    }
  }
  return llvm::xxHash64(bytes);
}

}  // namespace gtc::cpp
