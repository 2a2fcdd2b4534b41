// Writes expressions as C.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "backends/c/source.h"

namespace gtc::c {

/// Writes the expressions of one function. Their code reads the monitor `m` and the observed
/// `event`, and notes overflows in the bool `overflowed`. C has no loops within expressions, so
/// each quantifier is a function of its own, which goes to `Source::functions`.
class ExpressionWriter {
 public:
  explicit ExpressionWriter(Source& source) : source_(source), expressions_(source.expressions) {}

  /// It is in parentheses if it could need them as an operand.
  std::string expression(ExprId id);
  /// The same without those. Compilers take `if ((a == b))` for a slip.
  std::string bare(ExprId condition) {
    const std::string text = expression(condition);
    return text.starts_with('(') ? text.substr(1, text.size() - 2) : text;
  }
  /// The cells of a row or a key of a collection of the conversation.
  std::string cells(ExprId collection, llvm::ArrayRef<ExprId> values);
  /// The row that has this key. If the key is simple, that is a constant of the function, so that
  /// it is searched for only once.
  std::string row_with(ExprId collection, llvm::ArrayRef<ExprId> key);
  /// The definitions of such constants since the last call. They must come before the code that has
  /// been written since, and outside any block.
  std::string take_definitions() { return std::exchange(definitions_, ""); }

  /// The place of a collection: the rows in `m`, or the items in `event`.
  std::string place_of(ExprId collection) const;

  /// Until `unbind`, the binder stands for the row whose number is in the variable that this names.
  std::string bind(BinderId binder, ExprId collection);
  void unbind() { bound_.pop_back(); }

 private:
  struct Bound {
    BinderId binder;
    ExprId collection;
  };

  bool is_of_event(ExprId collection) const { return expressions_[collection].reads_event; }
  std::string leaf(ExprId id);
  std::string arithmetic(const Expr& whole);
  std::string comparison(const Expr& whole);
  std::string lookup(const Expr& whole);
  std::string query(const Expr& whole);
  std::string quantifier(const Expr& whole);
  std::string same(ExprId first, ExprId second);
  /// Defines a function with this body, and returns a call of it.
  std::string call_of(FieldType type, const std::string& body);

  // The same operations on either kind of collection. Rows and cells are given as code.
  std::string size_of(ExprId collection) const;
  std::string row_after(ExprId collection, const std::string& row) const;
  std::string cell(ExprId collection, const std::string& row, std::size_t column) const;
  std::string checked_cell(ExprId collection, const std::string& row, std::size_t column) const;
  std::string cells_of(ExprId collection, const std::vector<std::string>& values) const;
  std::string find(ExprId collection, const std::vector<std::string>& key) const;

  Source& source_;
  const Expressions& expressions_;
  std::vector<Bound> bound_;
  std::map<std::pair<ExprId, std::vector<ExprId>>, std::string> found_rows_;
  std::string definitions_;
};

/// The condition that two values of a type are equal.
std::string are_equal(FieldType type, const std::string& first, const std::string& second);

}  // namespace gtc::c
