#include "compiler/support/duration.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <cstdint>
#include <utility>

namespace gtc {
namespace {

struct Unit {
  std::string_view name;
  Duration length;
};

constexpr std::array time_units{Unit{"d", std::chrono::days(1)}, Unit{"h", std::chrono::hours(1)},
                                Unit{"min", std::chrono::minutes(1)},
                                Unit{"s", std::chrono::seconds(1)},
                                Unit{"ms", std::chrono::milliseconds(1)}};

/// An unsigned decimal number, kept as its digits. A double would lose the last digits of a
/// timestamp.
struct Decimal {
  /// The digit at `place`, counted from the left. It is 0 outside the digits that are written.
  std::int64_t digit(std::ptrdiff_t place) const {
    if (place < 0 || place >= size()) return 0;
    const auto at = static_cast<std::size_t>(place);
    return (at < whole.size() ? whole[at] : fraction[at - whole.size()]) - '0';
  }
  std::ptrdiff_t size() const { return std::ssize(whole) + std::ssize(fraction); }

  std::string_view whole;
  std::string_view fraction;
  /// How many digits stand before the point, once the exponent has moved it.
  std::ptrdiff_t point = 0;
};

std::string_view take_digits(llvm::StringRef& text) {
  std::size_t count = 0;
  while (count < text.size() && llvm::isDigit(text[count])) ++count;
  return std::exchange(text, text.drop_front(count)).take_front(count);
}

std::optional<Decimal> parse_decimal(llvm::StringRef text) {
  constexpr int largest_exponent = 400;
  Decimal number;
  number.whole = take_digits(text);
  if (text.consume_front(".")) number.fraction = take_digits(text);
  number.point = std::ssize(number.whole);
  if (number.size() == 0) return std::nullopt;
  if (text.empty()) return number;
  if (!text.consume_front_insensitive("e")) return std::nullopt;
  text.consume_front("+");
  int exponent = 0;
  if (text.getAsInteger(10, exponent) || exponent < -largest_exponent ||
      exponent > largest_exponent)
    return std::nullopt;
  number.point += exponent;
  return number;
}

}  // namespace

std::optional<Duration> parse_count(std::string_view number, double microseconds_per_unit) {
  // The bound is low enough to reject a timestamp in milliseconds that is read as seconds.
  constexpr std::int64_t furthest = 100'000'000'000'000'000;
  const bool is_negative = number.starts_with('-');
  std::optional<Decimal> count = parse_decimal(number.substr(is_negative ? 1 : 0));
  if (!count) return std::nullopt;
  const bool is_nanosecond = microseconds_per_unit < 1;
  const auto unit = is_nanosecond ? 1 : static_cast<std::int64_t>(microseconds_per_unit);
  if (is_nanosecond) count->point -= 3;

  std::int64_t whole = 0;
  for (std::ptrdiff_t place = 0; place < count->point && whole < furthest; ++place)
    whole = (10 * whole) + count->digit(place);
  if (whole >= furthest / unit) return std::nullopt;
  // Long multiplication of the fraction, from its last digit. It counts half microseconds so that
  // the result can be rounded.
  std::int64_t halves = 0;
  for (std::ptrdiff_t place = count->size() - 1; place >= count->point; --place)
    halves = (halves + (2 * unit * count->digit(place))) / 10;
  const Duration length((whole * unit) + ((halves + 1) / 2));
  return is_negative ? -length : length;
}

std::optional<Duration> parse_duration(std::string_view text) {
  const llvm::StringRef number = llvm::StringRef(text).take_until(llvm::isAlpha);
  const auto* unit = std::ranges::find(time_units, text.substr(number.size()), &Unit::name);
  if (unit == time_units.end()) return std::nullopt;
  return parse_count(number.trim(), static_cast<double>(unit->length.count()));
}

std::string to_text(Duration duration) {
  const auto* unit = llvm::find_if(time_units, [&](const Unit& each) {
    if (each.name == "s") return abs(duration) >= each.length || duration == Duration::zero();
    return each.name == "ms" ||
           (abs(duration) >= each.length && (duration % each.length).count() == 0);
  });
  return in_units(duration, unit->length).append(unit->name);
}

std::string in_units(Duration duration, Duration unit) {
  std::string text = (duration.count() < 0 ? "-" : "") + std::to_string(abs(duration) / unit);
  Duration rest = abs(duration) % unit;
  if (rest.count() > 0) text += '.';
  for (; rest.count() > 0; rest = (10 * rest) % unit) text += std::to_string(10 * rest / unit);
  return text;
}

}  // namespace gtc
