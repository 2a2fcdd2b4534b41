// The lazy engine: it follows every (type, DCS) state that the events so far can have led to.
#ifndef GT_V1_LAZY_HPP
#define GT_V1_LAZY_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "runtime/gt/event.hpp"
#include "runtime/gt/process.hpp"

namespace gt {
inline namespace v1 {
namespace detail {

/// Past any of these, an event is refused as `overflow`. The first does not stop a set that is
/// larger already from shrinking.
inline constexpr std::size_t max_alternatives = 10000;
inline constexpr std::uint32_t max_fork_depth = 256;
inline constexpr std::size_t max_step_work = 20000000;

/// One (type, DCS) state.
struct Alternative {
  Process type;
  std::vector<std::uint64_t> store;

  bool operator==(const Alternative& other) const {
    return type == other.type && store == other.store;
  }

  std::uint64_t hash() const {
    std::uint64_t result = hash_of(type);
    for (const std::uint64_t word : store) result = mix_hash(result, word);
    return result;
  }
};

using Alternatives = std::vector<Alternative>;

/// The rules of the language for types, on processes.
class Stepper {
 public:
  struct Step {
    std::uint32_t message;
    Process rest;
  };

  /// It may pass over the points that lack what is sought.
  explicit Stepper(const LazyTables& tables, Sought sought = {})
      : tables_(tables), sought_(sought) {}

  /// If so, the steps that were found are not all there are.
  bool overflowed() const { return work_ > max_step_work; }

  /// The process at `point`. A fork is entered at once, so that it has only one form.
  Process at(std::uint32_t point, std::uint32_t depth = 0) {
    if (!tables_.points[point].is_fork) return {point};
    const LazyFork* fork = &tables_.forks[tables_.entries[tables_.points[point].first_entry]];
    const Process branches = start(fork, depth);
    return branches.is_finished() ? Process{point}
                                  : within(branches, fork->handler, fork->after, depth);
  }

  /// Appends each step of `process` by a move for which `wanted(move)`.
  template <class Wanted>
  void add_steps(const Process& process, Wanted& wanted, std::vector<Step>& steps,
                 std::uint32_t depth = 0) {
    const Process* last = &process;
    for (; is_sequence(*last) && spend(1, depth); last = &last->node->rest) {
      // Only the first copy of a part need step: whatever a later one allows, that one does too.
      const ProcessPart& first = last->node->parts.front();
      const std::size_t known = steps.size();
      add_steps(first.process, wanted, steps, depth);
      for (std::size_t i = known; i < steps.size(); ++i)
        steps[i].rest = then(steps[i].rest, tail(*last), depth);
      if (!can_end(tables_, first.process)) return;
    }
    if (!spend(1, depth)) return;
    if (is_fork(*last)) {
      add_fork_steps(*last->node, wanted, steps, depth);
    } else if (last->node) {
      add_catch_steps(*last->node, wanted, steps, depth);
    } else {
      add_point_steps(&tables_.points[last->point], wanted, steps, depth);
    }
  }

  /// `process` with each running branch at `now(point)`, where steps of its own have led it.
  template <class Now>
  Process moved(const Process& process, Now& now) {
    if (!process.node) return at(now(process.point));
    const ProcessNode& node = *process.node;
    std::vector<ProcessPart> parts = node.parts;
    for (ProcessPart& part : parts) part.process = moved(part.process, now);
    if (is_fork(process)) return make_fork(tables_, std::move(parts));
    if (is_sequence(process)) return then(parts.front().process, tail(process), 0);
    return within(parts.front().process, node.handler, node.rest.point, 0);
  }

 private:
  bool spend(std::size_t work, std::uint32_t depth) {
    work_ += depth > max_fork_depth ? max_step_work + 1 : work;
    return !overflowed();
  }

  Process start(const LazyFork* fork, std::uint32_t depth) {
    std::vector<ProcessPart> parts;
    for (std::uint32_t i = fork->first_branch; i < fork[1].first_branch && spend(1, depth + 1);
         ++i) {
      parts.push_back({at(tables_.branches[i], depth + 1), 1});
    }
    return make_fork(tables_, std::move(parts));
  }

  /// A sequence without the first copy of its first part.
  Process tail(const Process& sequence) const {
    const ProcessPart& first = sequence.node->parts.front();
    if (first.count == 1) return sequence.node->rest;
    return prepend(tables_, {first.process, first.count - 1}, sequence.node->rest);
  }

  Process then(const Process& first, const Process& rest, std::uint32_t depth) {
    if (!first.is_finished()) return make_sequence(tables_, first, rest);
    if (!rest.node) return at(rest.point, depth);
    const Process& next = rest.node->parts.front().process;
    if (!is_sequence(rest) || next.node || !tables_.points[next.point].is_fork) return rest;
    return make_sequence(tables_, at(next.point, depth), tail(rest));
  }

  /// A fork of which `branches` is left.
  Process within(const Process& branches, std::uint32_t handler, std::uint32_t after,
                 std::uint32_t depth) {
    if (handler == 0 || branches.is_finished()) return then(branches, {after}, depth);
    return make_catch(tables_, branches, handler, after);
  }

  template <class Wanted>
  void add_catch_steps(const ProcessNode& node, Wanted& wanted, std::vector<Step>& steps,
                       std::uint32_t depth) {
    const Process& body = node.parts.front().process;
    const std::size_t known = steps.size();
    add_steps(body, wanted, steps, depth + 1);
    for (std::size_t i = known; i < steps.size(); ++i)
      steps[i].rest = within(steps[i].rest, node.handler, node.rest.point, depth);
    add_point_steps(&tables_.points[node.handler], wanted, steps, depth);
    if (can_end(tables_, body))
      add_point_steps(&tables_.points[node.rest.point], wanted, steps, depth);
  }

  template <class Wanted>
  void add_point_steps(const LazyPoint* point, Wanted& wanted, std::vector<Step>& steps,
                       std::uint32_t depth) {
    for (std::uint32_t i = point->first_move; i < point[1].first_move; ++i) {
      const LazyMove& move = tables_.moves[i];
      if (wanted(move) && spend(1, depth)) steps.push_back({move.message, at(move.target, depth)});
    }
    for (std::uint32_t i = point->first_entry; i < point[1].first_entry; ++i) {
      const LazyFork* fork = &tables_.forks[tables_.entries[i]];
      const Process branches = start(fork, depth);
      const std::size_t known = steps.size();
      // A fork counts its own depth. A call must count too, or a chain of them would have no bound.
      add_steps(branches, wanted, steps, depth + (is_fork(branches) ? 0U : 1U));
      for (std::size_t j = known; j < steps.size(); ++j)
        steps[j].rest = within(steps[j].rest, fork->handler, fork->after, depth);
    }
  }

  template <class Wanted>
  void add_fork_steps(const ProcessNode& fork, Wanted& wanted, std::vector<Step>& steps,
                      std::uint32_t depth) {
    spend(fork.parts.size(), depth);
    const auto may_step = [points = tables_.points, sought = sought_](const ProcessPart& part) {
      return part.process.node || sought.may_be_in(points[part.process.point].firsts);
    };
    const auto end = fork.parts.end();
    for (auto part = fork.parts.begin(); (part = std::find_if(part, end, may_step)) != end;
         ++part) {
      const std::size_t known = steps.size();
      add_steps(part->process, wanted, steps, depth + 1);
      for (std::size_t i = known; i < steps.size() && spend(fork.parts.size(), depth); ++i) {
        std::vector<ProcessPart> next = fork.parts;
        ProcessPart& moved = next.begin()[part - fork.parts.begin()];
        if (moved.count == 1) {
          moved.process = std::move(steps[i].rest);
        } else {
          --moved.count;
          next.push_back({std::move(steps[i].rest), 1});
        }
        steps[i].rest = make_fork(tables_, std::move(next));
      }
    }
  }

  const LazyTables& tables_;
  Sought sought_;
  std::size_t work_ = 0;
};

/// Whether all or any of the conditions in [first, end) hold.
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

inline bool is_unlocked(const LazyTables& tables, const Alternative& state, std::uint32_t message) {
  const LazyRule* rule = &tables.rules[message];
  return holds(tables, state.store.data(), true, rule->first_condition, rule[1].first_condition);
}

/// What an event of `symbol` does to the DCS, if `message` takes it.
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

/// The messages of one symbol.
struct Matches {
  Matches(const LazyTables& tables, std::uint32_t symbol)
      : first(tables.messages + tables.first_messages[symbol]),
        end(tables.messages + tables.first_messages[symbol + 1]) {
    for (const std::uint32_t* message = first; message != end; ++message) {
      sought.one_of |= message_bits(*message);
      sought.all_of &= message_bits(*message);
    }
  }

  bool contains(std::uint32_t message) const {
    return first + 1 == end ? *first == message : std::binary_search(first, end, message);
  }

  const std::uint32_t* first;
  const std::uint32_t* end;
  Sought sought{0, ~std::uint64_t{0}};
};

inline Alternatives initial(const LazyTables& tables) {
  Stepper stepper(tables);
  Process type = stepper.at(tables.start);
  if (stepper.overflowed()) type = {tables.start};  // so that the first step says so
  return {{std::move(type), {tables.initial_store, tables.initial_store + tables.store_words}}};
}

/// Sorts and drops duplicates, so that equal sets are equal vectors.
inline void normalize(Alternatives& states) {
  std::sort(states.begin(), states.end(),
            [](const Alternative& a, const Alternative& b) { return a.hash() < b.hash(); });
  states.erase(std::unique(states.begin(), states.end()), states.end());
}

struct LazyOutcome {
  Reason reason = Reason::accepted;
  Alternatives next = {};
  /// The messages that took the event, some of them more than once.
  std::vector<std::uint32_t> fired = {};
};

inline LazyOutcome successor(const LazyTables& tables, const Alternatives& states,
                             std::uint32_t symbol) {
  if (symbol >= tables.symbol_count) return {Reason::unknown};
  LazyOutcome outcome;
  const Matches matches(tables, symbol);
  Stepper stepper(tables, matches.sought);
  std::vector<Stepper::Step> steps;
  bool met_lock = false;
  for (const Alternative& state : states) {
    auto wanted = [&](const LazyMove& move) {
      if (!matches.contains(move.message)) return false;
      if (is_unlocked(tables, state, move.message)) return true;
      met_lock = true;
      return false;
    };
    steps.clear();
    stepper.add_steps(state.type, wanted, steps);
    if (stepper.overflowed() || outcome.next.size() > 100 * max_alternatives)
      return {Reason::overflow};
    for (Stepper::Step& step : steps) {
      if (depth_of(step.rest) > max_fork_depth) return {Reason::overflow};
      outcome.fired.push_back(step.message);
      fire(tables, outcome.next.emplace_back(Alternative{std::move(step.rest), state.store}),
           step.message, symbol);
    }
  }
  if (outcome.next.empty()) return {met_lock ? Reason::locked : Reason::unexpected};
  normalize(outcome.next);
  if (outcome.next.size() > std::max(max_alternatives, states.size())) return {Reason::overflow};
  return outcome;
}

/// A short cut for a single state that has a single step, if `move_in_place` can take it. Returns
/// the move, or null if nothing was done.
inline const LazyMove* step_in_place(const LazyTables& tables, Alternatives& states,
                                     std::uint32_t symbol) {
  if (symbol >= tables.symbol_count || states.size() != 1 || depth_of(states.front().type) == 0)
    return nullptr;
  Alternative& state = states.front();
  const Matches matches(tables, symbol);
  const LazyMove* found = nullptr;
  std::size_t count = 0;
  auto wanted = [&](const LazyMove& move) {
    if (matches.contains(move.message) && is_unlocked(tables, state, move.message)) {
      found = &move;
      ++count;
    }
    return false;
  };
  std::vector<Stepper::Step> none;
  Stepper stepper(tables, matches.sought);
  stepper.add_steps(state.type, wanted, none);
  if (count != 1 || stepper.overflowed() || !move_in_place(tables, state.type, *found))
    return nullptr;
  fire(tables, state, found->message, symbol);
  return found;
}

inline Verdict step(const LazyTables& tables, Alternatives& states, std::uint32_t symbol) {
  if (step_in_place(tables, states, symbol) != nullptr) return {};
  LazyOutcome outcome = successor(tables, states, symbol);
  if (outcome.reason == Reason::accepted) states = std::move(outcome.next);
  return {outcome.reason};
}

/// Calls `visit(message)` for each message that a state's type has next, locked or not. It may
/// leave out those that are not sought.
template <class Visit>
void for_each_offer(const LazyTables& tables, const Alternative& state, Visit visit,
                    Sought sought = {}) {
  auto wanted = [&](const LazyMove& move) {
    visit(move.message);
    return false;
  };
  std::vector<Stepper::Step> none;
  Stepper(tables, sought).add_steps(state.type, wanted, none);
}

template <class Symbol>
std::vector<Symbol> expected(const LazyTables& tables, const Alternatives& states) {
  std::vector<bool> can_fire(tables.message_count);
  for (const Alternative& state : states) {
    for_each_offer(tables, state, [&](std::uint32_t message) {
      if (is_unlocked(tables, state, message)) can_fire[message] = true;
    });
  }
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

inline bool can_end(const LazyTables& tables, const Alternatives& states) {
  return std::any_of(states.begin(), states.end(),
                     [&](const Alternative& state) { return can_end(tables, state.type); });
}

}  // namespace detail
}  // namespace v1
}  // namespace gt

#endif
