// What the readers of all formats share: lines in, and records out.
#pragma once

#include <llvm/Support/Allocator.h>

#include <optional>
#include <string>
#include <string_view>

#include "monitor/log/input.h"
#include "monitor/log/mapping.h"

namespace gtc::monitor {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
inline constexpr std::string_view blanks = " \t\r\n";

/// A reader calls `begin`, then `fill` for the sources that it finds, then `deliver` or `reject`.
class Log {
 public:
  /// `patience` bounds the wait for the further lines of a record.
  Log(Input& input, Mapping& mapping, RecordSink& sink, Input::Patience patience);

  Input& input() const { return input_; }
  Mapping& mapping() const { return mapping_; }
  Input::Patience patience() const { return patience_; }
  Record& record() { return record_; }

  /// The next line with something on it, at the start of the window and not yet consumed. An
  /// oversized one is reported and passed over.
  std::optional<Input::Line> next_line();

  /// Starts a record at the window's first line. Returns false if `--regex` has disposed of it.
  bool begin(std::string_view raw);
  /// The same, and if it is not UTF-8.
  bool begin_text(std::string_view raw);

  /// The first value for a slot stays, so a group wins over a key.
  void fill(SlotId slot, Cell cell) {
    if (record_.cells[slot].is_absent()) record_.cells[slot] = cell;
  }

  /// A copy that lasts as long as the record.
  std::string_view save(std::string_view text) { return saver_.save(llvm::StringRef(text)); }

  void deliver();
  /// Reports the record at the window's first line.
  void reject(const std::string& message) { sink_.malformed(input_.line_number(), message); }

 private:
  void clear(std::string_view raw);

  Input& input_;
  Mapping& mapping_;
  RecordSink& sink_;
  Input::Patience patience_;
  Record record_;
  llvm::BumpPtrAllocator arena_;
  llvm::StringSaver saver_{arena_};
};

/// What is said of a record past `max_record_bytes`.
std::string oversized_message();

}  // namespace gtc::monitor
