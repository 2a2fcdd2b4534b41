#include "monitor/log/bookmarks.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

#include <algorithm>
#include <cassert>
#include <utility>

#include "compiler/support/text.h"

namespace gtc::monitor {
namespace {

constexpr std::uint64_t most_head_bytes = 4096;
constexpr std::size_t most_opening_records = 16;

constexpr const char* help_for_other_log =
    "if it has only new records, pass `--resume-with rest` once; to judge it from its start, pass "
    "`--fresh`";

/// A malformed record holds gtc's error message in place of its text. A later version may word that
/// differently, so it is left out of the digest.
Digest digest_of_record(const Record& record) {
  return record.kind == Record::Kind::malformed ? 0 : digest(record.raw);
}

bool starts_as(std::string_view head, const Bookmark& bookmark) {
  return digest(head.substr(0, bookmark.head_size)) == bookmark.head;
}

/// Whether the bookmark's file name now has different contents, as when a log is rotated by copying
/// and truncating it.
bool is_replaced(const Bookmark& bookmark, const std::string& encoding) {
  return llvm::sys::fs::is_regular_file(bookmark.name) &&
         !starts_as(Input(bookmark.name, nullptr, encoding).head(bookmark.head_size), bookmark);
}

}  // namespace

template <class Fits>
Bookmark* Bookmarks::find_latest(Fits fits) {
  for (Bookmark& each : llvm::reverse(all_)) {
    if (!each.is_taken && each.record_count > 0 && fits(each)) return &each;
  }
  return nullptr;
}

/// Finds a bookmark whose first bytes match the file's. It prefers one with the same inode, then
/// one with the same name, then one whose own file has been replaced, so that this may be its copy.
Bookmark* Bookmarks::find_file(const Input& input, bool may_be_other) {
  const std::string head = input.head(most_head_bytes);
  const auto fits = [&](const Bookmark& each) { return each.is_file && starts_as(head, each); };
  const auto is_same = [&](const Bookmark& each) { return each.id == input.id() && fits(each); };
  const auto is_named = [&](const Bookmark& each) {
    return each.is_file && each.name == input.name();
  };
  if (Bookmark* found = find_latest(is_same)) return found;
  Bookmark* named = find_latest(is_named);
  if (named != nullptr && fits(*named)) return named;
  const auto is_copied = [&](const Bookmark& each) {
    return fits(each) && is_replaced(each, input.encoding());
  };
  if (Bookmark* found = find_latest(is_copied)) return found;
  if (named == nullptr || may_be_other) return nullptr;
  throw Failure(Code::checkpoint,
                concat(input.name(), " is not the file that was read: it starts differently"),
                concat("after a rotation, name the old file before it; ", help_for_other_log));
}

Bookmark& Bookmarks::take(const Input& input, Resumption resumption) {
  const bool is_file = input.size().has_value();
  Bookmark* found = nullptr;
  if (!is_file) {
    found = find_latest(
        [&](const Bookmark& each) { return !each.is_file && each.name == input.name(); });
  } else if (resumption != Resumption::rest) {
    found = find_file(input, resumption == Resumption::rest_if_other);
  }
  if (found == nullptr && resumption == Resumption::whole)
    found = find_latest([&](const Bookmark& each) { return !is_file || !each.is_file; });
  for (Bookmark& each : all_) {
    if (each.name == input.name() && each.is_file == is_file) each.name.clear();
  }
  Bookmark& bookmark = found != nullptr ? *found : all_.emplace_back();
  bookmark.name = input.name();
  bookmark.id = input.id();
  bookmark.is_taken = true;
  return bookmark;
}

/// See Note [Checkpoints].
void Bookmarks::save(Encoder& out) const {
  const auto is_used = [](const Bookmark& each) { return each.record_count > 0; };
  out.number(static_cast<std::uint64_t>(llvm::count_if(all_, is_used)));
  for (const Bookmark& each : llvm::make_filter_range(all_, is_used)) {
    out.text(each.name);
    out.flag(each.is_file);
    for (const std::uint64_t number :
         {each.id.getDevice(), each.id.getFile(), each.head_size, each.head, each.record_count,
          each.last.offset, each.last.line, each.last_digest})
      out.number(number);
    out.flag(each.is_cut);
    out.number(each.opening.size());
    for (const Digest record : each.opening) out.number(record);
  }
}

void Bookmarks::restore(Decoder& in) {
  all_.resize(in.count());
  for (Bookmark& each : all_) {
    each = {.name = std::string(in.text()),
            .is_file = in.flag(),
            .id = {in.number(), in.number()},
            .head_size = in.below(most_head_bytes + 1),
            .head = in.number(),
            .record_count = in.number(),
            .last = {in.number(), in.number()},
            .last_digest = in.number(),
            .is_cut = in.flag()};
    each.opening.resize(in.count());
    for (Digest& record : each.opening) record = in.number();
  }
}

ResumedSink::ResumedSink(Input& input, Bookmark& bookmark, Resumption resumption, RecordSink& sink,
                         Hooks hooks)
    : input_(input), bookmark_(bookmark), sink_(sink), hooks_(std::move(hooks)) {
  if (bookmark.record_count == 0) return;
  if (input.size() || resumption == Resumption::whole) {
    seeks_ = input.size() && bookmark.is_file;
    to_drop_ = seeks_ ? 1 : bookmark.record_count;
    return;
  }
  follows_unseen_ = true;
  input.number_lines_from(bookmark.last.line + 1);
  if (resumption == Resumption::by_kind) old_opening_ = bookmark.opening;
}

void ResumedSink::take(std::span<const Record> records) {
  if (!input_.size()) note_opening(records);
  records = drop_judged(records);
  if (records.empty()) return;
  assert(to_drop_ == 0 && "no record is judged twice");
  if (hooks_.begin) std::exchange(hooks_.begin, nullptr)();
  const auto final_count = static_cast<std::size_t>(
      (hooks_.before_provisional ? std::ranges::find_if(records, &Record::is_provisional)
                                 : records.end()) -
      records.begin());
  sink_.take(records.first(final_count));
  move_bookmark(records.first(final_count));
  if (final_count == records.size()) return;
  hooks_.before_provisional();
  sink_.take(records.subspan(final_count));
}

void ResumedSink::note_opening(std::span<const Record> records) {
  if (records.empty() || opening_.size() == most_opening_records) return;
  for (const Record& record : records) {
    if (opening_.size() < most_opening_records) opening_.push_back(digest_of_record(record));
  }
  const std::vector<Digest> old = std::exchange(old_opening_, {});
  const auto [new_end, old_end] = std::ranges::mismatch(opening_, old);
  if (!old.empty() && (new_end == opening_.end() || old_end == old.end())) {
    throw Failure(Code::checkpoint, concat(input_.name(), " starts just as it did the last time"),
                  "pass `--resume-with whole` if it repeats the log, or `--resume-with rest` if "
                  "its records are new");
  }
  bookmark_.opening = opening_;
}

std::span<const Record> ResumedSink::drop_judged(std::span<const Record> records) {
  for (; to_drop_ > 0 && !records.empty(); records = records.subspan(1)) {
    const Record& record = records.front();
    if (seeks_ && record.offset < bookmark_.last.offset) continue;
    if (--to_drop_ > 0 || digest_of_record(record) == bookmark_.last_digest) continue;
    if (bookmark_.is_cut) break;
    refuse(concat("line ", bookmark_.last.line, " is not the record that was judged last"));
  }
  return records;
}

void ResumedSink::move_bookmark(std::span<const Record> records) {
  if (records.empty()) return;
  const Record& last = records.back();
  bookmark_.is_file = input_.size().has_value();
  bookmark_.record_count += records.size();
  bookmark_.last = {last.offset, last.line};
  bookmark_.last_digest = digest_of_record(last);
  bookmark_.is_cut = last.is_provisional;
  if (!bookmark_.is_file || bookmark_.head_size == most_head_bytes) return;
  // Digest no further than the last record. What follows it may still change, as does the bracket
  // that ends an array.
  const std::size_t own_size = last.kind == Record::Kind::malformed ? 0 : last.raw.size();
  const std::string head = input_.head(std::min(last.offset + own_size, most_head_bytes));
  bookmark_.head_size = head.size();
  bookmark_.head = digest(head);
}

void ResumedSink::finish() const {
  if (to_drop_ > 0)
    refuse(concat("it ends before line ", bookmark_.last.line, ", which was judged last"));
}

void ResumedSink::refuse(std::string_view fault) const {
  throw Failure(Code::checkpoint, concat(input_.name(), " is not the log that was read: ", fault),
                help_for_other_log);
}

}  // namespace gtc::monitor
