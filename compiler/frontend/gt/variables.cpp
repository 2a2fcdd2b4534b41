#include "compiler/frontend/gt/variables.h"

#include <algorithm>

#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {

const std::string& Variables::name_of(Storage storage) const {
  if (const auto* id = std::get_if<VariableId>(&storage)) return protocol_.variables[*id].name;
  return protocol_.expressions[std::get<CollectionId>(storage)].name;
}

Span Variables::span_of(Storage storage) const {
  if (const auto* id = std::get_if<VariableId>(&storage)) return protocol_.variables[*id].span;
  return protocol_.expressions[std::get<CollectionId>(storage)].span;
}

std::string Variables::type_of(Storage storage) const {
  if (const auto* id = std::get_if<VariableId>(&storage))
    return std::string(name(protocol_.variables[*id].type));
  return type_text(protocol_.expressions[std::get<CollectionId>(storage)]);
}

std::optional<Storage> Variables::declared_earlier(const std::string& name) const {
  for (const VariableId id : IdRange<VariableId>(earlier_variables_)) {
    if (protocol_.variables[id].name == name && !protocol_.variables[id].is_local) return id;
  }
  for (const CollectionId id : IdRange<CollectionId>(earlier_collections_)) {
    if (protocol_.expressions[id].name == name && protocol_.expressions[id].is_declared())
      return id;
  }
  return std::nullopt;
}

std::optional<Storage> Variables::declare(const tree::Variable& variable,
                                          const std::string& description) {
  const tree::Member& member = variable.name;
  const std::optional<Indices> indices = numbers_.indices(member);
  if (!indices || context_.is_trial()) return std::nullopt;
  if (context_.frame() != nullptr) context_.spend(steps_per_declaration, member.span);
  const std::string own = indexed(member.name.text, *indices);
  const Span place = context_.here(member.span);
  if (numbers_.is_known(member.name.text) || own == "true" || own == "false") {
    context_.report(Code::duplicate, concat(ticked(member.name.text), " is a constant already"),
                    member.name.span, "give the variable another name");
  }

  const tree::ValueType& type = variable.type;
  std::optional<Collection> collection;
  if (type.collection)
    collection = {own, place, *type.collection, type.columns, type.key_columns, {}, description};
  const std::string own_type =
      collection ? type_text(*collection) : std::string(name(type.columns.front()));
  std::optional<Storage> id = declared_earlier(own);
  if (id && type_of(*id) != own_type) {
    context_.report_duplicate(
        concat("the variable ", ticked(own), " has two types, ", type_of(*id), " and ", own_type),
        span_of(*id), place, "protocols share the variables of one name: rename one of them");
    id.reset();
  }
  if (!id && collection) id = protocol_.expressions.add(*collection);
  if (!id) id = protocol_.variables.add({own, place, type.columns.front()});
  if (const auto* scalar = std::get_if<VariableId>(&*id))
    protocol_.variables[*scalar].description = description;

  families_.try_emplace(member.name.text, Declared{&variable});
  if (const auto [entry, is_new] = members_.try_emplace(own, *id); !is_new) {
    context_.report_duplicate(concat("the variable ", ticked(own), " is declared twice"),
                              span_of(entry->second), place,
                              "rename one of them, or in a loop give it an index, as in `NAME[i]`");
  }
  return id;
}

std::optional<VariableId> Variables::begin_local(const tree::Variable& variable) {
  const tree::Name& own = variable.name.name;
  std::optional<VariableId> id;
  if (!context_.is_trial()) {
    context_.spend(steps_per_declaration, own.span);
    const FieldType type = variable.type.columns.front();
    id = protocol_.variables.add({std::string(own.text), context_.here(own.span), type,
                                  protocol_.expressions.literal(zero_of(type)), true});
  }
  context_.begin_scope({own.text, std::optional<Storage>(id)});
  return id;
}

std::vector<std::string> Variables::names() const {
  std::vector<std::string> all = texts_of(families_.keys(), &llvm::StringRef::str);
  std::ranges::sort(all);
  context_.add_bound_names<Storage>(all);
  return all;
}

bool Variables::has_key_subscript(const tree::Member& member) {
  const std::optional<Storage>* bound = context_.bound<Storage>(member.name.text);
  const auto family = families_.find(member.name.text);
  if (bound != nullptr && member.indices.size() == 1 &&
      (*bound ? std::holds_alternative<CollectionId>(**bound) : family == families_.end()))
    return true;
  if (family == families_.end()) return false;
  const tree::Variable& declared = *family->second.variable;
  return declared.type.collection && member.indices.size() == declared.name.indices.size() + 1;
}

std::optional<Storage> Variables::find(const tree::Member& member) {
  const std::string_view name = member.name.text;
  context_.spend_on(name, member.span);
  const std::optional<Storage>* bound = context_.bound<Storage>(name);
  if (bound != nullptr && member.indices.empty()) return *bound;

  const auto family = families_.find(name);
  if (family != families_.end()) family->second.is_used = true;
  const std::optional<Indices> indices = numbers_.indices(member);
  if (!indices) return std::nullopt;
  const std::string own = indexed(name, *indices);
  if (const auto found = members_.find(own); found != members_.end()) return found->second;
  context_.report_undefined("variable", own, member.span, [&] {
    if (is_known(name)) return concat("check the indices against the declaration of ", name);
    return suggest(name, names(),
                   concat("declare it: ", ticked(concat("var ", name, ": int = 0;"))));
  });
  return std::nullopt;
}

void Variables::check_field(const std::string& name, Span place) {
  const std::optional<Storage>* bound = context_.bound<Storage>(name);
  const auto family = families_.find(name);
  if (bound != nullptr ? !bound->has_value() : family == families_.end()) return;
  context_.diagnostics().report(
      Code::duplicate, concat("the field ", ticked(name), " is named like a variable"),
      {{place},
       {bound != nullptr ? span_of(**bound) : family->second.variable->name.name.span,
        "the variable is declared here"}},
      "rename the variable, so that a condition can tell the two apart");
}

void Variables::report_unused() {
  for (const auto& family : families_) {
    if (!family.second.is_used) {
      context_.report_unused("variable", family.first(), family.second.variable->name.name.span,
                             "use it in a condition, or remove it");
    }
  }
}

}  // namespace gtc::gt_frontend
