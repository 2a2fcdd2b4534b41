// The part of log reading that all formats share: finding lines, applying the mapping, and passing
// records to the sink.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Allocator.h>

#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/support/limits.h"
#include "compiler/support/workers.h"
#include "monitor/log/input.h"
#include "monitor/log/mapping.h"

namespace gtc::monitor {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
inline constexpr std::string_view blanks = " \t\r\n";
inline constexpr std::string_view encoding_remedy =
    "name the log's encoding, as in `--encoding windows-1252`";

class JsonObjectReader;

// Note [NUL bytes]
//
// A log that is truncated while it is being written, or whose machine crashed, has a run of NUL
// bytes where nothing was written, and then the next record with no line feed before it. A run at
// the start of a line is skipped. A run within a line ends that line if it is followed by a record
// or by nothing. Any other NUL belongs to a value.
//
// The part of a line before such a run is a *fragment*: the run may have replaced the rest of it.
// So a value that reaches the run is unreadable, and a fragment that matches no regex is malformed
// and not merely skipped.

/// One log as the reader of a format sees it. For each record, the reader calls `begin`, fills
/// `record()` with the sources that it finds, and calls `deliver` or `reject`.
///
/// The sink gets the records in batches. Records point into the input's window, so a batch is
/// always flushed before the input is next read.
class Log {
 public:
  /// The timeout bounds the wait for the further lines of a record. The `workers`, if any, share
  /// the reading of a file.
  Log(Input& input, Mapping& mapping, RecordSink& sink, Input::Timeout timeout,
      Workers* workers = nullptr);
  /// A Log for a chunk of `whole` that another thread reads. It keeps all its records until
  /// `flush`.
  Log(Input& part, const Log& whole);
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log();

  Input& input() const { return input_; }
  Mapping& mapping() const { return mapping_; }
  Input::Timeout timeout() const { return timeout_; }
  /// Null unless other threads may read chunks of the log.
  Workers* workers() const { return workers_; }
  /// The record that is being filled.
  Record& record() { return records_[count_]; }

  /// The next line that is not blank. It is at the start of the window, and is not yet consumed. An
  /// oversized line is rejected and skipped.
  std::optional<Input::Line> next_line() {
    const std::string_view window = input_.window();
    const std::size_t stop = window.find('\n');
    if (stop > max_record_bytes || window.front() <= ' ' || window.front() > '~' ||
        input_.line_number() >= end_line_)
      return next_unusual_line();
    return Input::Line{window.substr(0, window[stop - 1] == '\r' ? stop - 1 : stop), stop + 1,
                       false};
  }
  /// Cuts `line` at the first run of NUL bytes that is followed by nothing, or by text for which
  /// `is_record` holds. See Note [NUL bytes].
  Input::Line before_nuls(const Input::Line& line,
                          llvm::function_ref<bool(std::string_view)> is_record) {
    is_fragment_ = false;
    return input_.may_have_nul() ? cut_at_nuls(line, is_record) : line;
  }
  /// Whether the line that `before_nuls` last returned is a fragment.
  bool is_fragment() const { return is_fragment_; }
  /// Makes `next_line` find nothing past this many more lines.
  void stop_after(std::uint64_t lines) { end_line_ = input_.line_number() + lines; }

  /// See RecordSink::expect_spans. No reader may have looked at the mapping's sources yet.
  void expect_spans();

  /// Says that the records before this position have been judged, so they need not be read.
  void resume_at(Input::Position record) { resumption_ = record; }
  /// Seeks to the position given to `resume_at`, and returns whether that moved the input. A reader
  /// calls it once it has what it needs from the start of the file, such as a table's header.
  bool skip_ahead();
  /// A reader calls this when it runs out of input inside a record. At the end of the input, that
  /// record and all later ones become provisional.
  void note_cut() { is_cut_ = is_cut_ || input_.is_at_end(); }

  /// Starts a record at the window's first line, and applies `--regex` to it. Returns false if that
  /// has already skipped or rejected the record. If the time of a skipped record is wanted, this
  /// returns true: the record is read like any other, and `deliver` or `reject` marks it as
  /// skipped.
  bool begin(std::string_view raw);
  /// Like `begin`, and also checks the text's encoding. A reader that uses `checked_text` must call
  /// this.
  bool begin_text(std::string_view raw);
  /// A cell for text that lives as long as the record. It is unreadable if the text is not UTF-8 or
  /// has a NUL byte.
  Cell checked_text(std::string_view text) {
    return is_clean_text_ ? Cell{Cell::Kind::text, text} : checked({Cell::Kind::text, text});
  }
  /// A cell that makes the record malformed, for the reason `why`, if the verdict needs its value.
  Cell unreadable(const std::string& why);
  /// An unreadable cell for a value that runs into NUL bytes.
  Cell cut_short();

  /// Whether no `--regex` matches the current record.
  bool is_skipping() const { return is_skipping_; }

  /// Copies text so that it lives as long as the record. Text in the input's window needs no copy.
  std::string_view save(std::string_view text) { return llvm::StringRef(text).copy(arena_); }
  /// Likewise, and `Input::padding` bytes can be read past the copy's end.
  std::string_view save_padded(std::string_view text);
  /// Likewise copies a cell, which may be unreadable.
  Cell copy_of(const Cell& cell) {
    has_unreadable_ |= cell.kind == Cell::Kind::unreadable;
    return {cell.kind, save(cell.text)};
  }

  /// Computes the mapped values, and adds the current record to the batch.
  void deliver();
  /// Adds a malformed record at the window's first line to the batch.
  void reject(const std::string& message);
  /// The same for a skipped record.
  void skip();
  /// The same for one that stands for a conversation without events, whose key has this slot.
  void skip(SlotId slot, std::string_view key);
  /// At the end of the input: adds a malformed record that is about the whole file, at its first
  /// line. It adds none if the input has a fault, which may be the cause.
  void reject_whole(const std::string& message);

  /// Runs the sink's `preview` on the batch. Any thread may do this ahead of `flush`.
  void preview();
  /// Passes the batch to the sink.
  void flush();

 private:
  std::optional<Input::Line> next_unusual_line();
  Input::Line cut_at_nuls(const Input::Line& line,
                          llvm::function_ref<bool(std::string_view)> is_record);
  void skip_nuls();
  Cell checked(Cell cell);
  Cell checked_group(Cell group, bool was_repaired);
  void clear(std::string_view raw);
  void finish(Record::Kind kind);

  Input& input_;
  Mapping& mapping_;
  RecordSink& sink_;
  Input::Timeout timeout_;
  Workers* workers_ = nullptr;
  Input::Position resumption_;
  bool is_cut_ = false;
  bool is_fragment_ = false;
  /// These three describe the current record. Its text is clean if it is UTF-8 and has no NUL byte.
  bool is_skipping_ = false;
  bool is_clean_text_ = true;
  bool has_unreadable_ = false;
  std::size_t batch_size_ = std::numeric_limits<std::size_t>::max();
  std::uint64_t end_line_ = std::numeric_limits<std::uint64_t>::max();
  /// The `count_` records of the batch, then the current record, then spares for reuse.
  std::vector<Record> records_;
  std::size_t count_ = 0;
  std::size_t previewed_ = 0;
  llvm::BumpPtrAllocator arena_;
  /// Reads JSON that is inside a column, a group or a value of logfmt. It is made on first use.
  std::unique_ptr<JsonObjectReader> inner_json_;
};

/// The error message for a record that is longer than `max_record_bytes`.
std::string oversized_message();

}  // namespace gtc::monitor
