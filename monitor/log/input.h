// Buffered reading of a file or a pipe, which may be compressed or in another encoding.
#pragma once

#include <llvm/Support/FileSystem/UniqueID.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "monitor/log/filters.h"

namespace gtc::monitor {

/// A file or a pipe, seen through a *window*: the bytes that have been read but not yet consumed.
/// All offsets and bytes are those of the text, after any decompression and conversion to UTF-8.
class Input {
 public:
  /// A callback for periodic work. It is called before and after each wait for input, and ten times
  /// a second while a pipe is silent. It may throw.
  using PollCallback = std::function<void(const Input&)>;
  /// How long to wait for a silent pipe. Without a value, the wait has no limit.
  using Timeout = std::optional<std::chrono::milliseconds>;

  /// The position of a byte in the input.
  struct Position {
    std::uint64_t offset = 0;
    std::uint64_t line = 1;
  };

  /// This many bytes can be read past the end of the window, as simdjson requires.
  static constexpr std::size_t padding = 64;

  struct Line {
    /// The line without its LF or CRLF.
    std::string_view text;
    /// Where in the window the next line starts.
    std::size_t end;
    /// True if the line ends past `max_record_bytes`. `text` is then only its start.
    bool is_oversized;
    /// True if the line was cut at a run of NUL bytes, after which the physical line continues.
    bool is_partial = false;
  };

  /// Opens `path`, where `-` is standard input. This and every read throw Failure on a system
  /// error. An empty `encoding` stands for UTF-8.
  Input(const std::string& path, PollCallback on_poll, std::string encoding = "");
  /// An input with no file behind it. `assign` supplies its text.
  explicit Input(std::string name) : name_(std::move(name)), is_at_end_(true) {}
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input();

  /// The name that reports show.
  static std::string name_of(const std::string& path);
  const std::string& name() const { return name_; }
  /// The size of a regular file when it was opened. A pipe has none.
  std::optional<std::uint64_t> size() const { return size_; }
  /// How much of that size has been read.
  std::uint64_t file_offset() const { return file_offset_; }
  const std::string& encoding() const { return encoding_; }
  std::uint64_t bytes_read() const { return bytes_read_; }
  /// The line of the window's first byte.
  std::uint64_t line_number() const { return line_number_; }
  Position position() const { return {bytes_read_ - (end_ - begin_), line_number_}; }
  bool is_at_end() const { return is_at_end_; }
  /// At the end of an archive or a character that is damaged or cut short, says so. Otherwise it is
  /// empty.
  const std::string& fault() const { return fault_; }
  /// If this is false, the window has no NUL byte, and readers need not search each line for one.
  bool may_have_nul() const { return may_have_nul_; }

  /// The file's device and inode, which survive a rename. This, `head` and `seek` need a regular
  /// file.
  llvm::sys::fs::UniqueID id() const { return id_; }
  /// The first `bytes` of the file, or all of it if it is shorter.
  std::string head(std::size_t bytes) const;
  /// Continues reading at `position`, which must not be before the window.
  void seek(Position position);

  void number_lines_from(std::uint64_t first) { line_number_ = first; }
  /// Says that a record has been found, which keeps an archive within `max_recordless_bytes`.
  void note_record() { last_record_ = bytes_read_; }

  std::string_view window() const { return {buffer_.data() + begin_, end_ - begin_}; }

  /// Replaces the window with a copy of `text`, which lies at `position` in its log.
  void assign(std::string_view text, Position position);

  /// Consumes `text`, which starts the window and has so many lines, and makes it the window of
  /// `part`. The two swap their buffers, so no consumed bytes stay valid.
  void move_lines(std::string_view text, std::uint64_t lines, Input& part);

  /// Sets a callback that runs before each read or seek, while the consumed bytes are still valid.
  void before_reading(std::function<void()> call) { before_reading_ = std::move(call); }

  /// Extends the window, which may move it in memory. Returns false at the end of the input, or if
  /// the wait timed out.
  bool read_more(Timeout timeout = {});

  /// The line that starts at `offset` in the window, reading more as needed. The line that a
  /// `fault` has cut short is not given.
  std::optional<Line> line(std::size_t offset = 0, Timeout timeout = {});

  /// Drops bytes from the front of the window. They stay valid until the next read.
  void consume(std::size_t bytes);
  /// Drops the line that `line(0)` returned, up to its real end even if it is oversized.
  void consume(const Line& line);

 private:
  /// The filters that lie between a file and its text.
  struct Filters {
    explicit Filters(const std::string& encoding);
    std::optional<std::size_t> read(std::span<char> out, ByteSource file) const;

    std::unique_ptr<Filter> decompressor = decompressing_filter();
    /// Null for UTF-8.
    std::unique_ptr<Filter> transcoder;
  };

  [[noreturn]] void fail(std::error_code error) const;
  std::optional<std::size_t> read_file(std::span<char> out, Timeout timeout);
  bool is_compressed() const { return !filters_->decompressor->is_transparent(); }

  std::string name_;
  std::string encoding_;
  std::optional<Filters> filters_;
  std::string fault_;
  PollCallback on_poll_;
  std::function<void()> before_reading_;
  int file_ = 0;
  std::optional<std::uint64_t> size_;
  llvm::sys::fs::UniqueID id_{0, 0};
  std::vector<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::uint64_t file_offset_ = 0;
  std::uint64_t bytes_read_ = 0;
  std::uint64_t last_record_ = 0;
  std::uint64_t line_number_ = 1;
  bool is_at_end_ = false;
  bool may_have_nul_ = false;
};

/// The number of line feeds in `text`.
std::uint64_t count_lines(std::string_view text);

}  // namespace gtc::monitor
