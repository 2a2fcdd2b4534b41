#include "compiler/instance/checks/search.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/data/cone_of_influence.h"
#include "compiler/instance/checks/confirm.h"
#include "compiler/model/lowering.h"
#include "compiler/model/structure.h"

namespace gtc {
namespace {

/// A state of an instance costs far more than one without data, and a larger instance is optional.
/// So it may have this fraction of `--max-states`, which by default is about a second's work.
constexpr std::size_t share_of_states = 250;

std::size_t largest_count(const KeyCounts& counts) {
  return counts.empty() ? 1 : *std::ranges::max_element(counts);
}

}  // namespace

InstanceSearch::InstanceSearch(const Protocol& lowered, const Alphabet& alphabet,
                               const Budget& budget)
    : lowered_(lowered),
      source_(source_of(lowered)),
      alphabet_(alphabet),
      budget_(budget),
      facts_(source_, alphabet) {
  if (has_collections() || !facts_.are_independent) up_to_ = budget.set_size;
}

KeyCounts InstanceSearch::one_per_each(std::size_t more) const {
  const bool has_rules = llvm::is_contained(facts_.has_rules, true);
  KeyCounts counts;
  for (const KeyId key : source_.keys.ids())
    counts.add(more + (allows_symmetry_ && !has_rules ? 1 : facts_.eaches[key]));
  return counts;
}

InstanceSearch::Extent InstanceSearch::extent_for(KeyCounts needed) const {
  return facts_.are_independent ? Extent{std::move(needed)} : Extent{};
}

InstanceSearch::Extent InstanceSearch::extent_of_traps(std::size_t more) const {
  for (const KeyId key : source_.keys.ids()) {
    if (facts_.is_read[key] && facts_.eaches[key] != 0) return {};
  }
  return extent_for(one_per_each(more));
}

FiniteInstance& InstanceSearch::instance(const KeyCounts& values, std::size_t elements) {
  Bounds bounds{values, has_collections() ? elements : 1, allows_symmetry_};
  for (const KeyId key : source_.keys.ids())
    bounds.values[key] = facts_.eaches[key] == 0 ? 1 : std::max<std::size_t>(values[key], 1);
  const bool is_smallest = largest_count(bounds.values) == 1 && bounds.elements == 1;
  // With one constant for each key, symmetry changes nothing.
  if (largest_count(bounds.values) == 1 && !llvm::is_contained(facts_.is_read, true))
    bounds.allows_symmetry = false;
  std::unique_ptr<FiniteInstance>& kept = instances_[{
      {bounds.values.begin(), bounds.values.end()}, bounds.elements, bounds.allows_symmetry}];
  if (kept) return *kept;
  Budget own = budget_;
  if (!is_smallest)
    own.max_states =
        std::max(own.max_states / share_of_states, std::min<std::size_t>(own.max_states, 1000));
  kept = std::make_unique<FiniteInstance>(source_, alphabet_, facts_, bounds, std::move(own));
  for (const ExprId invariant : invariants_) kept->assume(invariant);
  return *kept;
}

void InstanceSearch::assume(ExprId invariant) {
  invariants_.push_back(invariant);
  for (const auto& [bounds, kept] : instances_) {
    if (kept) kept->assume(invariant);
  }
}

std::optional<Fault> InstanceSearch::run(const Extent& extent, Check check) {
  KeyCounts most = extent.cutoff.value_or(KeyCounts(source_.keys.size(), budget_.set_size));
  for (const KeyId key : source_.keys.ids()) {
    if (facts_.eaches[key] == 0) most[key] = 1;
  }
  const std::size_t elements =
      has_collections() ? std::max(budget_.set_size, extent.most_elements) : 1;
  const std::size_t largest = std::max(largest_count(most), elements);
  stopped_short_ = false;
  for (last_size_ = 0; last_size_ < largest;) {
    const std::size_t size = std::min(last_size_ < 4 ? last_size_ + 1 : 2 * last_size_, largest);
    KeyCounts values = most;
    for (std::size_t& count : values) count = std::min(count, size);
    try {
      FiniteInstance& tried = instance(values, std::min(size, elements));
      tried.conditions().solver.renew();
      if (std::optional<Fault> fault = check(tried)) {
        if (fault->counterexample)
          fault->counterexample =
              translated_run(*fault->counterexample, tried.protocol(), lowered_);
        return fault;
      }
    } catch (const Failure&) {
      if (size == 1) throw;
      stopped_short_ = true;
      break;
    }
    last_size_ = size;
  }
  return std::nullopt;
}

void InstanceSearch::rely_on(const Extent& extent) {
  const auto lower = [&](std::size_t size) { up_to_ = std::min(up_to_.value_or(size), size); };
  if (!extent.cutoff && has_each(source_)) lower(budget_.set_size);
  if (stopped_short_) lower(last_size_);
}

std::optional<Run> find_run(FiniteInstance& instance, const InstanceGraph& graph,
                            Reachability::Goal goal) {
  if (is_out_of_reach(instance.conditions(), graph.graph, graph.known, goal)) return std::nullopt;
  return Reachability(instance.conditions(), graph.graph, graph.known).find(goal);
}

bool has_run(FiniteInstance& instance, const InstanceGraph& graph, Reachability::Goal goal) {
  return !is_out_of_reach(instance.conditions(), graph.graph, graph.known, goal) &&
         Reachability(instance.conditions(), graph.graph, graph.known).can_reach(goal);
}

}  // namespace gtc
