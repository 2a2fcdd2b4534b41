// Chooses gtc's moves, so that the runs come to take every transition that they can.
#pragma once

#include <random>
#include <set>

#include "monitor/cover/search.h"
#include "monitor/testing/result.h"
#include "monitor/testing/run/run.h"

namespace gtc::testing {

// Note [Steering]
//
// gtc plans a way to the nearest transition that no run has taken, through the events of both
// sides, and follows it while the implementation does. An event of the implementation's costs more
// the more rarely it has chosen it. Each time that gtc listens for a planned event is a *chance*
// for all the implementation's transitions in that state. An answer to gtc is a chance only for
// those that it rules out, since the implementation may act of its own accord only when it is left
// alone. A *try* is a few silences, or as many choices as the implementation has been seen to have
// alternatives there. A transition is given up when it has had its tries, or too many plans for it
// have failed. All get one try before any gets a second.
//
// An event may have a cause that the spec does not state: a broker may publish at any time, but
// does so only after a subscription and a publication. So after each silence gtc tries to trigger
// the event, with each of its own in turn.
//
// gtc usually listens before it sends. But then it could never cancel a request that is answered at
// once. So if an answer has spoilt a plan, gtc next time sends both events in a row.

class Steering final : public RunObserver {
 public:
  Steering(const Context& context, monitor::StepFinder& finder);

  /// A way from the start to a transition that is still worth trying. Returns false if none is.
  bool plan_run();
  /// Follows that way, goes on to other transitions, and heads for an end.
  void steer(Run& run);
  /// Makes random moves instead, and heads for an end.
  void wander(Run& run);
  /// The latest run may have failed only because gtc sent two events in a row. It does not send
  /// those so again.
  void forbid_sending_at_once();

  TransitionStatus status(monitor::TransitionId id) const;
  std::size_t their_event_count() const { return their_event_count_; }
  /// The events of both sides up to the latest that took a new transition.
  std::size_t events_to_cover() const { return events_to_cover_; }

 private:
  struct Tally {
    std::size_t chances() const { return choices + silences; }
    /// The part of a try that one choice is.
    double choice_share() const;
    double tries() const;

    std::size_t taken = 0;
    std::size_t chosen = 0;
    bool was_open = false;
    /// The chances at which the implementation has spoken, and those at which it has not.
    std::size_t choices = 0;
    std::size_t silences = 0;
    /// What the implementation has taken at those.
    std::set<monitor::TransitionId> alternatives;
    /// How often gtc has taken it in order to trigger an event of the implementation's.
    std::size_t trigger_count = 0;
    double failed_plans = 0;
    /// When gtc sends an event of its own that follows this transition.
    enum class NextEvent : std::uint8_t { after_pause, at_once, never_at_once };
    NextEvent next_event = NextEvent::after_pause;
  };

  /// A way was not followed to its end.
  struct Setback {
    /// How much it counts as a failed plan, from 0 to 1.
    double weight = 1;
  };

  void note_chance(const monitor::TimedState& timed) override;
  void note_taken(const monitor::Taken& taken, bool is_theirs) override;

  std::set<monitor::TransitionId> open_in(const monitor::TimedState& timed);
  void count_chance(const std::set<monitor::TransitionId>& open, const monitor::Taken& chosen);
  bool is_wanted(monitor::TransitionId id) const;
  std::optional<double> cost(const monitor::TimedState& before,
                             const monitor::TrackedStep& step) const;
  std::optional<monitor::Way> find_way(const monitor::TimedState& from, bool is_deep);
  bool send(Run& run, const monitor::TrackedStep& step, Move::Pace pace);
  bool has_come(const monitor::TrackedStep& step);
  std::vector<monitor::TrackedStep> our_steps(const monitor::TimedState& timed);
  void try_to_trigger(Run& run, SymbolId awaited);
  bool listen_for(Run& run, const monitor::TrackedStep& step);
  bool take(Run& run, const monitor::TrackedStep& step, const monitor::TrackedStep* previous);
  std::optional<Setback> follow(Run& run, const monitor::Way& way);
  void close(Run& run);

  const Context& context_;
  monitor::StepFinder& finder_;
  IdVector<monitor::TransitionId, Tally> tallies_;
  std::mt19937_64 random_{context_.options.seed};
  /// The tries that each transition may have had so far.
  std::size_t tries_ = 1;
  std::optional<monitor::Way> planned_;
  /// What has been taken since the step of the plan before the present one.
  std::vector<monitor::Taken> recent_;
  /// The implementation's transitions that it could have taken since gtc last moved.
  std::set<monitor::TransitionId> offered_;
  /// The transitions after which gtc has sent its next event at once in this run.
  std::vector<monitor::TransitionId> sent_at_once_;
  std::size_t event_count_ = 0;
  std::size_t their_event_count_ = 0;
  std::size_t events_to_cover_ = 0;
};

}  // namespace gtc::testing
