// Evaluates conditions and effects on concrete values, with the same checked arithmetic as a
// generated monitor.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <concepts>
#include <forward_list>
#include <vector>

#include "compiler/model/protocol.h"
#include "runtime/gt/lazy_collections.hpp"

namespace gtc {

class CollectionPlan;
class CompiledActions;
using gt::detail::GrowingRows;

/// A value for each variable, or for each EventPart. Strings are borrowed.
using Values = llvm::SmallVector<gt::Value, 4>;
/// Like Values, but owning their strings.
using Literals = std::vector<Literal>;

/// The variables of a state, with its collections. It refers to that state, and must not outlive
/// it.
struct Valuation : Values {
  Valuation() = default;
  /// Its collections are empty.
  Valuation(const Values& variables) : Values(variables) {}

  gt::detail::CollectionAccess collections;
  /// If this is null, quantifiers visit every row.
  const CollectionPlan* plan = nullptr;
};

gt::Value to_value(const Literal& literal);
gt::Value to_value(const gt::detail::Cell& cell, FieldType type);
gt::detail::Cell to_cell(const gt::Value& value, FieldType type);
Literal to_literal(const gt::Value& value, FieldType type);
Values to_values(const Literals& literals);
/// Whether `value` can be read as `type`. An int can be read as a float.
bool is_of_type(const gt::Value& value, FieldType type);

/// What an Op::lookup gives. A saved state that was tampered with may ask for any position.
inline std::int64_t item_or_zero(llvm::ArrayRef<std::int64_t> table, std::int64_t position) {
  const auto at = static_cast<std::uint64_t>(position);
  return at < table.size() ? table[at] : 0;
}

/// Evaluates expressions, given the values of the variables and of the event's parts.
class Evaluator {
 public:
  /// The conversation's collections are empty.
  Evaluator(const Expressions& expressions, llvm::ArrayRef<gt::Value> variables,
            llvm::ArrayRef<gt::Value> parts = {})
      : expressions_(expressions), variables_(variables), parts_(parts) {}
  /// It is a template so that `{}` still means no variables.
  template <std::same_as<Valuation> State>
  Evaluator(const Expressions& expressions, const State& state,
            llvm::ArrayRef<gt::Value> parts = {})
      : expressions_(expressions),
        variables_(state),
        parts_(parts),
        collections_(state.collections),
        plan_(state.plan) {}

  /// The results of these three are meaningless once `overflowed()` is true.
  gt::Value value(ExprId id);
  gt::detail::Cell cell(ExprId id);
  bool holds(ExprId condition);
  bool overflowed() const { return checked_.overflowed(); }

  /// The rows of an Op::collection. Those of an event last as long as the evaluator.
  const GrowingRows& rows(ExprId collection);
  /// The rows that meet a quantifier's or a loop's condition, in the order of a loop.
  std::vector<GrowingRows::Row> select(BinderId binder, ExprId collection, ExprId condition);
  /// From now on, the binder stands for this row.
  void bind(BinderId binder, const GrowingRows& rows, GrowingRows::Row row);
  /// Evaluates the updates, and records the changes that they ask for.
  void record(llvm::ArrayRef<Update> updates, gt::detail::CollectionAccess& changed);

 private:
  using Cells = llvm::SmallVector<gt::detail::Cell, 8>;

  struct Binding {
    BinderId binder;
    GrowingRows::Cells row;
  };
  /// A collection of the event.
  struct Unpacked {
    CollectionId id;
    GrowingRows rows;
  };

  std::int64_t integer(ExprId id);
  double floating(ExprId id);
  std::string_view string(ExprId id);
  bool compare(const Expr& comparison);
  ExprId chosen(const Expr& choice) { return choice.operands[holds(choice.operands[0]) ? 1 : 2]; }
  const gt::Value& leaf(const Expr& leaf) const {
    return (leaf.reads_event ? parts_ : variables_)[leaf.number];
  }

  Cells cells(llvm::ArrayRef<ExprId> values);
  /// An Op::element, Op::entry, Op::first or Op::last.
  gt::detail::Cell read_column(const Expr& read);
  /// The row that an Op::contains or an Op::entry asks for.
  GrowingRows::Row find(const Expr& search);
  /// Calls `visit(index, values)` if the rows that may meet the condition are those that an index
  /// gives for the values, `visit()` if any row may, and nothing if none can.
  template <class Visit>
  void search(BinderId binder, ExprId collection, ExprId condition, Visit visit);
  bool holds_for(BinderId binder, const GrowingRows& rows, GrowingRows::Row row, ExprId condition);
  /// Calls `stops` with the value of the condition for each row that may meet it, until it is true.
  bool any_row(const Expr& quantifier, llvm::function_ref<bool(bool)> stops);
  bool exists(const Expr& quantifier);
  std::int64_t count(const Expr& quantifier);
  void record_one(const Update& update, gt::detail::CollectionAccess& changed);

  const Expressions& expressions_;
  llvm::ArrayRef<gt::Value> variables_;
  llvm::ArrayRef<gt::Value> parts_;
  gt::detail::CollectionAccess collections_;
  const CollectionPlan* plan_ = nullptr;
  gt::detail::CheckedArithmetic checked_;
  /// The innermost is last.
  llvm::SmallVector<Binding, 2> bindings_;
  std::forward_list<Unpacked> unpacked_;
};

/// The interpreter with which the lazy engine runs a protocol's actions on one event.
/// Note [Programs] describes the interface.
class Program {
 public:
  using Values = Valuation;

  /// `parts` has a value for each EventPart. If it is empty there is no event, and an action that
  /// reads the event answers `needs_event`. A step of a protocol with collections needs the `plan`,
  /// and so do the `compiled` actions, which are faster.
  explicit Program(const Protocol& protocol, llvm::ArrayRef<gt::Value> parts = {},
                   const CollectionPlan* plan = nullptr, const CompiledActions* compiled = nullptr)
      : protocol_(protocol), parts_(parts), plan_(plan), compiled_(compiled) {}

  Valuation read(gt::detail::WordReader words) const;
  void write(const gtc::Values& values, gt::detail::WordWriter words) const;
  bool has_strings() const;
  gt::detail::ActionResult act(std::uint32_t action, Valuation& values) const;
  /// For a protocol without collections.
  gt::detail::ActionResult act(std::uint32_t action, gtc::Values& values) const;

  const gt::detail::RowShape* shapes() const;
  std::uint32_t relaxed(std::uint32_t action, bool tests_locks) const;

 private:
  gt::detail::ActionResult run(ActionId id, Evaluator evaluator, gtc::Values& values,
                               gt::detail::CollectionAccess& changed) const;

  const Protocol& protocol_;
  llvm::ArrayRef<gt::Value> parts_;
  const CollectionPlan* plan_;
  const CompiledActions* compiled_;
};

/// Sets each variable that is not an input to its initial value. `values` must already hold the
/// inputs. Returns false if a value overflows.
bool initialize(const Protocol& protocol, Values& values);

}  // namespace gtc
