#include "compiler/driver/bspl.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "compiler/bspl/database.h"
#include "compiler/bspl/emissions.h"
#include "compiler/driver/make_dfa.h"
#include "compiler/frontend/bspl/read.h"
#include "compiler/model/route.h"
#include "compiler/support/text.h"

namespace gtc::bspl {
namespace {

void check_queries(const Protocol& protocol, Diagnostics& diagnostics) {
  for (const Schema& schema : protocol.schemas) {
    try {
      if (schema.query) const Database compiled(protocol, schema);
    } catch (const Failure& failure) {
      diagnostics.report(failure.diagnostic());
    }
  }
}

/// The messages of a reduced protocol as events: one for each label, sender and set of receivers.
class EventTable {
 public:
  EventTable(const CheckedBspl& information, gtc::Protocol& events)
      : information_(information), events_(events) {
    for (const std::string& name : information.agent_set.names)
      events.roles.add({name, information.protocol.span});
  }

  /// Returns the message's label, and adds its event if that is new. No two events overlap, so a
  /// message, its symbol and its label all have the same number.
  LabelId add(const Reduced::Message& message) {
    const Schema& schema = information_.protocol.schemas[message.origin];
    const auto [entry, is_new] = labels_.try_emplace({schema.name, message.from, message.to},
                                                     id_at<LabelId>(labels_.size()));
    if (!is_new) return entry->second;
    Message event{.name = schema.name,
                  .span = schema.span,
                  .labels = {{schema.name}},
                  .from = id_at<RoleId>(index(message.from)),
                  .description = signature(information_.protocol, schema)};
    for (const AgentId each : message.to) event.to.push_back(id_at<RoleId>(index(each)));
    events_.messages.add(std::move(event));
    return entry->second;
  }

  LabelId find(const Reduced::Message& message) const {
    return labels_.at(
        {information_.protocol.schemas[message.origin].name, message.from, message.to});
  }

 private:
  const CheckedBspl& information_;
  gtc::Protocol& events_;
  std::map<std::tuple<std::string, AgentId, Agents>, LabelId> labels_;
};

std::string description_of(const CheckedBspl& information) {
  const std::string bounds = bounds_of(information.protocol, information.agent_set);
  return concat("This is the order of one enactment's messages", bounds.empty() ? "" : ", ", bounds,
                ".\nIt does not check values: not keys, bindings, who plays a role, or queries.\n"
                "Each enactment needs a monitor of its own, and a resend must be left out.");
}

/// Returns the default agent set, unless a larger one has a fault that the default lacks. Every
/// member of a set plays its key subroles, so a fault can need a different member for each message
/// that such a role sends.
AgentSet agent_set_to_verify(const Protocol& protocol, const Budget& budget) {
  constexpr std::size_t most_added_members = 4;
  AgentSet usual = make_agent_set(protocol, 0);
  const auto sent_by_members =
      static_cast<std::size_t>(llvm::count_if(protocol.schemas, [&](const Schema& schema) {
        const Parameter& sender = protocol.parameters[schema.sender];
        return sender.is_key && sender.superrole;
      }));
  if (sent_by_members < 2) return usual;
  const std::size_t largest = usual.set_size + std::min(sent_by_members - 1, most_added_members);
  try {
    for (std::size_t size = usual.set_size; size <= std::min(largest, max_set_size); ++size) {
      AgentSet agent_set = make_agent_set(protocol, size);
      Diagnostics ignored;
      ignored.allow(Code::dead);
      const Verdicts verdicts = verify(protocol, agent_set, budget, ignored);
      if (verdicts.is_safe == false || verdicts.is_live == false) return agent_set;
      if (!verdicts.is_safe || !verdicts.is_live) break;
    }
  } catch (const TooLarge&) {
    return usual;
  }
  return usual;
}

}  // namespace

std::optional<InformationProtocol> load(Sources& sources, FileId file, const Inputs& inputs,
                                        Diagnostics& diagnostics) {
  std::optional<Protocol> protocol = read(sources, file, inputs, diagnostics);
  if (protocol) check_queries(*protocol, diagnostics);
  if (!protocol || diagnostics.stopped()) return std::nullopt;
  AgentSet agents = make_agent_set(*protocol, inputs.set_size);
  return InformationProtocol{std::move(*protocol), std::move(agents), inputs.set_size != 0};
}

void check(const InformationProtocol& spec, driver::CheckResult& result, const Budget& budget,
           Diagnostics& diagnostics) {
  result.information = std::make_unique<CheckedBspl>(CheckedBspl{spec});
  CheckedBspl& checked = *result.information;
  if (!spec.has_fixed_size) checked.agent_set = agent_set_to_verify(checked.protocol, budget);
  checked.verdicts = verify(checked.protocol, checked.agent_set, budget, diagnostics);
}

void add_order_dfa(driver::CheckResult& result, std::string_view role, const Budget& budget) {
  const CheckedBspl& information = *result.information;
  const Protocol& protocol = information.protocol;
  const auto shared_events = std::make_shared<gtc::Protocol>();
  gtc::Protocol& events = *shared_events;
  events.name = protocol.name;
  events.description = description_of(information);
  EventTable table(information, events);
  const std::optional<RoleId> observer =
      role.empty() ? std::nullopt : std::optional(gtc::role_named(events, role));

  std::vector<EmissionSystem::Variant> variants;
  std::size_t spent = 0;
  for (RoleAssignment& assignment :
       role_assignments(protocol, information.agent_set, /*is_up_to_symmetry=*/false)) {
    auto& [reduced, labels] = variants.emplace_back(
        EmissionSystem::Variant{reduce(protocol, std::move(assignment), spent), {}});
    for (const Reduced::Message& message : reduced.messages) labels.push_back(table.add(message));
  }
  name_by_routes(events);

  const auto unseen = id_at<LabelId>(events.messages.size());
  EmissionSystem system(variants, events.roles.size(),
                        observer ? std::optional(id_at<AgentId>(index(*observer))) : std::nullopt,
                        unseen);
  const Vocabulary& vocabulary = result.vocabulary.emplace(shared_events, protocol.span);
  result.dfa =
      driver::dfa_of(system, observer ? vocabulary.seen_by(*observer) : vocabulary, budget);
  if (const std::optional<Witness>& witness = information.verdicts.witness; witness && !observer) {
    Fault& fault = result.defect.emplace<Fault>(Fault{witness->error});
    for (const auto& [message, receiver] : witness->history.events) {
      if (!receiver) fault.trace.push_back(table.find(witness->reduced.messages[message]));
    }
  }
}

void add_order_dfa_if_small(driver::CheckResult& result, const Budget& budget) try {
  add_order_dfa(result, "", {std::min(budget.max_states, max_incidental_states)});
} catch (const TooLarge&) {
  return;
}

}  // namespace gtc::bspl
