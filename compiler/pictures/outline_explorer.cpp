#include "compiler/pictures/outline_explorer.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "compiler/driver/make_dfa.h"
#include "compiler/pictures/outline_walk.h"

namespace gtc {
namespace {

bool has_one_value_of_each_key(const Vocabulary& lowered, const Counterexample& run) {
  for (const KeyId key : lowered.protocol().keys.ids()) {
    std::set<Literals> values;
    for (const Sample& event : run.events) values.insert(keys_of_event(lowered, event, key));
    values.erase(Literals());
    if (values.size() > 1) return false;
  }
  return true;
}

/// The nodes of the diagram that a walk is at, in the outer automaton and in each box that can run.
std::vector<std::size_t> nodes_shown(const Outline& outline, const OutlineWalk& walk) {
  std::vector<std::size_t> shown;
  std::set<std::size_t> running{0};
  std::size_t first = 0;
  for (std::size_t number = 0; number < outline.levels.size(); ++number) {
    const Outline::Level& level = outline.levels[number];
    const Automaton& graph = level.graph->automaton();
    for (const StateId state :
         running.contains(number) ? walk.states_of({number, {}}) : std::set<StateId>()) {
      shown.push_back(first + index(state));
      for (const Edge edge : graph.edges(state))
        running.insert(outline.box_of(level, level.graph->labels()[edge.label].symbol).value_or(0));
    }
    first += graph.state_count();
  }
  return shown;
}

}  // namespace

driver::CheckResult with_one_branch(const driver::Spec& spec, const driver::CheckResult& result,
                                    const Budget& budget) {
  const auto protocol = std::make_shared<Protocol>(*spec.as<driver::GlobalType>()->protocol);
  for (Term& term : protocol->terms) {
    if (term.kind == Term::Kind::each) term.kind = Term::Kind::option;
  }
  for (Timer& timer : protocol->timers) timer.keys.clear();

  driver::CheckResult one;
  const Vocabulary& vocabulary = one.vocabulary.emplace(protocol, result.vocabulary->span());
  one.system = std::make_unique<PackedSystem>(vocabulary.protocol(), vocabulary.alphabet(), budget);
  try {
    Automaton minimal = driver::control_automaton(
        *one.system, Budget{std::min(budget.max_states, max_explorer_states)});
    one.dfa =
        std::make_shared<const Dfa>(vocabulary.with_labels_of(*one.system), std::move(minimal));
  } catch (const TooLarge&) {
    one.dfa = nullptr;  // the page then has the states nearest to the start
  }
  return one;
}

void keep_traces_of_one_branch(const driver::CheckResult& result,
                               const std::vector<Diagnostic>& diagnostics, ExplorerTables& tables) {
  if (result.vocabulary->protocol().keys.empty()) return;
  const auto* fault = result.found<Fault>();
  const bool is_of_one = fault != nullptr && fault->counterexample &&
                         has_one_value_of_each_key(*result.vocabulary, *fault->counterexample);
  for (std::size_t i = 0; i < diagnostics.size(); ++i) {
    if (!is_of_one || diagnostics[i].message != fault->error.message) tables.traces[i].reset();
  }
}

IdVector<StateId, ExplorerTables::Node> placed_in_outline(
    const IdVector<StateId, ExplorerTables::Node>& nodes, const Vocabulary& vocabulary,
    const Outline& outline) {
  IdVector<StateId, ExplorerTables::Node> placed;
  std::vector<OutlineWalk> walks;
  std::map<std::pair<StateId, std::vector<std::size_t>>, StateId> numbers;
  const auto node_of = [&](StateId original, OutlineWalk walk) {
    const auto [entry, is_new] =
        numbers.try_emplace({original, nodes_shown(outline, walk)}, id_at<StateId>(placed.size()));
    if (!is_new) return entry->second;
    if (placed.size() > max_explorer_states) throw TooLarge("the page has too many states", "");
    placed[placed.add(nodes[original])].shown = entry->first.second;
    walks.push_back(std::move(walk));
    return entry->second;
  };

  node_of(Automaton::initial, OutlineWalk(outline));
  for (std::size_t next = 0; next < placed.size(); ++next) {
    std::vector<Edge> edges = placed[id_at<StateId>(next)].edges;
    for (Edge& edge : edges) {
      OutlineWalk walk = walks[next];
      walk.step(
          vocabulary.labels()[edge.label].symbol, [](const Outline::Level&) { return Literals(); },
          [](std::size_t, StateId, Edge) {});
      edge.target = node_of(edge.target, std::move(walk));
    }
    placed[id_at<StateId>(next)].edges = std::move(edges);
  }
  return placed;
}

}  // namespace gtc
