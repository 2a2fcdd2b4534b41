// Numbers for the nodes of a graph that depend only on its shape, and not on the order in which it
// was built.
#pragma once

#include <cstdint>
#include <vector>

#include "monitor/checkpoint/coding.h"

namespace gtc::monitor {

/// A directed graph with a start, and a digest on each node and link.
struct LabelledGraph {
  struct Link {
    Digest label;
    std::uint32_t target;
  };

  struct Node {
    Digest label = 0;
    std::vector<Link> links = {};
    /// If false, two links with equal labels and equivalent targets count as one.
    bool counts_links = false;
  };

  std::vector<Node> nodes;
  std::uint32_t start = 0;
};

/// Numbers nodes by colour refinement. Nodes that no path tells apart form a class, so it does not
/// matter whether a graph shares such nodes or has copies of them. If finding the classes would
/// take long, each node is a class of its own.
class CanonicalGraph {
 public:
  explicit CanonicalGraph(const LabelledGraph& graph);

  /// A digest of the graph. If two graphs have the same, their nodes with equal numbers behave
  /// alike.
  Digest shape() const { return shape_; }

  std::uint64_t number_of(std::uint32_t node) const { return numbers_[node]; }
  /// The inverse of `number_of`. A number from another graph of the same shape gives a node of the
  /// same class. Every number gives some node.
  std::uint32_t node_of(std::uint64_t number) const;

 private:
  using Members = std::vector<std::uint32_t>;

  Digest shape_ = 0;
  /// A node's class, plus the number of classes for each member before it.
  std::vector<std::uint64_t> numbers_;
  /// The nodes of each class.
  std::vector<Members> classes_;
};

}  // namespace gtc::monitor
