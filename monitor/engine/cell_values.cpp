#include "monitor/engine/cell_values.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "compiler/model/evaluate.h"
#include "compiler/model/items.h"
#include "compiler/model/notation.h"
#include "compiler/support/text.h"
#include "monitor/log/mapping.h"

namespace gtc::monitor {
namespace {

using gt::Value;
using ItemTest = llvm::function_ref<bool(const Cell&)>;

template <class Number>
std::optional<Value> parse(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || !std::isfinite(number)) return std::nullopt;
  return number;
}

std::optional<Value> as_hexadecimal(llvm::StringRef text) {
  const bool is_negative = text.consume_front("-");
  std::int64_t number = 0;
  if (!text.consume_front_insensitive("0x") || text.starts_with("-") ||
      text.getAsInteger(16, number))
    return std::nullopt;
  return is_negative ? -number : number;
}

std::optional<Value> as_number(llvm::StringRef text, char separator) {
  text.consume_front("+");
  if (const std::optional<Value> integer = parse<std::int64_t>(text)) return integer;
  if (const std::optional<Value> integer = as_hexadecimal(text)) return integer;
  if (separator == ',' || !text.contains(',')) return parse<double>(text);
  // `1,000` may be one or a thousand. Only in a table with semicolons is it surely a decimal comma.
  const auto [whole, fraction] = text.split(',');
  if (separator != ';' && fraction.size() == 3 && !whole.ltrim('-').starts_with("0"))
    return std::nullopt;
  std::string pointed = text.str();
  std::ranges::replace(pointed, ',', '.');
  return parse<double>(pointed);
}

std::optional<Value> as_boolean(llvm::StringRef text) {
  if (text == "1" || text.equals_insensitive("true")) return true;
  if (text == "0" || text.equals_insensitive("false")) return false;
  return std::nullopt;
}

/// The value of a few digits, which is what most numbers in a log are, or else -1.
std::int64_t as_digits(std::string_view text) {
  if (text.empty() || text.size() > std::numeric_limits<std::int64_t>::digits10) return -1;
  std::int64_t number = 0;
  for (const char digit : text) {
    if (!llvm::isDigit(digit)) return -1;
    number = (10 * number) + (digit - '0');
  }
  return number;
}

/// An item without a mark has lost its type, because its list is also read as plain names.
bool all_list_items(llvm::StringRef rest, ItemTest test) {
  while (!rest.empty()) {
    const auto [item, after] = rest.split(Cell::item_end);
    const std::string_view text = Cell::without_mark(item);
    const auto kind =
        text.size() == item.size()
            ? Cell::Kind::text
            : static_cast<Cell::Kind>(item.front() - Cell::item_mark(Cell::Kind::absent));
    if (!test({kind, text})) return false;
    rest = after;
  }
  return true;
}

/// Takes a JSON string, number or bool off the front of `rest`, and tests it.
bool take_json_item(llvm::StringRef& rest, ItemTest test) {
  const bool is_string = rest.starts_with("\"");
  std::size_t size = is_string ? 1 : rest.find(',');
  while (is_string && size < rest.size() && rest[size] != '"') size += rest[size] == '\\' ? 2U : 1U;
  const llvm::StringRef token = rest.take_front(is_string ? size + 1 : size).rtrim();
  rest = rest.drop_front(token.size()).ltrim();
  if (!is_string) {
    return test(
        {token == "true" || token == "false" ? Cell::Kind::boolean : Cell::Kind::number, token});
  }
  llvm::Expected<llvm::json::Value> string = llvm::json::parse(token);
  if (string) return test({Cell::Kind::string, string->getAsString().value_or("")});
  llvm::consumeError(string.takeError());
  return false;
}

/// Whether the cell is an array, and `test` holds for each of its items. Plain text is a JSON array
/// if it is in brackets, and is otherwise split at separators.
bool all_items(const Cell& cell, ItemTest test) {
  if (cell.kind == Cell::Kind::list) return all_list_items(cell.text, test);
  if (cell.kind != Cell::Kind::text) return false;
  llvm::StringRef rest = llvm::StringRef(cell.text).trim();
  if (!rest.consume_front("[")) {
    llvm::SmallVector<llvm::StringRef> items;
    // Beside another separator, a comma is part of an item, as in `1,5|2,5`.
    llvm::SplitString(rest, items, rest.find_first_of(";|") == llvm::StringRef::npos ? "," : ";|");
    return llvm::all_of(items, [&](llvm::StringRef item) {
      return item.trim().empty() || test({Cell::Kind::text, item.trim()});
    });
  }
  if (!rest.consume_back("]")) return false;
  if (rest.trim().empty()) return true;
  while (take_json_item(rest = rest.ltrim(), test)) {
    if (!rest.consume_front(",")) return rest.empty();
  }
  return false;
}

void add_array_readings(const Cell& cell, char separator, CellReadings& readings) {
  static constexpr std::array<Value, 4> samples{false, 0, 0.5, ""};  // in the order of FieldType
  if (all_items(cell, [](const Cell&) { return false; })) {
    readings.emplace_back(gt::View<Value>());
    return;
  }
  const auto add = [&](FieldType type) {
    const bool fits = all_items(
        cell, [&](const Cell& item) { return value_of(item, separator, type).has_value(); });
    if (fits) readings.emplace_back(gt::View(&samples.at(static_cast<std::size_t>(type)), 1));
    return fits;
  };
  if (!add(FieldType::integer)) add(FieldType::floating);
  add(FieldType::boolean);
  add(FieldType::string);
}

}  // namespace

Value typed_value(const Cell& cell) {
  if (cell.kind == Cell::Kind::string) return cell.text;
  if (cell.kind == Cell::Kind::boolean) return cell.text == "true";
  if (cell.kind != Cell::Kind::number) return {};
  if (const std::int64_t number = as_digits(cell.text); number >= 0) return number;
  return as_number(cell.text, ',').value_or(Value());
}

CellReadings values_of(const Cell& cell, char separator) {
  if (cell.kind != Cell::Kind::text) return {typed_value(cell)};
  CellReadings values;
  const llvm::StringRef text = llvm::StringRef(cell.text).trim();
  if (const std::optional<Value> number = as_number(text, separator)) values.push_back(*number);
  if (const std::optional<Value> truth = as_boolean(text)) values.push_back(*truth);
  values.emplace_back(cell.text);
  return values;
}

std::optional<Value> value_of(const Cell& cell, char separator, FieldType type) {
  std::optional<Value> value;
  if (cell.kind != Cell::Kind::text) {
    value = typed_value(cell);
  } else if (type == FieldType::string) {
    return cell.text;
  } else {
    const llvm::StringRef text = llvm::StringRef(cell.text).trim();
    value = type == FieldType::boolean ? as_boolean(text) : as_number(text, separator);
  }
  return value && is_of_type(*value, type) ? value : std::nullopt;
}

bool is_hexadecimal(std::string_view text) {
  return as_hexadecimal(llvm::StringRef(text).trim().ltrim('+')).has_value();
}

Value untyped_key_of(const Cell& cell) {
  if (cell.kind != Cell::Kind::text) return typed_value(cell);
  const bool is_padded =
      cell.text.starts_with("-0") || (cell.text.starts_with('0') && cell.text.size() > 1);
  return is_padded ? Value(cell.text) : parse<std::int64_t>(cell.text).value_or(cell.text);
}

CellReadings readings_of(const Cell& cell, char separator, FieldForm form) {
  CellReadings readings =
      form.is_untyped_key ? CellReadings{untyped_key_of(cell)} : values_of(cell, separator);
  if (readings.front().type() == Value::Type::absent) readings.clear();
  if (is_left_out(cell)) readings.insert(readings.begin(), Value());
  if (form.may_be_array) add_array_readings(cell, separator, readings);
  return readings;
}

bool accepts_cell(const FieldPattern& field, const Cell& cell, char separator) {
  const FieldForm form{is_untyped_key(field), field.array.has_value()};
  return llvm::any_of(readings_of(cell, separator, form),
                      [&](const Value& value) { return accepts(field, value); });
}

bool needs_conversion(const FieldPattern& field, const Cell& cell) {
  llvm::BumpPtrAllocator arena;
  return !accepts_cell(field, cell, ',') && accepts_cell(field, as_plain_text(cell, arena), ',');
}

std::string conversion_remedy(std::string_view name) {
  return concat("to read it as the declared type, pass ", ticked(concat("--convert ", name)));
}

void pack_cell(std::string& packed, const Cell& cell, char separator, FieldType type) {
  all_items(cell, [&](const Cell& item) {
    const std::optional<Value> value = value_of(item, separator, type);
    if (value) pack_item(packed, *value);
    return value.has_value();
  });
}

std::string describe_accepted(const FieldPattern& field) {
  if (field.array) return concat("an array of ", name(type_of(field.accepts.front())), "s");
  const auto text_of = [](const FieldPattern::Accepted& accepted) {
    const auto* literal = std::get_if<Literal>(&accepted);
    return literal != nullptr ? to_text(*literal) : with_article(type_of(accepted));
  };
  constexpr std::size_t most = 12;
  const std::vector<std::string> texts = texts_of(field.accepts, text_of);
  return texts.size() <= most ? listed(texts, "or") : "one of " + abridged(texts, most);
}

std::string describe_requirement(const Protocol& protocol, const Message& message,
                                 const FieldPattern& field) {
  std::string subject = concat(ticked(field.name), " of ", message.name);
  const auto mention = llvm::find_if(message.mentions, [&](const Mention& each) {
    return each.place == EventPart::Kind::field && each.field == field.name;
  });
  if (mention != message.mentions.end()) {
    const std::string& key = protocol.keys[mention->key].name;
    subject = key == field.name ? "the key " + subject
                                : concat(subject, ", which is the key ", ticked(key), ",");
  }
  return concat(subject, " must be ", describe_accepted(field),
                field.is_optional ? " if it is there" : "");
}

}  // namespace gtc::monitor
