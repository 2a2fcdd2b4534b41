#include "monitor/log/log.h"

#include <algorithm>

#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::monitor {

Log::Log(Input& input, Mapping& mapping, RecordSink& sink, Input::Patience patience)
    : input_(input),
      mapping_(mapping),
      sink_(sink),
      patience_(patience),
      record_{.cells = IdVector<SlotId, Cell>(mapping.slot_count())} {}

std::optional<Input::Line> Log::next_line() {
  while (const std::optional<Input::Line> line = input_.line()) {
    const auto first = static_cast<unsigned char>(line->text.empty() ? ' ' : line->text.front());
    if (first > ' ' && first < 0x80 && !line->is_oversized) return line;
    if (line->text.starts_with(byte_order_mark)) {  // files that were joined have one each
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

void Log::clear(std::string_view raw) {
  record_.line = input_.line_number();
  record_.raw = raw;
  std::ranges::fill(record_.cells, Cell());
  if (arena_.getBytesAllocated() > 0) arena_.Reset();
}

bool Log::begin(std::string_view raw) {
  if (mapping_.has_regex()) return begin_text(raw);
  clear(raw);
  return true;
}

bool Log::begin_text(std::string_view raw) {
  clear(raw);
  if (!is_utf8(raw)) {
    reject("the record is not valid UTF-8");
    return false;
  }
  if (!mapping_.has_regex() || mapping_.search(record_)) return true;
  sink_.skip(record_.line);
  return false;
}

void Log::deliver() {
  mapping_.complete(record_, input_.name(), saver_);
  sink_.take(record_);
}

std::string oversized_message() {
  return concat("the record is longer than ", max_record_bytes / mebibyte, " MiB");
}

}  // namespace gtc::monitor
