#include "monitor/checkpoint/coding.h"

#include <llvm/Support/Endian.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/LEB128.h>
#include <llvm/Support/xxhash.h>

#include <array>

#include "compiler/support/text.h"

namespace gtc::monitor {

Digest digest(std::string_view bytes) { return llvm::xxHash64(llvm::StringRef(bytes)); }

Digest digest(std::uint64_t first, std::uint64_t second) {
  std::array<char, 16> bytes{};
  llvm::support::endian::write64le(bytes.data(), first);
  llvm::support::endian::write64le(&bytes[8], second);
  return digest(std::string_view(bytes.data(), bytes.size()));
}

std::string to_hex(Digest digest) { return concat(llvm::format_hex_no_prefix(digest, 16)); }

void Encoder::time_if_any(std::optional<Duration> value) {
  flag(value.has_value());
  if (value) time(*value);
}

std::uint64_t Decoder::number() {
  const llvm::StringRef bytes = rest_;
  unsigned size = 0;
  const char* error = nullptr;
  const std::uint64_t value =
      llvm::decodeULEB128(bytes.bytes_begin(), &size, bytes.bytes_end(), &error);
  require(error == nullptr);
  rest_.remove_prefix(size);
  return value;
}

std::uint64_t Decoder::below(std::uint64_t end) {
  const std::uint64_t value = number();
  require(value < end);
  return value;
}

std::size_t Decoder::count() {
  const std::uint64_t value = number();
  require(value <= rest_.size());
  return value;
}

std::int64_t Decoder::integer() {
  const std::uint64_t value = number();
  return static_cast<std::int64_t>((value & 1U) != 0 ? ~(value >> 1U) : value >> 1U);
}

std::string_view Decoder::text() {
  const std::size_t size = count();
  return std::exchange(rest_, rest_.substr(size)).substr(0, size);
}

void Decoder::require(bool condition) const {
  if (!condition) throw damaged_checkpoint(name_, "its contents make no sense");
}

Failure damaged_checkpoint(std::string_view name, std::string_view fault) {
  return {Code::checkpoint, concat("the checkpoint ", name, " is damaged: ", fault),
          "restore it from a backup, or start from nothing with `--fresh`"};
}

}  // namespace gtc::monitor
