#include "compiler/keys/constraints.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cassert>
#include <map>
#include <utility>

#include "compiler/keys/conditions.h"
#include "compiler/keys/key_rows.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// What the constraints add to every term of one message.
struct ConstraintEffects {
  std::vector<ExprId> tests;
  Assignments assignments;
  Updates updates;
};

/// The messages that change a bit, with the value that each gives it.
using BitWriters = std::map<MessageId, bool>;

/// Whether one constraint has seen one message. See Note [Memories by key].
class KeyedMemory {
 public:
  KeyedMemory(Protocol& protocol, const Constraint& constraint, const BitWriters& writers,
              const std::string& name)
      : protocol_(protocol), expressions_(protocol.expressions), constraint_(constraint) {
    std::vector<Keys> sets;
    for (const auto& [message, value] : writers) {
      if (!llvm::is_contained(sets, keys_of(message))) sets.push_back(keys_of(message));
    }
    std::ranges::stable_sort(sets, {}, [](const Keys& keys) { return keys.size(); });
    assert(sets.back() == constraint.keys && "the subject mentions all the keys");
    const Span span = constraint.condition.span;
    const auto is_unrelated = [](const Keys& a, const Keys& b) {
      return !std::ranges::includes(b, a);
    };
    if (std::ranges::adjacent_find(sets, is_unrelated) != sets.end())
      time_ = add_hidden_variable(protocol, "time of " + name, span, FieldType::integer);

    for (const Keys& keys : sets) {
      Level& level = levels_.emplace_back(Level{keys, time_ && keys != constraint.keys});
      const FieldType type = level.holds_times ? FieldType::integer : FieldType::boolean;
      if (keys.empty()) {
        level.holder = protocol.expression_of(add_hidden_variable(protocol, name, span, type));
      } else {
        level.holder = expressions_.collection(expressions_.add(collection_by_keys(
            protocol, name, span, keys,
            level.holds_times ? llvm::ArrayRef(type) : llvm::ArrayRef<FieldType>())));
      }
    }
  }

  /// The bit for the keys of an event of the subject.
  ExprId read() const { return value_of(levels_.size(), constraint_.subject); }

  void write(MessageId message, bool value, ConstraintEffects& effects) const {
    const Keys keys = keys_of(message);
    const auto own = std::ranges::find(levels_, keys, &Level::keys);
    for (const Level& level : std::ranges::subrange(own + 1, levels_.end())) {
      if (std::ranges::includes(level.keys, keys))
        remove_agreeing_rows(protocol_, expressions_.collection_id(level.holder), level.keys,
                             message, keys, effects.updates);
    }
    ExprId held{};
    if (own->holds_times) {
      const auto later = [&](std::int64_t step) {
        return expressions_.make(Op::add,
                                 {protocol_.expression_of(*time_), expressions_.literal(step)});
      };
      effects.assignments.push_back({*time_, later(2)});
      held = later(value == constraint_.initially_unlocked ? 2 : 3);
    } else {
      held = differ(expressions_.literal(value),
                    value_of(static_cast<std::size_t>(own - levels_.begin()), message));
    }
    store(*own, message, held, effects);
  }

 private:
  struct Level {
    Keys keys;
    bool holds_times;
    /// A variable if the level has no keys, and otherwise a collection.
    ExprId holder{};
  };

  Keys keys_of(MessageId message) const {
    Keys keys;
    llvm::copy_if(constraint_.keys, std::back_inserter(keys), [&](KeyId key) {
      return mention_of(protocol_.messages[message], key) != nullptr;
    });
    return keys;
  }

  ExprId differ(ExprId a, ExprId b) const {
    if (a == ExprId::no) return b;
    return a == ExprId::yes ? expressions_.negation(b) : expressions_.make(Op::unequal, {a, b});
  }

  ExprId held_by(const Level& level, MessageId message) const {
    if (level.keys.empty()) return level.holder;
    std::vector<ExprId> operands{level.holder};
    llvm::append_range(operands, mentioned_values(protocol_, message, level.keys));
    if (!level.holds_times) return expressions_.make(Op::contains, operands);
    return expressions_.column(Op::entry, static_cast<std::uint32_t>(operands.size() - 1),
                               operands);
  }

  /// What the first `count` levels make of the bit for the keys of an event of `message`.
  ExprId value_of(std::size_t count, MessageId message) const {
    ExprId value = expressions_.literal(constraint_.initially_unlocked);
    std::vector<ExprId> times;
    for (const Level& level : llvm::ArrayRef(levels_).take_front(count)) {
      if (level.holds_times) {
        times.push_back(held_by(level, message));
      } else {
        value = differ(value, held_by(level, message));
      }
    }
    if (times.empty()) return value;

    const ExprId one = expressions_.literal(std::int64_t{1});
    std::vector<ExprId> latest_is_odd;
    for (const ExprId time : times) {
      std::vector tests{
          expressions_.make(Op::equal, {expressions_.make(Op::mask, {time, one}), one})};
      for (const ExprId other : times)
        tests.push_back(expressions_.make(Op::at_least, {time, other}));
      latest_is_odd.push_back(expressions_.all(tests));
    }
    return differ(value, expressions_.any(latest_is_odd));
  }

  void store(const Level& level, MessageId message, ExprId held, ConstraintEffects& effects) const {
    if (level.keys.empty()) {
      effects.assignments.push_back({id_at<VariableId>(expressions_[level.holder].number), held});
      return;
    }
    std::vector<ExprId> row = mentioned_values(protocol_, message, level.keys);
    if (level.holds_times) {
      row.push_back(held);
      effects.updates.push_back({Update::Kind::add, level.holder, std::move(row)});
      return;
    }
    if (held != ExprId::no) effects.updates.push_back({Update::Kind::add, level.holder, row, held});
    if (held != ExprId::yes)
      effects.updates.push_back(
          {Update::Kind::remove, level.holder, row, expressions_.negation(held)});
  }

  Protocol& protocol_;
  Expressions& expressions_;
  const Constraint& constraint_;
  /// Those with fewer keys come first.
  std::vector<Level> levels_;
  /// The time of the latest write, without its lowest bit. Absent if the levels form a chain.
  std::optional<VariableId> time_;
};

ExprId condition_over(Expressions& expressions, const Constraint& constraint,
                      const Condition& condition, const std::vector<ExprId>& seen) {
  if (condition.kind == Condition::Kind::seen) {
    return seen[static_cast<std::size_t>(
        std::ranges::lower_bound(constraint.awaited, condition.message) -
        constraint.awaited.begin())];
  }
  std::vector<ExprId> operands;
  operands.reserve(condition.operands.size());
  for (const Condition& operand : condition.operands)
    operands.push_back(condition_over(expressions, constraint, operand, seen));
  return expressions.make(condition.kind == Condition::Kind::all ? Op::all : Op::any, operands);
}

LoweredConstraint lower_constraint(Protocol& protocol, ConstraintId id,
                                   const IdVector<MessageId, bool>& reached,
                                   IdVector<MessageId, ConstraintEffects>& effects) {
  const Constraint& constraint = protocol.constraints[id];
  LoweredConstraint lowered{id};
  for (const MessageId awaited : constraint.awaited) {
    BitWriters writers{{awaited, true}, {constraint.subject, false}};
    for (const MessageId message : constraint.since) writers[message] = false;
    std::erase_if(writers, [&](const auto& writer) { return !reached[writer.first]; });
    const KeyedMemory memory(protocol, constraint, writers,
                             concat(protocol.messages[constraint.subject].name, " after ",
                                    protocol.messages[awaited].name));
    lowered.seen.push_back(memory.read());
    for (const auto& [message, value] : writers) memory.write(message, value, effects[message]);
  }
  effects[constraint.subject].tests.push_back(
      condition_over(protocol.expressions, constraint, constraint.condition, lowered.seen));
  return lowered;
}

}  // namespace

void lower_constraints(Protocol& protocol, Lowering& lowering) {
  const IdVector<MessageId, bool> reached = reached_messages(protocol);
  IdVector<MessageId, ConstraintEffects> effects(protocol.messages.size());
  IdVector<ConstraintId, Constraint> unkeyed;
  for (const ConstraintId id : protocol.constraints.ids()) {
    const Constraint& constraint = protocol.constraints[id];
    if (constraint.keys.empty()) {
      unkeyed.add(constraint);
    } else if (reached[constraint.subject]) {
      lowering.constraints.push_back(lower_constraint(protocol, id, reached, effects));
    }
  }
  protocol.constraints = std::move(unkeyed);

  Expressions& expressions = protocol.expressions;
  for (Term& term : protocol.terms) {
    if (term.kind != Term::Kind::message) continue;
    const ConstraintEffects& more = effects[term.message];
    Action action = expressions[term.action];
    llvm::append_range(action.assignments, more.assignments);
    llvm::append_range(action.updates, more.updates);
    const ExprId are_met = expressions.all(more.tests);
    const ExprId condition =
        expressions.all({expressions.make(Op::is_unlocked, {are_met}),
                         beside_mark(expressions, are_met, expressions.condition(term.action))});
    replace_action(
        term,
        expressions.action(condition, std::move(action.assignments), std::move(action.updates)),
        lowering);
  }
}

}  // namespace gtc
