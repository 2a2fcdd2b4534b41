// The markings of a Petri net, as a transition system.
#pragma once

#include <vector>

#include "compiler/automata/transition_system.h"
#include "compiler/model/net.h"
#include "compiler/support/limits.h"

namespace gtc {

/// Some transitions that can fire again and again, and leave more tokens each time.
struct Pump : std::exception {
  PlaceId place{};
  /// Numbers of transitions: from the start, and then once round.
  std::vector<std::size_t> lead_in;
  std::vector<std::size_t> cycle;
};

/// A state is its number of tokens, and then each place that has some, with its count.
class NetSystem : public TransitionSystem {
 public:
  /// `labels` has one for each transition.
  NetSystem(const Net& net, std::vector<LabelId> labels, const Budget& budget);

  std::size_t width() const override { return WordTable::any_width; }
  std::vector<Word> initial() const override;
  /// Throws Pump if it finds the net unbounded, which it does sooner or later if the net is.
  GuardId expand(Words state, Successors& out) override;
  std::optional<std::string> name() const override { return "the net"; }
  std::string remedy() const override {
    return "parallel parts multiply their markings: use fewer";
  }
  std::size_t hidden_work() const override { return work_; }

  /// For each transition, whether a marking so far has enabled it.
  const std::vector<bool>& has_fired() const { return has_fired_; }

 protected:
  const Net& net() const { return net_; }
  void spend(std::size_t steps) { work_ += steps; }

  // Markings are numbered as they are met.
  std::uint32_t number_of(Words state) { return markings_.intern(state); }
  std::vector<PlaceId> marked_places(std::uint32_t marking) const;
  /// Makes it the one that the next three are about.
  void load(std::uint32_t marking);
  std::uint32_t tokens(PlaceId place) const { return tokens_[place]; }
  /// An input with too few tokens.
  std::optional<PlaceId> lacking_input(std::size_t transition) const;
  std::vector<std::size_t> enabled(std::uint32_t marking);

  /// The transition must be enabled. Throws Pump.
  std::uint32_t fire(std::uint32_t marking, std::size_t transition);
  void add_successor(std::uint32_t marking, std::size_t transition, Successors& out) {
    out.add(labels_[transition], markings_[fire(marking, transition)]);
  }

 private:
  /// How a marking was first reached.
  struct Origin {
    std::uint32_t parent;
    std::uint32_t transition;
    /// The latest on that way, itself included, with more tokens than any before it.
    std::uint32_t peak;
  };

  std::uint32_t note(std::uint32_t parent, std::size_t transition);
  [[noreturn]] void throw_pump(std::uint32_t smaller, std::uint32_t larger) const;

  const Net& net_;
  std::vector<LabelId> labels_;
  /// The transitions whose first input each place is, and then those that have none.
  std::vector<std::vector<std::size_t>> consumers_;
  std::vector<std::vector<Word>> finals_;
  std::vector<bool> has_fired_;
  WordTable markings_{WordTable::any_width};
  std::vector<Origin> origins_;
  std::optional<std::uint32_t> loaded_;
  IdVector<PlaceId, std::uint32_t> tokens_;
  std::vector<Word> next_;
  std::size_t work_ = 0;
  std::size_t most_work_;
};

}  // namespace gtc
