#include "compiler/automata/packed_system.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/automata/bits.h"

namespace gtc {

/// A branch on the way from `main` down to a move.
struct PackedSystem::Frame {
  const Frame* outer;
  const Branch* branch;
  std::uint32_t offset;
  const Point* point;
};

PackedSystem::PackedSystem(const Protocol& protocol, const Alphabet& alphabet, BranchTables tables)
    : protocol_(protocol),
      alphabet_(alphabet),
      tables_(std::move(tables)),
      store_(protocol, tables_.branches[BranchTables::main].bits),
      scratch_(llvm::divideCeil(store_.end_bit(), word_bits)) {
  for (const SymbolId symbol : alphabet.symbols.ids()) labels_.add({symbol});
}

std::vector<Word> PackedSystem::initial() const {
  std::vector<Word> state(width());
  store_.initialize(state.data());
  return state;
}

const Point& PackedSystem::point_at(const Branch& branch, const Word* state, std::uint32_t offset) {
  return branch.points[read_bits(state, offset, branch.point_bits)];
}

PackedSystem::Frame PackedSystem::main_frame(const Word* state) const {
  const Branch& branch = tables_.branches[BranchTables::main];
  return {nullptr, &branch, 0, &point_at(branch, state, 0)};
}

/// Calls `visit(frame, move)` for each move of a branch, and returns whether the branch can end.
/// During a call, `state` has entered the forks that the move lies in.
template <class Visit>
bool PackedSystem::walk(Word* state, const Frame& frame, Visit& visit) const {
  const Point& point = *frame.point;
  if (!point.fork.empty() && !walk_fork(state, frame, visit)) return false;
  for (const Move& move : point.moves) visit(frame, move);
  if (point.entries.empty()) return point.can_end;

  const llvm::SmallVector<Word> saved(state, state + width());
  for (const PointIndex entry : point.entries) {
    write_bits(state, frame.offset, frame.branch->bits, entry);
    walk_fork(state, {frame.outer, frame.branch, frame.offset, &frame.branch->points[entry]},
              visit);
  }
  std::ranges::copy(saved, state);
  return point.can_end;
}

template <class Visit>
bool PackedSystem::walk_fork(Word* state, const Frame& frame, Visit& visit) const {
  bool can_end = true;
  for (const ForkBranch inner : frame.point->fork) {
    const Branch& branch = tables_.branches[inner.branch];
    const std::uint32_t offset = frame.offset + inner.offset;
    can_end &= walk(state, {&frame, &branch, offset, &point_at(branch, state, offset)}, visit);
  }
  return can_end;
}

inline void PackedSystem::apply(Word* state, const Frame& frame, const Move& move) const {
  store_.fire(state, move.message);
  PointIndex target = move.target;
  // `(end | end) . A` becomes `A` at once. Left as a state of its own, it would multiply with
  // every branch around it.
  for (const Frame* at = &frame;; target = at->point->after_fork) {
    write_bits(state, at->offset, at->branch->bits, target);
    if (target != at->branch->finished || at->outer == nullptr) return;
    at = at->outer;
    for (const ForkBranch inner : at->point->fork) {
      const Branch& branch = tables_.branches[inner.branch];
      if (read_bits(state, at->offset + inner.offset, branch.point_bits) != branch.finished) return;
    }
  }
}

GuardId PackedSystem::expand(Words state, Successors& out) {
  std::ranges::copy(state, scratch_.begin());
  auto visit = [&](const Frame& frame, const Move& move) {
    if (!store_.is_unlocked(state.data(), move.message)) return;
    for (const SymbolId symbol : alphabet_.symbols_of[move.message]) {
      apply(out.add(label_of(symbol), scratch_), frame, move);
    }
  };
  return walk(scratch_.data(), main_frame(state.data()), visit) ? GuardId::always : GuardId::never;
}

std::vector<Offer> PackedSystem::offers(Words state) const {
  std::vector<Word> scratch(state.begin(), state.end());
  std::vector<Offer> found;
  auto visit = [&](const Frame& frame, const Move& move) {
    found.push_back(
        {move.message, move.occurrence, !store_.is_unlocked(state.data(), move.message), {}});
    if (found.back().is_locked) return;
    found.back().target = scratch;
    apply(found.back().target.data(), frame, move);
  };
  walk(scratch.data(), main_frame(state.data()), visit);
  std::ranges::stable_sort(
      found, {}, [&](const Offer& offer) { return protocol_.terms[offer.occurrence].span; });
  return found;
}

Word PackedSystem::fingerprint(const Word* state, BranchId branch, std::uint32_t offset) const {
  const Point& point = point_at(tables_.branches[branch], state, offset);
  Word hash = tables_.stacks[point.stack].fingerprint;
  for (const ForkBranch inner : point.fork) {
    hash = mix(hash + 1, fingerprint(state, inner.branch, offset + inner.offset));
  }
  return hash;
}

Word PackedSystem::fingerprint(Words state) const {
  Word hash = fingerprint(state.data(), BranchTables::main, 0);
  for (std::uint32_t bit = tables_.branches[BranchTables::main].bits; bit < store_.end_bit();
       ++bit) {
    hash = mix(hash + 1, read_bits(state.data(), bit, 1));
  }
  return hash;
}

}  // namespace gtc
