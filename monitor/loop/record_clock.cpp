#include "monitor/loop/record_clock.h"

#include <algorithm>
#include <chrono>

#include "compiler/support/text.h"
#include "monitor/loop/record_loop.h"

namespace gtc::monitor {
namespace {

/// No time is a stray for leading by less than this.
constexpr Duration least_stray_margin = std::chrono::minutes(10);
/// The wall clock may seem this far behind a checkpoint without having been set back.
constexpr Duration wall_clock_slack = std::chrono::seconds(1);

}  // namespace

RecordClock::RecordClock(RecordLoop& loop) : loop_(loop), reader_(loop.options().time.format) {}

void RecordClock::set_up(const Semantics::TimerSummary& timers) {
  const LoopOptions& options = loop_.options();
  Duration margin = std::max({least_stray_margin, options.idle.value_or(Duration()),
                              options.silence.value_or(Duration())});
  for (const Duration each : timers.durations) margin = std::max(margin, each);
  log_ = LogClock(margin);
  if (options.time.has_own_clock) return;
  needs_stated_time_ = timers.can_fire;
  is_read_as_now_ = timers.reads_now;
  if (options.time.order == Order::time) needed_by_ = "`--order time` needs";
  if (options.silence) needed_by_ = "`--silence` needs";
  if (options.idle) needed_by_ = "`--idle` needs";
  if (timers.can_fire)
    needed_by_ = timers.durations.empty() ? "the spec's `now` needs" : "the spec's timers need";
  if (!needed_by_.empty()) slot_ = loop_.mapping().want("time", needed_by_);
}

void RecordClock::preview(std::span<Record> records) const {
  if (!slot_) return;
  for (Record& record : records)
    record.preview.time = reader_.parse_ahead(record.cells[*slot_].text);
}

bool RecordClock::read(const Record& record, bool is_skipped) {
  LogFiles& files = loop_.files();
  const Cell& cell = record.cells[*slot_];
  stated_.reset();
  if (cell.is_absent()) return true;
  if (takes_preview(record)) {
    stated_ = record.preview.time->time;
  } else {
    stated_ = is_skipped ? reader_.read_skipped(cell.text) : reader_.read(cell.text);
  }
  if (!stated_ && !is_skipped) {
    lacks_times_ = true;
    loop_.report_malformed(record, reader_.explain(cell.text));
    return false;
  }
  if (is_read_as_now_ && !is_skipped && stated_ < Duration()) {
    stated_.reset();
    loop_.report_malformed(record, "the time is negative or before 1970, which `now` never is");
    return false;
  }
  if (!stated_) {
    if (log_.latest_with_last()) return true;
    if (early_times_.size() == 2) early_times_.erase(early_times_.begin());
    early_times_.emplace_back(cell.text, files.position(record.line));
    return true;
  }
  if (!early_times_.empty()) observe_early_times();
  // Files that are to be sorted may each start anywhere in time, and run either way.
  const bool starts_over =
      loop_.options().time.order == Order::time && log_.position() <= files.position(0);
  report_stray(log_.observe({*stated_, files.position(record.line),
                             is_skipped ? 0 : record.preview.key_hash, starts_over}));
  return true;
}

void RecordClock::observe_early_times() {
  for (const auto& [text, position] : std::exchange(early_times_, {})) {
    if (const std::optional<Duration> time = reader_.read_skipped(text))
      report_stray(log_.observe({*time, position, 0}));
  }
}

void RecordClock::report_stray(const std::optional<LogClock::Stray>& stray) {
  if (stray)
    loop_.report({Disorder::Kind::stray, loop_.files().place(stray->position), stray->lead});
}

void RecordClock::report_missing_time(const Record& record) {
  lacks_times_ = true;
  loop_.report_malformed(record, concat("the record has no time, which ", needed_by_));
}

/// If the machine's clock was set back since the checkpoint, time goes on from where it was then.
/// Once that clock is past the checkpoint again, it may have been put right or may have caught up,
/// and nobody can tell how long gtc was down. Only the time that has surely passed then counts.
void RecordClock::advance(Duration time_of_day) {
  const LogFiles& files = loop_.files();
  const std::optional<Duration> before = log_.confirmed();
  if (!std::exchange(has_advanced_, true) && before && files.end() > 0) {
    const Duration behind = *before - time_of_day;
    const Place last = files.place(files.end());
    if (behind > wall_offset_ + wall_clock_slack) {
      loop_.report({Disorder::Kind::clock_set_back, last, behind - wall_offset_});
      wall_offset_ = behind;
    } else if (behind <= wall_clock_slack && wall_offset_ > Duration()) {
      if (loop_.lifetimes().has_pending_timer())
        loop_.report({Disorder::Kind::downtime, last, wall_offset_});
      wall_offset_ = {};
    }
  }
  const Duration now = time_of_day + wall_offset_;
  log_.set(std::max(now, before.value_or(now)));
}

/// See Note [Checkpoints].
void RecordClock::save(Encoder& out) const {
  log_.save(out);
  reader_.save(out);
  out.time(wall_offset_);
  out.flag(lacks_times_);
  out.number(early_times_.size());
  for (const auto& [text, position] : early_times_) {
    out.text(text);
    out.number(position);
  }
}

void RecordClock::restore(Decoder& in) {
  log_.restore(in);
  reader_.restore(in);
  wall_offset_ = in.time();
  lacks_times_ = in.flag();
  for (std::size_t left = in.below(3); left > 0; --left) {
    std::string text = valid_utf8(in.text());
    early_times_.emplace_back(std::move(text), in.below(loop_.files().end() + 1));
  }
}

/// `now` is the latest time of any record. That may be a stray's, and so is not confirmed.
void RecordClock::restore_format_1(Decoder& in, bool lacked_times, std::optional<Duration> now) {
  lacks_times_ = lacked_times;
  if (now && loop_.options().time.has_own_clock) {
    log_.set(*now);
  } else if (now) {
    log_.observe({.time = *now, .position = loop_.files().end(), .starts_over = true});
  }
  reader_.restore(in);
}

}  // namespace gtc::monitor
