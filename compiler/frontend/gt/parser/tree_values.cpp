// The part of TreeBuilder that builds what declares or gives a value: fields, variables, keys, and
// the events of an example.
#include <llvm/ADT/STLExtras.h>

#include <utility>

#include "compiler/frontend/gt/parser/tree_builder.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

/// In the order of Collection::Kind.
const std::vector<std::string> collection_kinds{"set", "map", "list"};

}  // namespace

FieldType TreeBuilder::field_type(GtParser::NameContext* node) {
  const std::vector<std::string> types{"bool", "int", "float",
                                       "string"};  // in the order of the enum
  const tree::Name type = name(node);
  const auto known = std::ranges::find(types, type.text);
  if (known != types.end()) return static_cast<FieldType>(known - types.begin());
  if (llvm::is_contained(collection_kinds, type.text)) {
    report(Code::invalid, concat("a ", type.text, " needs the type of its elements"), type.span,
           "write, say, `set<string>`, `list<int>` or `map<string, int>`; only a `var` or a field "
           "can be a collection");
    return {};
  }
  const bool is_of_field = dynamic_cast<GtParser::FieldContext*>(node->parent) != nullptr;
  report(Code::undefined,
         concat("there is no ", is_of_field ? "field " : "", "type named ", ticked(type.text)),
         type.span,
         suggest(type.text, types,
                 concat("the types are `int`, `float`, `string` and `bool`",
                        is_of_field ? "; a value follows `=`, as in `dup = true`" : "")));
  return {};
}

tree::ValueType TreeBuilder::value_type(GtParser::NameContext* node,
                                        GtParser::ElementsContext* elements) {
  if (elements == nullptr) return {syntax_.span(node), {field_type(node)}};
  const tree::Name kind = name(node);
  tree::ValueType made{kind.span, {}, Collection::Kind::set};
  const std::vector<GtParser::ElementContext*> parts = elements->element();
  for (GtParser::ElementContext* part : parts) {
    if (part->name().size() > max_key_size) {
      throw TooLarge(concat("a tuple has more than ", max_key_size, " parts"),
                     "keep some of the parts in a second map", {{syntax_.span(part)}});
    }
    for (GtParser::NameContext* column : part->name()) made.columns.push_back(field_type(column));
  }
  made.key_columns = static_cast<std::uint32_t>(made.columns.size());

  const auto known = std::ranges::find(collection_kinds, kind.text);
  if (known == collection_kinds.end()) {
    report(Code::undefined, concat("there is no kind of collection named ", ticked(kind.text)),
           kind.span,
           suggest(kind.text, collection_kinds, "the kinds are `set`, `map` and `list`"));
  } else if (kind.text == "map" && parts.size() != 2) {
    report(Code::invalid, "a map has one type for its keys and one for its values",
           syntax_.span(elements), "write, say, `map<string, int>` or `map<(string, int), bool>`");
  } else if (kind.text != "map" && parts.size() != 1) {
    report(Code::invalid, concat("a ", kind.text, " has one type of element"),
           syntax_.span(elements),
           concat("put a tuple in parentheses, as in `", kind.text, "<(string, int)>`"));
  } else {
    made.collection = static_cast<Collection::Kind>(known - collection_kinds.begin());
    made.key_columns = static_cast<std::uint32_t>(parts.front()->name().size());
  }
  return made;
}

tree::Value TreeBuilder::value(GtParser::LiteralContext* node) {
  if (node->STRING() != nullptr) return string(node->STRING());
  const std::string text = node->getText();
  if (text == "true" || text == "false") return Literal(text == "true");
  if (node->sum() != nullptr) return expression(node->sum());
  return decimal(text, syntax_.span(node));
}

tree::Field TreeBuilder::field(GtParser::FieldContext* node) {
  tree::Field made{word(node->word()), node->QUESTION() != nullptr};
  for (GtParser::LiteralContext* each : node->literal()) made.values.push_back(value(each));
  if (node->name() == nullptr) return made;
  made.type = value_type(node->name(), node->elements());
  if (made.type->columns.size() > 1) {
    report(Code::invalid, "a field can be a set or a list of scalars, but no map and no tuples",
           made.type->span,
           "a field is read from an array, as in `tags: set<string>`; name a part of a nested "
           "object by its JSON pointer, as in `\"/params/token\": string`");
  }
  return made;
}

tree::Variable TreeBuilder::variable(GtParser::VariableContext* node) {
  return {member(node->member()), value_type(node->name(), node->elements()),
          node->formula() != nullptr ? std::optional(formula(node->formula())) : std::nullopt};
}

tree::Key TreeBuilder::key(GtParser::KeyContext* node) {
  tree::Key made{name(node->own), Key::Type::integer_or_string};
  if (node->kind == nullptr) return made;
  const std::vector<std::string> types{"int", "string", "role"};  // in the order of the enum
  const tree::Name type = name(node->kind);
  if (const auto known = std::ranges::find(types, type.text); known != types.end()) {
    made.type = static_cast<Key::Type>(known - types.begin());
  } else {
    report(Code::invalid, concat("a key cannot have the type ", ticked(type.text)), type.span,
           suggest(type.text, types,
                   "write `int`, `string` or `role`, or no type for an int or a string"));
  }
  return made;
}

tree::Trace TreeBuilder::trace(GtParser::AssertionContext* node) {
  tree::Trace made{TraceAssertion::Kind::allows};
  if (node->COMPLETES() != nullptr) made.kind = TraceAssertion::Kind::completes;
  if (node->REFUSES() != nullptr) made.kind = TraceAssertion::Kind::refuses;
  for (GtParser::EventContext* each : node->event()) made.events.push_back(event(each));
  if (made.events.empty() && made.kind != TraceAssertion::Kind::completes) {
    report(Code::syntax, concat("`assert ", syntax_.text(node->kind), "` needs an event"),
           syntax_.span(node), "list the events after it, as in `ask(id = 1), answer(id = 1)`");
  }
  return made;
}

tree::Event TreeBuilder::event(GtParser::EventContext* node) {
  tree::Event made{syntax_.span(node)};
  for (GtParser::CalledContext* each : node->called()) {
    tree::Event::Called called{syntax_.span(each)};
    if (each->member() != nullptr) called.member = member(each->member());
    if (each->start == each->stop && each->start->getType() == GtLexer::STRING)
      called.quoted = word(each->piece(0)->word());
    made.messages.push_back(std::move(called));
  }
  for (GtParser::GivenContext* each : node->given()) {
    tree::Event::Given given{
        syntax_.span(each),
        each->word() != nullptr ? word(each->word()) : string(each->quoted()->STRING()),
        each->items() != nullptr};
    if (each->NAME() != nullptr) {
      const std::string_view truth = syntax_.text(each->literal());
      given.is_present = truth == "true";
      if (syntax_.text(each->start) != "has" || (truth != "true" && truth != "false")) {
        report(Code::syntax, "an event gives values, and no conditions", given.span,
               "write `FIELD = VALUE`, or `has(FIELD) = false` for one that is absent");
      }
    } else if (given.is_array) {
      for (GtParser::LiteralContext* item : each->items()->literal())
        given.items.push_back(value(item));
    } else {
      given.items.push_back(value(each->literal()));
    }
    made.values.push_back(std::move(given));
  }
  return made;
}

}  // namespace gtc::gt_frontend
