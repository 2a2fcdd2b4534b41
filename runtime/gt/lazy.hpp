// The lazy engine. It follows every state that the events so far can have led to, and computes
// their successors when an event arrives. The last argument of most functions is the program that
// runs the protocol's actions (see Note [Programs]). Without it, they ignore data.
#ifndef GT_V2_LAZY_HPP
#define GT_V2_LAZY_HPP

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "runtime/gt/event.hpp"
#include "runtime/gt/shared.hpp"
#include "runtime/gt/stepper.hpp"

namespace gt {
inline namespace v2 {
namespace detail {

/// An event that would lead to more alternatives than this is refused as `overflow`, unless there
/// were at least as many before it.
inline constexpr std::size_t max_alternatives = 10000;
/// The same for alternatives that have collections, since each may need its own copy of those.
inline constexpr std::size_t max_alternatives_with_collections = 256;

/// The collections of a state, as far as a protocol that has none needs to know of them.
struct AnyCollections {
  virtual ~AnyCollections() = default;
  virtual std::uint64_t hash() const = 0;
  virtual bool equals(const AnyCollections& other) const = 0;

  std::atomic<std::size_t> owners{1};
};
using SharedCollections = Shared<AnyCollections>;

/// One state that a conversation may be in.
struct Alternative {
  /// What is left of the protocol's global type.
  Process type;
  /// The words of the DCS, followed by the values of the variables if there are any.
  std::vector<std::uint64_t> store;
  /// Null if all the collections are empty.
  SharedCollections collections = {};

  bool operator==(const Alternative& other) const {
    return type == other.type && store == other.store &&
           (collections.get() == other.collections.get() ||
            (collections && other.collections && collections->equals(*other.collections.get())));
  }

  std::uint64_t hash() const {
    // A point and a DCS are both small numbers, and would cancel if the first were not mixed.
    std::uint64_t result = mix_hash(0, hash_of(type));
    for (const std::uint64_t word : store) result = mix_hash(result, word);
    return collections ? mix_hash(result, collections->hash()) : result;
  }
};

/// The state of a conversation. It is kept normalized: see `normalize`.
using Alternatives = std::vector<Alternative>;

inline bool has_lower_hash(const Alternative& a, const Alternative& b) {
  return a.hash() < b.hash();
}

/// Sorts and drops duplicates, so that equal sets are equal vectors.
inline void normalize(Alternatives& states) {
  std::sort(states.begin(), states.end(),
            [](const Alternative& a, const Alternative& b) { return has_lower_hash(a, b); });
  // Lists that differ only in their order have one hash, so equal states need not be neighbours.
  auto kept = states.begin();
  auto alike = kept;
  for (Alternative& state : states) {
    if (alike != kept && (!state.collections || has_lower_hash(*alike, state))) alike = kept - 1;
    if (std::find(alike, kept, state) != kept) continue;
    if (&*kept != &state) *kept = std::move(state);
    ++kept;
  }
  states.erase(kept, states.end());
}

/// The values of the variables in `state`. lazy_data.hpp overloads this and `store_with` for the
/// other programs, and defines what is called below under `if constexpr (uses_data<Program>)`.
inline NoData::Values values_in(const LazyTables& /*tables*/, const Alternative& /*state*/,
                                NoData /*program*/, std::nullptr_t /*log*/ = nullptr) {
  return {};
}

/// A copy of the store of `state`, in which the variables have other values.
inline std::vector<std::uint64_t> store_with(const LazyTables& /*tables*/, const Alternative& state,
                                             NoData::Values /*values*/, NoData /*program*/) {
  return state.store;
}

/// Whether all (or else any) of the conditions in [first, end) hold of the DCS `store`.
inline bool holds(const LazyTables& tables, const std::uint64_t* store, bool all,
                  std::uint32_t first, std::uint32_t end) {
  while (first < end) {
    const auto [kind, argument] = tables.conditions[first];
    const bool is_seen = kind == LazyCondition::seen;
    const bool result = is_seen
                            ? ((store[argument / 64] >> (argument % 64)) & 1U) != 0
                            : holds(tables, store, kind == LazyCondition::all, first + 1, argument);
    if (result != all) return result;
    first = is_seen ? first + 1 : argument;
  }
  return all;
}

/// Whether the DCS lets `message` fire: its constraints are met, and if it is a timeout, it is
/// armed.
inline bool is_unlocked(const LazyTables& tables, const Alternative& state, std::uint32_t message) {
  GT_V2_ASSERT(state.store.size() >= tables.store_words && "a store starts with the whole DCS");
  const LazyRule* rule = &tables.rules[message];
  return holds(tables, state.store.data(), true, rule->first_condition, rule[1].first_condition);
}

/// Updates the DCS of `next` for an event of `symbol` that was taken as `message`.
inline void fire(const LazyTables& tables, Alternative& next, std::uint32_t message,
                 std::uint32_t symbol) {
  for (const LazyRule* rule :
       {&tables.rules[message], &tables.rules[tables.message_count + symbol]}) {
    for (std::uint32_t i = rule->first_effect; i < rule[1].first_effect; ++i) {
      const LazyEffect& effect = tables.effects[i];
      next.store[effect.word] = (next.store[effect.word] & ~effect.cleared) | effect.set;
    }
  }
}

/// The messages that the events of one symbol match.
struct Matches {
  Matches(const LazyTables& tables, std::uint32_t symbol)
      : first(tables.messages + tables.first_messages[symbol]),
        end(tables.messages + tables.first_messages[symbol + 1]) {
    for (const std::uint32_t* message = first; message != end; ++message) {
      filter.one_of |= message_bits(*message);
      filter.all_of &= message_bits(*message);
    }
  }

  bool contains(std::uint32_t message) const {
    return first + 1 == end ? *first == message : std::binary_search(first, end, message);
  }

  const std::uint32_t* first;
  const std::uint32_t* end;
  MessageFilter filter{0, ~std::uint64_t{0}};
};

/// The start state, without values.
inline Alternatives initial(const LazyTables& tables) {
  const NoData program;
  Stepper stepper(tables, program);
  Process type = stepper.at(tables.start);
  if (stepper.overflowed()) type = {tables.start};  // so that the first step reports the overflow
  return {{std::move(type), {tables.initial_store, tables.initial_store + tables.store_words}}};
}

/// Calls `visit(move, values)` for each move that comes next in `state`, locked or not, whose
/// enclosing guards hold. `values` are the variables just before the move's own action. Moves that
/// `filter` does not ask for may be skipped. Returns false if a limit cut the search short.
template <class Visit, class Program = NoData>
bool for_each_move(const LazyTables& tables, const Alternative& state, Visit visit,
                   const Program& program = {}, MessageFilter filter = {}) {
  Stepper stepper(tables, program, filter, values_in(tables, state, program));
  auto wanted = [&](const LazyMove& move) {
    visit(move, stepper.values());
    return false;
  };
  typename Stepper<Program>::Steps none;
  stepper.add_steps(state.type, wanted, none);
  return !stepper.overflowed();
}

/// Calls `visit(message)` for each message that `state` allows next, as far as that can be told
/// without an event. The program must have been given no event. It tests only the messages for
/// which `is_wanted(message)` is true.
template <class IsWanted, class Visit, class Program>
void for_each_allowed(const LazyTables& tables, const Alternative& state, IsWanted is_wanted,
                      Visit visit, const Program& program, MessageFilter filter = {}) {
  const auto test = [&](const LazyMove& move, const typename Program::Values& before) {
    if (!is_wanted(move.message) || !is_unlocked(tables, state, move.message)) return;
    auto values = before;
    const ActionResult result =
        program.act(uses_data<Program> ? action_of(tables, move) : 0, values);
    if (result == ActionResult::done || result == ActionResult::needs_event) visit(move.message);
  };
  for_each_move(tables, state, test, program, filter);
}

/// What one event does to a set of alternatives.
struct LazyOutcome {
  Reason reason = Reason::accepted;
  /// With the reason `condition`: whether the cause is a value that does not fit its type.
  bool is_out_of_range = false;
  Alternatives next = {};
  /// The messages that took the event, some of them more than once.
  std::vector<std::uint32_t> fired = {};
};

/// The changes to collections that a step has yet to make. lazy_collections.hpp has the form for a
/// program that has any.
template <class Program, bool = uses_collections<Program>>
struct PendingChanges {
  explicit PendingChanges(const Program& /*program*/) {}

  static std::nullptr_t log() { return nullptr; }
  static void note(const Alternatives& /*next*/, const typename Program::Values& /*values*/) {}
  static std::size_t merge(Alternatives& next) {
    normalize(next);
    return next.size();
  }
  static void commit(Alternatives& /*next*/) {}
};

/// Finds every way in which `states` take an event of `symbol`. The outcome's `next` means nothing
/// until `pending` has been committed to it.
template <class Program>
LazyOutcome find_successors(const LazyTables& tables, const Alternatives& states,
                            std::uint32_t symbol, const Program& program,
                            PendingChanges<Program>& pending) {
  if (symbol >= tables.symbol_count) return {Reason::unknown};
  LazyOutcome outcome;
  const Matches matches(tables, symbol);
  Stepper stepper(tables, program, matches.filter);
  typename Stepper<Program>::Steps steps;
  Reason refusal = Reason::unexpected;
  const Alternative* source = nullptr;
  auto wanted = [&](const LazyMove& move) {
    if (!matches.contains(move.message)) return false;
    if (is_unlocked(tables, *source, move.message)) return true;
    refusal = Reason::locked;
    return false;
  };
  for (const Alternative& state : states) {
    source = &state;
    steps.clear();
    stepper.values() = values_in(tables, state, program, pending.log());
    stepper.add_steps(state.type, wanted, steps);
    if (stepper.overflowed() || outcome.next.size() > 100 * max_alternatives)
      return {Reason::overflow};
    for (auto& step : steps) {
      if (depth_of(step.rest) > max_fork_depth) return {Reason::overflow};
      outcome.fired.push_back(step.message);
      Alternative& next = outcome.next.emplace_back(
          Alternative{std::move(step.rest), store_with(tables, state, step.values, program),
                      state.collections});
      pending.note(outcome.next, step.values);
      fire(tables, next, step.message, symbol);
      if constexpr (uses_data<Program>) undo_unmet_armings(tables, state, next, symbol, program);
    }
  }
  if (outcome.next.empty()) {
    if constexpr (uses_data<Program>) refusal = refusal_with_data(tables, states, matches, program);
    return {refusal, refusal == Reason::condition && stepper.met_value_out_of_range()};
  }
  const std::size_t most =
      states.back().collections ? max_alternatives_with_collections : max_alternatives;
  if (pending.merge(outcome.next) > std::max(most, states.size())) return {Reason::overflow};
  return outcome;
}

/// Takes an event of `symbol` in every way that `states` allow. It copies each collection that
/// changes, unless the caller passes `states` again as `dropped`, which an accepted event empties.
template <class Program = NoData>
LazyOutcome successor(const LazyTables& tables, const Alternatives& states, std::uint32_t symbol,
                      const Program& program = {}, Alternatives* dropped = nullptr) {
  PendingChanges<Program> pending(program);
  LazyOutcome outcome = find_successors(tables, states, symbol, program, pending);
  if (outcome.reason != Reason::accepted) return outcome;
  if (dropped != nullptr) dropped->clear();
  pending.commit(outcome.next);
  return outcome;
}

/// Like `successor`, but the outcome has no states, and so no collection is copied.
template <class Program>
LazyOutcome try_event(const LazyTables& tables, const Alternatives& states, std::uint32_t symbol,
                      const Program& program) {
  PendingChanges<Program> pending(program);
  LazyOutcome outcome = find_successors(tables, states, symbol, program, pending);
  outcome.next.clear();
  return outcome;
}

/// The case of `step_in_place` for a branch of a running fork, as far as `move_in_place` covers it.
inline const LazyMove* step_within_fork(const LazyTables& tables, Alternative& state,
                                        std::uint32_t symbol) {
  if (depth_of(state.type) == 0) return nullptr;
  const Matches matches(tables, symbol);
  const LazyMove* found = nullptr;
  std::size_t count = 0;
  const auto note = [&](const LazyMove& move, NoData::Values /*values*/) {
    if (!matches.contains(move.message) || !is_unlocked(tables, state, move.message)) return;
    found = &move;
    ++count;
  };
  if (!for_each_move(tables, state, note, NoData(), matches.filter) || count != 1 ||
      !move_in_place(tables, state.type, *found))
    return nullptr;
  fire(tables, state, found->message, symbol);
  return found;
}

/// A short cut for a single alternative that can take the event in exactly one way: it changes the
/// alternative instead of building a new one. Returns the move that was taken, or null if nothing
/// was changed and `successor` must be called.
template <class Program = NoData>
[[gnu::always_inline]] inline const LazyMove* step_in_place(const LazyTables& tables,
                                                            Alternatives& states,
                                                            std::uint32_t symbol,
                                                            const Program& program = {}) {
  if (symbol >= tables.symbol_count || states.size() != 1) return nullptr;
  if constexpr (uses_data<Program>) {
    return step_with_data(tables, states.front(), symbol, program);
  } else {
    return step_within_fork(tables, states.front(), symbol);
  }
}

/// Moves `states` on by an event of `symbol`, or says why not and leaves them unchanged.
template <class Program = NoData>
[[gnu::always_inline]] inline Verdict step(const LazyTables& tables, Alternatives& states,
                                           std::uint32_t symbol, const Program& program = {}) {
  // A monitor with data has no state if the first value of a variable was out of range.
  if (uses_data<Program> && states.empty()) return {Reason::overflow};
  if (step_in_place(tables, states, symbol, program) != nullptr) return {};
  LazyOutcome outcome = successor(tables, states, symbol, program, &states);
  if (outcome.reason == Reason::accepted) states = std::move(outcome.next);
  return {outcome.is_out_of_range ? Reason::overflow : outcome.reason};
}

/// The verdict that `step` would give.
template <class Program>
Verdict verdict_on(const LazyTables& tables, const Alternatives& states, std::uint32_t symbol,
                   const Program& program) {
  if (states.empty()) return {Reason::overflow};
  const LazyOutcome outcome = try_event(tables, states, symbol, program);
  return {outcome.is_out_of_range ? Reason::overflow : outcome.reason};
}

/// The symbols that may come next, in order.
template <class Symbol, class Program = NoData>
std::vector<Symbol> expected(const LazyTables& tables, const Alternatives& states,
                             const Program& program = {}) {
  std::vector<bool> can_fire(tables.message_count);
  const auto note = [&](std::uint32_t message) { can_fire[message] = true; };
  const auto is_open = [&](std::uint32_t message) { return !can_fire[message]; };
  for (const Alternative& state : states) for_each_allowed(tables, state, is_open, note, program);
  std::vector<Symbol> symbols;
  for (std::uint32_t symbol = 0; symbol < tables.symbol_count; ++symbol) {
    if (std::any_of(tables.messages + tables.first_messages[symbol],
                    tables.messages + tables.first_messages[symbol + 1],
                    [&](std::uint32_t message) { return can_fire[message]; })) {
      symbols.push_back(static_cast<Symbol>(symbol));
    }
  }
  return symbols;
}

/// Whether the conversation may stop in one of `states`.
template <class Program = NoData>
bool can_end(const LazyTables& tables, const Alternatives& states, const Program& program = {}) {
  return std::any_of(states.begin(), states.end(), [&](const Alternative& state) {
    if (!can_end(tables, state.type)) return false;
    // The values are read only if a guard may need them.
    if (!uses_data<Program> || (!state.type.node && tables.endings[state.type.point] == 0))
      return true;
    return Stepper(tables, program, {}, values_in(tables, state, program)).lets_end(state.type);
  });
}

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif
