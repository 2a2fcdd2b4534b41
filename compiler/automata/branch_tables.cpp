#include "compiler/automata/branch_tables.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

using Kind = Term::Kind;

class TableBuilder {
 public:
  TableBuilder(const Protocol& protocol, Sharing sharing, const Budget& budget)
      : protocol_(protocol),
        sharing_(sharing),
        bytes_left_(budget.max_bytes()),
        empty_(empty_terms(protocol)),
        alike_(first_alike(protocol)),
        unbounded_(unbounded_definitions(protocol)) {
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
  struct StackNotes {
    std::optional<StackId> unfolded;
    std::uint32_t last_visit = 0;
  };

  void charge(std::size_t bytes) {
    if (bytes > bytes_left_) {
      throw TooLarge(
          "the type is too large once its definitions and repetitions are written out",
          "look for definitions that each use the next more than once, and for long runs "
          "of optional parts; or raise `--max-states`");
    }
    bytes_left_ -= bytes;
  }

  StackId push(TermId term, StackId rest) {
    if (sharing_ == Sharing::alike_terms) term = alike_[term];
    const auto stack =
        id_at<StackId>(stack_numbers_.intern(std::array{(Word{index(term)} << 32U) | index(rest)}));
    if (index(stack) == tables_.stacks.size()) {
      charge(sizeof(Stack) + sizeof(StackNotes) + (3 * sizeof(Word)));
      tables_.stacks.add(
          {term, rest, mix(tables_.stacks[rest].fingerprint, index(alike_[term]) + 1)});
      notes_.add({});
    }
    return stack;
  }

  /// Whether a stack starts with a fork or a call.
  bool has_branches(StackId id) const {
    const Stack& stack = tables_.stacks[id];
    const Term& top = protocol_.terms[stack.top];
    if (id == StackId::empty || top.kind == Kind::fork) return id != StackId::empty;
    return top.kind == Kind::reference && unbounded_[top.definition] &&
           stack.rest != StackId::empty;
  }

  /// The same type with a message, choice, fork, call, option or star on top, or else nothing left.
  StackId unfold(StackId stack) {
    llvm::SmallVector<StackId> passed;
    while (stack != StackId::empty && !notes_[stack].unfolded) {
      passed.push_back(stack);
      const TermId top = tables_.stacks[stack].top;
      const Kind kind = protocol_.terms[top].kind;
      if (kind != Kind::end && kind != Kind::reference && kind != Kind::sequence) break;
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
      StackId onward = point.stack;
      const Stack stack = tables_.stacks[point.stack];
      if (has_branches(point.stack)) {
        for (const TermId part : parts(protocol_, stack.top))
          point.fork.push_back({branch_of(part), 0});
        charge(point.fork.size_in_bytes());
        point.after_fork = point_of(stack.rest);
        onward = stack.rest;
      }
      add_first_steps(onward, point);
      branch_.points[next] = std::move(point);
    }
    tables_.branches.add(std::exchange(branch_, {}));
  }

  /// Follows the rules of the language from `start` to each message or fork that can come first,
  /// in the order of the source.
  void add_first_steps(StackId start, Point& point) {
    ++visit_;
    for (work_ = {start}; !work_.empty();) {
      const StackId folded = work_.pop_back_val();
      const StackId stack = unfold(folded);
      charge(3 * sizeof(Move));  // the move, room to grow, and the time
      if (std::exchange(notes_[stack].last_visit, visit_) == visit_) continue;
      if (stack == StackId::empty) {
        point.can_end = true;
        continue;
      }
      const TermId top = tables_.stacks[stack].top;
      const StackId rest = tables_.stacks[stack].rest;
      const Term& term = protocol_.terms[top];
      if (term.kind == Kind::message) {
        point.moves.push_back({term.message, point_of(rest), top});
        continue;
      }
      if (term.kind != Kind::choice && empty_[top]) work_.push_back(rest);
      if (has_branches(stack)) {
        point.entries.push_back(point_of(folded));
        continue;
      }
      for (const TermId operand : llvm::reverse(term.operands)) {
        work_.push_back(push(operand, term.kind == Kind::star ? stack : rest));
      }
    }
  }

  const Protocol& protocol_;
  Sharing sharing_;
  std::size_t bytes_left_;
  IdVector<TermId, bool> empty_;
  IdVector<TermId, TermId> alike_;
  IdVector<DefinitionId, bool> unbounded_;

  BranchTables tables_;
  WordTable stack_numbers_{1};
  IdVector<StackId, StackNotes> notes_;
  llvm::DenseMap<std::uint32_t, BranchId> branch_numbers_;
  std::vector<StackId> starts_;

  Branch branch_;
  llvm::DenseMap<std::uint32_t, PointIndex> point_numbers_;
  llvm::SmallVector<StackId> work_;
  std::uint32_t visit_ = 0;
};

}  // namespace

BranchTables build_branch_tables(const Protocol& protocol, Sharing sharing, const Budget& budget) {
  return TableBuilder(protocol, sharing, budget).build();
}

}  // namespace gtc
