#include "monitor/judge/judge.h"

#include <algorithm>
#include <utility>

namespace gtc::monitor {
namespace {

using gt::Reason;

const Bindings& bindings_of(const Conversation* conversation) {
  static const Bindings none;
  return conversation != nullptr && conversation->extras ? conversation->extras->bindings : none;
}

History history_of(const Conversation& conversation, std::string_view slice) {
  const Slices* slices = conversation.slices();
  return slices == nullptr ? conversation.history
                           : conversation.history.merged_with(slices->history(slice));
}

/// Among the refusals of an event's readings, the one that tells most is reported.
int weight(Reason reason) {
  constexpr std::array rising{Reason::locked, Reason::condition, Reason::overflow};
  const auto* found = std::ranges::find(rising, reason);
  return found == rising.end() ? -1 : static_cast<int>(found - rising.begin());
}

}  // namespace

Judge::Judge(Checker& checker, Mapping& mapping, JudgeOptions options)
    : checker_(checker),
      clock_(checker),
      options_(std::move(options)),
      interpreter_(checker.compiled().protocol, checker.compiled().alphabet, mapping),
      cast_(checker.compiled().protocol, options_.agents, options_.binds_roles),
      time_reader_(options_.time_format),
      key_slot_(mapping.want("conversation")),
      is_plain_(!clock_.is_needed() && options_.are_plain()) {
  if (!options_.each.empty()) each_slot_ = mapping.want(options_.each, "`--each` names");
  if ((options_.idle || clock_.is_needed()) && !options_.has_own_clock)
    time_slot_ =
        mapping.want("time", clock_.is_needed() ? "the spec's timers need" : "`--idle` needs");
}

void Judge::open(const std::string& file, bool goes_on) {
  if (goes_on && place_.file == file) return;
  place_ = {files_.emplace_back(File{file, position_}).name};
}

Place Judge::place(Position position) const {
  const File& file = *std::prev(std::ranges::lower_bound(files_, position, {}, &File::base));
  return {file.name, position - file.base};
}

void Judge::skip(std::uint64_t line) {
  ++totals_.skipped;
  if (options_.reports_every_record) reporters_.tell(&Reporter::skipped, Place{place_.file, line});
}

void Judge::malformed(std::uint64_t line, const std::string& message) {
  ++totals_.malformed;
  reporters_.tell(&Reporter::malformed, Place{place_.file, line}, message);
}

void Judge::miss(std::uint64_t first, std::uint64_t last) {
  ++totals_.gaps;
  reporters_.tell(&Reporter::missed, Place{place_.file, first}, last);
}

/// A preview has a symbol if its record is a sound event that can be read in just one way.
void Judge::preview(std::span<Record> records) const {
  Observation event;
  for (Record& record : records) {
    if (record.kind != Record::Kind::event) continue;
    const Cell& key = record.cells[key_slot_];
    record.preview = {Conversations::hash(key.text)};
    if (!cast_.is_literal() || !key.is_scalar() || interpreter_.observe(record, event) != nullptr)
      continue;
    const Symbols symbols = interpreter_.symbols(event, event.route);
    if (symbols.size() == 1) record.preview.symbol = symbols.front();
  }
}

void Judge::take(std::span<const Record> records) {
  take_with_prefetch(records, conversations_, [&](const Record& record) { dispatch(record); });
}

void Judge::dispatch(const Record& record) {
  if (record.kind == Record::Kind::skipped) {
    skip(record.line);
  } else if (record.kind == Record::Kind::malformed) {
    malformed(record.line, std::string(record.raw));
  } else {
    position_ += record.line - std::exchange(place_.line, record.line);
    if (!take_plainly(record)) take(record);
  }
}

/// The common case, in which nothing is to be reported. Returns false if it is not that.
bool Judge::take_plainly(const Record& record) {
  const std::optional<SymbolId> symbol = record.preview.symbol;
  if (!is_plain_ || !symbol) return false;
  Conversation* known = conversations_.find(key_of(record));
  if (checker_.has_data()) {
    if (known == nullptr && !checker_.inputs().empty()) return false;
    interpreter_.observe(record, event_);
    interpreter_.read_parts(event_, event_.route, *symbol, parts_);
  }
  if (known == nullptr && checker_.compiled().role) return false;  // it may be between others
  Conversation& conversation = known != nullptr ? *known : start(key_of(record), checker_.start());
  if (conversation.is_lost ||
      checker_.step(conversation.state, *symbol, parts_) != Reason::accepted)
    return false;
  ++totals_.events;
  conversation.latest = position_;
  conversation.history.add({position_, *symbol});
  return true;
}

void Judge::take(const Record& record) {
  const Cell& key = record.cells[key_slot_];
  const Cell slice = each_slot_ ? record.cells[*each_slot_] : Cell();
  const bool is_event = !interpreter_.only_gives_inputs(record);
  const char* fault = is_event ? interpreter_.observe(record, event_) : nullptr;
  if (!key.is_scalar()) fault = "the conversation's key is an array or an object";
  if (!slice.is_scalar()) fault = "the value that `--each` names is an array or an object";
  if (fault != nullptr) {
    malformed(record.line, fault);
    return;
  }
  if (!read_time(record)) return;

  Conversation* known = find(key_of(record));
  if (!is_event && known != nullptr) {
    malformed(record.line, "the record has no label, and its conversation has its inputs already");
    return;
  }
  if (is_event) find_readings(record, known);
  if (!is_event || (readings_.empty() ? options_.ignores_unknown : is_between_others())) {
    pass_over(record, known);
    return;
  }
  if (clock_.is_needed() && !time_) {
    lacks_times_ = true;
    malformed(record.line, "the record has no time, which the spec's timers need");
    return;
  }
  Conversation* conversation = known != nullptr ? known : start(record);
  if (conversation == nullptr) return;
  ++totals_.events;
  note_record(*conversation);
  const Judgement judgement = rule(*conversation, slice.text);
  if (judgement.ruling.reason == Reason::accepted) {
    accept(*conversation, judgement);
  } else {
    refuse(*conversation, judgement);
  }
}

bool Judge::is_between_others() const {
  return llvm::all_of(readings_, [&](const Reading& reading) {
    return checker_.compiled().is_between_others(reading.symbol);
  });
}

/// A record that is not judged may still have the inputs that start its conversation.
void Judge::pass_over(const Record& record, const Conversation* known) {
  if (known == nullptr && interpreter_.gives_inputs(record)) {
    Conversation* started = start(record);
    if (started == nullptr) return;
    note_record(*started);
  }
  skip(record.line);
}

void Judge::note_record(Conversation& conversation) {
  conversation.latest = position_;
  if (options_.idle) {
    Conversation::Extras& extras = conversation.make_extras();
    extras.own_time = std::max(extras.own_time, time_.value_or(Duration::min()));
    extras.log_time = now_.value_or(Duration::min());
    conversations_.make_youngest(conversation);
  }
}

/// A record without a time happens at the latest that was seen, unless timers depend on it.
bool Judge::read_time(const Record& record) {
  time_ = clock_.is_needed() && time_slot_ ? std::nullopt : now_;
  if (!time_slot_ || record.cells[*time_slot_].is_absent()) return true;
  const std::string_view text = record.cells[*time_slot_].text;
  time_ = time_reader_.read(text);
  if (time_) {
    advance(*time_);
  } else {
    lacks_times_ = true;
    malformed(record.line, time_reader_.explain(text));
  }
  return time_.has_value();
}

// Note [Silence]
//
// A log need not be in the order of time: an export often lists one conversation after another. So
// a conversation is idle when the log's latest time has moved on far enough since its last event,
// or when its own next event comes that late. Being behind the others does not make it so.

void Judge::advance(Duration now) {
  if (now_ >= now) return;
  if (!now_ && options_.idle) {  // those that began before any time was known start to age now
    for (Conversation& conversation : conversations_) conversation.extras->log_time = now;
  }
  now_ = now;
  while (Conversation* due = agenda_.first_before(now)) {
    pass_time(*due, now);
    settle(*due);
  }
  if (!options_.idle) return;
  while (Conversation* oldest = conversations_.oldest()) {
    const Duration silence = now - oldest->extras->log_time;
    if (silence <= *options_.idle) break;
    drop_idle(*oldest, oldest->extras->own_time + silence);
  }
}

Conversation* Judge::find(Conversations::Key key) {
  Conversation* found = conversations_.find(key);
  if (found == nullptr || !time_) return found;
  if (options_.idle && found->extras->own_time != Duration::min() &&
      *time_ > found->extras->own_time + *options_.idle) {
    drop_idle(*found, *time_);
    return nullptr;
  }
  if (!clock_.is_needed()) return found;
  pass_time(*found, *time_);
  return settle(*found);
}

void Judge::pass_time(Conversation& conversation, Duration until) {
  if (!clock_.is_needed() || conversation.is_lost) return;
  const auto on_firing = [&](const Firing& firing) { hear(conversation, firing); };
  if (Slices* slices = conversation.slices()) {
    slices->advance(until, conversation.latest, on_firing);
  } else {
    clock_.advance(conversation.extras->timers, conversation.state, until, conversation.latest,
                   on_firing);
  }
}

void Judge::hear(Conversation& conversation, const Firing& firing) {
  const bool is_fault = firing.reason != Reason::accepted;
  if (!is_fault && firing.standing.slice.empty()) conversation.history.add(firing.event);
  if (!is_fault && !options_.reports_every_record && !options_.has_own_clock) return;
  reporters_.tell(&Reporter::fired, Alarm{place(firing.event.position()), conversation.key(),
                                          firing, history_of(conversation, firing.standing.slice),
                                          is_fault && count_fault(conversation, firing.reason)});
}

Conversation* Judge::settle(Conversation& conversation) {
  Slices* slices = conversation.slices();
  if (options_.reuses_keys && !conversation.is_lost &&
      (slices != nullptr ? slices->is_finished() : checker_.is_finished(conversation.state))) {
    const auto on_firing = [&](const Firing& firing) { hear(conversation, firing); };
    if (slices != nullptr) {
      slices->expire(on_firing);
    } else if (clock_.is_needed()) {
      clock_.expire(conversation.extras->timers, conversation.state, on_firing);
    }
    erase(conversation);
    return nullptr;
  }
  if (!options_.has_own_clock || !clock_.is_needed()) return &conversation;
  Conversation::Extras& extras = *conversation.extras;
  const std::optional<Duration> due =
      slices != nullptr ? slices->next_due() : clock_.next_due(extras.timers, conversation.state);
  agenda_.schedule(conversation, extras.ticket, conversation.is_lost ? std::nullopt : due);
  return &conversation;
}

void Judge::drop_idle(Conversation& conversation, Duration until) {
  pass_time(conversation, until);
  if (clock_.is_needed() && settle(conversation) == nullptr) return;
  end(conversation, /*is_idle=*/true);
  erase(conversation);
}

void Judge::erase(Conversation& conversation) {
  if (conversation.extras)
    agenda_.schedule(conversation, conversation.extras->ticket, std::nullopt);
  reporters_.tell(&Reporter::freed, conversation.key());
  conversations_.erase(conversation);
}

/// Null if the record does not give the inputs that it takes, and so is malformed.
Conversation* Judge::start(const Record& record) {
  if (checker_.inputs().empty()) return &start(key_of(record), checker_.start());
  try {
    return &start(key_of(record), checker_.start_with(interpreter_.read_inputs(record)));
  } catch (const Failure& failure) {
    lacks_inputs_ = true;
    malformed(record.line, failure.what());
    return nullptr;
  }
}

Conversation& Judge::start(Conversations::Key key, const State& state) {
  ++totals_.conversations;
  has_seen_key_ = has_seen_key_ || !key.text.empty();
  Conversation& conversation = conversations_.add(key);
  conversation.state = state;
  const Duration now = time_.value_or(Duration());
  if (each_slot_) {
    conversation.make_extras().slices =
        std::make_unique<Slices>(checker_, clock_, state, options_.reuses_keys, now);
  } else if (clock_.is_needed()) {
    conversation.make_extras().timers = clock_.start(now);
  }
  return conversation;
}

void Judge::find_readings(const Record& record, const Conversation* conversation) {
  readings_.clear();
  const auto add_one = [&](SymbolId symbol, const Route& roles, const Bindings* grown) {
    readings_.push_back({symbol, grown});
    interpreter_.read_parts(event_, roles, symbol, readings_.back().parts);
  };
  if (record.preview.symbol) {
    add_one(*record.preview.symbol, event_.route, nullptr);
    return;
  }
  const auto add = [&](const Route& roles, const Bindings* grown) {
    for (const SymbolId symbol : interpreter_.symbols(event_, roles)) add_one(symbol, roles, grown);
  };
  if (cast_.is_literal()) {
    add(event_.route, nullptr);
    return;
  }
  const Bindings& bound = bindings_of(conversation);
  castings_ = cast_.castings(event_, bound);
  for (const Bindings& grown : castings_) add(cast_.roles(event_.route, grown), &grown);
  add(cast_.roles(event_.route, bound), nullptr);
}

/// Takes the first reading that is allowed.
Judgement Judge::rule(Conversation& conversation, std::string_view slice) {
  Slices* slices = conversation.slices();
  Judgement judgement{place_,
                      conversation.key(),
                      event_,
                      std::nullopt,
                      {conversation.is_lost ? Reason::overflow : Reason::unknown, {nullptr}}};
  if (conversation.is_lost) readings_.clear();
  for (const auto& [symbol, grown, parts] : readings_) {
    Ruling ruling =
        slices != nullptr
            ? slices->step(slice, {position_, symbol}, parts,
                           [&](const Firing& firing) { hear(conversation, firing); })
            : Ruling{checker_.step(conversation.state, symbol, parts), {conversation.state}};
    const bool is_accepted = ruling.reason == Reason::accepted;
    if (is_accepted || !judgement.symbol ||
        weight(ruling.reason) > weight(judgement.ruling.reason)) {
      judgement.symbol = symbol;
      judgement.parts = parts;
      judgement.ruling = std::move(ruling);
    }
    if (!is_accepted) continue;
    if (slice.empty()) conversation.history.add({position_, symbol});
    if (clock_.is_needed() && slices == nullptr)
      clock_.note(conversation.extras->timers, conversation.state, {position_, symbol});
    if (grown != nullptr) conversation.make_extras().bindings = *grown;
    break;
  }
  if (!judgement.symbol)
    judgement.ruling.standing =
        slices != nullptr ? slices->standing(slice) : Standing{conversation.state};
  return judgement;
}

void Judge::accept(Conversation& conversation, const Judgement& judgement) {
  if (options_.reports_every_record) reporters_.tell(&Reporter::accepted, judgement);
  if (options_.reuses_keys || options_.has_own_clock) settle(conversation);
}

/// Returns whether it is the first of its kind in the conversation.
bool Judge::count_fault(Conversation& conversation, Reason reason) {
  const bool is_undecided = reason == Reason::overflow;
  const bool is_first =
      !std::exchange(is_undecided ? conversation.is_lost : conversation.has_violated, true);
  ++(is_undecided ? totals_.undecided : totals_.violations);
  if (is_first && !is_undecided) ++totals_.violating_conversations;
  return is_first;
}

void Judge::refuse(Conversation& conversation, const Judgement& judgement) {
  const bool is_first = count_fault(conversation, judgement.ruling.reason);
  reporters_.tell(&Reporter::refused,
                  Refusal{judgement, history_of(conversation, judgement.ruling.standing.slice),
                          bindings_of(&conversation), is_first});
}

void Judge::end(const Conversation& conversation, bool is_idle) {
  std::vector<Standing> unended;
  if (const Slices* slices = conversation.slices()) {
    unended = slices->unended();
  } else if (!conversation.state->can_end) {
    unended = {{conversation.state}};
  }
  if (conversation.is_lost) unended.clear();
  if (unended.empty() && !is_idle) return;
  totals_.idle += is_idle ? 1U : 0U;
  totals_.incomplete += unended.empty() ? 0U : 1U;
  const History history = history_of(conversation, unended.empty() ? "" : unended.front().slice);
  reporters_.tell(&Reporter::ended, Ending{conversation.key(), place(conversation.latest), is_idle,
                                           std::move(unended), history});
}

void Judge::finish() {
  for (Conversation& conversation : conversations_) {
    if (now_) pass_time(conversation, *now_);
    end(conversation, /*is_idle=*/false);
  }
}

}  // namespace gtc::monitor
