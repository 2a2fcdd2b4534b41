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

template <class Program>
typename Program::Values values_in(const LazyTables& tables, const Alternative& state,
                                   const Program& program) {
  return program.read(WordReader(state.store.data() + tables.store_words));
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

/// Why none of `states` takes an event, after `stepper` has found no step for it. The reason is
/// `condition` if the event would be taken were it not for the data.
template <class Program>
LazyOutcome refusal_with_data(const LazyTables& tables, const Alternatives& states,
                              const Matches& matches, const Stepper<Program>& stepper) {
  Reason reason = Reason::unexpected;
  for (const Alternative& state : states) {
    const auto visit = [&](const LazyMove& move, NoData::Values /*values*/) {
      if (!matches.contains(move.message) || reason == Reason::condition) return;
      reason = is_unlocked(tables, state, move.message) ? Reason::condition : Reason::locked;
    };
    for_each_move(tables, state, visit, AllConditionsHold(), matches.filter);
  }
  return {reason, reason == Reason::condition && stepper.met_value_out_of_range()};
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
    if (successor(tables, {state}, symbol, program).reason != Reason::accepted) continue;
    if (std::exchange(is_first, false)) agreed = test_in(tables, state, action, program);
    if (!agrees(state)) return ActionResult::out_of_range;
  }
  return agreed;
}

/// The case of `step_in_place` for a state that is a single point. It is inlined so that the
/// compiler reads a header's tables at compile time, which halves the time of a step.
template <class Program>
[[gnu::always_inline]] inline const LazyMove* step_outside_forks(const LazyTables& tables,
                                                                 Alternative& state,
                                                                 std::uint32_t symbol,
                                                                 const Program& program) {
  if (state.type.node || has_armings(tables, symbol)) return nullptr;
  const LazyPoint* point = &tables.points[state.type.point];
  if (point->first_entry != point[1].first_entry) return nullptr;

  // Matches would also compute a filter, which takes longer than this whole step.
  const std::uint32_t* first = tables.messages + tables.first_messages[symbol];
  const std::uint32_t* end = tables.messages + tables.first_messages[symbol + 1];
  auto values = values_in(tables, state, program);
  const LazyMove* found = nullptr;
  for (std::uint32_t i = point->first_move; i < point[1].first_move; ++i) {
    const LazyMove& move = tables.moves[i];
    const bool matches = *first == move.message || std::binary_search(first + 1, end, move.message);
    if (!matches || !is_unlocked(tables, state, move.message)) continue;
    if (found != nullptr) {
      if (test_in(tables, state, tables.move_actions[i], program) == ActionResult::done)
        return nullptr;
    } else if (program.act(tables.move_actions[i], values) == ActionResult::done) {
      found = &move;
    }
  }
  if (found == nullptr || tables.points[found->target].is_fork) return nullptr;
  if (program.has_strings()) {  // they point into the words that would be overwritten
    state.store = store_with(tables, state, values, program);
  } else {
    program.write(values, WordWriter(state.store, state.store.data() + tables.store_words));
  }
  state.type.point = found->target;
  fire(tables, state, found->message, symbol);
  return found;
}

/// Appends one alternative in format 3. See Note [Saved states].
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
  return std::move(one.front());
}

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif
