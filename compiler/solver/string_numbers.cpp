#include "compiler/solver/string_numbers.h"

#include <llvm/Support/ConvertUTF.h>

#include <algorithm>
#include <array>
#include <cassert>

#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// No formula can tell this many strings apart, so a class is as good as infinite.
constexpr std::int64_t class_size = std::int64_t{1} << 32U;

std::int64_t start_of_class(std::size_t position) {
  return static_cast<std::int64_t>(position) * class_size;
}

/// What to put after a prefix on the nth try, so as not to make a longer one: at first nothing,
/// then a digit or a letter, and then any of the other characters.
std::string filler(std::size_t n) {
  constexpr std::string_view plain = "0123456789abcdefghijklmnopqrstuvwxyz";
  constexpr std::size_t beyond_surrogates = 0x10000;
  if (n <= plain.size()) return n == 0 ? "" : std::string(1, plain[n - 1]);
  std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> bytes{};
  char* end = bytes.data();
  llvm::ConvertCodePointToUTF8(static_cast<unsigned>(beyond_surrogates + n), end);
  return {bytes.data(), end};
}

}  // namespace

StringNumbers::StringNumbers(const Expressions& expressions) {
  for (const ExprId id : expressions.expressions()) {
    if (expressions[id].op != Op::starts_with) continue;
    prefixes_.push_back(
        std::get<std::string>(expressions[expressions[id].operands.back()].literal));
  }
  prefixes_ = sorted_set(std::move(prefixes_));
}

std::size_t StringNumbers::class_of(std::string_view text) const {
  // The longest prefix of the text is also one of the last prefix that does not sort after it.
  while (true) {
    const auto last = std::ranges::upper_bound(prefixes_, text) - 1;
    if (text.starts_with(*last)) return static_cast<std::size_t>(last - prefixes_.begin());
    text = {text.begin(), std::ranges::mismatch(text, *last).in1};
  }
}

std::size_t StringNumbers::class_of(std::int64_t number) const {
  const bool has_prefix = number >= 0 && number < start_of_class(prefixes_.size());
  return has_prefix ? static_cast<std::size_t>(number / class_size) : 0;
}

std::int64_t StringNumbers::number_of(const std::string& text) {
  if (const auto known = numbers_.find(text); known != numbers_.end()) return known->second;
  // Start at 1. Z3 gives 0 to an unconstrained string, which should not equal a literal.
  auto number = start_of_class(class_of(text)) + static_cast<std::int64_t>(texts_.size()) + 1;
  while (!texts_.try_emplace(number, text).second) ++number;
  return numbers_[text] = number;
}

const std::string& StringNumbers::text_of(std::int64_t number) {
  const std::size_t wanted = class_of(number);
  std::size_t tries = 0;
  for (std::size_t n = texts_.size() + 1; !texts_.contains(number);) {
    const std::string text = concat(prefixes_[wanted], filler(tries), "text", n);
    if (class_of(text) != wanted) {
      ++tries;
    } else if (numbers_.try_emplace(text, number).second) {
      texts_[number] = text;
    } else {
      ++n;
    }
  }
  return texts_[number];
}

std::pair<std::int64_t, std::int64_t> StringNumbers::range_of(const std::string& prefix) const {
  const std::size_t first = class_of(prefix);
  assert(first > 0 && prefixes_[first] == prefix && "the prefix was in the pool from the start");
  std::size_t end = first + 1;
  while (end < prefixes_.size() && prefixes_[end].starts_with(prefix)) ++end;
  return {start_of_class(first), start_of_class(end)};
}

}  // namespace gtc
