#include "compiler/frontend/gt/data/names.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/model/alphabet.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {

std::nullopt_t NameReader::fail(std::string message, Span span, std::string help) {
  context_.report(Code::invalid, std::move(message), span, std::move(help));
  return std::nullopt;
}

const NameReader::Element* NameReader::element(std::string_view name) const {
  for (const Element& each : llvm::reverse(elements)) {
    if (each.name == name) return each.is_constant ? nullptr : &each;
  }
  return nullptr;
}

const FieldPattern* NameReader::field(std::string_view name) const {
  if (event.message == nullptr) return nullptr;
  const auto listed = std::ranges::find(event.message->fields, name, &FieldPattern::name);
  return listed != event.message->fields.end() ? &*listed : nullptr;
}

const char* NameReader::other_than_variable(std::string_view name) const {
  if (element(name) != nullptr) return "an element";
  if (variables_.is_known(name)) return nullptr;
  if (field(name) != nullptr) return "a field";
  if (keys_.find(name)) return "a key";
  return numbers_.is_known(name) ? "a constant" : nullptr;
}

/// An element hides a field, which hides a `let` or a `var` parameter, which hides a constant.
/// After those come variables, keys, `sender` and `receiver`, roles, and `receivers` and `now`.
std::optional<Operand> NameReader::named(const tree::Member& member) {
  const auto [span, name] = member.name;
  const bool is_plain = member.indices.empty();
  if (is_plain) {
    if (name == "true" || name == "false") return Operand::of(expressions_.literal(name == "true"));
    if (const Element* bound = element(name)) return bound->value;
    const bool is_constant = context_.bound<Storage>(name) == nullptr && numbers_.is_known(name);
    if (const FieldPattern* listed = field(name);
        listed != nullptr && !(is_constant && event.is_duration))
      return value_of(*listed, span);
    if (is_constant) return constant_named(member.name);
  }
  if (variables_.is_known(name)) return variable(member);
  if (const std::optional<KeyId> key = keys_.find(name); key && is_plain)
    return value_of(*key, span);
  if (is_plain && (name == "sender" || name == "receiver") &&
      (event.message != nullptr || !roles_.is_known(name)))
    return participant(member.name);
  if (member.indices.size() < 2 && roles_.is_known(name)) return role(member);
  if (is_plain && (name == "receivers" || name == "now")) return of_every_event(member.name);
  report_unknown(member.name);
  return std::nullopt;
}

std::optional<Operand> NameReader::constant_named(const tree::Name& name) {
  const std::optional<Number> number =
      numbers_.evaluate({name.span, {{tree::Operation::Kind::name, name}}});
  if (!number) return std::nullopt;
  return Operand::of(expressions_.literal(to_literal(*number)));
}

std::optional<Operand> NameReader::variable(const tree::Member& member) {
  const std::optional<Storage> found = variables_.find(member);
  if (!found) return std::nullopt;
  if (const auto* id = std::get_if<VariableId>(&*found))
    return Operand::of(protocol_.expression_of(*id));
  return Operand{Operand::Kind::collection,
                 {expressions_.collection(std::get<CollectionId>(*found))}};
}

std::optional<Operand> NameReader::quoted(const tree::Word& name) {
  const std::optional<std::string> text = numbers_.text(name);
  if (!text) return std::nullopt;
  if (const FieldPattern* listed = field(*text)) return value_of(*listed, name.span);
  report_unlisted(*text, name.span);
  return std::nullopt;
}

void NameReader::report_unlisted(const std::string& name, Span span) {
  context_.report_undefined("field", name, span, [&] {
    return concat("only the fields that a message lists can be read, in its `where` and `do`: `m(",
                  name_or_string(name), ": string)`");
  });
}

ExprId NameReader::has(const FieldPattern& listed) {
  if (!listed.is_optional) return ExprId::yes;
  return expressions_.part({EventPart::Kind::has_field, listed.name, FieldType::boolean});
}

std::optional<Operand> NameReader::presence(const tree::Formula& argument) {
  std::optional<std::string> name;
  const auto* reference = std::get_if<tree::Formula::Reference>(&argument.form);
  if (reference != nullptr && reference->subscripts.empty()) {
    name = reference->member.name.text;
  } else if (const auto* written = std::get_if<tree::Formula::Quoted>(&argument.form)) {
    name = numbers_.text(written->field);
  } else {
    return fail("`has` takes the name of a field", argument.span,
                "write, say, `has(id)` or `has(field(\"/params/id\"))`; for a map, write `k in m`");
  }
  if (!name) return std::nullopt;
  if (const FieldPattern* listed = field(*name)) return Operand::of(has(*listed));
  context_.report_undefined("field", *name, argument.span, [&] {
    return concat("`has` tests a field that the message lists as optional, as in `m(",
                  name_or_string(*name), "?: int)`");
  });
  return std::nullopt;
}

std::optional<Operand> NameReader::value_of(const FieldPattern& listed, Span span) {
  if (listed.accepts.empty()) return std::nullopt;  // It has a key that is unknown.
  for (const Mention& mention : event.message->mentions) {
    if (mention.place == EventPart::Kind::field && mention.field == listed.name)
      return value_of(mention.key, span);
  }
  definedness_.require(has(listed));
  const auto* only =
      listed.accepts.size() == 1 ? std::get_if<Literal>(listed.accepts.data()) : nullptr;
  if (only != nullptr && !event.is_shared) return Operand::of(expressions_.literal(*only));
  const std::optional<FieldType> type = common_type(listed);
  if (!type) {
    return fail(
        concat("the values of the field ", name_or_string(listed.name), " are not of one type"),
        span, "to read it, declare a message for the values of each type");
  }
  if (listed.array)
    return carried({EventPart::Kind::items, listed.name, FieldType::string}, *listed.array, *type,
                   span);
  return Operand::of(expressions_.part({EventPart::Kind::field, listed.name, *type}));
}

std::optional<Operand> NameReader::value_of(KeyId key, Span span) {
  const std::string& name = protocol_.keys[key].name;
  if (event.message == nullptr) {
    return fail(
        concat("there is no event here, and so no value of the key ", name), span,
        concat("read it in the `where` or the `do` of a message that mentions it; `do kept = ",
               name, "` keeps it in a `let` for later guards"));
  }
  const Mention* mention = mention_of(*event.message, key);
  if (mention == nullptr) {
    if (context_.is_trial()) return std::nullopt;
    return fail(concat(event.is_duration ? event.message->name : "this message",
                       " does not mention the key ", name),
                span,
                protocol_.keys[key].type == Key::Type::role
                    ? concat("add `from ", name, "` or `to ", name, "`")
                    : concat("list it among the fields, as in `m(", name, ")`"));
  }
  const bool has_type = protocol_.keys[key].type != Key::Type::integer_or_string;
  return Operand{has_type ? Operand::Kind::values : Operand::Kind::untyped_key,
                 key_values(protocol_, *mention), key};
}

/// The collection whose items are in `part`. Messages that have the same array share one.
Operand NameReader::carried(const EventPart& part, Collection::Kind kind, FieldType item,
                            Span span) {
  const auto items = id_at<PartId>(expressions_[expressions_.part(part)].number);
  std::optional<CollectionId> id;
  context_.spend(expressions_.collection_count() / bytes_per_step, span);
  for (const CollectionId each : expressions_.collections()) {
    const Collection& other = expressions_[each];
    if (other.part == items && other.kind == kind && other.columns.front() == item) id = each;
  }
  if (!id) id = expressions_.add({part.name, context_.here(span), kind, {item}, 1, items});
  return {Operand::Kind::collection, {expressions_.collection(*id)}};
}

std::optional<Operand> NameReader::of_every_event(const tree::Name& name) {
  if (event.message == nullptr) {
    return fail(concat("there is no event here, and so no `", name.text, "`"), name.span,
                concat("keep it in a variable, as in `do latest = ", name.text, "`"));
  }
  if (name.text == "now") return Operand::of(expressions_.clock(Op::now));
  return carried({EventPart::Kind::receivers, "receivers", FieldType::string},
                 Collection::Kind::set, FieldType::string, name.span);
}

std::optional<Operand> NameReader::participant(const tree::Name& name) {
  const Message* message = event.message;
  if (message == nullptr || message->timer) {
    return fail(concat("there is no event here, and so no ", name.text), name.span,
                concat("keep it in a variable, as in `do last = ", name.text, "`"));
  }
  const bool is_sender = name.text == "sender";
  if (!is_sender && message->to.size() > 1)
    return fail("a multicast has no one receiver", name.span, "name the role that is meant");
  if (!event.is_shared && (is_sender ? message->from.has_value() : !message->to.empty()))
    return Operand::of(expressions_.literal(
        protocol_.roles[is_sender ? *message->from : message->to.front()].name));
  return Operand::of(
      expressions_.part({is_sender ? EventPart::Kind::sender : EventPart::Kind::receiver,
                         std::string(name.text), FieldType::string}));
}

/// In a formula, a role is the string of its name, so that `sender` can be compared with it.
std::optional<Operand> NameReader::role(const tree::Member& member) {
  const std::optional<RoleGroup> group = roles_.find(as_role(member));
  if (!group) return std::nullopt;
  if (!group->is_family)
    return Operand::of(expressions_.literal(protocol_.roles[group->first].name));
  return fail(concat(roles_.to_text(*group), " is a family, and has no one name"), member.span,
              concat("write, say, `any i in 1..", group->size, " { sender == ", member.name.text,
                     "[i] }`"));
}

void NameReader::report_unknown(const tree::Name& name) {
  const auto help = [&] {
    std::vector<std::string> known = variables_.names();
    llvm::append_range(known, numbers_.names());
    for (const Element& each : elements) known.emplace_back(each.name);
    std::string otherwise = concat("declare it: ", ticked(concat("var ", name.text, ": int = 0;")));
    if (event.message != nullptr) {
      for (const FieldPattern& each : event.message->fields) known.push_back(each.name);
      known.insert(known.end(), {"sender", "receiver"});
      otherwise =
          concat("list it among the ",
                 event.is_duration ? "fields of " + event.message->name : "message's fields",
                 ", as in ", ticked(concat("m(", name.text, ": int)")), ", or ", otherwise);
    }
    return suggest(name.text, known, otherwise);
  };
  context_.report_undefined(event.message != nullptr ? "field or variable" : "variable", name.text,
                            name.span, help);
}

}  // namespace gtc::gt_frontend
