#include "compiler/branches/packed_system.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/branches/branch_layout.h"
#include "compiler/branches/state_bound.h"
#include "compiler/model/structure.h"

namespace gtc {

PackedSystem::PackedSystem(const Protocol& protocol, const Alphabet& alphabet, BranchTables tables)
    : protocol_(protocol),
      alphabet_(alphabet),
      tables_(laid_out(std::move(tables), protocol)),
      store_(protocol, alphabet, tables_.branches[BranchTables::main].bits),
      liveness_(tables_, store_, alphabet),
      has_data_(gtc::has_data(protocol)),
      reached_(reached_messages(protocol)),
      scratch_(llvm::divideCeil(store_.end_bit(), word_bits)) {
  for (const SymbolId symbol : alphabet.symbols.ids()) labels_.add({symbol});
}

std::vector<Word> PackedSystem::initial() const {
  std::vector<Word> state(width());
  store_.initialize(state);
  return state;
}

/// Calls `visit(frame, move)` for each move of the type, and returns whether the type can end.
/// During a call, `state` has entered the forks that the move lies in.
template <class State, class Visit>
bool PackedSystem::walk(State state, Visit visit) const {
  const Branch& branch = tables_.branches[BranchTables::main];
  return walk_branch(state, {nullptr, &branch, 0, &point_at(branch, state, 0)}, visit);
}

/// Inlined, so that a fork of plain branches is one loop with no calls in it.
template <class State, class Visit>
[[gnu::always_inline]] inline bool PackedSystem::walk_branch(State state, const Frame& frame,
                                                             Visit& visit) const {
  const Point& point = *frame.point;
  if (!point.fork.empty()) {
    const bool can_leave = walk_fork(state, frame, visit);
    walk_steps(state, frame, point.escapes, visit);
    if (!can_leave) return false;
  }
  walk_steps(state, frame, point.steps, visit);
  return point.can_end;
}

template <class State, class Visit>
[[gnu::always_inline]] inline void PackedSystem::walk_steps(State state, const Frame& frame,
                                                            const Steps& steps,
                                                            Visit& visit) const {
  for (const Move& move : steps.moves) visit(frame, move);
  if (!steps.entries.empty()) walk_entries(state, frame, steps, visit);
}

template <class State, class Visit>
bool PackedSystem::walk_fork(State state, const Frame& frame, Visit& visit) const {
  if constexpr (requires { visit.take_flat_fork(state, frame); }) {
    if (const std::optional<bool> can_end = visit.take_flat_fork(state, frame)) return *can_end;
  }
  bool can_end = true;
  for (const ForkBranch inner : frame.point->fork) {
    const Branch& branch = tables_.branches[inner.branch];
    const std::uint32_t offset = frame.offset + inner.offset;
    can_end &=
        walk_branch(state, {&frame, &branch, offset, &point_at(branch, state, offset)}, visit);
  }
  return can_end;
}

template <class State, class Visit>
void PackedSystem::walk_entries(State state, const Frame& frame, const Steps& steps,
                                Visit& visit) const {
  const llvm::SmallVector<Word> saved(state.begin(), state.end());
  for (const PointIndex entry : steps.entries) {
    write_bits(state, frame.offset, frame.branch->bits, entry);
    walk_fork(state, {frame.outer, frame.branch, frame.offset, &frame.branch->points[entry]},
              visit);
  }
  std::ranges::copy(saved, state.begin());
}

template <class State>
[[gnu::always_inline]] inline void PackedSystem::apply(State state, const Frame& frame,
                                                       const Move& move) const {
  store_.fire(state, move.message);
  go_to(state, frame, move.target);
}

template <class State>
[[gnu::always_inline]] inline void PackedSystem::go_to(State state, const Frame& frame,
                                                       PointIndex target) const {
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

const FlatFork* PackedSystem::flat_fork(const Frame& frame) {
  const auto [entry, is_new] = flat_forks_[frame.offset].try_emplace(frame.point);
  if (is_new) entry->second = FlatFork::of(*frame.point, frame.offset, tables_, store_, alphabet_);
  return entry->second ? &*entry->second : nullptr;
}

/// The visitor that adds the successors of `state`.
template <class State>
struct PackedSystem::Adder {
  [[gnu::always_inline]] void operator()(const Frame& frame, const Move& move) const {
    if (!system.store_.is_unlocked(state, move.message)) return;
    for (const SymbolId symbol : system.alphabet_.symbols_of[move.message]) {
      const State target = out.add(label_of(symbol), state);
      system.apply(target, frame, move);
      system.store_.arm(target, symbol);
      if (!system.liveness_.is_idle()) system.liveness_.clear_dead_bits(target);
    }
  }

  /// Returns whether the fork can end, or nothing if it must be walked.
  std::optional<bool> take_flat_fork(std::span<Word, 1> word, const Frame& frame) const
    requires(State::extent == 1)
  {
    const FlatFork* flat = system.flat_fork(frame);
    if (flat == nullptr) return std::nullopt;
    flat->for_each_step(word.front(), [&](SymbolId symbol, Word next) {
      const State target = out.add(label_of(symbol), State(&next, 1));
      if (flat->is_finished(next)) system.go_to(target, frame, frame.point->after_fork);
      if (!system.liveness_.is_idle()) system.liveness_.clear_dead_bits(target);
    });
    return flat->can_end(word.front());
  }

  PackedSystem& system;
  State state;
  Successors& out;
};

GuardId PackedSystem::expand(Words state, Successors& out) {
  if (has_data_) return expand_with_data(state, out);
  const auto add_successors = [&]<class State>(State copy) {
    return walk(copy, Adder<State>{*this, copy, out}) ? GuardId::always : GuardId::never;
  };
  if (state.size() == 1) {
    Word word = state.front();
    return add_successors(std::span<Word, 1>(&word, 1));
  }
  std::ranges::copy(state, scratch_.begin());
  return add_successors(std::span(scratch_));
}

double PackedSystem::least_states() const { return bound_states(*this); }

std::string PackedSystem::remedy() const {
  if (tables_.branches.size() > 1)
    return "the branches of a fork multiply their states: check fewer at a time";
  if (!store_.constraints().empty())
    return "each message that a constraint awaits can double the states: await fewer";
  return "each step of a sequence or repetition is a state: lower the bounds";
}

Offer PackedSystem::offer_of(Words state, const Frame& frame, const Move& move) const {
  Offer offer{move.message, move.occurrence, !store_.is_unlocked(state, move.message), {}};
  if (offer.is_locked) return offer;
  offer.target.assign(state.begin(), state.end());
  apply(std::span(offer.target), frame, move);
  return offer;
}

std::vector<Offer> PackedSystem::offers(Words state) const {
  std::vector<Offer> found;
  if (has_data_) {
    found = front(state).offers;
  } else {
    std::vector<Word> scratch(state.begin(), state.end());
    walk(std::span(scratch), [&](const Frame& frame, const Move& move) {
      found.push_back(offer_of(scratch, frame, move));
    });
  }
  std::ranges::stable_sort(
      found, {}, [&](const Offer& offer) { return protocol_.terms[offer.occurrence].span; });
  return found;
}

std::vector<Word> PackedSystem::target(const Offer& offer, SymbolId symbol) const {
  std::vector<Word> state = offer.target;
  store_.arm(std::span(state), symbol);
  liveness_.clear_dead_bits(state);
  return state;
}

Word PackedSystem::fingerprint(Words state, BranchId branch, std::uint32_t offset) const {
  const Point& point = point_at(tables_.branches[branch], state, offset);
  Word hash = tables_.stacks[point.stack].fingerprint;
  for (const ForkBranch inner : point.fork) {
    hash = mix(hash + 1, fingerprint(state, inner.branch, offset + inner.offset));
  }
  return hash;
}

Word PackedSystem::fingerprint(Words state) const {
  Word hash = fingerprint(state, BranchTables::main, 0);
  for (std::uint32_t bit = tables_.branches[BranchTables::main].bits; bit < store_.end_bit();
       ++bit) {
    hash = mix(hash + 1, read_bits(state, bit, 1));
  }
  return hash;
}

}  // namespace gtc
