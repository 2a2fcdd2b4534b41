// Writes expressions as plain C++, for the functions of a generated header.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "backends/cpp/data/data_code.h"

namespace gtc::cpp {

/// The constant tables that the code of a header reads, by their numbers in the pool.
using LookupTables = std::map<std::uint32_t, const std::vector<std::int64_t>*>;

/// Writes the expressions of one function. Their code reads the `Values` named `v` and the
/// `Observed` named `event`, and notes overflows in the CheckedArithmetic named `checked`.
class ExpressionCode {
 public:
  /// Adds to `tables` those that it refers to.
  ExpressionCode(const DataCode& code, const CollectionPlan& plan, LookupTables& tables)
      : code_(code), expressions_(code.expressions()), plan_(plan), tables_(tables) {}

  std::string expression(ExprId id);
  /// The same, in parentheses if it could need them as an operand.
  std::string operand(ExprId id);
  /// A row or a key with these values.
  std::string cells(llvm::ArrayRef<ExprId> values);
  /// The rows of an Op::collection.
  std::string rows(ExprId collection) const;
  /// The number of the row that has this key. If the key is simple, that is a constant of the
  /// function, so that it is searched for only once.
  std::string row_with(ExprId collection, llvm::ArrayRef<ExprId> key);
  /// The definitions of such constants since the last call. They must come before the code that has
  /// been written since, and outside any block.
  std::string take_definitions();

  /// The gt::detail::Search of a quantifier or a loop.
  std::string search(BinderId binder, ExprId collection, ExprId condition);
  /// A lambda that takes a row of `collection`. `body()` may read it through `binder`.
  std::string lambda(BinderId binder, ExprId collection, llvm::function_ref<std::string()> body);
  std::string predicate(BinderId binder, ExprId collection, ExprId condition);

 private:
  /// A row that an enclosing lambda takes.
  struct Bound {
    BinderId binder;
    ExprId collection;
    bool is_read = false;
  };

  std::string leaf(ExprId id);
  std::string arithmetic(const Expr& whole);
  std::string query(const Expr& whole);
  std::string cell(ExprId collection, const std::string& row, const Expr& read) const;

  const DataCode& code_;
  const Expressions& expressions_;
  const CollectionPlan& plan_;
  LookupTables& tables_;
  std::vector<Bound> bound_;
  std::map<std::pair<ExprId, std::vector<ExprId>>, std::string> found_rows_;
  std::string definitions_;
};

}  // namespace gtc::cpp
