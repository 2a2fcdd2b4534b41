#include "api/explanation.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/model/items.h"
#include "compiler/model/notation.h"
#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"
#include "monitor/engine/cell_values.h"
#include "monitor/loop/finding.h"

namespace gtc {
namespace {

using Sentences = std::vector<std::string>;

void compare_agents(const Protocol& protocol, const Message& message, const gt::Event& event,
                    Sentences& found) {
  using monitor::describe_names;
  const auto add = [&](const std::string& wanted, const std::string& given, const char* part) {
    found.push_back(monitor::describe_difference(message, wanted, given, part));
  };
  const auto name_of = [&](RoleId role) { return std::string_view(protocol.roles[role].name); };
  std::vector<std::string_view> given(event.receivers.begin(), event.receivers.end());
  if (!event.to.empty()) given.push_back(event.to);
  given = sorted_set(std::move(given));
  std::vector<std::string_view> wanted(message.to.size());
  std::ranges::transform(message.to, wanted.begin(), name_of);
  std::ranges::sort(wanted);
  if (message.from && name_of(*message.from) != event.from)
    add("come from " + describe_names(name_of(*message.from)), describe_names(event.from),
        "`from`");
  if (!wanted.empty() && wanted != given)
    add("go to " + describe_names(wanted), describe_names(given), "`to`");
  for (const Mention& mention : message.mentions) {
    const bool is_sender = mention.place == EventPart::Kind::sender;
    const std::string_view agent = is_sender ? event.from : gt::detail::only_receiver(event);
    if (mention.place == EventPart::Kind::field ||
        (!agent.empty() && std::ranges::count(protocol.roles, agent, &Role::name) == 0))
      continue;
    found.push_back(concat(message.name, is_sender ? " must come from some " : " must go to one ",
                           ticked(protocol.keys[mention.key].name), " (any agent without a role)"));
  }
  if (message.performative && *message.performative != event.performative)
    add("be sent as " + name_or_string(*message.performative), describe_names(event.performative),
        "`performative`");
}

/// What keeps the event from being the closest of those messages that have its label.
template <class Messages>
Sentences near_miss(const Protocol& protocol, const Messages& messages, const gt::Event& event) {
  Sentences best;
  for (const MessageId id : messages) {
    const Message& message = protocol.messages[id];
    if (!has_label(message, event.label)) continue;
    Sentences found;
    compare_agents(protocol, message, event, found);
    for (const FieldPattern& field : message.fields) {
      if (!accepts(field, gt::detail::field_value(event, field.name)))
        found.push_back(monitor::describe_requirement(protocol, message, field));
    }
    if (!found.empty() && (best.empty() || found.size() < best.size())) best = std::move(found);
  }
  return best;
}

}  // namespace

Explanation explain_unknown(monitor::LazyDfa& dfa, const monitor::State& state,
                            const gt::Event& event) {
  const Protocol& protocol = dfa.program().protocol();
  const std::vector<MessageId> expected = monitor::expected_within(Reach::bounded, dfa, state);
  Sentences notes = near_miss(protocol, expected, event);
  if (notes.empty()) notes = near_miss(protocol, protocol.messages.ids(), event);
  std::string message = concat(ticked(event.label), " matches no message");
  if (notes.empty()) {
    notes = monitor::suggest_label(protocol, event.label).value_or(Sentences());
  } else {
    // `refusal()` stands alone, so it takes the note that says most.
    message = std::move(notes.front());
    notes.erase(notes.begin());
  }
  return {std::move(message), std::move(notes), dfa.program().names(expected)};
}

Explanation explain_refused(monitor::LazyDfa& dfa, const Sources& sources,
                            const monitor::State& state, const gt::Event& event, SymbolId symbol,
                            monitor::Parts parts, gt::Reason& reason) {
  const monitor::MonitorProgram& program = dfa.program();
  monitor::Explanation why = explain_refusal(
      dfa, &sources, reason, program.name_of_event(state, symbol, parts), state, symbol, parts);
  const gt::Reason of_step = std::exchange(reason, why.reason);
  if (of_step == gt::Reason::overflow) return {std::move(why.message), std::move(why.notes), {}};
  const monitor::BranchContext branches =
      branch_context(program, state, symbol, parts, monitor::most_shown, Reach::bounded);
  const std::vector<MessageId> expected = monitor::expected_within(Reach::bounded, dfa, state);
  llvm::append_range(why.notes, near_miss(program.protocol(), expected, event));
  return {std::move(why.message), std::move(why.notes),
          program.names(branches.branch ? expected_of_branch(program, branches, symbol, of_step)
                                        : expected)};
}

Explanation explain_fired(const monitor::MonitorProgram& program, const Sources& sources,
                          const monitor::Firing& firing) {
  if (firing.reason != gt::Reason::deadline)
    return {"past a limit: " + describe_timer(program.protocol(), firing), {}, {}};
  monitor::Explanation why = explain_deadline(program, sources, firing);
  return {std::move(why.message), std::move(why.notes),
          program.names(program.protocol().timers[firing.timer].answers)};
}

}  // namespace gtc
