#include "monitor/log/filters.h"

#define ZLIB_CONST
#include <iconv.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <new>

#include "compiler/support/diagnostic.h"
#include "compiler/support/text.h"

namespace gtc::monitor {
namespace {

/// One of the two decompressors. A file may be several archives, one after another.
class Decompressor {
 public:
  Decompressor() = default;
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  virtual ~Decompressor() = default;

  /// Takes what it can from the front of `in`, and returns the number of bytes that it has written.
  virtual std::size_t run(std::string_view& in, std::span<char> out) = 0;

  bool is_inside_archive = false;
  const char* error = nullptr;
};

class GzipDecompressor final : public Decompressor {
 public:
  GzipDecompressor() {
    constexpr int gzip_header = 16;
    if (inflateInit2(&stream_, gzip_header + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecompressor() override { inflateEnd(&stream_); }

  std::size_t run(std::string_view& in, std::span<char> out) override {
    // As for gzip itself, an archive may be padded with NUL bytes.
    if (!is_inside_archive) in.remove_prefix(std::min(in.find_first_not_of('\0'), in.size()));
    if (!is_inside_archive && in.empty()) return 0;
    stream_.next_in = reinterpret_cast<const Bytef*>(in.data());
    stream_.avail_in = static_cast<uInt>(in.size());
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_DATA_ERROR) error = stream_.msg;
    is_inside_archive = status != Z_STREAM_END;
    if (!is_inside_archive) inflateReset(&stream_);
    in.remove_prefix(in.size() - stream_.avail_in);
    return out.size() - stream_.avail_out;
  }

 private:
  z_stream stream_{};
};

class ZstdDecompressor final : public Decompressor {
 public:
  ZstdDecompressor() {
    if (stream_ == nullptr) throw std::bad_alloc();
  }
  ~ZstdDecompressor() override { ZSTD_freeDStream(stream_); }

  std::size_t run(std::string_view& in, std::span<char> out) override {
    if (!is_inside_archive && in.empty()) return 0;
    // A call that fails does not say what it has written. So each call gets no more than the rest
    // of one block, and the blocks before a damaged one still count.
    const std::string_view piece = in.substr(0, wanted_);
    ZSTD_inBuffer from{piece.data(), piece.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t result = ZSTD_decompressStream(stream_, &to, &from);
    if (ZSTD_isError(result) != 0) error = ZSTD_getErrorName(result);
    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
      error = "its window is too large: pipe it through `zstd -dc --long=31`";
    is_inside_archive = result != 0;
    constexpr std::size_t next_header = 3;
    wanted_ = result > next_header ? result - next_header : 1;
    in.remove_prefix(from.pos);
    return to.pos;
  }

 private:
  ZSTD_DStream* stream_ = ZSTD_createDStream();
  std::size_t wanted_ = 1;
};

class DecompressingFilter final : public Filter {
  std::size_t convert(std::string_view& in, std::span<char> out, bool is_last) override {
    if (!decompressor_ && !is_transparent_ && !recognize(in, is_last)) return 0;
    if (is_transparent_) {
      const std::size_t count = in.copy(out.data(), out.size());
      in.remove_prefix(count);
      return count;
    }
    std::size_t count = decompressor_->run(in, out);
    while (count == 0 && !in.empty() && decompressor_->error == nullptr)
      count = decompressor_->run(in, out);
    if (decompressor_->error != nullptr) {
      fault_ = concat("the archive cannot be read past here (", decompressor_->error, ")");
    } else if (count == 0 && is_last && decompressor_->is_inside_archive) {
      fault_ = "the archive ends too soon: is it cut short?";
    }
    return count;
  }

  /// Returns false if it takes more bytes to tell.
  bool recognize(std::string_view start, bool is_last) {
    constexpr std::string_view gzip = "\x1F\x8B";
    constexpr std::string_view zstd = "\x28\xB5\x2F\xFD";
    constexpr std::string_view skippable_zstd = "\x50\x2A\x4D\x18";  // as pzstd starts a file
    if (start.starts_with(gzip)) {
      decompressor_ = std::make_unique<GzipDecompressor>();
    } else if (start.starts_with(zstd) || start.starts_with(skippable_zstd)) {
      decompressor_ = std::make_unique<ZstdDecompressor>();
    } else {
      is_transparent_ = is_last || !(gzip.starts_with(start) || zstd.starts_with(start) ||
                                     skippable_zstd.starts_with(start));
    }
    return decompressor_ || is_transparent_;
  }

  std::unique_ptr<Decompressor> decompressor_;
};

/// A conversion of iconv's.
class Conversion {
 public:
  Conversion(const std::string& from, const std::string& to)
      : handle_(iconv_open(to.c_str(), from.c_str())) {}
  Conversion(const Conversion&) = delete;
  Conversion& operator=(const Conversion&) = delete;
  ~Conversion() {
    if (is_known()) iconv_close(handle_);
  }

  bool is_known() const { return reinterpret_cast<std::intptr_t>(handle_) != -1; }

  /// Returns the number of bytes that it has written, and sets `errno` if it leaves some of `in`.
  std::size_t run(std::string_view& in, std::span<char> out) {
    char* from = const_cast<char*>(in.data());
    char* to = out.data();
    std::size_t left = in.size();
    std::size_t room = out.size();
    if (left > 0) iconv(handle_, &from, &left, &to, &room);
    in.remove_prefix(in.size() - left);
    return out.size() - room;
  }

 private:
  iconv_t handle_;
};

class TranscodingFilter final : public Filter {
 public:
  explicit TranscodingFilter(const std::string& encoding) : conversion_(encoding, "UTF-8") {
    Conversion back("UTF-8", encoding);
    // After a slash, iconv takes options such as IGNORE, which would hide damage.
    if (!conversion_.is_known() || !back.is_known() || encoding.find('/') != std::string::npos) {
      throw Failure(Code::usage, concat("`--encoding` does not know ", ticked(encoding)),
                    "name one of `iconv --list`, such as `utf-16`, `windows-1252` or `latin1`");
    }
    // The first line feed may come with a byte order mark.
    std::array<char, 16> room{};
    for (std::string_view line_feed : {"\n", "\n"})
      unit_size_ = std::max<std::size_t>(1, back.run(line_feed, room));
  }

 private:
  std::size_t convert(std::string_view& in, std::span<char> out, bool is_last) override {
    const std::size_t count = conversion_.run(in, out);
    if (count > 0 || in.empty()) return count;
    if (errno == EINVAL) {
      if (is_last) fault_ = "the text ends inside a character: is it cut short?";
      return 0;
    }
    in.remove_prefix(std::min(unit_size_, in.size()));
    out.front() = '\xFF';
    return 1;
  }

  Conversion conversion_;
  /// The bytes to skip at an invalid character: two in UTF-16, and one in most encodings.
  std::size_t unit_size_ = 1;
};

}  // namespace

std::optional<std::size_t> Filter::read(std::span<char> out, ByteSource source) {
  constexpr std::size_t buffer_bytes = std::size_t{64} << 10U;
  if (is_transparent_ && pending_.empty() && !is_source_done_) return source(out);
  while (fault_.empty()) {
    const std::size_t count = convert(pending_, out, is_source_done_);
    if (count > 0 || is_source_done_ || !fault_.empty()) return count;
    buffer_.resize(buffer_bytes);
    const std::size_t kept = pending_.size();
    if (kept > 0) std::memmove(buffer_.data(), pending_.data(), kept);
    pending_ = {buffer_.data(), kept};
    const std::optional<std::size_t> added = source(std::span(buffer_).subspan(kept));
    if (!added) return std::nullopt;
    pending_ = {buffer_.data(), kept + *added};
    is_source_done_ = *added == 0;
  }
  return 0;
}

std::unique_ptr<Filter> decompressing_filter() { return std::make_unique<DecompressingFilter>(); }

std::unique_ptr<Filter> transcoding_filter(const std::string& encoding) {
  return std::make_unique<TranscodingFilter>(encoding);
}

}  // namespace gtc::monitor
