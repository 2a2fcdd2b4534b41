// Finds where a JSON value ends by its brackets and quotes alone, as its text arrives in pieces.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "monitor/log/byte_search.h"
#include "monitor/log/input.h"

namespace gtc::monitor {

inline bool is_json_blank(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

/// A missing bracket or quote would make a scanner swallow the text that follows. So it stops at
/// the first sign of one, such as a line break in a string, or a `{` where no value can be.
class JsonScanner {
 public:
  enum class Status : std::uint8_t { open, closed, broken };

  /// `start` is the offset of the value's first byte in the input.
  explicit JsonScanner(std::uint64_t start = 0) : position_(start) {}

  /// Goes on from `position` to the end of the value, or of the input's window.
  Status scan(const Input& input);
  /// The same, but reads more while the value is open and the window starts within
  /// `max_record_bytes` of `position`.
  Status scan_record(Input& input, Input::Timeout timeout);

  /// The offset in the input of the first byte that has not been taken.
  std::uint64_t position() const { return position_; }

  /// If a bracket at `offset` is still open, makes its value the one that is scanned, and returns
  /// true. The text up to `position` then need not be scanned again.
  bool narrow_to(std::uint64_t offset);

 private:
  struct Bracket {
    std::uint64_t offset;
    char closer;
  };

  Status scan_string(const char*& at, const char* end);
  Status take(char c, std::uint64_t offset);

  llvm::SmallVector<Bracket, 16> open_;
  std::uint64_t position_;
  char previous_ = 0;
  bool is_in_string_ = false;
  bool is_escaped_ = false;
};

/// Finds the first byte that is a control character, a quote or a backslash, as `find_byte` does.
[[gnu::always_inline]] inline const char* skip_unescaped(const char* at, const char* end) {
  return find_byte(
      at, end, [](Bytes some) { return ((some & ~0x1F) == 0) | (some == '"') | (some == '\\'); });
}

}  // namespace gtc::monitor
