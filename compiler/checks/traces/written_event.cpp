#include "compiler/checks/traces/written_event.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/model/items.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

const WrittenEvent::Value* given_value(const WrittenEvent& written, std::string_view name) {
  const auto found = std::ranges::find(written.values, name, &WrittenEvent::Value::name);
  return found != written.values.end() ? &*found : nullptr;
}

bool has_field(const Example& event, const std::string& name) {
  const auto is_named = [&](const auto& field) { return field.first == name; };
  return llvm::any_of(event.fields, is_named) || llvm::any_of(event.arrays, is_named);
}

void remove_field(Example& event, const std::string& name) {
  const auto is_named = [&](const auto& field) { return field.first == name; };
  std::erase_if(event.fields, is_named);
  std::erase_if(event.arrays, is_named);
}

/// Classifies the event, unless `symbol` is given, and reads its parts.
ResolvedEvent observe_example(const Protocol& protocol, const Alphabet& alphabet,
                              const Example& example, std::optional<SymbolId> symbol) {
  const ExampleView view(example);
  const std::uint32_t number =
      symbol ? index(*symbol) : gt::detail::classify(alphabet.classifier(), view.event());
  return {number, view.parts(protocol.expressions, number), 0};
}

}  // namespace

bool EventResolver::fail(std::string message, Span span, std::string help) {
  diagnostics_.report(Code::invalid, std::move(message), {{span}}, std::move(help));
  return false;
}

/// The symbol that has the written messages, and the fewest others.
std::optional<SymbolId> EventResolver::first_symbol(const WrittenEvent& written) const {
  std::optional<SymbolId> best;
  for (const SymbolId id : alphabet_.symbols_of[written.messages.front()]) {
    const std::vector<MessageId>& messages = alphabet_.symbols[id].messages;
    if (examples_.has(id) && std::ranges::includes(messages, written.messages) &&
        (!best || messages.size() < alphabet_.symbols[*best].messages.size()))
      best = id;
  }
  return best;
}

bool EventResolver::is_listed(const std::string& field,
                              const std::vector<MessageId>& messages) const {
  return llvm::any_of(messages, [&](MessageId id) {
    return field_named(protocol_.messages[id], field) != nullptr;
  });
}

bool EventResolver::fits(const WrittenEvent::Value& value, const FieldPattern& field,
                         bool may_mismatch) {
  const auto has_type = [&](const Literal& item) {
    return llvm::any_of(
        field.accepts, [&](const auto& each) { return is_of_type(to_value(item), type_of(each)); });
  };
  const std::string name = name_or_string(field.name);
  if (value.is_array != field.array.has_value() || !llvm::all_of(value.items, has_type)) {
    const FieldType type = type_of(field.accepts.front());
    const std::string zero = to_text(zero_of(type));
    const std::string wanted = is_untyped_key(field) ? "an int or a string" : with_article(type);
    return fail(concat("the field ", name, " takes ",
                       field.array ? concat("an array of ", gtc::name(type), "s") : wanted),
                value.span,
                concat("write, say, `", name, " = ", field.array ? "[" + zero + "]" : zero, "`"));
  }
  if (may_mismatch || field.array || accepts(field, to_value(value.items.front()))) return true;
  return fail(
      concat("the message does not accept this value of ", name), value.span,
      "name the message that has this value; only the last event of a `refuses` may match none");
}

bool EventResolver::put_field(const WrittenEvent::Value& value,
                              const std::vector<MessageId>& messages, bool may_mismatch,
                              Example& event) {
  for (const MessageId id : messages) {
    const FieldPattern* field = field_named(protocol_.messages[id], value.name);
    if (field != nullptr && !fits(value, *field, may_mismatch)) return false;
  }
  remove_field(event, value.name);
  if (value.is_array) {
    event.arrays.emplace_back(value.name, value.items);
  } else {
    event.fields.emplace_back(value.name, value.items.front());
  }
  return true;
}

bool EventResolver::put_participant(const WrittenEvent::Value& value, Example& event) {
  std::vector<std::string> names;
  for (const Literal& item : value.items) {
    if (const auto* name = std::get_if<std::string>(&item)) names.push_back(*name);
  }
  const bool is_plural = value.name == "receivers";
  if (names.size() < value.items.size() || value.is_array != is_plural) {
    return fail(concat(ticked(value.name), " takes ", is_plural ? "an array of names" : "a name"),
                value.span,
                concat("write, say, `", value.name, " = ",
                       is_plural ? R"(["north", "south"])" : R"("north")", "`"));
  }
  if (value.name == "sender") {
    event.from = names.front();
  } else if (is_plural || !names.front().empty() ||
             event.to.size() < 2) {  // A multicast's `receiver` is "".
    event.to = std::move(names);
  }
  return true;
}

bool EventResolver::set_time(const WrittenEvent::Value& value, double& now) {
  if (!protocol_.expressions.clock_part(Op::now)) {
    return fail(
        "no condition reads `now`", value.span,
        "leave it out: an example takes a timeout where it is written, and ignores deadlines");
  }
  if (value.is_array || !is_of_type(to_value(value.items.front()), FieldType::floating))
    return fail("`now` takes a time", value.span,
                "write a number of seconds or a duration, as in `now = 90s`");
  const double time = to_value(value.items.front()).floating();
  if (time < now)
    return fail("this is before the event that it follows", value.span,
                "times start at 0, and never go back");
  now = time;
  return true;
}

/// Whether every part that is read in the symbol's events is written, fixed or absent.
bool EventResolver::has_what_is_read(const WrittenEvent& written, const Example& event,
                                     SymbolId symbol) {
  using Kind = EventPart::Kind;
  const auto is_fixed = [&](const EventPart& part) {
    return llvm::any_of(alphabet_.symbols[symbol].messages, [&](MessageId id) {
      const Message& message = protocol_.messages[id];
      if (part.kind == Kind::sender) return message.from.has_value();
      if (part.kind == Kind::receiver || part.kind == Kind::receivers) return !message.to.empty();
      const FieldPattern* field = field_named(message, part.name);
      return field != nullptr && fixed_value(*field) != nullptr;
    });
  };
  for (const ExprId leaf : examples_.parts(symbol)) {
    const EventPart& part =
        protocol_.expressions[id_at<PartId>(protocol_.expressions[leaf].number)];
    const bool is_receiver = part.kind == Kind::receiver || part.kind == Kind::receivers;
    const bool is_open = is_receiver
                             ? given_value(written, "receiver") == nullptr &&
                                   given_value(written, "receivers") == nullptr
                             : given_value(written, part.name) == nullptr &&
                                   (part.kind == Kind::sender || has_field(event, part.name));
    if (!is_open || part.kind == Kind::symbol || part.kind == Kind::has_field || is_fixed(part))
      continue;
    const std::string name = name_or_string(part.name);
    const std::string sample = part.type == FieldType::string ? "\"a\"" : "1";
    return fail(
        concat("this event needs a value for ", name, ", since the spec reads it"), written.span,
        concat("give it in parentheses, as in `", protocol_.messages[written.messages.front()].name,
               "(", name, " = ", is_packed(part) ? "[]" : sample, ")`"));
  }
  return true;
}

/// A timeout has the keys of its timer as fields, and nothing else.
std::optional<Example> EventResolver::timeout(const WrittenEvent& written, double& now) {
  const Message& message = protocol_.messages[written.messages.front()];
  Example made;
  for (const Mention& mention : message.mentions) {
    const WrittenEvent::Value* value = given_value(written, mention.field);
    if (value == nullptr) {
      fail(concat("there is a timeout ", message.name, " for each ", mention.field), written.span,
           concat("say which, as in `", message.name, "(", mention.field, " = 1)`"));
      return std::nullopt;
    }
    FieldPattern field{mention.field, {}};
    for (const FieldType type : key_columns(protocol_.keys[mention.key])) {
      if (type != FieldType::boolean) field.accepts.emplace_back(type);
    }
    if (!fits(*value, field, /*may_mismatch=*/false)) return std::nullopt;
    made.fields.emplace_back(mention.field, value->items.front());
  }
  for (const WrittenEvent::Value& value : written.values) {
    if (has_field(made, value.name) || (value.name == "now" && set_time(value, now))) continue;
    if (value.name != "now")
      fail(concat("the timeout ", message.name, " has no ", value.name), value.span, "remove it");
    return std::nullopt;
  }
  return made;
}

std::optional<Example> EventResolver::example(const WrittenEvent& written, SymbolId symbol,
                                              bool may_mismatch, double& now) {
  const std::vector<MessageId>& messages = alphabet_.symbols[symbol].messages;
  Example made = examples_.event(symbol);
  for (const MessageId id : written.messages) {
    for (const FieldPattern& field : protocol_.messages[id].fields) {
      if (field.is_optional) remove_field(made, field.name);
    }
  }
  for (const WrittenEvent::Value& value : written.values) {
    bool is_valid = false;
    const bool is_field = is_listed(value.name, messages);
    if (!is_field && value.name == "now") {
      is_valid = set_time(value, now);
    } else if (!is_field &&
               (value.name == "sender" || value.name == "receiver" || value.name == "receivers")) {
      is_valid = put_participant(value, made);
    } else {
      is_valid = put_field(value, written.messages, may_mismatch, made);
    }
    if (!is_valid) return std::nullopt;
  }
  return made;
}

std::optional<ResolvedEvent> EventResolver::resolve(const WrittenEvent& written,
                                                    double earlier_time, bool may_mismatch) {
  const MessageId first = written.messages.front();
  const std::string name = any_of_text(protocol_, written.messages);
  const bool is_timeout = protocol_.messages[first].timer && written.messages.size() == 1;
  const std::optional<SymbolId> symbol =
      is_timeout ? alphabet_.own_symbol[first] : first_symbol(written);
  if (!symbol) {
    fail(concat("no event matches ", written.messages.size() > 1 ? "all of these messages" : name),
         written.span, "compare their labels, fields and `except`s");
    return std::nullopt;
  }
  double now = earlier_time;
  const std::optional<Example> event =
      is_timeout ? timeout(written, now) : example(written, *symbol, may_mismatch, now);
  if (!event) return std::nullopt;
  ResolvedEvent made =
      observe_example(protocol_, alphabet_, *event, is_timeout ? symbol : std::nullopt);
  made.now = now;
  if (const std::optional<PartId> clock = protocol_.expressions.clock_part(Op::now))
    made.parts[index(*clock)] = now;
  if (is_timeout) return made;
  return is_as_written(written, *event, *symbol, made.symbol, may_mismatch)
             ? std::optional(std::move(made))
             : std::nullopt;
}

/// Checks an event that began as an example of `first`, and has the symbol `found` with its values.
bool EventResolver::is_as_written(const WrittenEvent& written, const Example& event, SymbolId first,
                                  std::uint32_t found, bool may_mismatch) {
  const bool is_known = found < alphabet_.symbols.size();
  const std::vector<MessageId> none;
  const std::vector<MessageId>& matched =
      is_known ? alphabet_.symbols[id_at<SymbolId>(found)].messages : none;
  const Message& message = protocol_.messages[written.messages.front()];
  for (const WrittenEvent::Value& value : written.values) {
    if (!has_field(event, value.name) || is_listed(value.name, alphabet_.symbols[first].messages) ||
        is_listed(value.name, matched))
      continue;
    std::vector<std::string> names = texts_of(message.fields, &FieldPattern::name);
    names.insert(names.end(), {"sender", "receiver", "receivers", "now"});
    return fail(concat(message.name, " has no field named ", ticked(value.name)), value.span,
                suggest(value.name, names, "remove it, or list it in the message"));
  }
  if (!may_mismatch && !std::ranges::includes(matched, written.messages)) {
    return fail(concat("with these values, the event does not match ",
                       ticked(describe_message(protocol_, written.messages.front()))),
                written.span,
                is_known ? concat("it matches ", any_of_text(protocol_, matched),
                                  "; name that, or change the values")
                         : "compare its sender and receivers; a role key is any agent that is not "
                           "a declared role");
  }
  return !is_known || has_what_is_read(written, event, id_at<SymbolId>(found));
}

}  // namespace gtc
