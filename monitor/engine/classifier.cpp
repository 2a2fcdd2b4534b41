#include "monitor/engine/classifier.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallSet.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>
#include <tuple>

#include "compiler/model/notation.h"
#include "compiler/support/text.h"
#include "monitor/engine/role_bindings.h"

namespace gtc::monitor {
namespace {

using gt::Value;
using gt::detail::Decision;

template <class Number>
std::optional<Value> parse(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || !std::isfinite(number)) return std::nullopt;
  return number;
}

std::optional<Value> as_number(llvm::StringRef text, char separator) {
  text.consume_front("+");
  if (const std::optional<Value> integer = parse<std::int64_t>(text)) return integer;
  if (separator == ',' || !text.contains(',')) return parse<double>(text);
  // `1,000` may be one or a thousand. Only in a table with semicolons is it surely a decimal comma.
  const auto [whole, fraction] = text.split(',');
  if (separator != ';' && fraction.size() == 3 && !whole.ltrim('-').startswith("0"))
    return std::nullopt;
  std::string pointed = text.str();
  std::ranges::replace(pointed, ',', '.');
  return parse<double>(pointed);
}

/// Whether the cell is the value that the message fixes for this field, but for its quotes.
bool spells_fixed_value(const Message& message, std::string_view name, const Cell& cell) {
  const auto field = std::ranges::find(message.fields, name, &FieldPattern::name);
  const Value fixed = to_value(std::get<Literal>(field->accepts.front()));
  return (cell.kind == Cell::Kind::string || fixed.type() == Value::Type::string) &&
         llvm::is_contained(values_of({Cell::Kind::text, cell.text}, ','), fixed);
}

std::string_view text_of(const Record& record, std::optional<SlotId> slot) {
  return slot && record.cells[*slot].is_scalar() ? record.cells[*slot].text : "";
}

}  // namespace

llvm::SmallVector<Value, 3> values_of(const Cell& cell, char separator) {
  switch (cell.kind) {
    case Cell::Kind::text:
      break;
    case Cell::Kind::string:
      return {Value(cell.text)};
    case Cell::Kind::number:
      return {as_number(cell.text, ',').value_or(Value())};
    case Cell::Kind::boolean:
      return {Value(cell.text == "true")};
    default:
      return {Value()};
  }
  llvm::SmallVector<Value, 3> values;
  const llvm::StringRef text = llvm::StringRef(cell.text).trim();
  if (const std::optional<Value> number = as_number(text, separator)) values.push_back(*number);
  if (text == "1" || text.equals_insensitive("true")) values.emplace_back(true);
  if (text == "0" || text.equals_insensitive("false")) values.emplace_back(false);
  values.emplace_back(cell.text);
  return values;
}

std::optional<Value> value_of(const Cell& cell, char separator, FieldType type) {
  for (const Value& value : values_of(cell, separator)) {
    if (is_of_type(value, type)) return value;
  }
  return std::nullopt;
}

EventClassifier::EventClassifier(const Protocol& protocol, const Alphabet& alphabet,
                                 Mapping& mapping)
    : protocol_(protocol), alphabet_(alphabet), label_(mapping.want("label", "every event needs")) {
  for (const Message& message : protocol.messages) {
    if (message.from) from_ = mapping.want("from");
    if (!message.to.empty()) to_ = mapping.want("to");
    if (message.performative) performative_ = mapping.want("performative");
    std::vector<std::string> names;
    for (const FieldPattern& field : message.fields)
      fields_[field.name] = mapping.want_field(names.emplace_back(field.name));
    for (const LabelPattern& label : message.labels)
      mapping.note_label(label.text, label.is_prefix, names);
    if (message.to.size() < 2 || !role_names_.empty()) continue;
    for (const Role& role : protocol.roles) role_names_.insert(role.name);
  }
  for (const gt::detail::Test& test : alphabet.tests)
    tested_slots_.push_back(fields_.lookup(test.field.view()));
  want_data(mapping);
  list_timer_fields();
}

void EventClassifier::list_timer_fields() {
  std::set<MessageId> named;
  for (const Timer& timer : protocol_.timers) {
    named.insert(timer.starts.begin(), timer.starts.end());
    named.insert(timer.answers.begin(), timer.answers.end());
  }
  std::map<std::tuple<SlotId, FieldType, bool>, std::size_t> numbers;
  for (const MessageId id : named) {
    for (const FieldPattern& field : protocol_.messages[id].fields) {
      const auto* value = std::get_if<Literal>(&field.accepts.front());
      const TimerField made{field.name, fields_.lookup(field.name),
                            value != nullptr ? static_cast<FieldType>(value->index())
                                             : std::get<FieldType>(field.accepts.front()),
                            value != nullptr};
      const auto [entry, is_new] =
          numbers.try_emplace({made.slot, made.type, made.has_fixed_value}, timer_fields_.size());
      if (is_new) timer_fields_.push_back(made);
      timer_fields_[entry->second].messages.push_back(id);
    }
  }
}

/// A message that fixes a value does not rule out other types for the field: `"503"` is a mistyped
/// 503, but `"busy"` is just another value.
bool EventClassifier::TimerField::is_mistyped_in(const Record& record) const {
  Cell cell = record.cells[slot];
  if (cell.is_absent() || value_of(cell, record.separator, type)) return false;
  if (!has_fixed_value) return true;
  cell.kind = Cell::Kind::text;
  return value_of(cell, record.separator, type).has_value();
}

std::optional<std::string> EventClassifier::mistyped_for_timer(const Observation& event,
                                                               const Route& roles,
                                                               SymbolId symbol) const {
  llvm::SmallVector<const TimerField*> mistyped;
  llvm::SmallVector<SlotId> open;
  for (const TimerField& field : timer_fields_) {
    const auto lists_it = [&](MessageId id) {
      return llvm::any_of(protocol_.messages[id].fields,
                          [&](const FieldPattern& each) { return each.name == field.name; });
    };
    if (llvm::any_of(alphabet_.symbols[symbol].messages, lists_it) ||
        !field.is_mistyped_in(*event.record))
      continue;
    mistyped.push_back(&field);
    open.push_back(field.slot);
  }
  if (mistyped.empty()) return std::nullopt;
  for (const SymbolId meant : symbols(event, roles, open)) {
    for (const MessageId id : alphabet_.symbols[meant].messages) {
      const auto* field = llvm::find_if(mistyped, [&](const TimerField* each) {
        return std::ranges::binary_search(each->messages, id) &&
               (!each->has_fixed_value || spells_fixed_value(protocol_.messages[id], each->name,
                                                             event.record->cells[each->slot]));
      });
      if (field == mistyped.end()) continue;
      return concat("the field ", ticked((*field)->name), " is not ", with_article((*field)->type),
                    ", so a timer cannot tell whether this is ", protocol_.messages[id].name);
    }
  }
  return std::nullopt;
}

void EventClassifier::want_data(Mapping& mapping) {
  for (const std::set<ExprId>& leaves : parts_read(protocol_, alphabet_)) {
    llvm::SmallVector<ReadPart, 1> read;
    for (const ExprId leaf : leaves) {
      const auto id = id_at<PartId>(protocol_.expressions[leaf].number);
      const EventPart& part = protocol_.expressions[id];
      if (part.kind == EventPart::Kind::sender) from_ = mapping.want("from");
      if (part.kind == EventPart::Kind::receiver) to_ = mapping.want("to");
      read.push_back({id, fields_.lookup(part.name)});
    }
    parts_.add(std::move(read));
  }
  for (const VariableId id : protocol_.variables.ids()) {
    if (!protocol_.variables[id].initial)
      inputs_.emplace_back(id, mapping.want_input(protocol_.variables[id].name));
  }
}

void EventClassifier::read_parts(const Observation& event, const Route& roles, SymbolId symbol,
                                 Values& parts) const {
  parts.resize(protocol_.expressions.part_count());
  for (const auto [id, slot] : parts_[symbol]) {
    const EventPart& part = protocol_.expressions[id];
    if (part.kind == EventPart::Kind::field) {
      parts[index(id)] =
          value_of(event.record->cells[slot], event.record->separator, part.type).value_or(Value());
      continue;
    }
    const auto name_in = [&](const Route& route) {
      return part.kind == EventPart::Kind::sender
                 ? route.from
                 : gt::detail::only_receiver({.label = {}, .receivers = route.to});
    };
    parts[index(id)] = name_in(name_in(roles) == RoleBindings::no_role ? event.route : roles);
  }
}

Values EventClassifier::read_inputs(const Record& record) const {
  Values values(protocol_.variables.size());
  for (const auto& [id, slot] : inputs_) {
    const Variable& input = protocol_.variables[id];
    const Cell& cell = record.cells[slot];
    const std::optional<Value> value = value_of(cell, record.separator, input.type);
    if (!value) {
      throw Failure(Code::usage,
                    concat("a conversation's first record must give the input ", ticked(input.name),
                           " as ", with_article(input.type),
                           cell.is_absent() ? concat("; or pass `-D ", input.name, "=VALUE`")
                                            : concat(", not ", ticked(cell.text))));
    }
    values[index(id)] = *value;
  }
  return values;
}

bool EventClassifier::gives_inputs(const Record& record) const {
  return llvm::any_of(inputs_,
                      [&](const auto& input) { return !record.cells[input.second].is_absent(); });
}

bool EventClassifier::only_gives_inputs(const Record& record) const {
  return record.cells[label_].is_scalar() && record.cells[label_].text.empty() &&
         gives_inputs(record);
}

void EventClassifier::read_receivers(const Cell& cell, Route& route) const {
  const bool is_list = cell.kind == Cell::Kind::list;
  if (!is_list &&
      (cell.kind != Cell::Kind::text || role_names_.empty() || role_names_.contains(cell.text))) {
    if (!cell.text.empty()) route.to.push_back(cell.text);
    return;
  }
  llvm::SmallVector<llvm::StringRef> names;
  if (is_list) {
    llvm::StringRef(cell.text).split(names, Cell::item_end);
  } else {
    llvm::SplitString(cell.text, names, ",;|");
  }
  for (const llvm::StringRef written : names) {
    const std::string_view name = is_list ? written : written.trim();
    if (!name.empty()) route.to.push_back(name);
  }
}

const char* EventClassifier::observe(const Record& record, Observation& event) const {
  const Cell& label = record.cells[label_];
  if (const char* fault = label_fault(label)) return fault;
  event.record = &record;
  event.label = label.text;
  event.performative = text_of(record, performative_);
  event.route.from = text_of(record, from_);
  event.route.to.clear();
  if (to_) read_receivers(record.cells[*to_], event.route);
  return nullptr;
}

Symbols EventClassifier::symbols(const Observation& event, const Route& roles,
                                 llvm::ArrayRef<SlotId> open) const {
  const gt::detail::Classifier classifier = alphabet_.classifier();
  gt::Event plain{event.label, roles.from, {}, event.performative};
  std::vector<std::string_view> sorted;
  if (roles.to.size() == 1) {
    plain.to = roles.to.front();
  } else {
    sorted.assign(roles.to.begin(), roles.to.end());
    std::ranges::sort(sorted);
    plain.receivers = sorted;
  }
  const Decision decision = classify_names(classifier, plain);
  if (decision > classifier.symbol_count) return read_fields(decision, *event.record, open);
  return decision == classifier.symbol_count ? Symbols() : Symbols{id_at<SymbolId>(decision)};
}

/// Follows the decision diagram from `first` for each way to read the fields. Text is never read as
/// a type that no message asks for, nor in a way that matches only a subset of the messages of
/// another reading. Either would let an event slip past an `except`.
Symbols EventClassifier::read_fields(Decision first, const Record& record,
                                     llvm::ArrayRef<SlotId> open) const {
  const gt::detail::Classifier classifier = alphabet_.classifier();
  Symbols found;
  llvm::SmallVector<Decision> pending{first};
  llvm::SmallSet<Decision, 16> seen;
  while (!pending.empty()) {
    const Decision decision = pending.pop_back_val();
    if (decision == classifier.symbol_count || !seen.insert(decision).second) continue;
    if (decision < classifier.symbol_count) {
      found.push_back(id_at<SymbolId>(decision));
      continue;
    }
    const std::size_t number = decision - classifier.symbol_count - 1;
    const gt::detail::Test& test = classifier.tests[number];
    if (llvm::is_contained(open, tested_slots_[number])) {
      for (std::uint32_t i = test.first; i < test.end; ++i)
        pending.push_back(classifier.cases[i].next);
    }
    const std::size_t known = pending.size();
    const auto values = values_of(record.cells[tested_slots_[number]], record.separator);
    for (const Value& value : llvm::reverse(values)) {
      const Decision next = decide(test, classifier.cases, value);
      if (next != test.otherwise) pending.push_back(next);
    }
    if (pending.size() == known) pending.push_back(test.otherwise);
  }
  const Symbols all = found;
  llvm::erase_if(found, [&](SymbolId symbol) {
    return llvm::any_of(all, [&](SymbolId other) {
      return other != symbol && std::ranges::includes(alphabet_.symbols[other].messages,
                                                      alphabet_.symbols[symbol].messages);
    });
  });
  return found;
}

}  // namespace gtc::monitor
