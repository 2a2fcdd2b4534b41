#include "compiler/roles/deployment.h"

#include <algorithm>

#include "compiler/automata/minimize.h"
#include "compiler/branches/packed_system.h"
#include "compiler/model/examples.h"
#include "compiler/model/notation.h"
#include "compiler/roles/visibility.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// Whether the spec's symbols can be the labels of a network.
bool has_plain_symbols(const Dfa& spec) {
  const Protocol& protocol = spec.protocol();
  const IdVector<SymbolId, bool> in_use = symbols_in_use(spec);
  return !spec.has_data() && !in_use.ids().any([&](SymbolId symbol) {
    const Route route = route_of(protocol, spec.alphabet().symbols[symbol]);
    return in_use[symbol] && (!route.is_whole() || route.reaches(*route.from));
  });
}

}  // namespace

Deployment::Deployment(const Dfa& spec, const Agents& agents, std::size_t size, WorkBudget& work)
    : budget_(work.budget()), parties_{&spec}, roles_(spec.protocol().roles) {
  for (const auto& [role, agent] : agents) {
    party_of_[role] = parties_.size();
    parties_.push_back(agent);
  }
  std::vector<JointAlphabet::Party> alphabets;
  alphabets.reserve(parties_.size());
  for (const Dfa* party : parties_) alphabets.push_back({party->protocol(), party->alphabet()});
  joint_.emplace(alphabets);
  if (llvm::all_of(parties_, [](const Dfa* party) { return has_plain_symbols(*party); })) {
    network_ = {in_joint_labels(0), routes_of(joint_->protocol(), joint_->alphabet())};
  } else {
    unfolding_.emplace(parties_, *joint_, size, budget_);
    whole_ = unfolding_->automaton(0, /*for_judge=*/false);
    network_ = {unfolding_->automaton(0, /*for_judge=*/true),
                unfolding_->routes(),
                {},
                unfolding_->kinds()};
    IdVector<LabelId, bool> is_sent;
    for (const LabelKind kind : network_.kinds) is_sent.add(kind != LabelKind::timeout);
    if (llvm::is_contained(is_sent, false))
      network_.global = restricted_to(network_.global, is_sent, work);
    // A role that only an agent has is an error, which check_agent reports.
    if (joint_->protocol().roles.size() == roles_.size()) roles_ = unfolding_->roles();
  }
  for (const RoleId role : roles()) {
    views_.add(view_with_timeouts(role, work));
    network_.locals.add(is_agent(role) ? in_joint_labels(party_of_[role])
                                       : minimize(views_[role].graph));
    if (is_agent(role)) check_agent(role, network_.locals[role]);
  }
}

/// Projects the protocol, and adds the role to the route of each timeout that it has. Those are the
/// ones of Note [What a role knows].
Exploration Deployment::view_with_timeouts(RoleId role, WorkBudget& work) {
  IdVector<SymbolId, bool> seen(spec().alphabet().symbols.size(), true);
  std::vector<LabelId> timeouts;
  for (const LabelId label : network_.kinds.ids()) {
    const bool is_event = network_.kind(label) < LabelKind::further;
    const std::optional<SymbolId> own =
        is_event ? joint_->own(0, joint_symbol(label)) : std::nullopt;
    if (own && network_.kind(label) == LabelKind::timeout) timeouts.push_back(label);
    // An agent of a role key sees only its own share of a symbol's events.
    if (own && network_.is_message(label) && !network_.routes[label].involves(role) &&
        index(role) < protocol().roles.size())
      seen[*own] = false;
  }
  const IdVector<SymbolId, bool> in_use = timeouts.empty() ? seen : symbols_in_use(spec());
  std::erase_if(timeouts, [&](LabelId label) {
    const Symbol& symbol = spec().alphabet().symbols[joint_->own(0, joint_symbol(label)).value()];
    return !sees_events_of(spec(), protocol().timers[timer_of(protocol(), symbol).value()], in_use,
                           seen);
  });
  for (const LabelId label : timeouts) network_.routes[label].to.push_back(role);

  for (;;) {
    Exploration view = project(whole(), network_.routes, role, work);
    const auto is_unknown = [&](LabelId label) {
      const bool may_be_wrong = view.graph.states().any([&](StateId set) {
        return view.graph.after(set, label) &&
               llvm::any_of(view.states[index(set)], [&](Word member) {
                 return !whole().after(id_at<StateId>(member), label);
               });
      });
      if (may_be_wrong) network_.routes[label].to.pop_back();
      return may_be_wrong;
    };
    if (std::erase_if(timeouts, is_unknown) == 0) return view;
  }
}

Automaton Deployment::in_joint_labels(std::size_t party) const {
  if (unfolding_) return unfolding_->automaton(party, /*for_judge=*/false);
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
      if (!network_.is_message(edge.label)) continue;
      const llvm::SmallVector<RoleId, 2> ends = network_.routes[edge.label].roles();
      const RoleId last = *std::ranges::max_element(ends);
      const bool is_known = index(last) < roles_.size();
      if (is_known && llvm::is_contained(ends, role)) continue;
      throw Failure(
          Code::usage,
          is_known
              ? concat("this agent plays ", name(role), ", which neither sends nor receives ",
                       name(edge.label))
              : concat(
                    "the protocol has no role named ",
                    ticked(
                        (unfolding_ ? unfolding_->roles() : joint_->protocol().roles)[last].name)),
          {{place(trace_to(local, state), edge.label, role).value_or(main_of(role))}},
          "an agent has only its own sends and receptions, with the protocol's names for "
          "the roles");
    }
  }
}

const std::string& Deployment::name(LabelId label) const {
  if (unfolding_) return unfolding_->name(label);
  std::size_t party = 0;
  while (!joint_->own(party, symbol_of(label))) ++party;
  return parties_[party]->alphabet().symbols[*joint_->own(party, symbol_of(label))].name;
}

std::vector<std::string> Deployment::names(const Trace& trace) const {
  std::vector<std::string> all;
  for (const LabelId label : trace) all.push_back(name(label));
  return all;
}

std::string Deployment::describe(RoleEvent event) const {
  if (!network_.is_message(event.label))
    return concat(name(event.label), " fires for ", name(event.role));
  return concat(name(event.role),
                network_.routes[event.label].from == event.role ? " sends " : " receives ",
                name(event.label));
}

std::optional<std::pair<std::string, std::string>> Deployment::clash(RoleEvent event) const {
  if (!is_agent(event.role)) return std::nullopt;
  const Examples examples(joint_->protocol(), joint_->alphabet());
  if (!examples.has(joint_symbol(event.label))) return std::nullopt;
  const std::string label = examples.event(joint_symbol(event.label)).label;
  const auto text_in = [&](std::size_t party) {
    const Dfa& spec = *parties_[party];
    const Protocol& own = spec.protocol();
    if (const std::optional<SymbolId> symbol = joint_->own(party, joint_symbol(event.label)))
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
  if (unfolding_) {
    const std::optional<SymbolId> symbol = joint_->own(party, joint_symbol(label));
    if (!symbol) return std::nullopt;
    const Dfa& of = *parties_[party];
    const std::vector<MessageId>& messages = of.alphabet().symbols[*symbol].messages;
    return of.protocol()
        .messages[*std::ranges::max_element(messages, {},
                                            [&](MessageId id) { return of.is_used(id); })]
        .span;
  }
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
