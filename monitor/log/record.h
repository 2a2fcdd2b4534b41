// One record of a log, reduced to the values that something asked for.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "compiler/support/id.h"

namespace gtc::monitor {

enum class SlotId : std::uint32_t {};

/// A value, always as valid UTF-8 text.
struct Cell {
  /// `text` has no type until a message gives it one. The kinds after it are JSON's.
  enum class Kind : std::uint8_t { absent, text, string, number, boolean, list, object };

  /// Ends each item of a list. No UTF-8 text holds this byte.
  static constexpr char item_end = '\xff';

  Kind kind = Kind::absent;
  std::string_view text = {};

  bool is_absent() const { return kind == Kind::absent; }
  bool is_scalar() const { return kind < Kind::list; }
};

/// Its text lasts until the next record is read.
struct Record {
  /// The physical line on which it starts.
  std::uint64_t line = 0;
  std::string_view raw = {};
  IdVector<SlotId, Cell> cells = {};
  /// Of its table. Where that is no comma, `1,5` is a number.
  char separator = ',';
};

/// Hears of each record exactly once, in the order of the log.
class RecordSink {
 public:
  virtual ~RecordSink() = default;

  virtual void take(const Record& record) = 0;
  /// No `--regex` matches it.
  virtual void skip(std::uint64_t line) = 0;
  virtual void malformed(std::uint64_t line, const std::string& message) = 0;
};

}  // namespace gtc::monitor
