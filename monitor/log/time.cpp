#include "monitor/log/time.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/log/byte_search.h"

namespace gtc::monitor {
namespace {

/// A number in this range is ambiguous. It may be seconds, but `20250304` and a spreadsheet's
/// `45720` are dates.
constexpr std::chrono::seconds least_doubtful_count{10'000};
constexpr std::chrono::seconds least_epoch_count{100'000'000};

/// Day 0 of spreadsheets, for dates from March 1900 on.
constexpr std::chrono::sys_days spreadsheet_epoch = std::chrono::year(1899) / 12 / 30;

const std::vector<TimePattern>& iso_patterns() {
  static const std::vector<TimePattern> patterns = [] {
    std::vector<TimePattern> all;
    for (const char* local : {"%FT%T", "%F %T", "%FT%R", "%F %R", "%Y%m%dT%H%M%S", "%Y%m%dT%H%M"}) {
      all.emplace_back(concat(local, " %z"));
      all.emplace_back(local);
    }
    all.emplace_back("%F");
    return all;
  }();
  return patterns;
}

/// Parses the form of ISO 8601 that nearly all programs write, `2025-03-04T09:00:01.5+01:00`, many
/// times as fast as a pattern does. Whatever this does not take is left to the patterns.
std::optional<ParsedTime> parse_rfc_3339(std::string_view text) {
  using std::chrono::minutes;
  constexpr std::size_t end_of_seconds = std::string_view("2025-03-04T09:00:01").size();
  if (text.size() < end_of_seconds || text[4] != '-' || text[7] != '-' ||
      (text[10] != 'T' && text[10] != ' ') || text[13] != ':' || text[16] != ':')
    return std::nullopt;
  const Bytes head = bytes_at(&text.front());
  constexpr std::uint32_t digits_of_head = 0b1101'1011'0110'1111;
  if (bits_of((head >= '0') & (head <= '9')) != digits_of_head) return std::nullopt;
  // Any other character gives 10 or more, so that `is_below` refuses it in either place.
  const auto digit = [&](std::size_t at) { return static_cast<unsigned char>(text[at] - '0'); };
  const auto pair = [&](std::size_t at) { return (10 * digit(at)) + digit(at + 1); };
  const auto is_below = [&](std::size_t at, int end) {
    return digit(at + 1) < 10 && pair(at) < end;
  };
  const auto date = std::chrono::year((100 * pair(0)) + pair(2)) / pair(5) / pair(8);
  if (digit(0) == 0 || !date.ok() || pair(11) >= 24 || pair(14) >= 60 || !is_below(17, 60))
    return std::nullopt;
  Duration time = std::chrono::sys_days(date).time_since_epoch() +
                  minutes((60 * pair(11)) + pair(14)) + std::chrono::seconds(pair(17));

  std::size_t at = end_of_seconds;
  if (at + 1 < text.size() && text[at] == '.' && digit(at + 1) < 10) {
    for (const int unit : {100'000, 10'000, 1000, 100, 10, 1}) {
      if (at + 1 < text.size() && digit(at + 1) < 10) time += Duration(unit * digit(++at));
    }
    ++at;
    while (at < text.size() && digit(at) < 10) ++at;
  }
  if (at == text.size()) return ParsedTime{time, TimeOrigin::local};
  if (at + 1 == text.size() && text[at] == 'Z') return ParsedTime{time, TimeOrigin::utc};
  if (at + 6 != text.size() || (text[at] != '+' && text[at] != '-') || text[at + 3] != ':' ||
      !is_below(at + 1, 24) || !is_below(at + 4, 60))
    return std::nullopt;
  const minutes offset((60 * pair(at + 1)) + pair(at + 4));
  return ParsedTime{text[at] == '+' ? time - offset : time + offset, TimeOrigin::utc};
}

Duration since_epoch(const WrittenTime& written) {
  return std::chrono::sys_days(written.date).time_since_epoch() + written.time_of_day -
         written.offset.value_or(std::chrono::minutes(0));
}

/// Parses a number with a decimal comma, unless the comma may separate thousands, as in `1,000`.
std::optional<Duration> parse_count_with_comma(llvm::StringRef text, double microseconds_per_unit) {
  const auto [whole, fraction] = text.split(',');
  if (fraction.empty() || (fraction.size() == 3 && whole.ltrim('-').size() <= 3 && whole != "0"))
    return std::nullopt;
  return parse_count(concat(whole, ".", fraction), microseconds_per_unit);
}

/// Whether the number has been shortened like `1.74108e+09`, as spreadsheets, awk and `%g` do, and
/// has too few digits left to identify a second. Java's `1.7410788E9` omits only zeros, as does
/// `1e3`.
bool is_rounded(llvm::StringRef number, double microseconds_per_unit) {
  constexpr int least_shortened_exponent = 6;
  const std::size_t mark = number.find_if([](char c) { return c == 'e' || c == 'E'; });
  if (mark == llvm::StringRef::npos) return false;
  llvm::StringRef exponent = number.substr(mark + 1);
  const bool has_plus = exponent.consume_front("+");
  int places = 0;
  if (exponent.getAsInteger(10, places)) return false;
  if (!has_plus && (number[mark] == 'E' || places < least_shortened_exponent)) return false;
  const llvm::StringRef digits = number.take_front(mark);
  const auto decimals =
      static_cast<int>(digits.substr(digits.find_first_of(".,")).substr(1).size());
  return std::round(std::pow(10.0, places - decimals) * microseconds_per_unit) > 1e6;
}

}  // namespace

TimeReader::TimeReader(const std::string& format)
    : format_(format),
      microseconds_per_unit_(llvm::StringSwitch<std::optional<double>>(format)
                                 .Case("days", 86'400e6)
                                 .Cases("", "s", "%s", 1e6)
                                 .Case("ms", 1e3)
                                 .Case("us", 1.0)
                                 .Case("ns", 1e-3)
                                 .Default(std::nullopt)) {
  if (format.empty()) {
    patterns_ = iso_patterns();
  } else if (!microseconds_per_unit_) {
    patterns_.emplace_back(format);
  }
}

std::nullopt_t TimeReader::refuse(Fault fault) {
  fault_ = fault;
  return std::nullopt;
}

std::optional<Duration> TimeReader::read(std::string_view text) {
  if (fault_ >= Fault::no_unit) return std::nullopt;
  if (const std::optional<ParsedTime> usual =
          format_.empty() ? parse_rfc_3339(text) : std::nullopt) {
    if (!has_same_origin(usual->origin, "")) return refuse(Fault::other_origin);
    return usual->time;
  }
  if (text.empty() || llvm::isSpace(text.front()) || llvm::isSpace(text.back()))
    text = llvm::StringRef(text).trim();  // which is slow even where there is nothing to trim
  if (microseconds_per_unit_) {
    std::optional<Duration> count = parse_count(text, *microseconds_per_unit_);
    if (!count) count = parse_count_with_comma(text, *microseconds_per_unit_);
    if (count)
      return is_rounded(text, *microseconds_per_unit_) ? refuse(Fault::rounded)
                                                       : read_count(*count);
  }
  const std::string date = format_.empty() ? llvm::StringRef(text).upper() : std::string(text);
  for (TimePattern& pattern : patterns_) {
    if (const std::optional<WrittenTime> written = pattern.match(date)) {
      if (&pattern != &patterns_.front()) std::swap(pattern, patterns_.front());
      return read_date(*written, patterns_.front());
    }
  }
  return refuse(Fault::no_match);
}

std::optional<ParsedTime> TimeReader::parse_ahead(std::string_view text) const {
  if (format_.empty()) {
    if (const std::optional<ParsedTime> usual = parse_rfc_3339(text)) return usual;
  }
  if (!microseconds_per_unit_) {
    // A pattern with a zone's name would mostly be matched twice.
    if (!patterns_.front().has_year() || format_.find("%Z") != std::string::npos) return {};
    const auto written = patterns_.front().match(llvm::StringRef(text).trim().str());
    if (!written || !written->zone.empty()) return {};
    return ParsedTime{since_epoch(*written), written->offset ? Origin::utc : Origin::local};
  }
  const std::optional<Duration> count = parse_count(text, *microseconds_per_unit_);
  if (!count || format_ == "days" || is_rounded(text, *microseconds_per_unit_)) return {};
  if (!format_.empty()) return ParsedTime{*count, Origin::none};
  return ParsedTime{*count, *count >= least_epoch_count ? Origin::epoch : Origin::arbitrary};
}

std::optional<Duration> TimeReader::read_skipped(std::string_view text) {
  if (origin_ == Origin::none && !patterns_.empty()) return std::nullopt;
  auto learnt = std::tie(fault_, origin_, zone_, previous_, elapsed_periods_, is_leap_year_);
  const auto before =
      std::make_tuple(fault_, origin_, zone_, previous_, elapsed_periods_, is_leap_year_);
  const std::optional<Duration> time = read(text);
  learnt = before;
  return time;
}

int TimeReader::nanoseconds_past(std::string_view text, Duration time) const {
  const int decimals =
      llvm::StringSwitch<int>(format_).Case("ms", 3).Case("us", 0).Case("ns", -3).Default(6);
  const llvm::StringRef written = llvm::StringRef(text).trim();
  const std::size_t point = decimals < 0 ? written.find('.') : written.find_last_of(".,");
  const llvm::StringRef fraction = written.substr(point).substr(1).take_while(llvm::isDigit);
  if (static_cast<int>(fraction.size()) <= decimals || time <= Duration() || format_ == "days" ||
      written.substr(point).substr(1 + fraction.size()).starts_with_insensitive("e"))
    return 0;
  // The last digit of the microseconds, and three more.
  const std::string digits =
      concat("0000", written.take_front(point).take_back(4), fraction, "000");
  const int fraction_start = static_cast<int>(digits.size() - 3 - fraction.size());
  int number = 0;
  if (llvm::StringRef(digits)
          .substr(static_cast<std::size_t>(fraction_start + decimals - 1), 4)
          .getAsInteger(10, number))
    return 0;
  const bool was_rounded_up = number / 1000 != time.count() % 10;
  return std::max(-999, (number % 1000) - (was_rounded_up ? 1000 : 0));
}

std::string_view TimeReader::missing_part() const {
  if (patterns_.empty() || patterns_.front().has_year()) return "";
  return patterns_.front().has_date() ? "year" : "date";
}

std::optional<Duration> TimeReader::read_count(Duration count) {
  if (format_ == "days") {
    // A spreadsheet writes 15 digits, which puts a whole second some microseconds off.
    return std::chrono::round<std::chrono::milliseconds>(count) +
           spreadsheet_epoch.time_since_epoch();
  }
  if (!format_.empty()) return count;
  const bool is_date = count >= least_epoch_count;
  if (origin_ == Origin::none && !is_date && count >= least_doubtful_count)
    return refuse(Fault::no_unit);
  if (!has_same_origin(is_date ? Origin::epoch : Origin::arbitrary, ""))
    return refuse(Fault::other_origin);
  return count;
}

std::optional<Duration> TimeReader::read_date(const WrittenTime& written,
                                              const TimePattern& pattern) {
  if (!has_same_origin(written.offset ? Origin::utc : Origin::local, written.zone))
    return refuse(Fault::other_origin);
  const Duration time = since_epoch(written);
  return pattern.has_year() ? time : infer_period(time, written, pattern.has_date());
}

/// Whether a time with this origin and zone can be compared with the log's first time. If it is the
/// first, this records them.
bool TimeReader::has_same_origin(Origin origin, const std::string& zone) {
  if (origin_ <= Origin::unknown) {
    origin_ = origin;
    zone_ = zone;
  }
  if (origin == origin_) return zone == zone_;
  // Two numbers have the same origin, whichever it is.
  return (origin == Origin::epoch || origin_ == Origin::epoch) && origin != Origin::local &&
         origin_ != Origin::local;
}

/// Infers the day of a time without a date, or the year of one without a year. Such times wrap
/// round with a period of a day or a year. A time is placed up to half a period after the previous
/// one, or up to a twelfth of a period before it. Any other is refused, since it could equally be
/// late in one period or out of order in the next.
std::optional<Duration> TimeReader::infer_period(Duration time, const WrittenTime& written,
                                                 bool has_date) {
  using std::chrono::days;
  constexpr std::chrono::year_month_day leap_day = WrittenTime::default_year / 2 / 29;
  const bool is_leap_year = is_leap_year_ || written.date == leap_day;
  if (!is_leap_year && written.date > leap_day) time -= days(1);

  const Duration period = days(has_date ? 365 + static_cast<int>(is_leap_year_) : 1);
  const Duration previous = previous_.value_or(time);
  Duration wrap{};
  if (time - previous < -period / 2) wrap = period;
  if (time - previous > period / 2) wrap = -period;
  const Duration step = time + wrap - previous;
  if (step < -period / 12) return refuse(has_date ? Fault::no_year : Fault::no_day);

  // A log that passes from February to March within hours has no leap day. One that was silent for
  // longer may have had one, and so may one that goes back from March.
  const Duration march = std::chrono::sys_days(leap_day).time_since_epoch() -
                         written.offset.value_or(std::chrono::minutes(0));
  const bool is_new_year = wrap > Duration::zero();
  const bool was_past_february = previous >= march && !is_new_year;
  const bool passes_february = wrap >= Duration::zero() && was_past_february != (time >= march);
  const bool is_leap_day_in_doubt = written.date == leap_day
                                        ? previous_ && was_past_february
                                        : passes_february && abs(step) > std::chrono::hours(12);
  if ((!is_leap_year_ || is_new_year) && is_leap_day_in_doubt) return refuse(Fault::no_year);

  previous_ = time;
  elapsed_periods_ += wrap;
  is_leap_year_ = is_new_year ? written.date == leap_day : is_leap_year;
  return time + elapsed_periods_;
}

void TimeReader::save(Encoder& out) const {
  out.time_if_any(previous_);
  out.time(elapsed_periods_);
  out.flag(is_leap_year_);
  out.number(static_cast<std::uint64_t>(origin_));
  out.text(zone_);
  out.number(static_cast<std::uint64_t>(fault_ >= Fault::no_unit ? fault_ : Fault::none));
}

void TimeReader::restore(Decoder& in) {
  previous_ = in.time_if_any();
  elapsed_periods_ = in.time();
  is_leap_year_ = in.flag();
  if (in.format() == 1) {
    origin_ = Origin::unknown;
    return;
  }
  origin_ = static_cast<Origin>(in.below(static_cast<std::uint64_t>(Origin::local) + 1));
  zone_ = valid_utf8(in.text());
  fault_ = static_cast<Fault>(in.below(static_cast<std::uint64_t>(Fault::no_year) + 1));
}

std::string TimeReader::explain(std::string_view text) const {
  const std::string time = concat("the time ", ticked(text));
  switch (fault_) {
    case Fault::rounded:
      return concat(time,
                    " has lost its last digits: write the times in full, without an exponent");
    case Fault::no_unit:
      return concat(time,
                    " needs a unit, since the log's first time could be a date or a spreadsheet's "
                    "day: pass `--time-format` with `s`, `ms`, `days` or a pattern like `%Y%m%d`");
    case Fault::no_day:
      return concat(time,
                    " has no date, and after a jump in the log's times its day is unknown: add the "
                    "date, as in `--map 'time=2025-03-04 ${time}'`, and `%F` to `--time-format`");
    case Fault::no_year:
      return concat(time,
                    " has no year, and after a jump in the log's times that matters: add the year, "
                    "as in `--map 'time=2025 ${time}'`, and `%Y` to `--time-format`");
    case Fault::other_origin:
      return concat(time, " cannot be compared with the log's first time, which ",
                    describe_origin());
    default:
      break;
  }
  if (!format_.empty()) {
    const bool has_place = format_.find("%Z") != std::string::npos &&
                           format_.find('/') == std::string::npos &&
                           text.find('/') != std::string_view::npos;
    return concat(time, " does not fit `--time-format` ", ticked(valid_utf8(format_)),
                  has_place ? ": `%Z` takes no place for a zone; log the offset instead" : "");
  }
  if (!text.empty() && std::ranges::all_of(text, llvm::isDigit))
    return concat(time, " is too large for seconds: give its unit, as in `--time-format ms`");
  return concat(time, " is neither ISO 8601 nor seconds: describe it with `--time-format`");
}

std::string TimeReader::describe_origin() const {
  if (origin_ == Origin::arbitrary || origin_ == Origin::epoch)
    return "is a number: write all times in one way";
  const char* remedy = ": write every time with its offset, such as `+01:00`";
  if (origin_ == Origin::utc) return concat("has an offset from UTC", remedy);
  return concat(zone_.empty() ? "has no zone" : "is in the zone " + ticked(zone_), remedy);
}

}  // namespace gtc::monitor
