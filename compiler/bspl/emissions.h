// The orders in which the messages of one enactment can be sent, as a transition system.
#pragma once

#include <optional>
#include <vector>

#include "compiler/automata/transition_system.h"
#include "compiler/bspl/reduce.h"

namespace gtc::bspl {

/// Receptions are no events, but for those of one agent, the observer. Every other agent is taken
/// to have received as little as it can: for each fact that it has needed, the state has the
/// messages that might have brought it.
class EmissionSystem final : public TransitionSystem {
 public:
  struct Variant {
    Reduced reduced;
    /// By the message.
    std::vector<LabelId> labels;
  };

  /// An enactment follows any one of the `variants`. With an observer, the emissions of the others
  /// have the label `unseen`.
  EmissionSystem(const std::vector<Variant>& variants, std::size_t agent_count,
                 std::optional<AgentId> observer, LabelId unseen);
  EmissionSystem(const EmissionSystem&) = delete;
  EmissionSystem& operator=(const EmissionSystem&) = delete;
  ~EmissionSystem() override;

  std::size_t width() const override { return width_; }
  std::vector<Word> initial() const override { return std::vector<Word>(width_); }
  GuardId expand(Words state, Successors& out) override;
  std::optional<std::string> name() const override { return "the automaton of one enactment"; }
  std::string remedy() const override {
    return "it has each order of the independent messages, so use `check`, `monitor` or `draw "
           "--flow`";
  }
  std::size_t hidden_work() const override { return work_; }

 private:
  class Stepper;

  std::vector<Stepper> steppers_;
  std::size_t width_ = 1;
  std::size_t work_ = 0;
};

}  // namespace gtc::bspl
