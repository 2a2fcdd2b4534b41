// From the verdicts on a global type's events, timers and endings to the findings that report them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "compiler/support/source.h"
#include "monitor/conversations/conversations.h"
#include "monitor/loop/record_loop.h"
#include "monitor/report/branch_findings.h"

namespace gtc::monitor {

/// The verdict on one event.
struct EventVerdict {
  Place place;
  std::string_view conversation;
  /// The event's value for `--each`, or empty.
  std::string_view slice;
  const Observation& event;
  /// The event's symbol, or for a refusal the one that came closest. Absent if it has none.
  std::optional<SymbolId> symbol;
  StepResult step;
  /// The values that conditions read of the event, as that symbol.
  Parts parts = {};
};

/// A violation, unless its reason is `overflow`: then the engine gave up on the conversation.
struct Refusal : EventVerdict {
  History before;
  const Bindings& bindings;
  Finding::Rank rank;

  /// A conversation has one first violation, but any number of later ones.
  Reach reach() const { return rank == Finding::Rank::major ? Reach::whole : Reach::bounded; }
};

/// Makes a Finding of each verdict, and reports it to the loop.
class FindingBuilder {
 public:
  FindingBuilder(RecordLoop& loop, LazyDfa& dfa, const EventClassifier& classifier,
                 const RoleBindings& roles, const Sources& sources);

  void report_accepted(const EventVerdict& verdict) const;
  /// Returns the finding's `kind_number`.
  std::optional<std::size_t> report_refused(const Refusal& refusal) const;
  /// A missed deadline is a violation. `repeat` tells the finding from an earlier one that is just
  /// like it, or is 0. See Note [Repeats].
  void report_fired(const Conversation& conversation, const Firing& firing, Finding::Rank rank,
                    std::uint64_t repeat) const;
  /// For a conversation that has no further event. Reports it if it is idle, or cannot end.
  void report_ending(const Conversation& conversation, bool is_idle) const;
  void report_silent(const Conversation& conversation) const;
  CoverageReport coverage(const Coverage& used) const;
  /// `slice` is the event's value for `--each`. This needs LoopOptions::draws_events.
  Chart::Event chart_event(Observation event, std::string_view slice) const;

 private:
  Section history(std::string_view title, const History& events, Place here) const;
  std::string describe_entry(History::Entry event, Place here) const;
  Section expected_messages(const std::vector<MessageId>& messages) const;
  std::vector<MessageId> expected_instead(const Refusal& refusal,
                                          const BranchContext& branches) const;
  Sections refusal_context(const Refusal& refusal, const BranchContext& branches) const;
  Sections events_before(const Conversation& conversation, const Firing& firing, Place place) const;
  Lines expected_names(llvm::ArrayRef<RunState> runs) const;
  Sections unended_context(const std::vector<RunState>& unended, const History& events,
                           Place place) const;
  Sections trace(const State& state) const;
  void write_trace(llvm::json::OStream& json, const State& state) const;
  gt::Reason reported_reason(const Refusal& refusal) const;

  // These are in finding_builder_branches.cpp.
  BranchContext branches_of(const Refusal& refusal) const;
  /// It has no lines if the branch remembers no events.
  Section branch_history(const KeyedBranch& branch, Place here) const;
  Section open_section(const State& state, const BranchList& open, Place here) const;
  static Lines open_keys(const BranchList& open);
  static void write_open(llvm::json::OStream& json, const BranchList& open);
  static void write_branches(llvm::json::OStream& json, const BranchList& started);

  // These are in explain.cpp.
  Description explain(const Refusal& refusal, const BranchContext& branches,
                      const Sources& sources) const;
  Description explain(const Firing& firing, const Sources& sources) const;
  Description explain_unexpected(const Refusal& refusal) const;
  /// For a verdict that rests on values of `--each` that are no longer remembered.
  Description explain_forgotten() const;

  /// A sentence for each difference from the closest message that has the event's label: an
  /// expected one, or any if the event is unknown. If none has the label, it offers a likely
  /// spelling. This is in near_miss.cpp.
  Lines near_miss(const Refusal& refusal) const;

  RecordLoop& loop_;
  const LoopOptions& options_;
  LazyDfa& dfa_;
  const MonitorProgram& program_ = dfa_.program();
  const EventClassifier& classifier_;
  const RoleBindings& roles_;
  const Sources& sources_;

  /// What only charts need. A page may be passed on, so it names the spec without its folders. It
  /// shows senders and receivers even if the spec has no roles.
  struct ForCharts {
    Sources sources;
    SlotId from;
    SlotId to;
  };
  std::optional<ForCharts> charts_;
};

}  // namespace gtc::monitor
