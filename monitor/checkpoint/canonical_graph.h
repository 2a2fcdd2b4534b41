// Names for the nodes of a graph that depend on its shape, and not on the order of its making.
#pragma once

#include <cstdint>
#include <vector>

#include "monitor/checkpoint/coding.h"

namespace gtc::monitor {

struct LabelledGraph {
  struct Link {
    Digest label;
    std::uint32_t target;
  };

  struct Node {
    Digest label = 0;
    std::vector<Link> links = {};
    /// If not, two links that are alike are as good as one.
    bool counts_links = false;
  };

  std::vector<Node> nodes;
  std::uint32_t start = 0;
};

/// Nodes that no path tells apart form a class, so it does not matter which of them a graph shares.
/// Where finding those would take long, each node is a class of its own.
class CanonicalGraph {
 public:
  explicit CanonicalGraph(const LabelledGraph& graph);

  /// If two graphs have the same, then their nodes with equal numbers behave alike.
  Digest shape() const { return shape_; }

  std::uint64_t number_of(std::uint32_t node) const { return numbers_[node]; }
  /// Any number stands for a node: for the very one in the same graph.
  std::uint32_t node_of(std::uint64_t number) const;

 private:
  Digest shape_ = 0;
  /// A node's class, plus the number of classes for each member before it.
  std::vector<std::uint64_t> numbers_;
  /// Class after class, and where each starts.
  std::vector<std::uint32_t> members_;
  std::vector<std::uint32_t> first_members_;
};

}  // namespace gtc::monitor
