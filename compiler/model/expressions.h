// Conditions, values and assignments: the part of a protocol that is about data.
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
/// In the order of FieldType.
using Literal = std::variant<bool, std::int64_t, double, std::string>;

enum class VariableId : std::uint32_t {};
enum class PartId : std::uint32_t {};
/// Expressions that are written alike have one id.
enum class ExprId : std::uint32_t { no, yes };
/// Likewise. `none` always holds, and does nothing.
enum class ActionId : std::uint32_t { none };

/// What a condition can read of an event. A field has one for each type that messages give it.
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
  /// A variable before a step, in a formula that relates two states.
  earlier,
  part,
  add,
  subtract,
  multiply,
  /// These truncate ints, as C++ does. The divisor is a literal, and never 0.
  divide,
  remainder,
  to_float,
  is_whole,
  equal,
  unequal,
  less,
  at_least,
  greater,
  at_most,
  negation,
  all,
  any
};

constexpr bool is_comparison(Op op) { return op >= Op::equal && op <= Op::at_most; }

struct Expr {
  Op op;
  FieldType type;
  /// Of the variable or part.
  std::uint32_t number = 0;
  llvm::SmallVector<ExprId, 2> operands = {};
  Literal literal = {};

  bool reads_event = false;
  std::uint32_t depth = 1;
  /// Were it written out as a tree.
  std::uint32_t size = 1;
};

struct Assignment {
  VariableId variable;
  ExprId value;

  auto operator<=>(const Assignment&) const = default;
};
/// Made all at once. Sorted, with no variable twice.
using Assignments = std::vector<Assignment>;

/// A condition, and what is assigned if it holds.
struct Action {
  /// The conjuncts that read only variables, and then the others.
  ExprId guard = ExprId::yes;
  ExprId where = ExprId::yes;
  Assignments assignments = {};

  auto operator<=>(const Action&) const = default;
};

/// Makes expressions and actions, and works out what is constant in them. The operands must be of
/// the right types. References stay valid. Throws TooLarge if an expression grows too deep or too
/// long, which bounds every recursion over one.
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

  /// None for `true`.
  llvm::SmallVector<ExprId> conjuncts(ExprId condition) const;
  /// Adds the variables and parts in an expression, as expressions.
  void add_leaves(ExprId id, std::set<ExprId>& leaves) const;
  std::set<ExprId> leaves(ExprId id) const;
  bool has_leaf(ExprId id, llvm::function_ref<bool(const Expr&)> is_wanted) const;
  /// With `replacement(leaf)` for each of those.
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
  std::optional<ExprId> shortened(Op op, llvm::ArrayRef<ExprId> operands);

  std::deque<Expr> expressions_;
  WordTable shapes_{WordTable::any_width};
  std::map<Literal, std::uint32_t> literal_numbers_;
  std::deque<EventPart> parts_;
  std::map<EventPart, std::uint32_t> part_numbers_;
  std::deque<Action> actions_;
  std::map<Action, ActionId> action_ids_;
  llvm::DenseMap<std::uint64_t, ActionId> sequels_;
};

/// 0, false or "".
Literal zero_of(FieldType type);

}  // namespace gtc
