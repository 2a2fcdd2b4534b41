// One thread's cache of a program's states and steps.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallBitVector.h>

#include <cstdint>
#include <span>
#include <unordered_set>
#include <utility>
#include <vector>

#include "monitor/engine/nfa.h"

namespace gtc::monitor {

// Note [An automaton on demand]
//
// As in RE2's lazy DFA, each set of states that events lead to is built once and shared, and each
// step is cached. A conversation is then one pointer, and an event one lookup. When the cache is
// full it is cleared. Sets that conversations still hold live on, so equal sets are usually the
// same object, but not always.
//
// A wide fork hardly ever returns to a set, and caching its steps only empties the processor's own
// caches. So if most lookups missed before the cache was cleared, `step` bypasses it for a while.
// Each conversation then comes to own its set, which is changed in place. With data, `step` always
// works that way, since a step depends on the event's values.
//
// A set in which some collection has an element is never cached, since the cache would be its
// second owner, and a step would then have to copy the collection. See Note [Changes].

/// An event that a step has accepted.
struct AcceptedEvent {
  History::Entry entry() const { return {position, name}; }
  /// Whether the event has the nth of its symbol's effects on the timers.
  bool has_effect(std::uint32_t n) const { return unmet.empty() || !unmet.test(n); }

  LogLine position;
  SymbolId symbol;
  NameId name;
  /// For each of the symbol's effects on the timers, whether the event fails the `where` that the
  /// effect depends on. Empty if none of them depends on one.
  llvm::SmallBitVector unmet = {};
};

/// The parts of a program that accepted events have used.
struct Coverage {
  explicit Coverage(const MonitorProgram& program)
      : messages(program.protocol().messages.size()),
        edges(program.automaton() != nullptr ? program.automaton()->edge_count() : 0) {}

  IdVector<MessageId, bool> messages;
  /// The edges of the program's minimal DFA, by their numbers.
  std::vector<bool> edges;
};

struct CacheOptions {
  std::size_t max_bytes = 32 * mebibyte;
  /// If not null, `step` and `step_shared` mark in it what they use.
  Coverage* coverage = nullptr;
  /// Up to this many caches of one program can take each other's states, on any threads. Each must
  /// have the same `group_size`, and a `number` of its own below that.
  std::uint32_t group_size = 1;
  std::uint32_t number = 0;
};

/// Determinizes a program as events come. One thread at a time may use it. The program must
/// outlive it, and its states may outlive it.
class LazyDfa {
 public:
  /// Throws TooLarge if the start of a net passes the limit on markings.
  explicit LazyDfa(const MonitorProgram& program, CacheOptions options = {});

  const MonitorProgram& program() const { return program_; }

  /// The start state. Not valid if the spec has inputs: use `start_with`.
  const State& start() const { return start_; }
  /// `values` has an entry for each variable, of which only the inputs' are read. Throws Failure if
  /// they break an assumption, or put a first value out of range.
  State start_with(Values values);
  /// Like `start_with`, but only the caller holds the set, and so it takes no room in the cache.
  State unshared_start_with(Values values);
  /// The empty set, which allows nothing and cannot end.
  const State& dead() const { return dead_; }

  /// The shared set that has these members, which must be sorted and distinct.
  State intern(Alternatives alternatives, llvm::ArrayRef<StateId> dfa_states);
  State union_of(const State& first, const State& second);
  /// Prepares for conversations that start in a large set. That set stays shared when the cache is
  /// cleared, the cache grows to hold several of its size, and steps never bypass the cache.
  void pin(const State& start);

  /// Moves the state out of `from`, which is not valid until `compact` has filled it again.
  State expand(CompactState& from);
  /// Moves `state` into `into`. Neither function allocates once both buffers are large enough.
  void compact(State state, CompactState& into);

  /// Moves `state` on by one event, or leaves it as it was and returns why not.
  gt::Reason step(State& state, SymbolId symbol, Parts parts = {}) {
    if (reads_values_ || uncached_steps_ > 0) return step_slowly(state, symbol, parts, Mode::owned);
    return take(transition(state, symbol), state, symbol, /*covers=*/true);
  }
  /// Like `step`, for a caller that relies on equal sets being one object.
  gt::Reason step_shared(State& state, SymbolId symbol, Parts parts = {}) {
    if (reads_values_) return step_slowly(state, symbol, parts, Mode::shared);
    return take(transition(state, symbol), state, symbol, /*covers=*/true);
  }
  /// Like `step_shared`, for a step that is only tried, and so does not count for coverage.
  std::pair<gt::Reason, State> peek(State state, SymbolId symbol, Parts parts = {}) {
    const gt::Reason reason = step_slowly(state, symbol, parts, Mode::tried);
    return {reason, std::move(state)};
  }

  /// What `peek` would say, without the cost of making the next state.
  gt::Reason verdict(const State& state, SymbolId symbol, Parts parts = {});

  /// Describes the event that the latest of those four calls accepted, which had this symbol.
  AcceptedEvent accepted(LogLine position, SymbolId symbol) const {
    return {position, symbol, accepted_name(symbol), unmet_};
  }
  NameId accepted_name(SymbolId symbol) const {
    return has_data_ ? accepted_name_ : name_id(symbol);
  }

  /// Runs an action that is no step of the type, in each alternative in which it is done. Returns
  /// the best of the results.
  gt::detail::ActionResult run(State& state, ActionId action, Parts parts = {});

  /// Whether the conversation may stop here.
  bool can_end(const State& state) {
    return state->known_can_end ? *state->known_can_end : find_can_end(*state);
  }
  /// The sorted messages that may come next, and their symbols. With data, that is as far as the
  /// variables alone can tell.
  std::vector<MessageId> unlocked(const State& state) { return nfa_.allowed(state->alternatives); }
  std::vector<SymbolId> expected(const State& state) {
    return program_.alphabet().symbols_of_any(unlocked(state));
  }
  /// The expected symbols that are timeouts. The result lasts until the set changes, or if the
  /// set is concurrent, until the next call.
  std::span<const SymbolId> timeouts(const State& state) {
    if (state->timeouts) return *state->timeouts;
    if (state->is_concurrent) return timeouts_ = find_timeouts(*state);
    return state->timeouts.emplace(find_timeouts(*state));
  }
  /// Whether the run can end, and nothing may follow.
  bool is_finished(const State& state);

  /// Whether two sets that have the same types, and perhaps other DCSs or markings, allow the same
  /// traces. The answer is also false if their types differ, or if finding out takes too long.
  bool are_surely_equivalent(const State& first, const State& second);

 private:
  /// Which of `step`, `step_shared` and `peek` was called.
  enum class Mode : std::uint8_t { owned, shared, tried };

  struct Transition {
    State target;
    gt::Reason reason{};
    /// The messages that take the event. Emptied once the coverage has them.
    llvm::SmallVector<std::uint32_t, 2> fired = {};
  };

  /// Hashes and compares sets by their members.
  struct ByMembers {
    std::size_t operator()(const State& state) const { return state->hash(); }
    bool operator()(const State& a, const State& b) const {
      return a->dfa_states == b->dfa_states && a->alternatives == b->alternatives;
    }
  };

  std::uint64_t key(const State& state, SymbolId symbol) const {
    return (state->serial * symbol_count_) + index(symbol);
  }

  /// The reference lasts until the next call.
  Transition& transition(const State& state, SymbolId symbol) {
    ++lookups_;
    const auto found = transitions_.find(key(state, symbol));
    return found != transitions_.end() ? found->second : add_transition(state, symbol);
  }

  gt::Reason take(Transition& found, State& state, SymbolId symbol, bool covers) {
    if (found.reason != gt::Reason::accepted) return found.reason;
    if (covers && !found.fired.empty()) cover(found, state, symbol);
    state = found.target;
    return gt::Reason::accepted;
  }

  Transition make_transition(const State& state, SymbolId symbol, Parts parts,
                             bool drops_state = false);
  Transition& add_transition(const State& state, SymbolId symbol);
  gt::Reason step_slowly(State& state, SymbolId symbol, Parts parts, Mode mode);
  gt::Reason try_event(const State& state, SymbolId symbol, Parts parts);
  gt::Reason unclear_verdict(const State& state, SymbolId symbol, Parts parts);
  gt::Reason step_owned(State& state, SymbolId symbol, Parts parts);
  void note_name(SymbolId symbol, llvm::ArrayRef<std::uint32_t> fired);
  void cover(llvm::ArrayRef<std::uint32_t> fired) const;
  void cover(Transition& taken, const State& source, SymbolId symbol);
  State make_set() const;
  State take_spare();
  void update(StateSet& set, std::optional<bool> known_can_end = {});
  bool find_can_end(StateSet& set);
  llvm::SmallVector<SymbolId, 0> find_timeouts(const StateSet& set);
  void clear_if_full();

  const MonitorProgram& program_;
  CacheOptions options_;
  Nfa nfa_;
  // Each event reads these, so they are copied from the program.
  std::uint32_t symbol_count_;
  bool has_data_;
  bool reads_values_;
  bool has_timers_;

  /// The name of the latest accepted event, and its `AcceptedEvent::unmet`. Only steps with values
  /// set them.
  NameId accepted_name_{};
  llvm::SmallBitVector unmet_;
  /// The latest result of `timeouts` that could not be kept in its set.
  llvm::SmallVector<SymbolId, 0> timeouts_;

  std::unordered_set<State, ByMembers, ByMembers> sets_;
  llvm::DenseMap<std::uint64_t, Transition> transitions_;
  /// The answers of `are_surely_equivalent`, by the serial numbers of the two sets.
  llvm::DenseMap<std::pair<std::uint64_t, std::uint64_t>, bool> equivalences_;
  std::uint64_t next_serial_;
  /// The estimated size of the cache, and the lookups in it since it was last cleared.
  std::size_t bytes_ = 0;
  std::size_t lookups_ = 0;
  /// How many more calls of `step` will bypass the cache.
  std::size_t uncached_steps_ = 0;
  bool may_bypass_;
  State dead_;
  State start_;
  State pinned_;
  /// The set that `compact` last emptied, which `expand` fills again. It may be null.
  State spare_;
};

/// The set of every reachable state, in which `--start anywhere` starts a conversation. It is
/// pinned in the cache. Throws TooLarge if the states are too many, and Failure if they have data.
State all_states(LazyDfa& dfa);

/// An estimate of the memory that a state does not share with the one before it.
std::size_t bytes_of(const Alternative& state);

}  // namespace gtc::monitor
