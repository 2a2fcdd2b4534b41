#include "monitor/checkpoint/digests.h"

#include <llvm/ADT/STLExtras.h>

#include <functional>
#include <initializer_list>
#include <utility>
#include <variant>

#include "compiler/model/alphabet.h"
#include "compiler/model/expression_text.h"
#include "compiler/model/notation.h"
#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"

namespace gtc::monitor {
namespace {

Digest digest_of_all(std::initializer_list<Digest> parts) {
  return digest_of_list(parts, std::identity());
}

Digest digest_of_flags(std::initializer_list<bool> flags) {
  return digest_of_list(flags, [](bool flag) { return flag ? 1U : 0U; });
}

Digest digest_of_field(const FieldPattern& field) {
  const auto of_accepted = [&](const FieldPattern::Accepted& accepted) {
    const auto* literal = std::get_if<Literal>(&accepted);
    return digest_of_all({digest(field.name), digest(name(type_of(accepted))),
                          literal != nullptr ? digest(to_text(*literal)) : 0});
  };
  // Stored checkpoints have this digest for a plain field.
  if (field.accepts.size() == 1 && !field.is_optional && !field.array)
    return of_accepted(field.accepts.front());
  return digest(digest_of_set(field.accepts, of_accepted),
                digest_of_flags({field.is_optional, field.array == Collection::Kind::set,
                                 field.array == Collection::Kind::list}));
}

Digest digest_of_mention(const Key& key, const Mention& mention) {
  return digest_of_all({digest(key.name), static_cast<Digest>(key.type),
                        static_cast<Digest>(mention.place), digest(mention.field)});
}

Digest digest_of_part(const EventPart& part) {
  return digest_of_all(
      {static_cast<Digest>(part.kind), digest(part.name), digest(name(part.type))});
}

/// Whether the expression has only what specs could say before there were keys and collections.
bool is_digested_as_text(const Expressions& expressions, ExprId id) {
  const Expr& node = expressions[id];
  if (node.op == Op::part)
    return expressions[id_at<PartId>(node.number)].kind <= EventPart::Kind::receiver;
  return node.op <= Op::any && llvm::all_of(node.operands, [&](ExprId operand) {
           return is_digested_as_text(expressions, operand);
         });
}

/// Covers which variables an expression reads. Its text does not say, since two `let`s may use one
/// name.
Digest digest_of_reads(const Expressions& expressions, ExprId id) {
  const Expr& expression = expressions[id];
  if (expression.op == Op::variable) return digest(expression.number, 0);
  return digest_of_list(expression.operands,
                        [&](ExprId operand) { return digest_of_reads(expressions, operand); });
}

}  // namespace

Digests::Digests(const Protocol& protocol) : protocol_(protocol) {
  for (const Message& message : protocol.messages) names_.add(digest(message.name));
  std::size_t count = 0;
  for (const CollectionId id : protocol.expressions.collections())
    places_.add(protocol.expressions[id].part ? 0 : ++count);
}

Digest Digests::of(const std::vector<MessageId>& set) const {
  return digest_of_set(set, [&](MessageId id) { return of(id); });
}

Digest Digests::of(const Message& message) const {
  const auto of_role = [&](RoleId id) { return digest(protocol_.roles[id].name); };
  const auto of_label = [](const LabelPattern& label) {
    return digest(digest(label.text), label.is_prefix ? 1 : 0);
  };
  const auto of_mention = [&](const Mention& mention) {
    return digest_of_mention(protocol_.keys[mention.key], mention);
  };
  const Digest plain = digest_of_all(
      {digest(message.name), digest_of_set(message.labels, of_label),
       digest_of_set(message.fields, digest_of_field), message.from ? of_role(*message.from) : 0,
       digest_of_set(message.to, of_role), message.performative ? digest(*message.performative) : 0,
       of(message.except), of(protocol_.expressions[message.action])});
  return message.mentions.empty() ? plain
                                  : digest(plain, digest_of_set(message.mentions, of_mention));
}

Digest Digests::of(const Condition& condition) const {
  if (condition.kind == Condition::Kind::seen) return of(condition.message);
  return digest(digest(condition.kind == Condition::Kind::all ? "and" : "or"),
                digest_of_set(condition.operands, [&](const Condition& each) { return of(each); }));
}

Digest Digests::of(const Constraint& constraint) const {
  return digest_of_all({of(constraint.subject), of(constraint.condition), of(constraint.since),
                        digest_of_flags({constraint.initially_unlocked})});
}

/// The operands of `and` and `or` count as a set. A choice or a fork of guards makes such a
/// condition in the order of its branches, and that order must not matter.
Digest Digests::of(ExprId id) const {
  const Expressions& expressions = protocol_.expressions;
  const Op op = expressions[id].op;
  if (op == Op::negation) return digest(digest("not"), of(expressions[id].operands.front()));
  if (op == Op::all || op == Op::any) {
    std::vector<Digest> operands;
    for (std::vector work{id}; !work.empty();) {
      const ExprId next = work.back();
      work.pop_back();
      if (expressions[next].op == op) {
        llvm::append_range(work, expressions[next].operands);
      } else {
        operands.push_back(of(next));
      }
    }
    return digest(digest(op == Op::all ? "and" : "or"),
                  digest_of_list(sorted_set(std::move(operands)), std::identity()));
  }
  if (is_digested_as_text(expressions, id))
    return digest(digest(to_text(protocol_, id)), digest_of_reads(expressions, id));
  std::vector<BinderId> binders;
  return of_structure(id, binders);
}

/// What the `number` of a node stands for. A binder counts by its depth, and not by its name.
Digest Digests::of_number(const Expr& node, const std::vector<BinderId>& binders) const {
  const Expressions& expressions = protocol_.expressions;
  if (node.op == Op::literal) return digest(to_text(node.literal));
  if (node.op == Op::variable) return node.number;
  if (node.op == Op::part) return digest_of_part(expressions[id_at<PartId>(node.number)]);
  if (node.op == Op::collection) return of(id_at<CollectionId>(node.number));
  if (node.op == Op::element)
    return static_cast<Digest>(llvm::find(binders, id_at<BinderId>(node.number)) - binders.begin());
  if (node.op != Op::lookup) return 0;
  return digest_of_list(expressions.table_of(node),
                        [](std::int64_t item) { return static_cast<Digest>(item); });
}

Digest Digests::of_structure(ExprId id, std::vector<BinderId>& binders) const {
  const Expr& node = protocol_.expressions[id];
  const bool binds = node.op == Op::exists || node.op == Op::count;
  const auto of_operand = [&](ExprId operand) { return of_structure(operand, binders); };
  if (binds) binders.push_back(id_at<BinderId>(node.number));
  const Digest operands = node.op == Op::all || node.op == Op::any
                              ? digest_of_set(node.operands, of_operand)
                              : digest_of_list(node.operands, of_operand);
  if (binds) binders.pop_back();
  return digest_of_all({static_cast<Digest>(node.op), digest(name(node.type)), node.column,
                        of_number(node, binders), operands});
}

Digest Digests::of_structure(llvm::ArrayRef<Update> updates, std::vector<BinderId>& binders) const {
  const auto of_value = [&](ExprId value) { return of_structure(value, binders); };
  Digest all = 0;
  for (; !updates.empty(); updates = updates.drop_front(1 + updates.front().body_size)) {
    const Update& update = updates.front();
    const bool binds = update.kind == Update::Kind::loop;
    if (binds) binders.push_back(update.binder);
    all = digest_of_all({all, static_cast<Digest>(update.kind), of_value(update.collection),
                         digest_of_list(update.values, of_value), of_value(update.condition),
                         of_structure(updates.slice(1, update.body_size), binders)});
    if (binds) binders.pop_back();
  }
  return all;
}

/// A collection of the conversation counts by its place among those, which is where it is saved.
Digest Digests::of(CollectionId id) const {
  const Expressions& expressions = protocol_.expressions;
  if (const std::optional<PartId> part = expressions[id].part) {
    return digest_of_all({digest_of_part(expressions[*part]),
                          static_cast<Digest>(expressions[id].kind),
                          digest(name(expressions[id].columns.front()))});
  }
  return places_[id];
}

Digest Digests::of(ActionId id) {
  const auto [known, is_new] = actions_.try_emplace(id);
  if (is_new) known->second = of(protocol_.expressions[id]);
  return known->second;
}

Digest Digests::of(const Action& action) const {
  const auto of_assignment = [&](Assignment each) {
    return digest(index(each.variable), of(each.value));
  };
  const Digest base = digest_of_all(
      {of(action.guard), of(action.where), digest_of_set(action.assignments, of_assignment)});
  std::vector<BinderId> binders;
  // Stored checkpoints have that digest for an action without updates.
  return action.updates.empty() ? base : digest(base, of_structure(action.updates, binders));
}

Digest Digests::of_messages() const {
  return digest(digest_of_set(protocol_.roles, [](const Role& role) { return digest(role.name); }),
                digest_of_set(protocol_.messages, [&](const Message& each) { return of(each); }));
}

Digest Digests::of_constraints() const {
  return digest_of_set(protocol_.constraints, [&](const Constraint& each) { return of(each); });
}

Digest Digests::of_timers() const {
  return digest_of_list(protocol_.timers, [&](const Timer& timer) {
    Digest whole = digest_of_all({static_cast<Digest>(timer.duration.count()), of(timer.starts),
                                  timer.timeout ? of(*timer.timeout) : 0, of(timer.answers)});
    if (timer.computed_duration) whole = digest(whole, of(*timer.computed_duration));
    if (timer.keys.empty()) return whole;
    // The rows of such a timer name the events that armed them by the numbers of their messages.
    return digest_of_all(
        {whole,
         digest_of_list(timer.keys, [&](KeyId key) { return digest(protocol_.keys[key].name); }),
         digest_of_list(protocol_.messages, [&](const Message& each) { return of(each); })});
  });
}

Digest Digests::of_variables() const {
  const auto of_variable = [&](const Variable& variable) {
    return digest_of_all({digest(variable.name), digest(name(variable.type)),
                          variable.initial ? of(*variable.initial) : 0});
  };
  return digest(
      digest_of_list(protocol_.variables, of_variable),
      digest_of_set(protocol_.assumptions, [&](const Claim& each) { return of(each.condition); }));
}

Digest Digests::of_collections() const {
  Digest all = 0;
  for (const CollectionId id : protocol_.expressions.collections()) {
    const Collection& each = protocol_.expressions[id];
    if (each.part) continue;
    all = digest_of_all(
        {all, each.is_declared() ? digest(each.name) : digest(each.capacity_name),
         static_cast<Digest>(each.kind),
         digest_of_list(each.columns, [](FieldType type) { return digest(name(type)); }),
         each.key_columns, each.sparse_columns, digest_of_flags({each.is_ordered})});
  }
  return all;
}

Signature signature_of(const bspl::Protocol& protocol) {
  const auto of_name = [&](bspl::ParameterId id) { return digest(protocol.parameters[id].name); };
  const auto of_parameter = [&](const bspl::Parameter& each) {
    return digest_of_all({digest(each.name), digest(each.field), digest(name(each.adornment)),
                          digest_of_flags({each.is_public, each.is_key, each.is_role, each.is_set,
                                           each.is_static_role}),
                          each.superrole ? of_name(*each.superrole) : 0,
                          digest_of_list(each.map, of_name)});
  };
  const auto of_use = [&](const bspl::Use& use) {
    return digest(of_name(use.parameter), digest(name(use.adornment)));
  };
  const auto of_schema = [&](const bspl::Schema& each) {
    return digest_of_all({digest(each.name), of_name(each.sender),
                          digest_of_set(each.receivers, of_name), digest_of_set(each.uses, of_use),
                          digest_of_set(each.key, of_name),
                          each.query ? digest(on_one_line(each.query->text)) : 0});
  };
  return {{"the spec's parameters", digest_of_set(protocol.parameters, of_parameter)},
          {"the spec's messages", digest_of_set(protocol.schemas, of_schema)}};
}

}  // namespace gtc::monitor
