// Judges each record of a log within its conversation.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "monitor/checkpoint/numbering.h"
#include "monitor/conversations/conversations.h"
#include "monitor/conversations/freed_keys.h"
#include "monitor/conversations/repeats.h"
#include "monitor/conversations/unknown_events.h"
#include "monitor/loop/log_judge.h"

namespace gtc::monitor {

struct JudgeOptions {
  std::vector<std::string> agents = {};
  bool binds_roles = false;
  bool ignores_unknown = false;
  bool reuses_keys = false;
  std::string each = {};
  std::optional<Duration> idle = {};
  TimeOptions time = {};
  bool reports_every_record = false;
  /// Whether a conversation that cannot end fails the run.
  bool requires_end = false;

  /// Whether none of these adds to what an accepted event does, which is to move its conversation
  /// on.
  bool are_plain() const { return each.empty() && !idle && !reuses_keys && !reports_every_record; }
};

class Judge final : public LogJudge {
 public:
  /// Throws Failure if the options do not suit the protocol.
  Judge(LazyDfa& dfa, Mapping& mapping, JudgeOptions options);

  /// Must precede the records. A reporter needs its judge, so it cannot be a constructor's
  /// argument.
  void report_to(Reporter& reporter) {
    add_reporter(reporter);
    reporters_.add(reporter);
  }

  void preview(std::span<Record> records) const override;
  Signature signature() override;
  std::size_t open_count() const override { return conversations_.size(); }

  /// Whether any event has named its conversation.
  bool has_seen_key() const { return has_seen_key_; }
  /// Whether any event has had the value that `--each` names.
  bool has_seen_slice() const { return has_seen_slice_; }
  /// Whether a record was malformed for lacking the spec's inputs.
  bool lacks_inputs() const { return lacks_inputs_; }

  const JudgeOptions& options() const { return options_; }
  const LazyDfa& dfa() const { return dfa_; }
  const Interpreter& interpreter() const { return interpreter_; }
  const RoleBindings& cast() const { return cast_; }

 private:
  /// One way to take an event.
  struct Reading {
    SymbolId symbol;
    /// What it would make of the conversation's, if they grow.
    const Bindings* bindings;
    Values parts = {};
  };

  void judge(std::span<const Record> records) override;
  bool take_plainly(const Record& record);
  void take_event(const Record& record);
  const char* fault_of(const Record& record);
  bool is_skipped(const Record& record) override;
  bool is_skipped_in(const Conversation* conversation) const;
  void pass_over(const Record& record, const Conversation* known);
  void skip_event(const Record& record);
  Conversations::Key key_of(const Record& record) const {
    return {record.cells[key_slot_].text, record.preview.key_hash};
  }
  Conversation& start(Conversations::Key key, const State& state);
  Conversation* start(const Record& record);
  void find_readings(const Record& record, const Conversation* conversation);
  std::optional<std::string> mistyped_for_timer(const Conversation* conversation) const;
  Judgement rule(Conversation& conversation, std::string_view slice);
  void refuse(Conversation& conversation, const Judgement& judgement);
  bool count_fault(Conversation& conversation, gt::Reason reason);
  void hear(Conversation& conversation, const Firing& firing);
  std::uint64_t count_repeat(const Conversation& conversation, const Firing& firing);
  /// With `--reuse-keys`, erases a conversation in which nothing may follow, and returns true.
  bool free_if_finished(Conversation& conversation);
  void erase(Conversation& conversation);
  void end(const Conversation& conversation, bool is_idle);

  // These are in judge_time.cpp.
  void set_up_time(Mapping& mapping);
  bool follows_time() const { return clock_.is_needed() || options_.idle; }
  std::optional<Duration> record_time() const;
  /// The conversation of the record in hand, brought to that record's time. Null if there is none,
  /// or if it has ended by then.
  Conversation* find(Conversations::Key key);
  bool check_order(const Conversation::Times& times, std::string_view key, bool may_time_out);
  void check_order_of_new(Conversations::Key key);
  void set_back(Conversation& conversation, Duration time);
  void note_record(Conversation& conversation);
  std::optional<Duration> next_due(const Conversation& conversation) const;
  std::optional<Duration> wake_time(const Conversation& conversation) const;
  /// Must follow whatever may bring a conversation's `wake_time` forward.
  void schedule(Conversation& conversation);
  void pass_time(Duration now) override;
  void wake(Conversation& conversation);
  void fire_timers(Conversation& conversation, Duration until);
  void drop_idle(Conversation& conversation);
  bool has_pending_timer() override;
  void end_all() override;

  // These are in judge_saved.cpp.
  const Numbering& numbering();
  void save_state(Encoder& out) override;
  void restore_state(Decoder& in) override;
  void save_conversation(const Conversation& conversation, Saver& saver) const;
  void restore_conversation(Loader& loader);
  void restore_times(Conversation& conversation, Decoder& in) const;

  LazyDfa& dfa_;
  Clock clock_;
  JudgeOptions options_;
  Interpreter interpreter_;
  RoleBindings cast_;
  UnknownEvents unknown_events_;
  SlotId key_slot_;
  /// Whether a record without a key is malformed.
  bool needs_key_;
  std::optional<SlotId> each_slot_;
  /// Whether an accepted event only moves its conversation on: there are no timers, and the
  /// options add nothing.
  bool is_plain_;
  /// How far a conversation's time may run backwards without a finding.
  Duration jitter_{};
  /// Whether the log's clock fires a timer as soon as it has passed it.
  bool fires_promptly_ = false;
  Reporters<Reporter> reporters_;
  std::optional<Numbering> numbering_;

  Conversations conversations_;
  /// See Note [Silence].
  TimerQueue<Conversation> agenda_;
  Repeats repeats_;
  FreedKeys freed_keys_;
  /// The time that `pass_time` was last given.
  std::optional<Duration> now_;
  bool has_seen_key_ = false;
  bool has_seen_slice_ = false;
  bool lacks_inputs_ = false;

  // Of the record in hand.
  Place place_;
  Position position_ = 0;
  Observation event_;
  Values parts_;
  std::vector<Bindings> castings_;
  llvm::SmallVector<Reading> readings_;
};

}  // namespace gtc::monitor
