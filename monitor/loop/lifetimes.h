// Time as it passes for each conversation: when its timers fire, when it is idle, and whether its
// records are in order.
#pragma once

#include <optional>
#include <string_view>

#include "monitor/loop/finding.h"
#include "monitor/loop/freed_keys.h"
#include "monitor/loop/semantics.h"
#include "monitor/loop/timer_queue.h"

namespace gtc::monitor {

// Note [Silence]
//
// A log need not be in the order of time: an export often lists one conversation after another. So
// each conversation has a clock of its own, and one that is behind the log's clock stays as far
// behind it. Its time passes when its next event comes, or when the log's clock moves on, and by as
// much.
//
// In a file, a timer waits for the conversation's next event or for the end of the log, which is
// right in whatever order the conversations are listed. A live log may have no end, so there the
// log's clock fires it. With `--idle` it does so too, once the conversation has been silent that
// long. A conversation is idle only when no timer is pending, and its silence counts from its last
// event or timer.
//
// `--silence` counts in the same way, but only reports, once for each silence. A pending timer does
// not hold that back.
//
// A queue has each conversation at the time when the log's clock next has to look at it, or
// earlier. An event usually moves that time on, and then leaves the queue as it is.

class RecordLoop;

/// The times of one conversation. A Semantics derives its own type from this, and owns the objects.
struct Lifetime {
  struct Times {
    void save(Encoder& out) const;
    static Times restored(Decoder& in);

    /// The time of the latest event or timer, on the conversation's own clock.
    std::optional<Duration> active = {};
    /// What the log's clock showed at that moment.
    Duration log{};
    StatedTime stated = {};
  };

  Times times;
  /// Its place in the queue of Lifetimes.
  TimerHandle handle;
  /// The `active` time whose silence has been reported.
  Duration reported_silence = Duration::min();
};

/// Keeps the times of all conversations, and calls the Semantics when a timer is due or a
/// conversation is idle. Each `line` below is that of the current record. See Note [Silence].
class Lifetimes {
 public:
  explicit Lifetimes(RecordLoop& loop) : loop_(loop) {}

  void set_up(const Semantics::TimerSummary& timers);
  /// Whether there are timers, `--idle` or `--silence`. Otherwise a conversation needs no Lifetime.
  bool are_needed() const { return has_timers_ || idle_ || silence_; }

  /// Reports the current record if it is too early for its conversation. Returns true if the
  /// conversation's time had come from a stray, and has been set back to that of the record.
  bool check_order(Lifetime& lifetime, std::string_view key, std::uint64_t line);
  /// The same for a record that starts a conversation, whose key may be that of a freed one.
  void check_order_of_new(std::string_view key, std::uint64_t hash, std::uint64_t line);
  /// Whether the conversation has become idle by the time of the current record.
  bool is_idle(const Lifetime& lifetime) const;
  /// Has the semantics report the conversation's silence, if that is long enough by this time on
  /// the conversation's own clock.
  void note_silence_until(Lifetime& lifetime, Duration time);
  struct Silent {
    std::string subject;
    std::string_view key;
    Place place;
    bool can_end;
    Lines expected;
  };
  /// For Semantics::report_silent.
  void report_silence(const Lifetime& lifetime, const Silent& silent);
  /// Makes the current record the latest of its conversation.
  void note_record(Lifetime& lifetime, std::uint64_t line);

  /// Puts the conversation into the queue. This must follow whatever may arm a timer in it.
  void schedule(Lifetime& lifetime);
  /// Takes the conversation out of the queue, before it is freed.
  void remove(Lifetime& lifetime) { queue_.schedule(lifetime, lifetime.handle, std::nullopt); }
  /// Remembers the times of a conversation that is freed, for `check_order_of_new`.
  void remember(std::uint64_t hash, const Lifetime& lifetime, bool was_idle);

  /// The log's clock has reached `now`, which may be earlier than the time before.
  void pass_time(Duration now);
  bool has_pending_timer() const;

  /// Saves what is not in the Lifetime objects. See Note [Checkpoints].
  void save(Encoder& out) const;
  void restore(Decoder& in);
  /// The time that `pass_time` was last given.
  std::optional<Duration> now() const { return now_; }
  /// Puts a conversation from a checkpoint back into its place in the queue.
  void restore(Lifetime& lifetime);

 private:
  bool runs_backwards(const OrderLimits& limits, std::string_view key, std::uint64_t line);
  std::optional<Duration> wake_time(const Lifetime& lifetime) const;
  std::optional<Duration> notice_time(const Lifetime& lifetime) const;
  Duration passing_time(const Lifetime& lifetime, Duration due) const;

  RecordLoop& loop_;
  std::optional<Duration> idle_;
  std::optional<Duration> silence_;
  bool has_timers_ = false;
  /// Whether the log's clock fires a timer as soon as it has passed it.
  bool fires_promptly_ = false;
  /// How far a conversation's time may run backwards without a finding.
  Duration jitter_{};
  TimerQueue<Lifetime> queue_;
  FreedKeys freed_keys_;
  std::optional<Duration> now_;
};

}  // namespace gtc::monitor
