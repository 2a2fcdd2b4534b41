// Conditions, values and assignments: the part of a protocol that is about data. Expressions are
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
#include "compiler/support/word_table.h"

namespace gtc {

enum class FieldType : std::uint8_t { boolean, integer, floating, string };
/// A constant. The alternatives are in the order of FieldType.
using Literal = std::variant<bool, std::int64_t, double, std::string>;

enum class VariableId : std::uint32_t {};
enum class PartId : std::uint32_t {};
/// Structurally equal expressions have the same id. `no` and `yes` are `false` and `true`.
enum class ExprId : std::uint32_t { no, yes };
/// Equal actions have the same id. `none` always holds, and assigns nothing.
enum class ActionId : std::uint32_t { none };

/// A part of an event that an expression can read. A field that messages declare with several types
/// has a part for each type.
struct EventPart {
  enum class Kind : std::uint8_t { field, sender, receiver };
  Kind kind;
  std::string name;
  FieldType type;

  auto operator<=>(const EventPart&) const = default;
};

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
  any
};

constexpr bool is_comparison(Op op) { return op >= Op::equal && op <= Op::at_most; }

/// A node of an expression. A *leaf* is a node that reads a variable or an event part.
struct Expr {
  Op op;
  FieldType type;
  /// The id of the variable or event part, or the number of the literal in its pool.
  std::uint32_t number = 0;
  llvm::SmallVector<ExprId, 2> operands = {};
  Literal literal = {};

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

/// A condition, and what is assigned if it holds.
struct Action {
  /// The condition is `guard and where`. `guard` has the conjuncts that read only variables, and
  /// `where` has those that read the event.
  ExprId guard = ExprId::yes;
  ExprId where = ExprId::yes;
  Assignments assignments = {};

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
  IdRange<PartId> parts() const { return IdRange<PartId>(parts_.size()); }
  std::size_t part_count() const { return parts_.size(); }

  ExprId literal(const Literal& value);
  ExprId variable(VariableId id, FieldType type);
  ExprId part(const EventPart& part);
  ExprId make(Op op, llvm::ArrayRef<ExprId> operands);
  ExprId all(llvm::ArrayRef<ExprId> operands) { return join(Op::all, operands); }
  ExprId any(llvm::ArrayRef<ExprId> operands) { return join(Op::any, operands); }
  ExprId negation(ExprId condition);
  /// The Op::earlier of an Op::variable.
  ExprId earlier(ExprId variable);

  /// The operands of a conjunction, or else the condition itself. `true` has no conjuncts.
  llvm::SmallVector<ExprId> conjuncts(ExprId condition) const;
  /// Adds to `leaves` the variables and event parts that the expression reads.
  void add_leaves(ExprId id, std::set<ExprId>& leaves) const;
  std::set<ExprId> leaves(ExprId id) const;
  bool has_leaf(ExprId id, llvm::function_ref<bool(const Expr&)> is_wanted) const;
  /// The expression with each leaf replaced by `replacement(leaf)`.
  ExprId substitute(ExprId id, llvm::function_ref<ExprId(ExprId)> replacement);
  /// What an expression will be after the assignments, in terms of the values before them.
  ExprId after(const Assignments& assignments, ExprId id);

  ActionId action(ExprId condition, Assignments assignments = {});
  /// One action that does the first and then the second.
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
  std::deque<Action> actions_;
  std::map<Action, ActionId> action_ids_;
  llvm::DenseMap<std::uint64_t, ActionId> compositions_;
};

/// 0, false or "".
Literal zero_of(FieldType type);

}  // namespace gtc
