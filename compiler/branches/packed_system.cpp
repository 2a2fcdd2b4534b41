#include "compiler/branches/packed_system.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <cassert>
#include <utility>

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

/// Calls `visit(frame, move, path)` for each move that is next in `state`, and returns when the
/// type can end. During a call, `state` has entered the forks that the move lies in.
template <class Path, class State, class Visit>
auto PackedSystem::walk(State state, Visit visit) const -> Ending<Path> {
  const Branch& branch = tables_.branches[BranchTables::main];
  return walk_branch(state, {nullptr, &branch, 0, &point_at(branch, state, 0)}, Path{}, visit);
}

/// This is inlined, so that a fork of plain branches is one loop with no calls in it.
template <class State, class Path, class Visit>
[[gnu::always_inline]] inline auto PackedSystem::walk_branch(State state, const Frame& frame,
                                                             Path path, Visit& visit) const
    -> Ending<Path> {
  const Point& point = *frame.point;
  Ending<Path> leaving{};  // when the point's fork can be left
  if (!point.fork.empty()) {
    leaving = walk_fork(state, frame, path, visit);
    // A body that has only guards left can no longer be interrupted.
    if (!tracks_actions<Path> ||
        (!point.escapes.empty() && fork_has_message(state, point, frame.offset)))
      walk_steps(state, frame, point.escapes, path, visit);
    if (!leaving) return leaving;
  }
  if constexpr (tracks_actions<Path>) {
    Expressions& expressions = protocol_.expressions;
    const ExprId left = leaving.value_or(ExprId::yes);
    walk_steps(state, frame, point.steps, then(path, expressions.action(left)), visit);
    return point.can_end ? std::optional(expressions.all({left, point.ending})) : std::nullopt;
  } else {
    walk_steps(state, frame, point.steps, path, visit);
    return point.can_end;
  }
}

template <class State, class Path, class Visit>
[[gnu::always_inline]] inline void PackedSystem::walk_steps(State state, const Frame& frame,
                                                            const Steps& steps, Path path,
                                                            Visit& visit) const {
  for (const Move& move : steps.moves) visit(frame, move, path);
  if constexpr (tracks_actions<Path>) {
    for (const PendingGuard& guard : steps.guards) visit(guard, path);
  }
  if (!steps.entries.empty()) walk_entries(state, frame, steps, path, visit);
}

template <class State, class Path, class Visit>
auto PackedSystem::walk_fork(State state, const Frame& frame, Path path, Visit& visit) const
    -> Ending<Path> {
  if constexpr (requires { visit.take_flat_fork(state, frame); }) {
    if (const std::optional<bool> can_end = visit.take_flat_fork(state, frame)) return *can_end;
  }
  bool can_end = true;
  [[maybe_unused]] std::conditional_t<tracks_actions<Path>, llvm::SmallVector<ExprId>, NoPath>
      endings;
  for (const ForkBranch inner : frame.point->fork) {
    const Branch& branch = tables_.branches[inner.branch];
    const std::uint32_t offset = frame.offset + inner.offset;
    const Ending<Path> when = walk_branch(
        state, {&frame, &branch, offset, &point_at(branch, state, offset)}, path, visit);
    can_end &= static_cast<bool>(when);
    if constexpr (tracks_actions<Path>) endings.push_back(when.value_or(ExprId::no));
  }
  if constexpr (tracks_actions<Path>) {
    return can_end ? std::optional(protocol_.expressions.all(endings)) : std::nullopt;
  } else {
    return can_end;
  }
}

template <class State, class Path, class Visit>
void PackedSystem::walk_entries(State state, const Frame& frame, const Steps& steps, Path path,
                                Visit& visit) const {
  const llvm::SmallVector<Word> saved(state.begin(), state.end());
  for (std::size_t i = 0; i < steps.entries.size(); ++i) {
    const PointIndex entry = steps.entries[i];
    write_bits(state, frame.offset, frame.branch->bits, entry);
    walk_fork(state, {frame.outer, frame.branch, frame.offset, &frame.branch->points[entry]},
              then(path, steps.entry_action(i)), visit);
  }
  std::ranges::copy(saved, state.begin());
}

/// Whether a branch of the fork at `point` has a message left to come, and not only guards.
bool PackedSystem::fork_has_message(Words state, const Point& point, std::uint32_t offset) const {
  return llvm::any_of(point.fork, [&](ForkBranch inner) {
    const Point& at = point_at(tables_.branches[inner.branch], state, offset + inner.offset);
    const Stack& stack = tables_.stacks[at.stack];
    if (at.fork.empty()) return stack.has_message;
    return tables_.stacks[stack.rest].has_message ||
           fork_has_message(state, at, offset + inner.offset);
  });
}

template <class State>
[[gnu::always_inline]] inline void PackedSystem::apply(State state, const Frame& frame,
                                                       const Move& move) const {
  store_.fire(state, move.message);
  go_to(state, frame, move.target);
}

/// Moves the branch of `frame` to `target`, and leaves each enclosing fork that thereby finishes.
template <class State>
[[gnu::always_inline]] inline void PackedSystem::go_to(State state, const Frame& frame,
                                                       PointIndex target) const {
  // `(end | end) . A` becomes `A` at once. As a state of its own, it would multiply the states of
  // every branch around it.
  for (const Frame* at = &frame;; target = at->point->after_fork) {
    assert(target < at->branch->points.size() && "a move stays within its branch");
    write_bits(state, at->offset, at->branch->bits, target);
    if (target != at->branch->finished || at->outer == nullptr) return;
    at = at->outer;
    for (const ForkBranch inner : at->point->fork) {
      const Branch& branch = tables_.branches[inner.branch];
      if (read_bits(state, at->offset + inner.offset, branch.point_bits) != branch.finished) return;
    }
  }
}

const FlatFork* PackedSystem::flat_fork(const Frame& frame, Scratch& scratch) const {
  const auto [entry, is_new] = scratch.flat_forks[frame.offset].try_emplace(frame.point);
  if (is_new) entry->second = FlatFork::of(*frame.point, frame.offset, tables_, store_, alphabet_);
  return entry->second ? &*entry->second : nullptr;
}

/// The visitor that writes the successors of `state` straight into `out`, for a protocol without
/// data.
template <class State>
struct PackedSystem::Adder {
  [[gnu::always_inline]] void operator()(const Frame& frame, const Move& move,
                                         NoPath /*path*/) const {
    if (!system.store_.is_unlocked(state, move.message)) return;
    for (const SymbolId symbol : system.alphabet_.symbols_of[move.message]) {
      const State target = out.add(label_of(symbol), state);
      system.apply(target, frame, move);
      system.store_.arm(target, symbol);
      if (!system.liveness_.is_idle()) system.liveness_.clear_dead_bits(target);
    }
  }

  /// Adds the steps of a fork by Note [Flat forks]. Returns whether the fork can end, or nothing if
  /// it has no flat form and must be walked.
  std::optional<bool> take_flat_fork(std::span<Word, 1> word, const Frame& frame) const
    requires(State::extent == 1)
  {
    const FlatFork* flat = system.flat_fork(frame, scratch);
    if (flat == nullptr) return std::nullopt;
    flat->for_each_step(word.front(), [&](SymbolId symbol, Word next) {
      const State target = out.add(label_of(symbol), State(&next, 1));
      if (flat->is_finished(next)) system.go_to(target, frame, frame.point->after_fork);
      if (!system.liveness_.is_idle()) system.liveness_.clear_dead_bits(target);
    });
    return flat->can_end(word.front());
  }

  const PackedSystem& system;
  Scratch& scratch;
  State state;
  Successors& out;
};

GuardId PackedSystem::expand(Words state, Successors& out) {
  assert(state.size() == width() && "the state is one of this system");
  return has_data_ ? add_labelled(front(state), out) : add_unlabelled(state, scratch_, out);
}

Expander PackedSystem::expander() const {
  if (has_data_) return nullptr;
  return [this, own = Scratch(width())](Words state, Successors& out) mutable {
    return add_unlabelled(state, own, out);
  };
}

GuardId PackedSystem::add_unlabelled(Words state, Scratch& scratch, Successors& out) const {
  const auto add_successors = [&]<class State>(State copy) {
    return walk<NoPath>(copy, Adder<State>{*this, scratch, copy, out}) ? GuardId::always
                                                                       : GuardId::never;
  };
  if (state.size() == 1) {
    Word word = state.front();
    return add_successors(std::span<Word, 1>(&word, 1));
  }
  std::ranges::copy(state, scratch.state.begin());
  return add_successors(std::span(scratch.state));
}

std::string PackedSystem::remedy() const {
  if (tables_.branches.size() > 1)
    return "the branches of a fork multiply their states: check fewer at a time";
  if (!store_.constraints().empty())
    return "each message that a constraint awaits can double the states: await fewer";
  return "each step of a sequence or repetition is a state: lower the bounds";
}

/// The visitor that lists what is next in `state`.
struct PackedSystem::FrontCollector {
  template <class Path>
  void operator()(const Frame& frame, const Move& move, Path path) const {
    Offer offer{move.message, move.occurrence, !system.store_.is_unlocked(state, move.message), {}};
    if (!offer.is_locked) {
      offer.target.assign(state.begin(), state.end());
      system.apply(std::span(offer.target), frame, move);
    }
    if constexpr (tracks_actions<Path>) {
      offer.approach = system.then(path, move.approach);
      offer.action = system.then(path, move.action);
    }
    found.offers.push_back(std::move(offer));
  }

  void operator()(const PendingGuard& guard, ActionId path) const {
    found.guards.push_back(
        {guard.occurrence, system.then(path, guard.approach), system.then(path, guard.action)});
  }

  const PackedSystem& system;
  Words state;
  Front& found;
};

Front PackedSystem::front(Words state) const {
  std::vector<Word> scratch(state.begin(), state.end());
  Front found;
  const FrontCollector collect{*this, scratch, found};
  if (has_data_) {
    found.ending = walk<ActionId>(std::span(scratch), collect);
  } else if (walk<NoPath>(std::span(scratch), collect)) {
    found.ending = ExprId::yes;
  }
  return found;
}

std::vector<Offer> PackedSystem::offers(Words state) const {
  std::vector<Offer> found = front(state).offers;
  std::ranges::stable_sort(
      found, {}, [&](const Offer& offer) { return protocol_.terms[offer.occurrence].span; });
  return found;
}

std::vector<Word> PackedSystem::target(const Offer& offer, SymbolId symbol) const {
  assert(!offer.is_locked && "only an unlocked offer has a target");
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
