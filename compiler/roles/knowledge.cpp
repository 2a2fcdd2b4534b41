#include "compiler/roles/knowledge.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/model/matching.h"
#include "compiler/roles/visibility.h"

namespace gtc {
namespace {

/// Facts are weakened once they have grown this often, or a set of states has this many variants.
constexpr std::size_t most_growth = 4;
constexpr std::size_t most_view_states_with_data = 5000;

bool is_passing(const Expr& leaf) { return leaf.op != Op::variable; }

}  // namespace

Knowledge::Knowledge(const Dfa& spec, RoleId role, const Budget& budget)
    : spec_(spec),
      budget_(budget),
      work_(budget),
      facts_(spec, budget),
      in_use_(symbols_in_use(spec)),
      seen_(symbols_seen_by(spec, role)) {
  for (const TimerId id : spec.protocol().timers.ids()) {
    if (sees_events_of(spec, spec.protocol().timers[id], in_use_, seen_) ||
        !spec.protocol().timers[id].timeout)
      timers_.insert(id);
  }
  for (std::size_t count = timers_.size() + 1; count != timers_.size();) {
    count = timers_.size();
    build();
    drop_unknown_timers();
  }
}

void Knowledge::build() {
  for (const TimerId id : spec_.protocol().timers.ids()) {
    if (const std::optional<MessageId> timeout = spec_.protocol().timers[id].timeout)
      seen_[spec_.alphabet().own_symbol[*timeout].value()] = has_timer(id);
  }
  states_.clear();
  variants_.clear();
  facts_.is_exact = true;
  find_live_variables();
  llvm::SmallVector<ExprId> known;
  for (const unsigned each : live_[Automaton::initial].set_bits())
    known.push_back(facts_.is_known(id_at<VariableId>(each)));
  number_of(closure({{Automaton::initial, facts_.expressions().all(known)}}));

  for (std::size_t at = 0; at < states_.size(); ++at) {
    facts_.solver().renew();
    std::map<SymbolId, std::vector<Arrival>> arrivals;
    for (const Member& member : states_[at].members) {
      const ExprId ending = facts_.in_truth(spec_.ending(spec_.automaton().finality(member.state)));
      states_[at].ending =
          facts_.either(states_[at].ending,
                        facts_.without_truth(facts_.expressions().all({member.facts, ending})));
      for (const Edge edge : spec_.automaton().edges(member.state)) {
        if (!sees(edge.label)) continue;
        const ExprId formula = after(member, edge, /*is_seen=*/true);
        arrivals[spec_.labels()[edge.label].symbol].push_back(
            {edge.target, formula, facts_.without_truth(formula)});
      }
    }
    for (const auto& [symbol, all] : arrivals) add_steps(at, symbol, all);
  }
}

std::set<ExprId> Knowledge::variables_read_by(const Timer& timer) {
  std::set<ExprId> leaves =
      facts_.expressions().leaves(timer.computed_duration.value_or(ExprId::yes));
  for (const MessageId id : llvm::concat<const MessageId>(timer.starts, timer.answers))
    facts_.expressions().add_leaves(where_of(spec_.protocol(), id), leaves);
  std::erase_if(leaves, [&](ExprId leaf) { return is_passing(facts_.expressions()[leaf]); });
  return leaves;
}

bool Knowledge::knows_timer(TimerId id) {
  const Timer& timer = spec_.protocol().timers[id];
  if (!sees_events_of(spec_, timer, in_use_, seen_)) return false;
  llvm::SmallVector<ExprId> needed;
  for (const ExprId leaf : variables_read_by(timer))
    needed.push_back(facts_.is_known(id_at<VariableId>(facts_.expressions()[leaf].number)));
  return llvm::all_of(states_, [&](const State& state) {
    facts_.solver().renew();
    const std::optional<SymbolId> symbol =
        timer.timeout ? spec_.alphabet().own_symbol[*timer.timeout] : std::nullopt;
    const ExprId fires = symbol ? condition_of(state, *symbol) : ExprId::no;
    return llvm::all_of(state.members, [&](const Member& member) {
      return facts_.solver().entails(member.facts, facts_.expressions().all(needed)) &&
             (!symbol || facts_.solver().entails(facts_.expressions().all({member.facts, fires}),
                                                 true_condition_of(member.state, *symbol)));
    });
  });
}

void Knowledge::drop_unknown_timers() {
  std::erase_if(timers_, [&](TimerId id) { return !knows_timer(id); });
}

void Knowledge::find_live_variables() {
  const Expressions& expressions = facts_.expressions();
  const auto add = [&](const std::set<ExprId>& leaves, llvm::SmallBitVector& live) {
    for (const ExprId leaf : leaves) {
      if (!is_passing(expressions[leaf])) live.set(expressions[leaf].number);
    }
  };
  llvm::SmallBitVector always(static_cast<unsigned>(facts_.variable_count()));
  for (const TimerId id : timers_) add(variables_read_by(spec_.protocol().timers[id]), always);
  live_ = decltype(live_)(spec_.automaton().state_count(), always);
  for (bool has_grown = !always.empty(); std::exchange(has_grown, false);) {
    for (std::size_t number = live_.size(); number-- > 0;) {
      const auto state = id_at<StateId>(number);
      llvm::SmallBitVector live = live_[state];
      add(expressions.leaves(spec_.ending(spec_.automaton().finality(state))), live);
      for (const Edge edge : spec_.automaton().edges(state)) {
        work_.spend(always.size());
        const Action& action = expressions[spec_.labels()[edge.label].action];
        llvm::SmallBitVector kept = live_[edge.target];
        for (const auto [variable, value] : action.assignments) {
          if (live_[edge.target][index(variable)]) add(expressions.leaves(value), live);
          kept.reset(index(variable));
        }
        live |= kept;
        for (const ExprId condition : {action.guard, action.where})
          add(expressions.leaves(condition), live);
      }
      has_grown |= std::exchange(live_[state], live) != live;
    }
  }
}

ExprId Knowledge::condition_of(const State& state, SymbolId symbol) {
  llvm::SmallVector<ExprId> ways;
  for (const Step& step : state.steps) {
    if (step.symbol == symbol) ways.push_back(step.condition);
  }
  return facts_.expressions().any(ways);
}

ExprId Knowledge::true_condition_of(StateId state, SymbolId symbol) {
  llvm::SmallVector<ExprId> ways;
  for (const Edge edge : spec_.automaton().edges(state)) {
    const Label label = spec_.labels()[edge.label];
    if (label.symbol == symbol) ways.push_back(facts_.expressions().condition(label.action));
  }
  return facts_.in_truth(facts_.expressions().any(ways));
}

/// The facts after an edge. They read its event if the role sees that.
ExprId Knowledge::after(const Member& member, Edge edge, bool is_seen) {
  Expressions& expressions = facts_.expressions();
  const auto [symbol, id] = spec_.labels()[edge.label];
  const llvm::SmallBitVector& live = live_[edge.target];
  if (id == ActionId::none && live == live_[member.state]) return member.facts;
  const Action& action = expressions[id];
  Assignments to_earlier;
  for (const Assignment& each : action.assignments) {
    const ExprId truth = facts_.true_value(each.variable);
    to_earlier.push_back(
        {id_at<VariableId>(expressions[truth].number), expressions.earlier(truth)});
  }
  const ExprId condition = facts_.in_truth(expressions.condition(id));
  llvm::SmallVector<ExprId> all{
      expressions.after(to_earlier, expressions.all({member.facts, condition})),
      is_seen ? ExprId::yes : facts_.domain(symbol)};
  for (const auto [variable, value] : action.assignments) {
    if (live[index(variable)])
      all.push_back(expressions.make(
          Op::equal,
          {facts_.true_value(variable), expressions.after(to_earlier, facts_.in_truth(value))}));
  }
  const ExprId formula = expressions.all(all);
  // That time does not go back is not among the facts.
  facts_.is_exact &= is_seen || !expressions.has_leaf(
                                    formula, [](const Expr& leaf) { return leaf.op == Op::now; });
  return facts_.hide(formula, [&](const Expr& leaf) {
    if (leaf.reads_event) return !is_seen;
    return leaf.op == Op::earlier ||
           (facts_.is_true_value(leaf) &&
            !live[static_cast<unsigned>(leaf.number - facts_.variable_count())]);
  });
}

/// Adds the members that follow through events which the role does not see.
Knowledge::Members Knowledge::closure(const std::map<StateId, ExprId>& first) {
  struct Entry {
    ExprId facts = ExprId::no;
    ExprId first_facts = ExprId::no;
    std::size_t growth = 0;
  };
  std::map<StateId, Entry> entries;
  std::set<StateId> pending;
  const auto add = [&](StateId state, ExprId facts) {
    if (!facts_.solver().is_satisfiable(facts)) return;
    Entry& entry = entries[state];
    if (entry.facts == facts || facts_.solver().entails(facts, entry.facts)) return;
    if (entry.growth++ == 0) entry.first_facts = facts;
    entry.facts = entry.growth <= 2 * most_growth
                      ? facts_.either(entry.facts, facts)
                      : entry.first_facts = facts_.common(entry.first_facts, {entry.facts, facts});
    pending.insert(state);
  };
  for (const auto& [state, facts] : first) add(state, facts);
  while (!pending.empty()) {
    const StateId state = pending.extract(pending.begin()).value();
    work_.spend(20 * spec_.automaton().edges(state).size());
    for (const Edge edge : spec_.automaton().edges(state)) {
      if (!sees(edge.label))
        add(edge.target, after({state, entries[state].facts}, edge, /*is_seen=*/false));
    }
  }
  Members members;
  members.reserve(entries.size());
  for (const auto& [state, entry] : entries) members.push_back({state, entry.facts});
  return members;
}

/// Splits the symbol's events by the arrivals that they allow, so that the view is deterministic.
void Knowledge::add_steps(std::size_t state, SymbolId symbol,
                          const std::vector<Arrival>& arrivals) {
  Expressions& expressions = facts_.expressions();
  const auto is_possible = [&](ExprId condition) {
    return condition == ExprId::yes ||
           facts_.solver().is_satisfiable(expressions.all({condition, facts_.domain(symbol)}));
  };
  std::vector<std::pair<ExprId, std::vector<const Arrival*>>> cases{{ExprId::yes, {}}};
  for (const Arrival& arrival : arrivals) {
    for (std::size_t i = 0, count = cases.size(); i < count; ++i) {
      work_.spend(1 + cases.size());
      const ExprId with = expressions.all({cases[i].first, arrival.condition});
      const ExprId without =
          expressions.all({cases[i].first, expressions.negation(arrival.condition)});
      if (!is_possible(with)) continue;
      if (is_possible(without)) {
        cases.emplace_back(without, cases[i].second);
        cases[i].first =
            facts_.solver().entails(arrival.condition, with) ? arrival.condition : with;
      }
      cases[i].second.push_back(&arrival);
    }
  }
  for (const auto& [condition, allowed] : cases) {
    if (allowed.empty()) continue;
    Step step = step_for(symbol, cases.size() > 2 ? facts_.solver().simplify(condition) : condition,
                         allowed);
    states_[state].steps.push_back(std::move(step));
  }
}

/// What is true of the variables after one arrival, in terms of what the role then holds. `step`
/// has the role's condition and assignments. Adds to `missed` the leaves of facts that it cannot
/// keep.
ExprId Knowledge::facts_after(const Arrival& arrival, const Step& step,
                              const std::map<VariableId, ExprId>& learnt,
                              std::set<ExprId>& missed) {
  Expressions& expressions = facts_.expressions();
  const auto is_true_value = [&](const Expr& leaf) { return facts_.is_true_value(leaf); };
  const auto about_truth = [&](ExprId formula) {
    llvm::SmallVector<ExprId> kept = expressions.conjuncts(formula);
    llvm::erase_if(kept, [&](ExprId each) { return !facts_.has_true_value(each); });
    return expressions.all(kept);
  };
  ExprId rest = arrival.formula;
  llvm::SmallVector<ExprId> all;
  for (const auto& [id, term] : learnt) {
    if (index(id) >= facts_.variable_count() ||
        facts_.definition(rest, facts_.true_value(id), is_true_value) != term)
      continue;
    rest = facts_.replaced(rest, facts_.true_value(id), term);
    all.push_back(facts_.is_known(id));
  }
  rest = about_truth(rest);
  Assignments to_earlier;
  for (const Assignment& each : step.assignments)
    to_earlier.push_back({each.variable, expressions.earlier(facts_.own(each.variable))});
  all.push_back(expressions.after(to_earlier, rest));
  if (!expressions.has_leaf(all.back(), is_passing)) return expressions.all(all);

  const ExprId domain = facts_.domain(step.symbol);
  llvm::SmallVector<ExprId> change{all.back(), expressions.after(to_earlier, step.condition),
                                   domain};
  for (const auto [id, term] : step.assignments)
    change.push_back(
        expressions.make(Op::equal, {facts_.own(id), expressions.after(to_earlier, term)}));
  all.back() = about_truth(facts_.hide(expressions.all(change), is_passing));
  if (!facts_.solver().entails(expressions.all({step.condition, domain,
                                                expressions.after(step.assignments, all.back())}),
                               rest))
    expressions.add_leaves(rest, missed);
  return expressions.all(all);
}

Knowledge::Step Knowledge::step_for(SymbolId symbol, ExprId condition,
                                    const std::vector<const Arrival*>& arrivals) {
  const auto is_true_value = [&](const Expr& leaf) { return facts_.is_true_value(leaf); };
  std::map<VariableId, ExprId> learnt;
  for (const Arrival* arrival : arrivals) {
    for (const unsigned each : live_[arrival->target].set_bits()) {
      const auto id = id_at<VariableId>(each);
      if (const auto term =
              facts_.definition(arrival->formula, facts_.true_value(id), is_true_value))
        learnt.emplace(id, *term);
    }
  }

  // The first round keeps no fields of the event, and the second keeps those that the first missed.
  for (bool keeps_fields = false;; keeps_fields = true) {
    Step step{symbol, condition, {}, 0};
    for (const auto& [id, term] : learnt) {
      if (term != facts_.own(id)) step.assignments.push_back({id, term});
    }
    std::map<StateId, ExprId> targets;
    std::set<ExprId> missed;
    for (const Arrival* arrival : arrivals) {
      ExprId& facts = targets.try_emplace(arrival->target, ExprId::no).first->second;
      facts = facts_.either(facts, facts_after(*arrival, step, learnt, missed));
    }
    if (missed.empty() || keeps_fields) {
      facts_.is_exact &= missed.empty();
      step.target = number_of(closure(targets));
      return step;
    }
    for (const ExprId leaf : missed) {
      if (facts_.expressions()[leaf].reads_event)
        learnt.emplace(facts_.keeper_of(symbol, leaf), leaf);
    }
  }
}

bool Knowledge::implies(const Members& stronger, const Members& weaker) {
  return llvm::all_of(llvm::zip(stronger, weaker), [&](const auto& pair) {
    const auto& [first, second] = pair;
    return first == second || facts_.solver().entails(first.facts, second.facts);
  });
}

std::uint32_t Knowledge::number_of(Members members) {
  std::vector<StateId> states;
  states.reserve(members.size());
  for (const Member& each : members) states.push_back(each.state);
  std::vector<std::uint32_t>& variants = variants_[states];
  for (const std::uint32_t each : variants) {
    if (implies(members, states_[each].members) && implies(states_[each].members, members))
      return each;
  }
  if (variants.size() >= most_growth) {
    facts_.is_exact = false;
    for (const std::uint32_t each : variants) {
      if (implies(members, states_[each].members)) return each;
    }
    // Each further variant has only conjuncts of the last, and fewer, so there are not many.
    for (const auto& [member, last] : llvm::zip(members, states_[variants.back()].members))
      member.facts = facts_.common(last.facts, {last.facts, member.facts});
  }
  if (states_.size() >= (spec_.has_data() ? most_view_states_with_data : budget_.max_states))
    throw TooLarge("a role's view has too many states", "project a smaller instance");
  states_.push_back({std::move(members)});
  return variants.emplace_back(static_cast<std::uint32_t>(states_.size() - 1));
}

}  // namespace gtc
