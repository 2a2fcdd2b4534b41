// What the judge finds, and who hears of it. A finding lasts only for the call that brings it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "monitor/judge/cast.h"
#include "monitor/judge/slices.h"

namespace gtc::monitor {

struct Place {
  std::string_view file;
  std::uint64_t line = 0;
};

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
};

/// A conversation that fell silent, or that cannot end where the log does.
struct Ending {
  std::string_view conversation;
  /// Of its latest event.
  Place place;
  bool is_idle;
  /// Empty if it can end.
  std::vector<Standing> unended;
  History history;
};

struct Totals {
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

  std::uint64_t records() const { return events + malformed + skipped; }
  bool operator==(const Totals&) const = default;
};

/// Hears what is found in the same way for every kind of spec.
class RecordReporter {
 public:
  virtual ~RecordReporter() = default;

  /// Sure to be called only if the judge is told to report every record.
  virtual void skipped(Place /*place*/) {}
  virtual void malformed(Place place, const std::string& message) = 0;
  /// The records from there to line `last` are lost.
  virtual void missed(Place /*first*/, std::uint64_t /*last*/) {}
};

/// Those who hear of a judge's findings, in the order of their coming.
template <class Member>
class Audience {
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
