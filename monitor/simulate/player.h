// Playing a protocol on a clock that starts at zero.
#pragma once

#include <optional>
#include <vector>

#include "monitor/engine/clock.h"

namespace gtc::monitor {

/// No timer is past due in it, unless the state holds it back.
struct Moment {
  Duration now() const { return Duration(timers.now); }

  State state;
  Timers timers;
};

struct Turn {
  gt::Reason reason;
  /// If it is accepted.
  Moment after;
  std::vector<Firing> fired = {};
  /// Of the event that was taken, unless that is a timeout.
  NameId name = {};
};

class Player {
 public:
  explicit Player(LazyDfa& dfa) : dfa_(dfa), clock_(dfa) {}

  LazyDfa& dfa() const { return dfa_; }
  const Clock& clock() const { return clock_; }

  /// With a value for each variable.
  Moment start(const Literals& values) const {
    return {dfa_.inputs().empty() ? dfa_.start() : dfa_.start_with(to_values(values)),
            clock_.start({})};
  }

  /// An event happens at once. For a timeout, time passes until it has fired: that is `unexpected`
  /// if another timeout takes its place first.
  Turn take(const Moment& moment, const Sample& event) const;

  /// The reason is `deadline` if one is missed, and `after` holds even so.
  Turn wait(const Moment& moment, Duration time) const;

 private:
  LazyDfa& dfa_;
  Clock clock_;
};

}  // namespace gtc::monitor
