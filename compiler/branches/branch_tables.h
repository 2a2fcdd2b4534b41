// A protocol's type as small automata, one for each branch of a fork. They grow with the spec,
// where their product grows exponentially.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "compiler/model/protocol.h"
#include "compiler/support/limits.h"
#include "compiler/support/word_table.h"

namespace gtc {

// Note [Branches and points]
//
// Outside forks, what is left of a type is a stack of terms still to be done, and without unbounded
// recursion there are finitely many such stacks. They are the *points* of a *branch*. `main` is one
// branch, and each operand of a fork is another.
//
// A point whose stack starts with a fork stands for every state inside that fork, and the fork's
// own branches say which. So a type's state is a tree of points. It packs into bits: a branch's
// point, then the states of that point's branches side by side. A branch is in one fork at a time,
// so its forks share their bits.
//
// A `catch` is a fork of one branch, its body, with *escapes*: the handler's first messages, which
// leave the fork at any time. Terms that can do nothing but end never enter a stack, so without
// guards a branch has a next message exactly until it is finished, and that is when the fork and
// its escapes are left behind.
//
// Unbounded recursion would make the stacks endless, so there a reference with more still to follow
// is a *call*: a fork of one branch. Such tables are cyclic and have no packed form, and only the
// lazy engine steps them.
//
// Guards and `let`s take no event, so they are no steps of their own. A move, an entry or an ending
// has the action of all those that lie on the way to it.
//
// Every branch starts at point 0, so entering a fork is writing the fork's point and zeros.

enum class BranchId : std::uint32_t {};

/// A stack of terms. Equal stacks have equal ids.
enum class StackId : std::uint32_t { empty };

struct Stack {
  TermId top{};
  StackId rest{};
  /// Equal for stacks that are written alike, whatever their places in the source.
  Word fingerprint = 0;
  /// Whether more than guards is left.
  bool has_message = false;
};

/// A point's number within its branch.
using PointIndex = std::uint32_t;

struct Move {
  MessageId message;
  PointIndex target;
  TermId occurrence;
  /// Up to it, and through it.
  ActionId approach = ActionId::none;
  ActionId action = ActionId::none;
};

/// A guard that is next.
struct PendingGuard {
  TermId occurrence;
  ActionId approach;
  ActionId action;
};

struct ForkBranch {
  BranchId branch;
  /// From the first bit of the enclosing branch.
  std::uint32_t offset;
};

/// What may come first.
struct Steps {
  llvm::SmallVector<Move, 1> moves;
  /// Points with a fork, whose branches' first messages may come too.
  llvm::SmallVector<PointIndex, 0> entries;
  /// For each of those, or empty if the protocol has neither guards nor `let`s.
  llvm::SmallVector<ActionId, 0> entry_actions;
  llvm::SmallVector<PendingGuard, 0> gates;

  ActionId entry_action(std::size_t i) const {
    return entry_actions.empty() ? ActionId::none : entry_actions[i];
  }

  bool empty() const { return moves.empty() && entries.empty(); }
};

struct Point {
  /// Empty unless the stack starts with a fork. The next two members then describe what follows
  /// the fork, and apply only while all these branches can end.
  llvm::SmallVector<ForkBranch, 0> fork;
  Steps steps;
  bool can_end = false;
  /// If it can, then when.
  ExprId ending = ExprId::yes;
  /// Steps that have this point as an entry have these among their own.
  Steps escapes;

  /// Where to go on once the fork's branches are all finished.
  PointIndex after_fork = 0;
  StackId stack{};
  /// The same type as it was first met, before its top was unfolded: `Loop`, not `a : b : Loop`.
  StackId folded{};
};

struct Branch {
  static constexpr PointIndex never_finished = std::numeric_limits<PointIndex>::max();

  std::vector<Point> points;
  /// The point at which nothing is left.
  PointIndex finished = never_finished;
  std::uint32_t point_bits = 0;
  /// With those of its widest fork.
  std::uint32_t bits = 0;
};

struct BranchTables {
  static constexpr BranchId main{};

  IdVector<BranchId, Branch> branches;
  IdVector<StackId, Stack> stacks;
};

enum class Sharing : std::uint8_t {
  /// Terms that are written alike are one, which makes for fewer states.
  alike_terms,
  /// Terms keep their places in the source, so that a move's occurrence is exact.
  none,
};

/// The protocol must be contractive. Leaves the bits to `laid_out`. Throws TooLarge if the tables
/// would not fit the budget.
BranchTables build_branch_tables(const Protocol& protocol, Sharing sharing, const Budget& budget);

}  // namespace gtc
