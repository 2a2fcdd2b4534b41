#include "compiler/frontend/scribble/refinements.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <utility>

#include "compiler/frontend/scribble/formulas.h"
#include "compiler/model/structure.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::scribble {
namespace {

constexpr const char* use_known_type = "give it the type `int`, `bool` or `string`";

std::optional<FieldType> type_of_item(Tree::ItemContext* item) {
  const std::string name = item->path()->getText();
  return llvm::StringSwitch<std::optional<FieldType>>(name)
      .CasesLower("int", "integer", FieldType::integer)
      .CasesLower("bool", "boolean", FieldType::boolean)
      .CaseLower("string", FieldType::string)
      .Default(std::nullopt);
}

std::vector<Tree::ItemContext*> items_of(Tree::SignatureContext* node) {
  return node->payload() != nullptr ? node->payload()->item() : std::vector<Tree::ItemContext*>();
}

}  // namespace

void Refinements::read(const Module& module, Tree::ProtocolContext* node) {
  if (!protocols_.insert(node).second) return;
  module_ = &module;
  shared_.clear();
  try {
    read_block(node->block());
  } catch (const TooLarge& limit) {
    throw Failure(limit.at(span(node->own)));
  }
}

const Payload& Refinements::payload_of(const Tree::MessageContext* node) const {
  static const Payload empty;
  const auto found = payloads_.find(node);
  return found != payloads_.end() ? found->second : empty;
}

ActionId Refinements::assignments_of(const Node* statement) const {
  const auto found = assignments_.find(statement);
  return found != assignments_.end() ? found->second : ActionId::none;
}

void Refinements::check_recursion(const std::vector<InnerCall>& calls) const {
  if (protocol_.variables.empty()) return;
  const IdVector<TermId, bool> unbounded = unbounded_terms(protocol_);
  const IdVector<TermId, bool> reached = reached_terms(protocol_);
  std::set<const Binding*> seen;
  for (const auto& [reference, node] : calls) {
    if (!unbounded[reference] || !reached[reference]) continue;
    for (const Binding* each = scopes_at_calls_.at(node);
         each != nullptr && seen.insert(each).second; each = each->previous) {
      if (!each->is_read_later) continue;
      throw Failure(Code::unsupported,
                    concat("gtc does not keep a value of ", ticked(each->name),
                           " for each round of a recursive `do` that has more to follow"),
                    {{protocol_.terms[reference].span}, {each->span, "a refinement reads this"}},
                    "make the `do` the last thing that the protocol does");
    }
  }
}

void Refinements::read_block(Tree::BlockContext* node) {
  const Binding* outer = latest_;
  ++depth_;
  for (Tree::StatementContext* statement : node->statements) {
    if (auto* message = statement->message()) {
      read_message(message);
    } else if (auto* choice = statement->choice()) {
      for (Tree::BlockContext* branch : choice->block()) read_block(branch);
    } else if (auto* recursion = statement->recursion()) {
      read_recursion(recursion);
    } else if (auto* call = statement->call()) {
      read_call(call);
    } else {
      read_continue(statement->continuing());
    }
  }
  --depth_;
  unbind_until(outer);
}

void Refinements::read_message(Tree::MessageContext* node) {
  const std::vector<Tree::ItemContext*> items = items_of(node->signature());
  if (items.empty() && node->annotation == nullptr) return;
  Roles& parties = role_sets_.emplace_back();
  for (const Tree::NameContext* receiver : node->receivers) parties.insert(text(receiver));
  Roles validators = module_->receivers_validate ? parties : Roles();
  parties.insert(text(node->sender));
  if (module_->senders_validate) validators.insert(text(node->sender));
  const Reading reading{&validators, "a pragma has it validate this refinement", node};

  Payload& payload = payloads_[node];
  llvm::SmallVector<ExprId> conditions;
  for (Tree::ItemContext* item : items) {
    if (const Tree::NameContext* name = item->name()) {
      Binding& binding = bind(name, parties);
      binding.message = node;
      if (const std::optional<FieldType> type = type_of_item(item)) {
        binding.storage = shared_storage(node->signature(), binding, *type);
        payload.fields.push_back({binding.name, binding.span, binding.storage});
      }
    }
    if (item->expression() != nullptr)
      conditions.push_back(expression(item->expression(), FieldType::boolean, reading));
  }
  if (node->annotation != nullptr) {
    are_present_ = true;
    conditions.push_back(read_annotation(
        sources_, module_->syntax.span(node->annotation), protocol_.expressions,
        [&](std::string_view name, Span place) { return value_of(name, place, reading); }));
  }
  payload.condition = protocol_.expressions.all(conditions);
}

Storage* Refinements::shared_storage(Tree::SignatureContext* signature, const Binding& binding,
                                     FieldType type) {
  const std::string name = concat(
      signature->path() != nullptr ? shortened(text(signature->path()->name().back()), 200) : "()",
      ".", binding.name);
  Storage*& storage = shared_[{name, type, binding.layer}];
  if (storage == nullptr) storage = &storages_.emplace_back(Storage{name, binding.span, type});
  return storage;
}

void Refinements::read_recursion(Tree::RecursionContext* node) {
  const Binding* outer = latest_;
  Loop loop{text(node->name())};
  Assignments values;
  std::vector<Tree::ExpressionContext*> written;
  std::set<std::string_view> names;
  ++depth_;
  for (Tree::VariableContext* each : node->variable()) {
    if (!names.insert(text(each->own)).second) {
      throw Failure(Code::duplicate,
                    concat("the variable ", ticked(text(each->own)), " is declared twice"),
                    {{span(each->own)}}, "rename one of them");
    }
    const std::optional<FieldType> type = type_of_item(each->item());
    if (!type) {
      throw Failure(Code::unsupported, "gtc does not read a recursion variable of this type",
                    {{span(each->item()->path())}}, use_known_type);
    }
    // A first value may read the variables that are listed before its own.
    const ExprId value =
        protocol_.expressions.after(values, expression(each->expression(), *type, {}));
    spend(protocol_.expressions[value].size, span(each));
    loop.variables.push_back(declare(each, *type));
    values.push_back({loop.variables.back().id, value});
    written.push_back(each->expression());
  }
  --depth_;
  if (!values.empty()) assignments_[node] = assign(loop, values, written);
  loops_.push_back(std::move(loop));
  read_block(node->block());
  loops_.pop_back();
  unbind_until(outer);
}

Refinements::LoopVariable Refinements::declare(Tree::VariableContext* node, FieldType type) {
  Roles& roles = role_sets_.emplace_back();
  for (const Tree::NameContext* role : node->roles) roles.insert(text(role));
  const std::string name(text(node->own));
  Storage& storage = storages_.emplace_back(Storage{name, span(node->own), type});
  LoopVariable variable{variable_of(protocol_, storage), &roles};
  bind(node->own, roles).storage = &storage;

  Tree::ItemContext* item = node->item();
  if (item->expression() == nullptr) return variable;
  // In `n<A>: (v: int{v > 0})`, the refinement has a name of its own for the variable.
  const Binding* outer = latest_;
  if (item->name() != nullptr) bind(item->name(), roles).storage = &storage;
  variable.refinement = expression(item->expression(), FieldType::boolean, {});
  unbind_until(outer);
  variable.is_broken = &storages_.emplace_back(
      Storage{name + ".is_broken", span(item->expression()), FieldType::boolean});
  return variable;
}

void Refinements::read_continue(Tree::ContinuingContext* node) {
  const auto open = llvm::reverse(loops_);
  const auto loop =
      llvm::find_if(open, [&](const Loop& each) { return each.name == text(node->name()); });
  if (loop == open.end()) return;  // the reader of the terms reports it
  const std::vector<Tree::ExpressionContext*> written = node->expression();
  if (written.size() != loop->variables.size()) {
    throw Failure(Code::invalid,
                  concat(loop->name, " has ", counted(loop->variables.size(), "variable"),
                         ", but this gives ", counted(written.size(), "value")),
                  {{span(node)}}, "give a value for each, as in `continue X [n + 1];`");
  }
  Assignments values;
  for (const auto& [variable, value] : llvm::zip(loop->variables, written)) {
    values.push_back(
        {variable.id, expression(value, protocol_.variables[variable.id].type,
                                 {variable.roles, "it keeps the variable that gets this value"})});
  }
  if (!values.empty()) assignments_[node] = assign(*loop, values, written);
}

/// The action that gives a loop's variables their `values`, and sets the flag of each refinement
/// that those break.
ActionId Refinements::assign(const Loop& loop, const Assignments& values,
                             llvm::ArrayRef<Tree::ExpressionContext*> written) {
  Expressions& expressions = protocol_.expressions;
  Assignments all = values;
  for (const auto& [variable, node] : llvm::zip(loop.variables, written)) {
    const ExprId holds = expressions.after(values, variable.refinement);
    spend(expressions[variable.refinement].size + expressions[holds].size, span(node));
    if (holds == ExprId::yes) continue;
    Storage& flag = *variable.is_broken;
    if (holds == ExprId::no) {
      throw Failure(Code::invalid, "this value breaks the refinement of its variable",
                    {{span(node)}, {flag.span, "this does not hold"}},
                    "change the value, or widen the refinement");
    }
    const bool is_new = !flag.variable;
    const VariableId id = variable_of(protocol_, flag);
    const ExprId is_set = protocol_.expression_of(id);
    if (is_new) protocol_.invariants.push_back({expressions.negation(is_set), flag.span});
    all.push_back({id, expressions.any({is_set, expressions.negation(holds)})});
  }
  return expressions.action(ExprId::yes, std::move(all));
}

void Refinements::read_call(Tree::CallContext* node) {
  scopes_at_calls_[node] = latest_;
  for (Tree::SignatureContext* argument : node->signature()) {
    for (Tree::ItemContext* item : items_of(argument)) {
      if (item->expression() == nullptr) continue;
      throw Failure(Code::unsupported, "gtc does not read a refinement in an argument of `do`",
                    {{span(item->expression())}},
                    "write the message in the protocol that sends it");
    }
  }
}

Refinements::Binding& Refinements::bind(const Node* name, const Roles& roles) {
  Binding*& visible = visible_[text(name)];
  Binding& binding = bindings_.emplace_back(Binding{.name = text(name),
                                                    .span = span(name),
                                                    .roles = &roles,
                                                    .depth = depth_,
                                                    .previous = latest_,
                                                    .hidden = visible});
  if (visible != nullptr) binding.layer = visible->layer + (visible->depth < depth_ ? 1 : 0);
  visible = latest_ = &binding;
  return binding;
}

void Refinements::unbind_until(const Binding* last_kept) {
  for (; latest_ != last_kept; latest_ = latest_->previous) {
    if (latest_->hidden != nullptr) {
      visible_[latest_->name] = latest_->hidden;
    } else {
      visible_.erase(latest_->name);
    }
  }
}

ExprId Refinements::expression(Tree::ExpressionContext* node, FieldType wanted,
                               const Reading& reading) {
  are_present_ = true;
  return read_expression(
      module_->syntax, node, wanted, protocol_.expressions,
      [&](std::string_view name, Span place) { return value_of(name, place, reading); });
}

ExprId Refinements::value_of(std::string_view name, Span place, const Reading& reading) {
  const auto found = visible_.find(name);
  if (found == visible_.end()) {
    throw Failure(Code::undefined, concat("there is no variable named ", ticked(name), " here"),
                  {{place}},
                  suggest(name, texts_of(llvm::make_first_range(visible_), std::identity()),
                          concat("name a payload so, as in `m(", name,
                                 ": int)`, earlier in this block or in one around it")));
  }
  Binding& binding = *found->second;
  if (binding.storage == nullptr) {
    throw Failure(Code::unsupported,
                  concat("gtc does not read values of the type that ", ticked(name), " has"),
                  {{place}, {binding.span, "it is declared here"}}, use_known_type);
  }
  if (reading.roles != nullptr) {
    spend(reading.roles->size(), place);
    for (const std::string_view role : *reading.roles) {
      if (binding.roles->contains(role)) continue;
      throw Failure(Code::invalid,
                    concat(role, " does not know ", ticked(name), ", but ", reading.reason),
                    {{place},
                     {binding.span, "this is known to " +
                                        abridged(texts_of(*binding.roles, std::identity()), 12)}},
                    concat("send the value to ", role, ", and read that payload here"));
    }
  }
  if (reading.message != nullptr && binding.message == reading.message)
    return field_value(protocol_, name, binding.storage->type);
  binding.is_read_later = true;
  return protocol_.expression_of(variable_of(protocol_, *binding.storage));
}

void Refinements::spend(std::size_t steps, Span place) {
  steps_ += steps;
  if (steps_ <= max_expansion_steps) return;
  throw TooLarge("the refinements are too large once they are applied to each value and role",
                 "use fewer or shorter ones", {{place}});
}

}  // namespace gtc::scribble
