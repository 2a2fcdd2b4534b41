// The markings of a Petri net as a transition system, in which every transition is a step.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <vector>

#include "compiler/automata/transition_system.h"
#include "compiler/model/net.h"
#include "compiler/support/limits.h"

namespace gtc {

/// Thrown when a net turns out to be unbounded: a cycle of transitions can fire again and again,
/// and leaves more tokens in `place` each time.
struct UnboundedRun : std::exception {
  PlaceId place{};
  /// The numbers of the transitions from the initial marking to the cycle, and of the cycle.
  std::vector<std::size_t> lead_in;
  std::vector<std::size_t> cycle;
};

/// A marking as the state of a NetSystem: the total number of tokens, and then a word for each
/// place that has some, which holds the place and its count.
std::vector<Word> words_of(const Marking& marking);
Marking marking_of(Words state);

/// For each transition, the labels of the events that can fire it.
using TransitionLabels = std::vector<llvm::SmallVector<LabelId, 1>>;

class NetSystem : public TransitionSystem {
 public:
  /// The net must outlive the system.
  NetSystem(const Net& net, TransitionLabels labels, const Budget& budget);

  std::size_t width() const override { return WordTable::any_width; }
  std::vector<Word> initial() const override { return words_of(net_.initial); }
  /// Throws UnboundedRun if it finds the net unbounded. Exploring an unbounded net always ends that
  /// way, unless the budget runs out first.
  GuardId expand(Words state, Successors& out) override;
  std::optional<std::string> name() const override { return "the net"; }
  std::string remedy() const override {
    return "parallel parts multiply their markings: use fewer";
  }
  std::size_t hidden_work() const override { return work_; }

  /// For each transition, whether it has fired in any of the markings expanded so far.
  const std::vector<bool>& has_fired() const { return has_fired_; }

 protected:
  const Net& net() const { return net_; }
  void spend(std::size_t steps) { work_ += steps; }

  /// Forgets all markings and the work done so far. From then on the system does not look for
  /// growth, since its markings no longer descend from the initial one. `fire` throws TooLarge
  /// instead, once it has met more than `max_markings`.
  void forget(std::size_t max_markings);

  /// Markings are numbered in the order in which they are met.
  std::uint32_t number_of(Words state) { return markings_.intern(state); }
  std::vector<PlaceId> marked_places(std::uint32_t marking) const;
  /// Makes `marking` the one that `tokens`, `lacking_input` and `enabled` look at.
  void load(std::uint32_t marking);
  std::uint32_t tokens(PlaceId place) const { return tokens_[place]; }
  /// An input place that has too few tokens for the transition, or nothing if it is enabled.
  std::optional<PlaceId> lacking_input(std::size_t transition) const;
  std::vector<std::size_t> enabled(std::uint32_t marking);

  /// Returns the marking that an enabled transition leads to. Throws UnboundedRun or TooLarge.
  std::uint32_t fire(std::uint32_t marking, std::size_t transition);
  void add_successor(std::uint32_t marking, std::size_t transition, Successors& out) {
    const std::uint32_t next = fire(marking, transition);
    for (const LabelId label : labels_[transition]) out.add(label, markings_[next]);
  }

 private:
  /// How a marking was first reached.
  struct Origin {
    std::uint32_t parent;
    std::uint32_t transition;
    /// The latest marking on that path, itself included, with more tokens than any before it.
    std::uint32_t peak;
  };

  void check_for_growth(std::uint32_t own, std::uint32_t parent, std::size_t transition);
  [[noreturn]] void throw_unbounded(std::uint32_t smaller, std::uint32_t larger) const;

  const Net& net_;
  TransitionLabels labels_;
  /// For each place, the transitions whose first input it is. Last, those that have no input.
  std::vector<std::vector<std::size_t>> consumers_;
  std::vector<std::vector<Word>> finals_;
  std::vector<bool> has_fired_;
  WordTable markings_{WordTable::any_width};
  std::vector<Origin> origins_;
  /// Set by `forget`.
  std::optional<std::size_t> max_markings_;
  std::optional<std::uint32_t> loaded_;
  /// The loaded marking, unpacked.
  IdVector<PlaceId, std::uint32_t> tokens_;
  std::vector<Word> next_;
  std::size_t work_ = 0;
  std::size_t most_work_;
};

}  // namespace gtc
