#include "backends/c/header.h"

#include <llvm/Support/Format.h>

#include "backends/c/source.h"
#include "backends/cpp/header_parts.h"
#include "compiler/model/structure.h"

namespace gtc::c {
namespace {

std::string hex(std::uint64_t number) {
  return concat(llvm::format_hex_no_prefix(number, 16, /*Upper=*/true));
}

void fill_transitions(Source& source) {
  const cpp::TransitionTable& table = source.plan.transitions;
  source.holes.text("state_count", table.states);
  llvm::raw_ostream& out = source.holes.stream("transitions");
  if (!table.is_dense()) {
    source.write_numbers(out, "firsts", table.targets.size(), table.firsts);
    source.write_numbers(out, "rows_taken", table.rows, table.rows_taken);
  }
  source.write_numbers(out, "targets", table.states, table.targets);
  out << "/// A bit for each state: can the protocol end there?\n";
  source.write_numbers(out, "finals", 0xFF, table.finals);
  out << '\n' << source.holes.fill(table.is_dense() ? "dense.h.in" : "sparse.h.in");
}

/// The statements that turn a state of the earlier table into a present one.
std::string migration(const Source& source) {
  const std::optional<cpp::EarlierTable>& earlier = source.plan.earlier;
  if (!earlier) return "";
  std::string text = "  // For saved states from before timeouts obeyed `where`.\n  ";
  llvm::raw_string_ostream out(text);
  source.write_numbers(out, "earlier_states", source.plan.transitions.states, earlier->states);
  out << "  if (fingerprint == UINT64_C(0x" << hex(earlier->fingerprint) << ") && read.state < "
      << earlier->states.size() << ") {\n    read.state = " << source.detail("earlier_states")
      << "[read.state];\n    fingerprint = UINT64_C(0x" << hex(source.plan.fingerprint)
      << ");\n  }\n";
  return text;
}

std::vector<llvm::StringRef> runtime_for(const Source& source) {
  std::vector<llvm::StringRef> headers{"classify.h", "saved.h"};
  if (source.expressions.collection_count() > 0) headers.emplace_back("collections.h");
  if (is_timed(source.protocol)) headers.emplace_back("timers.h");
  return headers;
}

}  // namespace

std::string table_header(const Dfa& dfa, const std::string& name_space,
                         const cpp::Capacities& capacities, const Budget& budget) {
  cpp::TablePlan plan(dfa, capacities, budget);
  Source source(plan, name_space);
  cpp::Holes& holes = source.holes;
  holes.text("title", cpp::title_of(dfa));
  holes.text("summary", cpp::summary_of(dfa.automaton()));
  holes.text("description", cpp::description_of(source.protocol));
  holes.text("guard", "GT_C_MONITOR_",
             hex(cpp::guard_of(source.protocol, concat(name_space, " ", plan.fingerprint))));
  holes.runtime("runtime", runtime_for(source));
  holes.text("symbol_count", dfa.alphabet().symbols.size());
  cpp::write_enumerators(holes.stream("enumerators"), source.protocol,
                         cpp::enumerators_of(dfa, {"count"}), source.prefix + "_symbol_");
  holes.text("fingerprint", hex(plan.fingerprint));
  holes.text("saved_size", plan.saved_bytes);
  holes.text("migration", migration(source));
  fill_transitions(source);
  fill_classifier(source);
  fill_messages(source);
  fill_actions(source);
  fill_timers(source);
  fill_variables(source);
  fill_collections(source);
  holes.text("functions", source.functions);
  return holes.fill("monitor.h.in");
}

}  // namespace gtc::c
