#include "compiler/frontend/gt/roles.h"

#include <algorithm>

#include "compiler/model/notation.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {

bool Roles::reserve_name(const std::string& name, Span span) {
  const auto [entry, is_new] = places_.try_emplace(name, span);
  if (is_new) return true;
  context_.report_duplicate(concat("the role ", ticked(name), " is declared twice"), entry->second,
                            span,
                            entry->second.as_written() == span.as_written()
                                ? "declare a family outside the loop, as in `roles worker[N];`"
                                : "remove one of them");
  return false;
}

bool Roles::declare(const tree::Role& role) {
  const std::optional<std::string> name = numbers_.nonempty_text(role.name);
  const std::optional<std::int64_t> size = role.index ? numbers_.integer(*role.index) : 1;
  if (!name || !size) return false;
  if (*size < 0) {
    context_.report(Code::invalid, concat("a family cannot have ", *size, " members"),
                    role.index->span,
                    "in a declaration, the number in brackets is the family's size");
    return false;
  }
  const Span span = context_.here(role.span);
  if (!reserve_name(*name, span)) return true;

  const bool is_family = role.index.has_value();
  const auto count = static_cast<std::uint32_t>(std::min<std::int64_t>(*size, max_expansion_steps));
  if (is_family)
    context_.spend(count * (steps_per_declaration + (name->size() / bytes_per_step)), role.span);
  by_name_[*name] = declared_.size();
  declared_.push_back(
      {*name, {id_at<RoleId>(protocol_.roles.size()), count, is_family, declared_.size()}, span});
  for (std::uint32_t i = 1; i <= count; ++i) {
    const RoleId id =
        protocol_.roles.add({is_family ? concat(*name, "[", i, "]") : *name, span, is_family});
    if (is_family) reserve_name(protocol_.roles[id].name, span);
  }
  return true;
}

bool Roles::is_known(std::string_view name) const {
  return by_name_.count(name) != 0 || context_.bound<RoleGroup>(name) != nullptr;
}

std::string Roles::to_text(RoleGroup group) const {
  if (group.key) return protocol_.keys[*group.key].name;
  return group.is_family ? name_or_string(declared_[group.declaration].name)
                         : gtc::to_text(protocol_.roles[group.first]);
}

std::optional<RoleGroup> Roles::find_whole(const tree::Word& word) {
  const std::optional<std::string> name = numbers_.text(word);
  if (!name) return std::nullopt;
  // Look a parameter up by the source text, with any quotes. So a quoted name always means a role,
  // even if a parameter has that name.
  if (const auto* parameter = context_.bound<RoleGroup>(context_.text(word.span)))
    return *parameter;
  if (const auto entry = by_name_.find(*name); entry != by_name_.end()) {
    declared_[entry->second].is_used = true;
    return declared_[entry->second].group;
  }
  context_.report_undefined("role", *name, word.span, [&] {
    std::vector<std::string> names;
    context_.add_bound_names<RoleGroup>(names);
    for (const Declared& each : declared_) names.push_back(each.name);
    const std::optional<std::string> meant = closest(*name, names);
    return meant ? concat("did you mean ", ticked(name_or_string(*meant)), "?")
                 : concat("declare it: ", ticked(concat("roles ", name_or_string(*name), ";")));
  });
  return std::nullopt;
}

std::optional<RoleGroup> Roles::find(const tree::Role& role) {
  const std::optional<RoleGroup> whole = find_whole(role.name);
  if (!role.index) return whole;
  const std::optional<std::int64_t> position = numbers_.integer(*role.index);
  if (!whole || !position) return std::nullopt;
  if (whole->is_family && *position >= 1 && *position <= whole->size) {
    return RoleGroup{id_at<RoleId>(index(whole->first) + static_cast<std::size_t>(*position) - 1),
                     1, false, whole->declaration};
  }
  const std::string family = to_text(*whole);
  context_.report_undefined("role", concat(family, "[", *position, "]"), role.span, [&] {
    if (!whole->is_family) return concat(family, " is not a family, so it takes no index");
    if (whole->size == 0) return concat("the family ", family, " has no members");
    return concat("the family runs from ", family, "[1] to ", family, "[", whole->size, "]");
  });
  return std::nullopt;
}

void Roles::report_unused() {
  // A role key matches the agents that are not roles, so every role has a meaning beside one.
  if (std::ranges::count(protocol_.keys, Key::Type::role, &Key::type) > 0) return;
  for (const Declared& role : declared_) {
    if (!role.is_used && role.group.size > 0)
      context_.report_unused("role", role.name, role.span,
                             "name it in a `from` or `to`, or remove it");
  }
}

}  // namespace gtc::gt_frontend
