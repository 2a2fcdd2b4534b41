// Folds a graph whose edges are types into sequences, choices and repetitions.
//
// Note [Folding a graph]
//
// Eliminating the nodes one by one, as for a regular expression, copies parts of the graph, and can
// make a choice that the next event does not decide. So only rules that do neither are applied:
//
// - If one node has all the edges of another, an empty edge to that node replaces them. This finds
//   the optional parts.
// - Edges with the same ends become a choice, and an edge from a node to itself becomes a `*`.
// - A node with one way in and one way out becomes a sequence.
//
// Any node that is left with several ways in becomes a definition.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/model/protocol.h"

namespace gtc {

/// Node 0 is the end, and has no edges. Node 1 is the start. Every other node is reached from it.
struct TypeGraph {
  static constexpr std::uint32_t end = 0;
  static constexpr std::uint32_t start = 1;

  struct Edge {
    std::uint32_t target;
    /// Its type is the sequence of these terms, which may be none.
    std::vector<TermId> steps = {};

    auto operator<=>(const Edge&) const = default;
  };

  std::vector<std::vector<Edge>> edges;
};

/// Returns the type of the graph, whose terms and definitions it adds to `protocol`. Those are all
/// placed at `span`.
TermId fold_graph(TypeGraph graph, Protocol& protocol, Span span);

}  // namespace gtc
