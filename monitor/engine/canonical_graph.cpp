#include "monitor/engine/canonical_graph.h"

#include <algorithm>
#include <map>
#include <utility>

#include "compiler/support/sorted_set.h"

namespace gtc::monitor {
namespace {

using Colours = std::vector<Digest>;
using Link = LabelledGraph::Link;

/// Each node's colour, mixed with those that its links lead to.
Colours refined(const LabelledGraph& graph, const Colours& colours) {
  Colours next;
  next.reserve(colours.size());
  std::vector<Digest> seen;
  for (const LabelledGraph::Node& node : graph.nodes) {
    seen.clear();
    for (const Link link : node.links) seen.push_back(digest(link.label, colours[link.target]));
    std::ranges::sort(seen);
    if (!node.counts_links) seen.erase(std::ranges::unique(seen).begin(), seen.end());
    Digest colour = digest(node.label, colours[next.size()]);
    for (const Digest each : seen) colour = digest(colour, each);
    next.push_back(colour);
  }
  return next;
}

/// Colours each node by its rank in a breadth-first search, in which `colours` decide which link
/// comes first.
Colours order_of_discovery(const LabelledGraph& graph, const Colours& colours) {
  Colours order(colours.size());
  std::vector<std::uint32_t> found;
  const auto find = [&](std::uint32_t node) {
    if (order[node] != 0) return;
    found.push_back(node);
    order[node] = found.size();
  };
  find(graph.start);
  for (std::uint32_t done = 0, unreached = 0; done < colours.size(); ++done) {
    while (done == found.size()) find(unreached++);
    std::vector<Link> links = graph.nodes[found[done]].links;
    std::ranges::stable_sort(
        links, {}, [&](Link link) { return std::pair(link.label, colours[link.target]); });
    for (const Link link : links) find(link.target);
  }
  return order;
}

/// Colours that one more round would not split. A long repetition needs a round for each copy, and
/// each round visits every node, so their number is bounded.
Colours stable_colours(const LabelledGraph& graph) {
  constexpr int most_rounds = 32;
  Colours colours(graph.nodes.size());
  std::size_t count = 1;
  for (int round = 0; round < most_rounds; ++round) {
    Colours next = refined(graph, colours);
    const std::size_t count_before = std::exchange(count, sorted_set(next).size());
    if (count == count_before) return colours;
    colours = std::move(next);
  }
  return order_of_discovery(graph, colours);
}

}  // namespace

CanonicalGraph::CanonicalGraph(const LabelledGraph& graph) : numbers_(graph.nodes.size()) {
  const Colours colours = stable_colours(graph);
  const Colours next = refined(graph, colours);
  std::map<Digest, Members> by_colour;
  for (std::uint32_t node = 0; node < colours.size(); ++node)
    by_colour[colours[node]].push_back(node);
  shape_ = colours[graph.start];
  for (auto& [colour, members] : by_colour) {
    shape_ = digest(shape_, next[members.front()]);
    for (std::size_t i = 0; i < members.size(); ++i)
      numbers_[members[i]] = classes_.size() + (by_colour.size() * i);
    classes_.push_back(std::move(members));
  }
}

std::uint32_t CanonicalGraph::node_of(std::uint64_t number) const {
  const Members& members = classes_[number % classes_.size()];
  return members[number / classes_.size() % members.size()];
}

}  // namespace gtc::monitor
