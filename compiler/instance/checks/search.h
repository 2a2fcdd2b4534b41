// Tries a check on ever larger instances of a protocol, and keeps account of how far it got.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <tuple>

#include "compiler/checks/fault.h"
#include "compiler/data/reachability.h"
#include "compiler/instance/instance.h"

namespace gtc {

class InstanceSearch {
 public:
  /// Returns a fault over the instance's labels and parts, if the instance has one.
  using Check = llvm::function_ref<std::optional<Fault>(FiniteInstance&)>;

  struct Extent {
    /// The values of each key that decide the check for any number. Without these, it goes up to
    /// the budget's `set_size`.
    std::optional<KeyCounts> cutoff = {};
    /// If this is more than the budget's `set_size`, collections grow up to it.
    std::size_t most_elements = 0;
  };

  /// `lowered` is the result of `lower_keys`. The arguments must outlive this.
  InstanceSearch(const Protocol& lowered, const Alphabet& alphabet, const Budget& budget);

  const Protocol& source() const { return source_; }
  const Alphabet& alphabet() const { return alphabet_; }
  const KeyFacts& facts() const { return facts_; }
  bool has_collections() const { return source_.expressions.collection_count() != 0; }
  KeyCounts one_per_key() const { return KeyCounts(source_.keys.size(), 1); }
  /// The values of each key with which every `each` can have one of its own, plus `more`.
  KeyCounts one_per_each(std::size_t more) const;

  /// The extent of a check whose fault is shown by so many values, if the branches are independent.
  Extent extent_for(KeyCounts needed) const;
  /// The same for a check that something stays within reach. See Note [Cut-offs].
  Extent extent_of_traps(std::size_t more) const;

  /// Instances are kept, so that later checks find their graphs built. Throws TooLarge.
  FiniteInstance& instance(const KeyCounts& values, std::size_t elements = 1);
  FiniteInstance& smallest() { return instance(one_per_key()); }
  /// Call this once it is known that no event can be taken in two places.
  void allow_symmetry() { allows_symmetry_ = true; }
  /// Lets all instances rely on an invariant that holds without any bound.
  void assume(ExprId invariant);

  /// Returns the fault of the smallest instance that has one, with a counterexample over the
  /// lowered protocol. If a larger instance is too large or too hard, it settles for the smaller
  /// ones. For the smallest it throws TooLarge or Undecided.
  std::optional<Fault> run(const Extent& extent, Check check);
  /// Whether the last `run` gave up before its extent.
  bool stopped_short() const { return stopped_short_; }
  /// The size of the last instance that the last `run` finished.
  std::size_t last_size() const { return last_size_; }

  /// The bound within which the verdicts so far hold, or nothing if they hold for any size.
  std::optional<std::size_t> up_to() const { return up_to_; }
  /// Records that a verdict rests on the last `run`.
  void rely_on(const Extent& extent);

 private:
  const Protocol& lowered_;
  const Protocol& source_;
  const Alphabet& alphabet_;
  const Budget& budget_;
  KeyFacts facts_;
  bool allows_symmetry_ = false;
  std::vector<ExprId> invariants_;
  std::map<std::tuple<std::vector<std::size_t>, std::size_t, bool>, std::unique_ptr<FiniteInstance>>
      instances_;
  bool stopped_short_ = false;
  std::size_t last_size_ = 0;
  std::optional<std::size_t> up_to_;
};

/// Like Reachability::find and can_reach, but they first try the goal's cone of influence. Both
/// throw Undecided.
std::optional<Run> find_run(FiniteInstance& instance, const InstanceGraph& graph,
                            Reachability::Goal goal);
bool has_run(FiniteInstance& instance, const InstanceGraph& graph, Reachability::Goal goal);

}  // namespace gtc
