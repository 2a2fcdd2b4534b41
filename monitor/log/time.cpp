#include "monitor/log/time.h"

// g++ 12 cannot see that the library uses a number only if it was read.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <date/date.h>
#pragma GCC diagnostic pop
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <algorithm>
#include <utility>

#include "compiler/support/text.h"

namespace gtc::monitor {
namespace {

/// The library's `%S` takes a fraction, but only after a point and of nine digits at most.
std::string with_plain_fraction(std::string_view text) {
  constexpr std::size_t most_digits = 9;
  std::string plain(text);
  for (std::size_t at = 3; at + 1 < plain.size(); ++at) {
    if (plain[at - 3] != ':' || (plain[at] != ',' && plain[at] != '.') ||
        !llvm::isDigit(plain[at + 1]))
      continue;
    plain[at] = '.';
    const std::size_t digits =
        llvm::StringRef(plain).substr(at + 1).take_while(llvm::isDigit).size();
    if (digits > most_digits) plain.erase(at + 1 + most_digits, digits - most_digits);
    break;
  }
  return plain;
}

}  // namespace

TimeReader::TimeReader(const std::string& format)
    : format_(format),
      microseconds_per_unit_(llvm::StringSwitch<std::optional<double>>(format)
                                 .Cases("", "s", "%s", 1e6)
                                 .Case("ms", 1e3)
                                 .Case("us", 1.0)
                                 .Case("ns", 1e-3)
                                 .Default(std::nullopt)) {
  stream_.imbue(std::locale::classic());
  if (format.empty()) {
    patterns_ = {"%FT%TZ", "%FT%T%Ez", "%F %TZ",   "%F %T %Ez", "%FT%T",
                 "%F %T",  "%FT%T%z",  "%F %T %z", "%F %R",     "%F"};
  } else if (!microseconds_per_unit_) {
    std::string pattern = format;
    for (const char* fraction : {".%f", ",%f"}) {
      if (const std::size_t at = pattern.find(fraction); at != std::string::npos)
        pattern.erase(at, 3);
    }
    patterns_ = {pattern};
  }
}

std::optional<Duration> TimeReader::read(std::string_view text) {
  if (text.empty() || llvm::isSpace(text.front()) || llvm::isSpace(text.back()))
    text = llvm::StringRef(text).trim();  // which is slow even where there is nothing to trim
  if (microseconds_per_unit_) {
    if (const std::optional<Duration> time = parse_count(text, *microseconds_per_unit_))
      return time;
  }
  const std::string plain =
      with_plain_fraction(format_.empty() ? llvm::StringRef(text).upper() : text);
  for (std::string& pattern : patterns_) {
    if (const std::optional<Duration> time = read_date(plain, pattern)) {
      std::swap(pattern, patterns_.front());
      return time;
    }
  }
  return std::nullopt;
}

std::optional<Duration> TimeReader::read_date(const std::string& text, const std::string& pattern) {
  stream_.clear();
  stream_.str(text);
  date::fields<std::chrono::nanoseconds> fields;
  std::string zone;
  std::chrono::minutes offset{};
  date::from_stream(stream_, pattern.c_str(), fields, &zone, &offset);
  if (stream_.fail() || stream_.rdbuf()->in_avail() > 0) return std::nullopt;

  // Syslog has no year, and some logs no date. Only the distances between times matter.
  const date::year_month_day given = fields.ymd;
  const date::year_month_day day{given.year().ok() ? given.year() : date::year(2000),
                                 given.month().ok() ? given.month() : date::January,
                                 given.day() == date::day(0) ? date::day(1) : given.day()};
  if (!day.ok() || fields.tod.hours().count() > 24 || fields.tod.minutes().count() > 59 ||
      fields.tod.seconds().count() > 60) {
    return std::nullopt;
  }
  Duration time = Duration(date::sys_days(day).time_since_epoch()) +
                  std::chrono::floor<Duration>(fields.tod.to_duration()) - offset;
  if (given.year().ok()) return time;
  is_leap_year_ = is_leap_year_ || day == date::year(2000) / date::February / 29;
  if (!is_leap_year_ && day.month() > date::February) time -= date::days(1);
  return follow_on(time, given.month().ok());
}

/// Such times come round, at midnight or at the new year. Each is taken for the one that is nearest
/// to the time before it.
Duration TimeReader::follow_on(Duration time, bool has_date) {
  const Duration turn = date::days(has_date ? 365 + static_cast<int>(is_leap_year_) : 1);
  const Duration step = time - std::exchange(previous_, time).value_or(time);
  if (step < -turn / 2) {
    turns_ += turn;
    is_leap_year_ = false;
  } else if (step > turn / 2) {
    turns_ -= turn;
  }
  return time + turns_;
}

void TimeReader::save(Encoder& out) const {
  out.time_if_any(previous_);
  out.time(turns_);
  out.flag(is_leap_year_);
}

void TimeReader::restore(Decoder& in) {
  previous_ = in.time_if_any();
  turns_ = in.time();
  is_leap_year_ = in.flag();
}

std::string TimeReader::explain(std::string_view text) const {
  const std::string time = concat("the time ", ticked(text));
  if (!format_.empty()) return concat(time, " does not fit `--time-format` ", ticked(format_));
  if (std::ranges::all_of(text, llvm::isDigit))
    return concat(time, " is too large for seconds: give its unit, as in `--time-format ms`");
  return concat(time, " is neither RFC 3339 nor seconds: describe it with `--time-format`");
}

}  // namespace gtc::monitor
