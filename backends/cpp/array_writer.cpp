#include "backends/cpp/array_writer.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/EndianStream.h>
#include <llvm/Support/xxhash.h>

#include <limits>
#include <utility>

#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::cpp {

ArrayWriter::ArrayWriter(const Alphabet& alphabet) {
  for (const Symbol& symbol : alphabet.symbols) hashed_ << symbol.name << '\0';
}

void ArrayWriter::open(std::string_view type, std::string_view name, std::size_t count,
                       std::size_t item_bytes) {
  if (count * item_bytes > max_table_bytes) {
    throw TooLarge(
        concat("the monitor's tables would take more than ", max_table_bytes / mebibyte, " MiB"),
        "shorten long runs of optional parts, and long repetitions");
  }
  hash(count);
  out_ << "inline constexpr " << type << ' ' << name << "[] = {";
}

std::string ArrayWriter::number(std::uint64_t value) {
  hash(value);
  return derived(value);
}

std::string ArrayWriter::derived(std::uint64_t value) {
  return concat(value, value > std::numeric_limits<std::int64_t>::max() ? "U" : "");
}

std::string ArrayWriter::flag(bool value) {
  hash(value ? 1 : 0);
  return value ? "true" : "false";
}

std::string ArrayWriter::record(std::initializer_list<std::string> members) {
  return concat("{", llvm::join(members, ", "), "}");
}

Arrays ArrayWriter::finish(std::string_view last) && {
  out_ << last;
  return {std::move(text_), llvm::xxHash64(hashed_bytes_)};
}

void ArrayWriter::hash(std::uint64_t value) {
  llvm::support::endian::write(hashed_, value, llvm::endianness::little);
}

}  // namespace gtc::cpp
