// The short way for the usual event, which only moves its conversation on.
#pragma once

#include "monitor/conversations/conversations.h"
#include "monitor/engine/classifier.h"

namespace gtc::monitor {

/// Takes the *plain* events: those that are accepted, come in the order of time, and find no timer
/// due. Nothing is reported of them, and they change nothing but their conversation. The caller
/// must not use it with slices, or if conversations are freed or woken between their events.
class Acceptor {
 public:
  Acceptor(LazyDfa& dfa, const EventClassifier& classifier, bool starts_anywhere)
      : dfa_(dfa),
        classifier_(classifier),
        clock_(dfa, starts_anywhere),
        reads_parts_(dfa.program().protocol().expressions.part_count() > 0) {}

  /// Takes the event if it is plain, and otherwise returns false and leaves it to be judged in
  /// full. The record's preview must have its symbol, and its time if the spec needs a clock.
  bool take(Conversation& conversation, const Record& record, LogLine position) {
    if (conversation.is_lost || conversation.has_repairs) return false;
    const SymbolId symbol = *record.preview.symbol;
    if (reads_parts_) classifier_.read_parts(record, symbol, event_, parts_);
    if (!(clock_.is_needed()
              ? step_in_time(conversation, symbol, record.preview.time->time, position)
              : step(conversation, symbol, {}, position)))
      return false;
    conversation.latest = position;
    conversation.history.add({position, name_});
    return true;
  }

  /// The name and the values of the event that was last taken.
  NameId name() const { return name_; }
  Parts parts() const { return parts_; }

 private:
  bool step(Conversation& conversation, SymbolId symbol, Duration time, LogLine position) {
    dfa_.program().stamp(parts_, time, position);
    if (dfa_.step(conversation.state, symbol, parts_) != gt::Reason::accepted) return false;
    name_ = dfa_.accepted_name(symbol);
    return true;
  }

  bool step_in_time(Conversation& conversation, SymbolId symbol, Duration time, LogLine position) {
    Lifetime::Times& times = conversation.extras->times;
    Timers& timers = conversation.extras->timers;
    const bool is_in_order =
        time > times.active || (time == times.active && time == times.stated.time);
    if (!is_in_order || time.count() < timers.now || timers.now == gt::detail::no_time ||
        clock_.has_due(timers, conversation.state, time) ||
        !step(conversation, symbol, time, position))
      return false;
    timers.now = time.count();
    clock_.note(timers, conversation.state, dfa_.accepted(position, symbol), parts_);
    times = {time, time, {time, position}};
    return true;
  }

  LazyDfa& dfa_;
  const EventClassifier& classifier_;
  Clock clock_;
  bool reads_parts_;
  Observation event_;
  Values parts_;
  NameId name_{};
};

}  // namespace gtc::monitor
