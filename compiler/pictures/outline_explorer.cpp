#include "compiler/pictures/outline_explorer.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "compiler/model/expression_text.h"
#include "compiler/pictures/clauses.h"
#include "compiler/support/sorted_set.h"

namespace gtc {
namespace {

/// For each state of `main` or of a branch in the lowered protocol, its steps and their targets.
using LoweredSteps = std::vector<std::vector<std::pair<Label, std::size_t>>>;

/// For each level of the outline but the first, its `each`. Both list the `each` of one type in the
/// same order.
std::vector<std::optional<EachId>> eaches_of_levels(const Protocol& lowered,
                                                    const Outline& outline) {
  std::vector<std::optional<EachId>> eaches(outline.levels.size());
  for (std::size_t level = 0; lowered.lowering && level < eaches.size(); ++level) {
    const auto is_inside = [&](EachId id) {
      return lowered.lowering->eaches[id].outer == eaches[level];
    };
    const std::vector<std::size_t>& inner = outline.levels[level].inner;
    std::size_t found = 0;
    for (const EachId id : lowered.lowering->eaches.ids()) {
      if (is_inside(id)) eaches[inner.at(found++)] = id;
    }
  }
  return eaches;
}

/// Finds the edges of a graph of one level that stand for a step of the lowered protocol.
///
/// The two have separate pools of expressions, and the lowering has added to the actions. So where
/// several edges have the step's symbol, those win whose actions read most like the step's.
class LevelMatcher {
 public:
  /// `labels` and `graph` are those of the level's own automaton, or of another over its type.
  LevelMatcher(const Vocabulary& lowered, const Outline& outline, std::size_t level,
               const Labels& labels, const Automaton& graph)
      : lowered_(lowered),
        outline_(outline),
        level_(outline.levels[level]),
        labels_(labels),
        graph_(graph),
        eaches_(eaches_of_levels(lowered.protocol(), outline)) {}

  std::vector<Edge> edges_for(StateId state, Label step) {
    std::vector<Edge> own;
    std::vector<Edge> of_its_box;
    std::vector<Edge> of_any_box;
    for (const Edge edge : graph_.edges(state)) {
      const SymbolId symbol = labels_[edge.label].symbol;
      const std::optional<std::size_t> box = outline_.box_of(level_, symbol);
      if (symbol == step.symbol) own.push_back(edge);
      if (!box || !has_symbol(*box, step.symbol)) continue;
      (moves_branch(step.action, eaches_[*box].value()) ? of_its_box : of_any_box).push_back(edge);
    }
    if (!of_its_box.empty()) return most_alike(std::move(of_its_box), step);
    return most_alike(own.empty() ? std::move(of_any_box) : std::move(own), step);
  }

  /// For each state of `steps`, the states of the graph that the same traces lead to.
  std::vector<std::set<StateId>> states_along(const LoweredSteps& steps) {
    std::vector<std::set<StateId>> states(steps.size());
    states.front().insert(Automaton::initial);
    std::vector<std::pair<std::size_t, StateId>> work{{0, Automaton::initial}};
    for (std::size_t done = 0; !work.empty(); ++done) {
      if (done > max_explorer_entries) throw TooLarge("the page has too many states", "");
      const auto [from, state] = work.back();
      work.pop_back();
      for (const auto& [label, to] : steps[from]) {
        for (const Edge edge : edges_for(state, label)) {
          if (states[to].insert(edge.target).second) work.emplace_back(to, edge.target);
        }
      }
    }
    return states;
  }

  std::vector<EachId> running_in(const std::set<StateId>& states) const {
    std::vector<EachId> running;
    for (const StateId state : states) {
      for (const Edge edge : graph_.edges(state)) {
        if (const auto box = outline_.box_of(level_, labels_[edge.label].symbol))
          running.push_back(eaches_[*box].value());
      }
    }
    return sorted_set(std::move(running));
  }

 private:
  bool has_symbol(std::size_t box, SymbolId symbol) const {
    return llvm::any_of(lowered_.alphabet().symbols[symbol].messages, [&](MessageId id) {
      return std::ranges::binary_search(outline_.levels[box].messages, id);
    });
  }

  /// The first event of an `each` may read no state, but it then adds a row.
  bool moves_branch(ActionId action, EachId each) const {
    const Protocol& protocol = lowered_.protocol();
    Expressions& expressions = protocol.expressions;
    const CollectionId map = protocol.lowering->eaches[each].map;
    return reads_branch_state(protocol, expressions.condition(action), map) ||
           llvm::any_of(expressions[action].updates, [&](const Update& update) {
             return update.kind == Update::Kind::add &&
                    expressions.collection_id(update.collection) == map;
           });
  }

  /// The texts of an action's tests and effects.
  const std::set<std::string>& pieces_of(const Protocol& protocol, ActionId id) {
    const auto [entry, is_new] = pieces_.try_emplace({&protocol, id});
    if (!is_new) return entry->second;
    Expressions& expressions = protocol.expressions;
    for (const ExprId test : expressions.conjuncts(expressions.condition(id)))
      entry->second.insert(to_text(protocol, test));
    for (const Assignment& each : expressions[id].assignments)
      entry->second.insert(to_text(protocol, Assignments{each}));
    for (const Update& each : expressions[id].updates) {
      if (each.body_size == 0) entry->second.insert(to_text(protocol, Updates{each}));
    }
    return entry->second;
  }

  std::vector<Edge> most_alike(std::vector<Edge> edges, Label step) {
    if (edges.size() < 2) return edges;
    const std::set<std::string>& wanted = pieces_of(lowered_.protocol(), step.action);
    const auto likeness = [&](Edge edge) {
      int score = 0;
      for (const std::string& piece :
           pieces_of(level_.graph->protocol(), labels_[edge.label].action))
        score += wanted.contains(piece) ? 2 : -1;
      return score;
    };
    const int best = likeness(*std::ranges::max_element(edges, {}, likeness));
    std::erase_if(edges, [&](Edge edge) { return likeness(edge) < best; });
    return edges;
  }

  const Vocabulary& lowered_;
  const Outline& outline_;
  const Outline::Level& level_;
  const Labels& labels_;
  const Automaton& graph_;
  std::vector<std::optional<EachId>> eaches_;
  std::map<std::pair<const Protocol*, ActionId>, std::set<std::string>> pieces_;
};

LevelMatcher matcher_of(const Vocabulary& lowered, const Outline& outline, std::size_t level) {
  const Dfa& graph = *outline.levels[level].graph;
  return {lowered, outline, level, graph.labels(), graph.automaton()};
}

LoweredSteps steps_of_main(const ExplorerTables& tables, const Vocabulary& lowered) {
  LoweredSteps steps;
  for (const ExplorerTables::Node& node : tables.nodes) {
    auto& own = steps.emplace_back();
    for (const Edge edge : node.edges)
      own.emplace_back(lowered.labels()[edge.label], index(edge.target));
  }
  return steps;
}

LoweredSteps steps_of_branch(const LoweredEach& each, const Alphabet& alphabet) {
  LoweredSteps steps;
  for (const BranchState& state : each.states) {
    auto& own = steps.emplace_back();
    for (const auto [message, action, target] : state.transitions) {
      if (const std::optional<SymbolId> symbol = alphabet.own_symbol[message])
        own.emplace_back(Label{*symbol, action}, target);
    }
  }
  return steps;
}

/// Adds the node's next messages, but for those that stand for a whole `each`.
void add_own_messages(const ExplorerTables::Node& node, const Protocol& lowered,
                      OutlinePlaces::Place& place) {
  for (const ExplorerTables::Next& next : node.next) {
    const auto is_there = [&](const LoweredEach& each) {
      return source_of(lowered).terms[each.term].span.as_written() == next.second;
    };
    if (!lowered.lowering || llvm::none_of(lowered.lowering->eaches, is_there))
      place.next.push_back(next);
  }
  place.next = sorted_set(std::move(place.next));
}

/// A minimal automaton has no places in the source, so this explores the level's type again.
void add_branch_messages(const Vocabulary& lowered, const Outline& outline, std::size_t level,
                         const LoweredSteps& steps, const Budget& budget,
                         std::vector<OutlinePlaces::Place>& places) {
  driver::CheckResult type;
  const Vocabulary& own = type.vocabulary.emplace(*outline.levels[level].graph);
  type.system = std::make_unique<PackedSystem>(own.protocol(), own.alphabet(), budget);
  const ExplorerTables tables = make_explorer_tables(type, {}, std::nullopt, budget);
  Automaton graph;
  for (const ExplorerTables::Node& node : tables.nodes) graph.add_state(GuardId::never, node.edges);
  const auto states =
      LevelMatcher(lowered, outline, level, type.system->labels(), graph).states_along(steps);
  for (std::size_t i = 0; i < places.size(); ++i) {
    for (const StateId state : states[i])
      add_own_messages(tables.nodes[state], lowered.protocol(), places[i]);
  }
}

}  // namespace

OutlinePlaces places_in_outline(const ExplorerTables& tables, const Vocabulary& lowered,
                                const Outline& outline, const Budget& budget) {
  const Protocol& protocol = lowered.protocol();
  OutlinePlaces all{{}, IdVector<EachId, OutlinePlaces::Box>(outline.levels.size() - 1)};
  const std::vector<std::optional<EachId>> eaches = eaches_of_levels(protocol, outline);
  std::size_t first_node = 0;
  for (std::size_t level = 0; level < eaches.size(); ++level) {
    const std::optional<EachId> each = eaches[level];
    const LoweredSteps steps =
        each ? steps_of_branch(protocol.lowering->eaches[*each], lowered.alphabet())
             : steps_of_main(tables, lowered);
    std::vector<OutlinePlaces::Place>& places = each ? all.boxes[*each].places : all.main;
    LevelMatcher matcher = matcher_of(lowered, outline, level);
    for (const std::set<StateId>& states : matcher.states_along(steps)) {
      OutlinePlaces::Place& place = places.emplace_back();
      for (const StateId state : states) place.nodes.push_back(first_node + index(state));
      place.running = matcher.running_in(states);
    }
    if (each) {
      all.boxes[*each].title = outline.levels[level].title;
      add_branch_messages(lowered, outline, level, steps, budget, places);
    }
    first_node += outline.levels[level].graph->automaton().state_count();
  }
  for (const StateId node : tables.nodes.ids())
    add_own_messages(tables.nodes[node], protocol, all.main[index(node)]);
  return all;
}

void relabel_arrows(Diagram& diagram, const Vocabulary& lowered, const Outline& outline) {
  std::size_t first_node = 0;
  for (std::size_t level = 0; level < outline.levels.size(); ++level) {
    const std::size_t end = first_node + outline.levels[level].graph->automaton().state_count();
    LevelMatcher matcher = matcher_of(lowered, outline, level);
    for (Diagram::Arrow& arrow : diagram.arrows) {
      if (arrow.from < first_node || arrow.from >= end) continue;
      const std::vector<LabelId> own = std::exchange(arrow.labels, {});
      const auto is_shown = [&](Edge edge) { return llvm::is_contained(own, edge.label); };
      const auto source = id_at<StateId>(arrow.from - first_node);
      for (const LabelId label : lowered.labels().ids()) {
        if (llvm::any_of(matcher.edges_for(source, lowered.labels()[label]), is_shown))
          arrow.labels.push_back(label);
      }
    }
    first_node = end;
  }
}

}  // namespace gtc
