// Transitions of one symbol whose conditions can hold together.
#pragma once

#include <array>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "compiler/automata/explore.h"
#include "compiler/data/conditions.h"

namespace gtc {

/// Two transitions that one event can take, with different results.
struct Overlap {
  StateId source;
  std::array<Edge, 2> edges;
  /// Of the variables and the event.
  ExprId condition;
  /// Otherwise it is their targets that differ.
  bool assignments_differ;
};

/// What to make of the transitions that one event can take.
enum class Merging : std::uint8_t {
  none,
  /// They are known to agree, so the first of each label will do.
  first,
  /// The subset construction, with a transition for each way in which their conditions can hold.
  subsets
};

enum class Conflicts : std::uint8_t { all, of_assignments };

/// Everything here is for values that meet `known`, and may throw Undecided.
class Determinizer {
 public:
  Determinizer(Conditions& conditions, ExprId known) : conditions_(conditions), known_(known) {}

  /// `graph` without the transitions that no event can take. The words of a state are the numbers
  /// of those of `graph` that it stands for. Nothing if subsets meet assignments that differ.
  std::optional<Exploration> merge(const Automaton& graph, Merging merging, const Budget& budget);

  /// Visits them in the order of the states, until `visit` returns false.
  void visit_conflicts(const Automaton& graph, Conflicts which,
                       llvm::function_ref<bool(const Overlap&)> visit);

 private:
  class Merger;
  using States = std::vector<StateId>;
  /// The events for which just these transitions, by their places in a list, can be taken.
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
  // These are about the graph of the present call.
  std::map<VariableId, IdVector<StateId, bool>> is_live_;
  std::set<std::pair<States, States>> equivalent_;
  std::size_t compared_ = 0;
};

}  // namespace gtc
