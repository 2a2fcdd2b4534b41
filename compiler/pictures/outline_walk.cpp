#include "compiler/pictures/outline_walk.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/model/structure.h"

namespace gtc {
namespace {

/// Whether the label is named after one of its symbol's messages, and that is not `message`.
bool is_of_other_message(const Dfa& graph, Label label, std::string_view message) {
  if (message.empty()) return false;
  const std::string name = graph.name_of(label);
  return name != message &&
         llvm::any_of(graph.alphabet().symbols[label.symbol].messages,
                      [&](MessageId id) { return graph.protocol().messages[id].name == name; });
}

}  // namespace

void OutlineWalk::start_anywhere() {
  for (const StateId state : outline_->levels.front().graph->automaton().states())
    branches_[{}].insert(state);
}

void OutlineWalk::drop_if_fresh(const Branch& branch) {
  const auto found = branches_.find(branch);
  if (found != branches_.end() && found->second.size() == 1 &&
      found->second.contains(Automaton::initial))
    branches_.erase(found);
}

OutlineWalk::Branch OutlineWalk::branch_of(SymbolId symbol, KeysOf keys_of) const {
  for (Branch branch;;) {
    const Outline::Level& level = outline_->levels[branch.first];
    std::optional<std::size_t> inner;
    for (const StateId state : states_of(branch)) {
      for (const Edge edge : level.graph->automaton().edges(state)) {
        const auto box = outline_->box_of(level, level.graph->labels()[edge.label].symbol);
        if (box && can_take(*box, symbol)) inner = box;
      }
    }
    if (!inner) return branch;
    branch = {*inner, keys_of(outline_->levels[*inner])};
  }
}

std::set<StateId> OutlineWalk::states_of(const Branch& branch) const {
  const auto found = branches_.find(branch);
  return found == branches_.end() ? std::set{Automaton::initial} : found->second;
}

bool OutlineWalk::can_take(std::size_t level, SymbolId symbol) const {
  const Outline::Level& own = outline_->levels[level];
  return llvm::any_of(own.graph->alphabet().symbols[symbol].messages, [&](MessageId message) {
    return std::ranges::binary_search(own.messages, message);
  });
}

/// Whether the branches of `box` go on as they are when the level around it takes `edge`.
bool OutlineWalk::keeps_running(const Outline::Level& level, Edge edge, std::size_t box) const {
  const Dfa& graph = *level.graph;
  if (graph.protocol()
          .expressions.leaves(graph.labels()[edge.label].action)
          .contains(outline_->levels[box].can_end))
    return false;
  return index(edge.target) >= graph.automaton().state_count() ||
         llvm::any_of(graph.automaton().edges(edge.target), [&](Edge next) {
           return next.target == edge.target &&
                  outline_->box_of(level, graph.labels()[next.label].symbol) == box;
         });
}

void OutlineWalk::forget(std::size_t box, const Literals& outer_keys) {
  auto next = branches_.lower_bound({box, outer_keys});
  while (next != branches_.end() && next->first.first == box &&
         std::equal(outer_keys.begin(), outer_keys.end(), next->first.second.begin()))
    next = branches_.erase(next);
  for (const std::size_t inner : outline_->levels[box].inner) forget(inner, outer_keys);
}

/// Returns whether the event's branch of `level` has an edge for it.
bool OutlineWalk::step(std::size_t level, Event event, KeysOf keys_of, Taken taken) {
  const Outline::Level& own = outline_->levels[level];
  const Automaton& graph = own.graph->automaton();
  const Branch branch{level, keys_of(own)};
  std::vector<std::pair<StateId, Edge>> edges;
  for (const StateId state : states_of(branch)) {
    if (index(state) >= graph.state_count()) continue;
    for (const Edge edge : graph.edges(state)) edges.emplace_back(state, edge);
  }
  const auto symbol_on = [&](Edge edge) { return own.graph->labels()[edge.label].symbol; };
  std::erase_if(edges, [&](const auto& each) {
    const std::optional<std::size_t> box = outline_->box_of(own, symbol_on(each.second));
    if (box) return !can_take(*box, event.symbol);
    const Label label = own.graph->labels()[each.second.label];
    return label.symbol != event.symbol || is_of_other_message(*own.graph, label, event.message);
  });

  for (const std::size_t box : own.inner) {
    const auto is_of_box = [&](const auto& each) {
      return outline_->box_of(own, symbol_on(each.second)) == box;
    };
    const auto goes_on = [&](const auto& each) { return keeps_running(own, each.second, box); };
    if (!edges.empty() && llvm::none_of(edges, goes_on)) forget(box, branch.second);
    if (llvm::any_of(edges, is_of_box) && !step(box, event, keys_of, taken))
      std::erase_if(edges, is_of_box);
  }
  if (edges.empty()) return false;

  std::set<StateId>& states = branches_[branch] = {};
  for (const auto& [source, edge] : edges) {
    taken(level, source, edge);
    states.insert(edge.target);
  }
  return true;
}

Literals keys_of_event(const Vocabulary& lowered, const Sample& event, llvm::ArrayRef<KeyId> keys) {
  const Protocol& protocol = lowered.protocol();
  Literals values;
  for (const KeyId key : keys) {
    const auto& messages = lowered.alphabet().symbols[event.symbol].messages;
    const auto message = llvm::find_if(
        messages, [&](MessageId id) { return mention_of(protocol.messages[id], key) != nullptr; });
    if (message == messages.end()) continue;
    for (const ExprId part : key_values(protocol, *mention_of(protocol.messages[*message], key))) {
      const Expr& leaf = protocol.expressions[part];
      values.push_back(leaf.number < event.parts.size() ? event.parts[leaf.number]
                                                        : zero_of(leaf.type));
    }
  }
  return values;
}

}  // namespace gtc
