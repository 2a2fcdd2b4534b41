#include "compiler/branches/branch_tables.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include <array>
#include <cassert>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "compiler/model/structure.h"

namespace gtc {
namespace {

using Kind = Term::Kind;

/// Whether a point keeps the rules of Note [Branches and points] that the engines rely on.
[[maybe_unused]] bool is_well_formed(const Branch& branch, const Point& point) {
  const auto enters_forks = [&](const Steps& steps) {
    return (steps.entry_actions.empty() || steps.entry_actions.size() == steps.entries.size()) &&
           llvm::none_of(steps.entries,
                         [&](PointIndex entry) { return branch.points[entry].fork.empty(); });
  };
  return enters_forks(point.steps) && enters_forks(point.escapes) &&
         (point.escapes.empty() || point.fork.size() == 1) &&
         (point.stack != StackId::empty || (point.can_end && point.steps.empty()));
}

class TableBuilder {
 public:
  TableBuilder(const Protocol& protocol, Sharing sharing, const Budget& budget)
      : protocol_(protocol),
        sharing_(sharing),
        bytes_left_(budget.max_bytes()),
        empty_(empty_terms(protocol)),
        active_(active_terms(protocol)),
        alike_(first_alike(protocol)),
        unbounded_(unbounded_terms(protocol)),
        has_silent_terms_(llvm::any_of(
            protocol.terms,
            [](const Term& term) { return term.kind == Kind::guard || term.kind == Kind::let; })),
        endings_(has_silent_terms_ ? endings(protocol) : IdVector<TermId, ExprId>()) {
    stack_numbers_.intern(std::array{~Word{0}});
    tables_.stacks.add({});
    notes_.add({});
  }

  BranchTables build() && {
    branch_of(protocol_.main);
    while (tables_.branches.size() < starts_.size()) add_branch(starts_[tables_.branches.size()]);
    return std::move(tables_);
  }

 private:
  /// The stack at which a search for first messages stops. It is set for the handler of a `catch`,
  /// since what follows the handler does not interrupt. Of two floors under one stack, the deeper
  /// has the lower id.
  using Floor = std::optional<StackId>;

  struct StackNotes {
    std::optional<StackId> unfolded;
    std::uint32_t last_visit = 0;
    /// The deepest floor with which the search `last_visit` has come to this stack.
    Floor floor;
  };

  struct Search {
    StackId stack;
    Floor floor;
    /// The guards and `let`s on the way.
    ActionId path = ActionId::none;
  };

  /// Takes `bytes` from the budget, and throws TooLarge if it has run out.
  void charge(std::size_t bytes) {
    if (bytes > bytes_left_) {
      throw TooLarge(
          "the type is too large once its definitions and repetitions are written out",
          "look for definitions that each use the next more than once, and for long runs "
          "of optional parts; or raise `--max-states`");
    }
    bytes_left_ -= bytes;
  }

  /// The stack of `term` on top of `rest`. A term that can do nothing but end is left out.
  StackId push(TermId term, StackId rest) {
    if (!active_[term] && (!has_silent_terms_ || endings_[term] == ExprId::yes)) return rest;
    if (sharing_ == Sharing::alike_terms) term = alike_[term];
    const auto stack =
        id_at<StackId>(stack_numbers_.intern(std::array{(Word{index(term)} << 32U) | index(rest)}));
    if (index(stack) == tables_.stacks.size()) {
      charge(sizeof(Stack) + sizeof(StackNotes) + (3 * sizeof(Word)));
      tables_.stacks.add({term, rest,
                          mix(tables_.stacks[rest].fingerprint, index(alike_[term]) + 1),
                          active_[term] || tables_.stacks[rest].has_message});
      notes_.add({});
    }
    return stack;
  }

  /// Whether a stack starts with a fork, a `catch` or a call.
  bool has_branches(StackId id) const {
    const Stack& stack = tables_.stacks[id];
    const Term& top = protocol_.terms[stack.top];
    if (id == StackId::empty || !active_[stack.top]) return false;
    if (top.kind == Kind::fork || top.kind == Kind::catching) return true;
    return top.kind == Kind::reference && unbounded_[protocol_.definitions[top.definition].body] &&
           stack.rest != StackId::empty;
  }

  /// The same type with neither a sequence nor a plain reference on top.
  StackId unfold(StackId stack) {
    llvm::SmallVector<StackId> passed;
    while (stack != StackId::empty && !notes_[stack].unfolded) {
      passed.push_back(stack);
      const TermId top = tables_.stacks[stack].top;
      const Kind kind = protocol_.terms[top].kind;
      if (kind != Kind::reference && kind != Kind::sequence) break;
      if (has_branches(stack)) break;
      stack = tables_.stacks[stack].rest;
      for (const TermId part : llvm::reverse(parts(protocol_, top))) stack = push(part, stack);
    }
    stack = notes_[stack].unfolded.value_or(stack);
    for (const StackId each : passed) notes_[each].unfolded = stack;
    return stack;
  }

  BranchId branch_of(TermId term) {
    const StackId start = push(term, StackId::empty);
    const auto [entry, is_new] =
        branch_numbers_.try_emplace(index(unfold(start)), id_at<BranchId>(starts_.size()));
    if (is_new) starts_.push_back(start);
    return entry->second;
  }

  PointIndex point_of(StackId folded) {
    const StackId stack = unfold(folded);
    const auto [entry, is_new] =
        point_numbers_.try_emplace(index(stack), static_cast<PointIndex>(branch_.points.size()));
    if (is_new) {
      charge(2 * sizeof(Point));
      if (stack == StackId::empty) branch_.finished = entry->second;
      branch_.points.emplace_back();
      branch_.points.back().stack = stack;
      branch_.points.back().folded = folded;
    }
    return entry->second;
  }

  void add_branch(StackId start) {
    point_numbers_.shrink_and_clear();
    point_of(start);
    // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to the points
    for (std::size_t next = 0; next < branch_.points.size(); ++next) {
      Point point = branch_.points[next];  // a copy, since filling it in adds more points
      StackId rest = point.stack;
      const Stack stack = tables_.stacks[point.stack];
      if (has_branches(point.stack)) {
        std::span<const TermId> branches = parts(protocol_, stack.top);
        if (protocol_.terms[stack.top].kind == Kind::catching) {
          add_first_steps(handler_of(stack), point.escapes);
          branches = branches.first(1);
        }
        for (const TermId part : branches) point.fork.push_back({branch_of(part), 0});
        charge(point.fork.size_in_bytes());
        point.after_fork = point_of(stack.rest);
        rest = stack.rest;
      }
      point.can_end = add_first_steps({rest, std::nullopt}, point.steps);
      if (has_silent_terms_ && point.can_end) point.ending = ending_of(rest);
      branch_.points[next] = std::move(point);
    }
    assert(llvm::all_of(branch_.points,
                        [&](const Point& point) { return is_well_formed(branch_, point); }) &&
           "entries are forks, only a `catch` has escapes, and a finished branch can only end");
    tables_.branches.add(std::exchange(branch_, {}));
  }

  Search handler_of(Stack catching, ActionId path = ActionId::none) {
    return {push(protocol_.terms[catching.top].operands.back(), catching.rest), catching.rest,
            path};
  }

  /// Follows the rules of the language from `start` to each message or fork that can come first,
  /// in the order of the source. Returns whether it can end there.
  bool add_first_steps(Search start, Steps& steps) {
    if (has_silent_terms_) return add_guarded_steps(start, steps);
    bool can_end = false;
    ++visit_;
    for (work_ = {start}; !work_.empty();) {
      const auto [folded, floor, path] = work_.pop_back_val();
      if (folded == floor) continue;
      const StackId id = unfold(folded);
      charge(3 * sizeof(Move));  // for the move, the vector's spare room, and the time taken
      const bool is_new = std::exchange(notes_[id].last_visit, visit_) != visit_;
      if (!is_new && notes_[id].floor <= floor) continue;
      notes_[id].floor = floor;
      const Stack stack = tables_.stacks[id];
      const Term& term = protocol_.terms[stack.top];
      if (id == StackId::empty) {
        can_end = true;
      } else if (term.kind == Kind::message) {
        if (is_new)
          steps.moves.push_back(
              {term.message, point_of(stack.rest), stack.top, ActionId::none, term.action});
      } else {
        if (is_new && has_branches(id)) steps.entries.push_back(point_of(folded));
        search_past(id, floor);
      }
    }
    return can_end;
  }

  /// Queues the operands of a stack's top term, and the rest of the stack if that term can be
  /// empty.
  void search_past(StackId id, Floor floor) {
    const Stack stack = tables_.stacks[id];
    const Term& term = protocol_.terms[stack.top];
    if (term.kind != Kind::choice && empty_[stack.top]) work_.push_back({stack.rest, floor});
    if (term.kind == Kind::catching) work_.push_back(handler_of(stack));
    if (has_branches(id)) return;
    for (const TermId operand : llvm::reverse(term.operands))
      work_.push_back({push(operand, term.kind == Kind::star ? id : stack.rest), floor});
  }

  /// `add_first_steps` for a protocol with guards or `let`s, where each step needs the action of
  /// the way to it. A term's operands are searched only up to the term's own end, and what follows
  /// the term is searched once, so that a choice among guards does not multiply what follows it.
  bool add_guarded_steps(Search start, Steps& steps) {
    Expressions& expressions = protocol_.expressions;
    bool can_end = false;
    std::set<std::tuple<StackId, Floor, ActionId>> seen;
    for (work_ = {start}; !work_.empty();) {
      const auto [folded, floor, path] = work_.pop_back_val();
      if (folded == floor) continue;
      const StackId id = unfold(folded);
      charge(64 * sizeof(Move));
      can_end |= id == StackId::empty;
      if (id == StackId::empty || id == floor || !seen.emplace(id, floor, path).second) continue;

      const Stack stack = tables_.stacks[id];
      const Term& term = protocol_.terms[stack.top];
      const ActionId action = expressions.then(path, term.action);
      if (empty_[stack.top]) {
        work_.push_back(
            {stack.rest, floor, expressions.then(path, expressions.action(endings_[stack.top]))});
      }
      if (term.kind == Kind::message) {
        steps.moves.push_back({term.message, point_of(stack.rest), stack.top, path, action});
      } else if (term.kind == Kind::guard) {
        steps.guards.push_back({stack.top, path, action});
      } else if (has_branches(id)) {
        steps.entries.push_back(point_of(folded));
        steps.entry_actions.push_back(path);
        if (term.kind == Kind::catching) work_.push_back(handler_of(stack, path));
      } else {
        search_within(id, action);
      }
    }
    return can_end;
  }

  void search_within(StackId id, ActionId path) {
    const Stack stack = tables_.stacks[id];
    const Term& term = protocol_.terms[stack.top];
    const StackId rest = term.kind == Kind::star ? id : stack.rest;
    const std::span<const TermId> operands = term.operands;
    for (const TermId operand :
         llvm::reverse(term.kind == Kind::catching ? operands.first(1) : operands))
      work_.push_back({push(operand, rest), rest, path});
  }

  /// The condition under which a stack can end. Its terms must all be able to be empty.
  ExprId ending_of(StackId id) {
    llvm::SmallVector<ExprId> conditions;
    for (; id != StackId::empty; id = tables_.stacks[id].rest)
      conditions.push_back(endings_[tables_.stacks[id].top]);
    return protocol_.expressions.all(conditions);
  }

  const Protocol& protocol_;
  Sharing sharing_;
  std::size_t bytes_left_;
  IdVector<TermId, bool> empty_;
  IdVector<TermId, bool> active_;
  IdVector<TermId, TermId> alike_;
  IdVector<TermId, bool> unbounded_;
  bool has_silent_terms_;
  IdVector<TermId, ExprId> endings_;

  BranchTables tables_;
  WordTable stack_numbers_{1};
  IdVector<StackId, StackNotes> notes_;
  llvm::DenseMap<std::uint32_t, BranchId> branch_numbers_;
  std::vector<StackId> starts_;

  Branch branch_;
  llvm::DenseMap<std::uint32_t, PointIndex> point_numbers_;
  llvm::SmallVector<Search> work_;
  std::uint32_t visit_ = 0;
};

}  // namespace

BranchTables build_branch_tables(const Protocol& protocol, Sharing sharing, const Budget& budget) {
  return TableBuilder(protocol, sharing, budget).build();
}

}  // namespace gtc
