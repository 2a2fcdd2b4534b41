#include "monitor/log/log.h"

#include <simdjson.h>

#include <algorithm>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/log/json/object.h"

namespace gtc::monitor {
namespace {

/// A batch is large enough for the sink to overlap its cache misses, and small enough to stay in
/// the cache.
constexpr std::size_t records_per_batch = 128;

std::string not_utf8(std::string_view value) {
  return concat("the value ", ticked(value), " is not valid UTF-8: ", encoding_remedy);
}

}  // namespace

Log::Log(Input& input, Mapping& mapping, RecordSink& sink, Input::Timeout timeout, Workers* workers)
    : input_(input),
      mapping_(mapping),
      sink_(sink),
      timeout_(timeout),
      workers_(input.size() && workers != nullptr && workers->jobs() > 1 ? workers : nullptr),
      batch_size_(records_per_batch),
      records_{{.cells = IdVector<SlotId, Cell>(mapping.slot_count())}} {
  input.before_reading([this] { flush(); });
}

Log::Log(Input& part, const Log& whole)
    : input_(part),
      mapping_(whole.mapping_),
      sink_(whole.sink_),
      records_{whole.records_.front()} {}

Log::~Log() { input_.before_reading(nullptr); }

void Log::expect_spans() {
  sink_.expect_spans();
  record().cells = IdVector<SlotId, Cell>(mapping_.slot_count());
}

std::optional<Input::Line> Log::next_unusual_line() {
  while (input_.line_number() < end_line_) {
    skip_nuls();
    const std::optional<Input::Line> line = input_.line();
    if (!line) {
      input_.consume(input_.window().size());  // the line that a fault has cut short
      break;
    }
    if (input_.window()[line->end - 1] != '\n') note_cut();
    if (line->text.starts_with(byte_order_mark)) {  // concatenated files have one each
      input_.consume(byte_order_mark.size());
      continue;
    }
    if (line->is_oversized) {
      reject(oversized_message());
    } else if (line->text.find_first_not_of(blanks) != std::string_view::npos) {
      return line;
    }
    input_.consume(*line);
  }
  return std::nullopt;
}

/// Skips a run of NUL bytes piece by piece, since it may be far longer than `max_record_bytes`.
void Log::skip_nuls() {
  while ((!input_.window().empty() || input_.read_more()) && input_.window().front() == '\0')
    input_.consume(std::min(input_.window().find_first_not_of('\0'), input_.window().size()));
}

Input::Line Log::cut_at_nuls(const Input::Line& line,
                             llvm::function_ref<bool(std::string_view)> is_record) {
  // A line with more runs than this is binary data. Cutting it up would take quadratic time, since
  // each piece costs a search for the end of the line.
  constexpr std::size_t most_runs = 16;
  const llvm::StringRef text = line.text;
  std::optional<std::size_t> cut;
  std::size_t runs = 0;
  for (std::size_t start = text.find('\0'); start != llvm::StringRef::npos;) {
    if (++runs > most_runs) return line;
    const std::size_t after = text.find_first_not_of('\0', start);
    const std::size_t next = text.find('\0', after);
    if (!cut && (after == llvm::StringRef::npos || is_record(text.slice(after, next)))) cut = start;
    start = next;
  }
  if (!cut) return line;
  const llvm::StringRef part = text.take_front(*cut);
  is_fragment_ = !part.ends_with("\r");
  return {part.rtrim('\r'), *cut, false, true};
}

bool Log::skip_ahead() {
  if (resumption_.offset <= input_.position().offset) return false;
  input_.seek(resumption_);
  return true;
}

void Log::clear(std::string_view raw) {
  record().raw = raw;
  record().is_empty_conversation = false;
  std::ranges::fill(record().cells, Cell());
}

bool Log::begin(std::string_view raw) {
  if (is_fragment_ && raw.ends_with('}')) is_fragment_ = false;  // the JSON is complete
  if (mapping_.has_regex()) return begin_text(raw);
  clear(raw);
  return true;
}

bool Log::begin_text(std::string_view raw) {
  const bool is_valid = simdjson::validate_utf8(raw);
  const bool has_nul = input_.may_have_nul() && llvm::StringRef(raw).contains('\0');
  is_clean_text_ = is_valid && !has_nul;
  // Repair invalid UTF-8 first: in RE2 nothing matches an invalid byte, not even `.`.
  clear(is_valid ? raw : save(valid_utf8(raw)));
  if (!mapping_.has_regex()) return true;
  const Mapping::Search search = mapping_.search(record(), /*was_repaired=*/!is_valid);
  if (search == Mapping::Search::in_doubt) {
    reject(concat("the record is not valid UTF-8, which `--regex` needs: ", encoding_remedy));
    return false;
  }
  if (!is_clean_text_ || is_fragment_) {
    for (Cell& group : record().cells) group = checked_group(group, /*was_repaired=*/!is_valid);
  }
  if (search == Mapping::Search::found) return true;
  if (is_fragment_ || has_nul) {
    reject("no `--regex` matches what NUL bytes left of the record: was a part of it lost?");
    return false;
  }
  if (mapping_.matches_as_shown(raw)) {
    reject(
        "`--regex` would match but for colour codes or no-break spaces: take them out of the log, "
        "or allow for them");
    return false;
  }
  is_skipping_ = mapping_.wants_time();
  if (!is_skipping_) finish(Record::Kind::skipped);
  return is_skipping_;
}

Cell Log::checked(Cell cell) {
  if (!is_utf8(cell.text)) return unreadable(not_utf8(valid_utf8(cell.text)));
  if (cell.text.find('\0') == std::string_view::npos) return cell;
  return unreadable("a value has a NUL byte: was a part of the log lost here?");
}

/// Makes a regex group unreadable if it contains or touches a damaged byte, since it may then hold
/// only a part of its value.
Cell Log::checked_group(Cell group, bool was_repaired) {
  if (group.is_absent()) return group;
  constexpr std::string_view replacement = "\uFFFD";
  const std::string_view raw = record().raw;
  const auto start = static_cast<std::size_t>(group.text.data() - raw.data());
  const std::string_view after = raw.substr(start + group.text.size());
  if (after.empty() ? is_fragment_ : after.front() == '\0') return cut_short();
  if (!was_repaired) return checked(group);
  const std::string value = concat(raw.substr(0, start).ends_with(replacement) ? replacement : "",
                                   group.text, after.starts_with(replacement) ? replacement : "");
  return llvm::StringRef(value).contains(replacement) ? unreadable(not_utf8(value))
                                                      : checked(group);
}

std::string_view Log::save_padded(std::string_view text) {
  char* copy = arena_.Allocate<char>(text.size() + Input::padding);
  std::fill_n(std::ranges::copy(text, copy).out, Input::padding, ' ');
  return {copy, text.size()};
}

Cell Log::cut_short() {
  return unreadable("NUL bytes may have cut a value short: was a part of the log lost here?");
}

Cell Log::unreadable(const std::string& why) {
  has_unreadable_ = true;
  return {Cell::Kind::unreadable, save(why)};
}

void Log::deliver() {
  record().line = input_.line_number();
  if (mapping_.has_inner_json(record())) {
    if (!inner_json_) inner_json_ = std::make_unique<JsonObjectReader>(*this);
    inner_json_->fill_from_texts(record());
  }
  mapping_.complete(record(), input_.name(), arena_);
  if (std::exchange(has_unreadable_, false)) {
    const std::string_view fault = mapping_.take_fault(record());
    if (!fault.empty() && !is_skipping_) {
      reject(std::string(fault));
      return;
    }
  }
  finish(Record::Kind::event);
}

void Log::reject(const std::string& message) {
  clear(save(message));
  finish(Record::Kind::malformed);
}

void Log::skip() {
  clear("");
  finish(Record::Kind::skipped);
}

void Log::skip(SlotId slot, std::string_view key) {
  clear("");
  record().cells[slot] = {Cell::Kind::string, save(key)};
  record().is_empty_conversation = !key.empty();
  finish(Record::Kind::skipped);
}

void Log::reject_whole(const std::string& message) {
  if (!input_.fault().empty()) return;
  note_cut();
  input_.number_lines_from(1);
  reject(message);
}

void Log::finish(Record::Kind kind) {
  input_.note_record();
  record().line = input_.line_number();
  record().offset = input_.position().offset;
  record().kind = std::exchange(is_skipping_, false) ? Record::Kind::skipped : kind;
  record().is_provisional = is_cut_;
  if (++count_ == records_.size()) records_.push_back(records_.back());
  if (count_ == batch_size_) flush();
}

void Log::preview() {
  sink_.preview(std::span(records_).first(count_).subspan(std::exchange(previewed_, count_)));
}

void Log::flush() {
  preview();
  previewed_ = 0;
  const std::span<const Record> batch(records_.data(), std::exchange(count_, 0));
  mapping_.note_seen(batch);
  sink_.take(batch);
  if (arena_.getBytesAllocated() > 0) arena_.Reset();
}

std::string oversized_message() {
  return concat("the record is longer than ", max_record_bytes / mebibyte, " MiB");
}

}  // namespace gtc::monitor
