#include "compiler/instance/checks/bounded_assertions.h"

#include <llvm/ADT/STLExtras.h>

#include <utility>

#include "compiler/checks/assertions.h"
#include "compiler/instance/checks/run_text.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

std::optional<Fault> check_in(FiniteInstance& instance, GraphKind reach,
                              const Assertion& assertion) {
  const InstanceGraph& graph = instance.graph(reach);
  Expressions& expressions = instance.expressions();
  const bool is_unbounded = reach == GraphKind::unbounded;
  const auto counts = [&](StateId state) { return is_unbounded || graph.is_exact(state); };
  const auto on_event = [&](ExprId condition, StateId state) {
    if (graph.is_exact(state)) return instance.slots().scalar(condition);
    // Only events with tracked values are let to show a fault.
    const ExprId is_tracked = expressions.make(
        Op::equal, {instance.copies().which_other, expressions.literal(std::int64_t{0})});
    return expressions.all(
        {instance.approximate(condition), is_unbounded ? is_tracked : ExprId::yes});
  };
  const auto at_end = [&](ExprId condition) {
    return instance.ending_at(graph.level(Automaton::initial), condition);
  };
  const auto fault_of = [&](const Run& run) {
    return InstanceRun(instance, graph, run).fault(Code::assertion);
  };
  AssertionView view{counts, on_event, at_end, fault_of};
  if (is_unbounded) view.fault_after = nullptr;
  return check_assertion(instance.conditions(), graph.graph, graph.known, assertion, view,
                         instance.budget());
}

Fault left_unchecked(const std::string& why) {
  return {{.code = Code::unchecked,
           .message = "this assertion was not decided: " + why,
           .help = "raise `--set-size`, `--max-states` or `--max-effort`, or write `allow "
                   "unchecked;`"}};
}

std::optional<Fault> run_to_extent(InstanceSearch& search, const InstanceSearch::Extent& extent,
                                   InstanceSearch::Check check) {
  std::optional<Fault> fault = search.run(extent, check);
  search.rely_on(extent);
  if (fault || !extent.cutoff || !search.stopped_short() || search.has_collections()) return fault;
  return left_unchecked(concat("it holds for up to ", counted(search.last_size(), "value"),
                               " of each key, and more were too many to try"));
}

std::optional<Fault> check_possible(InstanceSearch& search, const Assertion& assertion) {
  // Here a run is good news, so the search is told of one as if it were a fault.
  if (search.run(search.extent_for(search.one_per_key()), [&](FiniteInstance& instance) {
        return check_in(instance, GraphKind::bounded, assertion) ? std::nullopt
                                                                 : std::optional(Fault{});
      }))
    return std::nullopt;
  if (std::optional<Fault> fault = check_in(search.smallest(), GraphKind::unbounded, assertion))
    return fault;
  return left_unchecked(
      concat("no run with up to ", search.last_size(), " keys or elements shows it"));
}

std::optional<Fault> check_safety(InstanceSearch& search, const Assertion& assertion) {
  const KeyCounts needed =
      assertion.pattern ? values_for_pattern(search.source(), search.alphabet(), *assertion.pattern)
                        : search.one_per_key();
  const InstanceSearch::Extent extent = search.extent_for(needed);
  if (!extent.cutoff || search.has_collections()) {
    try {
      if (!check_in(search.instance(needed), GraphKind::unbounded, assertion)) return std::nullopt;
    } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): the bounded search below remains
    }
  }
  return run_to_extent(search, extent, [&](FiniteInstance& instance) {
    return check_in(instance, GraphKind::bounded, assertion);
  });
}

/// The bounded graph has no way back from beyond its bounds, so what holds in it holds. A trap in
/// it is real only if the larger graph has one too.
std::optional<Fault> check_traps(InstanceSearch& search, const Assertion& assertion) {
  const GraphKind beyond =
      search.facts().are_independent ? GraphKind::then_spare : GraphKind::then_others;
  const std::size_t more = assertion.kind == Assertion::Kind::leads_to ? 1 : 0;
  const InstanceSearch::Extent extent = assertion.kind == Assertion::Kind::terminates
                                            ? search.extent_for(search.one_per_each(0))
                                            : search.extent_of_traps(more);
  return run_to_extent(search, extent, [&](FiniteInstance& instance) {
    return check_in(instance, GraphKind::bounded, assertion) ? check_in(instance, beyond, assertion)
                                                             : std::nullopt;
  });
}

}  // namespace

std::optional<Fault> check_on_instances(InstanceSearch& search, const Assertion& assertion) {
  if (assertion.kind == Assertion::Kind::possible) return check_possible(search, assertion);
  if (assertion.kind == Assertion::Kind::never || assertion.kind == Assertion::Kind::before)
    return check_safety(search, assertion);
  return check_traps(search, assertion);
}

}  // namespace gtc
