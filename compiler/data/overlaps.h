// Determinism for protocols with data. Two transitions on one symbol conflict only if their
// conditions can hold together, so finding conflicts and removing them both need the solver.
#pragma once

#include <array>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "compiler/automata/explore.h"
#include "compiler/data/conditions.h"

namespace gtc {

/// Two transitions from one state that the same event can take, with different results.
struct Overlap {
  StateId source;
  std::array<Edge, 2> edges;
  /// The condition on the variables and the event under which the conflict arises.
  ExprId condition;
  /// True if the two leave different values in the variables, and false if their targets are not
  /// equivalent.
  bool assignments_differ;
};

/// How Determinizer::merge() treats several transitions that one event can take.
enum class Merging : std::uint8_t {
  /// Keeps them all.
  none,
  /// Keeps the first transition of each label. This is sound only if the graph has no conflicts.
  first,
  /// Runs the subset construction, with a transition for each combination of conditions that can
  /// hold together.
  subsets
};

/// Which conflicts to look for: all, or only those in which the assignments differ.
enum class Conflicts : std::uint8_t { all, of_assignments };

/// Finds and removes the nondeterminism of a graph with data. `known` is an invariant, and only
/// values that meet it are considered. All functions may throw Undecided.
class Determinizer {
 public:
  Determinizer(Conditions& conditions, ExprId known) : conditions_(conditions), known_(known) {}

  /// Returns `graph` without the transitions that no event can take, and with the others merged as
  /// `merging` says. The words of each new state are the numbers of the states of `graph` that it
  /// stands for. Returns nothing if the subset construction would have to merge transitions whose
  /// assignments differ.
  std::optional<Exploration> merge(const Automaton& graph, Merging merging, const Budget& budget);

  /// Calls `visit` for each conflict, in the order of the states, until it returns false. It does
  /// not check whether any run reaches the conflict.
  void visit_conflicts(const Automaton& graph, Conflicts which,
                       llvm::function_ref<bool(const Overlap&)> visit);

 private:
  class Merger;
  using States = std::vector<StateId>;
  /// A condition under which exactly the transitions in `taken` are enabled. `taken` holds
  /// positions in a list of edges.
  struct Region {
    ExprId condition;
    std::vector<std::size_t> taken;
  };

  std::map<SymbolId, std::vector<Edge>> edges_by_symbol(const Automaton& graph,
                                                        const States& states);
  bool can_hold(SymbolId symbol, ExprId condition);
  ExprId condition_of(Edge edge) const;
  std::vector<Region> regions(SymbolId symbol, const std::vector<Edge>& edges);
  bool matters(const Automaton& graph, VariableId variable, StateId state);
  ExprId assignments_differ(const Automaton& graph, Edge first, Edge second);
  bool agree(const Automaton& graph, SymbolId symbol, const Region& region,
             const std::vector<Edge>& edges);
  std::optional<ExprId> ending(const Automaton& graph, const States& states) const;
  std::optional<Overlap> conflict(const Automaton& graph, Conflicts which, StateId source,
                                  Edge first, Edge second);
  bool are_equivalent(const Automaton& graph, StateId first, StateId second);
  bool add_successors(const Automaton& graph, const std::pair<States, States>& pair,
                      std::vector<std::pair<States, States>>& work);

  Conditions& conditions_;
  ExprId known_;
  // These two caches are valid only for the graph of the current call.
  std::map<VariableId, IdVector<StateId, bool>> is_live_;
  std::set<std::pair<States, States>> equivalent_;
  /// The states that are_equivalent() has looked at so far, which it limits.
  std::size_t compared_ = 0;
};

}  // namespace gtc
