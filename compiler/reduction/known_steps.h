// Follows traces through a protocol that is too large to explore, to confirm the faults that a
// partial search suggests. See Note [Partial searches].
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "compiler/automata/difference.h"
#include "compiler/branches/branch_facts.h"

namespace gtc {

using StateSet = std::set<std::vector<Word>>;

/// Whether `label` can be taken whatever the values are. Only its condition matters: the checks use
/// exact numbers, so no assignment overflows.
bool is_certain(const PackedSystem& system, Label label);

/// Steps sets of states without using the solver, and keeps what is certain apart from what is only
/// possible. A step is uncertain if it has a condition on data, or if it may lie beyond the cut of
/// an Unrolled protocol. Steps are identified by the plain label of their symbol, whatever they
/// assign.
class KnownSteps {
 public:
  /// What can happen in at least one of a set of states.
  struct Next {
    /// The targets of the certain steps, by label.
    std::map<LabelId, StateSet> targets;
    /// The labels of the symbols that have a step with a condition.
    std::set<LabelId> doubtful;
    /// Whether a state can end whatever the values are.
    bool can_end = false;
    /// Whether a state may be able to end with some values.
    bool may_end = false;
    /// Whether a state offers the cut. If so, the original protocol may allow more than is listed
    /// here.
    bool is_cut = false;
  };

  /// States to which a trace certainly leads.
  struct Reached {
    StateSet states;
    /// Whether the trace can lead to no other states.
    bool is_all = true;
  };

  /// The order in which find_difference() searches.
  enum class Strategy : std::uint8_t {
    /// Breadth first, preferring events of the branches in which the two states differ.
    nearest_in_branches,
    /// Depth first, preferring the events that it has taken least often. This reaches the end of a
    /// wide fork, which a breadth-first search would not.
    deep,
  };

  /// `cut` is Unrolled::cut if the protocol is an unrolled one.
  KnownSteps(PackedSystem& system, std::optional<MessageId> cut) : system_(system), cut_(cut) {}

  /// Whether `state` offers the cut. It is false unless the protocol is an unrolled one.
  bool offers_cut(Words state) const;
  /// Returns what can happen in `states`. With `only`, it collects the targets of just that label.
  Next next(const StateSet& states, std::optional<LabelId> only = std::nullopt);
  /// Follows `trace` from the initial state, by certain steps.
  Reached follow(const Trace& trace);
  /// Returns `trace` in the system's own labels, which include the assignments, along a path to
  /// `end`. `end` must be one of the states that follow() returns for `trace`.
  Trace labels_to(const Trace& trace, std::vector<Word> end);

  /// Searches for something that one of two states certainly allows and the other certainly does
  /// not. It gives up after `most_pairs` pairs of sets, or once work() exceeds `most_work`, so an
  /// empty result does not mean that the states are equivalent.
  std::optional<Difference> find_difference(const BranchFacts& facts, Words first, Words second,
                                            Strategy strategy, std::size_t most_pairs,
                                            std::size_t most_work);

  /// The work done so far, which is roughly the number of successors generated.
  std::size_t work() const { return work_; }

 private:
  void advance(Reached& reached, LabelId label);

  PackedSystem& system_;
  std::optional<MessageId> cut_;
  Successors successors_;
  std::size_t work_ = 0;
};

}  // namespace gtc
