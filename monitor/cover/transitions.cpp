#include "monitor/cover/transitions.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

#include "compiler/branches/describe.h"
#include "compiler/support/text.h"
#include "monitor/report/branch_steps.h"

namespace gtc::monitor {
namespace {

std::vector<EachId> eaches_within(const Protocol& protocol, std::optional<EachId> outer) {
  std::vector<EachId> inner;
  if (!protocol.lowering) return inner;
  for (const EachId id : protocol.lowering->eaches.ids()) {
    if (protocol.lowering->eaches[id].outer == outer) inner.push_back(id);
  }
  return inner;
}

/// The messages that are lowered as steps of the `each`. One that needs no row, as in
/// `each id { a* }`, is a step like any other of the automaton around it.
std::set<MessageId> stepping_messages(const MonitorProgram& program, const LoweredEach& each) {
  const Expressions& expressions = program.protocol().expressions;
  std::set<MessageId> messages;
  for (const auto& [move, action] :
       llvm::zip(program.system().moves, program.system().move_actions)) {
    if (is_step_of(expressions, expressions[id_at<ActionId>(action)], each))
      messages.insert(id_at<MessageId>(move.message));
  }
  return messages;
}

}  // namespace

bool is_inner_step(const Protocol& protocol, ActionId action, std::optional<EachId> outer) {
  return protocol.lowering && llvm::any_of(protocol.lowering->eaches, [&](const LoweredEach& each) {
           return each.outer == outer &&
                  is_step_of(protocol.expressions, protocol.expressions[action], each);
         });
}

Transitions::Transitions(const MonitorProgram& program) : program_(program) {
  if (const Automaton* automaton = program.automaton()) {
    for (const StateId state : automaton->states()) {
      for (const Edge edge : automaton->edges(state))
        places_.add({index(state), index(edge.label)});
    }
    return;
  }
  if (program.net() != nullptr) {
    for (const MessageId id : protocol_.messages.ids()) places_.add({0, index(id)});
    return;
  }
  add_moves();
  if (protocol_.lowering) {
    for (const EachId id : protocol_.lowering->eaches.ids()) add_branches(id);
  }
  std::map<std::string, std::size_t> uses;
  for (const TransitionId id : ids()) places_[id].namesakes = uses[describe(id)]++;
}

void Transitions::add_moves() {
  const LazySystem& system = program_.system();
  of_move_.resize(system.moves.size());
  for (std::uint32_t point = 0; point < program_.tables().point_count; ++point) {
    const gt::detail::LazyPoint* at = &system.points[point];
    // No conversation rests at such a point, since its fork starts at once.
    if (at->is_fork) continue;
    for (std::uint32_t i = at->first_move; i < at[1].first_move; ++i) {
      if (!is_inner_step(protocol_, id_at<ActionId>(system.move_actions[i]), std::nullopt))
        of_move_[i] = places_.add({point, system.moves[i].message});
    }
  }
}

void Transitions::add_branches(EachId id) {
  const LoweredEach& each = protocol_.lowering->eaches[id];
  const std::set<MessageId> messages = stepping_messages(program_, each);
  for (std::uint32_t state = 0; state < each.states.size(); ++state) {
    for (const BranchState::Transition& step : each.states[state].transitions) {
      if (messages.contains(step.message) && !is_inner_step(protocol_, step.action, id))
        of_branch_step_[&step] = places_.add({state, index(step.message), id});
    }
  }
}

std::string Transitions::describe(TransitionId id) const {
  constexpr std::size_t most_events = 10;
  constexpr std::size_t most_bytes = 60;
  const auto& [source, event, each, namesakes] = places_[id];
  if (const Automaton* automaton = program_.automaton()) {
    const auto trace = program_.dfa()->names_of(trace_to(*automaton, id_at<StateId>(source)));
    return concat(program_.name(name_id(id_at<SymbolId>(event))),
                  trace.empty() ? " at the start" : " after ", abridged(trace, most_events),
                  trace.size() > most_events ? concat(" (state ", source, ")") : "");
  }
  const std::string& name = protocol_.messages[id_at<MessageId>(event)].name;
  if (program_.net() != nullptr) return name;
  const std::string rest = each ? protocol_.lowering->eaches[*each].states[source].text
                                : describe_type(program_.system(), {source}, most_bytes);
  return concat(name, " in `", shortened(rest, most_bytes), "`",
                namesakes > 0 ? concat(" #", namesakes + 1) : "");
}

void Transitions::add_taken(const State& state, SymbolId symbol, Parts parts, Taken& taken) const {
  const gt::detail::LazyTables& tables = program_.tables();
  if (const Automaton* automaton = program_.automaton()) {
    const LabelId label = MonitorProgram::label_of(symbol);
    for (const StateId source : state->dfa_states) {
      if (automaton->after(source, label))
        taken.push_back(id_at<TransitionId>(automaton->number_of(source, label)));
    }
  } else if (program_.net() != nullptr) {
    for (const MessageId id : program_.alphabet().symbols[symbol].messages)
      taken.push_back(id_at<TransitionId>(index(id)));
  } else {
    const gt::detail::Matches matches(tables, index(symbol));
    for (const Alternative& each : state->alternatives) {
      const auto visit = [&](const gt::detail::LazyMove& move, const Valuation& values) {
        if (!matches.contains(move.message) || !is_unlocked(tables, each, move.message)) return;
        const std::uint32_t action = action_of(tables, move);
        Valuation changed = values;
        if (program_.interpreter(parts).act(action, changed) != gt::detail::ActionResult::done)
          return;
        if (const auto own = of_move_[static_cast<std::size_t>(&move - tables.moves)])
          taken.push_back(*own);
        add_taken_within(std::nullopt, id_at<MessageId>(move.message), id_at<ActionId>(action),
                         values, parts, taken);
      };
      for_each_move(tables, each, visit, program_.interpreter(), matches.filter);
    }
  }
  llvm::sort(taken);
  taken.erase(std::ranges::unique(taken).begin(), taken.end());
}

void Transitions::add_taken_within(std::optional<EachId> outer, MessageId message, ActionId action,
                                   const Valuation& values, Parts parts, Taken& taken) const {
  const Expressions& expressions = protocol_.expressions;
  for (const EachId id : eaches_within(protocol_, outer)) {
    const auto branch = branch_of_step(protocol_, id, message, action, values, parts);
    if (!branch) continue;
    const Valuation own = branch->own_values(values);
    for (const BranchState::Transition& step : branch->state().transitions) {
      if (step.message != message) continue;
      Evaluator evaluator(expressions, own, parts);
      branch->bind(evaluator);
      if (!evaluator.holds(expressions[step.action].guard) ||
          !evaluator.holds(expressions[step.action].where))
        continue;
      if (const auto found = of_branch_step_.find(&step); found != of_branch_step_.end())
        taken.push_back(found->second);
      add_taken_within(id, message, step.action, values, parts, taken);
    }
  }
}

}  // namespace gtc::monitor
