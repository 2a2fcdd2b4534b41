// The standard streams of the process: output that is written as it comes, and a progress line.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>

namespace gtc::tool {

/// A line on standard error that shows how far long work has got. It appears only on a terminal,
/// and only once the work has taken a while.
class Progress {
 public:
  ~Progress() { clear(); }

  /// Shows the text that `describe` gives, unless the line was updated a moment ago.
  void update(llvm::function_ref<std::string()> describe);
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point next_update_ = Clock::now() + std::chrono::milliseconds(300);
  bool is_showing_ = false;
};

/// Buffered standard output, which takes the progress line off the terminal before it writes there.
class StandardOutput final : public llvm::raw_ostream {
 public:
  explicit StandardOutput(Progress& progress);
  ~StandardOutput() override { flush(); }

  /// Throws Failure if a write has failed.
  void check() const;
  /// Flushes, and then checks.
  void send();
  /// Like `send`, and if the output is a file, waits until that would outlast a power cut.
  void send_durably();
  /// Prints what is buffered, and ends a line that is half written. It allocates no memory.
  void end_line();

  bool is_displayed() const override { return llvm::outs().is_displayed(); }

 private:
  void write_impl(const char* bytes, std::size_t size) override;
  std::uint64_t current_pos() const override { return llvm::outs().tell(); }

  Progress& progress_;
  std::error_code error_;
  bool is_within_line_ = false;
  bool is_synchronized_ = true;
};

/// Like `write_file`, but prints the bytes if `path` is `-` or another name for standard output.
/// With `-o /dev/stdout >> log`, replacing the file would lose what the log held.
std::error_code write_output(const std::string& path, std::string_view bytes);

/// Must come before any file is opened. If standard input, output or error is closed, the next file
/// would get its number, and with that what was meant for the stream. So this gives the number to a
/// stand-in, on which reading the input or writing the output fails, and errors are discarded.
void occupy_closed_streams();

/// Whether the stream is a terminal that has colours, and the user has not turned them off.
bool wants_colour(const llvm::raw_ostream& stream);

}  // namespace gtc::tool
