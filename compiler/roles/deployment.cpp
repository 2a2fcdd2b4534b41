#include "compiler/roles/deployment.h"

#include <algorithm>

#include "compiler/automata/minimize.h"
#include "compiler/branches/packed_system.h"
#include "compiler/model/examples.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

void check_route(const Dfa& spec, const Symbol& symbol) {
  const Protocol& protocol = spec.protocol();
  const Route route = route_of(protocol, symbol);
  if (route.is_whole() && !route.reaches(*route.from)) return;
  const Message& message = protocol.messages[*llvm::find_if(
      symbol.messages, [&](MessageId id) { return spec.is_used(id); })];
  if (route.is_whole()) {
    throw Failure(Code::unsupported,
                  concat("cannot project ", message.name, ", which its sender sends to itself"),
                  {{message.span}}, "a step within one role needs no message: leave it out");
  }
  const auto is_agent = [](const Mention& each) { return each.place != EventPart::Kind::field; };
  if (llvm::any_of(message.mentions, is_agent)) {
    throw Failure(Code::unsupported,
                  concat("cannot project ", message.name, ", whose sender or receiver is a key"),
                  {{message.span}}, "declare a role in its place");
  }
  const char* lack = route.to.empty() ? "no receiver" : "no sender";
  throw Failure(Code::unsupported,
                concat("cannot project ", message.name, ", which has ",
                       route.from || !route.to.empty() ? lack : "no sender and no receiver"),
                {{message.span}}, "give it both: `from ROLE to ROLE`");
}

}  // namespace

void check_projectable(const Dfa& spec) {
  const Protocol& protocol = spec.protocol();
  if (types_have_data(protocol)) refuse_data(protocol, "project");
  for (const Timer& timer : protocol.timers) {
    throw Failure(
        Code::unsupported,
        concat("cannot project a protocol with timers, such as this ",
               timer.timeout ? "timeout" : "deadline"),
        {{timer.span}},
        timer.timeout
            ? "the roles share no clock: make it a message from the role that keeps the time"
            : "the roles share no clock: leave it out");
  }
  IdVector<LabelId, std::uint8_t> is_checked(spec.labels().size());
  for (const StateId state : spec.automaton().states()) {
    for (const Edge edge : spec.automaton().edges(state)) {
      if (std::exchange(is_checked[edge.label], 1) == 0)
        check_route(spec, spec.alphabet().symbols[symbol_of(edge.label)]);
    }
  }
}

Deployment::Deployment(const Dfa& spec, const std::map<RoleId, const Dfa*>& agents,
                       WorkBudget& work)
    : budget_(work.budget()), parties_{&spec} {
  for (const auto& [role, agent] : agents) {
    party_of_[role] = parties_.size();
    parties_.push_back(agent);
  }
  std::vector<JointAlphabet::Party> alphabets;
  for (const Dfa* party : parties_) {
    check_projectable(*party);
    alphabets.push_back({party->protocol(), party->alphabet()});
  }
  joint_.emplace(alphabets);
  network_ = {in_joint_labels(0), routes_of(joint_->protocol(), joint_->alphabet())};
  for (const RoleId role : protocol().roles.ids()) {
    views_.add(project(network_.global, network_.routes, role, work));
    network_.locals.add(is_agent(role) ? in_joint_labels(party_of_[role])
                                       : minimize(views_[role].graph));
    if (is_agent(role)) check_agent(role, network_.locals[role]);
  }
}

Automaton Deployment::in_joint_labels(std::size_t party) const {
  const Automaton& own = parties_[party]->automaton();
  Automaton made;
  std::vector<Edge> edges;
  for (const StateId state : own.states()) {
    edges.clear();
    for (const Edge edge : own.edges(state)) {
      for (const SymbolId part : joint_->parts(party, symbol_of(edge.label)))
        edges.push_back({PackedSystem::label_of(part), edge.target});
    }
    std::ranges::sort(edges);
    made.add_state(own.finality(state), edges);
  }
  return made;
}

void Deployment::check_agent(RoleId role, const Automaton& local) const {
  for (const StateId state : local.states()) {
    for (const Edge edge : local.edges(state)) {
      const llvm::SmallVector<RoleId, 2> roles = network_.routes[edge.label].roles();
      const RoleId last = *std::ranges::max_element(roles);
      const bool is_known = index(last) < protocol().roles.size();
      if (is_known && llvm::is_contained(roles, role)) continue;
      throw Failure(Code::usage,
                    is_known ? concat("this agent plays ", name(role),
                                      ", which neither sends nor receives ", name(edge.label))
                             : concat("the protocol has no role named ",
                                      ticked(joint_->protocol().roles[last].name)),
                    {{place(trace_to(local, state), edge.label, role).value_or(main_of(role))}},
                    "an agent has only its own sends and receptions, with the protocol's names for "
                    "the roles");
    }
  }
}

const std::string& Deployment::name(LabelId label) const {
  std::size_t party = 0;
  while (!joint_->own(party, symbol_of(label))) ++party;
  return parties_[party]->alphabet().symbols[*joint_->own(party, symbol_of(label))].name;
}

std::vector<std::string> Deployment::names(const Trace& trace) const {
  std::vector<std::string> all;
  for (const LabelId label : trace) all.push_back(name(label));
  return all;
}

std::optional<std::pair<std::string, std::string>> Deployment::clash(RoleEvent event) const {
  if (!is_agent(event.role)) return std::nullopt;
  const Examples examples(joint_->protocol(), joint_->alphabet());
  if (!examples.has(symbol_of(event.label))) return std::nullopt;
  const std::string label = examples.event(symbol_of(event.label)).label;
  const auto text_in = [&](std::size_t party) {
    const Dfa& spec = *parties_[party];
    const Protocol& own = spec.protocol();
    if (const std::optional<SymbolId> symbol = joint_->own(party, symbol_of(event.label)))
      return to_text(own, own.messages[spec.alphabet().symbols[*symbol].messages.front()]);
    const auto near =
        llvm::find_if(own.messages, [&](const Message& each) { return has_label(each, label); });
    return near != own.messages.end() ? to_text(own, *near) : "";
  };
  std::pair texts(text_in(0), text_in(party_of_.at(event.role)));
  if (texts.first.empty() || texts.second.empty() || texts.first == texts.second)
    return std::nullopt;
  return texts;
}

std::optional<Span> Deployment::place(const Trace& trace, LabelId label,
                                      std::optional<RoleId> agent) const {
  const std::size_t party = agent ? party_of_.at(*agent) : 0;
  Trace own;
  for (const LabelId each : llvm::concat<const LabelId>(trace, llvm::ArrayRef(label))) {
    const std::optional<SymbolId> symbol = joint_->own(party, symbol_of(each));
    if (!symbol) return std::nullopt;
    own.push_back(PackedSystem::label_of(*symbol));
  }
  return parties_[party]->place_of({own.begin(), own.end() - 1}, symbol_of(own.back()), budget_);
}

std::string Deployment::hint_at_view(RoleId role) const {
  return concat("`gtc draw --role ", name(role), "` shows all that the role may have to do");
}

Span Deployment::main_of(std::optional<RoleId> agent) const {
  return parties_[agent ? party_of_.at(*agent) : 0]->span();
}

}  // namespace gtc
