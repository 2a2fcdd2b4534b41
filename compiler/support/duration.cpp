#include "compiler/support/duration.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <charconv>
#include <cmath>

namespace gtc {
namespace {

struct Unit {
  std::string_view name;
  Duration length;
};

constexpr std::array units{Unit{"d", std::chrono::days(1)}, Unit{"h", std::chrono::hours(1)},
                           Unit{"min", std::chrono::minutes(1)}, Unit{"s", std::chrono::seconds(1)},
                           Unit{"ms", std::chrono::milliseconds(1)}};

}  // namespace

std::optional<Duration> parse_count(std::string_view number, double microseconds_per_unit) {
  // A date in milliseconds that is taken for one in seconds lies beyond this.
  constexpr double furthest = 1e17;
  double count = 0;
  const auto [end, error] = std::from_chars(number.begin(), number.end(), count);
  const double microseconds = count * microseconds_per_unit;
  if (error != std::errc() || end != number.end() || !std::isless(std::abs(microseconds), furthest))
    return std::nullopt;
  return Duration(std::llround(microseconds));
}

std::optional<Duration> parse_duration(std::string_view text) {
  const llvm::StringRef number = llvm::StringRef(text).take_until(llvm::isAlpha);
  const auto* unit = std::ranges::find(units, text.substr(number.size()), &Unit::name);
  if (unit == units.end()) return std::nullopt;
  return parse_count(number.trim(), static_cast<double>(unit->length.count()));
}

std::string to_text(Duration duration) {
  const auto* unit = llvm::find_if(units, [&](const Unit& each) {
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
