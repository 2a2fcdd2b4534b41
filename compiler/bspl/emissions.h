// The orders in which the messages of one enactment can be sent, as a transition system. Exploring
// it gives the automaton of an information protocol.
#pragma once

#include <optional>
#include <vector>

#include "compiler/automata/transition_system.h"
#include "compiler/bspl/reduce.h"

namespace gtc::bspl {

/// The events of this system are emissions, which are the sending of messages. Receptions are not
/// events, except for those of one optional agent, the observer.
///
/// Whether an agent may send depends on what it has received, which the state does not record.
/// Instead, each agent is assumed to have received as little as its emissions require. For each
/// fact that it has needed, the state records the messages that could have brought it. An emission
/// that needs some fact to be unknown rules out the messages that carry that fact, and is allowed
/// only if each needed fact keeps a possible source.
class EmissionSystem final : public TransitionSystem {
 public:
  /// The protocol under one role assignment.
  struct Variant {
    Reduced reduced;
    /// The label of each message of `reduced`.
    std::vector<LabelId> labels;
  };

  /// An enactment follows any one of the `variants`, which must outlive the system. With an
  /// `observer`, the emissions of all other agents have the label `unseen`.
  EmissionSystem(const std::vector<Variant>& variants, std::size_t agent_count,
                 std::optional<AgentId> observer, LabelId unseen);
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
