// What the judge finds, and who hears of it. A finding lasts only for the call that brings it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "monitor/conversations/slices.h"
#include "monitor/engine/role_bindings.h"
#include "monitor/loop/log_files.h"

namespace gtc::monitor {

/// The verdict on one event.
struct Judgement {
  Place place;
  std::string_view conversation;
  const Observation& event;
  /// Of the event, or for a refusal the closest that it came.
  std::optional<SymbolId> symbol;
  Ruling ruling;
  /// Of the event, as that symbol.
  Parts parts = {};
};

/// A violation, unless its reason is `overflow`: then the engine gave up on the conversation.
struct Refusal : Judgement {
  History before;
  const Bindings& bindings;
  /// Whether it is the first in its conversation.
  bool is_first;
};

/// A timer that fired. A missed deadline is a violation.
struct Alarm {
  /// Of the firing's event.
  Place place;
  std::string_view conversation;
  const Firing& firing;
  History history;
  /// Whether it is the first violation in its conversation.
  bool is_first;
  /// Tells it from an earlier finding that is just like it, or is 0. See Note [Repeats].
  std::uint64_t repeat;
};

/// A conversation that fell silent, or that cannot end where the log does.
struct Ending {
  std::string_view conversation;
  /// Of its latest event.
  Place place;
  bool is_idle;
  /// Empty if it can end.
  std::vector<RunState> unended;
  History history;
  /// Tells it from what an earlier run of gtc may have found at that line number, or is 0.
  std::uint64_t repeat;
  /// Whether it cannot end unless values of `--each` that are no longer remembered have come back.
  bool is_undecided = false;
};

/// A record whose time does not fit its place in the log.
struct Disorder {
  enum class Kind : std::uint8_t {
    /// It is earlier than the event at `other`, in its own conversation.
    backwards,
    /// It is in time for a timer that the log's clock has fired, or for a conversation that this
    /// has made idle.
    overtaken,
    /// It starts a conversation before the time of one at `other`, in an earlier file. That has
    /// been
    /// freed, and may have had the same key.
    overlaps,
    /// It came after later records had been released from sorting.
    late,
    /// It is a stray, and whether a timer has fired depends on it. See Note [The log's clock].
    unconfirmed,
    /// It is the last record of an earlier run, and it is not known how long ago that was.
    downtime,
    /// It is a stray.
    stray,
    /// It is the last record of an earlier run, whose wall clock was ahead of this one's.
    clock_set_back
  };

  /// Whether a verdict may depend on it, so that the run cannot pass.
  bool is_fault() const { return kind < Kind::stray; }

  Kind kind;
  Place place;
  /// How far the time is out.
  Duration amount;
  std::string_view conversation = {};
  Place other = {};
};

struct Totals {
  /// The limits of `skipped_labels`. A longer label is cut, and further labels are not listed.
  static constexpr std::size_t most_labels = 100;
  static constexpr std::size_t longest_label = 100;

  std::uint64_t events = 0;
  std::uint64_t conversations = 0;
  std::uint64_t violations = 0;
  std::uint64_t violating_conversations = 0;
  std::uint64_t incomplete = 0;
  std::uint64_t malformed = 0;
  std::uint64_t skipped = 0;
  std::uint64_t idle = 0;
  /// Events.
  std::uint64_t undecided = 0;
  std::uint64_t doubtful = 0;
  /// Stretches of lost records.
  std::uint64_t gaps = 0;
  /// The Disorders that are faults, and the others.
  std::uint64_t disordered = 0;
  std::uint64_t strays = 0;
  /// How many events of each label `--ignore-unknown` has skipped.
  std::map<std::string, std::uint64_t> skipped_labels;

  std::uint64_t records() const { return events + malformed + skipped; }
  bool operator==(const Totals&) const = default;
};

/// Hears what is found in the same way for every kind of spec.
class RecordReporter {
 public:
  virtual ~RecordReporter() = default;

  virtual void skipped(Place /*place*/) {}
  virtual void malformed(Place place, const std::string& message) = 0;
  virtual void disordered(const Disorder& disorder) = 0;
  /// The records from there to line `last` are lost.
  virtual void missed(Place /*first*/, std::uint64_t /*last*/) {}
};

/// Those who hear of a judge's findings, in the order of their coming.
template <class Member>
class Reporters {
 public:
  void add(Member& member) { members_.push_back(&member); }

  template <class Hear, class... Finding>
  void tell(Hear hear, const Finding&... finding) const {
    for (Member* member : members_) (member->*hear)(finding...);
  }

 private:
  std::vector<Member*> members_;
};

class Reporter : public RecordReporter {
 public:
  /// Called only if the judge is told to report every record.
  virtual void accepted(const Judgement& judgement) = 0;
  virtual void refused(const Refusal& refusal) = 0;
  /// For a timeout, only then or if the judge has a clock of its own.
  virtual void fired(const Alarm& alarm) = 0;
  virtual void ended(const Ending& ending) = 0;
  /// Its key may start another.
  virtual void freed(std::string_view /*conversation*/) {}
};

}  // namespace gtc::monitor
