// What the lazy engine needs only for a protocol with data: the values of the variables, which
// each alternative keeps after its DCS, and the conditions on timers. See Note [Programs].
#ifndef GT_V2_LAZY_DATA_HPP
#define GT_V2_LAZY_DATA_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "runtime/gt/data.hpp"
#include "runtime/gt/lazy_saved.hpp"

namespace gt {
inline namespace v2 {
namespace detail {

/// Writes values into a store, a word for each. A string's word is its length, and its bytes fill
/// the words that follow.
class WordWriter {
 public:
  /// Appends to `words`, or overwrites them from `old` on. Strings can only be appended.
  explicit WordWriter(std::vector<std::uint64_t>& words, std::uint64_t* old = nullptr)
      : words_(words), old_(old) {}

  void operator()(std::string_view text) {
    GT_V2_ASSERT(old_ == nullptr && "a string is never written in place");
    words_.push_back(text.size());
    const std::size_t first = words_.size();
    words_.resize(first + ((text.size() + 7) / 8));
    if (!text.empty()) std::memcpy(&words_[first], text.data(), text.size());
  }
  template <class Number>
  void operator()(Number number) {
    if (old_ != nullptr) {
      *old_++ = to_word(number);
    } else {
      words_.push_back(to_word(number));
    }
  }

 private:
  std::vector<std::uint64_t>& words_;
  std::uint64_t* old_;
};

/// Reads what a WordWriter wrote. The strings that it gives point into the words.
class WordReader {
 public:
  explicit WordReader(const std::uint64_t* words) : next_(words) {}

  void operator()(std::string_view& text) {
    text = {reinterpret_cast<const char*>(next_ + 1), static_cast<std::size_t>(*next_)};
    next_ += 1 + ((text.size() + 7) / 8);
  }
  template <class Number>
  void operator()(Number& number) {
    from_word(*next_++, number);
  }

 private:
  const std::uint64_t* next_;
};

/// Actions on the result record their changes to collections in `log`, unless that is null.
template <class Program, class Log = std::nullptr_t>
typename Program::Values values_in(const LazyTables& tables, const Alternative& state,
                                   const Program& program, [[maybe_unused]] Log log = nullptr) {
  auto values = program.read(WordReader(state.store.data() + tables.store_words));
  if constexpr (uses_collections<Program>)
    values.collections = decltype(values.collections)(state.collections, log);
  return values;
}

template <class Program>
std::vector<std::uint64_t> store_with(const LazyTables& tables, const Alternative& state,
                                      const typename Program::Values& values,
                                      const Program& program) {
  std::vector<std::uint64_t> store;
  store.reserve(state.store.size());
  store.assign(state.store.data(), state.store.data() + tables.store_words);
  program.write(values, WordWriter(store));
  return store;
}

/// The start state, in which the variables have these values.
template <class Program>
Alternatives initial(const LazyTables& tables, const typename Program::Values& values,
                     const Program& program) {
  Alternatives states = initial(tables);
  program.write(values, WordWriter(states.front().store));
  return states;
}

/// A program under which every condition holds. Unlike with NoData, a stepper still knows which
/// points have only guards left, and so cannot be interrupted by a `catch`.
struct AllConditionsHold : NoData {
  static Values read(WordReader /*words*/) { return {}; }
};

/// Why none of `states` takes an event. The reason is `condition` if the event would be taken were
/// it not for the data.
template <class Program>
Reason refusal_with_data(const LazyTables& tables, const Alternatives& states,
                         const Matches& matches, [[maybe_unused]] const Program& program) {
  if constexpr (uses_collections<Program>) {
    return refusal_by_branches(tables, states, matches, program);
  } else {
    Reason reason = Reason::unexpected;
    for (const Alternative& state : states) {
      const auto visit = [&](const LazyMove& move, NoData::Values /*values*/) {
        if (!matches.contains(move.message) || reason == Reason::condition) return;
        reason = is_unlocked(tables, state, move.message) ? Reason::condition : Reason::locked;
      };
      for_each_move(tables, state, visit, AllConditionsHold(), matches.filter);
    }
    return reason;
  }
}

/// Whether a `where` decides if an event of `symbol` arms some timeout.
inline bool has_armings(const LazyTables& tables, std::uint32_t symbol) {
  const std::uint32_t* firsts = tables.first_armings;
  return firsts != nullptr && firsts[symbol] != firsts[symbol + 1];
}

/// Runs an action on a copy of the values of `state`.
template <class Program>
ActionResult test_in(const LazyTables& tables, const Alternative& state, std::uint32_t action,
                     const Program& program) {
  auto values = values_in(tables, state, program);
  return program.act(action, values);
}

/// `fire` arms every timeout that some event of `symbol` arms. This gives each one whose `where`
/// the present event does not meet the bit that it had `before`.
template <class Program>
void undo_unmet_armings(const LazyTables& tables, const Alternative& before, Alternative& next,
                        std::uint32_t symbol, const Program& program) {
  if (!has_armings(tables, symbol)) return;
  for (auto i = tables.first_armings[symbol]; i < tables.first_armings[symbol + 1]; ++i) {
    const auto [bit, action] = tables.armings[i];
    if (test_in(tables, before, action, program) != ActionResult::done)
      next.store[bit / 64] &= before.store[bit / 64] | ~(std::uint64_t{1} << (bit % 64));
  }
}

/// Tests a timer's condition on the event, before the step. A conversation has one set of timers
/// for all its alternatives, so the result is `out_of_range` if those that take the event disagree.
template <class Program>
ActionResult test_for_timer(const LazyTables& tables, const Alternatives& states,
                            std::uint32_t symbol, std::uint32_t action, const Program& program) {
  if (action == 0 || states.empty()) return ActionResult::done;
  ActionResult agreed = test_in(tables, states.front(), action, program);
  const auto agrees = [&](const Alternative& state) {
    return test_in(tables, state, action, program) == agreed;
  };
  if (std::all_of(states.begin() + 1, states.end(), agrees)) return agreed;

  bool is_first = true;
  for (const Alternative& state : states) {
    if (try_event(tables, {state}, symbol, program).reason != Reason::accepted) continue;
    if (std::exchange(is_first, false)) agreed = test_in(tables, state, action, program);
    if (!agrees(state)) return ActionResult::out_of_range;
  }
  return agreed;
}

/// The log for the changes of one action, which is empty if the program has no collections.
template <class Program, bool = uses_collections<Program>>
struct ActionLog {
  static std::nullptr_t get() { return nullptr; }
};
template <class Program>
struct ActionLog<Program, true> {
  auto* get() { return &changes; }

  typename decltype(Program::Values::collections)::Log changes;
};

/// Gives `state` the values that an action left, and makes the changes that it recorded in `log`.
template <class Program>
[[gnu::always_inline]] inline void commit(const LazyTables& tables, Alternative& state,
                                          const typename Program::Values& values,
                                          [[maybe_unused]] const ActionLog<Program>& log,
                                          const Program& program) {
  if (program.has_strings()) {  // they point into the words that would be overwritten
    state.store = store_with(tables, state, values, program);
  } else {
    program.write(values, WordWriter(state.store, state.store.data() + tables.store_words));
  }
  if constexpr (uses_collections<Program>) {
    if (log.changes.size() > 0)
      log.changes.apply(values.collections.recorded(), program.shapes(), state.collections);
  }
}

/// Runs an action that is no step of the type, and changes `state` if it is done.
template <class Program>
ActionResult run_action(const LazyTables& tables, Alternative& state, std::uint32_t action,
                        const Program& program) {
  ActionLog<Program> log;
  auto values = values_in(tables, state, program, log.get());
  const ActionResult result = program.act(action, values);
  if (result == ActionResult::done) commit(tables, state, values, log, program);
  return result;
}

/// The same on each alternative. It gives the best of their results.
template <class Program>
ActionResult run_action(const LazyTables& tables, Alternatives& states, std::uint32_t action,
                        const Program& program) {
  if (states.size() == 1) return run_action(tables, states.front(), action, program);
  // Alternatives that share their collections and make the same changes go on sharing them.
  PendingChanges<Program> pending(program);
  ActionResult best_result = ActionResult::refused;
  Alternatives next;
  for (const Alternative& state : states) {
    auto values = values_in(tables, state, program, pending.log());
    const ActionResult result = program.act(action, values);
    best_result = best(best_result, result);
    next.push_back(state);
    if (result != ActionResult::done) continue;
    next.back().store = store_with(tables, state, values, program);
    pending.note(next, values);
  }
  pending.merge(next);
  states = std::move(next);
  pending.commit(states);
  return best_result;
}

/// Looks for the one way in which a state takes an event, among the moves of its running branches.
/// Its searches return false if there may be another way, or if they cannot tell cheaply.
template <class Program>
struct OnlyMove {
  bool matches(std::uint32_t message) const {
    return *first_message == message || std::binary_search(first_message + 1, end_message, message);
  }

  /// Whether the event may be the first of a fork that starts at `point`.
  bool may_enter(const LazyPoint* point, std::uint32_t depth = 0) const {
    for (std::uint32_t i = point->first_entry; i < point[1].first_entry; ++i) {
      const LazyFork* fork = &tables.forks[tables.entries[i]];
      for (std::uint32_t j = fork->first_branch; j < fork[1].first_branch; ++j) {
        if (depth == 2 || may_take(tables.branches[j], depth + 1)) return true;
      }
    }
    return false;
  }

  bool may_take(std::uint32_t number, std::uint32_t depth = 0) const {
    const LazyPoint* point = &tables.points[number];
    for (std::uint32_t i = point->first_move; i < point[1].first_move; ++i) {
      if (matches(tables.moves[i].message)) return true;
    }
    return may_enter(point, depth);
  }

  [[gnu::always_inline]] bool search(std::uint32_t number) {
    const LazyPoint* point = &tables.points[number];
    if (point->first_entry != point[1].first_entry && may_enter(point)) return false;
    for (std::uint32_t i = point->first_move; i < point[1].first_move; ++i) {
      const LazyMove& move = tables.moves[i];
      if (!matches(move.message) || !is_unlocked(tables, state, move.message)) continue;
      if (found != nullptr) {
        if (test_in(tables, state, tables.move_actions[i], program) == ActionResult::done)
          return false;
        continue;
      }
      if constexpr (uses_collections<Program>) values.collections.forget_recorded();
      if (program.act(tables.move_actions[i], values) != ActionResult::done) continue;
      found = &move;
      is_loop = move.target == number;
    }
    return true;
  }

  bool search(const ProcessNode& node, MessageFilter filter) {
    for (const auto& [part, count] : node.parts) {
      if (!part.node && !filter.may_match(tables.points[part.point].firsts)) continue;
      const LazyMove* before = found;
      if (!(part.node ? search(*part.node, filter) : search(part.point)) ||
          (count > 1 && found != before))
        return false;
    }
    if (node.form == ProcessNode::fork) return true;
    if (node.handler != 0 && may_take(node.handler)) return false;
    return !can_end(tables, node.parts.front().process) ||
           (!node.rest.node && !may_take(node.rest.point));
  }

  const LazyTables& tables;
  const Alternative& state;
  const Program& program;
  const std::uint32_t* first_message;
  const std::uint32_t* end_message;
  /// The values after the move, once it is found.
  typename Program::Values values;
  const LazyMove* found = nullptr;
  /// Whether the move leaves its branch where it was, as every step of an `each` does.
  bool is_loop = false;
};

/// The case of `step_in_place` for a protocol with data. It is inlined so that the compiler reads a
/// header's tables at compile time, which halves the time of a step outside forks.
template <class Program>
[[gnu::always_inline]] inline const LazyMove* step_with_data(const LazyTables& tables,
                                                             Alternative& state,
                                                             std::uint32_t symbol,
                                                             const Program& program) {
  if (has_armings(tables, symbol)) return nullptr;
  ActionLog<Program> log;
  OnlyMove<Program> only{tables,
                         state,
                         program,
                         tables.messages + tables.first_messages[symbol],
                         tables.messages + tables.first_messages[symbol + 1],
                         values_in(tables, state, program, log.get())};
  // Working out a filter takes longer than a whole step outside forks.
  const bool is_sure = state.type.node
                           ? only.search(*state.type.node, Matches(tables, symbol).filter)
                           : only.search(state.type.point);
  const LazyMove* found = only.found;
  if (!is_sure || found == nullptr || tables.points[found->target].is_fork) return nullptr;
  if (!state.type.node) {
    state.type.point = found->target;
  } else if (!only.is_loop && !move_in_place(tables, state.type, *found)) {
    return nullptr;
  }
  commit(tables, state, only.values, log, program);
  fire(tables, state, found->message, symbol);
  return found;
}

/// Appends one alternative in format 3 or 5. See Note [Saved states].
template <class Program>
void put_with_values(Bytes& bytes, const LazyTables& tables, std::uint64_t fingerprint,
                     const Alternative& state, const Program& program) {
  const auto put_value = [&](const auto& value) {
    if constexpr (std::is_arithmetic_v<std::decay_t<decltype(value)>>) {
      put(bytes, to_word(value), 8);
    } else {
      put(bytes, value.size(), 8);
      for (const auto byte : value) bytes.push_back(static_cast<std::uint8_t>(byte));
    }
  };
  put_value(save(tables, fingerprint, {state}));
  const auto values = values_in(tables, state, program);
  program.visit(values, put_value);
  if constexpr (uses_collections<Program>) put_collections(bytes, state, program);
}

/// Reads what `put_with_values` wrote. The result means nothing if `reader` is then invalid.
template <class Program>
Alternative get_with_values(SavedReader& reader, const LazyTables& tables,
                            std::uint64_t fingerprint, const Program& program) {
  const auto get_value = [&](auto& value) {
    if constexpr (std::is_arithmetic_v<std::decay_t<decltype(value)>>) {
      from_word(reader.get(8), value);
    } else {
      value = reader.get_text();
    }
  };
  const std::string_view alone = reader.get_text();
  typename Program::Values values;
  program.visit(values, get_value);
  Alternatives one;
  if (!reader.require(restore(tables, reinterpret_cast<const std::uint8_t*>(alone.data()),
                              alone.size(), fingerprint, one)))
    return {};
  program.write(values, WordWriter(one.front().store));
  if constexpr (uses_collections<Program>) get_collections(reader, one.front(), program);
  return std::move(one.front());
}

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif
