#include "compiler/frontend/gt/scope.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/model/notation.h"
#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

bool is_message(const Scope::Entity& entity) { return std::holds_alternative<MessageId>(entity); }

}  // namespace

MessageId Scope::declare_message(const tree::Member& member) {
  const auto id = id_at<MessageId>(protocol_.messages.size());
  return protocol_.messages.add({declare(member, id), context_.here(member.span)});
}

DefinitionId Scope::declare_definition(const tree::Member& member) {
  const auto id = id_at<DefinitionId>(protocol_.definitions.size());
  return protocol_.definitions.add({.name = declare(member, id),
                                    .span = context_.here(member.span),
                                    .is_optional = context_.is_imported(member.span)});
}

std::string Scope::declare(const tree::Member& member, Entity entity) {
  context_.spend_on(member.name.text, member.span);
  if (context_.frame() != nullptr) context_.spend(steps_per_declaration, member.span);
  const std::optional<Indices> indices = numbers_.indices(member);
  std::string name = indexed(member.name.text, indices.value_or(Indices()));
  has_gaps_ |= !indices || context_.is_trial();
  if (has_gaps_) return name;

  const Declared declared{entity, context_.here(member.span)};
  Members& members = entries_[member.name.text];
  if (members.empty()) {
    names_.push_back(member.name.text);
  } else if (const auto& [like, first] = *members.begin();
             like.size() != indices->size() || first.entity.index() != entity.index()) {
    report_clash(std::string(member.name.text), first, declared, like.size() == indices->size());
    return name;
  }
  const auto [entry, is_new] = members.try_emplace(*indices, declared);
  if (!is_new) report_clash(name, entry->second, declared, true);
  return name;
}

void Scope::report_clash(const std::string& name, const Declared& first, const Declared& second,
                         bool has_same_indices) {
  const char* help = "rename one of them, or join the two types with `+`";
  if (first.span.as_written() == second.span.as_written()) {
    help = "each round of the loop declares it: give it an index that differs, as in `NAME[i]`";
  } else if (is_message(first.entity) != is_message(second.entity)) {
    help = "rename one of them; messages and definitions share their names";
  } else if (!has_same_indices) {
    help = "rename one of them; all the members of a family have equally many indices";
  } else if (first.span.file != second.span.file) {
    help = "rename one of them; an import shares its names with the file that imports it";
  } else if (is_message(first.entity)) {
    help = "rename one of them; it can keep its label, as in `message NAME = LABEL;`";
  }
  context_.report_duplicate(concat(ticked(name), " is declared twice"), first.span, second.span,
                            help);
}

void Scope::report_missing(std::string_view name, const tree::Member& member,
                           bool definitions_too) {
  const auto help = [&]() -> std::string {
    if (name == "each" && definitions_too)
      return "the form is `each KEY { TYPE }`, with the name of a key";
    if (roles_.is_known(name)) return concat(ticked(name), " is a role; name a message here");
    for (const Message& message : protocol_.messages) {
      if (message.labels.size() == 1 && message.labels.front().text == name &&
          is_declared(message.name))
        return concat("that is a label; did you mean its message, ", ticked(message.name), "?");
    }
    std::vector<std::string> names;
    for (const std::string_view each : names_) {
      if (definitions_too || is_message(entries_[each].begin()->second.entity))
        names.emplace_back(each);
    }
    if (definitions_too) {
      context_.add_bound_names<TypeArgument>(names);
      names.emplace_back("end");
    }
    return suggest(
        name, names,
        concat("declare it: ", ticked(concat("message ", context_.text(member.span), ";"))));
  };
  context_.report_undefined(definitions_too ? "message or definition" : "message", name,
                            member.name.span, help);
}

void Scope::report_out_of_range(std::string_view name, const Indices& indices, Span use) {
  const Members& members = entries_[name];
  const auto& [least, declared] = *members.begin();
  const char* what = is_message(declared.entity) ? "message" : "definition";
  context_.report_undefined(what, indexed(name, indices), use, [&] {
    if (least.empty()) return concat(name, " is not a family, so it takes no index");
    if (members.size() == 1) return "the only one is " + indexed(name, least);
    return concat("the family runs from ", indexed(name, least), " to ",
                  indexed(name, members.rbegin()->first));
  });
}

llvm::SmallVector<Scope::Entity, 1> Scope::entities(std::string_view name,
                                                    const tree::Member& member) {
  context_.spend_on(name, member.span);
  const auto entry = entries_.find(name);
  const std::optional<Indices> indices = numbers_.indices(member);
  if (entry == entries_.end()) {
    report_missing(name, member, true);
    return {};
  }
  Members& members = entry->second;
  if (!indices) {
    if (context_.is_trial()) members.begin()->second.is_used = true;
    return {};
  }

  llvm::SmallVector<Entity, 1> found;
  for (auto& [own, declared] : llvm::make_range(members.lower_bound(*indices), members.end())) {
    if (own.size() < indices->size() || !std::equal(indices->begin(), indices->end(), own.begin()))
      break;
    if (own.size() > indices->size() && !is_message(declared.entity)) break;
    declared.is_used = true;
    found.push_back(declared.entity);
  }
  if (found.size() > 1) context_.spend(found.size(), member.span);
  if (found.empty()) report_out_of_range(name, *indices, member.span);
  return found;
}

std::vector<MessageId> Scope::messages(std::span<const tree::Member> members) {
  std::vector<MessageId> found;
  for (const tree::Member& member : members) {
    const auto entry = entries_.find(member.name.text);
    if (entry == entries_.end()) {
      report_missing(member.name.text, member, false);
    } else if (const Declared& first = entry->second.begin()->second; !is_message(first.entity)) {
      context_.diagnostics().report(
          Code::invalid,
          concat(ticked(member.name.text), " is a definition, but a message goes here"),
          {{context_.here(member.span)}, {first.span, "defined here"}},
          "name one of the messages in it");
    } else {
      for (const Entity entity : entities(member.name.text, member))
        found.push_back(std::get<MessageId>(entity));
    }
  }
  return sorted_set(std::move(found));
}

bool Scope::is_family(std::string_view name) const {
  const auto entry = entries_.find(name);
  if (entry == entries_.end()) return false;
  const auto& [indices, declared] = *entry->second.begin();
  return !indices.empty() && is_message(declared.entity);
}

std::optional<DefinitionId> Scope::main() {
  Diagnostic error{.code = Code::undefined,
                   .message = "there is no definition named `main`",
                   .marks = {{{context_.root(), 0, 0}}},
                   .help = "a protocol starts at `main`, as in `message hello; main = hello;`"};
  if (const auto entry = entries_.find("main"); entry != entries_.end()) {
    const auto& [indices, declared] = *entry->second.begin();
    const auto* id = std::get_if<DefinitionId>(&declared.entity);
    if (id != nullptr && indices.empty()) return *id;
    error.marks = {{declared.span, is_message(declared.entity)
                                       ? "this is a message"
                                       : "`main` takes no indices or parameters"}};
  } else {
    std::vector<std::string> names;
    for (const Definition& definition : protocol_.definitions) {
      if (!definition.is_optional && is_declared(definition.name)) names.push_back(definition.name);
    }
    if (!names.empty()) {
      error.marks = {
          {entries_[closest("main", names).value_or(names.front())].begin()->second.span}};
      error.help = "a protocol starts at `main`; if it starts here, rename this definition";
    }
  }
  if (context_.gaps().empty()) context_.diagnostics().report(std::move(error));
  return std::nullopt;
}

std::vector<Family> Scope::families() const {
  std::vector<Family> all;
  for (const std::string_view name : names_) {
    if (!is_family(name)) continue;
    Family& family = all.emplace_back(Family{std::string(name), {}});
    for (const auto& [indices, declared] : entries_.find(name)->second)
      family.members.emplace_back(indices, std::get<MessageId>(declared.entity));
  }
  return all;
}

void Scope::report_unused() {
  for (const std::string_view name : names_) {
    const Members& members = entries_[name];
    const auto is_used = [](const auto& member) { return member.second.is_used; };
    const Declared& first = members.begin()->second;
    if (std::holds_alternative<DefinitionId>(first.entity) || llvm::any_of(members, is_used))
      continue;
    context_.report_unused(is_message(first.entity) ? "message" : "micro-protocol", name,
                           first.span.as_written(), "use it in a type, or remove it");
  }
}

}  // namespace gtc::gt_frontend
