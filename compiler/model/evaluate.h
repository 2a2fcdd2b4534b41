// Evaluates conditions and assignments on concrete values, with the same checked arithmetic as a
// generated monitor.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <vector>

#include "compiler/model/protocol.h"
#include "runtime/gt/lazy_data.hpp"

namespace gtc {

/// A value for each variable, or for each EventPart. Strings are borrowed.
using Values = llvm::SmallVector<gt::Value, 4>;
/// Like Values, but owning their strings.
using Literals = std::vector<Literal>;

gt::Value to_value(const Literal& literal);
Literal to_literal(const gt::Value& value, FieldType type);
Values to_values(const Literals& literals);
/// Whether `value` can be read as `type`. An int can be read as a float.
bool is_of_type(const gt::Value& value, FieldType type);

/// Evaluates expressions, given the values of the variables and of the event's parts.
class Evaluator {
 public:
  Evaluator(const Expressions& expressions, llvm::ArrayRef<gt::Value> variables,
            llvm::ArrayRef<gt::Value> parts = {})
      : expressions_(expressions), variables_(variables), parts_(parts) {}

  /// The results of `value` and `holds` are meaningless once `overflowed()` is true.
  gt::Value value(ExprId id);
  bool holds(ExprId condition);
  bool overflowed() const { return checked_.overflowed(); }

 private:
  std::int64_t integer(ExprId id);
  double floating(ExprId id);
  bool compare(const Expr& comparison);
  const gt::Value& leaf(const Expr& leaf) const {
    return (leaf.op == Op::part ? parts_ : variables_)[leaf.number];
  }

  const Expressions& expressions_;
  llvm::ArrayRef<gt::Value> variables_;
  llvm::ArrayRef<gt::Value> parts_;
  gt::detail::CheckedArithmetic checked_;
};

/// The interpreter with which the lazy engine runs a protocol's actions on one event.
/// Note [Programs] describes the interface.
class Program {
 public:
  using Values = gtc::Values;

  /// `parts` has a value for each EventPart. If it is empty there is no event, and an action that
  /// reads the event answers `needs_event`.
  explicit Program(const Protocol& protocol, llvm::ArrayRef<gt::Value> parts = {})
      : protocol_(protocol), parts_(parts) {}

  Values read(gt::detail::WordReader words) const;
  void write(const Values& values, gt::detail::WordWriter words) const;
  bool has_strings() const;
  gt::detail::ActionResult act(std::uint32_t action, Values& values) const;

 private:
  const Protocol& protocol_;
  llvm::ArrayRef<gt::Value> parts_;
};

/// Sets each variable that is not an input to its initial value. `values` must already hold the
/// inputs. Returns false if a value overflows.
bool initialize(const Protocol& protocol, Values& values);

}  // namespace gtc
