// Steps sets of a protocol's states without exploring it, and says only what is certain.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "compiler/automata/difference.h"
#include "compiler/branches/branch_facts.h"

namespace gtc {

using StateSet = std::set<std::vector<Word>>;

/// Whether a step happens whatever the values. The checks use exact numbers, with which no
/// assignment fails.
bool is_certain(const PackedSystem& system, Label label);

/// Two things leave a step in doubt: a condition on data, and the cut of an unrolled protocol.
/// Steps go by the labels of their symbols, whatever they assign.
class KnownSteps {
 public:
  /// What can happen in at least one of a set of states.
  struct Next {
    /// The steps that need no particular values.
    std::map<LabelId, StateSet> targets;
    /// The symbols, as labels, that have steps with a condition.
    std::set<LabelId> doubtful;
    /// Whatever the values, and with some values.
    bool can_end = false;
    bool may_end = false;
    /// If so, anything else may be possible too.
    bool is_cut = false;
  };

  struct Reached {
    StateSet states;
    /// Whether the trace can lead to no others.
    bool is_all = true;
  };

  enum class Strategy : std::uint8_t {
    /// Breadth first, and events of the branches in which the states differ before any others.
    nearest_in_branches,
    /// Depth first, giving every event its turn. This gets to the far side of a wide fork.
    deep,
  };

  /// `cut` is that of an unrolled protocol.
  KnownSteps(PackedSystem& system, std::optional<MessageId> cut) : system_(system), cut_(cut) {}

  /// With `only`, the targets of other labels are left out.
  Next next(const StateSet& states, std::optional<LabelId> only = std::nullopt);
  Reached follow(const Trace& trace);
  /// The system's own labels, with their assignments, on a way to `end`, which `follow` reaches.
  Trace labels_to(const Trace& trace, std::vector<Word> end);

  /// What tells two states apart, if that shows within `most_pairs` pairs of sets, and before
  /// `work()` passes `most_work`.
  std::optional<Difference> find_difference(const BranchFacts& facts, Words first, Words second,
                                            Strategy strategy, std::size_t most_pairs,
                                            std::size_t most_work);

  /// About the successors that it has made so far.
  std::size_t work() const { return work_; }

 private:
  void advance(Reached& reached, LabelId label);

  PackedSystem& system_;
  std::optional<MessageId> cut_;
  Successors successors_;
  std::size_t work_ = 0;
};

}  // namespace gtc
