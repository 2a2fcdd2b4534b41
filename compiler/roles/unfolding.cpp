#include "compiler/roles/unfolding.h"

#include <llvm/ADT/STLExtras.h>

#include <deque>

#include "compiler/automata/minimize.h"
#include "compiler/model/matching.h"
#include "compiler/model/notation.h"
#include "compiler/roles/visibility.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// The symbols of which a condition or an effect reads the whole set of receivers.
std::set<SymbolId> symbols_with_read_receivers(const Dfa& spec) {
  const Expressions& expressions = spec.protocol().expressions;
  const auto parts = parts_read(spec.protocol(), spec.alphabet());
  std::set<SymbolId> found;
  for (const SymbolId symbol : parts.ids()) {
    for (const ExprId leaf : parts[symbol]) {
      if (expressions[id_at<PartId>(expressions[leaf].number)].kind == EventPart::Kind::receivers)
        found.insert(symbol);
    }
  }
  return found;
}

}  // namespace

Unfolding::Unfolding(llvm::ArrayRef<const Dfa*> specs, const JointAlphabet& joint, std::size_t size,
                     const Budget& budget)
    : specs_(specs), joint_(joint), budget_(budget), roles_(joint.protocol().roles) {
  const TrialEvents trial(specs, joint, size);
  is_complete_ = has_all_events_ = trial.is_complete();
  for (const std::string& name : trial.agents()) roles_.add({name, specs.front()->span()});
  std::vector<SymbolUse> uses;
  for (const Dfa* spec : specs)
    uses.push_back({symbols_in_use(*spec), symbols_with_read_receivers(*spec)});
  for (const TrialEvent& event : trial.all()) add_labels(event, uses);
  for (const LabelKind kind : {LabelKind::further, LabelKind::beyond}) {
    for (const RoleId role : roles_.ids()) {
      routes_.add({role});
      kinds_.add(kind);
      names_.add("another event");
    }
  }
  constexpr std::size_t states_at_first = 150;
  for (const auto [party, spec] : llvm::enumerate(specs)) {
    const std::size_t for_values = states_at_first << (2 * std::min<std::size_t>(size - 1, 8));
    graphs_.push_back(unfold(
        party, std::min(budget.max_states, for_values + (size * spec->automaton().state_count()))));
  }
}

/// There is one route, unless either of two roles may send the event.
std::vector<Route> Unfolding::routes_for(const TrialEvent& event, bool has_read_receivers) const {
  const auto role_of = [&](const std::string& name) -> std::optional<RoleId> {
    const auto found = std::ranges::find(roles_, name, &Role::name);
    return found != roles_.end()
               ? std::optional(id_at<RoleId>(static_cast<std::size_t>(found - roles_.begin())))
               : std::nullopt;
  };
  Route route{role_of(event.example.from)};
  for (const std::string& name : event.example.to) {
    if (const std::optional<RoleId> role = role_of(name)) route.to.push_back(*role);
  }
  // Where all but one role are the agents of role keys, that role's message to nobody is for them
  // all.
  if (joint_.protocol().roles.size() == 1 && route.from == RoleId() && route.to.empty() &&
      !has_read_receivers) {
    for (std::size_t agent = 1; agent < roles_.size(); ++agent)
      route.to.push_back(id_at<RoleId>(agent));
  }
  if (!has_two_parties(specs_.front()->protocol()) || route.is_whole()) return {route};
  std::vector<Route> both;
  for (const std::size_t sender : {0U, 1U}) {
    const Route each{id_at<RoleId>(sender), {id_at<RoleId>(1 - sender)}};
    if (route.from.value_or(*each.from) == each.from && (route.to.empty() || route.to == each.to))
      both.push_back(each);
  }
  return both;
}

std::string Unfolding::name_for(const TrialEvent& event, bool has_either_sender,
                                const Route& route) const {
  const auto party = static_cast<std::size_t>(
      llvm::find_if(event.samples, [](const auto& each) { return each.has_value(); }) -
      event.samples.begin());
  const Dfa& spec = *specs_[party];
  const Symbol& symbol = spec.alphabet().symbols[event.samples[party]->symbol];
  // Where only a `where` tells messages apart, the symbol's name may be that of the wrong one.
  const bool is_named =
      symbol.messages.size() == 1 ||
      llvm::none_of(symbol.messages, [&](MessageId id) { return has_where(spec.protocol(), id); });
  const std::string& name = is_named ? symbol.name : event.example.label;
  Example shown{name, {}, {}, {}, event.example.fields, event.example.arrays};
  std::erase_if(shown.fields, [&](const auto& field) {
    return !spec.protocol().expressions.parts().any(
        [&](PartId id) { return spec.protocol().expressions[id].name == field.first; });
  });
  const Route declared = route_of(spec.protocol(), symbol);
  if (route.from && (has_either_sender || (!declared.from && !has_two_parties(spec.protocol()))))
    shown.from = roles_[*route.from].name;
  if (declared.to.empty() && !has_two_parties(spec.protocol())) shown.to = event.example.to;
  // The symbol's name takes the label's place, and is not quoted.
  return name + to_text(shown).substr(name_or_string(shown.label).size());
}

void Unfolding::add_labels(const TrialEvent& event, const std::vector<SymbolUse>& uses) {
  std::optional<std::size_t> user;
  for (std::size_t party = specs_.size(); party-- > 0;) {
    if (event.samples[party] && uses[party].is_used[event.samples[party]->symbol]) user = party;
  }
  if (!user) return;
  const Dfa& spec = *specs_[*user];
  const SymbolId own = event.samples[*user]->symbol;
  const bool is_timeout = timer_of(spec.protocol(), spec.alphabet().symbols[own]).has_value();
  const bool has_read_receivers = uses[*user].with_read_receivers.contains(own);
  const bool is_declared = route_of(spec.protocol(), spec.alphabet().symbols[own]).is_whole();
  const std::vector<Route> routes =
      is_timeout ? std::vector<Route>(1) : routes_for(event, has_read_receivers);
  for (const Route& route : routes) {
    const bool is_to_itself = route.from && route.reaches(*route.from);
    if (is_to_itself && !is_declared) continue;
    if (!is_timeout && (is_to_itself || !route.from || (route.to.empty() && !has_read_receivers)))
      refuse_route(spec, own);
    events_.add(event);
    routes_.add(route);
    kinds_.add(is_timeout ? LabelKind::timeout : LabelKind::message);
    names_.add(name_for(event, routes.size() > 1, route));
  }
}

LabelId Unfolding::extra_label(LabelKind kind, RoleId role) const {
  return id_at<LabelId>(events_.size() + (kind == LabelKind::beyond ? roles_.size() : 0) +
                        index(role));
}

void Unfolding::add_further_edges(const ConcreteSpec& spec, const ConcreteSpec::State& state,
                                  const IdVector<SymbolId, std::vector<LabelId>>& labels_of,
                                  Node& node) const {
  std::set<RoleId> senders;
  for (const Edge edge : spec.dfa().automaton().edges(state.control)) {
    if (!spec.may_take(state, edge.label)) continue;
    for (const LabelId label : labels_of[spec.dfa().labels()[edge.label].symbol]) {
      if (routes_[label].from) senders.insert(*routes_[label].from);
    }
  }
  for (const Edge edge : node.edges) {
    if (routes_[edge.label].from) senders.erase(*routes_[edge.label].from);
  }
  for (const RoleId role : senders)
    node.edges.push_back({extra_label(LabelKind::further, role), cut});
}

IdVector<SymbolId, std::vector<LabelId>> Unfolding::labels_by_symbol(std::size_t party) const {
  IdVector<SymbolId, std::vector<LabelId>> labels(specs_[party]->alphabet().symbols.size());
  for (const LabelId label : events_.ids()) {
    if (const std::optional<Sample>& sample = events_[label].samples[party])
      labels[sample->symbol].push_back(label);
  }
  return labels;
}

std::vector<Unfolding::Node> Unfolding::unfold(std::size_t party, std::size_t most_states) {
  const Dfa& dfa = *specs_[party];
  const ConcreteSpec spec(dfa, ConcreteSpec::Deadlines::ignored);
  const IdVector<SymbolId, std::vector<LabelId>> labels_of = labels_by_symbol(party);
  std::optional<ConcreteSpec::State> start = spec.start(inputs_, budget_);
  if (!start)
    throw Failure(Code::usage, "this spec cannot start with the inputs that suit the protocol",
                  {{dfa.span()}}, "give them values with `-D`");

  WordTable numbers(WordTable::any_width);
  std::deque<ConcreteSpec::State> pending;
  std::vector<Word> key;
  const auto number_of = [&](ConcreteSpec::State&& state) {
    key.clear();
    spec.encode(state, key);
    const std::size_t known = numbers.size();
    const std::size_t number = numbers.intern(Words(key));
    if (number == known && number < most_states) pending.push_back(std::move(state));
    return number < most_states ? id_at<StateId>(number) : cut;
  };
  number_of(std::move(*start));
  std::vector<Node> nodes;
  for (; !pending.empty(); pending.pop_front()) {
    Node node{spec.can_end(pending.front()), {}};
    std::set<SymbolId> symbols;
    for (const Edge edge : dfa.automaton().edges(pending.front().control))
      symbols.insert(dfa.labels()[edge.label].symbol);
    for (const SymbolId symbol : symbols) {
      for (const LabelId label : labels_of[symbol]) {
        ConcreteSpec::State next = pending.front();
        const ConcreteSpec::Result result = spec.step(next, *events_[label].samples[party]);
        if (result == ConcreteSpec::Result::refused) continue;
        node.edges.push_back(
            {label, result == ConcreteSpec::Result::taken ? number_of(std::move(next)) : cut});
        is_complete_ &= node.edges.back().target != cut;
      }
    }
    if (!has_all_events_) add_further_edges(spec, pending.front(), labels_of, node);
    nodes.push_back(std::move(node));
  }
  return nodes;
}

Automaton Unfolding::automaton(std::size_t party, bool for_judge) const {
  const auto expand = [&](Words state, Successors& out) {
    const auto add = [&](LabelId label, StateId target) {
      out.add(label, Words(std::array<Word, 1>{index(target)}));
    };
    if (state.front() == index(cut)) {
      for (const LabelId label : kinds_.ids()) {
        if (for_judge || kinds_[label] == LabelKind::further) add(label, cut);
      }
      return for_judge ? GuardId::always : GuardId::never;
    }
    const Node& node = graphs_[party][state.front()];
    for (const auto [label, target] : node.edges) {
      const bool is_beyond = !for_judge && target == cut && kinds_[label] == LabelKind::message;
      add(is_beyond ? extra_label(LabelKind::beyond, routes_[label].from.value()) : label, target);
    }
    return node.is_final ? GuardId::always : GuardId::never;
  };
  FunctionSystem system({1, {0}, "project a smaller instance"}, expand);
  return minimize(explore(system, budget_).graph);
}

}  // namespace gtc
