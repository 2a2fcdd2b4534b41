// The semantics of global types in the lazy engine: the steps that a process can take.
#ifndef GT_V2_STEPPER_HPP
#define GT_V2_STEPPER_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "runtime/gt/action.hpp"
#include "runtime/gt/process.hpp"

namespace gt {
inline namespace v2 {
namespace detail {

// Note [Programs]
//
// The tables refer to a protocol's actions by number, and a *program* runs them on one event. In a
// header the program is generated code, and in gtc itself it is an interpreter. A program has:
//
//   Values                             the variables; it refers to strings, and does not own them
//   ActionResult act(action, Values&)  runs an action, and changes the values only if it is `done`
//   Values read(WordReader)            unpacks the values from the store of a state
//   void write(Values, WordWriter)     packs them
//   bool has_strings()                 whether any variable is a string
//   void visit(Values&, visitor)       calls `visitor` with each value; needed only for saving
//
// Action 0 always holds and does nothing. If the protocol has collections, `Values` has a
// CollectionAccess named `collections` (see Note [Changes]), and the program also has:
//
//   const RowShape* shapes()           the shape of each collection
//   collection_count()                 their number; needed only for saving
//   relaxed(action, tests_locks)       the action that tests only whether the branch of an `each`
//                                      has the step next, and perhaps that it is not locked

/// The empty program, for a protocol without data. With it, the engine reads none of the tables of
/// actions, and the compiler removes all that handles values.
struct NoData {
  struct Values {};
  static ActionResult act(std::uint32_t /*action*/, Values& /*values*/) {
    return ActionResult::done;
  }
};

template <class Program>
inline constexpr bool uses_data = !std::is_same_v<Program, NoData>;

template <class Program, class = void>
inline constexpr bool uses_collections = false;
template <class Program>
inline constexpr bool
    uses_collections<Program, std::void_t<typename decltype(Program::Values::collections)::Log>> =
        true;

/// An event is refused as `overflow` if it would nest forks deeper than this, or if finding its
/// steps would visit or copy more parts of processes than this.
inline constexpr std::uint32_t max_fork_depth = 256;
inline constexpr std::size_t max_step_work = 20000000;

/// Finds the steps of a process, by the rules of the language for sequences, forks and `catch`. It
/// runs the actions on the way, but knows nothing of the DCS or of events: its caller picks the
/// moves that are wanted. One stepper serves one event, since it counts its work against the limit.
template <class Program>
class Stepper {
 public:
  using Values = typename Program::Values;

  /// A message that can come next, with the values and the process that it leaves.
  struct Step {
    std::uint32_t message;
    Values values;
    Process rest;
  };
  using Steps = std::vector<Step>;

  /// `tables` and `program` must outlive the stepper. It may skip the points that `filter` rules
  /// out.
  Stepper(const LazyTables& tables, const Program& program, MessageFilter filter = {},
          Values values = {})
      : tables_(tables), program_(program), filter_(filter), values_(std::move(values)) {}

  /// The variables of the state that is stepped. During a call of `wanted`, they include the `let`s
  /// of the forks that the move enters.
  Values& values() { return values_; }

  /// Whether a limit was passed. If so, some steps may not have been found.
  bool overflowed() const { return work_ > max_step_work; }

  /// Whether any action has failed because a value did not fit its type.
  bool met_value_out_of_range() const { return met_value_out_of_range_; }

  /// Whether the guards at the end of a process hold, given that its type can end.
  bool lets_end(const Process& process) {
    return !uses_data<Program> || !any_point(process, [&](std::uint32_t each) {
      return tables_.endings[each] != 0 && !passes(tables_.endings, each, values_);
    });
  }

  /// The process at `point`. A fork is entered at once, so that it has only one form.
  Process at(std::uint32_t point, std::uint32_t depth = 0) {
    GT_V2_ASSERT(point < tables_.point_count && "the point is in the tables");
    if (!tables_.points[point].is_fork) return {point};
    const LazyFork* fork = &tables_.forks[tables_.entries[tables_.points[point].first_entry]];
    const Process branches = start(fork, depth);
    return branches.is_finished() ? Process{point}
                                  : within(branches, fork->handler, fork->after, depth);
  }

  /// Appends a step of `process` for each move for which `wanted(move)` is true and whose action
  /// is done.
  template <class Wanted>
  void add_steps(const Process& process, Wanted& wanted, Steps& steps, std::uint32_t depth = 0) {
    const Process* last = &process;
    for (; is_sequence(*last) && spend(1, depth); last = &last->node->rest) {
      const ProcessPart& first = last->node->parts.front();
      const std::size_t known = steps.size();
      add_steps(first.process, wanted, steps, depth);
      for (std::size_t i = known; i < steps.size(); ++i)
        steps[i].rest = then(steps[i].rest, tail(*last), depth);
      if (!ends(first.process)) return;
      // Whatever a later copy of a part allows, the first does too, unless a guard can keep the
      // copies between them from ending.
      if constexpr (uses_data<Program>) {
        if (first.count > 1 && has_point_in(tables_.endings, first.process))
          add_steps_of_copies(*last->node, wanted, steps, depth);
      }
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

  /// Rebuilds `process` with each running branch moved from its point to `now(point)`.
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
  /// Counts work that is done at a depth of forks. Returns false once a limit is passed.
  bool spend(std::size_t work, std::uint32_t depth) {
    work_ += depth > max_fork_depth ? max_step_work + 1 : work;
    return !overflowed();
  }

  /// Runs `actions[index]` on `changed`, and returns whether it was done.
  bool passes(const std::uint32_t* actions, std::uint32_t index, Values& changed) {
    const ActionResult result = program_.act(uses_data<Program> ? actions[index] : 0, changed);
    if (result == ActionResult::out_of_range) met_value_out_of_range_ = true;
    return result == ActionResult::done;
  }

  /// Whether `process` has a point whose entry in `table` is not 0.
  template <class Entry>
  static bool has_point_in(const Entry* table, const Process& process) {
    return any_point(process, [&](std::uint32_t each) { return table[each] != 0; });
  }

  bool ends(const Process& process) { return can_end(tables_, process) && lets_end(process); }

  /// The branches of `fork`, each at its start.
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

  /// The sequence of `first` and `rest`. If a fork thereby comes to the front, it is entered.
  Process then(const Process& first, const Process& rest, std::uint32_t depth) {
    if (!first.is_finished()) return make_sequence(tables_, first, rest);
    if (!rest.node) return at(rest.point, depth);
    const Process& next = rest.node->parts.front().process;
    if (!is_sequence(rest) || next.node || !tables_.points[next.point].is_fork) return rest;
    return make_sequence(tables_, at(next.point, depth), tail(rest));
  }

  /// The process for a fork or a `catch` (see LazyFork) of which `branches` is left to run.
  Process within(const Process& branches, std::uint32_t handler, std::uint32_t after,
                 std::uint32_t depth) {
    if (handler == 0 || branches.is_finished()) return then(branches, {after}, depth);
    return make_catch(tables_, branches, handler, after);
  }

  /// Adds the steps of the second and later copies of a sequence's first part.
  template <class Wanted>
  void add_steps_of_copies(const ProcessNode& sequence, Wanted& wanted, Steps& steps,
                           std::uint32_t depth) {
    const ProcessPart& first = sequence.parts.front();
    for (std::uint64_t left = first.count - 1; left-- > 0 && spend(1, depth);) {
      const std::size_t known = steps.size();
      add_steps(first.process, wanted, steps, depth);
      if (steps.size() == known) return;
      const Process rest =
          left == 0 ? sequence.rest : prepend(tables_, {first.process, left}, sequence.rest);
      for (std::size_t i = known; i < steps.size(); ++i)
        steps[i].rest = then(steps[i].rest, rest, depth);
    }
  }

  template <class Wanted>
  void add_catch_steps(const ProcessNode& node, Wanted& wanted, Steps& steps, std::uint32_t depth) {
    const Process& body = node.parts.front().process;
    const std::size_t known = steps.size();
    add_steps(body, wanted, steps, depth + 1);
    for (std::size_t i = known; i < steps.size(); ++i)
      steps[i].rest = within(steps[i].rest, node.handler, node.rest.point, depth);
    // A body that has only guards left can no longer be interrupted.
    if (!uses_data<Program> || has_point_in(tables_.has_message, body))
      add_point_steps(&tables_.points[node.handler], wanted, steps, depth);
    if (ends(body)) add_point_steps(&tables_.points[node.rest.point], wanted, steps, depth);
  }

  template <class Wanted>
  void add_point_steps(const LazyPoint* point, Wanted& wanted, Steps& steps, std::uint32_t depth) {
    for (std::uint32_t i = point->first_move; i < point[1].first_move; ++i) {
      const LazyMove& move = tables_.moves[i];
      if (!wanted(move)) continue;
      Values after = values_;
      if (passes(tables_.move_actions, i, after) && spend(1, depth))
        steps.push_back({move.message, std::move(after), at(move.target, depth)});
    }
    for (std::uint32_t i = point->first_entry; i < point[1].first_entry; ++i) {
      const Values outside = values_;
      if (!passes(tables_.entry_actions, i, values_)) continue;
      const LazyFork* fork = &tables_.forks[tables_.entries[i]];
      const Process branches = start(fork, depth);
      const std::size_t known = steps.size();
      // A fork counts its own depth. A call must count too, or a chain of them would have no bound.
      add_steps(branches, wanted, steps, depth + (is_fork(branches) ? 0U : 1U));
      for (std::size_t j = known; j < steps.size(); ++j)
        steps[j].rest = within(steps[j].rest, fork->handler, fork->after, depth);
      values_ = outside;
    }
  }

  template <class Wanted>
  void add_fork_steps(const ProcessNode& fork, Wanted& wanted, Steps& steps, std::uint32_t depth) {
    spend(fork.parts.size(), depth);
    const auto may_step = [points = tables_.points, filter = filter_](const ProcessPart& part) {
      return part.process.node || filter.may_match(points[part.process.point].firsts);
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
  const Program& program_;
  MessageFilter filter_;
  Values values_;
  std::size_t work_ = 0;
  bool met_value_out_of_range_ = false;
};

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif
