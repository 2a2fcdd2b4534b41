#include "compiler/instance/checks/ambiguity.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <utility>

#include "compiler/checks/replay.h"
#include "compiler/data/overlaps.h"
#include "compiler/instance/checks/run_text.h"
#include "compiler/model/expression_text.h"
#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

using CopyStep = FiniteInstance::Step;

/// The conflicts that are collected from one graph.
constexpr std::size_t most_overlaps = 256;

/// The condition on the variables and the unknowns under which one event takes both steps.
ExprId takes_both(FiniteInstance& instance, const CopyStep& first, const CopyStep& second) {
  const Conditions& conditions = instance.conditions();
  return instance.approximate(
      instance.expressions().all({conditions.of(conditions.label(first.label)),
                                  conditions.of(conditions.label(second.label))}));
}

bool have_same_result(FiniteInstance& instance, const CopyStep& first, const CopyStep& second) {
  const Action& one = instance.expressions()[instance.conditions().label(first.label).action];
  const Action& other = instance.expressions()[instance.conditions().label(second.label).action];
  return first.target == second.target && one.assignments == other.assignments &&
         one.updates == other.updates;
}

/// The steps of a state that have tracked values, by their symbols.
std::map<SymbolId, std::vector<CopyStep>> tracked_steps(FiniteInstance& instance, Words state) {
  std::map<SymbolId, std::vector<CopyStep>> found;
  for (CopyStep& step : instance.steps(instance.system().front(state))) {
    if (instance.kind_of(step.occurrence) == CopyKind::tracked)
      found[instance.conditions().label(step.label).symbol].push_back(std::move(step));
  }
  return found;
}

/// How the ways to take one event compare, at worst.
enum class Overlapping : std::uint8_t { never, alike, differently };

Overlapping overlapping_in(FiniteInstance& instance) {
  const InstanceGraph& graph = instance.graph(GraphKind::unbounded);
  std::map<std::pair<LabelId, LabelId>, bool> answers;
  const auto compare = [&](const CopyStep& first, const CopyStep& second) {
    const auto [entry, is_new] = answers.try_emplace({first.label, second.label});
    if (is_new) {
      entry->second = instance.conditions().solver.is_satisfiable(
          instance.expressions().all({graph.known, takes_both(instance, first, second)}));
    }
    if (!entry->second) return Overlapping::never;
    return have_same_result(instance, first, second) ? Overlapping::alike
                                                     : Overlapping::differently;
  };
  Overlapping worst = Overlapping::never;
  for (const StateId state : graph.graph.states()) {
    for (const auto& [symbol, steps] : tracked_steps(instance, graph.words_of(state))) {
      for (std::size_t later = 1; later < steps.size(); ++later) {
        for (std::size_t i = 0; i < later; ++i)
          worst = std::max(worst, compare(steps[i], steps[later]));
      }
    }
    if (worst == Overlapping::differently) break;
  }
  return worst;
}

/// An instance that tracks one value more than an event has. Two targets that agree on the event's
/// own branch can still treat the others differently, as when one of them starts the `each` afresh.
FiniteInstance& with_one_more_value(InstanceSearch& search) {
  KeyCounts values = search.facts().places;
  for (std::size_t& count : values) ++count;
  return search.instance(values);
}

/// The two steps behind an overlap, if both have tracked values.
std::optional<std::array<CopyStep, 2>> steps_of(FiniteInstance& instance,
                                                const InstanceGraph& graph,
                                                const Overlap& overlap) {
  const SymbolId symbol = instance.conditions().label(overlap.edges[0].label).symbol;
  const std::vector<CopyStep> steps =
      tracked_steps(instance, graph.words_of(overlap.source))[symbol];
  std::array<CopyStep, 2> pair{};
  for (std::size_t side = 0; side < 2; ++side) {
    const Edge edge = overlap.edges.at(side);
    const auto found = llvm::find_if(steps, [&](const CopyStep& step) {
      const std::optional<LabelId> label =
          graph.is_exact(overlap.source) ? instance.exact(step) : instance.approximate(step);
      return label == edge.label && std::ranges::equal(step.target, graph.words_of(edge.target));
    });
    if (found == steps.end()) return std::nullopt;
    pair.at(side) = *found;
  }
  return pair;
}

std::vector<Mark> marks_of(FiniteInstance& instance, std::array<CopyStep, 2> steps,
                           const InstanceRun* run) {
  const auto place = [&](const CopyStep& step) {
    const TermId source = instance.copies().origins[step.occurrence].source;
    return run != nullptr ? run->source_of(step).span : instance.source().terms[source].span;
  };
  std::ranges::sort(steps, {}, place);
  std::vector<Mark> marks;
  for (const CopyStep& step : steps) {
    const ActionId action =
        instance.copies().as_written(instance.conditions().label(step.label).action);
    std::string label = marks.empty() ? "here" : "or here";
    const CopyId copy = instance.copies().origins[step.occurrence].copy;
    if (run != nullptr && copy != CopyId::outside) label += ", for " + run->describe(copy);
    if (action != ActionId::none)
      label += ", " + shortened(to_text(instance.protocol(), action), 80);
    marks.push_back({place(step), std::move(label)});
  }
  return marks;
}

/// An error `undecided`, if the unbounded graph has a conflict that may be reached.
std::optional<Diagnostic> possible_conflict(InstanceSearch& search) {
  FiniteInstance& instance = with_one_more_value(search);
  Conditions& conditions = instance.conditions();
  const InstanceGraph& graph = instance.graph(GraphKind::unbounded);
  std::optional<std::array<CopyStep, 2>> first;
  std::map<StateId, llvm::SmallVector<ExprId>> goals;
  std::size_t count = 0;
  visit_conflicts(
      conditions, graph.graph, graph.known, Conflicts::all, [&](const Overlap& overlap) {
        const std::optional<std::array<CopyStep, 2>> steps = steps_of(instance, graph, overlap);
        if (!steps) return true;
        const ExprId both = instance.expressions().all(
            {overlap.condition, takes_both(instance, steps->front(), steps->back())});
        if (!conditions.solver.is_satisfiable(instance.expressions().all({graph.known, both})))
          return true;
        if (!first) first = steps;
        goals[overlap.source].push_back(conditions.for_some_event(both));
        return ++count < most_overlaps;
      });
  const auto goal = [&](StateId state) {
    return goals.contains(state) ? instance.expressions().any(goals[state]) : ExprId::no;
  };
  if (!first || (count < most_overlaps && !has_run(instance, graph, goal))) return std::nullopt;
  return Diagnostic{
      .code = Code::undecided,
      .message = concat("the check for `nondeterministic` was not decided: the event ",
                        instance.name_of(first->front().label), " may continue in two ways"),
      .marks = marks_of(instance, *first, nullptr),
      .help =
          "make the conditions exclude each other, raise `--set-size`, or write `allow "
          "nondeterministic;`"};
}

Fault explain_overlap(FiniteInstance& instance, const InstanceGraph& graph, const Run& run,
                      const Overlap& overlap, const Solution& event) {
  const InstanceRun source_run(instance, graph, run);
  const std::array<CopyStep, 2> steps = steps_of(instance, graph, overlap).value();
  Fault fault = source_run.fault(Code::nondeterministic);
  Diagnostic& error = fault.error;
  const std::string when = moment(*error.trace);
  source_run.add_event(instance.conditions().label(steps[0].label).symbol,
                       instance.name_of(steps[0].label), event.parts, fault);
  error.message = concat(when, ", the event ", error.run.back(), " can continue in two ways");
  error.marks = marks_of(instance, steps, &source_run);
  std::set<ExprId> leaves;
  for (const CopyStep& step : steps) {
    const ActionId action =
        instance.copies().as_written(instance.conditions().label(step.label).action);
    instance.expressions().add_leaves(instance.expressions().condition(action), leaves);
  }
  if (const std::string values = source_run.describe(leaves); !values.empty())
    add_note(error, "that is so with " + values);
  if (overlap.assignments_differ)
    add_note(error, "the two leave different values in the variables");
  error.help =
      "tell the two apart by a message or a condition, or write `allow nondeterministic;` and use "
      "`--engine lazy` to track both";
  return fault;
}

std::optional<Fault> real_conflict(FiniteInstance& instance) {
  Conditions& conditions = instance.conditions();
  const InstanceGraph& graph = instance.graph(GraphKind::bounded);
  std::map<StateId, std::vector<Overlap>> overlaps;
  std::size_t count = 0;
  visit_conflicts(conditions, graph.graph, graph.known, Conflicts::all,
                  [&](const Overlap& overlap) {
                    if (!steps_of(instance, graph, overlap)) return true;
                    overlaps[overlap.source].push_back(overlap);
                    return ++count < most_overlaps;
                  });
  conditions.solver.renew();
  const std::optional<Run> run = find_run(instance, graph, [&](StateId state) {
    llvm::SmallVector<ExprId> ways;
    for (const Overlap& each : overlaps[state])
      ways.push_back(conditions.for_some_event(each.condition));
    return instance.expressions().any(ways);
  });
  if (!run) return std::nullopt;
  for (const Overlap& each : overlaps[run->last()]) {
    if (const auto event = conditions.solver.solve(each.condition, to_values(run->end)))
      return explain_overlap(instance, graph, *run, each, *event);
  }
  return std::nullopt;
}

}  // namespace

bool may_overlap(InstanceSearch& search) {
  const Overlapping found = overlapping_in(search.instance(search.facts().places));
  if (found != Overlapping::alike) return found == Overlapping::differently;
  return overlapping_in(with_one_more_value(search)) == Overlapping::differently;
}

std::optional<Fault> find_ambiguity(InstanceSearch& search) {
  // A conflict is an error either way, so it is worth a longer search to be able to show it.
  constexpr std::size_t most_elements = 12;
  std::optional<Diagnostic> doubt;
  try {
    doubt = possible_conflict(search);
    if (!doubt) return std::nullopt;
  } catch (const Failure&) {
    if (std::optional<Fault> fault = search.run({}, real_conflict)) return fault;
    throw Undecided();
  }
  if (std::optional<Fault> fault = search.run({.most_elements = most_elements}, real_conflict))
    return fault;
  add_note(*doubt,
           concat("no run with up to ", search.last_size(), " keys or elements gets there"));
  return Fault{std::move(*doubt)};
}

bool has_exclusive_transitions(const Dfa& dfa, const Budget& budget) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): its pool gets hidden parts
  const Protocol protocol = dfa.protocol();
  Expressions& expressions = protocol.expressions;
  const Examples examples(protocol, dfa.alphabet());
  Solver solver(protocol, budget);
  std::vector<BinderId> binders;
  const auto size_of = [&](CollectionId id) {
    return hidden_part(expressions, concat("size ", index(id)), FieldType::integer);
  };
  const auto overlap = [&](Label first, Label second) {
    if (first.symbol != second.symbol) return false;
    Unknowns contents(expressions, size_of, binders);
    const ExprId both = contents.scalar(
        expressions.all({expressions.condition(first.action), expressions.condition(second.action),
                         examples.domain(first.symbol)}));
    return solver.is_satisfiable(expressions.all({both, contents.facts()}));
  };
  for (const StateId state : dfa.automaton().states()) {
    const Edges edges = dfa.automaton().edges(state);
    for (std::ptrdiff_t i = 1; i < std::ssize(edges); ++i) {
      if (llvm::any_of(Edges(edges.begin(), edges.begin() + i), [&](Edge earlier) {
            return overlap(dfa.labels()[earlier.label], dfa.labels()[edges[i].label]);
          }))
        return false;
    }
  }
  return true;
}

}  // namespace gtc
