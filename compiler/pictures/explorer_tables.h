// The data behind the explorer page: all that someone can see by stepping through a protocol.
#pragma once

#include <optional>
#include <string>
#include <utility>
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

  /// A message that is next in the type, and where it is written.
  using Next = std::pair<MessageId, Span>;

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

    // The rest is only for a page that `follows_values`, and for the type of a branch.

    /// The condition under which the protocol can end here.
    ExprId ending = ExprId::no;
    /// It takes the place of `places`, since values decide which of these can be taken.
    std::vector<Next> next = {};
    /// What the type has next, but the automaton leaves out because no values can take it.
    std::vector<LabelId> ruled_out = {};
  };

  /// The first node is the start. There are none if the spec's recursion was rejected.
  IdVector<StateId, Node> nodes;
  std::vector<Lock> locks;
  /// For each diagnostic, its trace, if it has one that can be followed.
  std::vector<std::optional<Trace>> traces;
};

/// Whether the page evaluates conditions, as it does if a monitor of the spec would.
bool follows_values(const driver::CheckResult& result);

/// The run with values that shows this diagnostic, or null.
const Counterexample* run_of(const driver::CheckResult& result, const Diagnostic& diagnostic);

/// Visits the nodes on the diagnostics' traces, and then those nearest to the start, up to `depth`,
/// `max_explorer_states` and `max_explorer_entries`.
ExplorerTables make_explorer_tables(const driver::CheckResult& result,
                                    const std::vector<Diagnostic>& diagnostics,
                                    std::optional<std::size_t> depth, const Budget& budget);

}  // namespace gtc
