#include "compiler/driver/tabulated.h"

#include <utility>

#include "compiler/automata/minimize.h"
#include "compiler/roles/projection.h"

namespace gtc {
namespace {

Automaton determinized(Exploration explored, LabelId unseen, const Budget& budget) {
  explored.states.discard();
  const auto has_unseen = [&](StateId state) {
    return !explored.graph.edges(state, unseen).empty();
  };
  bool is_deterministic = explored.candidate_conflicts.empty();
  for (const StateId state : explored.graph.states()) is_deterministic &= !has_unseen(state);
  if (is_deterministic) return std::move(explored.graph);

  Routes routes(index(unseen), Route{RoleId()});  // a role that has a part in all the others
  routes.add({});
  WorkBudget work(budget);
  return project(explored.graph, routes, RoleId(), work).graph;
}

/// The order is the automaton's to say. Any trace replays in this, and finds its messages' places.
void allow_any_order(Protocol& events, Span span) {
  Term any{Term::Kind::choice, span};
  for (const MessageId id : events.messages.ids())
    any.operands.push_back(events.terms.add(
        {.kind = Term::Kind::message, .span = events.messages[id].span, .message = id}));
  const std::size_t count = any.operands.size();
  const TermId one = count > 1 ? events.terms.add(std::move(any)) : TermId();
  const TermId body = events.terms.add(count == 0 ? Term{Term::Kind::end, span}
                                                  : Term{Term::Kind::star, span, {one}});
  events.definitions.add({"main", span, body});
  events.main = events.terms.add({Term::Kind::reference, span});
}

}  // namespace

void tabulate(Compiled& compiled, Protocol events, Span span, TransitionSystem& system,
              const Budget& budget) {
  const auto unseen = id_at<LabelId>(events.messages.size());
  Automaton automaton = minimize(determinized(explore(system, budget), unseen, budget));
  allow_any_order(events, span);
  compiled.protocol = std::move(events);
  compiled.is_tabulated = true;
  compiled.alphabet = build_alphabet(compiled.protocol);
  compiled.system = std::make_unique<PackedSystem>(
      compiled.protocol, compiled.alphabet,
      build_branch_tables(compiled.protocol, Sharing::alike_terms, budget));
  compiled.automaton = std::move(automaton);
}

}  // namespace gtc
