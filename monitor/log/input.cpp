#include "monitor/log/input.h"

#include <fcntl.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cassert>
#include <cerrno>
#include <cstring>
#include <tuple>
#include <utility>

#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::monitor {
namespace {

namespace fs = llvm::sys::fs;

constexpr std::size_t chunk_bytes = std::size_t{64} << 10U;
constexpr std::chrono::milliseconds poll_period{100};

bool becomes_ready(int file, std::chrono::milliseconds wait) {
  pollfd request{.fd = file, .events = POLLIN, .revents = 0};
  return poll(&request, 1, static_cast<int>(wait.count())) > 0;
}

}  // namespace

std::uint64_t count_lines(std::string_view text) {
  std::uint64_t count = 0;
  // A count that fits a byte lets the compiler compare a whole vector of them at a time.
  for (constexpr std::size_t block = 240; !text.empty();
       text.remove_prefix(std::min(block, text.size()))) {
    std::uint8_t some = 0;
    for (const char c : text.substr(0, block))
      some = static_cast<std::uint8_t>(some + (c == '\n' ? 1 : 0));
    count += some;
  }
  return count;
}

Input::Filters::Filters(const std::string& encoding)
    : transcoder(encoding.empty() ? nullptr : transcoding_filter(encoding)) {}

std::optional<std::size_t> Input::Filters::read(std::span<char> out, ByteSource file) const {
  const auto decompressed = [&](std::span<char> room) { return decompressor->read(room, file); };
  return transcoder ? transcoder->read(out, decompressed) : decompressed(out);
}

Input::Input(const std::string& path, PollCallback on_poll, std::string encoding)
    : name_(name_of(path)),
      encoding_(std::move(encoding)),
      filters_(encoding_),
      on_poll_(std::move(on_poll)),
      buffer_(chunk_bytes + padding) {
  if (path != "-") {
    // Without O_NONBLOCK, opening a named pipe would block until it has a writer, and the periodic
    // callback would not run.
    file_ = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file_ < 0) fail({errno, std::generic_category()});
  }
  fs::file_status status;
  if (fs::status(file_, status) || !fs::is_regular_file(status)) return;
  size_ = status.getSize();
  id_ = status.getUniqueID();
  // Standard input may start in the middle of a file.
  last_record_ = bytes_read_ = file_offset_ = static_cast<std::uint64_t>(lseek(file_, 0, SEEK_CUR));
}

std::string Input::name_of(const std::string& path) {
  return path == "-" ? "stdin" : valid_utf8(path);
}

Input::~Input() {
  if (file_ != fs::getStdinHandle()) std::ignore = fs::closeFile(file_);  // it was only read
}

void Input::fail(std::error_code error) const {
  throw Failure(Code::unreadable, concat("cannot read ", name_, ": ", error.message()));
}

std::string Input::head(std::size_t bytes) const {
  const Filters filters(encoding_);
  std::uint64_t offset = 0;
  const auto read_slice = [&](std::span<char> out) {
    auto count = fs::readNativeFileSlice(file_, {out.data(), out.size()}, offset);
    if (!count) fail(llvm::errorToErrorCode(count.takeError()));
    offset += *count;
    return std::optional(*count);
  };
  std::string text(bytes + padding, 0);
  std::size_t size = 0;
  for (std::size_t count = 1; size < bytes && count > 0; size += count)
    count = filters.read(std::span(text).subspan(size), read_slice).value_or(0);
  text.resize(std::min(size, bytes));
  return text;
}

void Input::seek(Position position) {
  if (is_compressed() || filters_->transcoder) {
    while (bytes_read_ < position.offset && !is_at_end_) {
      begin_ = end_;
      note_record();
      read_more();
    }
    begin_ = end_ - (bytes_read_ - std::min(bytes_read_, position.offset));
    line_number_ = position.line;
    return;
  }
  if (before_reading_) before_reading_();
  if (lseek(file_, static_cast<off_t>(position.offset), SEEK_SET) < 0)
    fail({errno, std::generic_category()});
  filters_->decompressor->restart();
  file_offset_ = position.offset;
  is_at_end_ = false;
  assign("", position);
}

void Input::assign(std::string_view text, Position position) {
  buffer_.resize(std::max(buffer_.size(), text.size() + padding));
  std::ranges::copy(text, buffer_.begin());
  begin_ = 0;
  end_ = text.size();
  bytes_read_ = position.offset + text.size();
  line_number_ = position.line;
  may_have_nul_ = text.find('\0') != std::string_view::npos;
}

void Input::move_lines(std::string_view text, std::uint64_t lines, Input& part) {
  const std::string_view rest = window().substr(text.size());
  part.begin_ = begin_;
  part.end_ = begin_ + text.size();
  part.bytes_read_ = bytes_read_ - rest.size();
  part.line_number_ = line_number_;
  part.may_have_nul_ = may_have_nul_;
  buffer_.swap(part.buffer_);
  assign(rest, {part.bytes_read_, line_number_ + lines});
}

std::optional<std::size_t> Input::read_file(std::span<char> out, Timeout timeout) {
  for (std::chrono::milliseconds waited{}; !size_ && !becomes_ready(file_, poll_period);) {
    on_poll_(*this);
    waited += poll_period;
    if (timeout && waited >= *timeout) return std::nullopt;
  }
  on_poll_(*this);  // the wait took time
  llvm::Expected<std::size_t> count = fs::readNativeFile(file_, {out.data(), out.size()});
  if (!count) fail(llvm::errorToErrorCode(count.takeError()));
  file_offset_ += *count;
  return *count;
}

bool Input::read_more(Timeout timeout) {
  if (is_at_end_) return false;
  if (before_reading_) before_reading_();
  on_poll_(*this);
  if (bytes_read_ - last_record_ > max_recordless_bytes && is_compressed()) {
    fault_ = concat("the archive has no record in ", max_recordless_bytes / mebibyte,
                    " MiB, so the rest is not read");
    is_at_end_ = true;
    return false;
  }
  if (end_ + chunk_bytes + padding > buffer_.size()) {
    std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
    buffer_.resize(std::max(buffer_.size(), (2 * end_) + chunk_bytes + padding));
  }
  const std::optional<std::size_t> count = filters_->read(
      {&buffer_[end_], chunk_bytes}, [&](std::span<char> out) { return read_file(out, timeout); });
  if (!count) return false;
  may_have_nul_ = may_have_nul_ || std::memchr(&buffer_[end_], 0, *count) != nullptr;
  end_ += *count;
  bytes_read_ += *count;
  is_at_end_ = *count == 0;
  if (is_at_end_) fault_ = filters_->decompressor->fault();
  if (is_at_end_ && fault_.empty() && filters_->transcoder) fault_ = filters_->transcoder->fault();
  return !is_at_end_;
}

std::optional<Input::Line> Input::line(std::size_t offset, Timeout timeout) {
  std::size_t stop = window().find('\n', offset);
  while (stop == std::string_view::npos && window().size() <= max_record_bytes) {
    const std::size_t searched = window().size();
    if (read_more(timeout)) {
      stop = window().find('\n', searched);
    } else if (is_at_end_ && offset < searched && fault_.empty()) {
      break;
    } else {
      return std::nullopt;
    }
  }
  stop = std::min(stop, window().size());
  std::string_view text = window().substr(offset, stop - offset);
  if (text.ends_with('\r')) text.remove_suffix(1);
  return Line{text, std::min(stop + 1, window().size()), stop > max_record_bytes};
}

void Input::consume(std::size_t bytes) {
  assert(bytes <= window().size() && "only bytes that have been read are consumed");
  line_number_ += count_lines(window().substr(0, bytes));
  begin_ += bytes;
}

void Input::consume(const Line& line) {
  begin_ += line.end;
  line_number_ += line.is_partial ? 0 : 1;
  while (line.is_oversized && buffer_[begin_ - 1] != '\n' && read_more()) {
    begin_ += std::min(window().find('\n'), window().size() - 1) + 1;
  }
}

}  // namespace gtc::monitor
