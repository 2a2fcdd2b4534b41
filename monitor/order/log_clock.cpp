#include "monitor/order/log_clock.h"

#include <algorithm>
#include <utility>

namespace gtc::monitor {
namespace {

/// The clock falls back to the latest time that this many successive records have confirmed.
constexpr std::uint64_t window_records = 4096;

Duration later(std::optional<Duration> first, Duration second) {
  return std::max(first.value_or(second), second);
}

}  // namespace

LogClock::Stray LogClock::note(const Stray& stray) {
  if (!furthest_stray_ || stray.time > furthest_stray_->time) furthest_stray_ = stray;
  return stray;
}

std::optional<LogClock::Stray> LogClock::observe(const Reading& next) {
  // Skipped records with a placeholder such as 0 for their time would make strays of all others.
  if (last_ && next.conversation == 0 &&
      next.time + far < std::min(last_->time, latest_.value_or(last_->time)))
    return std::nullopt;
  trusts_last_ = false;
  const std::optional<Reading> last = std::exchange(last_, next);
  if (!last) return std::nullopt;

  // In an export by conversation, the last event of one is often far ahead of the next's first.
  const bool next_continues = next.conversation != 0 && next.conversation == last->conversation;
  const bool ends_conversation = std::exchange(last_continues_, next_continues) && !next_continues;
  const bool may_lead = ends_conversation || last->starts_over || next.starts_over;
  const Duration lead = last->time - later(latest_, next.time);
  const bool is_stray = lead > (may_lead ? std::max(far, margin_) : margin_);

  const Duration both = std::min(last->time, next.time);
  const Duration reached = is_stray ? both : last->time;
  for (Progress* each : {&recent_, &window_})
    *each = {later(each->confirmed, both), later(each->peak, reached)};
  latest_ = later(latest_, reached);
  if (++window_count_ == window_records) {
    recent_ = std::exchange(window_, {});
    window_count_ = 0;
  }
  return is_stray ? std::optional(note({last->time, last->position, lead})) : std::nullopt;
}

std::optional<Duration> LogClock::latest_with_last() const {
  return !last_ || is_stray(last_->time) ? latest() : later(latest_, last_->time);
}

std::optional<LogClock::Stray> LogClock::trust_last() {
  if (!last_) return std::nullopt;
  trusts_last_ = last_lead() <= std::max(far, margin_);
  if (trusts_last_) return std::nullopt;
  return note({last_->time, last_->position, last_lead()});
}

void LogClock::trust_last_by(Duration time_of_day) {
  if (!last_ || last_lead() > std::max(far, margin_)) return;
  // The machine's clock says nothing about a log whose confirmed times are in its future.
  trusts_last_ = later(recent_.peak, last_->time) <= time_of_day || recent_.confirmed > time_of_day;
}

void LogClock::save(Encoder& out) const {
  for (const std::optional<Duration> time :
       {recent_.confirmed, recent_.peak, latest_, window_.confirmed, window_.peak})
    out.time_if_any(time);
  out.number(window_count_);
  out.flag(last_continues_);
  out.flag(last_.has_value());
  if (last_) {
    out.time(last_->time);
    out.number(last_->position);
    out.number(last_->conversation);
    out.flag(last_->starts_over);
    out.flag(trusts_last_);
  }
  out.flag(furthest_stray_.has_value());
  if (furthest_stray_) {
    out.time(furthest_stray_->time);
    out.number(furthest_stray_->position);
    out.time(furthest_stray_->lead);
  }
}

void LogClock::restore(Decoder& in) {
  for (std::optional<Duration>* time :
       {&recent_.confirmed, &recent_.peak, &latest_, &window_.confirmed, &window_.peak})
    *time = in.time_if_any();
  window_count_ = in.below(window_records);
  last_continues_ = in.flag();
  if (in.flag()) {
    last_ = {in.time(), in.number(), in.number(), in.flag()};
    trusts_last_ = in.flag();
  }
  if (in.flag()) furthest_stray_ = {in.time(), in.number(), in.time()};
}

}  // namespace gtc::monitor
