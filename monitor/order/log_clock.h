// The clock of a whole log, which follows the records' times but which no single record can move.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

#include "compiler/support/duration.h"
#include "monitor/checkpoint/coding.h"

namespace gtc::monitor {

// Note [The log's clock]
//
// A conversation's timers follow the times of its own events. The log's clock is for the
// conversations that have no further event: it tells when they are late or idle. A wrong time in
// one record would make all of them so at once. The clock therefore keeps two times:
//
//   - A time is *confirmed* when two successive records have both reached it. Time passes for
//     silent conversations only as far as the latest confirmed time.
//   - The *latest* time counts single records too, unless they are strays. The end of the log
//     brings every conversation to it.
//
// A *stray* is ahead of all the records before it, and of the one after it, by more than a margin.
// Where a record may well have no later neighbour, as at the end of the log, the margin is `far`.
//
// A run of wrong times, or an export that lists one conversation after another, can leave the
// confirmed time ahead of all that follows. It falls back once a window of records has stayed
// behind it. The *peak* is the latest time within the same windows, and so falls back with it.

/// See Note [The log's clock].
class LogClock {
 public:
  /// A time that leads by more than this is a stray wherever it stands.
  static constexpr Duration far = std::chrono::days(180);

  /// The time of one record.
  struct Reading {
    Duration time;
    /// Identifies the record to the caller.
    std::uint64_t position;
    /// The hash of its conversation's key, or 0 if it is skipped.
    std::uint64_t conversation = 0;
    /// Whether it opens a file whose times need not follow those of the records before it.
    bool starts_over = false;
  };

  struct Stray {
    Duration time;
    std::uint64_t position;
    /// How far it is ahead of the records before it, and of the one after it.
    Duration lead;
  };

  explicit LogClock(Duration margin = far) : margin_(margin) {}

  /// Takes the next record's time. Returns the record before it, if that is a stray.
  std::optional<Stray> observe(const Reading& next);

  /// For the end of the log: counts the last record as confirmed, until another comes. Returns it
  /// instead if it is a stray.
  std::optional<Stray> trust_last();
  /// The same for a silent pipe, unless the record is still in the future by the machine's clock.
  void trust_last_by(Duration time_of_day);
  /// Sets the clock from a source that needs no confirmation.
  void set(Duration time) { recent_.confirmed = recent_.peak = latest_ = time; }

  std::optional<Duration> confirmed() const { return trusts_last_ ? peak() : recent_.confirmed; }
  /// The next record may confirm any time up to this.
  std::optional<Duration> peak() const { return with_trusted(recent_.peak); }
  std::optional<Duration> latest() const { return with_trusted(latest_); }
  /// `latest` leaves out the last record, which may yet prove a stray. This counts it, if it is
  /// within the margin.
  std::optional<Duration> latest_with_last() const;

  /// Whether this time is ahead of `latest` by more than the margin.
  bool is_stray(Duration time) const { return latest_ && time - *latest_ > margin_; }
  /// The stray with the latest time.
  const std::optional<Stray>& furthest_stray() const { return furthest_stray_; }
  Duration margin() const { return margin_; }
  /// The position of the last record, or 0.
  std::uint64_t position() const { return last_ ? last_->position : 0; }

  void save(Encoder& out) const;
  void restore(Decoder& in);

 private:
  /// How far some stretch of records has got.
  struct Progress {
    std::optional<Duration> confirmed;
    std::optional<Duration> peak;
  };

  std::optional<Duration> with_trusted(std::optional<Duration> time) const {
    return trusts_last_ ? std::max(time, std::optional(last_->time)) : time;
  }
  Duration last_lead() const { return last_->time - latest_.value_or(last_->time); }
  Stray note(const Stray& stray);

  Duration margin_;
  /// The progress of the last full window and the current one together.
  Progress recent_;
  std::optional<Duration> latest_;
  std::optional<Reading> last_;
  /// Whether the record before `last_` was of the same conversation.
  bool last_continues_ = false;
  bool trusts_last_ = false;
  /// The progress of the current window alone, and the number of records in it.
  Progress window_;
  std::uint64_t window_count_ = 0;
  std::optional<Stray> furthest_stray_;
};

}  // namespace gtc::monitor
