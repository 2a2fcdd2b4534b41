#include "compiler/checks/determinism.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cassert>
#include <utility>

#include "compiler/automata/minimize.h"
#include "compiler/branches/describe.h"
#include "compiler/checks/replay.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// Returns the graph with only the first edge of each label in each state.
Automaton pruned(const Automaton& graph) {
  Automaton result;
  std::vector<Edge> kept;
  for (const StateId state : graph.states()) {
    kept.clear();
    std::ranges::unique_copy(graph.edges(state), std::back_inserter(kept), {}, &Edge::label);
    result.add_state(graph.finality(state), kept);
  }
  return result;
}

/// Returns the candidate nearest the start that `is_wanted` accepts. `is_wanted` may fill in its
/// difference. See Note [Deciding determinism].
template <class IsWanted>
std::optional<Conflict> first_candidate(const Exploration& explored, IsWanted is_wanted) {
  for (const StateId state : explored.candidate_conflicts) {
    const Edges edges = explored.graph.edges(state);
    for (std::ptrdiff_t i = 1; i < std::ssize(edges); ++i) {
      assert(edges[i - 1].label <= edges[i].label && "the edges of one label are adjacent");
      if (edges[i - 1].label != edges[i].label) continue;
      Conflict candidate{state, edges[i].label, {edges[i - 1].target, edges[i].target}};
      if (is_wanted(candidate)) return candidate;
    }
  }
  return std::nullopt;
}

bool splits(const Partition& partition, const Conflict& conflict) {
  return partition.class_of[conflict.targets[0]] != partition.class_of[conflict.targets[1]];
}

std::size_t subset_budget(const Automaton& graph) {
  return (4 * mebibyte) + (4 * graph.edge_count());
}

/// The fallback for when the subsets grow too large. It finds differences in the pruned graph, and
/// tests whether they also hold in the whole one. If none does, it returns the first candidate
/// whose targets differ in the pruned graph.
Conflict guess_conflict(const Exploration& explored) {
  const Automaton simple = pruned(explored.graph);
  const Partition partition = equivalent_states(simple);
  int tries_left = 32;
  std::size_t budget = subset_budget(explored.graph);
  const std::optional<Conflict> certain = first_candidate(explored, [&](Conflict& candidate) {
    if (!splits(partition, candidate) || budget == 0 || tries_left-- <= 0) return false;
    const auto [first, second] = candidate.targets;
    EquivalenceTest test(simple, subset_budget(simple));
    if (test.are_equivalent(first, second) != Answer::no) return false;
    candidate.difference = test.difference();
    return tells_apart(explored.graph, test.difference(), first, second, budget);
  });
  if (certain) return *certain;
  return first_candidate(explored,
                         [&](const Conflict& candidate) { return splits(partition, candidate); })
      .value();
}

/// Whether the event or ending that `difference` is about is possible at some time after following
/// its trace from `start`.
bool happens_later(const Automaton& graph, StateId start, const Difference& difference) {
  std::vector work{start};
  for (const LabelId label : difference.trace) work = follow(graph, work, label);
  IdVector<StateId, bool> seen(graph.state_count());
  while (!work.empty()) {
    const StateId state = work.back();
    work.pop_back();
    if (difference.label ? !graph.edges(state, *difference.label).empty() : graph.is_final(state))
      return true;
    for (const Edge edge : graph.edges(state)) {
      if (!seen[edge.target]) work.push_back(edge.target);
      seen[edge.target] = true;
    }
  }
  return false;
}

/// Says what follows from taking one side of the conflict, as in "then p2 is not allowed yet".
std::string consequence(const PackedSystem& system, const Ambiguity& conflict, std::size_t side) {
  if (!conflict.difference) return "then the same may not be allowed";
  const Difference& difference = *conflict.difference;
  const bool allows = difference.first_allows == (side == 0);
  std::string text = "then ";
  if (difference.label) {
    text += describe_trace(system, {*difference.label}).front() +
            (allows ? " is allowed" : " is not allowed");
  } else {
    text += allows ? "the protocol can end" : "the protocol cannot end";
  }
  if (!difference.trace.empty())
    return concat(text, " ", moment(describe_trace(system, difference.trace)));
  if (!allows && conflict.is_only_early) text += " yet";
  return text;
}

}  // namespace

std::optional<Automaton> minimize_if_deterministic(const Exploration& explored) {
  Automaton simple = pruned(explored.graph);
  const Partition partition = equivalent_states(simple);
  if (first_candidate(explored,
                      [&](const Conflict& candidate) { return splits(partition, candidate); })) {
    return std::nullopt;
  }
  simple.merge_states(partition.class_of);
  return simple;
}

Conflict find_conflict(const Exploration& explored) {
  EquivalenceTest test(explored.graph, subset_budget(explored.graph));
  Answer answer = Answer::yes;
  const std::optional<Conflict> nearest = first_candidate(explored, [&](Conflict& candidate) {
    answer = test.are_equivalent(candidate.targets[0], candidate.targets[1]);
    candidate.difference = test.difference();
    return answer != Answer::yes;
  });
  Conflict conflict = answer == Answer::no ? nearest.value() : guess_conflict(explored);
  conflict.trace = trace_to(explored.graph, conflict.source);
  return conflict;
}

Diagnostic explain_conflict(const PackedSystem& system, const Exploration& explored,
                            const Conflict& conflict, const Budget& budget) {
  const auto words_of = [&](StateId state) {
    const Words words = explored.states[index(state)];
    return std::vector(words.begin(), words.end());
  };
  const std::optional<Difference>& difference = conflict.difference;
  const bool is_only_early =
      difference && difference->trace.empty() &&
      happens_later(explored.graph, conflict.targets.at(difference->first_allows ? 1 : 0),
                    *difference);
  return explain_ambiguity(system,
                           {conflict.trace,
                            conflict.label,
                            words_of(conflict.source),
                            {words_of(conflict.targets[0]), words_of(conflict.targets[1])},
                            difference,
                            is_only_early},
                           budget);
}

Diagnostic explain_ambiguity(const PackedSystem& system, const Ambiguity& conflict,
                             const Budget& budget) {
  const Protocol& protocol = system.protocol();
  const SymbolId symbol = system.labels()[conflict.label].symbol;
  const std::string& event = system.alphabet().symbols[symbol].name;

  const Replay replay(system, conflict.trace, budget);
  const std::vector<Offer> offers = replay.system().offers(replay.state_like(conflict.source));
  const auto offer_to = [&](Words target) {
    return llvm::find_if(offers, [&](const Offer& offer) {
      return !offer.is_locked && matches(system.alphabet(), offer, symbol) &&
             llvm::any_of(replay.system().cases(offer, symbol), [&](const OfferCase& each) {
               return replay.is_like(each.target, target);
             });
    });
  };
  const std::array ways{offer_to(conflict.targets[0]), offer_to(conflict.targets[1])};
  assert(!llvm::is_contained(ways, offers.end()) && "each target comes from an offer");
  const std::size_t earlier = ways[0] < ways[1] ? 0 : 1;
  const Offer& first = *ways.at(earlier);
  const Offer& second = *ways.at(1 - earlier);
  const Span first_place = protocol.terms[first.occurrence].span;
  const Span second_place = protocol.terms[second.occurrence].span;

  std::vector<std::string> names = describe_trace(system, conflict.trace);
  Diagnostic error{
      .code = Code::nondeterministic,
      .message = concat(moment(names), ", the event ", event, " can continue in two ways"),
      .marks = {{first_place, "here, and " + consequence(system, conflict, earlier)},
                {second_place,
                 concat(first_place == second_place ? "or here again, and " : "or here, and ",
                        consequence(system, conflict, 1 - earlier))}},
      .help = "tell the two apart, or write `allow nondeterministic;` to track both"};
  names.push_back(event);
  error.trace = std::move(names);
  if (!conflict.difference) {
    error.note =
        "the protocol is nondeterministic, but these two were too large to compare: the ambiguity "
        "that matters may come later";
  } else if (first.message != second.message) {
    error.note = concat("one event can match both ", protocol.messages[first.message].name, " and ",
                        protocol.messages[second.message].name);
    error.help =
        "tell the two apart by a label, role, field or `except`, or write `allow "
        "nondeterministic;` to track both";
  } else if (first_place == second_place) {
    error.note =
        "this place is reached in two ways, through a repetition or a definition that is used "
        "twice";
  }
  return error;
}

}  // namespace gtc
