#include "monitor/engine/clock.h"

#include <algorithm>
#include <utility>

#include "monitor/engine/clock_run.h"

namespace gtc::monitor {

using gt::Reason;
using gt::detail::never;
using gt::detail::unarmed;

void Timers::set_back(Duration time) {
  const gt::detail::Tick step = std::exchange(now, time.count()) - time.count();
  for (gt::detail::Tick& due : dues) {
    if (due < never) due -= step;
  }
}

Timers Clock::start(Duration now) const {
  Timers timers{now.count()};
  const gt::detail::DynamicTables* dynamic = dfa_.program().dynamic_timers();
  timers.dues.assign(std::size_t{tables_.timer_count} * (dynamic != nullptr ? 2 : 1), unarmed);
  if (dynamic != nullptr) start_slots(*dynamic, timers.now, timers.dues.data());
  if (starts_anywhere_) std::fill_n(timers.dues.begin(), tables_.timeout_count, never);
  timers.starts.resize(tables_.timer_count - tables_.timeout_count);
  return timers;
}

/// In a conversation that began before the log, a timeout that the log has not armed may have been
/// armed at any earlier time. So it may have fired wherever it could.
void Clock::allow_for_earlier_timers(const Timers& timers, State& state) const {
  if (!starts_anywhere_) return;
  for (std::size_t known = 0; known < state->alternatives.size();) {
    known = state->alternatives.size();
    for (std::uint32_t timer = 0; timer < tables_.timeout_count; ++timer) {
      if (timers.dues[timer] == never)
        state = dfa_.union_of(
            state, dfa_.peek(state, id_at<SymbolId>(tables_.timers[timer].symbol)).second);
    }
  }
}

void Clock::note(Timers& timers, State& state, const AcceptedEvent& event, Parts parts) const {
  const gt::detail::TimedSymbol* symbol = &tables_.symbols[index(event.symbol)];
  if (symbol->first_effect < symbol[1].first_effect) {
    const auto applies = [&](std::uint32_t i) {
      return event.has_effect(i - symbol->first_effect);
    };
    Run run(*this, timers, state);
    run.set_event(event, event.entry());
    if (dfa_.program().dynamic_timers() != nullptr) {
      run.set_parts(parts);
      run.dynamic().note(index(event.symbol), applies);
    } else {
      set_timers(tables_, timers.now, timers.dues.data(), index(event.symbol), applies);
    }
  }
  allow_for_earlier_timers(timers, state);
}

bool Clock::is_like(const Timers& timers, const State& state, const Timers& fresh,
                    const State& start) const {
  bool has_leftover = false;
  for (std::uint32_t timer = 0; is_needed() && timer < tables_.timer_count; ++timer) {
    if (timers.dues[timer] == fresh.dues[timer]) continue;
    if (timer >= tables_.timeout_count || fresh.dues[timer] != unarmed) return false;
    has_leftover = true;
  }
  // A loop of a net often ends in other markings than it began with, from which silent steps go on.
  const bool may_differ = has_leftover || dfa_.program().net() != nullptr;
  if (may_differ) return dfa_.are_surely_equivalent(state, start);
  // The actions of timers that have keys leave a state that is not shared.
  return state == start ||
         (dfa_.program().dynamic_timers() != nullptr && state->alternatives == start->alternatives);
}

bool Clock::advance(Timers& timers, State& state, Duration until, LogLine latest,
                    OnFiring on_firing) const {
  Run run(*this, timers, state, {on_firing, until, latest});
  if (dfa_.program().dynamic_timers() != nullptr) return run.dynamic().advance(until.count());
  const auto fire = [&](std::uint32_t timer) {
    gt::detail::Expiry expiry = run.fixed_expiry(timer);
    if (expiry.reason == Reason::accepted) expiry.reason = run.take(tables_.timers[timer].symbol);
    run.report(expiry);
    return expiry.reason == Reason::accepted || expiry.reason == Reason::deadline;
  };
  return gt::detail::advance(
      tables_, timers.now, timers.dues.data(), until.count(), [&] { return run.expected(); }, fire);
}

void Clock::expire(Timers& timers, State& state, OnFiring on_firing) const {
  Run run(*this, timers, state, {on_firing, std::nullopt, 0});
  for (std::uint32_t timer = tables_.timeout_count; timer < tables_.timer_count; ++timer) {
    while (timers.dues[timer] != unarmed) {
      if (dfa_.program().dynamic_timers() == nullptr) {
        run.report(run.fixed_expiry(timer));
        timers.dues[timer] = unarmed;
      } else if (!run.dynamic().fire(timer)) {
        return;
      }
    }
  }
}

std::optional<Firing> Clock::armed(Timers timers, State state, TimerId timer) const {
  if (timers.dues[index(timer)] >= never) return std::nullopt;
  Run run(*this, timers, state);
  return run.firing(dfa_.program().dynamic_timers() != nullptr ? run.dynamic().select(index(timer))
                                                               : run.fixed_expiry(index(timer)));
}

std::optional<TimerId> Clock::next(const Timers& timers, const State& state) const {
  const std::uint32_t timer = next_timer(tables_, timers.now, timers.dues.data(), never,
                                         [&] { return dfa_.timeouts(state); });
  return timer < tables_.timer_count ? std::optional(id_at<TimerId>(timer)) : std::nullopt;
}

std::optional<Duration> Clock::next_due(const Timers& timers, const State& state,
                                        gt::detail::Tick limit) const {
  const std::uint32_t timer = next_timer(tables_, timers.now, timers.dues.data(), limit,
                                         [&] { return dfa_.timeouts(state); });
  return timer < tables_.timer_count ? std::optional(Duration(timers.dues[timer])) : std::nullopt;
}

bool Clock::may_fire(TimerId timer, const State& state) const {
  return is_deadline(timer) ||
         std::ranges::binary_search(dfa_.timeouts(state),
                                    id_at<SymbolId>(tables_.timers[index(timer)].symbol));
}

void Clock::copy(TimerId timer, const Timers& from, Timers& to) const {
  for (std::size_t slot = index(timer); slot < from.dues.size(); slot += tables_.timer_count)
    to.dues[slot] = from.dues[slot];
  const std::uint32_t deadline = index(timer) - tables_.timeout_count;
  if (is_deadline(timer)) to.starts[deadline] = from.starts[deadline];
}

bool Clock::is_same(TimerId timer, const Timers& first, const Timers& second) const {
  for (std::size_t slot = index(timer); slot < first.dues.size(); slot += tables_.timer_count) {
    if (first.dues[slot] != second.dues[slot]) return false;
  }
  return !is_deadline(timer) || start_of(timer, first).packed() == start_of(timer, second).packed();
}

}  // namespace gtc::monitor
