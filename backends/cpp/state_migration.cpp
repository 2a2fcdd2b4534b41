#include "backends/cpp/state_migration.h"

#include <llvm/Support/Format.h>

#include "backends/cpp/data/data_table.h"
#include "backends/cpp/literals.h"
#include "compiler/driver/earlier_timers.h"

namespace gtc::cpp {

void StateMigration::write(llvm::raw_ostream& out, std::uint64_t of_timers) const {
  out << "// For saved states from before timeouts obeyed `where`: the state that each is now.\n";
  write_array(out, "earlier_states", state_count, states);
  out << "inline constexpr gt::v2::detail::EarlierTable<" << element_type(state_count)
      << "> earlier_table{" << llvm::format_hex(fingerprint + of_timers, 18) << ", "
      << states.size() << ", earlier_states};\n";
}

std::optional<StateMigration> plan_migration(const Dfa& dfa, std::size_t string_capacity,
                                             const Budget& budget) {
  const std::shared_ptr<const Dfa> earlier =
      dfa_ignoring_timer_conditions(dfa.protocol(), dfa.invariants(), budget);
  if (!earlier) return std::nullopt;
  StateMigration migration{
      fingerprint(*earlier), {}, static_cast<std::uint32_t>(dfa.automaton().state_count())};
  if (earlier->has_data()) {
    DataCode code(earlier->protocol(), earlier->alphabet(), string_capacity);
    const DataTable table(*earlier, code);
    migration.fingerprint += code.fingerprint() + table.fingerprint();
  }
  for (const std::optional<StateId> state : match_states(*earlier, dfa))
    migration.states.push_back(state ? index(*state) : migration.state_count);
  return migration;
}

}  // namespace gtc::cpp
