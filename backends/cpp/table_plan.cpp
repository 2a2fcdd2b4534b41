#include "backends/cpp/table_plan.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>

#include "backends/cpp/header_parts.h"
#include "backends/cpp/literals.h"
#include "compiler/driver/earlier_timers.h"
#include "compiler/model/expression_text.h"
#include "compiler/model/matching.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc::cpp {
namespace {

/// A saved state holds a state's number, and in the earlier table the states and their numbers were
/// not the same. The result is absent if no `where` decides whether a timeout is armed, or if the
/// spec had no table then.
std::optional<EarlierTable> earlier_table(const Dfa& dfa, const Capacities& capacities,
                                          const Budget& budget) {
  const std::shared_ptr<const Dfa> earlier =
      dfa_ignoring_timer_conditions(dfa.protocol(), dfa.invariants(), budget);
  if (!earlier) return std::nullopt;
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
  return EarlierTable{hash, std::move(states)};
}

}  // namespace

TablePlan::TablePlan(const Dfa& automaton, const Capacities& capacities, const Budget& budget)
    : dfa(automaton),
      transitions(lay_out_transitions(dfa)),
      fingerprint(cpp::fingerprint(dfa)),
      saved_bytes(16 + timer_bytes(dfa.protocol())) {
  const Protocol& protocol = dfa.protocol();
  if (monitor_reads_values(protocol)) {
    data.emplace(dfa, code.emplace(protocol, dfa.alphabet(), capacities));
    saved_bytes += code->saved_bytes();
    if (dfa.has_data()) fingerprint += code->fingerprint() + data->fingerprint();
    number_timer_code(dfa.alphabet(), *code);
    if (timers_have_conditions(protocol) && !uses_dynamic_timers(protocol))
      earlier = earlier_table(dfa, capacities, budget);
  }
  fingerprint = whole_fingerprint(fingerprint, dfa, code ? &*code : nullptr);
}

std::string title_of(const Vocabulary& vocabulary) {
  const Protocol& protocol = vocabulary.protocol();
  std::string name = comment(name_or_string(protocol.name));
  if (!vocabulary.role()) return name;
  return concat(name, ", as ", comment(to_text(protocol.roles[*vocabulary.role()])), " sees it");
}

std::string description_of(const Protocol& protocol) {
  std::string text =
      comment_lines("//", protocol.description) + (protocol.description.empty() ? "" : "//\n");
  for (const DocComment& doc : protocol.doc_comments)
    text += concat("// ", comment(doc.signature), "\n", comment_lines("//    ", doc.description),
                   "//\n");
  return text;
}

std::string summary_of(const Automaton& automaton) {
  return concat("Its minimal automaton has ", counted(automaton.state_count(), "state"), " and ",
                counted(automaton.edge_count(), "transition"), ".");
}

std::uint64_t guard_of(const Protocol& protocol, std::string identity) {
  for (const Message& message : protocol.messages)
    identity += concat(message.name, "=", to_text(protocol, message), ";");
  if (has_data(protocol)) identity += to_text(protocol, start_condition(protocol));
  return llvm::xxHash64(identity);
}

bool uses_dynamic_timers(const Protocol& protocol) {
  return has_dynamic_timers(protocol) || reads_now(protocol) ||
         (!protocol.timers.empty() && protocol.expressions.collection_count() != 0);
}

std::size_t timer_slots(const Protocol& protocol) {
  return protocol.timers.size() * (uses_dynamic_timers(protocol) ? 2 : 1);
}

std::size_t timer_bytes(const Protocol& protocol) {
  return is_timed(protocol) ? 8 * (timer_slots(protocol) + 1) : 0;
}

std::size_t most_effects(const TimerSystem& system) {
  std::size_t most = 1;
  for (std::size_t i = 1; i < system.symbols.size(); ++i)
    most = std::max<std::size_t>(
        most, system.symbols[i].first_effect - system.symbols[i - 1].first_effect);
  return most;
}

std::size_t most_keys(const Protocol& protocol) {
  std::size_t most = 1;
  for (const Timer& timer : protocol.timers) most = std::max(most, timer.keys.size());
  return most;
}

bool effect_reads_event(const Protocol& protocol, gt::detail::TimerEffect effect, ActionId action) {
  std::set<ExprId> leaves = protocol.expressions.leaves(action);
  const Timer& timer = protocol.timers[id_at<TimerId>(effect.timer)];
  if (effect.arms && timer.computed_duration)
    protocol.expressions.add_leaves(*timer.computed_duration, leaves);
  return llvm::any_of(leaves,
                      [&](ExprId leaf) { return protocol.expressions[leaf].op == Op::part; });
}

void number_timer_code(const Alphabet& alphabet, DataCode& code) {
  const Protocol& protocol = code.protocol();
  const TimerSystem system(protocol, alphabet, std::chrono::nanoseconds(1));
  for (const ActionId condition : system.conditions) code.number(condition);
  if (!uses_dynamic_timers(protocol)) return;
  for (const gt::detail::DynamicRule& rule : system.rules) {
    for (const std::uint32_t action : {rule.expand, rule.dismiss})
      code.number(id_at<ActionId>(action));
  }
  for (const std::uint32_t action : system.actions) code.number(id_at<ActionId>(action));
  if (code.has_drafts()) {
    for (const ActionId probe : system.probes) code.number(probe);
  }
  code.function_for(ExprId::yes);  // so that the monitor has `for_each_values`
  for (const TimerId id : protocol.timers.ids()) {
    if (const auto duration = protocol.timers[id].computed_duration) code.function_for(*duration);
    const LoweredTimer* rows = lowered_timer(protocol, id);
    if (rows == nullptr) continue;
    for (const ExprId each : {rows->first_due, rows->due, rows->duration}) code.function_for(each);
    for (const ExprId each : rows->first_keys) code.function_for(each);
  }
}

std::uint64_t whole_fingerprint(std::uint64_t of_tables, const Vocabulary& vocabulary,
                                const DataCode* code) {
  const Protocol& protocol = vocabulary.protocol();
  return of_tables +
         (is_timed(protocol) ? timer_data(protocol, vocabulary.alphabet()).fingerprint : 0) +
         (code != nullptr ? code->final_fingerprint() : 0);
}

}  // namespace gtc::cpp
