// The part of FindingBuilder that says what keeps an event from being the message that was meant.
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/model/notation.h"
#include "compiler/support/text.h"
#include "monitor/conversations/finding_builder.h"
#include "monitor/report/describe.h"

namespace gtc::monitor {
namespace {

/// Compares a refused event with messages.
class Comparison {
 public:
  Comparison(const MonitorProgram& program, const EventClassifier& classifier,
             const RoleBindings& roles, const Refusal& refusal)
      : alphabet_(program.alphabet()),
        classifier_(classifier),
        agents_(roles),
        protocol_(program.protocol()),
        refusal_(refusal),
        event_(refusal.event),
        roles_(roles.roles(event_.route, refusal.bindings)) {}

  std::vector<std::string> differences(const Message& message) const {
    std::vector<std::string> found;
    const auto add = [&](const std::string& wanted, const std::string& given, const char* part) {
      found.push_back(describe_difference(message, wanted, given, part));
    };
    const Route& agents = event_.route;
    if (message.from && !plays({roles_.from}, *message.from))
      add("come from " + describe(*message.from), describe_names(agents.from), "`from`");
    if (!message.to.empty() && !plays(roles_.to, message.to))
      add("go to " + describe(message.to), describe_names(agents.to), "`to`");
    if (const std::optional<KeyId> key = role_key(message, EventPart::Kind::sender);
        key && !agents_.is_outsider(roles_.from))
      add("come from " + describe(*key), describe_agent(agents.from, roles_.from), "`from`");
    if (const std::optional<KeyId> key = role_key(message, EventPart::Kind::receiver)) {
      const std::string_view only =
          gt::detail::only_receiver({.label = {}, .receivers = agents.to});
      if (only.empty()) {
        add("go to one " + ticked(protocol_.keys[*key].name), describe_names(agents.to), "`to`");
      } else if (!agents_.is_outsider(roles_.to.front())) {
        add("go to " + describe(*key), describe_agent(only, roles_.to.front()), "`to`");
      }
    }
    if (message.performative && *message.performative != event_.performative) {
      add("be sent as " + name_or_string(*message.performative),
          describe_names(event_.performative), "`performative`");
    }
    for (const FieldPattern& field : message.fields) compare(message, field, found);
    if (found.empty() && refusal_.symbol) compare_exceptions(message, *refusal_.symbol, found);
    return found;
  }

 private:
  bool plays(llvm::ArrayRef<std::string_view> given, llvm::ArrayRef<RoleId> roles) const {
    return agents_.can_play(given, roles, refusal_.bindings);
  }

  std::string describe(llvm::ArrayRef<RoleId> roles) const {
    std::vector<std::string> names;
    for (const RoleId role : roles) {
      std::vector<std::string> players = agents_.players(role, refusal_.bindings);
      for (std::string& player : players) player = describe_names({player});
      if (agents_.is_free(role, refusal_.bindings)) players = {"one who has no role yet"};
      names.push_back(to_text(protocol_.roles[role]) +
                      (players.empty() ? "" : concat(" (", listed(players, "or"), ")")));
    }
    return names.size() == 1 ? names.front() : concat("{", abridged(names, 12), "}");
  }

  std::string describe(KeyId key) const {
    return concat("some ", ticked(protocol_.keys[key].name), " (any agent without a role)");
  }

  /// An agent that plays `role`, or nothing if there is no agent.
  static std::string describe_agent(std::string_view agent, std::string_view role) {
    return agent == role ? describe_names(agent)
                         : concat(describe_names(agent), ", who plays ", describe_names(role));
  }

  void compare(const Message& message, const FieldPattern& field,
               std::vector<std::string>& found) const {
    const Record& record = *event_.record;
    const Cell& cell = record.cells[classifier_.fields().lookup(field.name)];
    if (accepts_cell(field, cell, record.separator)) return;
    found.push_back(
        concat(describe_requirement(protocol_, message, field),
               cell.is_absent() ? ", but the event has none" : ", not ",
               cell.kind == Cell::Kind::string ? "the string " : "", describe_cell(cell),
               needs_conversion(field, cell) ? ": " + conversion_remedy(field.name) : ""));
  }

  void compare_exceptions(const Message& message, SymbolId symbol,
                          std::vector<std::string>& found) const {
    for (const MessageId other : alphabet_.symbols[symbol].messages) {
      if (!std::ranges::binary_search(message.except, other)) continue;
      found.push_back(concat(message.name, " leaves out the events of ",
                             protocol_.messages[other].name, ", and this is one"));
    }
  }

  const Alphabet& alphabet_;
  const EventClassifier& classifier_;
  const RoleBindings& agents_;
  const Protocol& protocol_;
  const Refusal& refusal_;
  const Observation& event_;
  Route roles_;
};

}  // namespace

Lines FindingBuilder::near_miss(const Refusal& refusal) const {
  const Protocol& protocol = program_.protocol();
  const Comparison comparison(program_, classifier_, roles_, refusal);
  std::vector<std::string> best;
  const auto consider = [&](MessageId id) {
    if (!has_label(protocol.messages[id], refusal.event.label)) return;
    std::vector<std::string> found = comparison.differences(protocol.messages[id]);
    if (!found.empty() && (best.empty() || found.size() < best.size())) best = std::move(found);
  };
  for (const MessageId id : expected_within(refusal.reach(), dfa_, refusal.step.run.state))
    consider(id);
  if (refusal.symbol || !best.empty()) return best;
  for (const MessageId id : protocol.messages.ids()) consider(id);
  if (!best.empty()) return best;
  return suggest_label(protocol, refusal.event.label)
      .value_or(Lines{"if the log has events of other protocols, pass `--ignore-unknown`"});
}

}  // namespace gtc::monitor
