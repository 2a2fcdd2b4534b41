#include "monitor/proxy/framing.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::proxy {
namespace {

constexpr std::size_t max_header_bytes = 8192;
constexpr llvm::StringLiteral length_name = "Content-Length";
/// A `Content-Length` header that follows other bytes is found only if it is no longer than this.
constexpr std::size_t longest_length_header = 64;

/// Where a `Content-Length` header starts in `line`, if the line ends with one.
std::optional<std::size_t> length_header_in(llvm::StringRef line) {
  const llvm::StringRef number = line.take_back(longest_length_header).rtrim();
  const llvm::StringRef before = number.rtrim("0123456789");
  llvm::StringRef name = before.rtrim(" \t");
  if (before == number || !name.consume_back(":") || !name.consume_back_insensitive(length_name))
    return std::nullopt;
  return static_cast<std::size_t>(name.end() - line.begin());
}

}  // namespace

void Framer::add(std::string_view bytes) {
  buffer_.erase(0, std::exchange(start_, 0));
  buffer_ += bytes;
}

std::optional<Frame> Framer::next(bool is_at_end) {
  if (rest().empty()) return std::nullopt;
  if (framing_ == Framing::lines) return next_line(is_at_end);
  if (is_skipping_) return skip_to_header(is_at_end);
  return body_start_ ? read_body(is_at_end) : read_headers(is_at_end);
}

Frame Framer::take(std::size_t size, Frame::Kind kind, std::string fault) {
  const std::string_view bytes = rest().substr(0, size);
  const std::string_view body = bytes.substr(std::min(body_start_.value_or(0), size));
  start_ += size;
  scanned_ = line_start_ = 0;
  length_ = body_start_ = std::nullopt;
  return {kind, bytes, body, std::move(fault)};
}

Frame Framer::give_up(std::size_t size, std::string fault) {
  is_skipping_ = true;
  return take(size, Frame::Kind::faulty, std::move(fault));
}

/// The offset after the next line feed that has not been found before.
std::optional<std::size_t> Framer::find_line_end() {
  const std::size_t found = rest().find('\n', scanned_);
  scanned_ = found == std::string_view::npos ? rest().size() : found + 1;
  return found == std::string_view::npos ? std::nullopt : std::optional(scanned_);
}

/// The start of the next `Content-Length` header, if that is before `end`.
std::optional<std::size_t> Framer::find_length_header(std::size_t end) {
  while (line_start_ < end) {
    const std::optional<std::size_t> line_end = find_line_end();
    if (!line_end) break;
    const std::size_t start = std::exchange(line_start_, *line_end);
    const auto found = length_header_in(rest().substr(start, *line_end - start));
    if (found && start + *found < end) return start + *found;
  }
  return std::nullopt;
}

std::optional<Frame> Framer::next_line(bool is_at_end) {
  const std::optional<std::size_t> end = find_line_end();
  const std::size_t size = end.value_or(rest().size());
  const bool was_skipping = is_skipping_;
  if (was_skipping || size > max_record_bytes) {
    is_skipping_ = !end;
    return was_skipping ? take(size, Frame::Kind::rest)
                        : take(size, Frame::Kind::faulty, too_long());
  }
  if (!end && !is_at_end) return std::nullopt;
  const llvm::StringRef line = rest().substr(0, size);
  if (length_header_in(line) == 0U)
    return take(size, Frame::Kind::faulty, "the line is a header: pass `--framing lsp`");
  if (line.trim().contains('\r'))
    return take(size, Frame::Kind::faulty,
                "the line has a carriage return, at which some programs would split it");
  return take(size, line.trim().empty() ? Frame::Kind::blank : Frame::Kind::message);
}

std::optional<Frame> Framer::skip_to_header(bool is_at_end) {
  const std::optional<std::size_t> header = find_length_header(rest().size());
  is_skipping_ = !header;
  // The last bytes may be the start of a header.
  const std::size_t kept =
      is_at_end ? 0 : std::min(rest().size() - line_start_, longest_length_header);
  const std::size_t size = header.value_or(rest().size() - kept);
  if (size == 0 && !header) return std::nullopt;
  return take(size, Frame::Kind::rest);
}

std::optional<Frame> Framer::read_headers(bool is_at_end) {
  while (const std::optional<std::size_t> end = find_line_end()) {
    if (std::optional<Frame> frame = read_header(std::exchange(line_start_, *end), *end))
      return frame;
    if (body_start_) return read_body(is_at_end);
  }
  if (rest().size() > max_header_bytes)
    return give_up(rest().size() - longest_length_header, "the headers of the message do not end");
  if (!is_at_end) return std::nullopt;
  return give_up(rest().size(), "the stream ends before the headers of a message do");
}

/// Takes one line of the headers, and returns a frame if that shows that they are none.
std::optional<Frame> Framer::read_header(std::size_t start, std::size_t end) {
  const llvm::StringRef line = llvm::StringRef(rest().substr(start, end - start)).rtrim();
  if (line.empty()) {
    if (start == 0) return take(end, Frame::Kind::blank);
    if (!length_) return give_up(end, "the message has no `Content-Length`");
    if (*length_ > max_record_bytes) return give_up(end, too_long());
    body_start_ = end;
    return std::nullopt;
  }
  const auto [name, value] = line.split(':');
  const bool is_token = llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '-'; });
  if (!is_token || name.empty() || name == line || length_header_in(value) ||
      end > max_header_bytes) {
    return give_up(start + length_header_in(line).value_or(end - start),
                   concat(ticked(shortened(valid_utf8(line), 60)),
                          " is no header: is the `Content-Length` before it too small?"));
  }
  if (!name.equals_insensitive(length_name)) return std::nullopt;
  if (length_) return give_up(start, "the message has two `Content-Length` headers");
  if (value.trim().getAsInteger(10, length_.emplace()))
    return give_up(end, "the `Content-Length` of the message is no number of bytes");
  return std::nullopt;
}

std::optional<Frame> Framer::read_body(bool is_at_end) {
  const std::size_t end = *body_start_ + *length_;
  const auto cut_at = [&](std::size_t size) {
    return take(size, Frame::Kind::faulty,
                concat("the `Content-Length` is ", *length_, ", but the message has ",
                       counted(size - *body_start_, "byte")));
  };
  if (const std::optional<std::size_t> header = find_length_header(end)) return cut_at(*header);
  if (rest().size() >= end) return take(end, Frame::Kind::message);
  return is_at_end ? std::optional(cut_at(rest().size())) : std::nullopt;
}

std::string too_long() {
  return concat("the message is longer than ", max_record_bytes / mebibyte, " MiB");
}

std::string framed(std::string_view body, Framing framing) {
  if (framing == Framing::lines) return concat(body, "\n");
  return concat(length_name, ": ", body.size(), "\r\n\r\n", body);
}

}  // namespace gtc::proxy
