#include "monitor/conversations/judge.h"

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

Judge::Judge(LazyDfa& dfa, Mapping& mapping, JudgeOptions options)
    : LogJudge(options.time),
      dfa_(dfa),
      clock_(dfa),
      options_(std::move(options)),
      interpreter_(dfa.compiled().protocol, dfa.compiled().alphabet, mapping),
      cast_(dfa.compiled().protocol, options_.agents, options_.binds_roles),
      unknown_events_(dfa.compiled().protocol, interpreter_, cast_),
      key_slot_(mapping.want("conversation")),
      needs_key_(mapping.requires_value("conversation")),
      is_plain_(!clock_.is_needed() && options_.are_plain()) {
  if (!options_.each.empty()) each_slot_ = mapping.want(options_.each, "`--each` names");
  if (options_.ignores_unknown) mapping.ignore_other_labels();
  set_up_time(mapping);
}

/// A preview has a symbol if its record is a sound event that can be read in just one way.
void Judge::preview(std::span<Record> records) const {
  Observation event;
  for (Record& record : records) {
    if (record.kind != Record::Kind::event) continue;
    const Cell& key = record.cells[key_slot_];
    record.preview = {Conversations::hash(key.text)};
    if (!cast_.is_literal() || !key.is_scalar() || (needs_key_ && key.text.empty()) ||
        interpreter_.observe(record, event) != nullptr)
      continue;
    const Symbols symbols = interpreter_.symbols(event, event.route);
    if (symbols.size() == 1) record.preview.symbol = symbols.front();
  }
}

void Judge::judge(std::span<const Record> records) {
  if (records.empty()) return;
  place_.file = files_.name();
  take_with_prefetch(records, conversations_, [&](const Record& record) {
    if (record.kind != Record::Kind::event) {
      take_non_event(record);
      return;
    }
    place_.line = record.line;
    position_ = files_.position(record.line);
    if (!take_plainly(record)) take_event(record);
  });
}

/// The common case, in which nothing is to be reported. Returns false if it is not that.
bool Judge::take_plainly(const Record& record) {
  const std::optional<SymbolId> symbol = record.preview.symbol;
  if (!is_plain_ || !symbol) return false;
  Conversation* known = conversations_.find(key_of(record));
  if (dfa_.has_data()) {
    if (known == nullptr && !dfa_.inputs().empty()) return false;
    interpreter_.observe(record, event_);
    interpreter_.read_parts(event_, event_.route, *symbol, parts_);
  }
  if (known == nullptr && dfa_.compiled().role) return false;  // it may be between others
  Conversation& conversation = known != nullptr ? *known : start(key_of(record), dfa_.start());
  if (conversation.is_lost || dfa_.step(conversation.state, *symbol, parts_) != Reason::accepted)
    return false;
  ++totals_.events;
  conversation.latest = position_;
  conversation.history.add({position_, dfa_.taken_name(*symbol)});
  return true;
}

/// Sets `event_`, unless the record only gives inputs. Returns what makes it malformed, or null.
const char* Judge::fault_of(const Record& record) {
  if (each_slot_ && !record.cells[*each_slot_].is_scalar())
    return "the value that `--each` names is an array or an object";
  if (!record.cells[key_slot_].is_scalar())
    return "the conversation's key is an array or an object";
  return interpreter_.only_gives_inputs(record) ? nullptr : interpreter_.observe(record, event_);
}

void Judge::take_event(const Record& record) {
  if (const char* fault = fault_of(record)) {
    malformed(record.line, fault);
    return;
  }
  const bool skips = is_skipped(record);
  if (!read_time(record, skips)) return;
  if (skips) {
    skip_event(record);
    return;
  }
  if (needs_key_ && key_of(record).text.empty()) {
    refuse_for_no_key(record);
    return;
  }

  Conversation* known = find(key_of(record));
  const bool is_event = !interpreter_.only_gives_inputs(record);
  if (!is_event && known != nullptr) {
    malformed(record.line, "the record has no label, and its conversation has its inputs already");
    return;
  }
  if (is_event) find_readings(record, known);
  if (!is_event || is_skipped_in(known)) {
    pass_over(record, known);
    return;
  }
  if (clock_.is_needed() && !record_time()) {
    refuse_for_no_time(record);
    return;
  }
  if (const std::optional<std::string> fault = mistyped_for_timer(known)) {
    malformed(record.line, *fault);
    return;
  }
  Conversation* conversation = known != nullptr ? known : start(record);
  if (conversation == nullptr) return;
  ++totals_.events;
  note_record(*conversation);
  const std::string_view slice = each_slot_ ? record.cells[*each_slot_].text : "";
  has_seen_slice_ = has_seen_slice_ || !slice.empty();
  const Judgement judgement = rule(*conversation, slice);
  if (judgement.ruling.reason != Reason::accepted) {
    refuse(*conversation, judgement);
  } else {
    if (options_.reports_every_record) reporters_.tell(&Reporter::accepted, judgement);
    if (free_if_finished(*conversation)) return;
  }
  schedule(*conversation);
}

/// Such a record moves the log's clock, but has nothing to do with the conversation that it names.
bool Judge::is_skipped(const Record& record) {
  const bool may_be_unknown = options_.ignores_unknown && !record.preview.symbol;
  if ((!may_be_unknown && !dfa_.compiled().role) || interpreter_.gives_inputs(record) ||
      fault_of(record) != nullptr)
    return false;
  // Where each conversation binds its own roles, only the label can tell.
  if (options_.binds_roles && unknown_events_.knows(event_.label)) return false;
  find_readings(record, nullptr);
  return is_skipped_in(nullptr);
}

/// Whether the readings are those of a foreign event, or of one between other roles.
bool Judge::is_skipped_in(const Conversation* conversation) const {
  if (readings_.empty()) {
    return options_.ignores_unknown &&
           unknown_events_.is_foreign(event_, bindings_of(conversation));
  }
  return llvm::all_of(readings_, [&](const Reading& reading) {
    return dfa_.compiled().is_between_others(reading.symbol);
  });
}

void Judge::skip_event(const Record& record) {
  const bool is_unknown = !interpreter_.only_gives_inputs(record) && readings_.empty();
  skip(record.line, is_unknown ? event_.label : "");
}

/// A record that is not judged may still have the inputs that start its conversation.
void Judge::pass_over(const Record& record, const Conversation* known) {
  if (known == nullptr && interpreter_.gives_inputs(record)) {
    Conversation* started = start(record);
    if (started == nullptr) return;
    note_record(*started);
    schedule(*started);
  }
  skip_event(record);
}

/// See Note [Repeats].
std::uint64_t Judge::count_repeat(const Conversation& conversation, const Firing& firing) {
  Digest key = digest(digest(conversation.key()), digest(firing.standing.slice));
  key = digest(key, digest(index(firing.timer), static_cast<std::uint64_t>(firing.due.count())));
  key = digest(key, place(firing.event.position()).line);
  const std::uint64_t count = repeats_.count(key, firing.due);
  // A deadline that is inherited, or missed at once, can come again after any number of others.
  const Slices* slices = conversation.slices();
  const bool may_recur = options_.reuses_keys && firing.reason == Reason::deadline &&
                         (!firing.waited || (slices != nullptr && slices->is_inherited(firing)));
  return may_recur && repeats_.may_have_dropped(firing.due)
             ? digest(count, place(conversation.latest).line)
             : count;
}

void Judge::hear(Conversation& conversation, const Firing& firing) {
  const bool is_fault = firing.reason != Reason::accepted;
  if (!is_fault && firing.standing.slice.empty()) conversation.history.add(firing.event);
  if (!is_fault && !options_.reports_every_record && !options_.time.has_own_clock) return;
  reporters_.tell(&Reporter::fired, Alarm{place(firing.event.position()), conversation.key(),
                                          firing, history_of(conversation, firing.standing.slice),
                                          is_fault && count_fault(conversation, firing.reason),
                                          count_repeat(conversation, firing)});
}

bool Judge::free_if_finished(Conversation& conversation) {
  if (!options_.reuses_keys || conversation.is_lost) return false;
  Slices* slices = conversation.slices();
  if (!(slices != nullptr ? slices->is_finished() : dfa_.is_finished(conversation.state)))
    return false;
  const auto on_firing = [&](const Firing& firing) { hear(conversation, firing); };
  if (slices != nullptr) {
    slices->expire(on_firing);
  } else if (clock_.is_needed()) {
    clock_.expire(conversation.extras->timers, conversation.state, on_firing);
  }
  erase(conversation);
  return true;
}

void Judge::erase(Conversation& conversation) {
  if (Conversation::Extras* extras = conversation.extras.get()) {
    agenda_.schedule(conversation, extras->ticket, std::nullopt);
    if (extras->times.stated)
      freed_keys_.add(Conversations::hash(conversation.key()), extras->times);
  }
  reporters_.tell(&Reporter::freed, conversation.key());
  conversations_.erase(conversation);
}

/// Null if the record does not give the inputs that it takes, and so is malformed.
Conversation* Judge::start(const Record& record) {
  if (dfa_.inputs().empty()) return &start(key_of(record), dfa_.start());
  try {
    return &start(key_of(record), dfa_.start_with(interpreter_.read_inputs(record)));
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
  const Duration now = record_time().value_or(Duration());
  if (each_slot_) {
    conversation.make_extras().slices =
        std::make_unique<Slices>(dfa_, clock_, state, options_.reuses_keys, now);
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

/// Why the timers cannot judge the event in hand, if that is so in each of its readings.
std::optional<std::string> Judge::mistyped_for_timer(const Conversation* conversation) const {
  std::optional<std::string> fault;
  if (!clock_.is_needed()) return fault;
  for (const Reading& reading : readings_) {
    const Bindings& bound =
        reading.bindings != nullptr ? *reading.bindings : bindings_of(conversation);
    fault = cast_.is_literal()
                ? interpreter_.mistyped_for_timer(event_, event_.route, reading.symbol)
                : interpreter_.mistyped_for_timer(event_, cast_.roles(event_.route, bound),
                                                  reading.symbol);
    if (!fault) break;
  }
  return fault;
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
            : Ruling{dfa_.step(conversation.state, symbol, parts), {conversation.state}};
    if (slices == nullptr) ruling.name = dfa_.taken_name(symbol);
    const bool is_accepted = ruling.reason == Reason::accepted;
    if (is_accepted || !judgement.symbol ||
        weight(ruling.reason) > weight(judgement.ruling.reason)) {
      judgement.symbol = symbol;
      judgement.parts = parts;
      judgement.ruling = std::move(ruling);
    }
    if (!is_accepted) continue;
    if (slice.empty()) conversation.history.add({position_, judgement.ruling.name});
    if (clock_.is_needed() && slices == nullptr)
      clock_.note(conversation.extras->timers, conversation.state, dfa_.taken(position_, symbol));
    if (grown != nullptr) conversation.make_extras().bindings = *grown;
    break;
  }
  if (!judgement.symbol)
    judgement.ruling.standing =
        slices != nullptr ? slices->standing(slice) : RunState{conversation.state};
  return judgement;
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
  std::vector<RunState> unended;
  if (const Slices* slices = conversation.slices()) {
    unended = slices->unended();
  } else if (!conversation.state->can_end) {
    unended = {{conversation.state}};
  }
  if (conversation.is_lost) unended.clear();
  const bool is_undecided = unended.empty() && options_.requires_end && !conversation.is_lost &&
                            conversation.slices() != nullptr &&
                            conversation.slices()->may_not_end();
  if (unended.empty() && !is_idle && !is_undecided) return;
  totals_.undecided += is_undecided ? 1U : 0U;
  totals_.idle += is_idle ? 1U : 0U;
  totals_.incomplete += unended.empty() ? 0U : 1U;
  const History history = history_of(conversation, unended.empty() ? "" : unended.front().slice);
  reporters_.tell(
      &Reporter::ended,
      Ending{conversation.key(), place(conversation.latest), is_idle, std::move(unended), history,
             conversation.extras ? conversation.extras->record_number : 0, is_undecided});
}

}  // namespace gtc::monitor
