// Conditions and assignments on concrete values, with the arithmetic of a generated monitor.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <vector>

#include "compiler/model/protocol.h"
#include "runtime/gt/lazy_data.hpp"

namespace gtc {

/// One for each variable, or for each part of an event. Their strings lie elsewhere.
using Values = llvm::SmallVector<gt::Value, 4>;
/// The same, with strings of their own.
using Literals = std::vector<Literal>;

gt::Value to_value(const Literal& literal);
Literal to_literal(const gt::Value& value, FieldType type);
Values to_values(const Literals& literals);
/// An int is also a float.
bool is_of_type(const gt::Value& value, FieldType type);

class Evaluator {
 public:
  Evaluator(const Expressions& expressions, llvm::ArrayRef<gt::Value> variables,
            llvm::ArrayRef<gt::Value> parts = {})
      : expressions_(expressions), variables_(variables), parts_(parts) {}

  /// These mean nothing once it has overflowed.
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
  gt::detail::Checked checked_;
};

/// Runs a protocol's actions on one event. See Note [Programs].
class Program {
 public:
  using Values = gtc::Values;

  /// `parts` are the event's. With none, there is no event.
  explicit Program(const Protocol& protocol, llvm::ArrayRef<gt::Value> parts = {})
      : protocol_(protocol), parts_(parts) {}

  Values read(gt::detail::WordReader words) const;
  void write(const Values& values, gt::detail::WordWriter words) const;
  bool has_strings() const;
  gt::detail::Acted act(std::uint32_t action, Values& values) const;

 private:
  const Protocol& protocol_;
  llvm::ArrayRef<gt::Value> parts_;
};

/// Gives each variable that is no input its first value. Returns false if one is out of range.
bool initialize(const Protocol& protocol, Values& values);

}  // namespace gtc
