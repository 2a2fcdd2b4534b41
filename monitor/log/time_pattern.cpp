#include "monitor/log/time_pattern.h"

// g++ 12 cannot see that the library uses a number only if it was read.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <date/date.h>
#pragma GCC diagnostic pop
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <utility>

#include "compiler/support/diagnostic.h"
#include "compiler/support/text.h"

namespace gtc::monitor {
namespace {

[[noreturn]] void refuse_pattern(std::string_view pattern, std::string_view fault,
                                 std::string help) {
  throw Failure(Code::usage, concat("`--time-format` ", ticked(valid_utf8(pattern)), " ", fault),
                std::move(help));
}

/// Rewrites the pattern in *basic* directives: one for each part of a time, with no flags or
/// widths. Each `%` of the result is followed by a character.
std::string in_basic_directives(std::string_view pattern) {
  std::string basic;
  for (llvm::StringRef rest = pattern; !rest.empty(); rest = rest.drop_front()) {
    if (!rest.consume_front("%")) {
      basic += rest.front();
      continue;
    }
    const bool has_two_digits = rest.starts_with("2Y");
    rest = rest.ltrim("-_0123456789EO:");
    const llvm::StringRef letter = rest.take_front();
    if (letter == "f" && (basic.ends_with("%S.") || basic.ends_with("%S,"))) {
      basic.pop_back();  // `%S` takes the fraction
      continue;
    }
    if (letter.empty() ||
        !llvm::StringRef("aAbBcCdDeFgGhHIjklmMnpPrRStTuUVwWxXyYzZ%").contains(letter)) {
      refuse_pattern(pattern, concat("has the unknown directive `%", valid_utf8(letter), "`"),
                     "`%S` takes a fraction too, and a number since 1970 needs only its unit: `s`, "
                     "`ms`, `us` or `ns`");
    }
    basic += llvm::StringSwitch<std::string>(letter)
                 .Case("c", "%a %b %d %H:%M:%S %Y")
                 .Cases("D", "x", "%m/%d/%y")
                 .Case("F", "%Y-%m-%d")
                 .Cases("T", "X", "%H:%M:%S")
                 .Case("R", "%H:%M")
                 .Case("r", "%I:%M:%S %p")
                 .Case("k", "%H")
                 .Case("l", "%I")
                 .Case("P", "%p")
                 .Case("e", "%d")
                 .Case("Y", has_two_digits ? "%y" : "%Y")
                 .Default(concat("%", letter));
  }
  return basic;
}

/// The letters of a basic pattern's directives, to ask which parts of a time it has.
struct Directives {
  bool any(llvm::StringRef some) const { return letters.find_first_of(some) != std::string::npos; }
  bool has_week_date() const {
    return any("aAuw") && ((any("Gg") && any("V")) || (any("Yy") && any("UW")));
  }
  /// Whether the date is given in some other way than by a month and a day.
  bool has_other_date() const { return has_week_date() || (any("Yy") && any("j")); }
  bool has_year() const { return any("Yy") || has_week_date(); }
  bool has_month() const { return any("mbBh") || has_other_date(); }
  bool has_day() const { return any("d") || has_other_date(); }

  std::string letters;
};

/// Throws Failure unless the pattern's parts are consistent, and run without a gap from the year,
/// the month or the hour.
void check_directives(std::string_view pattern, const Directives& has) {
  const auto require = [&](bool condition, std::string_view fault, const char* help) {
    if (!condition) refuse_pattern(pattern, fault, help);
  };
  constexpr const char* add_parts =
      "add what the log leaves out, as in `--map 'time=2025-03-${time}'`, and its directives";
  for (const char letter : has.letters) {
    require(llvm::count(has.letters, letter) == 1 || llvm::is_contained("nt%", letter),
            concat("has `%", letter, "` twice"), "`%m` is the month, and `%M` the minute");
  }
  require(!has.any("I") || has.any("p"), "has a 12-hour clock, but no `%p`",
          "add `%p` for AM or PM, or write `%H` for a 24-hour clock");
  require(!has.any("p") || has.any("HI"), "has `%p`, but no hour", "add `%I`");
  require(!has.any("C") || has.any("yg"), "has a century, but no year", "write `%Y`");
  require(!has.any("GgUVWj") || (has.has_year() && has.has_day()),
          "has a week or a day of the year, but no whole date",
          "write, say, `%G-W%V-%u` or `%Y-%j`; the year of an ordinary date is `%Y`");
  require(!has.any("aAuw") || has.has_day(), "has a weekday, but no date", add_parts);

  const std::array<std::pair<const char*, bool>, 6> parts{{{"year", has.has_year()},
                                                           {"month", has.has_month()},
                                                           {"day", has.has_day()},
                                                           {"hour", has.any("HI")},
                                                           {"minute", has.any("M")},
                                                           {"second", has.any("S")}}};
  if (!has.has_day() && !has.any("HI")) {
    require(!has.any("M"), "has the minute, but not the hour",
            "add one, as in `--map 'time=00:${time}' --time-format '%H:%M:%S'`");
    require(!has.any("S"), "has the second, but not the minute",
            "write `--time-format s` for a number of seconds");
  }
  bool has_earlier = false;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::string_view name = parts[i].first;
    const bool may_be_first = !has_earlier && (name == "year" || name == "month" || name == "hour");
    if (parts[i].second && !may_be_first) {
      require(parts[i - 1].second, concat("has the ", name, ", but not the ", parts[i - 1].first),
              add_parts);
    }
    has_earlier = has_earlier || parts[i].second;
  }
  require(has_earlier, "is neither a unit nor a pattern",
          "write `s`, `ms`, `us`, `ns`, `days`, or a pattern such as '%d.%m.%Y %H:%M:%S'");
}

/// How many digits a basic directive reads, or 0 if it does not read a number.
std::size_t digits_of(char directive) {
  if (directive == 'Y' || directive == 'G') return 4;
  if (directive == 'j') return 3;
  if (directive == 'u' || directive == 'w') return 1;
  return llvm::StringRef("CdgHImMSUVWy").contains(directive) ? 2 : 0;
}

/// See `TimePattern::runs_`.
std::vector<std::size_t> runs_in(llvm::StringRef basic) {
  std::vector<std::size_t> runs;
  while (!basic.empty()) {
    std::size_t numbers = 0;
    std::size_t digits = 0;
    for (; basic.starts_with("%") && digits_of(basic[1]) > 0; basic = basic.drop_front(2)) {
      ++numbers;
      digits += digits_of(basic[1]);
    }
    if (numbers > 1) runs.push_back(digits);
    basic = basic.substr(basic.starts_with("%") ? 2 : 1);
  }
  return runs;
}

/// Takes one or two digits off the front of `text`, and their fraction down to a microsecond. That
/// follows one of `points`.
std::optional<Duration> take_seconds(llvm::StringRef& text, llvm::StringRef points) {
  const llvm::StringRef whole = text.take_front(2).take_while(llvm::isDigit);
  int seconds = 0;
  if (whole.getAsInteger(10, seconds) || seconds > 60) return std::nullopt;
  Duration time = std::chrono::seconds(seconds);
  text = text.drop_front(whole.size());
  if (text.empty() || !points.contains(text.front())) return time;
  const llvm::StringRef fraction = text.drop_front().take_while(llvm::isDigit);
  if (!fraction.empty()) text = text.drop_front(1 + fraction.size());
  Duration unit = std::chrono::seconds(1);
  for (const char digit : fraction) time += (unit /= 10) * (digit - '0');
  return time;
}

/// Takes `Z`, `UTC`, `GMT`, `+01`, `+0100` or `+01:00` off the front of `text`.
std::optional<std::chrono::minutes> take_offset(llvm::StringRef& text) {
  for (const char* utc : {"Z", "UTC", "GMT"}) {
    if (text.consume_front_insensitive(utc)) return std::chrono::minutes(0);
  }
  const bool is_behind = text.consume_front("-");
  if (!is_behind && !text.consume_front("+")) return std::nullopt;
  const llvm::StringRef hour = text.take_front(2).take_while(llvm::isDigit);
  text = text.drop_front(hour.size());
  const bool has_colon = text.consume_front(":");
  const llvm::StringRef minute = text.take_front(2).take_while(llvm::isDigit);
  text = text.drop_front(minute.size());
  int hours = 0;
  int minutes = 0;
  if (hour.getAsInteger(10, hours) || hours > 23) return std::nullopt;
  if ((has_colon || !minute.empty()) &&
      (minute.size() != 2 || minute.getAsInteger(10, minutes) || minutes > 59))
    return std::nullopt;
  return std::chrono::minutes(((60 * hours) + minutes) * (is_behind ? -1 : 1));
}

/// The values that a pattern's directives have read.
struct TimeFields {
  /// Reads the start of `text`, and returns the rest.
  std::optional<llvm::StringRef> scan(const std::string& text, const std::string& pattern) {
    thread_local std::istringstream stream;  // which is slow to make
    stream.clear();
    stream.str(text);
    date::from_stream(stream, pattern.c_str(), fields, &zone);
    if (stream.fail()) return std::nullopt;
    const std::streamsize unread = std::max<std::streamsize>(0, stream.rdbuf()->in_avail());
    return llvm::StringRef(text).take_back(static_cast<std::size_t>(unread));
  }

  /// Reads a `%S`, `%z` or `%p` off the front of `text`. `before` is the pattern up to there.
  bool take(char directive, std::string_view before, llvm::StringRef& text) {
    if (directive == 'S') {
      // Without colons, a comma is more likely to separate the next part.
      const std::optional<Duration> taken = take_seconds(text, before.ends_with(':') ? ".," : ".");
      seconds = taken.value_or(Duration());
      return taken.has_value();
    }
    if (directive == 'z') {
      offset = take_offset(text);
      return offset.has_value();
    }
    is_pm = text.consume_front_insensitive("PM");
    return *is_pm || text.consume_front_insensitive("AM");
  }

  std::optional<Duration> time_of_day() const {
    using std::chrono::hours;
    const hours hour = fields.tod.hours();
    Duration time = fields.tod.to_duration() + seconds;
    if (fields.tod.minutes().count() > 59 || (hour >= hours(24) && time > hours(24)))
      return std::nullopt;
    if (!is_pm) return time;
    if (*is_pm ? hour == hours(0) : hour > hours(12)) return std::nullopt;
    if (hour == hours(12)) time -= hours(12);
    return *is_pm && hour <= hours(12) ? time + hours(12) : time;
  }

  /// Turns the zone's name into an offset if it is one. Returns false for a name such as
  /// `Europe/Berlin`, whose offset changes within a year while the name does not.
  bool resolve_zone() {
    llvm::StringRef name = zone;
    if (name == "Etc/UTC" || name == "Etc/GMT") name = "UTC";
    if (const auto named = take_offset(name); !offset && name.empty()) offset = named;
    if (offset) zone.clear();
    return zone.find('/') == std::string::npos;
  }

  date::fields<std::chrono::seconds> fields;
  Duration seconds{};
  std::string zone;
  std::optional<std::chrono::minutes> offset;
  std::optional<bool> is_pm;
};

}  // namespace

TimePattern::TimePattern(std::string_view pattern) {
  const std::string basic = in_basic_directives(pattern);
  Directives directives;
  for (std::size_t at = 0; at < basic.size(); ++at) {
    if (basic[at] != '%') {
      pattern_ += basic[at];
      continue;
    }
    const char letter = basic[++at];
    directives.letters += letter;
    if (letter == 'S' || letter == 'z' || letter == 'p') {
      stops_.push_back({pattern_, letter});
      pattern_ += ' ';
    } else {
      pattern_ += {'%', letter == 'I' ? 'H' : letter};
    }
  }
  check_directives(pattern, directives);
  runs_ = runs_in(basic);
  has_year_ = directives.has_year();
  has_day_ = directives.has_day();
  has_date_ = has_year_ || directives.has_month();
}

/// Whether each run of numbers in the text has all its digits. A spreadsheet drops the leading zero
/// of `010000`, which the library would then read as 10:00.
bool TimePattern::has_whole_runs(std::string_view text) const {
  llvm::StringRef rest = text;
  for (const std::size_t digits : runs_) {
    for (std::size_t found = 0; found != digits; rest = rest.drop_front(found)) {
      rest = rest.drop_until(llvm::isDigit);
      if (rest.empty()) return false;
      found = rest.take_while(llvm::isDigit).size();
    }
  }
  return true;
}

std::optional<WrittenTime> TimePattern::match(std::string text) const {
  if (!has_whole_runs(text)) return std::nullopt;
  TimeFields read;
  bool is_done = false;
  // How far the pattern and the text have been matched.
  std::size_t matched = 0;
  std::size_t position = 0;
  for (const auto& [before, directive] : stops_) {
    const bool follows_stop =
        matched > 0 && before.find_first_not_of(' ', matched) == std::string::npos;
    std::optional<llvm::StringRef> rest =
        follows_stop ? llvm::StringRef(text).substr(position).ltrim() : read.scan(text, before);
    if (!rest) return std::nullopt;
    const std::size_t start = text.size() - rest->size();
    if (!read.take(directive, before, *rest)) return std::nullopt;
    matched = before.size() + 1;
    position = start + 1;
    is_done = rest->empty() && matched == pattern_.size();
    text.replace(start, text.size() - rest->size() - start, " ");
  }
  if (!is_done) {
    const std::optional<llvm::StringRef> rest = read.scan(text, pattern_);
    if (!rest || !rest->empty()) return std::nullopt;
  }

  const date::year_month_day given = read.fields.ymd;
  const bool has_month = has_day_ || given.month() != date::month(0);
  const std::chrono::year_month_day day(
      has_year_ ? std::chrono::year(static_cast<int>(given.year())) : WrittenTime::default_year,
      std::chrono::month(has_month ? static_cast<unsigned>(given.month()) : 1),
      std::chrono::day(has_day_ ? static_cast<unsigned>(given.day()) : 1));
  const std::optional<Duration> time = read.time_of_day();
  if (!day.ok() || day.year() < std::chrono::year(1000) || !time || !read.resolve_zone())
    return std::nullopt;
  return WrittenTime{day, *time, read.offset, std::move(read.zone)};
}

}  // namespace gtc::monitor
