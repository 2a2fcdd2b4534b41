// The data behind the explorer page: all that someone can see by stepping through a protocol.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/driver/check.h"

namespace gtc {

/// A state of a minimal automaton has no place in the source, and does not say what is locked. So
/// the page steps through nodes. A node is one such state together with the (type, DCS) states that
/// the same trace leads to.
struct ExplorerTables {
  /// A message that is next in the type, but cannot be taken yet.
  struct Lock {
    std::string name;
    /// Why not, as in "waits for m1".
    std::string reason;
    Span place;

    auto operator<=>(const Lock&) const = default;
  };

  struct Node {
    /// The state of the minimal automaton, or if there is none, the node's own number.
    StateId state;
    bool is_final = false;
    /// False if the node lies beyond the limits. The fields below are then empty.
    bool is_visited = false;
    /// The edges to other nodes, sorted.
    std::vector<Edge> edges = {};
    /// The places in the source of the messages that can be taken next.
    std::vector<Span> places = {};
    /// Indices into ExplorerTables::locks.
    std::vector<std::size_t> locks = {};
    /// If the diagram has boxes, its nodes that together show this one, the outermost first.
    std::vector<std::size_t> shown = {};
  };

  /// The first node is the start. There are none if the spec's recursion was rejected.
  IdVector<StateId, Node> nodes;
  std::vector<Lock> locks;
  /// For each diagnostic, its trace, if it has one that can be followed.
  std::vector<std::optional<Trace>> traces;
};

/// Visits the nodes on the diagnostics' traces, and then those nearest to the start, up to `depth`,
/// `max_explorer_states` and `max_explorer_entries`.
ExplorerTables make_explorer_tables(const driver::CheckResult& result,
                                    const std::vector<Diagnostic>& diagnostics,
                                    std::optional<std::size_t> depth, const Budget& budget);

}  // namespace gtc
