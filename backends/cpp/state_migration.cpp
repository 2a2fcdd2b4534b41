// A saved state holds a state's number. In the *earlier* table of a spec, every event of a symbol
// armed its timeouts, so the states and their numbers were not the same.
#include <llvm/Support/Format.h>

#include "backends/cpp/header_parts.h"
#include "backends/cpp/literals.h"
#include "compiler/driver/earlier_timers.h"

namespace gtc::cpp {

std::string earlier_table(const Dfa& dfa, const Capacities& capacities, const Budget& budget) {
  const std::shared_ptr<const Dfa> earlier =
      dfa_ignoring_timer_conditions(dfa.protocol(), dfa.invariants(), budget);
  if (!earlier) return "";
  std::uint64_t hash =
      fingerprint(*earlier) + timer_data(dfa.protocol(), dfa.alphabet()).fingerprint;
  if (earlier->has_data()) {
    DataCode code(earlier->protocol(), earlier->alphabet(), capacities);
    const DataTable table(*earlier, code);
    hash += code.fingerprint() + table.fingerprint();
  }
  // For each earlier state, the present state that the same events lead to. If there are several,
  // it is the one with the most timeouts armed, since the earlier table armed all that it could. It
  // is `none` if the earlier state could only be reached by a timeout that was armed wrongly.
  const auto none = static_cast<std::uint32_t>(dfa.automaton().state_count());
  std::vector<std::uint32_t> states;
  for (const std::optional<StateId> state : match_states(*earlier, dfa))
    states.push_back(state ? index(*state) : none);

  std::string text;
  llvm::raw_string_ostream out(text);
  out << "// For saved states from before timeouts obeyed `where`: the state that each is now.\n";
  write_array(out, "earlier_states", none, states);
  out << "inline constexpr gt::v2::detail::EarlierTable<" << element_type(none)
      << "> earlier_table{" << llvm::format_hex(hash, 18) << ", " << states.size()
      << ", earlier_states};\n";
  return text;
}

}  // namespace gtc::cpp
