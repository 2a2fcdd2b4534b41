// Numbers and texts as the bytes of a checkpoint, the same on every machine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "compiler/support/diagnostic.h"
#include "compiler/support/duration.h"

namespace gtc::monitor {

/// The latest format of checkpoints. See Note [Checkpoints].
inline constexpr std::uint64_t checkpoint_format = 4;

/// An xxHash64. Checkpoints hold these, so how one is made must never change.
using Digest = std::uint64_t;

Digest digest(std::string_view bytes);
Digest digest(std::uint64_t first, std::uint64_t second);

/// Writes a digest as 16 hexadecimal digits.
std::string to_hex(Digest digest);

/// The digests of the spec and the options that a checkpoint was written with, which must match for
/// it to be resumed. Each part's key is the phrase by which an error names it. An option has no
/// part while it has its default, so a later gtc can add options.
using Signature = std::map<std::string, Digest>;

/// Appends values to a string of bytes.
class Encoder {
 public:
  /// Writes an unsigned number in LEB128.
  void number(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7U) bytes_.push_back(static_cast<char>(value | 0x80U));
    bytes_.push_back(static_cast<char>(value));
  }
  /// Writes a signed number, with the sign in its lowest bit.
  void integer(std::int64_t value) {
    const std::uint64_t doubled = static_cast<std::uint64_t>(value) << 1U;
    number(value < 0 ? ~doubled : doubled);
  }
  void flag(bool value) { number(value ? 1 : 0); }
  void time(Duration value) { integer(value.count()); }
  void time_if_any(std::optional<Duration> value);
  /// Writes the length of a text, and then its bytes.
  void text(std::string_view value) {
    number(value.size());
    bytes_ += value;
  }

  std::string& bytes() { return bytes_; }
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

/// Reads what an Encoder wrote, and throws Failure on anything else.
class Decoder {
 public:
  /// `name` is that of the checkpoint, for errors. The bytes must outlast the texts that are read.
  Decoder(std::string_view bytes, std::string name, std::uint64_t format = checkpoint_format)
      : rest_(bytes), name_(std::move(name)), format_(format) {}

  std::uint64_t number();
  /// Reads a number, which must be less than `end`.
  std::uint64_t below(std::uint64_t end);
  /// Reads the length of a list. Each item takes a byte at least, so a length that is more than the
  /// bytes left is refused before anything is allocated for it.
  std::size_t count();
  std::int64_t integer();
  bool flag() { return below(2) != 0; }
  Duration time() { return Duration(integer()); }
  std::optional<Duration> time_if_any() { return flag() ? std::optional(time()) : std::nullopt; }
  std::string_view text();

  bool is_done() const { return rest_.empty(); }
  const std::string& name() const { return name_; }
  /// The format in which the checkpoint was written.
  std::uint64_t format() const { return format_; }
  /// The signature that the checkpoint was written with, once `unseal` has read it.
  Signature& signature() { return signature_; }
  /// Throws the Failure for a damaged checkpoint unless `condition` holds.
  void require(bool condition) const;

 private:
  std::string_view rest_;
  std::string name_;
  std::uint64_t format_;
  Signature signature_;
};

/// `fault` completes "the checkpoint NAME is damaged: ".
Failure damaged_checkpoint(std::string_view name, std::string_view fault);

}  // namespace gtc::monitor
