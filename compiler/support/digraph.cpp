#include "compiler/support/digraph.h"

#include <llvm/ADT/GraphTraits.h>
#include <llvm/ADT/SCCIterator.h>

#include <algorithm>
#include <cassert>
#include <limits>
#include <numeric>

namespace gtc {
namespace {

struct Node {
  llvm::SmallVector<const Node*, 2> successors;
};

// NOLINTBEGIN(readability-identifier-naming): llvm::scc_iterator chooses these names.
struct NodeTraits {
  using NodeRef = const Node*;
  using ChildIteratorType = const Node* const*;

  static NodeRef getEntryNode(NodeRef root) { return root; }
  static ChildIteratorType child_begin(NodeRef node) { return node->successors.begin(); }
  static ChildIteratorType child_end(NodeRef node) { return node->successors.end(); }
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

std::vector<std::uint32_t> components(const Digraph& graph) {
  std::vector<Node> nodes(graph.size() + 1);
  Node& root = nodes.back();
  for (std::size_t node = 0; node < graph.size(); ++node) {
    root.successors.push_back(&nodes[node]);
    for (const std::uint32_t next : graph[node]) nodes[node].successors.push_back(&nodes[next]);
  }

  std::vector<std::uint32_t> component(nodes.size());
  std::uint32_t number = 0;
  for (auto each = llvm::scc_iterator<const Node*, NodeTraits>::begin(&root); !each.isAtEnd();
       ++each, ++number) {
    for (const Node* node : *each)
      component[static_cast<std::size_t>(node - nodes.data())] = number;
  }
  component.pop_back();
  return component;
}

std::vector<std::vector<std::uint32_t>> cyclic_components(const Digraph& graph) {
  const std::vector<std::uint32_t> component = components(graph);
  std::vector<std::vector<std::uint32_t>> members(graph.size());
  for (std::uint32_t node = 0; node < graph.size(); ++node) {
    const auto is_on_cycle = [&](std::uint32_t next) { return component[next] == component[node]; };
    if (std::ranges::any_of(graph[node], is_on_cycle)) members[component[node]].push_back(node);
  }
  std::erase_if(members, [](const auto& nodes) { return nodes.empty(); });
  return members;
}

std::vector<std::uint32_t> successors_first(const Digraph& graph) {
  const std::vector<std::uint32_t> rank = components(graph);
  std::vector<std::uint32_t> order(graph.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t node) { return rank[node]; });
  return order;
}

std::vector<std::uint32_t> shortest_path(const Digraph& graph, std::uint32_t from,
                                         std::uint32_t to) {
  constexpr std::uint32_t unseen = std::numeric_limits<std::uint32_t>::max();
  std::vector<std::uint32_t> parent(graph.size(), unseen);
  std::vector<std::uint32_t> queue{from};
  parent[from] = from;
  for (std::size_t head = 0; parent[to] == unseen; ++head) {
    assert(head < queue.size() && "`to` is reachable");
    for (const std::uint32_t next : graph[queue[head]]) {
      if (parent[next] != unseen) continue;
      parent[next] = queue[head];
      queue.push_back(next);
    }
  }
  std::vector<std::uint32_t> path{to};
  while (path.back() != from) path.push_back(parent[path.back()]);
  std::ranges::reverse(path);
  return path;
}

Digraph reversed_graph(const Digraph& graph) {
  Digraph reversed(graph.size());
  for (std::uint32_t node = 0; node < graph.size(); ++node) {
    for (const std::uint32_t next : graph[node]) reversed[next].push_back(node);
  }
  return reversed;
}

std::vector<bool> reached_nodes(const Digraph& graph, std::vector<std::uint32_t> roots) {
  std::vector<bool> reached(graph.size());
  for (std::vector work = std::move(roots); !work.empty();) {
    const std::uint32_t node = work.back();
    work.pop_back();
    if (reached[node]) continue;
    reached[node] = true;
    work.insert(work.end(), graph[node].begin(), graph[node].end());
  }
  return reached;
}

}  // namespace gtc
