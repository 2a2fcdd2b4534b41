#include "tools/gtc/console.h"

#include <fcntl.h>
#include <llvm/Support/FileSystem.h>
#include <unistd.h>

#include <cstdlib>
#include <tuple>
#include <utility>

#include "compiler/support/files.h"
#include "compiler/support/text.h"

namespace gtc::tool {

constexpr const char* erase_line = "\r\x1b[K";

void Progress::update(llvm::function_ref<std::string()> describe) {
  if (Clock::now() < next_update_ || !llvm::errs().is_displayed()) return;
  llvm::errs() << concat(erase_line, printable(describe()));
  is_showing_ = true;
  next_update_ = Clock::now() + std::chrono::milliseconds(100);
}

void Progress::clear() {
  if (std::exchange(is_showing_, false)) llvm::errs() << erase_line;
}

StandardOutput::StandardOutput(Progress& progress) : progress_(progress) {
  SetBufferSize(std::size_t{64} << 10U);
  enable_colors(wants_colour(llvm::outs()));
  // The buffer of llvm::outs() would be allocated by the first write, when memory may have run out.
  llvm::outs().SetUnbuffered();
  // A live monitor should not learn only at its first finding that it cannot print.
  if ((fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) == O_RDONLY)
    error_ = std::make_error_code(std::errc::bad_file_descriptor);
}

void StandardOutput::send() {
  flush();
  check();
}

void StandardOutput::send_durably() {
  send();
  if (std::exchange(is_synchronized_, true)) return;
  llvm::sys::fs::file_status status;
  if (!llvm::sys::fs::status(STDOUT_FILENO, status) && llvm::sys::fs::is_regular_file(status))
    error_ = synchronize(STDOUT_FILENO);
  check();
}

void StandardOutput::end_line() {
  flush();
  if (is_within_line_) write_impl("\n", 1);
}

void StandardOutput::check() const { check_written(standard_stream, error_); }

void StandardOutput::write_impl(const char* bytes, std::size_t size) {
  if (is_displayed()) progress_.clear();
  if (error_ || size == 0) return;
  error_ = write_all(llvm::outs(), {bytes, size});
  is_within_line_ = bytes[size - 1] != '\n';
  is_synchronized_ = false;
}

std::error_code write_output(const std::string& path, std::string_view bytes) {
  namespace fs = llvm::sys::fs;
  fs::file_status named;
  fs::file_status output;
  const bool is_standard_output =
      path == standard_stream || (!fs::status(path, named) && !fs::status(STDOUT_FILENO, output) &&
                                  fs::equivalent(named, output));
  return is_standard_output ? write_all(llvm::outs(), bytes) : write_file(path, bytes);
}

void occupy_closed_streams() {
  // Each `open` takes the lowest free number. The output's stand-in is a folder, since /dev/null
  // would make `-o /dev/null` a name for standard output.
  const auto occupy = [](int stream, const char* path, int mode) {
    if (fcntl(stream, F_GETFD) == -1) std::ignore = open(path, mode);
  };
  occupy(STDIN_FILENO, "/dev/null", O_WRONLY);
  occupy(STDOUT_FILENO, "/", O_RDONLY);
  occupy(STDERR_FILENO, "/dev/null", O_WRONLY);
}

bool wants_colour(const llvm::raw_ostream& stream) {
  const char* no_colour = std::getenv("NO_COLOR");
  return (no_colour == nullptr || *no_colour == 0) && stream.has_colors();
}

}  // namespace gtc::tool
