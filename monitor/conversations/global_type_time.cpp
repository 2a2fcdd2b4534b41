// The part of GlobalTypeSemantics that fires timers and ends conversations. See Note [Silence].
#include <llvm/ADT/STLExtras.h>

#include "compiler/model/structure.h"
#include "monitor/conversations/global_type.h"

namespace gtc::monitor {
namespace {

Conversation& owner_of(const Lifetime& lifetime) {
  return *static_cast<const Conversation::Extras&>(lifetime).owner;
}

}  // namespace

Semantics::TimerSummary GlobalTypeSemantics::timers() const {
  TimerSummary summary{clock_.is_needed()};
  summary.reads_now = reads_now(dfa_.program().protocol());
  // A computed duration counts as one second. That keeps the tolerance for records out of order
  // small, and does not widen the margin for stray times.
  for (const Timer& timer : dfa_.program().protocol().timers)
    summary.durations.push_back(timer.computed_duration ? std::chrono::seconds(1) : timer.duration);
  return summary;
}

void GlobalTypeSemantics::for_each_lifetime(llvm::function_ref<void(Lifetime&)> visit) {
  for (Conversation& conversation : conversations_) {
    if (conversation.extras != nullptr) visit(*conversation.extras);
  }
}

/// The conversation of the current record, brought to that record's time. Null if there is none, or
/// if it has ended by then.
Conversation* GlobalTypeSemantics::find(Conversations::Key key) {
  Conversation* found = conversations_.find(key);
  if (!lifetimes_.are_needed()) return found;
  const std::optional<Duration> time = loop_.clock().event_time();
  if (!time) return found;
  if (found == nullptr) {
    lifetimes_.check_order_of_new(key.text, key.hash, place_.line);
    return nullptr;
  }
  Conversation::Extras& extras = *found->extras;
  if (lifetimes_.check_order(extras, key.text, place_.line)) {
    // The pending timers keep the time that they have left.
    if (extras.slices) {
      extras.slices->set_back(*time);
    } else if (clock_.is_needed()) {
      extras.timers.set_back(*time);
    }
  }
  if (clock_.is_needed()) {
    while (const std::optional<Duration> due = options_.silence ? next_due(extras) : std::nullopt) {
      if (*due >= *time) break;
      lifetimes_.note_silence_until(extras, *due);
      fire_timers(*found, *due + Duration(1));
    }
    fire_timers(*found, *time);
    if (free_if_finished(*found)) return nullptr;
  }
  lifetimes_.note_silence_until(extras, *time);
  if (!lifetimes_.is_idle(extras)) return found;
  end_idle(extras);
  return nullptr;
}

std::optional<Duration> GlobalTypeSemantics::next_due(const Lifetime& lifetime) const {
  const Conversation& conversation = owner_of(lifetime);
  if (!clock_.is_needed() || conversation.is_lost) return std::nullopt;
  const Slices* slices = conversation.slices();
  return slices != nullptr ? slices->next_due()
                           : clock_.next_due(conversation.extras->timers, conversation.state);
}

void GlobalTypeSemantics::wake(Lifetime& lifetime, Duration until) {
  Conversation& conversation = owner_of(lifetime);
  fire_timers(conversation, until);
  if (!free_if_finished(conversation)) schedule(conversation);
}

/// Fires the timers that are due before `until`.
void GlobalTypeSemantics::fire_timers(Conversation& conversation, Duration until) {
  if (!clock_.is_needed() || conversation.is_lost) return;
  Lifetime::Times& times = conversation.extras->times;
  const auto on_firing = [&](const Firing& firing) {
    if (firing.waited && times.active && firing.due > *times.active) {
      times.log += firing.due - *times.active;
      times.active = firing.due;
    }
    on_fired(conversation, firing);
  };
  if (Slices* slices = conversation.slices()) {
    slices->advance(until, conversation.latest, on_firing);
  } else {
    clock_.advance(conversation.extras->timers, conversation.state, until, conversation.latest,
                   on_firing);
  }
}

void GlobalTypeSemantics::report_silent(const Lifetime& lifetime) {
  const Conversation& conversation = owner_of(lifetime);
  const Slices* slices = conversation.slices();
  if (slices != nullptr ? slices->is_finished() : dfa_.is_finished(conversation.state)) return;
  findings_.report_silent(conversation);
}

void GlobalTypeSemantics::end_idle(Lifetime& lifetime) {
  findings_.report_ending(owner_of(lifetime), /*is_idle=*/true);
  erase(owner_of(lifetime), /*is_idle=*/true);
}

void GlobalTypeSemantics::check_empty(const Record& record) {
  const std::string_view text = record.cells[key_slot_].text;
  const Conversations::Key key{text, Conversations::hash(text)};
  if (!dfa_.program().inputs().empty() || conversations_.find(key) != nullptr) return;
  ++totals_.conversations;
  Conversation& conversation = conversations_.add(key);
  conversation.state = start_;
  conversation.latest = files_.position(record.line);
  findings_.report_ending(conversation, /*is_idle=*/false);
  conversations_.erase(conversation);
}

/// Brings every conversation to the log's latest time. The verdict then rests on a stray if another
/// conversation's timer is due before it, or if it has put its own conversation's timer far off.
void GlobalTypeSemantics::end_all() {
  const std::optional<Duration> latest = loop_.clock().log().latest();
  const std::optional<LogClock::Stray>& stray = loop_.clock().log().furthest_stray();
  const auto is_deadline = [](const Timer& each) { return !each.timeout; };
  const bool stray_matters =
      stray && clock_.is_needed() &&
      (options_.requires_end || llvm::any_of(dfa_.program().protocol().timers, is_deadline));
  std::optional<Disorder> doubt;
  for (Conversation& conversation : conversations_) {
    if (latest) fire_timers(conversation, *latest);
    const auto due = stray_matters && !doubt ? next_due(*conversation.extras) : std::nullopt;
    if (due && *due < stray->time) {
      doubt = {Disorder::Kind::unconfirmed, files_.place(stray->position), stray->time - *latest};
    } else if (due && conversation.extras->times.stated.time > *latest + LogClock::far) {
      const auto& [time, position] = conversation.extras->times.stated;
      doubt = {Disorder::Kind::unconfirmed, files_.place(position), *time - *latest};
    }
    findings_.report_ending(conversation, /*is_idle=*/false);
    if (conversation.has_repairs) repairs_.finish(conversation);
  }
  if (doubt) loop_.report(*doubt);
}

}  // namespace gtc::monitor
