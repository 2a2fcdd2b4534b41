// Works out when a formula has a value.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <utility>
#include <vector>

#include "compiler/model/expressions.h"

namespace gtc::gt_frontend {

// Note [Definedness]
//
// `m[k]`, `first(l)`, `last(l)` and an optional field may have no value, and the event is then
// refused. The model's operations are all total, so the front end adds a test to the condition:
// `m[k] > 0` becomes `k in m and m[k] > 0`.
//
// Reading such a form *requires* its test. `and`, `or` and quantifiers read each operand in a
// *region* of its own, take what the operand required, and require it in turn only of the cases in
// which the operand is evaluated. Users see these conditions in reports, so a test is left out if
// it is *known*: an earlier operand has made it, as in `k not in m or m[k] > 0`.

/// A value, and the condition under which it has one.
struct Partial {
  ExprId value;
  ExprId defined = ExprId::yes;
};

/// The negation of a condition, moved inside its `and` and `or`. An engine can then see that a
/// quantifier's condition fixes a column.
ExprId denial(Expressions& expressions, ExprId condition);

/// The tests that are required, and those that are known, at one point of a formula.
class Definedness {
 public:
  /// What is required or assumed during a region's life is forgotten at its end.
  class Region {
   public:
    explicit Region(Definedness& owner)
        : owner_(owner), required_(owner.required_.size()), known_(owner.known_.size()) {}
    Region(const Region&) = delete;
    Region& operator=(const Region&) = delete;
    ~Region() {
      owner_.required_.resize(required_);
      owner_.known_.resize(known_);
    }

    /// Removes and returns what has been required in this region. It stays known.
    ExprId take();

   private:
    Definedness& owner_;
    std::size_t required_;
    std::size_t known_;
  };

  explicit Definedness(Expressions& expressions) : expressions_(expressions) {}

  void require(ExprId test);
  void require_nonempty(ExprId list);
  /// Requires that `test` holds of every row that the binder visits.
  void require_of_all(BinderId binder, ExprId collection, ExprId test);
  /// Notes that what follows is evaluated only if `condition` has this value.
  void assume(ExprId condition, bool value);

  /// The value of the operands' Op::all or Op::any, which stops early. Requires what it needs.
  ExprId junction(Op op, llvm::ArrayRef<Partial> operands);
  /// The condition that the same junction has a value, and that the value is true.
  ExprId holding_junction(Op op, llvm::ArrayRef<Partial> operands);

 private:
  bool is_known(ExprId test);

  Expressions& expressions_;
  std::vector<ExprId> required_;
  /// Conditions, each with the value that it has.
  std::vector<std::pair<ExprId, bool>> known_;
};

}  // namespace gtc::gt_frontend
