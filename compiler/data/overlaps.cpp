#include "compiler/data/overlaps.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/automata/predecessors.h"
#include "compiler/support/sorted_set.h"

namespace gtc {
namespace {

/// Thrown if the subset construction would have to merge transitions whose assignments differ.
struct Disagreement : std::exception {};

/// Finds and removes the nondeterminism of one graph.
class Determinizer {
 public:
  using States = std::vector<StateId>;

  Determinizer(Conditions& conditions, const Automaton& graph, ExprId known)
      : conditions_(conditions), graph_(graph), known_(known) {}

  /// Groups the edges of `states` by symbol, leaving out those whose conditions cannot hold.
  std::map<SymbolId, std::vector<Edge>> edges_by_symbol(const States& states) {
    std::map<SymbolId, std::vector<Edge>> found;
    for (const StateId state : states) {
      for (const Edge edge : graph_.edges(state)) {
        const SymbolId symbol = conditions_.label(edge.label).symbol;
        if (can_hold(symbol, condition_of(edge))) found[symbol].push_back(edge);
      }
    }
    return found;
  }

  /// The successor function of merge_overlaps(). A state is a sorted set of states of the graph.
  GuardId expand(Words state, Merging merging, Successors& out) {
    States members;
    for (const Word member : state) members.push_back(id_at<StateId>(member));
    for (auto& [symbol, edges] : edges_by_symbol(members)) {
      if (merging == Merging::subsets && edges.size() > 1) {
        add_regions(symbol, edges, out);
        continue;
      }
      if (merging == Merging::first)
        edges.erase(std::ranges::unique(edges, {}, &Edge::label).begin(), edges.end());
      for (const Edge edge : edges)
        out.add(edge.label, Words(std::array{Word{index(edge.target)}}));
    }
    return conditions_.system.finality_of(ending(members));
  }

  /// Returns the conflict between two edges of `source` that have the same symbol, if there is one.
  std::optional<Overlap> conflict(Conflicts which, StateId source, Edge first, Edge second) {
    Expressions& expressions = conditions_.expressions;
    const SymbolId symbol = conditions_.label(first.label).symbol;
    const ExprId both = expressions.all(
        {condition_of(first), condition_of(second), conditions_.examples.domain(symbol)});
    if (!can_hold(symbol, both)) return std::nullopt;
    const ExprId differ = assignments_differ(first, second);
    if (which == Conflicts::all &&
        can_hold(symbol, expressions.all({both, expressions.negation(differ)})) &&
        !are_equivalent(first.target, second.target))
      return Overlap{source, {first, second}, both, false};
    const ExprId condition = expressions.all({both, differ});
    if (!can_hold(symbol, condition)) return std::nullopt;
    return Overlap{source, {first, second}, condition, true};
  }

  /// Whether some event can take both an edge of `first` and one of `second`, all of one symbol.
  bool can_overlap(llvm::ArrayRef<Edge> first, llvm::ArrayRef<Edge> second) {
    return can_hold(conditions_.label(first.front().label).symbol,
                    conditions_.expressions.all({any_condition(first), any_condition(second)}));
  }

  /// Whether no event can take two of the edges. Halving them asks one question for each edge, and
  /// not one for each pair.
  bool are_exclusive(llvm::ArrayRef<Edge> edges) {
    if (edges.size() < 2) return true;
    const llvm::ArrayRef<Edge> first = edges.take_front(edges.size() / 2);
    const llvm::ArrayRef<Edge> second = edges.drop_front(first.size());
    return are_exclusive(first) && are_exclusive(second) && !can_overlap(first, second);
  }

 private:
  ExprId any_condition(llvm::ArrayRef<Edge> edges) const {
    llvm::SmallVector<ExprId> all;
    for (const Edge edge : edges) all.push_back(condition_of(edge));
    return conditions_.expressions.any(all);
  }

  /// A condition under which exactly the transitions in `taken` are enabled. `taken` holds
  /// positions in a list of edges.
  struct Region {
    ExprId condition;
    std::vector<std::size_t> taken;
  };

  ExprId condition_of(Edge edge) const {
    return conditions_.expressions.condition(conditions_.label(edge.label).action);
  }

  bool can_hold(SymbolId symbol, ExprId condition) {
    return condition == ExprId::yes ||
           conditions_.solver.is_satisfiable(conditions_.expressions.all(
               {known_, conditions_.examples.domain(symbol), condition}));
  }

  /// Splits the events of `symbol` into disjoint regions, by which of the `edges` they can take.
  /// Events that can take none are left out. There can be exponentially many regions.
  std::vector<Region> regions(SymbolId symbol, const std::vector<Edge>& edges) {
    Expressions& expressions = conditions_.expressions;
    std::vector<Region> found{{ExprId::yes, {}}};
    for (std::size_t i = 0; i < edges.size(); ++i) {
      const ExprId own = condition_of(edges[i]);
      for (std::size_t at = 0, count = found.size(); at < count; ++at) {
        const ExprId inside = expressions.all({found[at].condition, own});
        const ExprId outside = expressions.all({found[at].condition, expressions.negation(own)});
        if (!can_hold(symbol, inside)) continue;
        if (can_hold(symbol, outside)) {
          found.push_back({outside, found[at].taken});
          found[at].condition = inside;
        }
        found[at].taken.push_back(i);
      }
    }
    std::erase_if(found, [](const Region& region) { return region.taken.empty(); });
    return found;
  }

  /// Whether the value of `variable` matters in `state`. That of a `let` matters only while it is
  /// live, which is when some path reads it before assigning it again. Other variables always
  /// matter.
  bool matters(VariableId variable, StateId state) {
    if (!conditions_.protocol.variables[variable].is_local) return true;
    const auto [entry, is_new] = is_live_.try_emplace(variable);
    if (!is_new) return entry->second[state];

    Expressions& expressions = conditions_.expressions;
    const ExprId local = conditions_.protocol.expression_of(variable);
    const auto reads = [&](Edge edge) {
      return expressions.leaves(conditions_.label(edge.label).action).contains(local);
    };
    const auto keeps = [&](Edge edge) {
      return expressions.after(conditions_.assignments(edge.label), local) == local;
    };
    entry->second = Predecessors(graph_, keeps).leading_to([&](StateId each) {
      return expressions.leaves(conditions_.system.ending(graph_.finality(each))).contains(local) ||
             llvm::any_of(graph_.edges(each), reads);
    });
    return entry->second[state];
  }

  /// The condition under which two edges leave different values in a variable that matters.
  ExprId assignments_differ(Edge first, Edge second) {
    Expressions& expressions = conditions_.expressions;
    const Assignments& one = conditions_.assignments(first.label);
    const Assignments& other = conditions_.assignments(second.label);
    llvm::SmallVector<ExprId> differences;
    for (const Assignment& each : llvm::concat<const Assignment>(one, other)) {
      if (!matters(each.variable, first.target) && !matters(each.variable, second.target)) continue;
      const ExprId variable = conditions_.protocol.expression_of(each.variable);
      differences.push_back(expressions.make(
          Op::unequal, {expressions.after(one, variable), expressions.after(other, variable)}));
    }
    return expressions.any(differences);
  }

  /// Whether all the edges of a region leave the same values in the variables that matter.
  bool agree(SymbolId symbol, const Region& region, const std::vector<Edge>& edges) {
    return llvm::none_of(llvm::drop_begin(region.taken), [&](std::size_t i) {
      const ExprId differ = assignments_differ(edges[region.taken.front()], edges[i]);
      return can_hold(symbol, conditions_.expressions.all({region.condition, differ}));
    });
  }

  /// The condition under which one of `states` can end, or nothing if none of them is final.
  std::optional<ExprId> ending(const States& states) const {
    llvm::SmallVector<ExprId> endings;
    for (const StateId state : states) {
      if (graph_.is_final(state))
        endings.push_back(conditions_.system.ending(graph_.finality(state)));
    }
    return endings.empty() ? std::nullopt : std::optional(conditions_.expressions.any(endings));
  }

  void add_regions(SymbolId symbol, const std::vector<Edge>& edges, Successors& out) {
    std::map<std::pair<std::vector<Word>, Assignments>, llvm::SmallVector<ExprId>> ways;
    for (const Region& region : regions(symbol, edges)) {
      if (!agree(symbol, region, edges)) throw Disagreement();
      std::vector<Word> targets;
      targets.reserve(region.taken.size());
      for (const std::size_t i : region.taken) targets.push_back(index(edges[i].target));
      const Assignments& assignments = conditions_.assignments(edges[region.taken.front()].label);
      ways[{sorted_set(std::move(targets)), assignments}].push_back(region.condition);
    }
    for (const auto& [way, conditions] : ways) {
      const ExprId whole = conditions_.expressions.any(conditions);
      if (!simplified_.contains(whole))
        simplified_.emplace(whole, conditions_.solver.simplify(whole));
      const ActionId action = conditions_.expressions.action(simplified_[whole], way.second);
      out.add(conditions_.system.label_of({symbol, action}), Words(way.first));
    }
  }

  /// Adds to `work` the pairs of sets that one event leads to from `pair`. Returns false if some
  /// event is allowed on one side only, or assigns different values on the two sides.
  bool add_successors(const std::pair<States, States>& pair,
                      std::vector<std::pair<States, States>>& work) {
    std::map<SymbolId, std::vector<Edge>> first = edges_by_symbol(pair.first);
    std::map<SymbolId, std::vector<Edge>> second = edges_by_symbol(pair.second);
    if (!llvm::equal(llvm::make_first_range(first), llvm::make_first_range(second))) return false;
    for (auto& [symbol, edges] : first) {
      const std::size_t own = edges.size();
      llvm::append_range(edges, second[symbol]);
      for (const Region& region : regions(symbol, edges)) {
        std::array<States, 2> targets;
        for (const std::size_t i : region.taken)
          targets.at(i < own ? 0 : 1).push_back(edges[i].target);
        if (targets[0].empty() || targets[1].empty() || !agree(symbol, region, edges)) return false;
        work.emplace_back(sorted_set(targets[0]), sorted_set(targets[1]));
      }
    }
    return true;
  }

  /// Whether two states allow the same traces with the same assignments. This must hold for all
  /// values that meet the invariant, and not only for those with which the states are reached.
  ///
  /// The search assumes that each pair it meets is equivalent. If none is refuted, the pairs form a
  /// bisimulation, and are remembered for later calls.
  bool are_equivalent(StateId first, StateId second) {
    constexpr std::size_t most_compared = 5'000'000;
    Expressions& expressions = conditions_.expressions;
    std::set<std::pair<States, States>> assumed;
    for (std::vector<std::pair<States, States>> work{{{first}, {second}}}; !work.empty();) {
      const std::pair<States, States> pair = std::move(work.back());
      work.pop_back();
      if (pair.first == pair.second || equivalent_.contains(pair) || !assumed.insert(pair).second)
        continue;
      compared_ += pair.first.size() + pair.second.size();
      if (compared_ > most_compared) throw Undecided();
      const ExprId endings_differ = expressions.make(
          Op::unequal,
          {ending(pair.first).value_or(ExprId::no), ending(pair.second).value_or(ExprId::no)});
      if (conditions_.solver.is_satisfiable(expressions.all({known_, endings_differ})) ||
          !add_successors(pair, work)) {
        return false;
      }
    }
    equivalent_.merge(assumed);
    return true;
  }

  Conditions& conditions_;
  const Automaton& graph_;
  ExprId known_;
  std::map<VariableId, IdVector<StateId, bool>> is_live_;
  std::map<ExprId, ExprId> simplified_;
  std::set<std::pair<States, States>> equivalent_;
  /// The states that are_equivalent() has looked at so far, which it limits.
  std::size_t compared_ = 0;
};

}  // namespace

std::optional<Exploration> merge_overlaps(Conditions& conditions, const Automaton& graph,
                                          ExprId known, Merging merging, const Budget& budget) try {
  Determinizer determinizer(conditions, graph, known);
  FunctionSystem merged(
      {merging == Merging::subsets ? WordTable::any_width : 1,
       {index(Automaton::initial)},
       "tracking both sides of each ambiguity multiplies the states: tell more of them apart"},
      [&](Words state, Successors& out) { return determinizer.expand(state, merging, out); });
  return explore(merged, budget);
} catch (const Disagreement&) {
  return std::nullopt;
}

void visit_conflicts(Conditions& conditions, const Automaton& graph, ExprId known, Conflicts which,
                     llvm::function_ref<bool(const Overlap&)> visit) {
  Determinizer determinizer(conditions, graph, known);
  for (const StateId state : graph.states()) {
    for (const auto& [symbol, edges] : determinizer.edges_by_symbol({state})) {
      if (determinizer.are_exclusive(edges)) continue;
      for (std::size_t second = 1; second < edges.size(); ++second) {
        if (!determinizer.can_overlap({edges.data(), second}, edges[second])) continue;
        for (std::size_t first = 0; first < second; ++first) {
          const std::optional<Overlap> found =
              determinizer.conflict(which, state, edges[first], edges[second]);
          if (found && !visit(*found)) return;
        }
      }
    }
  }
}

}  // namespace gtc
