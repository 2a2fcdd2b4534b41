#include "monitor/engine/classifier.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallSet.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "compiler/model/notation.h"
#include "compiler/support/text.h"
#include "monitor/engine/role_bindings.h"

namespace gtc::monitor {
namespace {

using gt::Value;
using gt::detail::Decision;
using Kind = EventPart::Kind;

/// Whether the cell is a value that the message fixes for this field, but for its quotes.
bool spells_fixed_value(const Message& message, std::string_view name, const Cell& cell) {
  return llvm::any_of(field_named(message, name)->accepts, [&](const auto& accepted) {
    const Value fixed = to_value(std::get<Literal>(accepted));
    return (cell.kind == Cell::Kind::string || fixed.type() == Value::Type::string) &&
           llvm::is_contained(values_of({Cell::Kind::text, cell.text}, ','), fixed);
  });
}

/// The pattern that takes every value of the types that `field` takes.
FieldPattern with_any_value(FieldPattern field) {
  std::set<FieldType> types;
  for (const FieldPattern::Accepted& accepted : field.accepts) types.insert(type_of(accepted));
  field.accepts.assign(types.begin(), types.end());
  return field;
}

/// The name by which conditions know an agent: that of its role, if it plays one.
std::string_view name_of_agent(std::string_view role, std::string_view agent) {
  return role == RoleBindings::no_role ? agent : role;
}

std::string_view only_receiver_of(const Route& route) {
  return gt::detail::only_receiver({.label = {}, .receivers = route.to});
}

std::string packed_receivers(const Route& roles, const Route& agents) {
  llvm::SmallVector<std::string_view> names;
  for (const auto [role, agent] : llvm::zip(roles.to, agents.to))
    names.push_back(name_of_agent(role, agent));
  return pack_receivers(names);
}

std::string_view text_of(const Record& record, std::optional<SlotId> slot) {
  return slot && record.cells[*slot].is_scalar() ? record.cells[*slot].text : "";
}

}  // namespace

EventClassifier::EventClassifier(const Protocol& protocol, const Alphabet& alphabet,
                                 Mapping& mapping)
    : protocol_(protocol),
      alphabet_(alphabet),
      tables_(alphabet.classifier()),
      label_(mapping.want("label", "every event needs")) {
  want_fields(mapping);
  for (const auto& [test, has_key] : llvm::zip(alphabet.tables.tests, alphabet.tests_untyped_key)) {
    const bool has_array =
        test.end > test.inexact && tables_.cases[test.end - 1].match == gt::detail::Match::items;
    tested_.push_back({fields_.lookup(tables_.name(test.field)), {has_key, has_array}});
  }
  want_data(mapping);
  list_timer_fields();
}

void EventClassifier::want_fields(Mapping& mapping) {
  std::set<std::string_view> arrays;
  for (const Message& message : protocol_.messages) {
    for (const FieldPattern& field : message.fields) {
      if (field.array) arrays.insert(field.name);
    }
  }
  for (const Message& message : protocol_.messages) {
    if (message.from || role_key(message, Kind::sender)) from_ = mapping.want("from");
    if (!message.to.empty() || role_key(message, Kind::receiver)) to_ = mapping.want("to");
    if (message.performative) performative_ = mapping.want("performative");
    std::vector<std::string> names;
    for (const FieldPattern& field : message.fields) {
      fields_[field.name] =
          mapping.want_field(names.emplace_back(field.name), arrays.contains(field.name));
    }
    for (const LabelPattern& label : message.labels)
      mapping.note_label(label.text, label.is_prefix, names);
    if (message.to.size() > 1) split_receivers();
  }
}

void EventClassifier::split_receivers() {
  if (std::exchange(splits_receivers_, true)) return;
  for (const Role& role : protocol_.roles) role_names_.insert(role.name);
}

void EventClassifier::list_timer_fields() {
  std::set<MessageId> named;
  for (const Timer& timer : protocol_.timers) {
    named.insert(timer.starts.begin(), timer.starts.end());
    named.insert(timer.answers.begin(), timer.answers.end());
  }
  std::map<std::tuple<SlotId, std::string, bool>, std::size_t> numbers;
  for (const MessageId id : named) {
    for (const FieldPattern& field : protocol_.messages[id].fields) {
      const TimerField made{with_any_value(field), fields_.lookup(field.name),
                            std::holds_alternative<Literal>(field.accepts.front())};
      const auto [entry, is_new] = numbers.try_emplace(
          {made.slot, describe_accepted(made.types), made.has_fixed_value}, timer_fields_.size());
      if (is_new) timer_fields_.push_back(made);
      timer_fields_[entry->second].messages.push_back(id);
    }
  }
}

/// A message that fixes a value does not rule out other types for the field: `"503"` is a mistyped
/// 503, but `"busy"` is just another value.
bool EventClassifier::TimerField::is_mistyped_in(const Record& record) const {
  Cell cell = record.cells[slot];
  if (cell.is_absent() || accepts_cell(types, cell, record.separator)) return false;
  if (!has_fixed_value) return true;
  cell.kind = Cell::Kind::text;
  return accepts_cell(types, cell, record.separator);
}

std::string EventClassifier::TimerField::explain(const Record& record, const Message& meant) const {
  return concat(
      "the field ", ticked(types.name), " is not ", describe_accepted(types),
      ", so a timer cannot tell whether this is ", meant.name,
      needs_conversion(types, record.cells[slot]) ? ": " + conversion_remedy(types.name) : "");
}

std::optional<std::string> EventClassifier::mistyped_for_timer(const Observation& event,
                                                               const Route& roles,
                                                               SymbolId symbol) const {
  if (timer_fields_.empty()) return std::nullopt;
  llvm::SmallVector<const TimerField*> mistyped;
  llvm::SmallVector<SlotId> open;
  for (const TimerField& field : timer_fields_) {
    const auto lists_it = [&](MessageId id) {
      return field_named(protocol_.messages[id], field.types.name) != nullptr;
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
               (!each->has_fixed_value ||
                spells_fixed_value(protocol_.messages[id], each->types.name,
                                   event.record->cells[each->slot]));
      });
      if (field == mistyped.end()) continue;
      return (*field)->explain(*event.record, protocol_.messages[id]);
    }
  }
  return std::nullopt;
}

void EventClassifier::want_data(Mapping& mapping) {
  for (const std::set<ExprId>& leaves : parts_read(protocol_, alphabet_)) {
    llvm::SmallVector<ReadPart, 1> read;
    for (const ExprId leaf : leaves) {
      const auto id = id_at<PartId>(protocol_.expressions[leaf].number);
      const Kind kind = read.emplace_back(plan_part(id, id_at<SymbolId>(parts_.size()))).kind;
      if (kind == Kind::sender) from_ = mapping.want("from");
      if (kind == Kind::receiver || kind == Kind::receivers) to_ = mapping.want("to");
      if (kind == Kind::receivers) split_receivers();
    }
    parts_.add(std::move(read));
  }
  for (const VariableId id : protocol_.variables.ids()) {
    if (!protocol_.variables[id].initial)
      inputs_.emplace_back(id, mapping.want_input(protocol_.variables[id].name));
  }
}

/// Plain text is read in the way that the symbol's messages have matched it.
EventClassifier::ReadPart EventClassifier::plan_part(PartId id, SymbolId symbol) const {
  const EventPart& part = protocol_.expressions[id];
  ReadPart read{id, part.kind, part.type, fields_.lookup(part.name)};
  for (const MessageId message : alphabet_.symbols[symbol].messages) {
    const FieldPattern* field = field_named(protocol_.messages[message], part.name);
    if (field == nullptr) continue;
    read.is_untyped_key |= is_untyped_key(*field);
    if (part.kind == Kind::items && field->array) read.type = type_of(field->accepts.front());
  }
  return read;
}

Value EventClassifier::read_field(const ReadPart& part, const Observation& event) {
  const Cell& cell = event.record->cells[part.slot];
  const char separator = event.record->separator;
  if (part.kind == Kind::has_field) return !is_left_out(cell);
  if (part.kind == Kind::items) {
    pack_cell(event.packed.emplace_front(), cell, separator, part.type);
    return event.packed.front();
  }
  if (part.kind == Kind::field && !part.is_untyped_key && cell.kind == Cell::Kind::text)
    return value_of(cell, separator, part.type).value_or(Value());
  const Value key = untyped_key_of(cell);
  if (part.kind == Kind::has_integer) return key.type() == Value::Type::integer;
  return is_of_type(key, part.type) ? key : Value();
}

void EventClassifier::read_parts(const Observation& event, const Route& roles, SymbolId symbol,
                                 Values& parts) const {
  parts.resize(protocol_.expressions.part_count());
  for (const ReadPart& part : parts_[symbol]) {
    Value& value = parts[index(part.id)];
    if (part.kind == Kind::sender) {
      value = name_of_agent(roles.from, event.route.from);
    } else if (part.kind == Kind::receiver) {
      value = name_of_agent(only_receiver_of(roles), only_receiver_of(event.route));
    } else if (part.kind == Kind::receivers) {
      value = event.packed.emplace_front(packed_receivers(roles, event.route));
    } else {
      value = part.kind == Kind::symbol ? Value(index(symbol)) : read_field(part, event);
    }
  }
}

void EventClassifier::read_parts(const Record& record, SymbolId symbol, Observation& event,
                                 Values& parts) const {
  const auto is_of_route = [](const ReadPart& part) {
    return part.kind == Kind::sender || part.kind == Kind::receiver || part.kind == Kind::receivers;
  };
  if (!event.packed.empty() || llvm::any_of(parts_[symbol], is_of_route)) observe(record, event);
  event.record = &record;
  read_parts(event, event.route, symbol, parts);
}

Values EventClassifier::read_inputs(const Record& record) const {
  Values values(protocol_.variables.size());
  for (const auto& [id, slot] : inputs_) {
    const Variable& input = protocol_.variables[id];
    const Cell& cell = record.cells[slot];
    const std::optional<Value> value = value_of(cell, record.separator, input.type);
    if (!value) {
      const bool is_convertible = value_of({Cell::Kind::text, cell.text}, ',', input.type) &&
                                  cell.is_scalar() && !cell.is_absent();
      throw Failure(Code::usage,
                    concat("a conversation's first record must give the input ", ticked(input.name),
                           " as ", with_article(input.type),
                           cell.is_absent() ? concat("; or pass `-D ", input.name, "=VALUE`")
                                            : concat(", not ", ticked(cell.text)),
                           is_convertible ? ": " + conversion_remedy(input.name) : ""));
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
      (cell.kind != Cell::Kind::text || !splits_receivers_ || role_names_.contains(cell.text))) {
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
  event.packed.clear();
  if (to_) read_receivers(record.cells[*to_], event.route);
  return nullptr;
}

Symbols EventClassifier::symbols(const Observation& event, const Route& roles,
                                 llvm::ArrayRef<SlotId> open) const {
  gt::Event plain{event.label, roles.from, {}, event.performative};
  std::vector<std::string_view> sorted;
  if (roles.to.size() == 1) {
    plain.to = roles.to.front();
  } else if (!roles.to.empty()) {
    sorted.assign(roles.to.begin(), roles.to.end());
    std::ranges::sort(sorted);
    // Several agents without a role have one name here, but are not the one receiver of a role key.
    if (only_receiver_of(roles) == RoleBindings::no_role && only_receiver_of(event.route).empty())
      sorted.emplace_back("\xff\xff");
    plain.receivers = sorted;
  }
  const Decision decision = gt::detail::classify</*reads_fields=*/false>(tables_, plain);
  if (decision > tables_.symbol_count) return read_fields(decision, *event.record, open);
  return decision == tables_.symbol_count ? Symbols() : Symbols{id_at<SymbolId>(decision)};
}

/// Appends the nodes to which the readings of a field lead from the test `from`, the likeliest
/// last. Text is never read as a type that no message asks for, which would let an event slip past
/// an `except`.
void EventClassifier::add_next_nodes(Decision from, const Record& record, Decisions& nodes) const {
  const std::size_t number = from - alphabet_.symbols.size() - 1;
  const ClassifierTest& test = tables_.tests[number];
  const auto& [slot, form] = tested_[number];
  const CellReadings readings = readings_of(record.cells[slot], record.separator, form);
  const std::size_t known = nodes.size();
  for (const Value& value : llvm::reverse(readings)) {
    const Decision next = tables_.decide(test, value);
    if (next != test.otherwise && (nodes.size() == known || nodes.back() != next))
      nodes.push_back(next);
  }
  if (nodes.size() == known) nodes.push_back(test.otherwise);
}

/// Follows the decision diagram from `first` for each way to read the fields. A way that matches
/// only a subset of the messages of another is dropped, for the sake of `except` too.
Symbols EventClassifier::read_fields(Decision first, const Record& record,
                                     llvm::ArrayRef<SlotId> open) const {
  // A JSON scalar has one reading, which is its own type.
  while (open.empty() && first > tables_.symbol_count) {
    const std::size_t number = first - tables_.symbol_count - 1;
    const Value value = typed_value(record.cells[tested_[number].slot]);
    if (value.type() == Value::Type::absent) break;
    first = tables_.decide(tables_.tests[number], value);
  }
  if (first < tables_.symbol_count) return {id_at<SymbolId>(first)};
  Decisions pending{first};
  // Most events have one way, which needs no record of the nodes that were seen.
  while (open.empty() && pending.size() == 1) {
    const Decision decision = pending.pop_back_val();
    if (decision < tables_.symbol_count) return {id_at<SymbolId>(decision)};
    if (decision > tables_.symbol_count) add_next_nodes(decision, record, pending);
  }
  Symbols found;
  llvm::SmallSet<Decision, 16> seen;
  while (!pending.empty()) {
    const Decision decision = pending.pop_back_val();
    if (decision == tables_.symbol_count || !seen.insert(decision).second) continue;
    if (decision < tables_.symbol_count) {
      found.push_back(id_at<SymbolId>(decision));
      continue;
    }
    const std::size_t number = decision - tables_.symbol_count - 1;
    const ClassifierTest& test = tables_.tests[number];
    if (llvm::is_contained(open, tested_[number].slot)) {
      for (std::uint32_t i = test.first; i < test.end; ++i)
        pending.push_back(tables_.cases[i].next);
    }
    add_next_nodes(decision, record, pending);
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
