#include "compiler/frontend/gt/traces.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/model/alphabet.h"
#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

std::string without_blanks(std::string_view text) {
  std::string rest(text);
  std::erase_if(rest, llvm::isSpace);
  return rest;
}

}  // namespace

void TraceReader::read(const tree::Trace& trace, Span span) {
  TraceAssertion made{trace.kind, span, {}};
  for (const tree::Event& written : trace.events) {
    if (std::optional<WrittenEvent> next = event(written)) made.events.push_back(std::move(*next));
  }
  protocol_.trace_assertions.push_back(std::move(made));
}

std::optional<MessageId> TraceReader::message(const tree::Event::Called& called) {
  const std::string text = called.quoted ? numbers_.text(*called.quoted).value_or("")
                                         : std::string(context_.text(called.span));
  if (!called.member || !scope_.is_declared(called.member->name.text)) {
    if (by_text_.empty()) {
      for (const MessageId id : protocol_.messages.ids()) {
        if (index(id) >= first_message_)
          by_text_.try_emplace(without_blanks(protocol_.messages[id].name), id);
      }
    }
    for (const std::string_view name : {context_.text(called.span), std::string_view(text)}) {
      if (const auto found = by_text_.find(without_blanks(name)); found != by_text_.end())
        return found->second;
    }
  }
  if (!called.member) {
    context_.report_undefined("message", text, called.span, [&] {
      return suggest(text, texts_of(protocol_.messages, &Message::name),
                     "write the name of a message, and its values in parentheses, as in "
                     "`bid(amount = 3, sender = \"north\")`");
    });
    return std::nullopt;
  }
  const std::vector<MessageId> found = scope_.messages({&*called.member, 1});
  if (found.size() == 1) return found.front();
  if (found.size() > 1) {
    context_.report(
        Code::invalid, concat("one event goes here, but ", text, " is a family"), called.span,
        concat("name one member, as in ", ticked(protocol_.messages[found.front()].name)));
  }
  return std::nullopt;
}

/// A value may also be a role, which stands for its name, and `now` may be a duration.
std::optional<Literal> TraceReader::item(const tree::Value& written, std::string_view name) {
  const auto* expression = std::get_if<tree::Expression>(&written);
  if (expression == nullptr) return numbers_.literal(written);
  const std::string_view text = context_.text(expression->span);
  if (roles_.is_known(text) && !numbers_.is_known(text)) return std::string(text);
  if (name != "now") return numbers_.literal(written);
  const std::optional<Number> time = numbers_.evaluate(*expression);
  return time ? std::optional(to_literal(*time)) : std::nullopt;
}

/// The field or participant that `name` stands for. That is itself, unless it is only a key.
std::string TraceReader::place_named(const WrittenEvent& event, const std::string& name) const {
  std::string place = name;
  for (const MessageId id : event.messages) {
    const Message& own = protocol_.messages[id];
    if (std::ranges::find(own.fields, name, &FieldPattern::name) != own.fields.end()) return name;
    for (const Mention& mention : own.mentions) {
      if (protocol_.keys[mention.key].name == name) place = mention.field;
    }
  }
  return place;
}

/// Gives an optional field its first listed value, or else zero. Reports an error and returns false
/// if the field is not optional.
bool TraceReader::fill_optional(const WrittenEvent& event, WrittenEvent::Value& value) {
  for (const MessageId id : event.messages) {
    const FieldPattern* field = field_named(protocol_.messages[id], value.name);
    if (field == nullptr || !field->is_optional || field->accepts.empty()) continue;
    value.is_array = field->array.has_value();
    const auto* first = std::get_if<Literal>(field->accepts.data());
    if (!value.is_array)
      value.items = {first != nullptr ? *first : zero_of(type_of(field->accepts.front()))};
    return true;
  }
  context_.diagnostics().report(
      Code::invalid,
      concat(protocol_.messages[event.messages.front()].name, " has no optional field named ",
             ticked(value.name)),
      {{value.span}}, "give the field a value, or name the message that lists it with `?`");
  return false;
}

std::optional<WrittenEvent> TraceReader::event(const tree::Event& written) {
  context_.spend_on("", written.span);
  WrittenEvent made{{}, context_.here(written.span)};
  for (const tree::Event::Called& called : written.messages) {
    const std::optional<MessageId> id = message(called);
    if (!id) return std::nullopt;
    made.messages.push_back(*id);
  }
  made.messages = sorted_set(std::move(made.messages));

  llvm::StringMap<Span> places;
  for (const tree::Event::Given& given : written.values) {
    const std::optional<std::string> name = numbers_.text(given.name);
    if (!name) continue;
    WrittenEvent::Value value{
        place_named(made, *name), context_.here(given.span), {}, given.is_array};
    if (const auto [first, is_new] = places.try_emplace(value.name, value.span); !is_new) {
      context_.report_duplicate(concat(ticked(value.name), " is given twice"), first->second,
                                value.span, "remove one of them");
    }
    for (const tree::Value& each : given.items)
      value.items.push_back(item(each, value.name).value_or(false));
    if (given.is_present && !fill_optional(made, value)) continue;
    if (given.is_present.value_or(true)) made.values.push_back(std::move(value));
  }
  return made;
}

}  // namespace gtc::gt_frontend
