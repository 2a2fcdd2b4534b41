#include "compiler/solver/ranges.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/support/sorted_set.h"

namespace gtc {
namespace {

bool is_leaf(const Expr& expression) {
  return expression.operands.empty() && expression.op != Op::literal;
}

/// A condition that reads one leaf, and only to compare it with literals.
struct LeafTest {
  /// Adds a part of the condition, and returns false if that is of another form.
  bool add(const Expressions& expressions, ExprId id) {
    const Expr& part = expressions[id];
    if (part.op == Op::all || part.op == Op::any || part.op == Op::negation)
      return llvm::all_of(part.operands, [&](ExprId each) { return add(expressions, each); });
    if (is_leaf(part)) {
      literals.insert(literals.end(), {false, true});
      return reads(id);
    }
    if (!is_comparison(part.op)) return false;
    const std::size_t side = is_leaf(expressions[part.operands[0]]) ? 0 : 1;
    const Expr& other = expressions[part.operands[1 - side]];
    if (!is_leaf(expressions[part.operands[side]]) || other.op != Op::literal ||
        other.type == FieldType::boolean || (!is_numeric(other.type) && part.op > Op::unequal))
      return false;
    literals.push_back(other.literal);
    return reads(part.operands[side]);
  }

  bool reads(ExprId id) { return std::exchange(leaf, id).value_or(id) == id; }

  std::optional<ExprId> leaf;
  std::vector<Literal> literals;
};

/// The values of one leaf, cut at some literals into ranges that no comparison with those tells
/// apart. Range 2i + 1 is the literal number i, and the even ranges lie around the literals.
class Ranges {
 public:
  Ranges(const Expressions& expressions, std::vector<Literal> literals)
      : expressions_(expressions), literals_(sorted_set(std::move(literals))) {}

  /// The ranges that have a value. There is none between 1 and 2 if they are ints.
  llvm::BitVector inhabited() const {
    llvm::BitVector ranges(count(), true);
    for (unsigned i = 0; i < literals_.size(); ++i) {
      const auto* integer = std::get_if<std::int64_t>(&literals_[i]);
      if (integer != nullptr && i > 0 && literals_[i - 1] == Literal(*integer - 1))
        ranges.reset(2 * i);
      if (type_of_literal(literals_[i]) == FieldType::boolean)
        ranges.reset(2 * i).reset((2 * i) + 2);
    }
    return ranges;
  }

  /// The ranges in which a LeafTest holds.
  llvm::BitVector where(ExprId id) const {
    const Expr& part = expressions_[id];
    if (is_leaf(part)) return llvm::BitVector(count()).set(range_of(true));
    if (is_comparison(part.op)) return compare(part);
    llvm::BitVector ranges = where(part.operands.front());
    for (const ExprId each : llvm::drop_begin(part.operands))
      part.op == Op::all ? ranges &= where(each) : ranges |= where(each);
    return part.op == Op::negation ? ranges.flip() : ranges;
  }

 private:
  unsigned count() const { return static_cast<unsigned>((2 * literals_.size()) + 1); }
  unsigned range_of(const Literal& literal) const {
    return (2 * static_cast<unsigned>(llvm::lower_bound(literals_, literal) - literals_.begin())) +
           1;
  }

  llvm::BitVector compare(const Expr& comparison) const {
    const Op op = comparison.op;
    bool holds_below = op == Op::unequal || op == Op::less || op == Op::at_most;
    bool holds_above = op == Op::unequal || op == Op::greater || op == Op::at_least;
    const bool is_leaf_first = is_leaf(expressions_[comparison.operands[0]]);
    if (!is_leaf_first) std::swap(holds_below, holds_above);
    const unsigned at = range_of(expressions_[comparison.operands[is_leaf_first ? 1 : 0]].literal);
    llvm::BitVector ranges(count());
    if (holds_below) ranges.set(0, at);
    if (op == Op::equal || op == Op::at_least || op == Op::at_most) ranges.set(at);
    if (holds_above) ranges.set(at + 1, count());
    return ranges;
  }

  const Expressions& expressions_;
  std::vector<Literal> literals_;
};

}  // namespace

Answer is_satisfiable_by_ranges(const Expressions& expressions, ExprId formula) {
  struct Tests {
    llvm::SmallVector<ExprId> conjuncts;
    std::vector<Literal> literals;
  };
  std::map<ExprId, Tests> tests_of_leaves;
  Answer answer = Answer::yes;
  for (const ExprId conjunct : expressions.conjuncts(formula)) {
    if (LeafTest test; test.add(expressions, conjunct)) {
      Tests& tests = tests_of_leaves[*test.leaf];
      tests.conjuncts.push_back(conjunct);
      llvm::append_range(tests.literals, test.literals);
    } else {
      answer = Answer::unknown;
    }
  }
  for (Tests& tests : llvm::make_second_range(tests_of_leaves)) {
    const Ranges ranges(expressions, std::move(tests.literals));
    llvm::BitVector possible = ranges.inhabited();
    for (const ExprId conjunct : tests.conjuncts) possible &= ranges.where(conjunct);
    if (possible.none()) return Answer::no;
  }
  return answer;
}

}  // namespace gtc
