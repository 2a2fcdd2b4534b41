#include "monitor/engine/clock.h"

#include <algorithm>
#include <utility>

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
  timers.dues.assign(tables_.timeout_count, starts_anywhere_ ? never : unarmed);
  timers.dues.resize(tables_.timer_count, unarmed);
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

/// The entry by which a deadline names the event that arms it. If a `where` divides the symbol, the
/// type may have taken the event as another message than the deadline's. The entry then names the
/// deadline's message, provided that only one of its messages has that symbol.
History::Entry Clock::as_start(std::uint32_t timer, const AcceptedEvent& event,
                               History::Entry entry) const {
  if (event.unmet.empty()) return entry;
  const MonitorProgram& program = dfa_.program();
  const std::vector<MessageId>& starts = program.protocol().timers[id_at<TimerId>(timer)].starts;
  llvm::SmallVector<MessageId, 2> own;
  for (const MessageId message : program.alphabet().symbols[event.symbol].messages) {
    if (std::ranges::binary_search(starts, message)) own.push_back(message);
  }
  if (own.size() != 1) return entry;
  return {event.position, program.name_id_of(event.symbol, own.front())};
}

void Clock::note_starts(Timers& timers, const AcceptedEvent& event, History::Entry entry) const {
  if (timers.starts.empty()) return;
  const gt::detail::TimedSymbol* symbol = &tables_.symbols[index(event.symbol)];
  for (std::uint32_t i = symbol->first_effect; i < symbol[1].first_effect; ++i) {
    const auto [timer, arms] = tables_.effects[i];
    if (timer < tables_.timeout_count || !event.has_effect(i - symbol->first_effect)) continue;
    // An event that meets a deadline may be about to arm it again.
    if (!arms || timers.dues[timer] == unarmed)
      timers.starts[timer - tables_.timeout_count] = as_start(timer, event, entry);
  }
}

void Clock::note(Timers& timers, State& state, const AcceptedEvent& event) const {
  note_starts(timers, event, event.entry());
  const std::uint32_t first = tables_.symbols[index(event.symbol)].first_effect;
  set_timers(tables_, timers.now, timers.dues.data(), index(event.symbol),
             [&](std::uint32_t effect) { return event.has_effect(effect - first); });
  allow_for_earlier_timers(timers, state);
}

bool Clock::is_affected(const State& before, SymbolId symbol, const State& after) const {
  const gt::detail::TimedSymbol* timed = &tables_.symbols[index(symbol)];
  if (timed->first_effect < timed[1].first_effect) return true;
  if (starts_anywhere_) return !dfa_.timeouts(after).empty();
  return !std::ranges::includes(dfa_.timeouts(before), dfa_.timeouts(after));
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
  return may_differ ? dfa_.are_surely_equivalent(state, start) : state == start;
}

bool Clock::advance(Timers& timers, State& state, Duration until, LogLine latest,
                    OnFiring on_firing) const {
  const auto fire = [&](std::uint32_t timer) {
    const gt::detail::TimerRule rule = tables_.timers[timer];
    const Duration due(timers.dues[timer]);
    const Duration waited = std::max(until, Duration(timers.now)) - (due - Duration(rule.duration));
    if (timer >= tables_.timeout_count) {
      on_firing({Reason::deadline,
                 id_at<TimerId>(timer),
                 timers.starts[timer - tables_.timeout_count],
                 due,
                 waited,
                 {state}});
      return true;
    }
    const auto symbol = id_at<SymbolId>(rule.symbol);
    const History::Entry event = History::Entry::timeout(latest, symbol);
    const Reason reason = dfa_.step(state, symbol);
    note_starts(timers, {latest, symbol, event.name()}, event);
    allow_for_earlier_timers(timers, state);
    on_firing({reason, id_at<TimerId>(timer), event, due, waited, {state}});
    return reason == Reason::accepted;
  };
  return gt::detail::advance(
      tables_, timers.now, timers.dues.data(), until.count(), [&] { return dfa_.timeouts(state); },
      fire);
}

void Clock::expire(Timers& timers, const State& state, OnFiring on_firing) const {
  for (std::uint32_t timer = tables_.timeout_count; timer < tables_.timer_count; ++timer) {
    if (const Duration due(std::exchange(timers.dues[timer], unarmed)); due.count() != unarmed)
      on_firing({Reason::deadline,
                 id_at<TimerId>(timer),
                 timers.starts[timer - tables_.timeout_count],
                 due,
                 std::nullopt,
                 {state}});
  }
}

std::optional<TimerId> Clock::next(const Timers& timers, const State& state) const {
  const std::uint32_t timer = next_timer(tables_, timers.now, timers.dues.data(), never,
                                         [&] { return dfa_.timeouts(state); });
  return timer < tables_.timer_count ? std::optional(id_at<TimerId>(timer)) : std::nullopt;
}

std::optional<Duration> Clock::next_due(const Timers& timers, const State& state) const {
  const std::optional<TimerId> timer = next(timers, state);
  return timer ? std::optional(Duration(timers.dues[index(*timer)])) : std::nullopt;
}

}  // namespace gtc::monitor
