#include "monitor/log/json/object.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <simdjson.h>

#include <array>
#include <charconv>
#include <cmath>
#include <new>
#include <optional>
#include <tuple>
#include <utility>

#include "compiler/model/notation.h"
#include "compiler/support/text.h"
#include "monitor/log/json/shapes.h"
#include "monitor/log/json/tokens.h"
#include "runtime/gt/event.hpp"

namespace gtc::monitor {
namespace {

using simdjson::dom::element;
using simdjson::dom::element_type;
using simdjson::dom::object;
using Hole = JsonShapes::Hole;

static_assert(Input::padding >= simdjson::SIMDJSON_PADDING);

/// simdjson reports a lack of memory like any parse error. This throws instead, so that the record
/// is not called malformed.
simdjson::simdjson_result<element> unless_out_of_memory(simdjson::simdjson_result<element> parsed) {
  if (parsed.error() == simdjson::MEMALLOC) throw std::bad_alloc();
  return parsed;
}

std::string explain(simdjson::error_code error, std::string_view text) {
  if (error == simdjson::UTF8_ERROR) return "the record is not valid UTF-8";
  const llvm::StringRef trimmed = llvm::StringRef(text).trim();
  if (!trimmed.startswith("{")) return "the record is not a JSON object";
  if (!trimmed.endswith("}"))
    return "the JSON object does not end with `}`: is the record cut short?";
  switch (error) {
    case simdjson::UNCLOSED_STRING:
      return "the JSON has a string that is not closed";
    case simdjson::STRING_ERROR:
    case simdjson::UNESCAPED_CHARS:
      return "the JSON has a string with a raw control character";
    case simdjson::DEPTH_ERROR:
      return concat("the JSON nests more than ", with_commas(simdjson::DEFAULT_MAX_DEPTH), " deep");
    default:
      return "the record is not valid JSON";
  }
}

/// Whether a number without an exponent is certain to be spelt as `text_of` would spell it. A
/// double preserves any 15 digits.
bool is_shortest(llvm::StringRef number) {
  if (!number.contains('.')) return number != "-0";
  number.consume_front("-");
  return number.size() <= 16 && !number.endswith("0") && !number.startswith("0.00");
}

/// Whether reading the number as a double may have lost digits. Any shorter time in seconds keeps
/// its microseconds.
bool may_be_rounded(std::string_view number) {
  return number.size() >= std::string_view("1700000000.1234567").size();
}

/// The canonical text of a number. A whole number is written as an integer however large it is: the
/// fewest digits that identify the double, padded with zeros.
std::string text_of(double value) {
  const gt::Value real = value;
  if (real.type() == gt::Value::Type::integer) return std::to_string(real.integer());
  if (std::trunc(value) < value || std::trunc(value) > value) return to_text(value);
  std::array<char, 32> buffer{};
  std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::scientific);
  const auto [mantissa, exponent] = llvm::StringRef(buffer.data()).split("e+");
  std::string digits = mantissa.str();
  std::erase(digits, '.');
  digits.resize(std::stoul(exponent.str()) + (value < 0 ? 2U : 1U), '0');
  return digits;
}

bool is_integer(llvm::StringRef token) {
  token.consume_front("-");
  return !token.empty() && token.front() != '0' && llvm::all_of(token, llvm::isDigit);
}

/// Splits a JSON pointer into its keys or indices, and unescapes them.
std::vector<std::string> steps_of(llvm::StringRef pointer) {
  std::vector<std::string> steps;
  while (!pointer.empty()) {
    if (pointer.consume_front("/")) {
      steps.emplace_back();
    } else if (pointer.consume_front("~1")) {
      steps.back() += '/';
    } else {
      steps.back() += pointer.front();
      pointer = pointer.drop_front(pointer.startswith("~0") ? 2 : 1);
    }
  }
  return steps;
}

/// The names that a `--map` could use in `record`: its keys, and pointers to the values one level
/// down.
std::vector<std::string> offered_by(object record) {
  const auto step = [](std::string_view key) {
    std::string escaped = "/";
    for (const char c : key) {
      escaped += c == '/' ? '~' : c;
      if (c == '/' || c == '~') escaped += c == '/' ? '1' : '0';
    }
    return escaped;
  };
  std::vector<std::string> names;
  for (const auto [key, value] : record) {
    if (object inner; value.get(inner) == simdjson::SUCCESS && key.size() < 80) {
      for (const auto member : inner) names.push_back(step(key) + step(member.key));
    } else {
      names.emplace_back(key);
    }
  }
  return names;
}

}  // namespace

class JsonObjectReader::Parser {
 public:
  explicit Parser(Log& log) : log_(log) {
    for (const Source& source : log.mapping().sources()) {
      if (source.name.starts_with('/')) pointers_.push_back({&source, steps_of(source.name)});
      keys_of_length(source.name).push_back({source.name, &source, is_standard_name(source.name)});
    }
  }

  void read(std::string_view text) {
    if (!log_.begin(text)) return;
    ++record_count_;
    if (const std::optional<std::size_t> shape = shapes_.match(text)) {
      fill(uses_[*shape], log_.record());
      log_.deliver();
      return;
    }
    parse(text);
  }

 private:
  /// A source that is looked up among the object's top-level keys.
  struct Key {
    std::string_view name;
    const Source* source;
    bool is_any_case;
    /// The value of `filling_count_` when an object last had this key in any case, and in exactly
    /// this case. They detect repeated keys with no need to reset anything for each object.
    std::size_t found_in = 0;
    std::size_t found_exactly_in = 0;
  };

  struct Pointer {
    const Source* source;
    std::vector<std::string> steps;
  };

  /// How the records of one shape fill a slot: from one hole, from a list of holes, or with the
  /// constant `cell`.
  struct Use {
    SlotId slot;
    const Source* source;
    Cell cell;
    llvm::SmallVector<std::size_t, 1> holes = {};
    bool is_one_string = false;
  };

  /// Learning a shape costs as much as parsing a few records, and it may never recur. So after the
  /// first few attempts, only one is allowed for each so many records.
  static constexpr std::size_t free_shape_attempts = 32;
  static constexpr std::size_t records_per_shape_attempt = 256;

  void parse(std::string_view text) {
    object record;
    simdjson::error_code error =
        unless_out_of_memory(parser_.parse(text.data(), text.size(), /*realloc_if_needed=*/false))
            .get(record);
    const bool is_valid = error == simdjson::SUCCESS;
    if (is_valid) fill(record, log_.record());
    if (std::exchange(has_rounded_time_, false) || !is_valid)
      error = parse_with_tokens_aside(text, record);
    if (error != simdjson::SUCCESS) {
      log_.reject(explain(error, text));
      return;
    }
    if (!log_.mapping().knows_offered() && !log_.is_skipping())
      log_.mapping().note_offered(offered_by(record));
    if (is_valid &&
        shape_attempts_ < free_shape_attempts + (record_count_ / records_per_shape_attempt))
      learn_shape(text);
    log_.deliver();
  }

  /// Parses the record a second time, and fills the slots that are still empty. See
  /// Note [Tokens set aside].
  simdjson::error_code parse_with_tokens_aside(std::string_view text, object& record) {
    NumberedJson numbered = set_tokens_aside(text, [&](std::string_view string) {
      return unless_out_of_memory(token_parser_.parse(string.data(), string.size())).error() ==
             simdjson::SUCCESS;
    });
    const simdjson::error_code error =
        unless_out_of_memory(parser_.parse(numbered.text)).get(record);
    tokens_ = std::move(numbered.tokens);
    if (error == simdjson::SUCCESS) fill(record, log_.record());
    tokens_.clear();
    return error;
  }

  /// Adds the shape of a valid record. To find which holes fill which slots, it writes each hole's
  /// number into the hole, parses the result as usual, and sees in which slots the numbers end up.
  void learn_shape(std::string_view text) {
    ++shape_attempts_;
    const std::vector<JsonShapes::Piece> pieces = JsonShapes::cut(text);
    if (pieces.empty()) return;
    std::string numbered;
    for (std::size_t hole = 0; const auto [literal, kind] : pieces) {
      const char* quote = kind == Hole::number ? "\"" : "";
      numbered += kind == Hole::none ? std::string(literal) : concat(literal, quote, hole++, quote);
    }
    Record probe{.cells = IdVector<SlotId, Cell>(log_.mapping().slot_count())};
    fill(unless_out_of_memory(parser_.parse(numbered)).get_object(), probe);

    std::vector<Use> uses;
    for (const Source& source : log_.mapping().sources()) {
      const Cell& found = probe.cells[source.slot];
      if (found.is_absent()) continue;
      if (found.kind == Cell::Kind::unreadable) return;  // a key is repeated
      Use& use = uses.emplace_back(Use{source.slot, &source, found});
      if (found.kind != Cell::Kind::string && found.kind != Cell::Kind::list) continue;
      for (llvm::StringRef rest = found.text; !rest.empty(); rest = rest.substr(1)) {
        rest = Cell::without_mark(rest);
        if (rest.consumeInteger(10, use.holes.emplace_back()))
          return;  // `true` or `null` in a list
      }
      use.is_one_string =
          found.kind == Cell::Kind::string && pieces[use.holes.front()].hole == Hole::string;
    }
    if (shapes_.add(pieces, uses_.size())) uses_.push_back(std::move(uses));
  }

  void fill(const std::vector<Use>& uses, Record& record) {
    for (const Use& use : uses) {
      if (use.is_one_string) {
        record.fill(use.slot, {Cell::Kind::string, shapes_.value(use.holes.front()).text});
      } else {
        record.fill(use.slot, cell(use));
      }
    }
  }

  Cell cell(const Use& use) {
    if (use.cell.kind == Cell::Kind::string)
      return cell(shapes_.value(use.holes.front()), *use.source);
    if (use.cell.kind != Cell::Kind::list) return use.cell;
    std::string items;
    for (const std::size_t hole : use.holes)
      append_item(items, cell(shapes_.value(hole), *use.source), *use.source);
    return {Cell::Kind::list, log_.save(items)};
  }

  Cell cell(const JsonShapes::Value& value, const Source& source) {
    if (value.kind == Hole::string) return {Cell::Kind::string, value.text};
    if (is_shortest(value.text)) return {Cell::Kind::number, value.text};
    double real = 0;
    std::from_chars(value.text.begin(), value.text.end(), real);
    return number(real, value.text, source);
  }

  static void append_item(std::string& items, const Cell& item, const Source& source) {
    if (!source.is_wanted_plain) items += Cell::item_mark(item.kind);
    items.append(item.text).push_back(Cell::item_end);
  }

  /// The keys are bucketed by length, which tells most of them apart and is cheaper than a hash.
  llvm::SmallVector<Key, 1>& keys_of_length(std::string_view name) {
    return keys_.at(name.size() % keys_.size());
  }

  void fill(object from, Record& record) {
    ++filling_count_;
    for (const auto [name, value] : from) {
      for (Key& key : keys_of_length(name)) {
        if (name == key.name) {
          fill(key, name, value, record);
          key.found_exactly_in = filling_count_;
        } else if (key.is_any_case && llvm::StringRef(name).equals_insensitive(key.name)) {
          in_other_case_.emplace_back(&key, name, value);
        }
      }
    }
    for (const auto& [key, name, value] : in_other_case_) {
      if (key->found_exactly_in != filling_count_ ||
          log_.mapping().is_ambiguous(name, *key->source))
        fill(*key, name, value, record);
    }
    in_other_case_.clear();
    for (const Pointer& pointer : pointers_) record.fill(pointer.source->slot, cell(from, pointer));
  }

  void fill(Key& key, std::string_view spelling, element value, Record& record) {
    Cell& filled = record.cells[key.source->slot];
    const bool is_repeated = std::exchange(key.found_in, filling_count_) == filling_count_;
    if (filled.kind == Cell::Kind::text) return;  // a group wins over a key
    if (!is_repeated) {
      record.fill(key.source->slot, cell(value, *key.source));
    } else if (spelling == key.name) {
      filled = repeated(spelling);
    } else {
      filled = log_.unreadable(concat("the record has ", ticked(key.name), " twice, once as ",
                                      ticked(spelling), ": choose one, as in `--map ", key.name,
                                      "=", spelling, "`"));
    }
  }

  Cell repeated(std::string_view key) {
    return log_.unreadable(
        concat("the record has the key ", ticked(key), " twice: write each key once"));
  }

  Cell cell(object from, const Pointer& pointer) {
    std::optional<element> at;
    for (const std::string& step : pointer.steps) {
      if (at && at->get(from) != simdjson::SUCCESS) {
        const bool is_index = llvm::all_of(step, llvm::isDigit);
        if (!is_index || at->at_pointer("/" + step).get(*at) != simdjson::SUCCESS) return {};
        continue;
      }
      at.reset();
      for (const auto [name, value] : from) {
        if (name != step) continue;
        if (at) return repeated(step);
        at = value;
      }
      if (!at) return {};
    }
    return cell(*at, *pointer.source);
  }

  Cell cell(element value, const Source& source) {
    if (value.is_string())
      return {Cell::Kind::string, log_.save(value.get_string().value_unsafe())};
    return value.is_array() ? list(simdjson::dom::array(value), source) : item(value, source);
  }

  Cell list(simdjson::dom::array values, const Source& source) {
    std::string items;
    for (const element each : values) {
      const Cell read = item(each, source);
      if (!read.is_scalar()) return read;
      append_item(items, read, source);
    }
    if (has_rounded_time_) return {};  // an item may be missing
    return {Cell::Kind::list, log_.save(items)};
  }

  Cell number(const std::string& text) { return {Cell::Kind::number, log_.save(text)}; }

  /// The cell for a double. Equal numbers get equal text, so that 7.0 names the same conversation
  /// as 7 and "7". The exception is a time, which keeps the text that was `written` if a double
  /// cannot hold its digits, or if an exponent may have left digits out. If that text is needed but
  /// not known, this sets `has_rounded_time_` to ask for a second parse.
  Cell number(double value, std::string_view written, const Source& source) {
    const std::string text = text_of(value);
    if (!source.gives_time || !(may_be_rounded(text) || text.ends_with('0'))) return number(text);
    if (may_be_rounded(text) && !written.empty()) return {Cell::Kind::number, written};
    if (llvm::StringRef(written).contains_insensitive('e')) return {Cell::Kind::number, written};
    if (!written.empty()) return number(text);
    has_rounded_time_ = true;
    return {};  // for the second parse to fill
  }

  /// The cell for a value that is not an array. If tokens were set aside, a number stands for one.
  Cell item(element value, const Source& source) {
    if (tokens_.empty() || !value.is_int64()) return scalar(value, "", source);
    const std::string_view token = tokens_.at(value.get_uint64().value_unsafe());
    if (unless_out_of_memory(token_parser_.parse(token.data(), token.size())).get(value) ==
        simdjson::SUCCESS)
      return scalar(value, token, source);
    if (is_integer(token)) return {Cell::Kind::number, token};
    const std::string name = ticked(source.name);
    if (!token.starts_with('"'))
      return log_.unreadable(concat(name, " is ", ticked(token), ", which is no number in JSON"));
    return log_.unreadable(concat(
        name, is_utf8(token) ? " has a bad escape, half a surrogate pair or a raw control character"
                             : " is not valid UTF-8: convert the log with `iconv`"));
  }

  /// `written` is the value's token, if that is known.
  Cell scalar(element value, std::string_view written, const Source& source) {
    switch (value.type()) {
      case element_type::STRING:
        return {Cell::Kind::string, value.get_string().value_unsafe()};
      case element_type::INT64:
        return number(std::to_string(value.get_int64().value_unsafe()));
      case element_type::UINT64:
        return number(std::to_string(value.get_uint64().value_unsafe()));
      case element_type::DOUBLE:
        return number(value.get_double().value_unsafe(), written, source);
      case element_type::BOOL:
        return {Cell::Kind::boolean, value.get_bool().value_unsafe() ? "true" : "false"};
      case element_type::NULL_VALUE:
        return {};
      default:
        return {Cell::Kind::object};
    }
  }

  Log& log_;
  simdjson::dom::parser parser_;
  std::array<llvm::SmallVector<Key, 1>, 32> keys_;
  std::vector<Pointer> pointers_;
  std::vector<std::tuple<Key*, std::string_view, element>> in_other_case_;
  std::size_t filling_count_ = 0;

  simdjson::dom::parser token_parser_;
  /// The current record's tokens, if they were set aside.
  std::vector<std::string_view> tokens_;
  bool has_rounded_time_ = false;

  JsonShapes shapes_;
  /// For each shape, how it fills the slots.
  std::vector<std::vector<Use>> uses_;
  std::size_t record_count_ = 0;
  std::size_t shape_attempts_ = 0;
};

JsonObjectReader::JsonObjectReader(Log& log) : parser_(std::make_unique<Parser>(log)) {}

JsonObjectReader::~JsonObjectReader() = default;

void JsonObjectReader::read(std::string_view text) { parser_->read(text); }

}  // namespace gtc::monitor
