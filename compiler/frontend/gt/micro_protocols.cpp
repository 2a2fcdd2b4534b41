#include "compiler/frontend/gt/micro_protocols.h"

#include <utility>

#include "compiler/model/notation.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {

Binding unknown(const tree::Parameter& parameter) {
  using Kind = tree::Parameter::Kind;
  if (parameter.kind == Kind::role) return {parameter.name.text, std::optional<RoleGroup>()};
  if (parameter.kind == Kind::type) return {parameter.name.text, std::optional<TypeArgument>()};
  if (parameter.kind == Kind::variable) return {parameter.name.text, std::optional<Storage>()};
  return {parameter.name.text, std::optional<Number>()};
}

void MicroProtocols::declare(const tree::Declaration& declaration) {
  const MicroProtocolId id = declared_.add({&declaration, context_.frame()});
  const tree::Definition& definition = declared_[id].definition();
  declared_[id].name = scope_.declare(definition.name, id);
  llvm::StringMap<Span> places;
  for (const auto& [kind, name] : definition.parameters) {
    context_.spend_on(name.text, name.span);
    const auto [first, is_new] = places.try_emplace(name.text, context_.here(name.span));
    if (is_new) continue;
    context_.report_duplicate(concat("the parameter ", ticked(name.text), " is listed twice"),
                              first->second, context_.here(name.span), "rename one of them");
  }
}

std::string MicroProtocols::to_text(const Binding& argument) const {
  constexpr std::size_t longest = 32;
  if (const auto* role = std::get_if<std::optional<RoleGroup>>(&argument.value))
    return shortened(roles_.to_text(**role), longest);
  if (const auto* number = std::get_if<std::optional<Number>>(&argument.value))
    return gt_frontend::to_text(**number);
  if (const auto* variable = std::get_if<std::optional<Storage>>(&argument.value))
    return shortened(variables_.name_of(**variable), longest);
  const auto [term, family] = *std::get<std::optional<TypeArgument>>(argument.value);
  return shortened(family.empty() ? TypeWriter(protocol_, longest).term(term).text : family,
                   longest);
}

DefinitionId MicroProtocols::instance(MicroProtocolId id, Bindings arguments, Span call) {
  llvm::SmallVector<Word> key{index(id)};
  for (const Binding& argument : arguments) {
    if (const auto* role = std::get_if<std::optional<RoleGroup>>(&argument.value)) {
      const RoleGroup& group = **role;
      key.append({group.is_family ? group.declaration : index(group.first),
                  group.is_family ? 1U : 0U, group.key ? index(*group.key) + Word{1} : 0});
    } else if (const auto* number = std::get_if<std::optional<Number>>(&argument.value)) {
      key.append({static_cast<Word>((*number)->value), (*number)->is_duration ? 1U : 0U});
    } else if (const auto* variable = std::get_if<std::optional<Storage>>(&argument.value)) {
      key.append(
          {std::visit([](auto own) { return index(own); }, **variable), (*variable)->index()});
    } else {
      const auto [term, family] = *std::get<std::optional<TypeArgument>>(argument.value);
      key.append({index(term_interner_.first_alike(term)), family.size()});
    }
  }
  const std::uint32_t number = calls_.intern(Words(key));
  if (number < instances_.size()) return instances_[number].id;

  MicroProtocol& called = declared_[id];
  if (number == max_instances) {
    throw TooLarge(concat("micro-protocols have more than ", counted(max_instances, "instance")),
                   concat("if ", called.name,
                          " calls itself, its arguments must come round to earlier ones, or the "
                          "expansion never ends"),
                   {{context_.here(call), "the limit is passed here"}});
  }
  const auto texts = texts_of(arguments, [&](const Binding& each) { return to_text(each); });
  std::string name = concat(shortened(called.name, 64), "(", abridged(texts, 8), ")");
  const Frame* frame =
      context_.add_frame(called.frame, {name, context_.here(call)}, std::move(arguments));
  Span span = called.definition().name.span;
  span.instance = frame->instance;
  called.is_called = true;
  const DefinitionId made =
      protocol_.definitions.add({.name = std::move(name), .span = span, .is_optional = true});
  instances_.push_back({made, &called.definition().body, frame});
  return made;
}

std::optional<PendingDefinition> MicroProtocols::next_pending() {
  return read_ < instances_.size() ? std::optional(instances_[read_++]) : std::nullopt;
}

}  // namespace gtc::gt_frontend
