#include "monitor/log/json_object.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <simdjson.h>

#include <array>
#include <utility>

#include "compiler/model/notation.h"
#include "compiler/support/text.h"
#include "runtime/gt/event.hpp"

namespace gtc::monitor {
namespace {

using simdjson::dom::element;
using simdjson::dom::element_type;
using simdjson::dom::object;

static_assert(Input::padding >= simdjson::SIMDJSON_PADDING);

std::string explain(simdjson::error_code error, std::string_view text) {
  if (!is_utf8(text)) return "the record is not valid UTF-8";
  const llvm::StringRef trimmed = llvm::StringRef(text).trim();
  if (!trimmed.startswith("{")) return "the record is not a JSON object";
  if (!trimmed.endswith("}"))
    return "the JSON object does not end with `}`: is the record cut short?";
  switch (error) {
    case simdjson::NUMBER_ERROR:
      return "the JSON has a number that is ill formed or beyond 64 bits";
    case simdjson::UNCLOSED_STRING:
      return "the JSON has a string that is not closed";
    case simdjson::STRING_ERROR:
    case simdjson::UNESCAPED_CHARS:
      return "the JSON has a string with a bad escape or a raw control character";
    case simdjson::DEPTH_ERROR:
      return concat("the JSON nests more than ", with_commas(simdjson::DEFAULT_MAX_DEPTH), " deep");
    default:
      return "the record is not valid JSON";
  }
}

/// The keys of `record`, and pointers to the values one level down.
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
      if (source.name.starts_with('/')) pointers_.push_back(&source);
      keys_of_length(source.name)
          .push_back({source.name, source.slot, is_standard_name(source.name)});
    }
  }

  void read(std::string_view text) {
    if (!log_.begin(text)) return;
    object record;
    const simdjson::error_code error =
        parser_.parse(text.data(), text.size(), /*realloc_if_needed=*/false).get(record);
    if (error != simdjson::SUCCESS) {
      log_.reject(explain(error, text));
      return;
    }
    if (!log_.mapping().knows_offered()) log_.mapping().note_offered(offered_by(record));
    fill_keys(record);
    for (const Source* pointer : pointers_) {
      if (element value; record.at_pointer(pointer->name).get(value) == simdjson::SUCCESS)
        log_.fill(pointer->slot, cell(value));
    }
    log_.deliver();
  }

 private:
  struct Key {
    std::string_view name;
    SlotId slot;
    bool is_any_case;
  };

  /// Lengths tell most keys apart, and cost less than a hash.
  llvm::SmallVector<Key, 1>& keys_of_length(std::string_view name) {
    return keys_.at(name.size() % keys_.size());
  }

  void fill_keys(object record) {
    for (const auto [name, value] : record) {
      for (const Key& key : keys_of_length(name)) {
        if (name == key.name) {
          log_.fill(key.slot, cell(value));
        } else if (key.is_any_case && llvm::StringRef(name).equals_insensitive(key.name)) {
          in_other_case_.emplace_back(key.slot, cell(value));
        }
      }
    }
    for (const auto& [slot, value] : in_other_case_) log_.fill(slot, value);
    in_other_case_.clear();
  }

  Cell cell(element value) {
    if (value.is_string()) return {Cell::Kind::string, value.get_string().value_unsafe()};
    return value.is_array() ? list(simdjson::dom::array(value)) : item(value);
  }

  Cell list(simdjson::dom::array values) {
    std::string items;
    for (const element each : values) {
      const Cell read = item(each);
      if (!read.is_scalar()) return {Cell::Kind::object};
      items.append(read.text).push_back(Cell::item_end);
    }
    return {Cell::Kind::list, log_.save(items)};
  }

  /// Equal numbers get equal text, so 7.0 names the same conversation as 7 and "7".
  Cell item(element value) {
    const auto number = [&](const std::string& text) {
      return Cell{Cell::Kind::number, log_.save(text)};
    };
    switch (value.type()) {
      case element_type::STRING:
        return {Cell::Kind::string, value.get_string().value_unsafe()};
      case element_type::INT64:
        return number(std::to_string(value.get_int64().value_unsafe()));
      case element_type::UINT64:
        return number(std::to_string(value.get_uint64().value_unsafe()));
      case element_type::DOUBLE: {
        const gt::Value real = value.get_double().value_unsafe();
        const bool is_whole = real.type() == gt::Value::Type::integer;
        return number(is_whole ? std::to_string(real.integer()) : to_text(real.floating()));
      }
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
  std::vector<const Source*> pointers_;
  std::vector<std::pair<SlotId, Cell>> in_other_case_;
};

JsonObjectReader::JsonObjectReader(Log& log) : parser_(std::make_unique<Parser>(log)) {}

JsonObjectReader::~JsonObjectReader() = default;

void JsonObjectReader::read(std::string_view text) { parser_->read(text); }

}  // namespace gtc::monitor
