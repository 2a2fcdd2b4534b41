// Decides what the implementation must do without further help from gtc.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "monitor/cover/search.h"
#include "monitor/testing/run/wire.h"

namespace gtc::testing {

// Note [Obligations]
//
// A global type says what may come, and never that something must come now. An implementation may
// wait for anything that gtc's role has yet to do. So it *owes* an event only if the conversation
// cannot end, and gtc has done its part. That takes two tests.
//
// First, it must be the implementation's *turn*: each running branch that cannot end has nothing
// next for gtc and no timeout, and at least one has an event next for the implementation. What gtc
// may do but need not, in another branch or as the handler of a `catch`, does not count here. An
// implementation that waited for it would leave a lawful partner waiting for ever.
//
// But through a variable, a constraint or a timeout, such an event may be needed after all, as `go`
// is in `progress* . result | go*` if `result` has a condition that `go` makes true. So secondly,
// there must be a way to an end without the steps that gtc could take now.
//
// A deadline demands an answer even where nothing is owed. Yet in `put : (refused + body : stored)`
// the implementation may wait for `body`, though it could meet a deadline on either answer at once.
// So gtc first takes any way that allows a further answer, or by which it does its part.

/// What a bounded search can tell.
enum class Answer : std::uint8_t { no, yes, unknown };

class Obligations {
 public:
  /// The steps that gtc has to take before it may hold the implementation to a deadline.
  struct Prerequisite {
    Answer exists;
    /// If it exists, a way that starts with a step of gtc's.
    std::vector<monitor::TrackedStep> steps = {};
  };

  Obligations(monitor::StepFinder& finder, const Wire& wire) : finder_(finder), wire_(wire) {}

  /// The first test of Note [Obligations], which needs no search.
  bool is_their_turn(const monitor::State& state) const;
  /// Both tests.
  Answer is_owed(const monitor::TimedState& timed);
  /// Whether some event of the implementation's may come next.
  bool may_speak(const monitor::State& state) const;
  Answer can_reach_end(const monitor::TimedState& timed);

  /// Whether the timer is a deadline that only the implementation can meet.
  bool is_their_deadline(TimerId timer) const;
  bool is_answer(TimerId timer, SymbolId symbol) const;
  /// Whether it is such a deadline, and the state allows an event that meets it.
  bool may_meet(TimerId timer, const monitor::State& state) const;
  /// The timer must be such a deadline.
  Prerequisite prerequisite(TimerId timer, const monitor::TimedState& timed);

 private:
  /// Who can move a part of the type on. Of several answers, the greatest counts.
  enum class Turn : std::uint8_t { nobody, theirs, ours };

  Turn turn_of(MessageId message) const;
  Turn next_turn(const monitor::Alternative& part, bool counts_branches) const;
  Turn due_turn(const monitor::Alternative& whole, const gt::detail::Process& process,
                bool has_open_branch) const;
  Turn due_turn(const monitor::Alternative& state, const std::vector<MessageId>& next) const;

  Prerequisite search(const monitor::TimedState& from, monitor::SearchGoal goal);
  bool reaches_end(const monitor::TrackedStep& step) const;
  bool must_wait_for_clock(const monitor::TimedState& timed);
  Answer find_is_owed(const monitor::TimedState& timed);
  std::vector<SymbolId> answers_of(TimerId timer) const;
  Prerequisite find_prerequisite(TimerId timer, const monitor::TimedState& timed);

  monitor::StepFinder& finder_;
  monitor::LazyDfa& dfa_ = finder_.tracker().dfa();
  const monitor::MonitorProgram& program_ = dfa_.program();
  const Wire& wire_;
  /// The latest results and their states, since a run asks again for as long as it waits.
  std::pair<monitor::State, Answer> latest_owed_;
  std::map<TimerId, std::pair<monitor::State, Prerequisite>> latest_prerequisites_;
};

}  // namespace gtc::testing
