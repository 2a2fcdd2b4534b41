#include "monitor/loop/lifetimes.h"

#include <algorithm>
#include <cassert>
#include <chrono>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/loop/record_loop.h"

namespace gtc::monitor {

void Lifetime::Times::save(Encoder& out) const {
  out.time_if_any(active);
  out.time(log);
  out.time_if_any(stated.time);
  out.number(stated.position);
}

Lifetime::Times Lifetime::Times::restored(Decoder& in) {
  return {in.time_if_any(), in.time(), {in.time_if_any(), in.number()}};
}

void Lifetimes::set_up(const Semantics::TimerSummary& timers) {
  const TimeOptions& time = loop_.options().time;
  idle_ = loop_.options().idle;
  silence_ = loop_.options().silence;
  has_timers_ = timers.can_fire;
  fires_promptly_ = has_timers_ && (time.has_own_clock || time.is_live);
  jitter_ = {};
  if (time.has_own_clock || time.order == Order::time) return;
  jitter_ = std::chrono::seconds(1);
  for (const Duration each : timers.durations) jitter_ = std::min(jitter_, each / 10);
}

/// Reports the current record if it breaks one of the limits. Returns true if it breaks the first.
bool Lifetimes::runs_backwards(const OrderLimits& limits, std::string_view key,
                               std::uint64_t line) {
  const auto& [stated, timed_out] = limits;
  const Order order = loop_.options().time.order;
  const Duration time = *loop_.clock().stated();
  const LogFiles& files = loop_.files();
  if (!stated.time) return false;
  if (time < *stated.time - jitter_) {
    if (order == Order::checked)
      loop_.report({Disorder::Kind::backwards, files.place_of_line(line), *stated.time - time, key,
                    files.place(stated.position)});
    return true;
  }
  if (order != Order::time && timed_out > stated.time && time <= timed_out)
    loop_.report({Disorder::Kind::overtaken, files.place_of_line(line), *timed_out - time, key});
  return false;
}

/// An event that is out of order happens at its conversation's time, which does not go back. But if
/// that time is a stray's, no timer could fire again, so the conversation goes back after all.
bool Lifetimes::check_order(Lifetime& lifetime, std::string_view key, std::uint64_t line) {
  const std::optional<Duration>& time = loop_.clock().stated();
  Lifetime::Times& times = lifetime.times;
  // Without timers, only a record that has no time can have moved `active` past the stated time,
  // which proves nothing about the order.
  if (!time ||
      !runs_backwards({times.stated, has_timers_ ? times.active : std::nullopt}, key, line) ||
      !loop_.clock().log().is_stray(*times.stated.time))
    return false;
  times = {time, *time, {time, loop_.files().position(line)}};
  return true;
}

/// If the key was freed too long ago to be remembered, it is still suspect that a later file goes
/// back in time, as rotated files do.
void Lifetimes::check_order_of_new(std::string_view key, std::uint64_t hash, std::uint64_t line) {
  const std::optional<Duration>& time = loop_.clock().stated();
  if (!time) return;
  if (const std::optional<OrderLimits> limits = freed_keys_.take(hash)) {
    runs_backwards(*limits, key, line);
    return;
  }
  LogFiles& files = loop_.files();
  const StatedTime freed = freed_keys_.displaced();
  if (loop_.options().time.order == Order::checked && freed.time && *time < *freed.time - jitter_ &&
      freed.position <= files.position(0)) {
    loop_.report({Disorder::Kind::overlaps,
                  files.place_of_line(line),
                  *freed.time - *time,
                  {},
                  files.place(freed.position)});
    freed_keys_.forget_displaced();
  }
}

void Lifetimes::remember(std::uint64_t hash, const Lifetime& lifetime, bool was_idle) {
  if (!lifetime.times.stated.time) return;
  OrderLimits limits{lifetime.times.stated, lifetime.times.active};
  // An event up to the end of the silence would have kept the conversation alive.
  if (was_idle && loop_.options().time.order == Order::checked) *limits.timed_out += *idle_;
  freed_keys_.add(hash, limits);
}

bool Lifetimes::is_idle(const Lifetime& lifetime) const {
  if (!idle_ || !lifetime.times.active) return false;
  const std::optional<Duration> time = loop_.clock().event_time();
  return time && *time - *lifetime.times.active > *idle_ && !loop_.semantics().next_due(lifetime);
}

void Lifetimes::note_record(Lifetime& lifetime, std::uint64_t line) {
  RecordClock& clock = loop_.clock();
  Lifetime::Times& times = lifetime.times;
  times.active = std::max(times.active, clock.event_time());
  // The next record may confirm the log's peak, and that jump of the log's clock must not count as
  // this conversation's silence.
  const auto log = loop_.options().time.order == Order::time ? now_ : clock.log().peak();
  if (times.active) times.log = std::max(*times.active, log.value_or(*times.active));
  if (clock.stated() && clock.stated() >= times.stated.time)
    times.stated = {clock.stated(), loop_.files().position(line)};
}

void Lifetimes::note_silence_until(Lifetime& lifetime, Duration time) {
  if (!notice_time(lifetime) || time - *lifetime.times.active <= *silence_) return;
  lifetime.reported_silence = *lifetime.times.active;
  loop_.semantics().report_silent(lifetime);
}

void Lifetimes::report_silence(const Lifetime& lifetime, const Silent& silent) {
  const auto description = [&] {
    return Description{concat(silent.subject, " has been silent here for ", to_text(*silence_),
                              silent.can_end ? ", and can end" : ", and cannot end")};
  };
  loop_.report(
      {.kind = Finding::Kind::silent,
       .cause = Finding::Cause::timer,
       .place = silent.place,
       .key = {silent.key, "", {static_cast<std::uint64_t>(lifetime.reported_silence.count())}},
       .conversation = silent.key,
       .description = description,
       .expected = [&] { return silent.expected; },
       .context =
           [&] {
             return Sections{{"expected",
                              {silent.expected.empty() ? "nothing more"
                                                       : abridged(silent.expected, most_shown)}}};
           },
       .attributes =
           [&](llvm::json::OStream& json) { json.attribute("can_end", silent.can_end); }});
}

/// The time on the log's clock after which the conversation's silence is reported, unless it has
/// been.
std::optional<Duration> Lifetimes::notice_time(const Lifetime& lifetime) const {
  const Lifetime::Times& times = lifetime.times;
  if (!silence_ || !times.active || times.active == lifetime.reported_silence) return std::nullopt;
  // Without a timer pending, the conversation would be idle first.
  if (idle_ && idle_ < silence_ && !loop_.semantics().next_due(lifetime)) return std::nullopt;
  return times.log + *silence_;
}

/// The time on the log's clock after which the conversation's own has surely passed `due`.
Duration Lifetimes::passing_time(const Lifetime& lifetime, Duration due) const {
  return due + (lifetime.times.log - *lifetime.times.active) + jitter_;
}

/// The time on the log's clock after which a timer of the conversation fires, or it is silent or
/// idle.
std::optional<Duration> Lifetimes::wake_time(const Lifetime& lifetime) const {
  const Lifetime::Times& times = lifetime.times;
  if (!times.active) return std::nullopt;
  std::optional<Duration> time = idle_ ? std::optional(times.log + *idle_) : std::nullopt;
  if (const std::optional<Duration> due = loop_.semantics().next_due(lifetime)) {
    const Duration passed = passing_time(lifetime, *due);
    if (fires_promptly_ || time) time = fires_promptly_ ? passed : std::max(passed, *time);
  }
  const std::optional<Duration> notice = notice_time(lifetime);
  return notice && (!time || notice < time) ? notice : time;
}

void Lifetimes::schedule(Lifetime& lifetime) {
  if (!idle_ && !silence_ && !fires_promptly_) return;
  TimerHandle& handle = lifetime.handle;
  const bool is_queued = handle != TimerHandle();
  // With `--idle` alone nothing is to be done until it has run out, whatever the timers are.
  if (!fires_promptly_ && !silence_ && is_queued && handle.first <= lifetime.times.log + *idle_)
    return;
  const std::optional<Duration> time = wake_time(lifetime);
  if (time && (!is_queued || *time < handle.first)) queue_.schedule(lifetime, handle, time);
}

/// Each turn of the loop does one thing, so that the findings come in the order of time.
void Lifetimes::pass_time(Duration now) {
  Semantics& semantics = loop_.semantics();
  if (!std::exchange(now_, now) && (idle_ || silence_)) {
    // The conversations that began before any time was known start to age now.
    semantics.for_each_lifetime([&](Lifetime& each) {
      if (!each.times.active) each.times = {now, now};
      schedule(each);
    });
  }
  while (Lifetime* first = queue_.first_before(now)) {
    if (const std::optional<Duration> time = wake_time(*first); time != first->handle.first) {
      queue_.schedule(*first, first->handle, time);
      continue;
    }
    const std::optional<Duration> due = semantics.next_due(*first);
    if (notice_time(*first) == first->handle.first &&
        !(due && *due - *first->times.active < *silence_)) {
      note_silence_until(*first, *first->times.active + *silence_ + Duration(1));
    } else if (due) {
      // The conversation goes no further than the timer, as its next event may be on its way. So
      // the finding is also the same however far the clock has jumped.
      semantics.wake(*first, *due + Duration(1));
    } else {
      assert(idle_ && "only `--idle` wakes a conversation that has no timer pending");
      semantics.end_idle(*first);
    }
  }
}

bool Lifetimes::has_pending_timer() const {
  bool is_pending = false;
  loop_.semantics().for_each_lifetime(
      [&](const Lifetime& each) { is_pending = is_pending || loop_.semantics().next_due(each); });
  return is_pending;
}

/// A silence that the log's clock had passed has been reported.
void Lifetimes::restore(Lifetime& lifetime) {
  if (const auto notice = notice_time(lifetime); notice && notice < now_)
    lifetime.reported_silence = *lifetime.times.active;
  queue_.restore(lifetime, lifetime.handle);
}

void Lifetimes::save(Encoder& out) const {
  out.time_if_any(now_);
  freed_keys_.save(out);
}

void Lifetimes::restore(Decoder& in) {
  now_ = in.time_if_any();
  if (in.format() >= 2) freed_keys_.restore(in);
}

}  // namespace gtc::monitor
