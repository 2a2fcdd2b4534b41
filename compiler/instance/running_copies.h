// Finds the copies of each `each` in a packed state, and sorts them so that states which differ
// only in which value has got how far become one.
#pragma once

#include <span>
#include <vector>

#include "compiler/branches/packed_system.h"
#include "compiler/instance/copies.h"

namespace gtc {

// Note [Symmetry]
//
// The tracked copies of one fork differ only in their value of the key and in their own variables.
// So they can change places without changing what can follow, if those variables move with them. We
// sort the copies by their bits after each step, and add the moves of the variables to the step's
// assignments. With n copies of k states that leaves C(n + k - 1, n) of the k^n states.
//
// Each fork is sorted on its own. Two `each` of one key then no longer agree on which value is the
// first, which is harmless as long as no event can go to both. It is not harmless where a
// constraint or a timeout remembers values, so such keys are never sorted.
//
// A key that no condition reads has constants for values, and those stay behind when the copies
// move. A counterexample gets its real values by following the moves from the start.

/// A copy whose fork a state has entered.
struct RunningCopy {
  CopyId id;
  const Branch* branch;
  std::uint32_t offset;
};

std::vector<RunningCopy> running_copies(const Copies& copies, const PackedSystem& system,
                                        Words state);
/// False if the copy is where it was before its first event.
bool has_started(const RunningCopy& copy, Words state);
/// The condition under which the copy can end.
ExprId ending_of(const RunningCopy& copy, const PackedSystem& system, Words state);

/// For each copy, the one that has moved into its place.
using CopyMoves = std::vector<CopyId>;

/// Returns nothing if the copies were in order already. See Note [Symmetry].
CopyMoves sort_copies(const Copies& copies, const PackedSystem& system, std::span<Word> state);
/// Assignments that make `first`, and then move the copies' variables.
Assignments with_moves(const Copies& copies, const Assignments& first, const CopyMoves& moves);

}  // namespace gtc
