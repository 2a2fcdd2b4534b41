// Conditions, values and assignments, from trees to the model's expressions, with their types
// checked.
#pragma once

#include <optional>
#include <string>

#include "compiler/frontend/gt/roles.h"
#include "compiler/frontend/gt/variables.h"

namespace gtc::gt_frontend {

/// What gives nothing is unknown. See Note [Unknown values].
class FormulaReader {
 public:
  FormulaReader(Context& context, Numbers& numbers, Roles& roles, Variables& variables,
                Protocol& protocol)
      : context_(context),
        numbers_(numbers),
        roles_(roles),
        variables_(variables),
        protocol_(protocol),
        expressions_(protocol.expressions) {}

  std::optional<ExprId> condition(const tree::Formula& formula);
  /// For the variable of that name and type.
  std::optional<ExprId> value(const tree::Formula& formula, std::string_view name, FieldType type);
  /// The `where` and `do` of a message whose other parts are read.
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
  ExprId as(FieldType type, ExprId value);
  /// "the int `x + 1`"
  std::string describe(ExprId value) const;

  Context& context_;
  Numbers& numbers_;
  Roles& roles_;
  Variables& variables_;
  Protocol& protocol_;
  Expressions& expressions_;
  /// Whose event a formula may read, if any.
  const Message* message_ = nullptr;
};

}  // namespace gtc::gt_frontend
