#include "compiler/frontend/gt/variables.h"

#include <algorithm>

#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {

std::optional<VariableId> Variables::declare(const tree::Variable& variable) {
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

  const auto first = protocol_.variables.begin();
  const auto shared =
      std::find_if(first, first + static_cast<std::ptrdiff_t>(earlier_),
                   [&](const Variable& each) { return each.name == own && !each.is_local; });
  auto id = id_at<VariableId>(static_cast<std::size_t>(shared - first));
  if (index(id) < earlier_ && shared->type != variable.type) {
    context_.report_duplicate(concat("the variable ", ticked(own), " has two types, ",
                                     name(shared->type), " and ", name(variable.type)),
                              shared->span, place,
                              "protocols share the variables of one name: rename one of them");
  }
  if (index(id) == earlier_ || shared->type != variable.type)
    id = protocol_.variables.add({own, place, variable.type});

  families_.try_emplace(member.name.text, Declared{member.name.span});
  if (const auto [entry, is_new] = members_.try_emplace(own, id); !is_new) {
    context_.report_duplicate(concat("the variable ", ticked(own), " is declared twice"),
                              protocol_.variables[entry->second].span, place,
                              "rename one of them, or in a loop give it an index, as in `NAME[i]`");
  }
  return id;
}

std::optional<VariableId> Variables::begin_local(const tree::Variable& variable) {
  const tree::Name& own = variable.name.name;
  std::optional<VariableId> id;
  if (!context_.is_trial()) {
    context_.spend(steps_per_declaration, own.span);
    id = protocol_.variables.add({std::string(own.text), context_.here(own.span), variable.type,
                                  protocol_.expressions.literal(zero_of(variable.type)), true});
  }
  context_.begin_scope({own.text, id});
  return id;
}

std::vector<std::string> Variables::names() const {
  std::vector<std::string> all = texts_of(families_.keys(), &llvm::StringRef::str);
  std::ranges::sort(all);
  context_.add_bound_names<VariableId>(all);
  return all;
}

std::optional<VariableId> Variables::find(const tree::Member& member) {
  const std::string_view name = member.name.text;
  context_.spend_on(name, member.span);
  const std::optional<VariableId>* bound = context_.bound<VariableId>(name);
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
  const std::optional<VariableId>* bound = context_.bound<VariableId>(name);
  const auto family = families_.find(name);
  if (bound != nullptr ? !bound->has_value() : family == families_.end()) return;
  context_.diagnostics().report(
      Code::duplicate, concat("the field ", ticked(name), " is named like a variable"),
      {{place},
       {bound != nullptr ? protocol_.variables[**bound].span : family->second.span,
        "the variable is declared here"}},
      "rename the variable, so that a condition can tell the two apart");
}

void Variables::report_unused() {
  for (const auto& family : families_) {
    if (!family.second.is_used) {
      context_.report_unused("variable", family.first(), family.second.span,
                             "use it in a condition, or remove it");
    }
  }
}

}  // namespace gtc::gt_frontend
