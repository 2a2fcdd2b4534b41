// The part of LogJudge that reads times, moves the log's clock, and sorts by time.
#include <algorithm>
#include <chrono>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/loop/log_judge.h"

namespace gtc::monitor {
namespace {

/// No time is a stray for leading by less than this.
constexpr Duration least_stray_margin = std::chrono::minutes(10);
/// How long a live log must be silent before the machine's clock may confirm its last time.
constexpr Duration confirming_silence = std::chrono::milliseconds(500);
/// The wall clock may seem this far behind a checkpoint without having been set back.
constexpr Duration wall_clock_slack = std::chrono::seconds(1);
constexpr std::uint64_t records_per_pulse = 4096;

}  // namespace

void LogJudge::want_time(Mapping& mapping, std::string needed_by, Duration longest) {
  log_clock_ = LogClock(std::max(longest, least_stray_margin));
  if (time_options_.order == Order::time) {
    held_.emplace(mapping);
    if (needed_by.empty()) needed_by = "`--order time` needs";
  }
  if (needed_by.empty() || time_options_.has_own_clock) return;
  time_slot_ = mapping.want("time", needed_by);
  time_needed_by_ = std::move(needed_by);
}

bool LogJudge::read_stated_time(const Record& record, bool is_skipped) {
  const Cell& cell = record.cells[*time_slot_];
  time_.reset();
  if (!cell.is_absent())
    time_ = is_skipped ? time_reader_.read_skipped(cell.text) : time_reader_.read(cell.text);
  if (is_skipped && !time_ && !cell.is_absent() && !log_clock_.likely()) {
    if (early_times_.size() == 2) early_times_.erase(early_times_.begin());
    early_times_.emplace_back(cell.text, files_.position(record.line));
  }
  if (time_ && !early_times_.empty()) observe_early_times();
  if (!time_) {
    if (cell.is_absent() || is_skipped) return true;
    lacks_times_ = true;
    malformed(record.line, time_reader_.explain(cell.text));
    return false;
  }
  // Files that are to be sorted may each start anywhere in time, and run either way.
  const bool starts_over = held_ && log_clock_.position() <= files_.position(0);
  report_stray(log_clock_.observe({*time_, files_.position(record.line),
                                   is_skipped ? 0 : record.preview.key_hash, starts_over}));
  if (!held_) follow_clock();
  return true;
}

void LogJudge::observe_early_times() {
  for (const auto& [text, position] : std::exchange(early_times_, {})) {
    if (const std::optional<Duration> time = time_reader_.read_skipped(text))
      report_stray(log_clock_.observe({*time, position, 0}));
  }
}

void LogJudge::report_stray(const std::optional<LogClock::Stray>& stray) {
  if (stray) report({Disorder::Kind::stray, place(stray->position), stray->lead});
}

void LogJudge::refuse_for_no_time(const Record& record) {
  lacks_times_ = true;
  malformed(record.line, concat("the record has no time, which ", time_needed_by_));
}

/// Lets time pass as far as the log's clock allows.
void LogJudge::follow_clock() {
  const std::optional<Duration> now = log_clock_.now();
  if (!now) return;
  if (!held_) {
    pass_time(*now);
  } else if (time_options_.is_live && time_options_.lateness) {
    release(*now - *time_options_.lateness);
  }
}

void LogJudge::hold(const Record& record) {
  const std::optional<Duration> before = log_clock_.now();
  if (record.kind != Record::Kind::event) {
    take_non_event(record);
  } else if (const bool skips = is_skipped(record); !read_stated_time(record, skips)) {
    return;
  } else if (skips) {
    judge({&record, 1});
  } else if (!time_) {
    refuse_for_no_time(record);
  } else {
    if (time_ < released_)
      report({Disorder::Kind::late, {files_.name(), record.line}, *released_ - *time_});
    held_->push(*time_, files_.number(), record);
  }
  // A clock that comes back this far was wrong, and no reason to call the records late.
  if (before && log_clock_.now() < *before - log_clock_.margin()) released_.reset();
  follow_clock();
}

/// Judges the held records up to this time, and those that came too late for an earlier release.
void LogJudge::release(Duration until, llvm::function_ref<void()> pulse) {
  until = std::max(until, released_.value_or(until));
  const std::size_t open_file = files_.number();
  // A stray is judged in its turn, but it takes no other conversation along.
  const Duration latest = log_clock_.latest().value_or(until);
  std::uint64_t count = 0;
  while (HeldRecords::Held* held = held_->pop(until)) {
    pass_time(std::min(std::max(held->time, released_.value_or(held->time)), latest));
    files_.select(held->file);
    time_ = held->time;
    preview({&held->record, 1});
    judge({&held->record, 1});
    files_.select(open_file);
    if (pulse && ++count % records_per_pulse == 0) pulse();
  }
  released_ = until;
  pass_time(std::min(until, latest));
}

void LogJudge::judge_held(llvm::function_ref<void()> pulse) {
  const std::optional<Duration> lateness = time_options_.lateness;
  if (!held_ || (time_options_.is_live && lateness)) return;
  if (!lateness) log_clock_.trust_last();
  if (const std::optional<Duration> now = log_clock_.now())
    release(*now - lateness.value_or(Duration()), pulse);
}

void LogJudge::drop_held() {
  if (!held_) return;
  held_.reset();
  log_clock_ = LogClock();
}

void LogJudge::note_silence(Duration length, Duration time_of_day) {
  if (!time_slot_ || length < confirming_silence) return;
  log_clock_.trust_last_by(time_of_day);
  follow_clock();
  const std::optional<Duration> lateness = time_options_.lateness;
  // A record that is earlier than those in hand would now be later than is allowed.
  if (held_ && lateness && length >= *lateness && log_clock_.now()) release(*log_clock_.now());
}

/// If the machine's clock was set back since the checkpoint, time goes on from where it was then.
/// Once that clock is past the checkpoint again, it may have been put right or may have caught up,
/// and nobody can tell how long gtc was down. Only the time that has surely passed then counts.
void LogJudge::advance(Duration time_of_day) {
  const std::optional<Duration> before = log_clock_.now();
  if (!std::exchange(has_advanced_, true) && before && files_.end() > 0) {
    const Duration behind = *before - time_of_day;
    if (behind > wall_offset_ + wall_clock_slack) {
      report({Disorder::Kind::clock_set_back, place(files_.end()), behind - wall_offset_});
      wall_offset_ = behind;
    } else if (behind <= wall_clock_slack && wall_offset_ > Duration()) {
      if (has_pending_timer())
        report({Disorder::Kind::downtime, place(files_.end()), wall_offset_});
      wall_offset_ = {};
    }
  }
  const Duration now = time_of_day + wall_offset_;
  log_clock_.set(std::max(now, before.value_or(now)));
  follow_clock();
}

void LogJudge::finish() {
  report_stray(log_clock_.trust_last());
  if (held_ && log_clock_.latest()) {
    release(Duration::max());
  } else {
    follow_clock();
  }
  end_all();
}

}  // namespace gtc::monitor
