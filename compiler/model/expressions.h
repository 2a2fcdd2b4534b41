// Conditions, values and effects: the part of a protocol that is about data. Expressions are
// interned in a pool, and referred to by id.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "compiler/support/id.h"
#include "compiler/support/source.h"
#include "compiler/support/word_table.h"

namespace gtc {

enum class FieldType : std::uint8_t { boolean, integer, floating, string };
/// A constant. The alternatives are in the order of FieldType.
using Literal = std::variant<bool, std::int64_t, double, std::string>;

constexpr bool is_numeric(FieldType type) {
  return type == FieldType::integer || type == FieldType::floating;
}
inline FieldType type_of_literal(const Literal& value) {
  return static_cast<FieldType>(value.index());
}

enum class VariableId : std::uint32_t {};
enum class PartId : std::uint32_t {};
enum class CollectionId : std::uint32_t {};
/// Names the element that one quantifier or one `for` is visiting.
enum class BinderId : std::uint32_t {};
/// Structurally equal expressions have the same id. `no` and `yes` are `false` and `true`.
enum class ExprId : std::uint32_t { no, yes };
/// Equal actions have the same id. `none` always holds, and assigns nothing.
enum class ActionId : std::uint32_t { none };

/// A part of an event that an expression can read. A field that messages declare with several types
/// has a part for each type. If the event lacks a part, or has it in another type, it reads as
/// zero.
struct EventPart {
  enum class Kind : std::uint8_t {
    field,
    sender,
    receiver,
    /// Whether the event has the field, and whether the field is an int. Both are bools.
    has_field,
    has_integer,
    /// The items of a field that is an array, and the event's receivers. Each is a string in which
    /// the items are packed, and expressions read it only through a Collection.
    items,
    receivers,
    /// The number of the event's symbol, as an int.
    symbol,
    /// What an Op::now, ticks, position or duration reads. The engine gives it, not the event.
    clock
  };
  Kind kind;
  std::string name;
  FieldType type;

  auto operator<=>(const EventPart&) const = default;
};

/// A set, a map or a list. Its elements are *rows* of scalars, so a tuple is several columns.
struct Collection {
  enum class Kind : std::uint8_t { set, map, list };

  std::string name;
  Span span;
  Kind kind;
  std::vector<FieldType> columns;
  /// How many of the first columns a row is searched by: those of a map's key, and otherwise all.
  std::uint32_t key_columns;
  /// For a collection that an event carries, the part that holds its items. Any other collection
  /// belongs to the conversation, and starts empty.
  std::optional<PartId> part = {};
  std::string description = {};

  // The rest is only for maps that stand for branches and timers. See Note [Keys as collections].

  /// If this is not 0, a row is absent whenever that many of its first value columns are all zero.
  /// Adding such a row removes its key.
  std::uint32_t sparse_columns = 0;
  /// Whether Op::first gives the row with the least first value column, which is an int. Of equal
  /// ones it gives that with the least key.
  bool is_ordered = false;
  /// If the collection was made for an `each`, the name by which `--capacity` sizes it.
  std::string capacity_name = {};

  bool is_declared() const { return !part && capacity_name.empty(); }
};

/// Every operation is total: one that reads a row which is not there gives zero. Where the language
/// refuses the event instead, the front end adds a test to the condition. Checkpoints store these
/// numbers, so new ones go at the end.
enum class Op : std::uint8_t {
  literal,
  variable,
  /// The value of a variable before a step, in a formula that relates two states.
  earlier,
  /// The value of an EventPart.
  part,
  add,
  subtract,
  multiply,
  /// Division and remainder truncate ints, as C++ does. The divisor is a literal, and never 0.
  divide,
  remainder,
  to_float,
  /// Whether a float that is read from the event is a whole number, and so is also an int.
  is_whole,
  /// The comparisons come in pairs, each beside its negation.
  equal,
  unequal,
  less,
  at_least,
  greater,
  at_most,
  negation,
  /// Conjunction and disjunction, of two or more operands.
  all,
  any,
  /// The second operand if the first holds, and otherwise the third. Only one is evaluated.
  choose,
  /// The bitwise and of an int and a literal, in two's complement.
  mask,
  /// Whether a string starts with a literal.
  starts_with,
  /// The time of the event, as a float in seconds. Like the three clocks below, it is read as an
  /// event part is, and its `number` is a PartId.
  now,

  /// A leaf that names a collection. It has no value, and is only an operand of those below.
  collection,
  /// A leaf that reads one column of the row that a binder stands for.
  element,
  size,
  /// Whether a row has the other operands as its key columns.
  contains,
  /// One column of the map's row that has the other operands as its key.
  entry,
  /// One column of a list's first or last row.
  first,
  last,
  /// Whether two collections of one type are equal.
  same,
  /// Whether some row meets the second operand, and how many do. `number` is their binder.
  exists,
  count,

  // The rest is made only by the lowering of keys. See Note [Keys as collections].

  /// The int at the operand's position in the constant table `number`.
  lookup,
  /// When the timer that is being armed is due, as an int. See Note [Dynamic timers].
  ticks,
  /// The place of the event in its log, as an int. It is 0 where there is no log.
  position,
  /// The duration of the timer that is being armed, in the unit of `ticks`.
  duration,
  /// The value of its first operand, which tests that a branch has the step next. An event that
  /// fails it is `unexpected`. The second operand tells, without an event, whether any could pass.
  is_next,
  /// The value of its operand, which tests a branch's constraints. An event that fails is `locked`.
  is_unlocked
};

constexpr bool is_comparison(Op op) { return op >= Op::equal && op <= Op::at_most; }

/// A node of an expression. A *leaf* is a node without operands that is not a literal.
struct Expr {
  Op op;
  FieldType type;
  /// The id of the variable, event part, collection or binder, or the number of the literal or the
  /// table in its pool.
  std::uint32_t number = 0;
  llvm::SmallVector<ExprId, 2> operands = {};
  Literal literal = {};
  /// The column that `element`, `entry`, `first` or `last` reads.
  std::uint32_t column = 0;

  bool reads_event = false;
  std::uint32_t depth = 1;
  /// The number of nodes that the expression would have as a tree, with nothing shared.
  std::uint32_t size = 1;
};

struct Assignment {
  VariableId variable;
  ExprId value;

  auto operator<=>(const Assignment&) const = default;
};
/// Simultaneous assignments: each value is computed from the old variables. They are sorted, and no
/// variable occurs twice.
using Assignments = std::vector<Assignment>;

/// A change to a collection, or a loop of such changes. It is made only if its condition holds.
struct Update {
  enum class Kind : std::uint8_t {
    /// Adds the row `values`: to a set, at the end of a list, or to a map in place of its key's.
    add,
    /// Removes the first row that has `values` as its key columns, if there is one.
    remove,
    clear,
    /// The action's condition makes sure that the list is not empty.
    pop_first,
    pop_last,
    /// Makes the `body_size` updates that follow for each row that meets the condition. It visits a
    /// list in its order, and a set or a map in ascending order.
    loop
  };

  Kind kind;
  /// An Op::collection: the one that is changed, or that the loop visits.
  ExprId collection;
  std::vector<ExprId> values = {};
  ExprId condition = ExprId::yes;
  BinderId binder{};
  std::uint32_t body_size = 0;

  auto operator<=>(const Update&) const = default;
};
/// Updates are made in order, but all that they read is read before any effect of their action.
using Updates = std::vector<Update>;

/// A condition, and the effects that follow if it holds.
struct Action {
  /// The condition is `guard and where`. `guard` has the conjuncts that read only variables, and
  /// `where` has those that read the event.
  ExprId guard = ExprId::yes;
  ExprId where = ExprId::yes;
  Assignments assignments = {};
  /// Only a message has these, so they are always the last thing that a step does.
  Updates updates = {};

  auto operator<=>(const Action&) const = default;
};

/// The pool that interns expressions and actions, and folds constants as it makes them.
///
/// Operands must already be of the right types. References into the pool stay valid as it grows. It
/// throws TooLarge if an expression grows too deep or too long, so code may recurse over one.
class Expressions {
 public:
  Expressions();

  const Expr& operator[](ExprId id) const { return expressions_[index(id)]; }
  const Action& operator[](ActionId id) const { return actions_[index(id)]; }
  const EventPart& operator[](PartId id) const { return parts_[index(id)]; }
  const Collection& operator[](CollectionId id) const { return collections_[index(id)]; }
  IdRange<ExprId> expressions() const { return IdRange<ExprId>(expressions_.size()); }
  IdRange<ActionId> actions() const { return IdRange<ActionId>(actions_.size()); }
  IdRange<CollectionId> collections() const { return IdRange<CollectionId>(collections_.size()); }
  std::size_t collection_count() const { return collections_.size(); }
  /// The collection that an Op::collection names.
  CollectionId collection_id(ExprId leaf) const {
    return id_at<CollectionId>((*this)[leaf].number);
  }
  const Collection& collection_of(ExprId leaf) const { return (*this)[collection_id(leaf)]; }
  const std::vector<std::int64_t>& table_of(const Expr& lookup) const {
    return tables_[lookup.number];
  }
  IdRange<PartId> parts() const { return IdRange<PartId>(parts_.size()); }
  std::size_t part_count() const { return parts_.size(); }

  ExprId literal(const Literal& value);
  ExprId variable(VariableId id, FieldType type);
  ExprId part(const EventPart& part);
  /// For any operation that has no function of its own below.
  ExprId make(Op op, llvm::ArrayRef<ExprId> operands);
  /// The operation of `model`, on other operands.
  ExprId remake(const Expr& model, llvm::ArrayRef<ExprId> operands);
  ExprId all(llvm::ArrayRef<ExprId> operands) { return join(Op::all, operands); }
  ExprId any(llvm::ArrayRef<ExprId> operands) { return join(Op::any, operands); }
  ExprId negation(ExprId condition);
  /// The Op::earlier of an Op::variable.
  ExprId earlier(ExprId variable);

  /// An Op::now, Op::ticks, Op::position or Op::duration.
  ExprId clock(Op op);
  /// The part that `clock(op)` reads, or nothing if no expression has that clock.
  std::optional<PartId> clock_part(Op op) const;
  ExprId lookup(const std::vector<std::int64_t>& table, ExprId position);

  CollectionId add(Collection collection);
  BinderId add_binder() { return id_at<BinderId>(binder_count_++); }
  ExprId collection(CollectionId id);
  ExprId element(BinderId binder, std::uint32_t column, FieldType type);
  /// An Op::entry, Op::first or Op::last. The first operand is the collection.
  ExprId column(Op op, std::uint32_t column, llvm::ArrayRef<ExprId> operands);
  /// An Op::exists or Op::count.
  ExprId quantified(Op op, BinderId binder, ExprId collection, ExprId condition);

  /// The operands of a conjunction, or else the condition itself. `true` has no conjuncts.
  llvm::SmallVector<ExprId> conjuncts(ExprId condition) const;
  /// Adds to `leaves` those that the expression reads. A collection of the event adds its part too.
  void add_leaves(ExprId id, std::set<ExprId>& leaves) const;
  std::set<ExprId> leaves(ExprId id) const;
  bool has_leaf(ExprId id, llvm::function_ref<bool(const Expr&)> is_wanted) const;
  /// The expression with each leaf replaced by `replacement(leaf)`.
  ExprId substitute(ExprId id, llvm::function_ref<ExprId(ExprId)> replacement);
  /// What an expression will be after the assignments, in terms of the values before them.
  ExprId after(const Assignments& assignments, ExprId id);

  Updates substitute(Updates updates, llvm::function_ref<ExprId(ExprId)> replacement);

  ActionId action(ExprId condition, Assignments assignments = {}, Updates updates = {});
  /// One action that does the first, which must have no updates, and then the second.
  ActionId then(ActionId first, ActionId second);
  ExprId condition(ActionId id) { return all({(*this)[id].guard, (*this)[id].where}); }
  std::set<ExprId> leaves(ActionId id) const;

 private:
  ExprId intern(Expr expression);
  ExprId join(Op op, llvm::ArrayRef<ExprId> operands);
  std::optional<ExprId> simplified(Op op, llvm::ArrayRef<ExprId> operands);

  std::deque<Expr> expressions_;
  WordTable shapes_{WordTable::any_width};
  std::map<Literal, std::uint32_t> literal_numbers_;
  std::deque<EventPart> parts_;
  std::map<EventPart, std::uint32_t> part_numbers_;
  std::deque<Collection> collections_;
  /// For each collection of an event, the expression of its part.
  std::map<CollectionId, ExprId> collection_parts_;
  std::uint32_t binder_count_ = 0;
  std::deque<std::vector<std::int64_t>> tables_;
  std::map<std::vector<std::int64_t>, std::uint32_t> table_numbers_;
  std::deque<Action> actions_;
  std::map<Action, ActionId> action_ids_;
  llvm::DenseMap<std::uint64_t, ActionId> compositions_;
};

/// 0, false or "".
Literal zero_of(FieldType type);

}  // namespace gtc
