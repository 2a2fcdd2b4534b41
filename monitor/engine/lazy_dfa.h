// The lazy engine, with a memory of the steps that it has taken.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/IntrusiveRefCntPtr.h>
#include <llvm/ADT/SmallBitVector.h>

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "compiler/data/unmet_condition.h"
#include "monitor/engine/compiled.h"
#include "monitor/engine/history.h"

namespace gtc::monitor {

// Note [An automaton on demand]
//
// As in RE2's lazy DFA, each set of states that events lead to is built once and shared, and each
// step is remembered. A conversation is then one pointer, and an event one lookup. When that memory
// is full it is dropped whole. Sets that conversations still hold live on, so equal sets are mostly
// the same object, but not always.
//
// A wide fork hardly ever returns to a set, and remembering its steps only empties the processor's
// caches. So after a memory that was mostly misses, `step` goes without one for a while. Each
// conversation then comes to own its set, which is changed in place. With data that is the rule,
// and no step is remembered, since it depends on the event's values.

/// The (type, DCS) states that a conversation may be in.
struct StateSet {
  // NOLINTBEGIN(readability-identifier-naming): IntrusiveRefCntPtr chooses these names
  void Retain() const { ++owners; }
  void Release() const {
    if (--owners == 0) delete this;
  }
  // NOLINTEND(readability-identifier-naming)

  mutable std::size_t owners = 0;
  gt::detail::Alternatives alternatives;
  /// The same in the minimal automaton, if one was built.
  std::vector<StateId> places;
  /// In the order of making. Unlike an address, it is the same in every run.
  std::uint64_t serial = 0;
  std::uint64_t hash = 0;
  bool can_end = false;
  mutable std::optional<bool> is_finished;
  mutable std::optional<std::vector<SymbolId>> timeouts;
};

/// Only the checker changes a set, and only one that has a single owner.
using State = llvm::IntrusiveRefCntPtr<StateSet>;

/// The values of an event that conditions and assignments read. None if they read none.
using Parts = llvm::ArrayRef<gt::Value>;

/// Why conditions refuse an event.
struct UnmetConditions {
  /// Each with the message that it holds back, if it holds back only one.
  std::vector<std::pair<std::optional<MessageId>, UnmetCondition>> all;
  /// Whether the event's verdict is `overflow`, and not `condition`.
  bool is_out_of_range = false;
};

/// How one run of the protocol stands.
struct RunState {
  State state;
  /// The value of its slice, if it has one.
  std::string_view slice = {};
};

/// An event that a step has accepted.
struct Taken {
  History::Entry entry() const { return {position, name}; }
  /// Whether it has its symbol's nth effect on the timers.
  bool has_effect(std::uint32_t n) const { return unmet.empty() || !unmet.test(n); }

  Position position;
  SymbolId symbol;
  NameId name;
  /// For each of the symbol's effects on the timers, whether the event fails the `where` that it
  /// depends on. Empty if none of them depends on one.
  llvm::SmallBitVector unmet = {};
};

/// The events of a symbol that go by one name.
struct NamedSymbol {
  SymbolId symbol;
  NameId name;

  auto operator<=>(const NamedSymbol&) const = default;
};

/// What the accepted events have used.
struct Coverage {
  IdVector<MessageId, bool> messages;
  /// By their numbers in the minimal automaton.
  std::vector<bool> edges;
};

class LazyDfa {
 public:
  /// `compiled` must have the lazy tables, and outlive this. `max_bytes` is the size of the memory.
  LazyDfa(const Compiled& compiled, const LazySystem& system,
          std::size_t max_bytes = 32 * mebibyte);

  const Compiled& compiled() const { return compiled_; }
  const LazySystem& system() const { return system_; }
  const gt::detail::LazyTables& tables() const { return tables_; }
  const Coverage& coverage() const { return coverage_; }
  void restore(Coverage coverage) { coverage_ = std::move(coverage); }

  bool has_data() const { return has_data_; }
  const std::vector<VariableId>& inputs() const { return inputs_; }

  /// With inputs, it is nowhere.
  const State& start() const { return start_; }
  /// `values` has one for each variable, of which those of the inputs count. Throws Failure if they
  /// break an assumption, or put a first value out of range.
  State start_with(Values values);
  Values values_in(const gt::detail::Alternative& state) const {
    return gt::detail::values_in(tables_, state, Program(compiled_.protocol));
  }
  /// The empty set, which allows nothing and cannot end.
  const State& nowhere() const { return nowhere_; }

  /// Makes every reachable state a start. Throws TooLarge if they are too many.
  void start_anywhere(const Budget& budget);
  bool starts_anywhere() const { return starts_anywhere_; }

  /// For two sets that differ only in their DCS. It gives up if they lead to many others.
  bool are_surely_equivalent(const State& first, const State& second);

  /// The shared set of these, which must be normalized.
  State intern(gt::detail::Alternatives alternatives, std::vector<StateId> places);
  /// The union.
  State either(const State& first, const State& second);

  /// A refusal leaves `state` as it was.
  gt::Reason step(State& state, SymbolId symbol, Parts parts = {}) {
    if (reads_values_) return step_reading(state, symbol, parts, Stepping::owned);
    return unremembered_steps_ > 0 ? step_alone(state, symbol) : step_remembered(state, symbol);
  }

  /// The same, for a caller that relies on equal sets being one object.
  gt::Reason step_shared(State& state, SymbolId symbol, Parts parts = {}) {
    if (reads_values_) return step_reading(state, symbol, parts, Stepping::shared);
    return step_remembered(state, symbol);
  }

  /// The same, for a step that is only considered, and so covers nothing.
  std::pair<gt::Reason, State> peek(State state, SymbolId symbol, Parts parts = {}) {
    const gt::Reason reason = reads_values_
                                  ? step_reading(state, symbol, parts, Stepping::considered)
                                  : step_remembered(state, symbol, /*covers=*/false);
    return {reason, std::move(state)};
  }

  /// The event that the latest call of those three accepted, which had this symbol.
  Taken taken(Position position, SymbolId symbol) const {
    return {position, symbol, taken_name(symbol), unmet_};
  }
  NameId taken_name(SymbolId symbol) const { return has_data_ ? taken_name_ : name_id(symbol); }

  /// Each effect of a symbol on a timer, and its condition; or none, if no condition is among them.
  llvm::ArrayRef<std::pair<TimerId, ActionId>> timer_conditions(SymbolId symbol) const {
    return timer_conditions_[symbol];
  }
  /// A timer of which nobody can say whether an event counts for it: its `where` is out of range,
  /// or holds in only some of the states that take the event. Such a step is an `overflow`.
  std::optional<TimerId> unclear_timer(const State& state, SymbolId symbol, Parts parts) const;

  std::string name(NameId id) const;
  /// That of an event of `symbol` which `message` takes.
  NameId name_id_of(SymbolId symbol, MessageId message) const;
  /// The message that a name stands for, unless it is a symbol's.
  std::optional<MessageId> message_of(NameId id) const;
  /// For an event that was refused: the name of a message that it matches, if there is one.
  std::string name_of_event(const State& state, SymbolId symbol, Parts parts) const;
  /// What the events of some messages go by, in order; and the same as distinct texts.
  std::vector<NamedSymbol> named_symbols(const std::vector<MessageId>& messages) const;
  std::vector<std::string> names(const std::vector<MessageId>& messages) const;

  /// For a step that is refused as `condition`.
  UnmetConditions unmet_conditions(const State& state, SymbolId symbol, Parts parts) const;
  /// The guard that keeps a state from ending, if only guards do.
  std::optional<UnmetCondition> unmet_end_condition(const State& state) const;
  /// The messages that are next, and that the variables alone rule out.
  UnmetConditions unmet_conditions(const State& state) const;

  /// The messages that may fire, and their symbols, in order. With data, that is as far as the
  /// variables alone can tell.
  std::vector<MessageId> unlocked(const State& state) const;
  std::vector<SymbolId> expected(const State& state) const;

  /// Those of them that are timeouts. The result lasts as long as the state.
  std::span<const SymbolId> timeouts(const State& state) const;

  std::optional<TimerId> timer_of(SymbolId symbol) const {
    return gtc::timer_of(compiled_.protocol, compiled_.alphabet.symbols[symbol]);
  }

  /// Whether it can end, and nothing may follow.
  bool is_finished(const State& state) const;

 private:
  enum class Stepping : std::uint8_t { owned, shared, considered };

  struct Transition {
    State target;
    gt::Reason reason{};
    /// Until the coverage has them.
    llvm::SmallVector<std::uint32_t, 2> fired = {};
  };

  struct SameStates {
    std::size_t operator()(const State& state) const { return state->hash; }
    bool operator()(const State& a, const State& b) const {
      return a->places == b->places && a->alternatives == b->alternatives;
    }
  };

  std::uint64_t key(const State& state, SymbolId symbol) const {
    return (state->serial * tables_.symbol_count) + index(symbol);
  }

  Transition& transition(const State& state, SymbolId symbol) {
    ++lookups_;
    const auto found = transitions_.find(key(state, symbol));
    return found != transitions_.end() ? found->second : add_transition(state, symbol);
  }

  gt::Reason step_remembered(State& state, SymbolId symbol, bool covers = true) {
    Transition& found = transition(state, symbol);
    if (found.reason != gt::Reason::accepted) return found.reason;
    if (covers && !found.fired.empty()) cover(found, state, symbol);
    state = found.target;
    return gt::Reason::accepted;
  }

  Transition& add_transition(const State& state, SymbolId symbol);
  gt::Reason step_alone(State& state, SymbolId symbol);
  gt::Reason step_reading(State& state, SymbolId symbol, Parts parts, Stepping how);
  /// Sets `unmet` as Taken has it. Returns a timer that is unclear, if there is one.
  std::optional<TimerId> test_timers(const State& state, SymbolId symbol, Parts parts,
                                     llvm::SmallBitVector& unmet) const;
  void note_taker(SymbolId symbol, llvm::ArrayRef<std::uint32_t> messages);
  void clear_dead_bits(gt::detail::Alternatives& alternatives) const;
  gt::Reason step_with_data(State& state, SymbolId symbol, Parts parts);
  gt::Reason follow_data(State& state, SymbolId symbol, Parts parts, bool covers);
  gt::Reason adopt(State& state, gt::detail::LazyOutcome outcome);
  void forget_if_full();
  void for_each_unlocked(const gt::detail::Alternative& state,
                         llvm::function_ref<void(MessageId)> visit,
                         gt::detail::MessageFilter filter = {}) const;
  /// Works out the rest of a set from its alternatives.
  void renew(StateSet& set);
  bool compare(const State& first, const State& second);
  void cover(Transition& transition, const State& source, SymbolId symbol);
  std::vector<MessageId> unlocked(std::span<const gt::detail::Alternative> alternatives) const;

  const Compiled& compiled_;
  const LazySystem& system_;
  gt::detail::LazyTables tables_;
  bool has_data_;
  /// Also if only a deadline's `where` does. The steps are then still remembered.
  bool reads_values_;
  LazyLiveness liveness_;
  IdVector<MessageId, bool> reached_;
  IdVector<SymbolId, bool> is_divided_;
  IdVector<SymbolId, std::vector<std::pair<TimerId, ActionId>>> timer_conditions_;
  /// Of the latest step that read values.
  NameId taken_name_{};
  llvm::SmallBitVector unmet_;
  std::vector<VariableId> inputs_;
  std::unordered_set<State, SameStates, SameStates> sets_;
  llvm::DenseMap<std::uint64_t, Transition> transitions_;
  /// By the serial numbers.
  llvm::DenseMap<std::pair<std::uint64_t, std::uint64_t>, bool> equivalences_;
  std::uint64_t next_serial_ = 0;
  std::size_t bytes_ = 0;
  std::size_t max_bytes_;
  /// Since the memory was last dropped.
  std::size_t lookups_ = 0;
  std::size_t unremembered_steps_ = 0;
  State start_;
  State nowhere_;
  bool starts_anywhere_ = false;
  Coverage coverage_;
};

}  // namespace gtc::monitor
