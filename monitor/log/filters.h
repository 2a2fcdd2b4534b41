// Filters that turn the bytes of a file into UTF-8 text as they are read: one decompresses, and one
// converts from another encoding. This is the only user of zlib, zstd and iconv.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace gtc::monitor {

/// Reads some bytes into a buffer, and returns their number. That is 0 at the end of the bytes, and
/// absent if none came in time.
using ByteSource = llvm::function_ref<std::optional<std::size_t>(std::span<char>)>;

/// Converts a stream of bytes piece by piece, in constant memory.
class Filter {
 public:
  virtual ~Filter() = default;

  /// Does what a ByteSource does, with the converted bytes of `source`. `out` must have room for
  /// any one character.
  std::optional<std::size_t> read(std::span<char> out, ByteSource source);

  /// Whether the filter has turned out to leave the bytes as they are.
  bool is_transparent() const { return is_transparent_; }
  /// Forgets the bytes that a transparent filter has read ahead, after its source has been moved.
  void restart() {
    pending_ = {};
    is_source_done_ = false;
  }
  /// Why the bytes ended before their source did, or ended too soon. Empty if they did neither.
  const std::string& fault() const { return fault_; }

 protected:
  /// Converts bytes from the front of `in`, removes them there, and returns how many it has
  /// written. It writes none only if it needs more of them, or has set `fault_`.
  virtual std::size_t convert(std::string_view& in, std::span<char> out, bool is_last) = 0;

  bool is_transparent_ = false;
  std::string fault_;

 private:
  std::string buffer_;
  /// The part of `buffer_` that has yet to be converted.
  std::string_view pending_;
  bool is_source_done_ = false;
};

/// Decompresses gzip and Zstandard, which it knows by their first bytes. It is transparent for
/// anything else.
std::unique_ptr<Filter> decompressing_filter();

/// Converts from `encoding`, which is one of iconv's names, to UTF-8. A character that is invalid
/// becomes a byte that is invalid in UTF-8. Throws Failure if the name is unknown.
std::unique_ptr<Filter> transcoding_filter(const std::string& encoding);

}  // namespace gtc::monitor
