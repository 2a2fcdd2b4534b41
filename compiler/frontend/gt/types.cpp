#include "compiler/frontend/gt/types.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>
#include <utility>

#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {

TermId TypeReader::add(Term term) {
  context_.spend_on("", term.span);
  std::size_t size = term.operands.empty() ? 1 : 0;
  for (const TermId operand : term.operands) size += sizes_[operand];
  sizes_.add(std::min(size, max_expansion + 1));
  return protocol_.terms.add(std::move(term));
}

TermId TypeReader::add(Term::Kind kind, Span span, std::vector<TermId> operands) {
  if (kind == Term::Kind::sequence || kind == Term::Kind::fork) {
    std::erase_if(operands, [&](TermId id) { return protocol_.terms[id].kind == Term::Kind::end; });
  }
  if (operands.empty()) return nothing(span);
  if (operands.size() == 1 && kind != Term::Kind::option && kind != Term::Kind::star)
    return operands.front();
  return add({kind, span, {operands.begin(), operands.end()}});
}

TermId TypeReader::reference(DefinitionId definition, Span span) {
  return add({.kind = Term::Kind::reference, .span = span, .definition = definition});
}

TermId TypeReader::read(const tree::Type& type) {
  const Span span = context_.here(type.span);
  if (const auto* name = std::get_if<tree::Type::Reference>(&type.form)) return named(*name, span);
  if (const auto* parts = std::get_if<tree::Type::Combination>(&type.form))
    return combination(*parts, span);
  if (const auto* repeated = std::get_if<tree::Type::Repetition>(&type.form))
    return repetition(*repeated, span);
  if (const auto* let = std::get_if<tree::Type::Local>(&type.form)) return local(*let, span);
  if (const auto* keyed = std::get_if<tree::Type::Each>(&type.form)) return each(*keyed, span);
  if (const auto* condition = std::get_if<std::unique_ptr<tree::Formula>>(&type.form))
    return guard(formulas_.condition(**condition).value_or(ExprId::yes), span);
  const std::optional<Term> message =
      messages_.inlined(*std::get<std::unique_ptr<tree::Pattern>>(type.form), span);
  return message ? add(*message) : nothing(span);
}

TermId TypeReader::guard(ExprId condition, Span span) {
  return add(
      {.kind = Term::Kind::guard, .span = span, .action = protocol_.expressions.action(condition)});
}

TermId TypeReader::each(const tree::Type::Each& written, Span span) {
  TermId term = read(*written.body);
  for (const tree::Name& name : llvm::reverse(written.keys)) {
    if (const std::optional<KeyId> key = keys_.require(name))
      term = add({.kind = Term::Kind::each, .span = span, .operands = {term}, .key = *key});
  }
  return term;
}

TermId TypeReader::local(const tree::Type::Local& written, Span span) {
  const tree::Variable& declared = *written.variable;
  const std::optional<Partial> value =
      formulas_.value(*declared.value, declared.name.name.text, declared.type.columns.front());
  const Frame* outer = context_.frame();
  const std::optional<VariableId> id = variables_.begin_local(declared);
  const TermId body = read(*written.body);
  context_.resume(outer);
  if (!id || !value) return body;
  const TermId let =
      add({.kind = Term::Kind::let,
           .span = span,
           .operands = {body},
           .action = protocol_.expressions.action(ExprId::yes, {{*id, value->value}})});
  if (value->defined == ExprId::yes) return let;
  return add(Term::Kind::sequence, span,
             {guard(value->defined, context_.here(declared.value->span)), let});
}

TermId TypeReader::combination(const tree::Type::Combination& written, Span span) {
  std::vector<TermId> operands;
  if (written.range) {
    numbers_.repeat(*written.range, [&] { operands.push_back(read(written.operands.front())); });
    if (operands.empty() && written.kind == Term::Kind::choice) {
      context_.report(Code::invalid,
                      concat("this `choice` has nothing to choose from, since its range is ",
                             numbers_.bounds_text(*written.range)),
                      written.range->span, "give the range at least one value");
    }
  } else {
    for (const tree::Type& operand : written.operands) operands.push_back(read(operand));
  }
  if (written.kind != Term::Kind::catching) return add(written.kind, span, std::move(operands));
  TermId body = operands.front();
  for (const TermId handler : llvm::drop_begin(operands))
    body = add({Term::Kind::catching, span, {body, handler}});
  return body;
}

TermId TypeReader::repetition(const tree::Type::Repetition& written, Span span) {
  TermId term = read(*written.body);
  for (const tree::Postfix& postfix : written.postfixes) {
    span.end = postfix.span.end;
    term = postfix.least ? bounded(term, span, postfix) : add(postfix.kind, span, {term});
  }
  return term;
}

std::optional<std::size_t> TypeReader::bound(const tree::Expression& expression) {
  const std::optional<std::int64_t> value = numbers_.integer(expression);
  if (!value) return std::nullopt;
  if (*value >= 0) return static_cast<std::size_t>(*value);
  context_.report(Code::invalid, concat("a type cannot be repeated ", *value, " times"),
                  expression.span, "a bound is 0 or more");
  return std::nullopt;
}

TermId TypeReader::bounded(TermId body, Span span, const tree::Postfix& bounds) {
  const std::optional<std::size_t> least = bound(*bounds.least);
  const std::optional<std::size_t> most = bounds.most ? bound(*bounds.most) : least;
  if (!least || !most) return body;
  if (*most < *least) {
    context_.report(
        Code::invalid, "these bounds are reversed", bounds.span,
        concat("the lower one comes first: ", ticked(concat("{", *most, ",", *least, "}"))));
    return body;
  }
  copies_ += *most;
  if (copies_ > max_expansion || *most * sizes_[body] > max_expansion) {
    throw TooLarge(concat("repetitions expand to more than ", counted(max_expansion, "name")),
                   "each copy costs states: lower the bound, or write `*` if the count need not be "
                   "checked",
                   {{context_.here(bounds.span), "the limit is passed here"}});
  }

  std::vector<TermId> operands(*least, body);
  if (*most > *least) {
    TermId options = add(Term::Kind::option, span, {body});
    for (std::size_t count = *least + 1; count < *most; ++count) {
      options = add(Term::Kind::option, span, {add(Term::Kind::sequence, span, {body, options})});
    }
    operands.push_back(options);
  } else if (bounds.is_endless) {
    operands.push_back(add(Term::Kind::star, span, {body}));
  }
  return add(Term::Kind::sequence, span, std::move(operands));
}

TermId TypeReader::named(const tree::Type::Reference& written, Span span) {
  const tree::Member& member = written.name;
  const std::optional<TypeArgument>* bound = context_.bound<TypeArgument>(member.name.text);
  llvm::SmallVector<Scope::Entity, 1> entities;
  if (bound == nullptr) entities = scope_.entities(member.name.text, member);
  if (bound == nullptr && entities.empty()) return nothing(span);
  if (const auto* id = std::get_if<MicroProtocolId>(entities.empty() ? nullptr : entities.data()))
    return call(*id, written.arguments, span);

  if (!written.arguments.empty()) {
    context_.report(Code::invalid,
                    concat(member.name.text, " is not a micro-protocol, so it takes no arguments"),
                    span,
                    concat("for a sequence, write ", ticked(concat(member.name.text, " : (...)"))));
  }
  if (bound == nullptr) return any_of(entities, span);
  return *bound ? parameter(**bound, member, span) : nothing(span);
}

TermId TypeReader::parameter(TypeArgument argument, const tree::Member& member, Span span) {
  context_.spend_on(member.name.text, span);
  if (member.indices.empty()) return argument.term;
  if (!argument.family.empty()) return any_of(scope_.entities(argument.family, member), span);
  context_.report(Code::invalid,
                  concat(member.name.text, " has an index here, but its argument is not a family"),
                  span, "pass the bare name of a family of messages or timeouts");
  return nothing(span);
}

TermId TypeReader::any_of(const llvm::SmallVector<Scope::Entity, 1>& entities, Span span) {
  std::vector<TermId> operands;
  for (const Scope::Entity entity : entities) {
    const auto* message = std::get_if<MessageId>(&entity);
    operands.push_back(message != nullptr ? add({.kind = Term::Kind::message,
                                                 .span = span,
                                                 .message = *message,
                                                 .action = protocol_.messages[*message].action})
                                          : reference(std::get<DefinitionId>(entity), span));
  }
  return add(Term::Kind::choice, span, std::move(operands));
}

TermId TypeReader::call(MicroProtocolId id, const std::vector<tree::Argument>& arguments,
                        Span span) {
  const tree::Definition& called = micro_protocols_[id].definition();
  if (arguments.size() != called.parameters.size()) {
    context_.diagnostics().report(
        Code::invalid,
        concat(called.name.name.text, " takes ", counted(called.parameters.size(), "argument"),
               ", but has ", arguments.size(), " here"),
        {{span}, {called.signature, "declared here"}},
        "give one for each parameter, in their order");
    return nothing(span);
  }
  Bindings bindings;
  bool is_known = !context_.is_trial();
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    bindings.push_back(bind(called.parameters[i], arguments[i]));
    is_known &=
        std::visit([](const auto& value) { return value.has_value(); }, bindings.back().value);
  }
  return is_known ? reference(micro_protocols_.instance(id, std::move(bindings), span), span)
                  : nothing(span);
}

std::string_view TypeReader::family_named_by(const tree::Type& type) {
  const auto* written = std::get_if<tree::Type::Reference>(&type.form);
  if (written == nullptr || !written->name.indices.empty()) return {};
  const std::string_view name = written->name.name.text;
  if (const auto* bound = context_.bound<TypeArgument>(name)) return *bound ? (*bound)->family : "";
  return scope_.is_family(name) ? name : "";
}

Binding TypeReader::bind(const tree::Parameter& parameter, const tree::Argument& argument) {
  using Wanted = tree::Parameter::Kind;
  const std::string_view name = parameter.name.text;
  // A bare name parses as every kind of argument. It is of the wrong kind if it is declared only as
  // another kind.
  std::string_view head = argument.role ? context_.text(argument.role->name.span) : "";
  if (argument.variable) head = argument.variable->name.text;
  if (parameter.kind == Wanted::role && argument.role && !argument.role->index) {
    if (const std::optional<KeyId> key = keys_.find(head))
      return {name, std::optional(RoleGroup{{}, 0, false, 0, key})};
  }
  const std::array is_known{
      roles_.is_known(head),
      scope_.is_declared(head) || context_.bound<TypeArgument>(head) != nullptr,
      numbers_.is_known(head), variables_.is_known(head)};
  const auto wanted = static_cast<std::size_t>(parameter.kind);
  const auto* other = std::ranges::find(is_known, true);
  if (is_known.at(wanted) || other == is_known.end()) {
    if (parameter.kind == Wanted::role && argument.role) return {name, roles_.find(*argument.role)};
    if (parameter.kind == Wanted::constant && argument.number)
      return {name, numbers_.evaluate(*argument.number)};
    if (parameter.kind == Wanted::variable && argument.variable)
      return {name, variables_.find(*argument.variable)};
    if (parameter.kind == Wanted::type && argument.type)
      return {name,
              std::optional(TypeArgument{read(*argument.type), family_named_by(*argument.type)})};
    other =
        &is_known.at(argument.type ? 1 : 2 * static_cast<std::size_t>(argument.number.has_value()));
  }
  constexpr std::array kinds{"a role", "a type", "a number",
                             "a variable"};  // in the order of the enum
  context_.diagnostics().report(
      Code::invalid,
      concat("the parameter ", name, " takes ", kinds.at(wanted), ", but this is ",
             kinds.at(static_cast<std::size_t>(other - is_known.begin()))),
      {{context_.here(argument.span)}, {parameter.name.span, "declared here"}},
      "check the order of the arguments");
  return unknown(parameter);
}

}  // namespace gtc::gt_frontend
