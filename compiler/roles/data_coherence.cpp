#include "compiler/roles/data_coherence.h"

#include <llvm/ADT/STLExtras.h>

#include <deque>

#include "compiler/model/structure.h"
#include "compiler/roles/coherence.h"
#include "compiler/roles/knowledge.h"
#include "compiler/roles/visibility.h"

namespace gtc {
namespace {

/// The spec's graph with symbols as labels, if each of those goes from one role to others.
std::optional<Network> control_network(const Dfa& spec) {
  Network network{{}, {}, IdVector<RoleId, Automaton>(spec.protocol().roles.size())};
  for (const Symbol& symbol : spec.alphabet().symbols)
    network.routes.add(implied_route_of(spec.protocol(), symbol));
  for (const StateId state : spec.automaton().states()) {
    std::set<Edge> edges;
    for (const Edge edge : spec.automaton().edges(state))
      edges.insert({PackedSystem::label_of(spec.labels()[edge.label].symbol), edge.target});
    if (!llvm::all_of(edges, [&](Edge edge) { return network.routes[edge.label].is_whole(); }))
      return std::nullopt;
    network.global.add_state(spec.automaton().is_final(state) ? GuardId::always : GuardId::never,
                             std::vector(edges.begin(), edges.end()));
  }
  return network;
}

/// The conditions of Note [Coherence with data] for one role.
class DataCoherence {
 public:
  DataCoherence(const Dfa& spec, const Network& network, RoleId role, bool may_be_early,
                const Budget& budget)
      : spec_(spec),
        network_(network),
        role_(role),
        may_be_early_(may_be_early),
        work_(budget),
        knowledge_(spec, role, budget) {}

  bool holds() {
    return llvm::all_of(knowledge_.states(), [&](const Knowledge::State& state) {
      knowledge_.facts().solver().renew();
      std::array<std::set<SymbolId>, 2> symbols;
      auto& [receptions, sends] = symbols;
      for (const Knowledge::Step& step : state.steps)
        symbols.at(route(step.symbol).from == role_ ? 1 : 0).insert(step.symbol);
      return sends.empty() ? are_receptions_in_order(state, receptions)
                           : receptions.empty() && are_sends_known(state, sends);
    });
  }

  ViewSize size() const {
    ViewSize total{knowledge_.states().size(), 0};
    for (const Knowledge::State& state : knowledge_.states())
      total.transitions += state.steps.size();
    return total;
  }

 private:
  const Route& route(SymbolId symbol) const {
    return network_.routes[PackedSystem::label_of(symbol)];
  }

  bool are_receptions_in_order(const Knowledge::State& state,
                               const std::set<SymbolId>& receptions) {
    for (const SymbolId symbol : receptions) {
      for (const Knowledge::Member& member : state.members) {
        for (const auto [other, target] : network_.global.edges(member.state)) {
          const Route& awaited = network_.routes[other];
          if (awaited.reaches(role_) && awaited.from != route(symbol).from &&
              searched_.emplace(target, symbol).second &&
              can_overtake(network_, target, {role_, PackedSystem::label_of(symbol)}, work_))
            return false;
        }
      }
    }
    return true;
  }

  bool do_others_go_first(StateId state) const {
    const Edges edges = network_.global.edges(state);
    return may_be_early_ && !edges.empty() && network_.routes[edges.front().label].from != role_;
  }

  /// Whether the others can keep the turn for ever.
  bool has_unseen_loop(const Knowledge::State& state) const {
    std::set<StateId> left;
    for (const Knowledge::Member& member : state.members) {
      if (do_others_go_first(member.state)) left.insert(member.state);
    }
    for (std::size_t count = 0; std::exchange(count, left.size()) != left.size();) {
      for (const StateId each : std::set(left)) {
        if (llvm::none_of(network_.global.edges(each),
                          [&](Edge edge) { return left.contains(edge.target); }))
          left.erase(each);
      }
    }
    return !left.empty();
  }

  bool are_sends_known(const Knowledge::State& state, const std::set<SymbolId>& sends) {
    Facts& facts = knowledge_.facts();
    Expressions& expressions = facts.expressions();
    return !has_unseen_loop(state) &&
           llvm::all_of(state.members, [&](const Knowledge::Member& member) {
             if (do_others_go_first(member.state)) return state.ending == ExprId::no;
             const auto implies = [&](ExprId premise, ExprId conclusion) {
               return facts.solver().entails(expressions.all({member.facts, premise}), conclusion);
             };
             return implies(
                        state.ending,
                        facts.in_truth(spec_.ending(spec_.automaton().finality(member.state)))) &&
                    llvm::all_of(sends, [&](SymbolId symbol) {
                      return implies(expressions.all({knowledge_.condition_of(state, symbol),
                                                      facts.domain(symbol)}),
                                     knowledge_.true_condition_of(member.state, symbol));
                    });
           });
  }

  const Dfa& spec_;
  const Network& network_;
  RoleId role_;
  bool may_be_early_;
  WorkBudget work_;
  Knowledge knowledge_;
  std::set<std::pair<StateId, SymbolId>> searched_;
};

}  // namespace

std::optional<IdVector<RoleId, ViewSize>> prove_coherent(const Dfa& spec, Order order,
                                                         const Budget& budget) try {
  const Protocol& protocol = spec.protocol();
  const std::optional<Network> network = control_network(spec);
  if (!network || protocol.expressions.collection_count() != 0 || reads_now(protocol))
    return std::nullopt;
  IdVector<RoleId, ViewSize> sizes;
  for (const RoleId role : protocol.roles.ids()) {
    DataCoherence coherence(spec, *network, role,
                            order == Order::causal && is_sender_driven(*network), budget);
    if (!coherence.holds()) return std::nullopt;
    sizes.add(coherence.size());
  }
  return sizes;
} catch (const Undecided&) {
  return std::nullopt;
} catch (const TooLarge&) {
  return std::nullopt;
}

bool view_takes(const Dfa& spec, RoleId role, const InputValues& inputs,
                const std::vector<Sample>& events, const Budget& budget) {
  Knowledge knowledge(spec, role, budget);
  const Protocol& protocol = knowledge.facts().protocol();
  Literals first;
  for (const Variable& each : protocol.variables)
    first.push_back(inputs.contains(each.name) ? inputs.at(each.name) : zero_of(each.type));
  Values values = to_values(first);
  initialize(protocol, values);
  std::uint32_t state = 0;
  std::deque<Literals> all_parts;
  for (const Sample& event : events) {
    Literals& literals = all_parts.emplace_back(event.parts);
    literals.resize(protocol.expressions.part_count());
    const Values parts = to_values(literals);
    const Values before = values;
    Evaluator evaluator(protocol.expressions, before, parts);
    const std::vector<Knowledge::Step>& steps = knowledge.states()[state].steps;
    const auto step = llvm::find_if(steps, [&](const Knowledge::Step& each) {
      return each.symbol == event.symbol && evaluator.holds(each.condition);
    });
    // The role may have a timeout with the values that were tried, and not with all.
    if (step == steps.end() && timer_of(protocol, spec.alphabet().symbols[event.symbol])) continue;
    if (step == steps.end()) return false;
    for (const auto [variable, value] : step->assignments)
      values[index(variable)] = evaluator.value(value);
    state = step->target;
  }
  return true;
}

}  // namespace gtc
