// Judges each record of a log within its conversation.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "monitor/checkpoint/numbering.h"
#include "monitor/judge/conversations.h"
#include "monitor/judge/log_judge.h"

namespace gtc::monitor {

struct JudgeOptions {
  std::vector<std::string> agents = {};
  bool binds_roles = false;
  bool ignores_unknown = false;
  bool reuses_keys = false;
  std::string each = {};
  std::optional<Duration> idle = {};
  std::string time_format = {};
  /// If so, the caller tells the time by `advance`, and no record's is read.
  bool has_own_clock = false;
  bool reports_every_record = false;

  /// Whether none of these adds to what an accepted event does, which is to move its conversation
  /// on.
  bool are_plain() const { return each.empty() && !idle && !reuses_keys && !reports_every_record; }
};

class Judge final : public LogJudge {
 public:
  /// Throws Failure if the options do not suit the protocol.
  Judge(Checker& checker, Mapping& mapping, JudgeOptions options);

  /// Must precede the records. A reporter needs its judge, so it cannot be a constructor's
  /// argument.
  void report_to(Reporter& reporter) { reporters_.add(reporter); }

  void open(const std::string& file, bool goes_on) override;
  void preview(std::span<Record> records) const override;
  void take(std::span<const Record> records) override;
  void advance(Duration now) override;
  void miss(std::uint64_t first, std::uint64_t last) override;

  /// Brings every conversation to the latest time, and reports those that cannot end there.
  void finish() override;

  Signature signature() override;
  void save(Encoder& out) override;
  void restore(Decoder& in) override;
  std::size_t open_count() const override { return conversations_.size(); }

  /// Whether any event has named its conversation.
  bool has_seen_key() const { return has_seen_key_; }
  /// Whether a record was malformed for its time alone.
  bool lacks_times() const { return lacks_times_; }
  /// Or for its inputs.
  bool lacks_inputs() const { return lacks_inputs_; }

  const JudgeOptions& options() const { return options_; }
  const Checker& checker() const { return checker_; }
  const Interpreter& interpreter() const { return interpreter_; }
  const Cast& cast() const { return cast_; }
  Place place(Position position) const;

 private:
  struct File {
    std::string name;
    /// The position of the line before its first.
    Position base;
  };

  /// One way to take an event.
  struct Reading {
    SymbolId symbol;
    /// What it would make of the conversation's, if they grow.
    const Bindings* bindings;
    Values parts = {};
  };

  void dispatch(const Record& record);
  bool take_plainly(const Record& record);
  void take(const Record& record);
  bool is_between_others() const;
  void pass_over(const Record& record, const Conversation* known);
  void skip(std::uint64_t line);
  void malformed(std::uint64_t line, const std::string& message);
  Conversations::Key key_of(const Record& record) const {
    return {record.cells[key_slot_].text, record.preview.key_hash};
  }
  bool read_time(const Record& record);
  Conversation* find(Conversations::Key key);
  Conversation& start(Conversations::Key key, const State& state);
  Conversation* start(const Record& record);
  void note_record(Conversation& conversation);
  void find_readings(const Record& record, const Conversation* conversation);
  Judgement rule(Conversation& conversation, std::string_view slice);
  void accept(Conversation& conversation, const Judgement& judgement);
  void refuse(Conversation& conversation, const Judgement& judgement);
  bool count_fault(Conversation& conversation, gt::Reason reason);
  void hear(Conversation& conversation, const Firing& firing);
  void pass_time(Conversation& conversation, Duration until);
  /// After a step or some time. Returns null if that frees the conversation.
  Conversation* settle(Conversation& conversation);
  void drop_idle(Conversation& conversation, Duration until);
  void erase(Conversation& conversation);
  void end(const Conversation& conversation, bool is_idle);
  const Numbering& numbering();
  void save(const Conversation& conversation, Saver& saver) const;
  void restore_conversation(Loader& loader);

  Checker& checker_;
  Clock clock_;
  JudgeOptions options_;
  Interpreter interpreter_;
  Cast cast_;
  TimeReader time_reader_;
  SlotId key_slot_;
  std::optional<SlotId> each_slot_;
  std::optional<SlotId> time_slot_;
  /// The options are, and there are no timers.
  bool is_plain_;
  Audience<Reporter> reporters_;
  std::optional<Numbering> numbering_;

  Conversations conversations_;
  /// Only with a clock of its own. On the log's, a conversation waits for its next event.
  Agenda<Conversation> agenda_;
  std::deque<File> files_;
  /// The latest time seen anywhere.
  std::optional<Duration> now_;
  bool has_seen_key_ = false;
  bool lacks_times_ = false;
  bool lacks_inputs_ = false;

  // Of the record in hand.
  Place place_;
  Position position_ = 0;
  std::optional<Duration> time_;
  Observation event_;
  Values parts_;
  std::vector<Bindings> castings_;
  llvm::SmallVector<Reading> readings_;
};

}  // namespace gtc::monitor
