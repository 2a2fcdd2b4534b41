#include "monitor/conversations/global_type.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/order/clock_record.h"
#include "monitor/report/branch_findings.h"

namespace gtc::monitor {
namespace {

/// Where the machine's clock runs the timers, as in the proxy, the label means nothing special.
bool only_moves_clock(const Observation& event, const Clock& clock, const LoopOptions& options) {
  return clock.is_needed() && event.label == clock_label && !options.time.has_own_clock;
}

using gt::Reason;

const Bindings& bindings_of(const Conversation* conversation) {
  static const Bindings none;
  return conversation != nullptr && conversation->extras != nullptr ? conversation->extras->bindings
                                                                    : none;
}

/// How much a refusal tells. Among those of an event's readings, the most telling is reported.
int weight(Reason reason) {
  constexpr std::array rising{Reason::locked, Reason::condition, Reason::overflow};
  const auto* found = std::ranges::find(rising, reason);
  return found == rising.end() ? -1 : static_cast<int>(found - rising.begin());
}

/// Notes a refusal or a missed deadline in its conversation, and returns the rank of the finding.
Finding::Rank note_fault(Conversation& conversation, Reason reason) {
  bool& has_such = reason == Reason::overflow ? conversation.is_lost : conversation.has_violated;
  return std::exchange(has_such, true) ? Finding::Rank::repeated : Finding::Rank::major;
}

}  // namespace

GlobalTypeSemantics::GlobalTypeSemantics(RecordLoop& loop, const MonitorProgram& program,
                                         const Sources& sources)
    : loop_(loop),
      options_(loop.options()),
      totals_(loop.totals()),
      files_(loop.files()),
      lifetimes_(loop.lifetimes()),
      coverage_(program),
      dfa_(program, {options_.cache_bytes, &coverage_, Shards::group_size(options_, program)}),
      start_(options_.starts_anywhere ? all_states(dfa_) : dfa_.start()),
      clock_(dfa_, options_.starts_anywhere),
      classifier_(program.protocol(), program.alphabet(), loop.mapping()),
      roles_(program.protocol(), options_.agents, options_.binds_roles),
      unknown_events_(program.protocol(), classifier_, roles_),
      key_slot_(loop.mapping().want("conversation")),
      needs_key_(loop.mapping().requires_value("conversation")),
      findings_(loop, dfa_, classifier_, roles_, sources),
      repairs_(loop, dfa_, start_, classifier_, roles_),
      acceptor_(dfa_, classifier_, options_.starts_anywhere),
      shards_(loop, program, classifier_, conversations_,
              [this](const Record& record) { return may_be_plain(record); }) {
  if (!options_.each.empty()) each_slot_ = loop.mapping().want(options_.each, "`--each` names");
}

/// A preview has a symbol if its record is a well-formed event that can be read in just one way,
/// and that no field of a wrong type keeps from a timer.
void GlobalTypeSemantics::preview(std::span<Record> records) const {
  Observation event;
  for (Record& record : records) {
    if (record.kind != Record::Kind::event) continue;
    const Cell& key = record.cells[key_slot_];
    record.preview.key_hash = Conversations::hash(key.text);
    record.preview.symbol.reset();
    if (!roles_.is_literal() || !key.is_scalar() || (needs_key_ && key.text.empty()) ||
        classifier_.observe(record, event) != nullptr || only_moves_clock(event, clock_, options_))
      continue;
    const Symbols symbols = classifier_.symbols(event, event.route);
    if (symbols.size() == 1 && !(clock_.is_needed() && classifier_.mistyped_for_timer(
                                                           event, event.route, symbols.front())))
      record.preview.symbol = symbols.front();
  }
}

void GlobalTypeSemantics::check(std::span<const Record> records) {
  place_.file = files_.name();
  const bool is_shared = shards_.take(records);
  const auto take = [&](const Record& record) {
    if (record.kind != Record::Kind::event) {
      loop_.report_non_event(record);
      return;
    }
    place_.line = record.line;
    position_ = files_.position(record.line);
    if (Conversation* taken = is_shared ? shards_.next_taken(record) : nullptr) {
      note_plain(record, *taken);
    } else if (!take_plainly(record)) {
      take_event(record);
    }
  };
  // Prefetching would draw the conversations away from the threads that have just changed them.
  conversations_.take_each(records, take, /*prefetches=*/!is_shared);
}

/// Returns false for an event that is not plain, and leaves it to `take_event`.
bool GlobalTypeSemantics::take_plainly(const Record& record) {
  if (!may_be_plain(record)) return false;
  Conversation* conversation = conversations_.find(key_of(record));
  if (conversation == nullptr) {
    // In a role's view the event may be between others, and then starts nothing.
    if (!dfa_.program().inputs().empty() || dfa_.program().role()) return false;
    conversation =
        &start(key_of(record), start_, clock_.is_needed() ? record.preview.time->time : Duration());
  }
  if (!acceptor_.take(*conversation, record, position_)) return false;
  note_plain(record, *conversation);
  if (options_.draws_events)
    note_accepted(*conversation, record, *record.preview.symbol, acceptor_.name(),
                  acceptor_.parts());
  return true;
}

/// Does for a plain event what concerns the whole log.
void GlobalTypeSemantics::note_plain(const Record& record, Conversation& conversation) {
  ++totals_.events;
  if (!clock_.is_needed()) return;
  assert(loop_.clock().takes_preview(record) && "no earlier record makes a plain one's time bad");
  loop_.read_time(record, /*is_skipped=*/false);
  // Only a later run, on a live log, asks what the log's clock showed at this event.
  if (options_.has_checkpoints) lifetimes_.note_record(*conversation.extras, record.line);
}

CoverageReport GlobalTypeSemantics::coverage() {
  shards_.add_coverage(coverage_);
  return findings_.coverage(coverage_);
}

void GlobalTypeSemantics::note_accepted(const Conversation& conversation, const Record& record,
                                        SymbolId symbol, NameId name, Parts parts) {
  loop_.report_accepted({conversation.key(), record, symbol, name,
                         [&] { return keys_of_event(dfa_.program(), symbol, parts); }});
}

Chart::Event GlobalTypeSemantics::chart_accepted(const Record& record, NameId name) const {
  Observation event;
  classifier_.observe(record, event);
  Chart::Event charted =
      findings_.chart_event(event, each_slot_ ? record.cells[*each_slot_].text : "");
  if (dfa_.program().message_of(name)) charted.name_after(dfa_.program().name(name));
  return charted;
}

/// Sets `event_`, unless the record only gives inputs. Returns what makes it malformed, or null.
const char* GlobalTypeSemantics::observe(const Record& record) {
  if (each_slot_ && !record.cells[*each_slot_].is_scalar())
    return "the value that `--each` names is an array or an object";
  if (!record.cells[key_slot_].is_scalar())
    return "the conversation's key is an object, or an array of objects or arrays";
  return classifier_.only_gives_inputs(record) ? nullptr : classifier_.observe(record, event_);
}

void GlobalTypeSemantics::take_event(const Record& record) {
  if (const char* fault = observe(record)) {
    loop_.report_malformed(record, fault);
    return;
  }
  const bool skips = is_skipped_anywhere(record);
  if (!loop_.read_time(record, skips)) return;
  if (skips) {
    skip_event(record);
    return;
  }
  if (needs_key_ && key_of(record).text.empty()) {
    loop_.report_missing_key(record);
    return;
  }

  Conversation* known = find(key_of(record));
  const bool is_event = !classifier_.only_gives_inputs(record);
  if (!is_event && known != nullptr) {
    loop_.report_malformed(record,
                           "the record has no label, and its conversation has its inputs already");
    return;
  }
  if (is_event && !has_readings_) find_readings(record, known);
  if (!is_event || is_skipped_in(known)) {
    pass_over(record, known);
    return;
  }
  if (clock_.is_needed() && !loop_.clock().event_time()) {
    loop_.clock().report_missing_time(record);
    return;
  }
  if (const std::optional<std::string> fault = mistyped_for_timer(known)) {
    loop_.report_malformed(record, *fault);
    return;
  }
  Conversation* conversation = known != nullptr ? known : start(record);
  if (conversation != nullptr) decide(record, *conversation);
}

void GlobalTypeSemantics::decide(const Record& record, Conversation& conversation) {
  ++totals_.events;
  note_record(conversation);
  const std::string_view slice = each_slot_ ? record.cells[*each_slot_].text : "";
  has_seen_slice_ = has_seen_slice_ || !slice.empty();
  const EventVerdict verdict = step(conversation, slice);
  if (conversation.has_repairs) repairs_.follow(conversation, event_to_repair(record));
  if (const Reason reason = verdict.step.reason; reason != Reason::accepted) {
    const Finding::Rank rank = note_fault(conversation, reason);
    const std::optional<std::size_t> kind =
        findings_.report_refused({verdict, conversation.history_of(verdict.step.run.slice),
                                  bindings_of(&conversation), rank});
    if (kind)
      repairs_.start(conversation, event_to_repair(record), bindings_of(&conversation), reason,
                     *kind);
  } else {
    if (options_.draws_events)
      note_accepted(conversation, record, *verdict.symbol, verdict.step.name, verdict.parts);
    if (options_.reports_every_record) findings_.report_accepted(verdict);
    if (free_if_finished(conversation)) return;
  }
  schedule(conversation);
}

Repairs::Event GlobalTypeSemantics::event_to_repair(const Record& record) const {
  return {record, loop_.clock().event_time().value_or(Duration()), position_};
}

void GlobalTypeSemantics::note_record(Conversation& conversation) {
  conversation.latest = position_;
  // Without these options, the count of a conversation's events tells its endings apart.
  if (options_.frees_conversations() || each_slot_) {
    const std::uint64_t number = repeats_.may_repeat_line(place_.line) ? totals_.records() : 0;
    if (number != 0 || conversation.extras != nullptr)
      conversations_.extras_of(conversation).record_number = number;
  }
  if (lifetimes_.are_needed())
    lifetimes_.note_record(conversations_.extras_of(conversation), place_.line);
}

bool GlobalTypeSemantics::is_skipped(const Record& record) {
  return (options_.ignores_unknown || dfa_.program().role() ||
          (clock_.is_needed() && !record.preview.symbol)) &&
         observe(record) == nullptr && is_skipped_anywhere(record);
}

/// Whether the event that `observe` has set would be skipped in any conversation. Its record then
/// moves the log's clock, but has nothing to do with the conversation that it names.
bool GlobalTypeSemantics::is_skipped_anywhere(const Record& record) {
  has_readings_ = false;
  if (only_moves_clock(event_, clock_, options_) && !classifier_.only_gives_inputs(record))
    return true;
  const bool may_be_unknown = options_.ignores_unknown && !record.preview.symbol;
  if ((!may_be_unknown && !dfa_.program().role()) || classifier_.gives_inputs(record)) return false;
  // Where each conversation binds its own roles, only the label can tell.
  if (options_.binds_roles && unknown_events_.knows(event_.label)) return false;
  find_readings(record, nullptr);
  has_readings_ = !options_.binds_roles;
  return is_skipped_in(nullptr);
}

/// Whether the readings are those of a foreign event, or of one between other roles.
bool GlobalTypeSemantics::is_skipped_in(const Conversation* conversation) const {
  if (readings_.empty()) {
    return options_.ignores_unknown &&
           unknown_events_.is_foreign(event_, bindings_of(conversation));
  }
  return llvm::all_of(readings_, [&](const Reading& reading) {
    return dfa_.program().is_between_others(reading.symbol);
  });
}

void GlobalTypeSemantics::skip_event(const Record& record) {
  const bool is_unknown = !classifier_.only_gives_inputs(record) && readings_.empty() &&
                          !only_moves_clock(event_, clock_, options_);
  loop_.report_skipped(record, is_unknown ? event_.label : "");
}

/// A record that is skipped may still have the inputs that start its conversation.
void GlobalTypeSemantics::pass_over(const Record& record, const Conversation* known) {
  if (known == nullptr && classifier_.gives_inputs(record)) {
    Conversation* started = start(record);
    if (started == nullptr) return;
    note_record(*started);
    schedule(*started);
  }
  skip_event(record);
}

/// See Note [Repeats].
std::uint64_t GlobalTypeSemantics::count_repeat(const Conversation& conversation,
                                                const Firing& firing) {
  Digest key = digest(digest(conversation.key()), digest(firing.run.slice));
  key = digest(key, digest(index(firing.timer), static_cast<std::uint64_t>(firing.due.count())));
  key = digest(key, files_.place(firing.event.position()).line);
  Digest keys = 0;
  for (const Literal& column : firing.keys) {
    const gt::Value value = to_value(column);
    keys = digest(keys, digest(static_cast<Digest>(value.integer()), digest(value.string())));
  }
  const std::uint64_t count = keys + repeats_.count(key + keys, firing.due);
  // A deadline that is inherited, or missed at once, can come again after any number of others.
  const Slices* slices = conversation.slices();
  const bool may_recur = options_.reuses_keys && firing.reason == Reason::deadline &&
                         (!firing.waited || (slices != nullptr && slices->is_inherited(firing)));
  return may_recur && repeats_.may_have_dropped(firing.due)
             ? digest(count, files_.place(conversation.latest).line)
             : count;
}

void GlobalTypeSemantics::on_fired(Conversation& conversation, const Firing& firing) {
  const bool is_fault = firing.reason != Reason::accepted;
  if (!is_fault && firing.run.slice.empty()) conversation.history.add(firing.event);
  const bool is_wanted =
      options_.reports_every_record || options_.draws_events || options_.time.has_own_clock;
  if (!is_fault && !is_wanted) return;
  const auto rank = is_fault ? note_fault(conversation, firing.reason) : Finding::Rank::major;
  findings_.report_fired(conversation, firing, rank, count_repeat(conversation, firing));
}

void GlobalTypeSemantics::erase(Conversation& conversation, bool is_idle) {
  if (Lifetime* lifetime = conversation.extras) {
    lifetimes_.remove(*lifetime);
    lifetimes_.remember(Conversations::hash(conversation.key()), *lifetime, is_idle);
  }
  if (conversation.has_repairs) repairs_.finish(conversation);
  loop_.report_freed(conversation.key());
  conversations_.erase(conversation);
}

/// With `--reuse-keys`, erases a conversation in which nothing may follow, and returns true.
bool GlobalTypeSemantics::free_if_finished(Conversation& conversation) {
  if (!options_.reuses_keys || conversation.is_lost) return false;
  Slices* slices = conversation.slices();
  if (!(slices != nullptr ? slices->is_finished() : dfa_.is_finished(conversation.state)))
    return false;
  const auto on_firing = [&](const Firing& firing) { on_fired(conversation, firing); };
  if (slices != nullptr) {
    slices->expire(on_firing);
  } else if (clock_.is_needed()) {
    clock_.expire(conversation.extras->timers, conversation.state, on_firing);
  }
  erase(conversation, /*is_idle=*/false);
  return true;
}

/// Returns null if the record lacks the spec's inputs, after reporting it as malformed.
Conversation* GlobalTypeSemantics::start(const Record& record) {
  const Duration now = loop_.clock().event_time().value_or(Duration());
  if (dfa_.program().inputs().empty()) return &start(key_of(record), start_, now);
  try {
    return &start(key_of(record), dfa_.start_with(classifier_.read_inputs(record)), now);
  } catch (const Failure& failure) {
    lacks_inputs_ = true;
    loop_.report_malformed(record, failure.what());
    return nullptr;
  }
}

Conversation& GlobalTypeSemantics::start(Conversations::Key key, const State& state, Duration now) {
  assert(conversations_.find(key) == nullptr && "a key has one conversation at a time");
  ++totals_.conversations;
  has_seen_key_ = has_seen_key_ || !key.text.empty();
  Conversation& conversation = conversations_.add(key);
  conversation.state = state;
  if (each_slot_) {
    conversations_.extras_of(conversation).slices =
        std::make_unique<Slices>(dfa_, clock_, state, options_.reuses_keys, now);
  } else if (clock_.is_needed()) {
    conversations_.extras_of(conversation).timers = clock_.start(now);
  }
  return conversation;
}

void GlobalTypeSemantics::find_readings(const Record& record, const Conversation* conversation) {
  readings_.clear();
  const auto add_one = [&](SymbolId symbol, const Route& roles, const Bindings* grown) {
    readings_.push_back({symbol, grown});
    classifier_.read_parts(event_, roles, symbol, readings_.back().parts);
  };
  if (record.preview.symbol) {
    add_one(*record.preview.symbol, event_.route, nullptr);
    return;
  }
  const auto add = [&](const Route& roles, const Bindings* grown) {
    for (const SymbolId symbol : classifier_.symbols(event_, roles)) add_one(symbol, roles, grown);
  };
  if (roles_.is_literal()) {
    add(event_.route, nullptr);
    return;
  }
  const Bindings& bound = bindings_of(conversation);
  extensions_ = roles_.extensions(event_, bound);
  if (conversation != nullptr && options_.each.empty()) {
    std::erase_if(extensions_, [&](const Bindings& grown) {
      return llvm::any_of(llvm::drop_begin(grown, bound.size()), [&](const Binding& added) {
        return has_branch(dfa_.program(), conversation->state, added.agent);
      });
    });
  }
  for (const Bindings& grown : extensions_) add(roles_.roles(event_.route, grown), &grown);
  add(roles_.roles(event_.route, bound), nullptr);
}

/// What is wrong with the current event if, in each of its readings, a field of the wrong type
/// keeps it from a timer.
std::optional<std::string> GlobalTypeSemantics::mistyped_for_timer(
    const Conversation* conversation) const {
  std::optional<std::string> fault;
  if (!clock_.is_needed()) return fault;
  for (const Reading& reading : readings_) {
    const Bindings& bound =
        reading.bindings != nullptr ? *reading.bindings : bindings_of(conversation);
    fault = roles_.is_literal()
                ? classifier_.mistyped_for_timer(event_, event_.route, reading.symbol)
                : classifier_.mistyped_for_timer(event_, roles_.roles(event_.route, bound),
                                                 reading.symbol);
    if (!fault) break;
  }
  return fault;
}

/// Without slices the result has no state, since a second owner would make the next change copy it.
StepResult GlobalTypeSemantics::step_by(Conversation& conversation, std::string_view slice,
                                        SymbolId symbol, Values& parts) {
  if (Slices* slices = conversation.slices()) {
    dfa_.program().stamp(parts, slices->now(), position_);
    return slices->step(slice, {position_, symbol}, parts,
                        [&](const Firing& firing) { on_fired(conversation, firing); });
  }
  Timers* timers = clock_.is_needed() ? &conversation.extras->timers : nullptr;
  dfa_.program().stamp(parts, Duration(timers != nullptr ? timers->now : 0), position_);
  const Reason reason = dfa_.step(conversation.state, symbol, parts);
  const NameId name = dfa_.accepted_name(symbol);
  if (reason == Reason::accepted && timers != nullptr)
    clock_.note(*timers, conversation.state, dfa_.accepted(position_, symbol), parts);
  return {.reason = reason, .run = {nullptr}, .name = name};
}

/// Steps the conversation by the first reading that it allows. If it allows none, the verdict is
/// the most telling refusal.
EventVerdict GlobalTypeSemantics::step(Conversation& conversation, std::string_view slice) {
  Slices* slices = conversation.slices();
  EventVerdict verdict{
      place_,       conversation.key(),
      slice,        event_,
      std::nullopt, {conversation.is_lost ? Reason::overflow : Reason::unknown, {nullptr}}};
  if (conversation.is_lost) readings_.clear();
  for (auto& [symbol, grown, parts] : readings_) {
    StepResult result = step_by(conversation, slice, symbol, parts);
    const bool is_accepted = result.reason == Reason::accepted;
    if (is_accepted || !verdict.symbol || weight(result.reason) > weight(verdict.step.reason)) {
      verdict.symbol = symbol;
      verdict.parts = parts;
      verdict.step = std::move(result);
    }
    if (!is_accepted) continue;
    if (slice.empty()) conversation.history.add({position_, verdict.step.name});
    if (grown != nullptr) conversations_.extras_of(conversation).bindings = *grown;
    break;
  }
  if (slices == nullptr) verdict.step.run = {conversation.state};
  if (slices != nullptr && !verdict.symbol) verdict.step.run = slices->run_of(slice);
  return verdict;
}

std::optional<Diagnostic> GlobalTypeSemantics::advice() const {
  if (totals_.conversations == 0 && lacks_inputs_)
    return {{.code = Code::usage,
             .message = "no conversation could start, for want of the spec's inputs",
             .help = "give each with `-D NAME=VALUE`, or say where a conversation's first "
                     "record has it with `--map NAME=KEY`"}};
  if (each_slot_ && totals_.events > 0 && !has_seen_slice_)
    return {
        {.code = Code::usage,
         .message = concat("no event has ", ticked(options_.each), ", so `--each` told none apart"),
         .help = "name the key as the log has it, or leave out `--each`"}};
  if (totals_.violations > 0 && !has_seen_key_ && !loop_.mapping().is_mapped("conversation") &&
      loop_.mapping().has_unread_offer())
    return {{.code = Code::mapping,
             .message = "no record has `conversation`, so the whole log was taken for one",
             .help = "if it holds several, name their key with `--map conversation=KEY`"}};
  return std::nullopt;
}

}  // namespace gtc::monitor
