// Checks the types of operands, and applies the arithmetic and the comparisons to them.
#pragma once

#include <optional>
#include <string>

#include "compiler/frontend/gt/context.h"
#include "compiler/frontend/gt/data/operand.h"

namespace gtc::gt_frontend {

/// Each function reports a type error at the span that it is given, and then returns nothing.
class Operators {
 public:
  Operators(Context& context, Protocol& protocol) : context_(context), protocol_(protocol) {}

  std::optional<ExprId> binary(const tree::Name& operation, const Operand& left,
                               const Operand& right, Span span);
  std::optional<ExprId> minus(const Operand& operand, Span span);

  /// The operand as a value of these types, with ints made floats where that is asked for. `place`
  /// says what has those types: "an element of c".
  std::optional<Columns> row(const Operand& operand, llvm::ArrayRef<FieldType> types,
                             std::string_view place, Span span);
  /// The Op::collection that the operand is. `user` says what needs one: "`size`".
  std::optional<ExprId> collection(const Operand& operand, std::string_view user, Span span);
  std::optional<ExprId> list(const Operand& operand, std::string_view user, Span span);

  /// "the int `x + 1`", "the set `c`"
  std::string describe(const Operand& operand) const;
  /// Reports an error about `culprit`. If that is a key without a type, the remedy is to give it
  /// one instead of `help`.
  std::nullopt_t fail(std::string message, const Operand& culprit, Span span, std::string help);
  std::nullopt_t fail(std::string message, Span span, std::string help);

 private:
  std::optional<ExprId> equation(const Operand& left, const Operand& right);
  std::optional<ExprId> key_equation(const Operand& key, const Operand& other);
  std::optional<ExprId> collection_equation(ExprId left, const Operand& right);
  std::optional<ExprId> mask(ExprId left, ExprId right, Span span);
  std::optional<ExprId> linear(Op op, ExprId left, ExprId right, Span span);
  /// Converts an int to a float if `type` asks for that, and leaves any other value unchanged.
  ExprId as(FieldType type, ExprId value);
  /// Gives two numbers the same type. Returns whether the types are then equal.
  bool unify(ExprId& left, ExprId& right);

  Context& context_;
  Protocol& protocol_;
  Expressions& expressions_ = protocol_.expressions;
};

}  // namespace gtc::gt_frontend
