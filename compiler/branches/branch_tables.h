// A protocol's global type as small automata, one for each branch of a fork. Both engines step
// these tables. They grow in proportion to the spec, whereas their product grows exponentially.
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
// Guards and `let`s take no event, so they are not steps of their own. A move, an entry or an
// ending carries the combined action of all those that lie on the way to it.
//
// Every branch starts at point 0, so to enter a fork is to write the fork's point, followed by
// zeros.

enum class BranchId : std::uint32_t {};

/// A stack of terms. Equal stacks have equal ids.
enum class StackId : std::uint32_t { empty };

struct Stack {
  TermId top{};
  StackId rest{};
  /// A hash that is equal for stacks that are written alike, whatever their places in the source.
  Word fingerprint = 0;
  /// Whether the stack has a message in it, and not only guards.
  bool has_message = false;
};

/// A point's number within its branch.
using PointIndex = std::uint32_t;

/// A transition of a branch: the term `occurrence` takes `message`, and leads to `target`.
struct Move {
  MessageId message;
  PointIndex target;
  TermId occurrence;
  /// The guards and `let`s that come before the message.
  ActionId approach = ActionId::none;
  /// The approach, followed by the message's own `where` and `do`.
  ActionId action = ActionId::none;
};

/// A guard that comes next, with its approach and action as in a Move. Only the checks use these.
struct PendingGuard {
  TermId occurrence;
  ActionId approach;
  ActionId action;
};

/// One operand of a fork. Operands that are written alike can share a branch.
struct ForkBranch {
  BranchId branch;
  /// Where its bits start, counted from the first bit of the enclosing branch.
  std::uint32_t offset;
};

/// The ways to go on from a point.
struct Steps {
  llvm::SmallVector<Move, 1> moves;
  /// The points of the forks that can be entered. Their branches' first messages may come too.
  llvm::SmallVector<PointIndex, 0> entries;
  /// The action on the way to each entry. Empty if the protocol has neither guards nor `let`s.
  llvm::SmallVector<ActionId, 0> entry_actions;
  llvm::SmallVector<PendingGuard, 0> guards;

  ActionId entry_action(std::size_t i) const {
    return entry_actions.empty() ? ActionId::none : entry_actions[i];
  }

  bool empty() const { return moves.empty() && entries.empty(); }
};

struct Point {
  /// Empty unless the stack starts with a fork. `steps`, `can_end` and `ending` then describe what
  /// follows the fork, and apply only while all these branches can end.
  llvm::SmallVector<ForkBranch, 0> fork;
  Steps steps;
  bool can_end = false;
  /// If `can_end`, the condition under which it can.
  ExprId ending = ExprId::yes;
  /// For a `catch`, the first steps of the handler. A point that has this one as an entry also has
  /// these among its own steps.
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
  /// The bits that the number of a point takes.
  std::uint32_t point_bits = 0;
  /// The bits of the whole branch: `point_bits`, and those of its widest fork.
  std::uint32_t bits = 0;
};

struct BranchTables {
  static constexpr BranchId main{};

  IdVector<BranchId, Branch> branches;
  IdVector<StackId, Stack> stacks;
  /// The branches in an order in which each comes after those of its forks. Set by `laid_out`.
  std::vector<BranchId> innermost_first;
};

/// Whether the tables treat equal terms at different places in the source as one.
enum class Sharing : std::uint8_t {
  /// Terms that are written alike are one, which makes for fewer states.
  alike_terms,
  /// Terms keep their places in the source, so that a move's occurrence is exact.
  none,
};

/// Builds the tables of a contractive protocol. Widths and offsets are left for `laid_out`. Throws
/// TooLarge if the tables would not fit the budget.
BranchTables build_branch_tables(const Protocol& protocol, Sharing sharing, const Budget& budget);

/// Fills in the widths, offsets and order of a bounded protocol's branches. Throws TooLarge if
/// forks nest deeper than `max_nesting`, or if one state alone could be too wide or have too many
/// successors. Branches are shared, so small tables can describe a fork of exponentially many.
BranchTables laid_out(BranchTables tables, const Protocol& protocol);

}  // namespace gtc
