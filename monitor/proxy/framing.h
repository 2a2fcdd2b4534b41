// Cuts the bytes that one side of a JSON-RPC connection sends into frames.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "monitor/proxy/options.h"

namespace gtc::proxy {

/// Some bytes of the stream. Each byte is in exactly one frame.
struct Frame {
  enum class Kind : std::uint8_t {
    message,
    /// Blank lines between messages.
    blank,
    /// Bytes that are no message, for the reason in `fault`.
    faulty,
    /// More bytes of the last faulty frame.
    rest
  };

  Kind kind;
  std::string_view bytes;
  std::string_view body = {};
  std::string fault = {};
};

/// It holds no more than `max_record_bytes` of one message. After a wrong `Content-Length` it goes
/// on at the next such header, which valid JSON cannot contain, since it ends in a line break.
class Framer {
 public:
  explicit Framer(Framing framing) : framing_(framing) {}

  /// This invalidates the frames that were returned before.
  void add(std::string_view bytes);
  /// The next frame, if it is whole. At the end of the stream, what is left is a frame too.
  std::optional<Frame> next(bool is_at_end);

 private:
  std::string_view rest() const { return std::string_view(buffer_).substr(start_); }
  Frame take(std::size_t size, Frame::Kind kind, std::string fault = {});
  std::optional<std::size_t> find_line_end();
  std::optional<std::size_t> find_length_header(std::size_t end);
  std::optional<Frame> next_line(bool is_at_end);
  std::optional<Frame> skip_to_header(bool is_at_end);
  std::optional<Frame> read_headers(bool is_at_end);
  std::optional<Frame> read_header(std::size_t start, std::size_t end);
  std::optional<Frame> read_body(bool is_at_end);
  Frame give_up(std::size_t size, std::string fault);

  Framing framing_;
  std::string buffer_;
  /// Where the next frame starts in the buffer. The other offsets count from there.
  std::size_t start_ = 0;
  /// How far the search for line ends has got, and where the last line that it found ends.
  std::size_t scanned_ = 0;
  std::size_t line_start_ = 0;
  /// The value of the frame's `Content-Length`, and where its body starts if its headers have
  /// ended.
  std::optional<std::size_t> length_;
  std::optional<std::size_t> body_start_;
  /// Whether the bytes up to the next message belong to the last faulty frame.
  bool is_skipping_ = false;
};

/// The fault of a message that passes `max_record_bytes`.
std::string too_long();

/// The frame that has this body.
std::string framed(std::string_view body, Framing framing);

}  // namespace gtc::proxy
