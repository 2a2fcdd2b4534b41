// Algorithms on small directed graphs, such as those of references between declarations. None of
// them recurses.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <vector>

namespace gtc {

/// A directed graph, as the list of successors of each node.
using Digraph = std::vector<llvm::SmallVector<std::uint32_t, 2>>;

/// Numbers each node's strongly connected component, so that no edge leads to a higher number.
/// An edge lies on a cycle exactly if both its ends have one number. Linear time.
std::vector<std::uint32_t> components(const Digraph& graph);

/// The strongly connected components that contain a cycle, each as a sorted list of its nodes. They
/// come in the order of their numbers.
std::vector<std::vector<std::uint32_t>> cyclic_components(const Digraph& graph);

/// All the nodes in reverse topological order: each comes after the nodes that it reaches, except
/// for those on a cycle with it.
std::vector<std::uint32_t> successors_first(const Digraph& graph);

Digraph reversed_graph(const Digraph& graph);

/// For each node, whether it is one of `roots` or can be reached from one.
std::vector<bool> reached_nodes(const Digraph& graph, std::vector<std::uint32_t> roots);

/// The nodes of a shortest path, both ends included. `to` must be reachable from `from`.
std::vector<std::uint32_t> shortest_path(const Digraph& graph, std::uint32_t from,
                                         std::uint32_t to);

}  // namespace gtc
