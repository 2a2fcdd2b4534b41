#include "monitor/log/logfmt.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include <algorithm>
#include <array>

#include "compiler/support/text.h"
#include "monitor/log/lines.h"

namespace gtc::monitor {
namespace {

/// A key and its value as they are written, with any quotes. A *flag* is a key without `=`.
struct Pair {
  llvm::StringRef key;
  llvm::StringRef value = {};
  bool is_flag = false;
};
using Pairs = llvm::SmallVector<Pair, 16>;

bool is_logfmt_blank(char c) { return c == ' ' || c == '\t'; }

/// Takes a quoted string or a word off the front of `rest`. A key's word also ends at `=`. Returns
/// nothing if a quote is not closed.
std::optional<llvm::StringRef> take_word(llvm::StringRef& rest, bool is_key) {
  std::size_t end = 0;
  if (rest.starts_with("\"")) {
    for (end = 1; end < rest.size() && rest[end] != '"';) end += rest[end] == '\\' ? 2U : 1U;
    if (end++ >= rest.size()) return std::nullopt;
  } else {
    while (end < rest.size() && !is_logfmt_blank(rest[end]) && (!is_key || rest[end] != '=')) ++end;
  }
  const llvm::StringRef word = rest.take_front(end);
  rest = rest.drop_front(end);
  return word;
}

/// Returns false if a quote is not closed, or is not followed by a blank.
bool split_pairs(llvm::StringRef rest, Pairs& pairs) {
  while (!(rest = rest.drop_while(is_logfmt_blank)).empty()) {
    const std::optional<llvm::StringRef> key = take_word(rest, /*is_key=*/true);
    const bool is_flag = !rest.consume_front("=");
    const auto value = is_flag ? llvm::StringRef() : take_word(rest, /*is_key=*/false);
    if (!key || !value || !(rest.empty() || is_logfmt_blank(rest.front()))) return false;
    pairs.push_back({*key, *value, is_flag});
  }
  return true;
}

std::optional<unsigned> take_digits(llvm::StringRef& rest, std::size_t count, unsigned radix) {
  unsigned number = 0;
  if (rest.size() < count || rest.take_front(count).getAsInteger(radix, number))
    return std::nullopt;
  rest = rest.drop_front(count);
  return number;
}

/// Takes the digits of a `\u` or a `\U`, and appends their character. Two `\u` may be a surrogate
/// pair.
bool take_code_point(llvm::StringRef& rest, std::size_t digits, std::string& text) {
  std::optional<unsigned> code = take_digits(rest, digits, 16);
  if (code && *code >> 10U == 0xD800U >> 10U) {
    const auto low = rest.consume_front("\\u") ? take_digits(rest, 4, 16) : std::nullopt;
    if (!low || *low >> 10U != 0xDC00U >> 10U) return false;
    code = 0x10000U + ((*code & 0x3FFU) << 10U) + (*low & 0x3FFU);
  }
  std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> bytes{};
  char* end = bytes.data();
  if (!code || !llvm::ConvertCodePointToUTF8(*code, end)) return false;
  text.append(bytes.data(), end);
  return true;
}

/// Takes what follows a backslash, and appends what it stands for. Loggers write the escapes of
/// JSON or those of Go, so this takes both.
bool take_escape(llvm::StringRef& rest, std::string& text) {
  constexpr std::string_view letters = R"(abfnrtv\"'/)";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\\"'/";
  if (const std::size_t at = letters.find(rest.front()); at != std::string_view::npos) {
    text += meanings[at];
    rest = rest.drop_front();
    return true;
  }
  if (rest.consume_front("u")) return take_code_point(rest, 4, text);
  if (rest.consume_front("U")) return take_code_point(rest, 8, text);
  const auto byte = rest.consume_front("x") ? take_digits(rest, 2, 16) : take_digits(rest, 3, 8);
  text += static_cast<char>(byte.value_or(0));
  return byte && *byte <= 0xFFU;
}

/// The text between the quotes of a string. Nothing if it has a bad escape or is not UTF-8.
std::optional<std::string> unescaped(llvm::StringRef rest) {
  std::string text;
  while (!rest.empty()) {
    const char c = rest.front();
    rest = rest.drop_front();
    if (c != '\\') {
      text += c;
    } else if (!take_escape(rest, text)) {
      return std::nullopt;
    }
  }
  return is_utf8(text) ? std::optional(text) : std::nullopt;
}

llvm::StringRef without_quotes(llvm::StringRef word) {
  return word.starts_with("\"") ? word.drop_front().drop_back() : word;
}

class LogfmtReader {
 public:
  explicit LogfmtReader(Log& log) : log_(log), mapping_(log.mapping()) {}

  void read() {
    const auto is_record = [&](std::string_view rest) { return is_logfmt(rest, mapping_); };
    while (const std::optional<Input::Line> whole = log_.next_line()) {
      const Input::Line line = log_.before_nuls(*whole, is_record);
      if (log_.begin_text(line.text)) read_record(line.text);
      log_.input().consume(line);
    }
  }

 private:
  struct Found {
    const Source* source;
    llvm::StringRef key;
    Cell cell;
  };

  void add(const Pair& pair) {
    const llvm::StringRef key = without_quotes(pair.key);
    const Source* source = mapping_.source_for_key(key);
    if (source == nullptr || (pair.is_flag && !is_known_flag(key))) return;
    const Found found{source, key, cell(pair)};
    Found* earlier = std::ranges::find(found_, source, &Found::source);
    if (earlier == found_.end()) {
      found_.push_back(found);
    } else if (earlier->key != key &&
               !mapping_.is_ambiguous(key == source->name ? earlier->key : key, *source)) {
      if (key == source->name) *earlier = found;
    } else if (earlier->cell.text != found.cell.text) {
      earlier->cell =
          log_.unreadable(concat("the record has two values for ", ticked(source->name)));
    }
  }

  void read_record(std::string_view line) {
    pairs_.clear();
    has_prose_.reset();
    if (!split_pairs(line, pairs_)) {
      log_.reject("a quote is not closed, or no blank follows it");
      return;
    }
    if (llvm::all_of(pairs_, [](const Pair& pair) { return pair.is_flag; })) {
      log_.reject("the line is plain text, and has no KEY=VALUE");
      return;
    }
    found_.clear();
    for (const Pair& pair : pairs_) add(pair);
    for (const Found& each : found_) log_.record().fill(each.source->slot, each.cell);
    if (!mapping_.knows_offered() && !log_.is_skipping()) {
      log_.mapping().note_offered(
          texts_of(pairs_, [](const Pair& pair) { return valid_utf8(without_quotes(pair.key)); }));
    }
    log_.deliver();
  }

  /// A word such as `to` or `time` is prose, and no flag.
  bool is_known_flag(llvm::StringRef key) const {
    const Source* source = mapping_.source_for_key(key);
    return source != nullptr && !is_standard_name(source->name);
  }

  Cell cell(const Pair& pair) {
    if (pair.is_flag) {
      const auto is_prose = [&](const Pair& each) {
        return each.is_flag && !is_known_flag(each.key);
      };
      if (!has_prose_) has_prose_ = llvm::any_of(pairs_, is_prose);
      if (!*has_prose_) return {Cell::Kind::text, "true"};
      return log_.unreadable(
          concat(ticked(pair.key), " may be a flag, or a word of prose: give it a value"));
    }
    const llvm::StringRef text = without_quotes(pair.value);
    const Pair* next = &pair == &pairs_.back() ? nullptr : &pair + 1;
    if (text.size() == pair.value.size()) {
      if (next == nullptr && log_.is_fragment()) return log_.cut_short();
      if (next != nullptr && next->is_flag && !is_known_flag(next->key)) {
        return log_.unreadable(concat(ticked(valid_utf8(next->key)), " may belong to the value of ",
                                      ticked(pair.key), ": quote values that have blanks"));
      }
      return text.empty() ? Cell() : log_.checked_text(text);
    }
    if (!text.contains('\\')) return log_.checked_text(text);
    if (const std::optional<std::string> plain = unescaped(text))
      return log_.checked_text(log_.save(*plain));
    return log_.unreadable(concat(ticked(pair.key), " has a bad escape, or is not valid UTF-8"));
  }

  Log& log_;
  const Mapping& mapping_;
  Pairs pairs_;
  /// Whether the line has bare words that are no flags, once that has been asked.
  std::optional<bool> has_prose_;
  llvm::SmallVector<Found> found_;
};

}  // namespace

bool is_logfmt(std::string_view line, const Mapping& mapping) {
  Pairs pairs;
  if (!split_pairs(line, pairs)) return false;
  const auto gives_label = [&](const Pair& pair) {
    const Source* source = mapping.source_for_key(pair.key);
    return !pair.is_flag && source != nullptr && source->gives_label;
  };
  const auto is_plain_pair = [](const Pair& pair) {
    return !pair.is_flag && !pair.key.empty() && pair.key.find_first_of(",;|") == std::string::npos;
  };
  return llvm::any_of(pairs, gives_label) ||
         (pairs.size() > 1 && llvm::all_of(pairs, is_plain_pair) && !mapping.has_regex());
}

void read_logfmt(Log& log) {
  // Nothing is shared until the first record has set the offered keys, which is not thread-safe.
  read_lines(
      log, [](Log& part) -> LineReader { return [&part] { LogfmtReader(part).read(); }; },
      [&](std::string_view) { return log.mapping().knows_offered(); });
}

}  // namespace gtc::monitor
