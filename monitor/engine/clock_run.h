// What the runtime's timers need of a LazyDfa's state. Only Clock uses this.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "monitor/engine/clock.h"

namespace gtc::monitor {

/// One run of the protocol, for the time of a call to its Clock. It is the `Run` that
/// gt::detail::DynamicTimers describes, and it takes and reports the other timers too.
class Clock::Run {
 public:
  /// Where firings go.
  struct Reports {
    OnFiring on_firing;
    /// The time that is being advanced to. Absent if the run is finished.
    std::optional<Duration> until;
    /// The position of the run's last event.
    LogLine latest;
  };

  Run(const Clock& clock, Timers& timers, State& state, const Reports& reports = {})
      : clock_(clock),
        program_(clock.dfa_.program()),
        timers_(timers),
        state_(state),
        reports_(reports) {}

  gt::detail::DynamicTimers<Run> dynamic() {
    return {*program_.dynamic_timers(), timers_.now, timers_.dues.data(), *this};
  }

  /// Makes an accepted event or timeout the present one, before it has its effects on the timers.
  void set_event(const AcceptedEvent& event, History::Entry entry);
  void set_parts(Parts parts);

  /// How an armed timer runs out, in a protocol without dynamic timers.
  gt::detail::Expiry fixed_expiry(std::uint32_t timer) const;
  Firing firing(const gt::detail::Expiry& expiry) const;

  std::span<const SymbolId> expected() { return clock_.dfa_.timeouts(state_); }
  template <class Visit>
  void for_each_reading(Visit visit) const {
    for (const Alternative& each : state_->alternatives)
      visit(program_.has_data() ? program_.values_in(each) : Valuation());
  }
  gt::detail::Tick read(gt::detail::TimerQuery query, std::uint32_t timer,
                        const Valuation& values) const;
  double seconds(std::uint32_t timer, const Valuation& values) const;
  bool apply(const gt::detail::RowChange& change);
  void begin(gt::detail::Tick now);
  void load_keys(std::uint32_t timer, const Valuation& values);
  gt::Reason take(std::uint32_t symbol);
  void report(const gt::detail::Expiry& expiry) const { reports_.on_firing(firing(expiry)); }

 private:
  const LoweredTimer& keyed(std::uint32_t timer) const {
    return *lowered_timer(program_.protocol(), id_at<TimerId>(timer));
  }
  Evaluator evaluator(const Valuation& values) const {
    return {program_.protocol().expressions, values, parts_};
  }
  History::Entry as_start(std::uint32_t timer) const;

  const Clock& clock_;
  const MonitorProgram& program_;
  Timers& timers_;
  State& state_;
  Reports reports_;

  // The present event.
  SymbolId symbol_{};
  History::Entry entry_;
  /// Whether a `where` decides on some of its effects.
  bool has_conditions_ = false;
  Values parts_;

  /// The keys of the timer that is firing, which `parts_` refer to, and the event that armed it.
  Literals keys_;
  History::Entry start_;
};

}  // namespace gtc::monitor
