#include "compiler/automata/lazy_system.h"

#include <llvm/Support/MathExtras.h>

#include <utility>

#include "compiler/model/structure.h"

namespace gtc {
namespace {

using gt::detail::LazyCondition;
using PointNumbers = IdVector<BranchId, std::vector<std::uint32_t>>;

template <class Items>
std::uint32_t size_of(const Items& items) {
  return static_cast<std::uint32_t>(items.size());
}

/// Numbers the points of all branches in one row. They all finish at point 0.
PointNumbers number_points(const BranchTables& tables) {
  PointNumbers numbers;
  std::uint32_t count = 1;
  for (const Branch& branch : tables.branches) {
    std::vector<std::uint32_t> own(branch.points.size());
    for (PointIndex point = 0; point < own.size(); ++point)
      own[point] = point == branch.finished ? 0 : count++;
    numbers.add(std::move(own));
  }
  return numbers;
}

/// Returns the number of each point's fork, which means nothing for a point without one.
std::vector<std::uint32_t> add_forks(LazySystem& system, const BranchTables& tables, BranchId id,
                                     const PointNumbers& numbers) {
  std::vector<std::uint32_t> fork_at;
  for (const Point& point : tables.branches[id].points) {
    fork_at.push_back(size_of(system.forks));
    if (point.fork.empty()) continue;
    system.forks.push_back({size_of(system.branches), numbers[id][point.after_fork]});
    for (const ForkBranch inner : point.fork)
      system.branches.push_back(numbers[inner.branch].front());
  }
  return fork_at;
}

void add_points(LazySystem& system, const Protocol& protocol, const BranchTables& tables) {
  const IdVector<TermId, bool> empty = empty_terms(protocol);
  const auto numbers = number_points(tables);
  system.start = numbers[BranchTables::main].front();
  system.points.push_back({0, 0, false, true});
  system.point_types.push_back(StackId::empty);
  for (const BranchId id : tables.branches.ids()) {
    const Branch& branch = tables.branches[id];
    const std::vector<std::uint32_t> fork_at = add_forks(system, tables, id, numbers);
    for (PointIndex at = 0; at < branch.points.size(); ++at) {
      if (at == branch.finished) continue;
      const Point& point = branch.points[at];
      const bool is_fork = !point.fork.empty();
      const bool goes_on = !is_fork || empty[tables.stacks[point.stack].top];
      system.points.push_back(
          {size_of(system.moves), size_of(system.entries), is_fork, goes_on && point.can_end});
      system.point_types.push_back(point.folded);
      if (is_fork) system.entries.push_back(fork_at[at]);
      if (!goes_on) continue;
      for (const Move& move : point.moves)
        system.moves.push_back({index(move.message), numbers[id][move.target]});
      for (const PointIndex entry : point.entries) system.entries.push_back(fork_at[entry]);
    }
  }
  system.points.push_back({size_of(system.moves), size_of(system.entries), false, false});
  system.forks.push_back({size_of(system.branches), 0});
}

void add_condition(LazySystem& system, ConstraintId constraint, const Condition& condition) {
  if (condition.kind == Condition::Kind::seen) {
    system.conditions.push_back(
        {LazyCondition::seen, system.store.bit(constraint, condition.message)});
    return;
  }
  const std::size_t at = system.conditions.size();
  system.conditions.push_back(
      {condition.kind == Condition::Kind::all ? LazyCondition::all : LazyCondition::any, 0});
  for (const Condition& operand : condition.operands) add_condition(system, constraint, operand);
  system.conditions[at].argument = size_of(system.conditions);
}

void add_rules(LazySystem& system, const Protocol& protocol) {
  IdVector<MessageId, llvm::SmallVector<ConstraintId, 1>> constraints_on(protocol.messages.size());
  for (const ConstraintId id : system.store.constraints())
    constraints_on[protocol.constraints[id].subject].push_back(id);
  for (const MessageId message : protocol.messages.ids()) {
    system.rules.push_back({size_of(system.conditions), size_of(system.effects)});
    for (const ConstraintId id : constraints_on[message])
      add_condition(system, id, protocol.constraints[id].condition);
    for (const auto [word, cleared, set] : system.store.effects(message))
      system.effects.push_back({word, cleared, set});
  }
  system.rules.push_back({size_of(system.conditions), size_of(system.effects)});
  system.initial_store.resize(llvm::divideCeil(system.store.end_bit(), word_bits));
  system.store.initialize(system.initial_store);
}

}  // namespace

LazySystem::LazySystem(const Protocol& protocol, const Alphabet& alphabet, const Budget& budget)
    : first_messages{0}, store(protocol, 0) {
  BranchTables tables = build_branch_tables(protocol, Sharing::alike_terms, budget);
  add_points(*this, protocol, tables);
  add_rules(*this, protocol);
  for (const Symbol& symbol : alphabet.symbols) {
    for (const MessageId message : symbol.messages) messages.push_back(index(message));
    first_messages.push_back(size_of(messages));
  }
  stacks = std::move(tables.stacks);
}

gt::detail::LazyTables LazySystem::tables() const {
  return {size_of(points) - 1,
          size_of(rules) - 1,
          size_of(first_messages) - 1,
          size_of(initial_store),
          start,
          points.data(),
          moves.data(),
          entries.data(),
          forks.data(),
          branches.data(),
          rules.data(),
          conditions.data(),
          effects.data(),
          initial_store.data(),
          first_messages.data(),
          messages.data()};
}

}  // namespace gtc
