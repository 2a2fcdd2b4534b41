#include "monitor/order/ties.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <unordered_map>

namespace gtc::monitor {
namespace {

constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63U;

void append_big_endian(std::string& bytes, std::uint64_t word) {
  for (unsigned shift = 64; shift > 0; shift -= 8) bytes += static_cast<char>(word >> (shift - 8));
}

}  // namespace

void append_tiebreak(std::string& bytes, const Cell& value, char separator) {
  const llvm::StringRef text = llvm::StringRef(value.text).trim();
  if (text.empty()) return;
  std::string digits = text.ltrim('+').str();
  if (separator != ',') std::ranges::replace(digits, ',', '.');
  // An id such as `12e4` may be hexadecimal, so only a JSON number can have an exponent.
  const auto format =
      value.kind == Cell::Kind::number ? std::chars_format::general : std::chars_format::fixed;
  double number = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), number, format);
  const bool is_number = error == std::errc() && *end == '\0' && std::isfinite(number);
  bytes += is_number ? '1' : '2';
  if (is_number) {
    const auto bits = std::bit_cast<std::uint64_t>(number + 0.0);  // which takes the sign from -0
    append_big_endian(bytes, (bits & sign_bit) != 0 ? ~bits : bits | sign_bit);
    // Large integers that round to one double are told apart by their digits.
    if (std::abs(number) < 0x1p53) return;
  }
  const llvm::StringRef rest = is_number ? llvm::StringRef(digits).ltrim("-0") : text;
  const std::size_t start = bytes.size();
  append_big_endian(bytes, rest.size());
  bytes += rest;
  if (!is_number || number > 0) return;
  for (char& byte : std::span(bytes).subspan(start)) byte = static_cast<char>(~byte);
}

std::vector<std::size_t> parents_first(std::span<const Record::SpanIds> spans) {
  std::unordered_map<std::uint64_t, std::size_t> index_of;
  for (std::size_t i = 0; i < spans.size(); ++i) {
    if (spans[i].id != 0) index_of.emplace(spans[i].id, i);
  }
  std::vector<std::size_t> order;
  std::vector<bool> is_placed(spans.size());
  for (std::size_t i = 0; i < spans.size(); ++i) {
    const auto first = static_cast<std::ptrdiff_t>(order.size());
    for (std::size_t next = i; !is_placed[next];) {
      is_placed[next] = true;
      order.push_back(next);
      if (const auto parent = index_of.find(spans[next].parent); parent != index_of.end())
        next = parent->second;
    }
    std::reverse(order.begin() + first, order.end());
  }
  return order;
}

}  // namespace gtc::monitor
