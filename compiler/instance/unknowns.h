// Collections of any size as unknowns. This over-approximates: whatever real collections can do,
// some values of the unknowns do too. So what the solver rules out here holds without a bound.
//
// Each read of a collection becomes a hidden part, and equal reads become the same one. A few facts
// tie them together. A row that a quantifier found is a row like one that `in` asks for, and every
// quantifier's condition is applied to every such row. That is enough to see that `x in c` rules
// out `size(c) == 0` and `all y in c { y != x }`.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "compiler/instance/slots.h"

namespace gtc {

/// The unknowns of one step. Its formulas are all about the same contents.
class Unknowns {
 public:
  /// Gives the int that stands for a collection's size.
  using SizeOf = std::function<ExprId(CollectionId)>;

  /// `binders` names the elements of nested quantifiers by their depth, so that those which are
  /// written alike are equal. It grows as needed. Use the same one for all steps.
  Unknowns(Expressions& expressions, SizeOf size_of, std::vector<BinderId>& binders)
      : expressions_(expressions), size_of_(std::move(size_of)), binders_(binders) {}

  /// The same value, over the unknowns. It also takes the operations that `lower_keys` makes.
  ExprId scalar(ExprId id);
  /// The new sizes after the updates. A size must be a variable if an update changes it.
  Assignments sizes_after(const Updates& updates);
  /// What holds of the unknowns that have been made so far.
  ExprId facts();

 private:
  struct Row : SymbolicRow {
    CollectionId collection;
    /// Whether the row was asked for by its key, and so is present if any row has that key.
    bool is_asked_for;
  };
  struct Quantifier {
    ExprId expression;
    ExprId count;
  };

  ExprId unknown(ExprId read, std::string_view what, FieldType type);
  ExprId compare(Op op, ExprId left, std::int64_t right);
  void add_fact(ExprId premise, ExprId conclusion);
  ExprId canonical(ExprId id, std::size_t depth);
  ExprId read(ExprId id);
  Row row_for(ExprId read, ExprId is_present, std::vector<ExprId> key);
  ExprId count_of(ExprId quantifier);
  ExprId holds_of(ExprId quantifier, const Row& row);
  ExprId size_after(const Update& update, ExprId size, bool is_first, std::size_t position);
  void relate(const Row& asked, const Row& other);

  Expressions& expressions_;
  SizeOf size_of_;
  std::vector<BinderId>& binders_;
  std::map<ExprId, ExprId> scalars_;
  std::map<ExprId, Row> rows_;
  std::vector<Quantifier> quantifiers_;
  std::vector<ExprId> facts_;
};

/// Whether an expression reads more of the conversation's collections than their sizes.
bool reads_contents(const Expressions& expressions, ExprId id);

}  // namespace gtc
