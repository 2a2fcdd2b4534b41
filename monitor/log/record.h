// Records, which are what every log reader produces, and the interface that receives them.
//
// A *record* is one entry of a log: a line, a row of a table, or a JSON object. Readers do not keep
// all of its values. Before the reading starts, the monitor asks the Mapping for each value that it
// needs and gets a *slot*, which is an index. A record then has one *cell* for each slot.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "compiler/model/alphabet.h"
#include "compiler/support/duration.h"

namespace gtc::monitor {

enum class SlotId : std::uint32_t {};

/// The value of one slot in one record. Its text is valid UTF-8, apart from the bytes that delimit
/// the items of a list.
struct Cell {
  /// `text` comes from a table, a regex or a template, and has no type until a message's field
  /// gives it one. `string` to `object` are JSON's types. The text of an `unreadable` cell says why
  /// the value could not be read; the Log deals with such cells, and no sink sees one.
  ///
  /// Checkpoints store these numbers, so their order must not change.
  enum class Kind : std::uint8_t {
    absent,
    text,
    string,
    number,
    boolean,
    list,
    object,
    unreadable
  };

  /// Ends each item of a list. No UTF-8 text holds this byte.
  static constexpr char item_end = '\xff';

  /// The byte that starts an item of kind `of`, in a list that is wanted as a typed field. No UTF-8
  /// text holds such a byte either.
  static constexpr char item_mark(Kind of) {
    return static_cast<char>(0xF8 + static_cast<int>(of));
  }
  static std::string_view without_mark(std::string_view item) {
    const bool is_marked = !item.empty() && item.front() >= item_mark(Kind::absent) &&
                           item.front() <= item_mark(Kind::boolean);
    return item.substr(is_marked ? 1 : 0);
  }

  Kind kind = Kind::absent;
  std::string_view text = {};

  bool is_absent() const { return kind == Kind::absent; }
  bool is_scalar() const { return kind < Kind::list; }
};

/// What a time is measured from. Checkpoints store these numbers.
enum class TimeOrigin : std::uint8_t {
  /// No time has been read.
  none,
  /// Times have been read, but the checkpoint was of format 1, which does not record their
  /// origin.
  unknown,
  /// The time is a number too small to be a date, such as the seconds since a program started.
  arbitrary,
  /// The time is a number, counted from 1970 in UTC.
  epoch,
  /// The time is a date with an offset from UTC.
  utc,
  /// The time is a date in a zone whose offset is not written.
  local
};

/// A time whose text means the same whatever came before it, and so can be parsed on any thread.
struct ParsedTime {
  Duration time;
  /// It is `none` for a count whose unit is given.
  TimeOrigin origin;
};

/// One entry of a log. Its strings are borrowed, and are valid until the sink's `take` returns.
struct Record {
  /// A record is `skipped` if no `--regex` matches it. Only its `time` cell then counts, which is
  /// filled if the time is wanted and the record can be parsed without the regex. A JSON document
  /// without nested records is skipped too.
  enum class Kind : std::uint8_t { event, skipped, malformed };

  /// What RecordSink::preview computes ahead of `take`: the hash of the key that names the event's
  /// conversation, the event's symbol, and the record's time.
  struct Preview {
    std::uint64_t key_hash = 0;
    std::optional<SymbolId> symbol = {};
    std::optional<ParsedTime> time = {};
  };

  /// For a span, the digests of its id and its parent's. 0 stands for none.
  struct SpanIds {
    std::uint64_t id = 0;
    std::uint64_t parent = 0;
  };

  /// Sets a cell unless it has a value already. A regex's groups are filled in first, so they take
  /// precedence over keys and columns.
  void fill(SlotId slot, Cell cell) {
    if (cells[slot].is_absent()) cells[slot] = cell;
  }

  /// The line of the file on which the record starts.
  std::uint64_t line = 0;
  /// The offset of the record's first byte in the file.
  std::uint64_t offset = 0;
  /// The record's text. For a malformed record, a message that says what is wrong with it.
  std::string_view raw = {};
  IdVector<SlotId, Cell> cells = {};
  Preview preview = {};
  SpanIds span = {};
  /// The column separator, if the record is a row of a table. If that is not a comma, `1,5` is a
  /// number.
  char separator = ',';
  Kind kind = Kind::event;
  /// True if the input ended inside this record or an earlier one. If the file grows, the same
  /// bytes may be read as a different record.
  bool is_provisional = false;
  /// True if it is skipped, and stands for a whole conversation without events.
  bool is_empty_conversation = false;
};

/// Why a record with this label cell is malformed, or null if it is not.
inline const char* label_fault(const Cell& label) {
  if (!label.is_scalar()) return "the label is an array or an object";
  return label.text.empty() ? "the record has no label" : nullptr;
}

/// Receives a log's records in batches.
class RecordSink {
 public:
  virtual ~RecordSink() = default;

  /// Sets the `preview` of each record. It is called before `take` gets these records, on any
  /// thread, and possibly while another thread is in `take`.
  virtual void preview(std::span<Record> records) const = 0;

  /// Receives each record exactly once, in the order of the log.
  virtual void take(std::span<const Record> records) = 0;

  /// Says, before a file's first record, that it has spans, which are exported as they end and so
  /// have to be sorted. The sink may then ask the mapping for further values.
  virtual void expect_spans() {}
};

}  // namespace gtc::monitor
