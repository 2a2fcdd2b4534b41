// The semantics of a global type or a net: each event steps the state of its conversation.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "monitor/conversations/conversations.h"
#include "monitor/conversations/finding_builder.h"
#include "monitor/conversations/repairs.h"
#include "monitor/conversations/repeats.h"
#include "monitor/conversations/shards.h"
#include "monitor/conversations/unknown_events.h"
#include "monitor/engine/numbering.h"

namespace gtc::monitor {

class GlobalTypeSemantics final : public Semantics {
 public:
  /// Findings refer to the spec's `sources`. Throws Failure if the options do not suit the spec.
  GlobalTypeSemantics(RecordLoop& loop, const MonitorProgram& program, const Sources& sources);

  const char* noun() const override { return "conversation"; }
  std::optional<SlotId> key_slot() const override { return key_slot_; }
  Chart::Event chart_accepted(const Record& record, NameId name) const override;
  void preview(std::span<Record> records) const override;
  void check(std::span<const Record> records) override;
  bool is_skipped(const Record& record) override;
  std::size_t open_count() const override { return conversations_.size(); }
  CoverageReport coverage() override;
  std::optional<Diagnostic> advice() const override;

  // These are in global_type_time.cpp.
  TimerSummary timers() const override;
  void for_each_lifetime(llvm::function_ref<void(Lifetime&)> visit) override;
  std::optional<Duration> next_due(const Lifetime& lifetime) const override;
  void wake(Lifetime& lifetime, Duration until) override;
  void report_silent(const Lifetime& lifetime) override;
  void end_idle(Lifetime& lifetime) override;
  void check_empty(const Record& record) override;
  void end_all() override;

  // These are in global_type_saved.cpp.
  Signature signature() override { return numbering().signature; }
  void save(Encoder& out) override;
  void restore(Decoder& in) override;
  bool has_timer_conditions() const override;

 private:
  /// One way to read an event. There are several if its text fits several types, or if its agents
  /// could play several roles.
  struct Reading {
    SymbolId symbol;
    /// The conversation's bindings after this reading, or null if it adds none.
    const Bindings* bindings;
    Values parts = {};
  };

  bool may_be_plain(const Record& record) const {
    return record.preview.symbol && options_.may_have_plain_events(clock_.is_needed()) &&
           (!clock_.is_needed() || loop_.clock().takes_preview(record));
  }
  bool take_plainly(const Record& record);
  void note_plain(const Record& record, Conversation& conversation);
  void take_event(const Record& record);
  void decide(const Record& record, Conversation& conversation);
  const char* observe(const Record& record);
  bool is_skipped_anywhere(const Record& record);
  bool is_skipped_in(const Conversation* conversation) const;
  void pass_over(const Record& record, const Conversation* known);
  void skip_event(const Record& record);
  Conversations::Key key_of(const Record& record) const {
    return {record.cells[key_slot_].text, record.preview.key_hash};
  }
  Conversation& start(Conversations::Key key, const State& state, Duration now);
  Conversation* start(const Record& record);
  void find_readings(const Record& record, const Conversation* conversation);
  std::optional<std::string> mistyped_for_timer(const Conversation* conversation) const;
  StepResult step_by(Conversation& conversation, std::string_view slice, SymbolId symbol,
                     Values& parts);
  EventVerdict step(Conversation& conversation, std::string_view slice);
  void note_accepted(const Conversation& conversation, const Record& record, SymbolId symbol,
                     NameId name, Parts parts);
  Repairs::Event event_to_repair(const Record& record) const;
  void note_record(Conversation& conversation);
  void on_fired(Conversation& conversation, const Firing& firing);
  std::uint64_t count_repeat(const Conversation& conversation, const Firing& firing);
  bool free_if_finished(Conversation& conversation);
  void erase(Conversation& conversation, bool is_idle);

  Conversation* find(Conversations::Key key);
  void schedule(Conversation& conversation) {
    if (conversation.extras != nullptr) lifetimes_.schedule(*conversation.extras);
  }
  void fire_timers(Conversation& conversation, Duration until);

  const Numbering& numbering();
  void save_conversation(const Conversation& conversation, Saver& saver) const;
  void restore_conversation(Loader& loader);
  void restore_format_1_times(Conversation& conversation, Decoder& in) const;

  RecordLoop& loop_;
  const LoopOptions& options_;
  Totals& totals_;
  LogFiles& files_;
  Lifetimes& lifetimes_;
  Coverage coverage_;
  LazyDfa dfa_;
  /// The state in which conversations start, unless the spec has inputs.
  State start_;
  Clock clock_;
  EventClassifier classifier_;
  RoleBindings roles_;
  UnknownEvents unknown_events_;
  SlotId key_slot_;
  /// Whether a record without a key is malformed.
  bool needs_key_;
  std::optional<SlotId> each_slot_;
  FindingBuilder findings_;
  Repairs repairs_;
  std::optional<Numbering> numbering_;

  Conversations conversations_;
  Acceptor acceptor_;
  Shards shards_;
  Repeats repeats_;
  // For `advice`: whether any event has had a key, or a value for `--each`, and whether a record
  // was malformed for lacking the spec's inputs.
  bool has_seen_key_ = false;
  bool has_seen_slice_ = false;
  bool lacks_inputs_ = false;

  // These are about the current record.
  Place place_;
  LogLine position_ = 0;
  Observation event_;
  std::vector<Bindings> extensions_;
  llvm::SmallVector<Reading> readings_;
  /// Whether `readings_` are those of the event in any conversation.
  bool has_readings_ = false;
};

}  // namespace gtc::monitor
