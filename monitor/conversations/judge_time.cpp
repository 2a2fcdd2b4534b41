// The part of Judge that fires timers, finds idle conversations, and notices time running
// backwards.
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "monitor/conversations/judge.h"

namespace gtc::monitor {

// Note [Silence]
//
// A log need not be in the order of time: an export often lists one conversation after another. So
// a conversation that is behind the log's clock stays as far behind it. Its own time passes when
// its next event comes, or when the log's clock moves on, and by as much.
//
// In a file, a timer waits for the conversation's next event or for the end of the log, which is
// right in whatever order the conversations are listed. A live log may have no end, so there the
// log's clock fires it. With `--idle` it does so too, once the conversation has been silent that
// long. A conversation is idle only when no timer is pending, and its silence counts from its last
// event or timer.
//
// The agenda has each conversation at the time when the log's clock next has to look at it, or
// earlier. An event usually moves that time on, and then leaves the agenda as it is.

void Judge::set_up_time(Mapping& mapping) {
  Duration longest = options_.idle.value_or(Duration());
  jitter_ = std::chrono::seconds(1);
  for (const Timer& timer : dfa_.compiled().protocol.timers) {
    longest = std::max(longest, timer.duration);
    jitter_ = std::min(jitter_, timer.duration / 10);
  }
  const TimeOptions& time = options_.time;
  if (time.has_own_clock || time.order == Order::time) jitter_ = {};
  fires_promptly_ = clock_.is_needed() && (time.has_own_clock || time.is_live);
  const char* for_idle = options_.idle ? "`--idle` needs" : "";
  want_time(mapping, clock_.is_needed() ? "the spec's timers need" : for_idle, longest);
}

/// A record that states no time happens at the latest that was seen, unless timers depend on it.
std::optional<Duration> Judge::record_time() const {
  if (time_) return time_;
  return options_.time.has_own_clock || !clock_.is_needed() ? log_clock_.likely() : std::nullopt;
}

Conversation* Judge::find(Conversations::Key key) {
  Conversation* found = conversations_.find(key);
  const std::optional<Duration> time = record_time();
  if (!time || !follows_time()) return found;
  if (found == nullptr) {
    if (time_) check_order_of_new(key);
    return nullptr;
  }
  // An event that is out of order is judged at the conversation's time, which does not go back. But
  // if that time is a stray's, no timer could fire again, so the conversation goes back after all.
  if (const Conversation::Times& times = found->extras->times;
      time_ && !check_order(times, key.text, clock_.is_needed()) &&
      log_clock_.is_stray(*times.stated))
    set_back(*found, *time_);
  if (clock_.is_needed()) {
    fire_timers(*found, *time);
    if (free_if_finished(*found)) return nullptr;
  }
  const std::optional<Duration> own = found->extras->times.own;
  if (!options_.idle || !own || *time - *own <= *options_.idle || next_due(*found)) return found;
  drop_idle(*found);
  return nullptr;
}

/// Reports the record in hand if it is too early for a conversation that has these times. Returns
/// false if time runs backwards there. `may_time_out` says that a timer or `--idle` can have moved
/// the conversation's own time past that of its records. Otherwise only a record without a time can
/// have done so, which proves nothing about the order.
bool Judge::check_order(const Conversation::Times& times, std::string_view key, bool may_time_out) {
  const Order order = options_.time.order;
  if (!times.stated) return true;
  if (*time_ < *times.stated - jitter_) {
    if (order == Order::checked)
      report(
          {Disorder::Kind::backwards, place_, *times.stated - *time_, key, place(times.stated_at)});
    return false;
  }
  if (order != Order::time && times.own > times.stated && time_ <= times.own && may_time_out)
    report({Disorder::Kind::overtaken, place_, *times.own - *time_, key});
  return true;
}

/// The key may be that of a conversation that has been freed. If that is too long ago to tell, it
/// is still suspect that a later file goes back in time, as rotated files do.
void Judge::check_order_of_new(Conversations::Key key) {
  if (const std::optional<Conversation::Times> times = freed_keys_.take(key.hash)) {
    check_order(*times, key.text, /*may_time_out=*/true);
    return;
  }
  const Conversation::Times& freed = freed_keys_.displaced();
  if (options_.time.order == Order::checked && freed.stated && *time_ < *freed.stated - jitter_ &&
      freed.stated_at <= files_.position(0)) {
    report({Disorder::Kind::overlaps, place_, *freed.stated - *time_, {}, place(freed.stated_at)});
    freed_keys_.forget_displaced();
  }
}

/// Its pending timers keep the time that they have left.
void Judge::set_back(Conversation& conversation, Duration time) {
  if (Slices* slices = conversation.slices()) {
    slices->set_back(time);
  } else if (clock_.is_needed()) {
    conversation.extras->timers.set_back(time);
  }
  conversation.extras->times = {time, time, time, position_};
}

void Judge::note_record(Conversation& conversation) {
  conversation.latest = position_;
  // Without these options, the count of a conversation's events tells its endings apart.
  if (options_.reuses_keys || options_.idle || each_slot_) {
    const std::uint64_t number = repeats_.may_repeat_line(place_.line) ? totals_.records() : 0;
    if (number != 0 || conversation.extras) conversation.make_extras().record_number = number;
  }
  if (!follows_time()) return;
  Conversation::Times& times = conversation.make_extras().times;
  times.own = std::max(times.own, record_time());
  // The log's clock may jump to its peak with the next record, and that jump must not count as this
  // conversation's silence.
  const auto log = options_.time.order == Order::time ? now_ : log_clock_.peak();
  if (times.own) times.log = std::max(*times.own, log.value_or(*times.own));
  if (time_ && time_ >= times.stated) {
    times.stated = time_;
    times.stated_at = position_;
  }
}

std::optional<Duration> Judge::next_due(const Conversation& conversation) const {
  if (!clock_.is_needed() || conversation.is_lost) return std::nullopt;
  const Slices* slices = conversation.slices();
  return slices != nullptr ? slices->next_due()
                           : clock_.next_due(conversation.extras->timers, conversation.state);
}

/// The time on the log's clock after which a timer of the conversation fires, or it is idle.
std::optional<Duration> Judge::wake_time(const Conversation& conversation) const {
  const Conversation::Times& times = conversation.extras->times;
  if (!times.own) return std::nullopt;
  const std::optional<Duration> silent =
      options_.idle ? std::optional(times.log + *options_.idle) : std::nullopt;
  const std::optional<Duration> due = next_due(conversation);
  if (!due) return silent;
  const Duration passed = *due + times.lag() + jitter_;
  if (fires_promptly_) return passed;
  return silent ? std::optional(std::max(passed, *silent)) : std::nullopt;
}

void Judge::schedule(Conversation& conversation) {
  if (!options_.idle && !fires_promptly_) return;
  TimerHandle& ticket = conversation.extras->ticket;
  // With `--idle` alone nothing is to be done before the silence is over, whatever the timers are.
  if (!fires_promptly_ && ticket != TimerHandle() &&
      ticket.first <= conversation.extras->times.log + *options_.idle)
    return;
  const std::optional<Duration> time = wake_time(conversation);
  if (time && (ticket == TimerHandle() || *time < ticket.first))
    agenda_.schedule(conversation, ticket, time);
}

void Judge::pass_time(Duration now) {
  if (!std::exchange(now_, now) && options_.idle) {
    // Those that began before any time was known start to age now.
    for (Conversation& conversation : conversations_) {
      Conversation::Times& times = conversation.extras->times;
      if (!times.own) times = {now, now};
      schedule(conversation);
    }
  }
  while (Conversation* conversation = agenda_.first_before(now)) wake(*conversation);
}

/// Does one thing for the first conversation in the agenda, so that findings come in order of time.
void Judge::wake(Conversation& conversation) {
  Conversation::Extras& extras = *conversation.extras;
  if (const std::optional<Duration> time = wake_time(conversation); time != extras.ticket.first) {
    agenda_.schedule(conversation, extras.ticket, time);
  } else if (const std::optional<Duration> due = next_due(conversation)) {
    // The conversation goes no further than the timer, as its next event may be on its way. So the
    // finding is also the same however far the clock has jumped.
    fire_timers(conversation, *due + Duration(1));
    if (!free_if_finished(conversation)) schedule(conversation);
  } else {
    drop_idle(conversation);
  }
}

/// Fires the timers that are due before `until`.
void Judge::fire_timers(Conversation& conversation, Duration until) {
  if (!clock_.is_needed() || conversation.is_lost) return;
  Conversation::Times& times = conversation.extras->times;
  const auto on_firing = [&](const Firing& firing) {
    if (firing.waited && times.own && firing.due > *times.own) {
      times.log += firing.due - *times.own;
      times.own = firing.due;
    }
    hear(conversation, firing);
  };
  if (Slices* slices = conversation.slices()) {
    slices->advance(until, conversation.latest, on_firing);
  } else {
    clock_.advance(conversation.extras->timers, conversation.state, until, conversation.latest,
                   on_firing);
  }
}

void Judge::drop_idle(Conversation& conversation) {
  // An event up to the end of its silence would have kept it alive. Its time moves on to there, so
  // that `check_order_of_new` reports such an event if it still comes.
  if (options_.time.order == Order::checked) *conversation.extras->times.own += *options_.idle;
  end(conversation, /*is_idle=*/true);
  erase(conversation);
}

bool Judge::has_pending_timer() {
  return llvm::any_of(conversations_,
                      [&](const Conversation& each) { return next_due(each).has_value(); });
}

/// Brings every conversation to the log's latest time. The verdict then rests on a stray if another
/// conversation's timer is due before it, or if it has put its own conversation's timer far off.
void Judge::end_all() {
  const std::optional<Duration> latest = log_clock_.latest();
  const std::optional<LogClock::Stray>& stray = log_clock_.furthest_stray();
  const bool timers_matter =
      options_.requires_end || llvm::any_of(dfa_.compiled().protocol.timers,
                                            [](const Timer& each) { return !each.timeout; });
  std::optional<Disorder> doubt;
  for (Conversation& conversation : conversations_) {
    if (latest) fire_timers(conversation, *latest);
    const auto due = stray && timers_matter && !doubt ? next_due(conversation) : std::nullopt;
    if (due && *due < stray->time) {
      doubt = {Disorder::Kind::unconfirmed, place(stray->position), stray->time - *latest};
    } else if (due && conversation.extras->times.stated > *latest + LogClock::far) {
      const Conversation::Times& times = conversation.extras->times;
      doubt = {Disorder::Kind::unconfirmed, place(times.stated_at), *times.stated - *latest};
    }
    end(conversation, /*is_idle=*/false);
  }
  if (doubt) report(*doubt);
}

}  // namespace gtc::monitor
