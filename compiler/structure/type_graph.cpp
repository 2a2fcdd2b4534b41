#include "compiler/structure/type_graph.h"

#include <llvm/ADT/STLExtras.h>

#include <deque>
#include <map>
#include <set>

#include "compiler/printer/names.h"

namespace gtc {
namespace {

using GraphEdge = TypeGraph::Edge;
using GraphNode = std::uint32_t;
using Steps = std::vector<TermId>;

/// The first rule of Note [Folding a graph].
void share_edges(TypeGraph& graph) {
  constexpr std::size_t most_candidates = 64;
  // The nodes by their rarest edge, since any node that has all their edges has that one.
  std::map<GraphEdge, std::size_t> counts;
  for (std::vector<GraphEdge>& edges : graph.edges) {
    std::ranges::sort(edges);
    for (const GraphEdge& each : edges) ++counts[each];
  }
  const std::vector<std::vector<GraphEdge>> all = graph.edges;
  std::map<GraphEdge, std::vector<GraphNode>> holders;
  for (GraphNode node = TypeGraph::start; node < all.size(); ++node) {
    if (!all[node].empty() && all[node] != std::vector<GraphEdge>{{TypeGraph::end}})
      holders[std::ranges::min(all[node], {}, [&](const GraphEdge& each) { return counts[each]; })]
          .push_back(node);
  }
  for (GraphNode node = TypeGraph::start; node < all.size(); ++node) {
    GraphNode best = TypeGraph::end;
    for (const GraphEdge& edge : all[node]) {
      for (const GraphNode other : llvm::ArrayRef(holders[edge]).take_front(most_candidates)) {
        if (all[other].size() > all[best].size() && all[other].size() < all[node].size() &&
            std::ranges::includes(all[node], all[other]))
          best = other;
      }
    }
    if (best == TypeGraph::end) continue;
    std::erase_if(graph.edges[node], [&](const GraphEdge& each) {
      return std::ranges::binary_search(all[best], each);
    });
    graph.edges[node].push_back({best});
  }
}

class GraphFolder {
 public:
  GraphFolder(TypeGraph graph, Protocol& protocol, Span span)
      : protocol_(protocol), span_(span), out_(graph.edges.size() + 1), in_(out_.size()) {
    share_edges(graph);
    for (GraphNode node = 0; node < graph.edges.size(); ++node) {
      for (GraphEdge& each : graph.edges[node]) connect(node, each.target, std::move(each.steps));
    }
    connect(entry(), TypeGraph::start, {});
  }

  TermId fold() && {
    for (GraphNode node = TypeGraph::start; node < entry(); ++node) pending_.push_back(node);
    for (; !pending_.empty(); pending_.pop_front()) {
      const GraphNode node = pending_.front();
      if (node != TypeGraph::end && node != entry() && can_eliminate(node)) eliminate(node);
    }
    const TermId whole = type_from(entry(), 0);
    for (; !undefined_.empty(); undefined_.pop_front()) {
      const TermId body = type_from(undefined_.front(), 0);
      define(definitions_.at(undefined_.front()), body);
    }
    return whole;
  }

 private:
  /// Deeper types are hard to read, and are cut into definitions.
  static constexpr std::size_t deepest = 6;

  /// The alternatives between two nodes.
  using Ways = std::vector<Steps>;

  /// A node before the start, so that the start is like any other.
  GraphNode entry() const { return static_cast<GraphNode>(out_.size() - 1); }

  void connect(GraphNode from, GraphNode to, Steps steps) {
    out_[from][to].push_back(std::move(steps));
    in_[to].insert(from);
  }

  Ways disconnect(GraphNode from, GraphNode to) {
    in_[to].erase(from);
    return std::move(out_[from].extract(to).mapped());
  }

  TermId add(Term::Kind kind, llvm::ArrayRef<TermId> operands) {
    const bool is_list = kind == Term::Kind::sequence || kind == Term::Kind::choice;
    if (is_list && operands.size() == 1) return operands.front();
    std::size_t depth = 0;
    for (const TermId each : operands) depth = std::max(depth, depths_[each]);
    const TermId made = protocol_.terms.add(
        {operands.empty() ? Term::Kind::end : kind, span_, {operands.begin(), operands.end()}});
    depths_[made] = depth + (kind == Term::Kind::sequence ? 0 : 1);
    if (depths_[made] <= deepest) return made;
    const DefinitionId id = protocol_.definitions.add({"", span_});
    define(id, made);
    return reference(id);
  }

  TermId reference(DefinitionId id) {
    return protocol_.terms.add({.kind = Term::Kind::reference, .span = span_, .definition = id});
  }

  /// A definition is named after its first message.
  void define(DefinitionId id, TermId body) {
    const Term* first = &protocol_.terms[body];
    while (!first->operands.empty()) first = &protocol_.terms[first->operands.front()];
    const std::string message =
        first->kind == Term::Kind::message ? protocol_.messages[first->message].name : "here";
    protocol_.definitions[id] = {type_name_from("from " + message), span_, body};
  }

  Steps one_of(Ways ways) {
    if (ways.size() == 1) return std::move(ways.front());
    Steps choices;
    for (const Steps& each : ways) {
      if (!each.empty()) choices.push_back(add(Term::Kind::sequence, each));
    }
    if (choices.empty()) return {};
    const TermId choice = add(Term::Kind::choice, choices);
    return {choices.size() < ways.size() ? add(Term::Kind::option, choice) : choice};
  }

  /// Takes out the node's edges to itself, and returns their repetition.
  Steps take_loop(GraphNode node) {
    if (!out_[node].contains(node)) return {};
    return {add(Term::Kind::star, add(Term::Kind::sequence, one_of(disconnect(node, node))))};
  }

  /// Besides the rules of the Note, a short way may be copied to make `A . (B . A)*` of a loop that
  /// is left in its middle.
  bool can_eliminate(GraphNode node) const {
    const std::size_t loops = out_[node].count(node);
    if (out_[node].size() != loops + 1) return false;
    if (in_[node].size() == loops + 1) return true;
    const auto& [next, ways] = *out_[node].begin();
    if (loops > 0 || ways.size() > 1) return false;
    if (ways.front().empty()) return true;
    if (in_[node].size() != 2 || !in_[node].contains(next)) return false;
    const auto is_message = [&](TermId id) {
      return protocol_.terms[id].kind == Term::Kind::message;
    };
    return out_[next].at(node) == Ways{{}} ||
           (ways.front().size() <= 2 && llvm::all_of(ways.front(), is_message));
  }

  void eliminate(GraphNode node) {
    Steps through = take_loop(node);
    const GraphNode next = out_[node].begin()->first;
    llvm::append_range(through, one_of(disconnect(node, next)));
    // As one term, the printer can see that it is repeated.
    if (in_[node].size() > 1 && !through.empty()) through = {add(Term::Kind::sequence, through)};
    for (const GraphNode previous : std::set(in_[node])) {
      Steps steps = one_of(disconnect(previous, node));
      llvm::append_range(steps, through);
      connect(previous, next, std::move(steps));
      pending_.push_back(previous);
    }
    pending_.push_back(next);
  }

  TermId type_from(GraphNode node, std::size_t depth) {
    // A loop with no way out must stay a recursion, since a `*` can end.
    Steps steps = out_[node].size() > 1 ? take_loop(node) : Steps();
    Ways ways;
    for (const auto& [next, to_next] : out_[node]) {
      ways.push_back(one_of(to_next));
      if (next != TypeGraph::end) ways.back().push_back(continuation(next, depth));
    }
    llvm::append_range(steps, one_of(std::move(ways)));
    return add(Term::Kind::sequence, steps);
  }

  TermId continuation(GraphNode node, std::size_t depth) {
    const bool has_star = out_[node].size() > 1 && out_[node].contains(node);
    if (!definitions_.contains(node) && in_[node].size() == (has_star ? 2 : 1) && depth < deepest)
      return type_from(node, depth + 1);
    const auto [entry, is_new] = definitions_.try_emplace(node);
    if (is_new) {
      entry->second = protocol_.definitions.add({"", span_});
      undefined_.push_back(node);
    }
    return reference(entry->second);
  }

  Protocol& protocol_;
  Span span_;
  std::vector<std::map<GraphNode, Ways>> out_;
  std::vector<std::set<GraphNode>> in_;
  std::deque<GraphNode> pending_;
  std::map<TermId, std::size_t> depths_;
  std::map<GraphNode, DefinitionId> definitions_;
  std::deque<GraphNode> undefined_;
};

}  // namespace

TermId fold_graph(TypeGraph graph, Protocol& protocol, Span span) {
  return GraphFolder(std::move(graph), protocol, span).fold();
}

}  // namespace gtc
