// Steps a Dfa on actual values, for searches that try events one by one.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/branches/timer_system.h"
#include "compiler/dfa/dfa.h"
#include "compiler/model/actions/collection_plan.h"
#include "compiler/model/examples.h"

namespace gtc {

/// A value for each input, by its name.
using InputValues = std::map<std::string, Literal>;

/// Every event happens at time 0, and any timeout that is armed may fire.
class ConcreteSpec {
 public:
  using Tick = gt::detail::Tick;

  struct State {
    StateId control;
    Literals variables;
    gt::detail::SharedCollections collections = {};
    /// If deadlines are followed: for each timer without keys, its duration if it is armed.
    std::vector<Tick> dues = {};
  };

  enum class Deadlines : std::uint8_t { ignored, followed };
  /// `unclear` is for a value that is out of range.
  enum class Result : std::uint8_t { taken, refused, unclear };

  /// The Dfa must outlive this.
  ConcreteSpec(const Dfa& dfa, Deadlines deadlines);

  const Dfa& dfa() const { return dfa_; }

  /// The first state, if the inputs suit the spec. Those that `inputs` lacks are chosen so as to
  /// meet the assumptions, and added. Throws Undecided.
  std::optional<State> start(InputValues& inputs, const Budget& budget) const;
  /// Changes the state, and sets `taken` unless that is null, only if the event is taken.
  Result step(State& state, const Sample& event, LabelId* taken = nullptr) const;
  bool can_end(const State& state) const;
  /// False only if no event can take an edge that has this label.
  bool may_take(const State& state, LabelId label) const;
  /// The time after which an armed deadline is missed, or `unarmed`.
  Tick due(const State& state, TimerId deadline) const;

  /// Equal states give equal words.
  void encode(const State& state, std::vector<Word>& words) const;

 private:
  Valuation valuation(const State& state, gt::detail::Changes* log = nullptr) const;
  gt::detail::ActionResult run(State& state, ActionId action, const Values& parts) const;
  void have_effect(State& state, std::uint32_t effect, Values parts) const;
  bool is_armed(const State& state, SymbolId symbol, const Values& parts) const;

  const Dfa& dfa_;
  const Protocol& protocol_;
  Deadlines deadlines_;
  TimerSystem timers_;
  CollectionPlan plan_;
};

}  // namespace gtc
