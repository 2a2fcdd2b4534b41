#include "compiler/instance/checks/dead_terms.h"

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <utility>

#include "compiler/checks/dead_branches.h"
#include "compiler/checks/warnings.h"
#include "compiler/data/cone_of_influence.h"
#include "compiler/model/structure.h"

namespace gtc {
namespace {

/// Tells how far runs get with the source's terms. A term is taken for some value of a key exactly
/// if it is taken for a tracked one.
class TermSearch {
 public:
  TermSearch(FiniteInstance& instance, GraphKind reach)
      : instance_(instance),
        graph_(instance.graph(reach)),
        expressions_(instance.expressions()),
        alike_(first_alike(instance.source())) {
    for (const StateId state : graph_.graph.states()) {
      if (graph_.level(state) != InstanceGraph::Level::out_of_bounds) note(state);
    }
  }

  bool can_be(const std::set<TermId>& terms, TermStage stage) {
    if (const auto known = answers_.find({terms, stage}); known != answers_.end())
      return known->second;
    std::map<StateId, llvm::SmallVector<ExprId>> conditions;
    for (const TermId term : terms) {
      for (const auto& [state, condition] : conditions_[{term, stage}])
        conditions[state].push_back(condition);
    }
    const auto goal = [&](StateId state) {
      if (!conditions.contains(state)) return ExprId::no;
      llvm::SmallVector<ExprId> ways;
      for (const ExprId each : conditions[state]) ways.push_back(for_some_event(each));
      return expressions_.any(ways);
    };
    instance_.conditions().solver.renew();
    // A shortest path to one of the first few states nearly always settles it, and costs little.
    constexpr std::size_t most_tried = 4;
    std::size_t tried = 0;
    const auto is_shown = [&](const auto& entry) {
      return ++tried <= most_tried && follows_shortest_path(entry.first, goal(entry.first));
    };
    return answers_[{terms, stage}] =
               llvm::any_of(conditions, is_shown) || has_run(instance_, graph_, goal);
  }

  /// The variant of the message to explain, and a state that offers it if it is locked in all.
  DeadMessages::value_type as_dead(MessageId message) const {
    const auto found = locked_in_.find(message);
    if (found == locked_in_.end() || unlocked_.contains(message)) return {message, {}};
    return found->second;
  }

 private:
  ExprId for_some_event(ExprId condition) {
    const auto [entry, is_new] = eliminated_.try_emplace(condition, ExprId::yes);
    if (!is_new) return entry->second;
    // Events with more items than there are slots count too.
    const bool is_exact = graph_.is_exact(Automaton::initial) &&
                          !expressions_.has_leaf(condition, [](const Expr& leaf) {
                            return leaf.op == Op::collection && leaf.reads_event;
                          });
    return entry->second = instance_.conditions().for_some_event(
               is_exact ? instance_.slots().scalar(condition) : instance_.approximate(condition));
  }

  void note(StateId state) {
    const Words words = graph_.words_of(state);
    const Front front = instance_.system().front(words);
    const auto add = [&](TermId term, ExprId next, ExprId taken) {
      const TermId source = alike_[instance_.copies().origins[term].source];
      conditions_[{source, TermStage::next}].emplace_back(state, next);
      conditions_[{source, TermStage::taken}].emplace_back(state, taken);
    };
    for (const PendingGuard& guard : front.guards) {
      if (instance_.kind_of(guard.occurrence) == CopyKind::tracked)
        add(guard.occurrence, expressions_.condition(guard.approach),
            expressions_.condition(guard.action));
    }
    for (const Offer& offer : front.offers) {
      const Origin origin = instance_.copies().origins[offer.occurrence];
      if (origin.kind != CopyKind::tracked) continue;
      const MessageId message = instance_.source().terms[origin.source].message;
      if (offer.is_locked) {
        locked_in_.try_emplace(message, offer.message, std::vector(words.begin(), words.end()));
        continue;
      }
      unlocked_.insert(message);
      for (const SymbolId symbol : instance_.copies().alphabet.symbols_of[offer.message]) {
        add(offer.occurrence, expressions_.condition(offer.approach),
            instance_.conditions().of({symbol, offer.action}));
      }
    }
  }

  /// Whether some values take a shortest path to `state`, and then meet `goal`.
  bool follows_shortest_path(StateId state, ExprId goal) {
    Conditions& conditions = instance_.conditions();
    const Trace trace = trace_to(graph_.graph, state);
    const auto is_free = [&](LabelId label) {
      return conditions.enabled(conditions.label(label)) == ExprId::yes;
    };
    if (goal == ExprId::yes && llvm::all_of(trace, is_free)) return true;
    PathQuestion question{start_condition(instance_.protocol())};
    for (const LabelId label : trace) {
      const std::size_t done = question.transitions.size();
      question.transitions.push_back({id_at<StateId>(done),
                                      {label, id_at<StateId>(done + 1)},
                                      conditions.of(conditions.label(label)),
                                      &conditions.assignments(label)});
    }
    question.goals.emplace(id_at<StateId>(trace.size()), goal);
    return conditions.solver.shortest_path(question, trace.size()).has_value();
  }

  FiniteInstance& instance_;
  const InstanceGraph& graph_;
  Expressions& expressions_;
  IdVector<TermId, TermId> alike_;
  /// For each of the source's terms and each stage, the states and conditions that get it there.
  std::map<std::pair<TermId, TermStage>, std::vector<std::pair<StateId, ExprId>>> conditions_;
  std::map<MessageId, std::pair<MessageId, std::vector<Word>>> locked_in_;
  std::set<MessageId> unlocked_;
  std::map<ExprId, ExprId> eliminated_;
  std::map<std::pair<std::set<TermId>, TermStage>, bool> answers_;
};

/// An instance whose bounds no run passes, if there is one. It knows more than an unbounded graph,
/// which has only the sizes of collections.
FiniteInstance* whole_instance(InstanceSearch& search) {
  if (has_each(search.source())) return nullptr;
  FiniteInstance* whole = nullptr;
  search.run({}, [&](FiniteInstance& instance) {
    const InstanceGraph& graph = instance.graph(GraphKind::bounded);
    if (whole == nullptr &&
        is_out_of_reach(instance.conditions(), graph.graph, graph.known, [&](StateId state) {
          return instance.expressions().literal(!graph.is_exact(state));
        }))
      whole = &instance;
    return std::nullopt;
  });
  return whole;
}

}  // namespace

void warn_of_dead_copies(InstanceSearch& search, Diagnostics& diagnostics) {
  FiniteInstance* whole = whole_instance(search);
  FiniteInstance& instance = whole != nullptr ? *whole : search.smallest();
  TermSearch terms(instance, whole != nullptr ? GraphKind::bounded : GraphKind::unbounded);
  const auto can_hold = [&](TermId term) {
    return instance.conditions().solver.is_satisfiable(
        instance.approximate(instance.expressions().condition(search.source().terms[term].action)));
  };
  warn_of_dead_terms(
      search.source(),
      [&](const std::set<TermId>& some, TermStage stage) { return terms.can_be(some, stage); },
      can_hold,
      [&](MessageId message) {
        warn_of_dead_messages(instance.system(), {terms.as_dead(message)}, diagnostics);
      },
      diagnostics);
}

void warn_of_bypassed_copies(InstanceSearch& search, Diagnostics& diagnostics) {
  if (search.source().constraints.empty()) return;
  FiniteInstance& instance = search.instance(search.facts().places);
  PackedSystem& system = instance.system();
  const auto is_tracked = [&](TermId term) { return instance.kind_of(term) == CopyKind::tracked; };
  FunctionSystem tracked({system.width(), system.initial(), system.remedy()},
                         [&](Words state, Successors& out) {
                           const Front front = system.front(state);
                           for (const FiniteInstance::Step& step : instance.steps(front)) {
                             if (is_tracked(step.occurrence) && instance.approximate(step))
                               out.add(step.label, Words(step.target));
                           }
                           return GuardId::never;
                         });
  const Conditions& conditions = instance.conditions();
  Diagnostics found;
  warn_of_bypasses(
      system, explore(tracked, instance.budget()), instance.budget(), found,
      [&](SymbolId symbol, const Offer& locked, const Offer& open) {
        return is_tracked(locked.occurrence) && is_tracked(open.occurrence) &&
               instance.conditions().solver.is_satisfiable(
                   instance.approximate(instance.expressions().all(
                       {instance.copies().are_distinct, conditions.of({symbol, locked.action}),
                        conditions.of({symbol, open.action})})));
      });
  std::set<Span> warned;
  for (const Diagnostic& warning : found.sorted()) {
    if (warning.marks.size() < 2 || warned.insert(warning.marks[1].span).second)
      diagnostics.report(warning);
  }
}

}  // namespace gtc
