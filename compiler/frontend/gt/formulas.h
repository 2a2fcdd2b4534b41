// Translates conditions, values and assignments from syntax trees to the model's expressions, and
// checks their types.
#pragma once

#include <optional>
#include <string>

#include "compiler/frontend/gt/reader.h"

namespace gtc::gt_frontend {

/// Reads formulas in the current frame. An empty result is unknown: see Note [Unknown values].
class FormulaReader : Reader {
 public:
  explicit FormulaReader(const Reader& base) : Reader(base) {}

  std::optional<ExprId> condition(const tree::Formula& formula);
  /// Reads a value to be assigned to a variable of this type. `name` is for error messages.
  std::optional<ExprId> value(const tree::Formula& formula, std::string_view name, FieldType type);
  /// Reads a message's `where` and `do`. Its fields, sender and receivers must be filled in
  /// already.
  ActionId action(const tree::Pattern& pattern, const Message& message);

 private:
  std::optional<ExprId> read(const tree::Formula& formula);
  std::optional<ExprId> named(const tree::Member& member);
  std::optional<ExprId> field(std::string_view name);
  std::optional<ExprId> participant(const tree::Name& name);
  std::optional<ExprId> constant(const tree::Name& name);
  std::optional<ExprId> role(const tree::Member& member);
  void report_unknown(const tree::Name& name);

  std::optional<ExprId> quantified(const tree::Formula::Quantified& written);
  std::optional<ExprId> prefixed(const tree::Formula::Chain& chain);
  std::optional<ExprId> chained(const tree::Formula::Chain& chain);
  std::optional<ExprId> apply(const tree::Name& operation, ExprId left, ExprId right, Span span);
  std::optional<ExprId> linear(Op op, ExprId left, ExprId right, Span span);
  std::optional<ExprId> fail(std::string message, Span span, std::string help);
  /// Converts an int to a float if `type` asks for that, and leaves any other value unchanged.
  ExprId as(FieldType type, ExprId value);
  /// "the int `x + 1`"
  std::string describe(ExprId value) const;

  Expressions& expressions_ = protocol_.expressions;
  /// The message whose fields, sender and receiver the formula may read, or null.
  const Message* message_ = nullptr;
};

}  // namespace gtc::gt_frontend
