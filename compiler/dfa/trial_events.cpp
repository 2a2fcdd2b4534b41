#include "compiler/dfa/trial_events.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include <cmath>
#include "compiler/model/items.h"
#include "compiler/model/lowering.h"
#include "compiler/model/matching.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

using PartKind = EventPart::Kind;

template <class Items, class Item>
void add_once(Items& items, const Item& item) {
  if (!llvm::is_contained(items, item)) items.emplace_back(item);
}

/// A number and its neighbours, or else the constant alone. An int may be compared with a float, so
/// a float has ints among its neighbours too.
Literals around(const Literal& constant) {
  using Limits = std::numeric_limits<std::int64_t>;
  if (const auto* number = std::get_if<double>(&constant)) {
    Literals all{*number, *number + 1, *number - 1};
    if (std::abs(*number) < 0x1p62)
      llvm::append_range(all, around(std::int64_t{std::llround(*number)}));
    return all;
  }
  const auto* number = std::get_if<std::int64_t>(&constant);
  if (number == nullptr) return {constant};
  return {*number, *number + (*number < Limits::max() ? 1 : 0),
          *number - (*number > Limits::min() ? 1 : 0)};
}

void put(Example& event, const std::pair<PartKind, std::string>& place,
         const std::optional<Literal>& value) {
  const auto& [kind, name] = place;
  const auto* text = value ? std::get_if<std::string>(&*value) : nullptr;
  if (kind == PartKind::sender) {
    event.from = *text;
  } else if (kind == PartKind::receiver) {
    event.to = {*text};
  } else if (kind == PartKind::receivers) {
    event.to = texts_of(unpack_items(*text),
                        [](const gt::Value& each) { return std::string(each.string()); });
  } else {
    const auto is_it = [&](const auto& field) { return field.first == name; };
    std::erase_if(event.fields, is_it);
    std::erase_if(event.arrays, is_it);
    if (value && kind == PartKind::items) event.arrays.emplace_back(name, unpack_literals(*text));
    if (value && kind == PartKind::field) event.fields.emplace_back(name, *value);
  }
}

}  // namespace

TrialEvents::TrialEvents(llvm::ArrayRef<const Dfa*> specs, const JointAlphabet& joint,
                         std::size_t size)
    : specs_(specs), joint_(joint), size_(size) {
  for (const Dfa* spec : specs) {
    parts_read_.push_back(parts_read(spec->protocol(), spec->alphabet()));
    note_uses(source_of(spec->protocol()));
  }
  const Examples examples(joint.protocol(), joint.alphabet());
  for (const SymbolId symbol : joint.alphabet().symbols.ids()) {
    const Symbol& own = joint.alphabet().symbols[symbol];
    if (timer_of(joint.protocol(), own)) {
      add_events(symbol, {own.name});
    } else if (examples.has(symbol)) {
      add_events(symbol, examples.event(symbol));
    }
  }
}

TrialEvents::Use& TrialEvents::use_of(const Expressions& expressions, ExprId leaf) {
  const EventPart& part = expressions[id_at<PartId>(expressions[leaf].number)];
  const bool is_test = part.kind == PartKind::has_field || part.kind == PartKind::has_integer;
  return uses_[{is_test ? PartKind::field : part.kind, part.name}];
}

void TrialEvents::note_linked(const Expressions& expressions, ExprId id) {
  const Expr& node = expressions[id];
  if (node.op == Op::literal) add_once(shared_constants_, node.literal);
  if (node.op == Op::part) use_of(expressions, id).is_linked = true;
  for (const ExprId operand : node.operands) {
    if (expressions[operand].type == FieldType::boolean) {
      note_condition(expressions, operand);
    } else {
      note_linked(expressions, operand);
    }
  }
}

void TrialEvents::note_condition(const Expressions& expressions, ExprId id) {
  const Expr& node = expressions[id];
  if (node.op == Op::part || node.op == Op::literal) return;  // a bool tries both its values
  for (const std::size_t side : {0U, 1U}) {
    if (!is_comparison(node.op) || expressions[node.operands[side]].op != Op::part) continue;
    const Expr& other = expressions[node.operands[1 - side]];
    if (other.op != Op::literal) continue;
    add_once(use_of(expressions, node.operands[side]).constants, other.literal);
    return;
  }
  note_linked(expressions, id);
}

void TrialEvents::note_uses(const Protocol& protocol) {
  const Expressions& expressions = protocol.expressions;
  const auto note_action = [&](ActionId id) {
    const Action& action = expressions[id];
    for (const ExprId condition : {action.guard, action.where})
      note_condition(expressions, condition);
    for (const Assignment& each : action.assignments) note_linked(expressions, each.value);
    for (const Update& each : action.updates) {
      note_condition(expressions, each.condition);
      for (const ExprId value : each.values) note_linked(expressions, value);
    }
  };
  for (const Term& term : protocol.terms) note_action(term.action);
  for (const Message& message : protocol.messages) {
    note_action(message.action);
    for (const Mention& mention : message.mentions)
      uses_[{mention.place, mention.field}].is_key = true;
  }
  for (const Variable& variable : protocol.variables) {
    if (variable.initial) note_linked(expressions, *variable.initial);
    is_complete_ &= variable.initial.has_value();
  }
  for (const Timer& timer : protocol.timers)
    note_linked(expressions, timer.computed_duration.value_or(ExprId::yes));
  for (const Key& key : protocol.keys) {
    for (std::size_t i = 1; key.type == Key::Type::role && i <= size_; ++i)
      add_once(agents_, concat(key.name, "#", i));
  }
  is_complete_ &= !reads_now(protocol) && !has_each(protocol);
}

Literals TrialEvents::linked_values(FieldType type, bool is_key) const {
  Literals values;
  for (std::int64_t i = 1; std::cmp_less_equal(i, is_key ? size_ : size_ + 1); ++i) {
    if (type == FieldType::integer) values.emplace_back(i);
    if (type == FieldType::floating) values.emplace_back(static_cast<double>(i));
    if (type == FieldType::string) values.emplace_back(concat("v", i));
  }
  const std::size_t most = is_key ? 0 : values.size() + (2 * (size_ - 1));
  for (const Literal& constant : shared_constants_) {
    for (const Literal& each : around(constant)) {
      if (type_of_literal(each) == type && values.size() < most) add_once(values, each);
    }
  }
  return values;
}

TrialEvents::Choices TrialEvents::participants(PartKind kind) {
  std::vector<std::string> names = agents_;
  llvm::append_range(names, texts_of(joint_.protocol().roles, &Role::name));
  if (kind != PartKind::receivers) return {names.begin(), names.end()};
  constexpr std::size_t most_receivers = 5;
  is_complete_ = false;
  names.resize(std::min(names.size(), most_receivers));
  Choices choices;
  for (std::size_t set = 0; set < std::size_t{1} << names.size(); ++set) {
    std::vector<std::string_view> members;
    for (const auto [i, each] : llvm::enumerate(names)) {
      if ((set >> i & 1U) != 0) members.emplace_back(each);
    }
    choices.emplace_back(pack_receivers(members));
  }
  return choices;
}

void TrialEvents::add_values(FieldType type, const Place& place, Choices& choices) {
  const Use& use = uses_[place];
  const bool is_array = place.first == PartKind::items;
  Literals values =
      type == FieldType::boolean ? Literals{false, true} : linked_values(type, use.is_key);
  if (is_array) {
    is_complete_ = false;
    for (std::size_t length = 0; length <= std::min(size_, values.size()); ++length)
      choices.emplace_back(pack_items(llvm::ArrayRef(values).take_front(length)));
    return;
  }
  const bool is_linked = use.is_linked || use.is_key;
  is_complete_ &= type == FieldType::boolean || (!is_linked && type != FieldType::floating);
  if (!is_linked && type != FieldType::boolean) values.resize(1);
  for (const Literal& constant : use.constants) llvm::append_range(values, around(constant));
  for (const Literal& each : values) {
    if (type_of_literal(each) == type) add_once(choices, each);
  }
  // No string has then been tried that is none of the constants.
  if (type == FieldType::string && llvm::is_contained(use.constants, values.front()))
    is_complete_ = false;
}

TrialEvents::Choices TrialEvents::field_values(const Place& place, SymbolId symbol,
                                               const Example& base) {
  const Use& use = uses_[place];
  Choices choices;
  bool is_optional = false;
  std::vector<FieldType> types;
  for (const MessageId id : joint_.alphabet().symbols[symbol].messages) {
    const FieldPattern* field = field_named(joint_.protocol().messages[id], place.second);
    if (field == nullptr) continue;
    is_optional |= field->is_optional;
    for (const FieldPattern::Accepted& each : field->accepts) {
      if (const auto* fixed = std::get_if<Literal>(&each)) {
        add_once(choices, *fixed);
      } else if (types.empty() || !use.is_key) {  // a key without a type tries only ints
        add_once(types, type_of(each));
      }
    }
  }
  if (types.empty() && choices.empty()) types = use.types;  // the key of a timeout
  for (const FieldType type : types) add_values(type, place, choices);
  // The constants of another message may set this symbol's events apart.
  for (const auto& [field, value] : base.fields) {
    if (field == place.second && !use.is_key) add_once(choices, value);
  }
  if (is_optional) choices.emplace_back();
  return choices;
}

/// The places of a symbol's events that some spec reads, and that its messages do not fix.
std::set<TrialEvents::Place> TrialEvents::open_places(SymbolId symbol) {
  std::set<Place> places;
  for (const auto [party, spec] : llvm::enumerate(specs_)) {
    const std::optional<SymbolId> own = joint_.own(party, symbol);
    if (!own) continue;
    const Expressions& expressions = spec->protocol().expressions;
    for (const ExprId leaf : parts_read_[party][*own]) {
      const EventPart& part = expressions[id_at<PartId>(expressions[leaf].number)];
      const bool is_test = part.kind == PartKind::has_field || part.kind == PartKind::has_integer;
      if (!is_test) add_once(use_of(expressions, leaf).types, part.type);
      if (part.kind < PartKind::symbol)
        places.emplace(is_test ? PartKind::field : part.kind, part.name);
    }
  }
  for (const MessageId id : joint_.alphabet().symbols[symbol].messages) {
    const Message& message = joint_.protocol().messages[id];
    for (const Mention& mention : message.mentions) places.emplace(mention.place, mention.field);
    if (message.from) places.erase({PartKind::sender, ""});
    if (!message.to.empty())
      std::erase_if(places, [](const Place& each) {
        return each.first == PartKind::receiver || each.first == PartKind::receivers;
      });
  }
  return places;
}

std::map<TrialEvents::Place, TrialEvents::Choices> TrialEvents::choices_for(SymbolId symbol,
                                                                            const Example& base) {
  const std::set<Place> places = open_places(symbol);
  std::map<Place, Choices> all;
  for (const Place& place : places) {
    if (place.first == PartKind::field && places.contains({PartKind::items, place.second}))
      continue;
    const bool is_field = place.first == PartKind::field || place.first == PartKind::items;
    Choices choices = is_field ? field_values(place, symbol, base) : participants(place.first);
    if (!choices.empty()) all[place] = std::move(choices);
  }
  return all;
}

void TrialEvents::add_events(SymbolId symbol, const Example& base) {
  std::map<Place, Choices> choices = choices_for(symbol, base);
  const auto combinations = [&] {
    return std::accumulate(choices.begin(), choices.end(), 1.0,
                           [](double product, const auto& each) {
                             return product * static_cast<double>(each.second.size());
                           });
  };
  constexpr double most_for_each_size = 48;
  while (combinations() > most_for_each_size * static_cast<double>(size_)) {
    is_complete_ = false;
    std::ranges::max_element(choices, {}, [](const auto& each) {
      return each.second.size();
    })->second.pop_back();
  }
  const std::size_t before = events_.size();
  std::set<std::string> made;
  for (auto left = static_cast<std::size_t>(combinations()), number = std::size_t{0}; left-- > 0;
       ++number) {
    Example example = base;
    for (std::size_t digits = number; const auto& [place, values] : choices)
      put(example, place, values[std::exchange(digits, digits / values.size()) % values.size()]);
    if (!made.insert(to_text(example)).second) continue;
    if (std::optional<TrialEvent> event = read(std::move(example), symbol))
      events_.push_back(std::move(*event));
  }
  if (events_.size() != before) return;
  is_complete_ = false;
  events_.push_back(read(base, symbol).value());
}

std::optional<TrialEvent> TrialEvents::read(Example example, SymbolId symbol) const {
  TrialEvent made{std::move(example), symbol};
  const ExampleView view(made.example);
  if (!timer_of(joint_.protocol(), joint_.alphabet().symbols[symbol]) &&
      gt::detail::classify(joint_.alphabet().classifier(), view.event()) != index(symbol))
    return std::nullopt;
  for (const auto [party, spec] : llvm::enumerate(specs_)) {
    std::optional<Sample>& sample = made.samples.emplace_back();
    if (const std::optional<SymbolId> own = joint_.own(party, symbol))
      sample = {*own, view.parts(spec->protocol().expressions, index(*own))};
  }
  return made;
}

std::optional<TrialEvent> TrialEvents::with_further_values(const TrialEvent& event,
                                                           std::int64_t number) const {
  const auto use_at = [&](const std::string& name) {
    const auto found = uses_.find({PartKind::field, name});
    return found != uses_.end() ? found->second : Use();
  };
  Example example = event.example;
  const bool has_key =
      llvm::any_of(example.fields, [&](const auto& field) { return use_at(field.first).is_key; });
  for (auto& [name, value] : example.fields) {
    if (has_key ? !use_at(name).is_key : !use_at(name).is_linked) continue;
    // Steps of two keep an id odd or even.
    if (auto* whole = std::get_if<std::int64_t>(&value))
      *whole = (*whole % 1'000'000'000) + (2 * number);
    if (auto* text = std::get_if<std::string>(&value))
      *text += number == 0 ? "" : concat("-", number);
  }
  if (number != 0 && llvm::is_contained(agents_, example.from)) example.from += concat("-", number);
  return read(std::move(example), event.symbol);
}

}  // namespace gtc
