#include "monitor/log/json/object.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <simdjson.h>

#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <new>
#include <optional>
#include <tuple>
#include <utility>

#include "compiler/model/notation.h"
#include "compiler/support/text.h"
#include "monitor/log/json/pointer.h"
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
  if (error == simdjson::UTF8_ERROR)
    return concat("the record is not valid UTF-8: ", encoding_remedy);
  const llvm::StringRef trimmed = llvm::StringRef(text).trim();
  if (!trimmed.starts_with("{")) return "the record is not a JSON object";
  if (!trimmed.ends_with("}"))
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
  return number.size() <= 16 && !number.ends_with("0") && !number.starts_with("0.00");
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

/// Whether a string may be JSON in which `step` leads on.
bool may_hold_json(llvm::StringRef text, llvm::StringRef step) {
  text = text.ltrim();
  if (text.consume_front("{")) return text.ltrim().starts_with("\"");
  return text.starts_with("[") && is_array_step(step);
}

/// The names that a `--map` could use in `record`: its keys, and pointers to the values one level
/// down.
std::vector<std::string> offered_by(object record) {
  std::vector<std::string> names;
  simdjson::dom::parser parser;
  for (auto [key, value] : record) {
    if (element parsed; value.is_string() && may_hold_json(value.get_string().value_unsafe(), "") &&
                        parser.parse(std::string(value.get_string().value_unsafe())).get(parsed) ==
                            simdjson::SUCCESS)
      value = parsed;
    if (object inner; value.get(inner) == simdjson::SUCCESS && key.size() < 80) {
      for (const auto member : inner) names.push_back(pointer_to(key) + pointer_to(member.key));
    } else {
      names.emplace_back(key);
    }
  }
  return names;
}

/// What is left of a pointer that starts with the steps of `path`, or nothing if it does not.
/// Either may leave out a `*` that the other has.
llvm::ArrayRef<std::string> steps_after(llvm::ArrayRef<std::string> steps,
                                        llvm::ArrayRef<std::string> path) {
  const auto is_star = [](const std::string& step) { return step == "*"; };
  for (const std::string& key : path) {
    if (is_star(key)) continue;
    steps = steps.drop_while(is_star);
    if (steps.empty() || steps.front() != key) return {};
    steps = steps.drop_front();
  }
  return steps.drop_while(is_star);
}

}  // namespace

class JsonObjectReader::Parser {
 public:
  explicit Parser(Log& log) : log_(log) {}

  void add_sources(llvm::ArrayRef<std::string> path, bool is_enclosing) {
    for (const Source& source : log_.mapping().sources()) {
      if (source.is_only_holder) continue;
      keys_of_length(source.name).push_back({source.name, &source, is_standard_name(source.name)});
      if (const std::string_view alias = source.xes_name(); !alias.empty())
        keys_of_length(alias).push_back({alias, &source, /*is_any_case=*/false, /*is_alias=*/true});
      if (source.name.starts_with("../") && is_enclosing)
        pointers_.push_back({&source, steps_of_pointer(source.name.substr(2))});
      if (!source.name.starts_with('/')) continue;
      const std::vector<std::string> steps = steps_of_pointer(source.name);
      pointers_.push_back({&source, steps});
      for (std::size_t start = path.size(); start-- > 0;) {
        const llvm::ArrayRef<std::string> rest = steps_after(steps, path.drop_front(start));
        if (!rest.empty() && rest.size() < steps.size()) pointers_.push_back({&source, rest});
      }
    }
  }

  bool reads_key(std::string_view key) const {
    const Source* source = log_.mapping().source_for_key(key);
    return (source != nullptr && !source->is_only_holder) ||
           llvm::any_of(pointers_, [&](const Pointer& each) { return each.steps.front() == key; });
  }

  /// With `is_record`, the object tells the mapping which keys the log offers.
  simdjson::error_code read(std::string_view text, Record& record, bool is_record) {
    ++record_count_;
    if (const std::optional<std::size_t> shape = shapes_.match(text)) {
      fill(uses_[*shape], record);
      return simdjson::SUCCESS;
    }
    return parse(text, record, is_record);
  }

  void fill_from_texts(Record& record) {
    ++filling_count_;
    for (const Pointer& pointer : pointers_) {
      if (!pointer.source->holder) continue;
      const Cell holder = record.cells[log_.mapping().sources()[*pointer.source->holder].slot];
      if (holder.kind == Cell::Kind::text) fill_from_string(holder.text, pointer, 1, record);
    }
  }

 private:
  /// A source that is looked up among the object's top-level keys.
  struct Key {
    std::string_view name;
    const Source* source;
    bool is_any_case;
    /// Whether it is XES's name for the source.
    bool is_alias = false;
    /// The value of `filling_count_` when an object last had this key in exactly this case.
    std::size_t found_exactly_in = 0;
  };

  struct Pointer {
    const Source* source;
    std::vector<std::string> steps;
  };

  /// Reads the JSON in the string to which some steps lead, for all the pointers that go on there.
  struct Inner {
    std::unique_ptr<Parser> parser;
    /// The value of `filling_count_` when it last read a string.
    std::size_t filled_in = 0;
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

  simdjson::error_code parse(std::string_view text, Record& record, bool is_record) {
    object root;
    simdjson::error_code error =
        unless_out_of_memory(parser_.parse(text.data(), text.size(), /*realloc_if_needed=*/false))
            .get(root);
    if (error == simdjson::SUCCESS && is_wrapped_ && root.size() != 1) return simdjson::TAPE_ERROR;
    const bool is_valid = error == simdjson::SUCCESS;
    if (is_valid) fill(root, record);
    if (std::exchange(has_rounded_time_, false) || !is_valid)
      error = parse_with_tokens_aside(text, root, record);
    if (error != simdjson::SUCCESS) return error;
    if (is_record && !log_.mapping().knows_offered() && !log_.is_skipping())
      log_.mapping().note_offered(offered_by(root));
    if (is_valid &&
        shape_attempts_ < free_shape_attempts + (record_count_ / records_per_shape_attempt))
      learn_shape(text);
    return error;
  }

  /// Parses the record a second time, and fills the slots that are still empty. See
  /// Note [Tokens set aside].
  simdjson::error_code parse_with_tokens_aside(std::string_view text, object& root,
                                               Record& record) {
    NumberedJson numbered = set_tokens_aside(text, [&](std::string_view string) {
      return unless_out_of_memory(token_parser_.parse(string.data(), string.size())).error() ==
             simdjson::SUCCESS;
    });
    const simdjson::error_code error = unless_out_of_memory(parser_.parse(numbered.text)).get(root);
    tokens_ = std::move(numbered.tokens);
    if (error == simdjson::SUCCESS) fill(root, record);
    tokens_.clear();
    return error;
  }

  /// Adds the shape of a valid record. To find which holes fill which slots, it writes each hole's
  /// number into the hole, parses the result as usual, and sees in which slots the numbers end up.
  void learn_shape(std::string_view text) {
    ++shape_attempts_;
    std::vector<JsonShapes::Piece> pieces = JsonShapes::cut(text);
    if (pieces.empty()) return;
    std::string numbered;
    for (std::size_t hole = 0; const auto [literal, kind] : pieces) {
      const char* quote = kind == Hole::number ? "\"" : "";
      numbered += kind == Hole::none ? std::string(literal) : concat(literal, quote, hole++, quote);
    }
    Record probe{.cells = IdVector<SlotId, Cell>(log_.mapping().slot_count())};
    probed_pieces_ = &pieces;
    fill(unless_out_of_memory(parser_.parse(numbered)).get_object(), probe);
    probed_pieces_ = nullptr;

    std::vector<Use> uses;
    for (const Source& source : log_.mapping().sources()) {
      const Cell& found = probe.cells[source.slot];
      if (found.is_absent()) continue;
      if (found.kind == Cell::Kind::unreadable) return;  // only the parser can tell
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

  /// The keys are bucketed by length, which tells most of them apart and is cheaper than a hash.
  llvm::SmallVector<Key, 1>& keys_of_length(std::string_view name) {
    return keys_.at(name.size() % keys_.size());
  }

  void fill(object from, Record& record) {
    ++filling_count_;
    for (const auto [name, value] : from) {
      for (Key& key : keys_of_length(name)) {
        if (name == key.name && !key.is_alias) {
          fill(key, name, value, record);
          key.found_exactly_in = filling_count_;
        } else if (name == key.name ||
                   (key.is_any_case && llvm::StringRef(name).equals_insensitive(key.name))) {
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
    for (const Pointer& pointer : pointers_) {
      if (record.cells[pointer.source->slot].is_absent())
        record.fill(pointer.source->slot, cell(from, pointer, 0, record));
    }
  }

  void fill(const Key& key, std::string_view spelling, element value, Record& record) {
    Cell& filled = record.cells[key.source->slot];
    const std::string& name = key.source->name;
    const bool is_repeated =
        std::exchange(found_in_[key.source->slot], filling_count_) == filling_count_;
    if (filled.kind == Cell::Kind::text) return;  // a group wins over a key
    if (!is_repeated) {
      record.fill(key.source->slot, cell(value, *key.source));
    } else if (spelling == name) {
      filled = repeated(spelling);
    } else {
      filled = log_.unreadable(concat("the record has ", ticked(name), " twice, once as ",
                                      ticked(spelling), ": choose one, as in `--map ", name, "=",
                                      spelling, "`"));
    }
  }

  Cell repeated(std::string_view key) {
    return log_.unreadable(
        concat("the record has the key ", ticked(key), " twice: write each key once"));
  }

  /// Follows a pointer from its step number `step` on.
  Cell cell(object from, const Pointer& pointer, std::size_t step, Record& record) {
    std::optional<element> found;
    for (const auto [name, value] : from) {
      if (name != pointer.steps[step]) continue;
      if (found && value.is_object() && pointer.source->gives_label)
        return several_records(pointer, step + 1, "comes twice");
      if (found) return repeated(name);
      found = value;
    }
    return found ? cell(*found, pointer, step + 1, record) : Cell();
  }

  /// If the pointer leads into a string, this fills the record itself and returns an absent cell.
  Cell cell(element at, const Pointer& pointer, std::size_t step, Record& record) {
    if (step == pointer.steps.size()) return cell(at, *pointer.source);
    const std::string& next = pointer.steps[step];
    if (at.is_object()) return cell(object(at), pointer, step, record);
    if (at.is_string() && probed_pieces_ != nullptr) {
      read_string(at);
      // A hole that is read takes no quotes, so it could hold an array but no object.
      return is_array_step(next) ? Cell{Cell::Kind::unreadable} : Cell();
    }
    if (at.is_string()) fill_from_string(at.get_string().value_unsafe(), pointer, step, record);
    if (!at.is_array()) return {};
    if (next == "*") return every_cell(simdjson::dom::array(at), pointer, step + 1, record);
    if (is_array_step(next) && at.at_pointer("/" + next).get(at) == simdjson::SUCCESS)
      return cell(at, pointer, step + 1, record);
    if (is_array_step(next) || !pointer.source->gives_label) return {};
    return several_records(pointer, step, "is an array");
  }

  /// For the pointer to the label, whose first `steps` steps lead to more than one object.
  Cell several_records(const Pointer& pointer, std::size_t steps, std::string_view finding) {
    const std::string start = joined_pointer(llvm::ArrayRef(pointer.steps).take_front(steps));
    return log_.unreadable(concat(ticked(start), " ", finding,
                                  ": if those objects are the records, pass ",
                                  ticked("--records " + start)));
  }

  /// The list of what the pointer finds in each element. It is absent if they all lack that.
  Cell every_cell(simdjson::dom::array all, const Pointer& pointer, std::size_t step,
                  Record& record) {
    std::string items;
    const bool was_in_list = std::exchange(is_in_list_, true);
    std::optional<Cell> fault;
    bool is_found = false;
    for (const element each : all) {
      const Cell found = cell(each, pointer, step, record);
      is_found |= !found.is_absent();
      if (found.kind == Cell::Kind::list) items += found.text;
      if (found.is_scalar() && !found.is_absent()) append_item(items, found, *pointer.source);
      if (found.kind > Cell::Kind::list) fault = found;
    }
    is_in_list_ = was_in_list;
    if (has_rounded_time_ || (!fault && !is_found && all.size() > 0)) return {};
    return fault.value_or(Cell{Cell::Kind::list, log_.save(items)});
  }

  /// Fills the slots of all the pointers that share the first `step` steps with this one.
  void fill_from_string(std::string_view text, const Pointer& pointer, std::size_t step,
                        Record& record) {
    if (is_in_list_ || !may_hold_json(text, pointer.steps[step])) return;
    const std::vector<std::string> prefix = llvm::ArrayRef(pointer.steps).take_front(step);
    Inner& inner = inner_[prefix];
    if (!inner.parser) inner.parser = inner_parser(prefix);
    if (std::exchange(inner.filled_in, filling_count_) == filling_count_) return;
    // The parser takes only objects, so the JSON becomes the value of the key "".
    const std::string_view wrapped = log_.save_padded(concat(R"({"":)", text, "}"));
    if (inner.parser->read(wrapped, record, /*is_record=*/false) == simdjson::SUCCESS) return;
    const Cell fault = log_.unreadable(concat("the JSON inside ", ticked(joined_pointer(prefix)),
                                              " is not valid: is it cut short?"));
    for (const Pointer& each : inner.parser->pointers_) record.fill(each.source->slot, fault);
  }

  std::unique_ptr<Parser> inner_parser(const std::vector<std::string>& prefix) const {
    auto parser = std::make_unique<Parser>(log_);
    parser->is_wrapped_ = true;
    for (const auto& [source, steps] : pointers_) {
      if (steps.size() <= prefix.size() || !std::equal(prefix.begin(), prefix.end(), steps.begin()))
        continue;
      parser->pointers_.push_back({source, llvm::ArrayRef(steps).drop_front(prefix.size() - 1)});
      parser->pointers_.back().steps.front() = "";
    }
    return parser;
  }

  /// For `learn_shape`, this notes that the string's hole is read.
  std::string_view read_string(element value) {
    const std::string_view text = value.get_string().value_unsafe();
    if (probed_pieces_ == nullptr) return text;
    Hole& hole = probed_pieces_->at(std::stoul(std::string(text))).hole;
    if (hole == Hole::unread_string) hole = Hole::string;
    return text;
  }

  Cell cell(element value, const Source& source) {
    if (value.is_string()) return {Cell::Kind::string, log_.save(read_string(value))};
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
    if (!is_utf8(token))
      return log_.unreadable(concat(name, " is not valid UTF-8: ", encoding_remedy));
    return log_.unreadable(name +
                           " has a bad escape, half a surrogate pair or a raw control character");
  }

  /// `written` is the value's token, if that is known.
  Cell scalar(element value, std::string_view written, const Source& source) {
    switch (value.type()) {
      case element_type::STRING:
        return {Cell::Kind::string, read_string(value)};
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
  /// Its value when an object last had a key for each slot. That detects repeated keys with no need
  /// to reset anything for each object.
  IdVector<SlotId, std::size_t> found_in_{log_.mapping().slot_count()};
  std::map<std::vector<std::string>, Inner> inner_;
  /// The pieces of the object, if it is that of `learn_shape`.
  std::vector<JsonShapes::Piece>* probed_pieces_ = nullptr;
  /// Whether a pointer has passed a `*`.
  bool is_in_list_ = false;
  /// Whether this is an inner parser, whose objects have only the key "".
  bool is_wrapped_ = false;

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

JsonObjectReader::JsonObjectReader(Log& log, llvm::ArrayRef<std::string> path, bool is_enclosing)
    : log_(log), parser_(std::make_unique<Parser>(log)) {
  parser_->add_sources(path, is_enclosing);
}

JsonObjectReader::~JsonObjectReader() = default;

bool JsonObjectReader::begin(std::string_view text) {
  if (!log_.begin(text)) return false;
  const simdjson::error_code error = parser_->read(text, log_.record(), /*is_record=*/true);
  if (error != simdjson::SUCCESS) log_.reject(explain(error, text));
  return error == simdjson::SUCCESS;
}

bool JsonObjectReader::fill(std::string_view text, Record& record) {
  return parser_->read(text, record, /*is_record=*/false) == simdjson::SUCCESS;
}

void JsonObjectReader::fill_from_texts(Record& record) { parser_->fill_from_texts(record); }

bool JsonObjectReader::reads_key(std::string_view key) const { return parser_->reads_key(key); }

void JsonScope::set(std::string_view text) {
  values_.clear();
  is_valid_ = true;
  if (text.empty()) return;
  Record own{.cells = IdVector<SlotId, Cell>(log_.mapping().slot_count())};
  const std::string padded = std::string(text).append(Input::padding, ' ');
  is_valid_ = reader_.fill(std::string_view(padded).substr(0, text.size()), own);
  for (const SlotId slot : own.cells.ids()) {
    const Cell& cell = own.cells[slot];
    if (!cell.is_absent()) values_.push_back({slot, cell.kind, std::string(cell.text)});
  }
}

void JsonScope::fill_record() const {
  for (const auto& [slot, kind, text] : values_) {
    if (log_.record().cells[slot].is_absent()) log_.record().fill(slot, log_.copy_of({kind, text}));
  }
}

}  // namespace gtc::monitor
