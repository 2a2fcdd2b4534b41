#include "monitor/loop/record_loop.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cassert>
#include <chrono>
#include <utility>

#include "compiler/support/text.h"

namespace gtc::monitor {
namespace {

/// How long a live log must be silent before the machine's clock may confirm its last time.
constexpr Duration confirming_silence = std::chrono::milliseconds(500);

}  // namespace

RecordLoop::RecordLoop(LoopOptions options, Mapping& mapping, SemanticsFactory make_semantics)
    : options_(std::move(options)),
      mapping_(mapping),
      semantics_(make_semantics(*this)),
      key_slot_(semantics_->key_slot()) {
  if (options_.ignores_unknown) mapping.ignore_other_labels();
  if (!options_.dedupe.empty()) duplicates_.emplace(mapping, options_.dedupe);
  set_up_time();
  for (const std::string& name : options_.converted) mapping.convert(name);
}

void RecordLoop::set_up_time() {
  if (sorts()) {
    const std::string& tiebreak = options_.time.tiebreak;
    held_.emplace(mapping_, tiebreak.empty()
                                ? std::nullopt
                                : std::optional(mapping_.want(tiebreak, "`--tiebreak` names")));
  }
  const Semantics::TimerSummary timers = semantics_->timers();
  clock_.set_up(timers);
  lifetimes_.set_up(timers);
}

void RecordLoop::expect_spans() {
  if (!options_.time.format.empty() && !mapping_.is_mapped("time"))
    throw Failure(Code::usage, "spans have times of their own", "leave out `--time-format`");
  if (options_.time.order != Order::checked) return;
  // A span may be exported long after later ones, and only the user knows how long.
  const bool cannot_wait =
      options_.has_checkpoints || (options_.answers_records && options_.time.is_live);
  if (cannot_wait || options_.time.has_own_clock || totals_.events > 0) {
    throw Failure(Code::usage,
                  "spans are exported as they end, and have to be sorted by their starts",
                  concat("pass `--order time`",
                         cannot_wait ? ", and `--lateness DURATION` for the longest span" : "",
                         "; or `--order given` to judge them as they come"));
  }
  options_.time.order = Order::time;
  set_up_time();
}

void RecordLoop::take(std::span<const Record> records) {
  if (held_) {
    for (const Record& record : records) hold(record);
  } else if (duplicates_) {
    for (const Record& record : records) check_unless_duplicate(record);
  } else {
    check(records);
  }
}

void RecordLoop::check(std::span<const Record> records) {
  const auto has_several_keys = [&](const Record& record) {
    return key_slot_ && record.cells[*key_slot_].kind == Cell::Kind::list &&
           record.kind == Record::Kind::event;
  };
  while (!records.empty()) {
    const auto shared = std::ranges::find_if(records, has_several_keys);
    if (shared != records.begin()) semantics_->check({records.begin(), shared});
    if (shared == records.end()) return;
    send_to_each(*shared);
    records = {shared + 1, records.end()};
  }
}

/// For an event whose key is an array: checks a copy for each conversation in that.
void RecordLoop::send_to_each(const Record& record) {
  llvm::SetVector<llvm::StringRef> keys;
  for (const llvm::StringRef key : llvm::split(record.cells[*key_slot_].text, Cell::item_end)) {
    if (!key.empty()) keys.insert(key);
  }
  if (keys.size() > 1 && options_.answers_records) {
    report_malformed(record,
                     "the record names several conversations, but can have only one verdict");
    return;
  }
  if (keys.empty() && read_time(record, /*is_skipped=*/true)) report_skipped(record);
  Record copy = record;
  faults_of_copies_.emplace();
  for (const llvm::StringRef key : keys) {
    copy.cells[*key_slot_] = {Cell::Kind::string, key};
    copy.raw = key;  // which tells the ids of the copies' findings apart
    semantics_->preview({&copy, 1});
    semantics_->check({&copy, 1});
  }
  faults_of_copies_.reset();
}

void RecordLoop::check_unless_duplicate(const Record& record) {
  const bool has_id = duplicates_ && record.kind == Record::Kind::event;
  if (has_id && duplicates_->has_object_as_id(record)) {
    report_malformed(record, "the value that `--dedupe` names is an object");
  } else if (has_id && !duplicates_->add(record)) {
    report_duplicate(record);
  } else {
    const std::uint64_t malformed = totals_.malformed;
    check({&record, 1});
    // A later delivery may have what this one lacks.
    if (has_id && totals_.malformed > malformed) duplicates_->remove(record);
  }
}

void RecordLoop::report_duplicate(const Record& record) {
  ++totals_.duplicates;
  answer_skipped(record, "the record repeats an earlier one");
}

/// Lets time pass as far as the log's clock allows.
void RecordLoop::follow_clock() {
  const std::optional<Duration> now = clock_.log().confirmed();
  if (!now) return;
  if (!held_) {
    lifetimes_.pass_time(*now);
  } else if (options_.time.is_live && options_.time.lateness) {
    release(*now - *options_.time.lateness);
  }
}

void RecordLoop::advance(Duration time_of_day) {
  assert(options_.time.has_own_clock && "otherwise the records' times move the clock");
  clock_.advance(time_of_day);
  follow_clock();
}

void RecordLoop::note_silence(Duration length, Duration time_of_day) {
  if (!clock_.reads_times() || length < confirming_silence) return;
  clock_.log().trust_last_by(time_of_day);
  follow_clock();
  // After so long a silence, a record that is earlier than the held ones would be too late anyway.
  const std::optional<Duration> now = clock_.log().confirmed();
  if (held_ && now && options_.time.lateness && length >= *options_.time.lateness) release(*now);
}

void RecordLoop::finish() {
  clock_.trust_last();
  if (held_ && clock_.log().latest()) {
    release(Duration::max());
  } else {
    follow_clock();
  }
  semantics_->end_all();
}

/// With Order::time: deals with a record that needs no place in the order, or else holds it back.
void RecordLoop::hold(const Record& record) {
  const std::optional<Duration> before = clock_.log().confirmed();
  if (record.kind != Record::Kind::event) {
    report_non_event(record);
  } else if (duplicates_ && duplicates_->has_seen(record)) {
    report_duplicate(record);  // and not as late, if it is
  } else if (const bool skips = semantics_->is_skipped(record); !clock_.read(record, skips)) {
    return;
  } else if (skips) {
    check_unless_duplicate(record);
  } else if (!clock_.stated()) {
    clock_.report_missing_time(record);
  } else if (const auto delay = held_->push(*clock_.stated(), clock_.nanoseconds(record),
                                            files_.number(), record)) {
    report({Disorder::Kind::late, files_.place_of_line(record.line), *delay});
  }
  // A clock that comes back this far was wrong, and so is no reason to call later records late.
  if (before && clock_.log().confirmed() < *before - clock_.log().margin()) held_->start_over();
  follow_clock();
}

/// Checks the held records up to this time.
void RecordLoop::release(Duration until, llvm::function_ref<void()> poll) {
  const std::size_t open_file = files_.number();
  // A stray is checked in its turn, but time does not pass that far for other conversations.
  const Duration latest = clock_.log().latest().value_or(Duration::max());
  held_->release(
      until, [&](Duration now) { lifetimes_.pass_time(std::min(now, latest)); },
      [&](HeldRecords::Held& held) {
        files_.select(held.file);
        clock_.set_stated(held.time);
        semantics_->preview({&held.record, 1});
        check_unless_duplicate(held.record);
        files_.select(open_file);
      },
      poll);
}

void RecordLoop::check_held(llvm::function_ref<void()> poll) {
  const std::optional<Duration> lateness = options_.time.lateness;
  if (!held_ || (options_.time.is_live && lateness)) return;
  if (!lateness) clock_.log().trust_last();
  if (const std::optional<Duration> now = clock_.log().confirmed())
    release(*now - lateness.value_or(Duration()), poll);
}

void RecordLoop::drop_held() {
  if (!held_) return;
  held_.reset();
  clock_.log() = LogClock();
}

std::optional<std::size_t> RecordLoop::report(Finding finding) {
  totals_.count(finding);
  if (finding.kind == Finding::Kind::violation) finding.kind_number = kinds_.count(finding);
  for (Printer* printer : printers_) printer->print(finding);
  return finding.kind_number;
}

void RecordLoop::report(const Disorder& disorder) {
  const Description text = describe(disorder, semantics_->noun());
  report({.kind = disorder.is_fault() ? Finding::Kind::disorder : Finding::Kind::stray,
          .cause = Finding::Cause::log,
          .place = disorder.place,
          .key = {text.message},
          .conversation =
              disorder.conversation.empty() ? std::nullopt : std::optional(disorder.conversation),
          .description = [&] { return Description(text); }});
}

void RecordLoop::miss(std::uint64_t first, std::uint64_t last) {
  const std::string lost =
      first == last ? "this message was" : concat("the messages from here to ", last, " were");
  report({.kind = Finding::Kind::gap,
          .cause = Finding::Cause::log,
          .place = files_.place_of_line(first),
          .key = {.numbers = {last}},
          .description = [&] { return Description{lost + " removed unread"}; },
          .attributes = [&](llvm::json::OStream& json) { json.attribute("last", last); }});
}

void RecordLoop::report_repair(std::string_view conversation, std::size_t kind,
                               const std::string& repair) {
  kinds_.count_repair(kind, repair);
  for (Printer* printer : printers_) printer->note_repair(conversation, repair);
}

void RecordLoop::report_malformed(const Record& record, const std::string& message) {
  if (faults_of_copies_ && !faults_of_copies_->insert(concat(record.line, message)).second) return;
  report({.kind = Finding::Kind::malformed,
          .cause = Finding::Cause::record,
          .place = files_.place_of_line(record.line),
          .key = {message},
          .description = [&] { return Description{message}; }});
}

void RecordLoop::report_missing_key(const Record& record) {
  report_malformed(
      record,
      "the record lacks the key that the call names for `conversation`; if such "
      "records belong together, give them one, as in `--map 'conversation=${id:-none}'`");
}

void RecordLoop::report_skipped(const Record& record, std::string_view label) {
  ++totals_.skipped;
  if (!label.empty()) {
    auto& labels = totals_.skipped_labels;
    const std::string listed = shortened(label, Totals::longest_label);
    if (labels.size() < Totals::most_labels || labels.contains(listed)) ++labels[listed];
  }
  answer_skipped(record, "the record is no event");
}

void RecordLoop::answer_skipped(const Record& record, const char* why) {
  if (!options_.reports_every_record) return;
  report({.kind = Finding::Kind::skipped,
          .cause = Finding::Cause::record,
          .place = files_.place_of_line(record.line),
          .description = [&] { return Description{why}; }});
}

void RecordLoop::report_non_event(const Record& record) {
  if (record.kind == Record::Kind::malformed) {
    report_malformed(record, std::string(record.raw));
    return;
  }
  if (record.is_empty_conversation) semantics_->check_empty(record);
  if (clock_.reads_times()) clock_.read(record, /*is_skipped=*/true);
  if (clock_.reads_times() && clock_.stated() && !held_) follow_clock();
  report_skipped(record);
}

void RecordLoop::report_freed(std::string_view conversation) {
  for (Printer* printer : printers_) printer->forget(conversation);
}

void RecordLoop::save(Encoder& out) {
  files_.save(out);
  clock_.save(out);
  if (held_) held_->save(out);
  if (duplicates_) duplicates_->save(out);
  kinds_.save(out);
  semantics_->save(out);
}

/// Format 1 has only the part of the semantics, which then included the files and the time.
void RecordLoop::restore(Decoder& in) {
  if (in.format() >= 2) {
    files_.restore(in);
    clock_.restore(in);
  }
  if (held_) held_->restore(in, files_.count());
  if (duplicates_) duplicates_->restore(in);
  if (in.format() >= 4) kinds_.restore(in);
  semantics_->restore(in);
  in.require(in.is_done());
}

}  // namespace gtc::monitor
