// All that someone can see by stepping through a protocol, as tables.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/driver/check.h"

namespace gtc {

/// A minimal automaton has forgotten where in the source it is, and what is locked. A stop is one
/// of its states together with the (type, DCS) states that the same trace leads to.
struct ExplorerTables {
  struct Lock {
    std::string name;
    /// "waits for m1"
    std::string reason;
    Span place;

    auto operator<=>(const Lock&) const = default;
  };

  struct Stop {
    /// Of the automaton, or if there is none, the stop's own number.
    StateId state;
    bool is_final = false;
    /// Otherwise it lies beyond the limit, and has nothing of what follows.
    bool is_visited = false;
    /// To stops, by the labels of the protocol's system. Sorted.
    std::vector<Edge> edges = {};
    std::vector<Span> places = {};
    /// Numbers in ExplorerTables::locks.
    std::vector<std::size_t> locks = {};
  };

  /// The first is the start. There are none if the spec's recursion was rejected.
  IdVector<StateId, Stop> stops;
  std::vector<Lock> locks;
  /// For each diagnostic, its trace, if it has one that can be followed.
  std::vector<std::optional<Trace>> traces;
};

/// Visits the stops on the diagnostics' traces, and then those nearest to the start, up to `depth`,
/// `max_explorer_states` and `max_explorer_entries`.
ExplorerTables make_tour(const driver::CheckResult& result,
                         const std::vector<Diagnostic>& diagnostics,
                         std::optional<std::size_t> depth, const Budget& budget);

}  // namespace gtc
