#include "compiler/branches/lazy_system.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <cassert>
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

/// Gives the points of all branches consecutive numbers. Every branch finishes at point 0. The
/// escapes of a `catch` get an extra point, right after that of the `catch`.
PointNumbers number_points(const BranchTables& tables) {
  PointNumbers numbers;
  std::uint32_t count = 1;
  for (const Branch& branch : tables.branches) {
    std::vector<std::uint32_t> own(branch.points.size());
    for (PointIndex point = 0; point < own.size(); ++point) {
      if (point == branch.finished) continue;
      own[point] = count;
      count += branch.points[point].escapes.empty() ? 1U : 2U;
    }
    numbers.add(std::move(own));
  }
  return numbers;
}

/// Returns the number of each point's fork, which means nothing for a point without one.
std::vector<std::uint32_t> add_forks(LazySystem& system, const BranchTables& tables, BranchId id,
                                     const PointNumbers& numbers) {
  std::vector<std::uint32_t> fork_at;
  for (const Point& point : tables.branches[id].points) {
    const std::uint32_t handler = point.escapes.empty() ? 0 : numbers[id][fork_at.size()] + 1;
    fork_at.push_back(size_of(system.forks));
    if (point.fork.empty()) continue;
    system.forks.push_back({size_of(system.branches), numbers[id][point.after_fork], handler});
    for (const ForkBranch inner : point.fork)
      system.branches.push_back(numbers[inner.branch].front());
  }
  return fork_at;
}

void add_points(LazySystem& system, const BranchTables& tables, BranchId id,
                const PointNumbers& numbers, const IdVector<TermId, bool>& empty,
                const IdVector<TermId, ExprId>& endings) {
  Expressions& expressions = system.store.protocol().expressions;
  const Branch& branch = tables.branches[id];
  const std::vector<std::uint32_t> fork_at = add_forks(system, tables, id, numbers);
  const auto open_point = [&](StackId type, bool is_fork, bool can_end) {
    system.points.push_back({size_of(system.moves), size_of(system.entries), is_fork, can_end, 0});
    system.point_types.push_back(type);
    system.has_message.push_back(tables.stacks[type].has_message ? 1 : 0);
    system.endings.push_back(0);
  };
  const auto add_steps = [&](const Steps& steps, ActionId path = ActionId::none) {
    for (const Move& move : steps.moves) {
      system.moves.push_back({index(move.message), numbers[id][move.target]});
      system.move_actions.push_back(index(expressions.then(path, move.action)));
    }
    for (std::size_t i = 0; i < steps.entries.size(); ++i) {
      system.entries.push_back(fork_at[steps.entries[i]]);
      system.entry_actions.push_back(index(expressions.then(path, steps.entry_action(i))));
    }
  };
  for (PointIndex at = 0; at < branch.points.size(); ++at) {
    if (at == branch.finished) continue;
    const Point& point = branch.points[at];
    assert(numbers[id][at] == system.points.size() && "points are added as they were numbered");
    const bool is_fork = !point.fork.empty();
    const bool goes_on = !is_fork || empty[tables.stacks[point.stack].top];
    open_point(point.folded, is_fork, goes_on && point.can_end);
    ActionId leaving = ActionId::none;
    if (is_fork) {
      system.entries.push_back(fork_at[at]);
      system.entry_actions.push_back(0);
      if (!endings.empty()) leaving = expressions.action(endings[tables.stacks[point.stack].top]);
    }
    if (goes_on) add_steps(point.steps, leaving);
    if (system.points.back().can_end)
      system.endings.back() = index(expressions.then(leaving, expressions.action(point.ending)));
    if (point.escapes.empty()) continue;
    add_steps(point.escapes);
    open_point(point.stack, false, false);
    add_steps(point.escapes);
  }
}

void add_points(LazySystem& system, const Protocol& protocol, const BranchTables& tables) {
  const IdVector<TermId, bool> empty = empty_terms(protocol);
  const PointNumbers numbers = number_points(tables);
  system.start = numbers[BranchTables::main].front();
  system.points.push_back({0, 0, false, true, 0});
  system.point_types.push_back(StackId::empty);
  system.endings.push_back(0);
  system.has_message.push_back(0);
  const IdVector<TermId, ExprId> when =
      has_data(protocol) ? endings(protocol) : IdVector<TermId, ExprId>();
  for (const BranchId id : tables.branches.ids()) {
    system.first_points.push_back(size_of(system.points));
    add_points(system, tables, id, numbers, empty, when);
  }
  system.first_points.push_back(size_of(system.points));
  system.points.push_back({size_of(system.moves), size_of(system.entries), false, false, 0});
  system.forks.push_back({size_of(system.branches), 0, 0});
}

void add_firsts(LazySystem& system, const Protocol& protocol) {
  for (std::size_t at = 0; at + 1 < system.points.size(); ++at) {
    gt::detail::LazyPoint& point = system.points[at];
    const gt::detail::LazyPoint& next = system.points[at + 1];
    if (point.first_entry < next.first_entry) point.firsts = ~Word{0};
    for (std::uint32_t i = point.first_move; i < next.first_move; ++i) {
      const std::uint32_t message = system.moves[i].message;
      point.firsts |= gt::detail::message_bits(message);
      if (protocol.messages[id_at<MessageId>(message)].timer)
        point.firsts |= gt::detail::timeout_bit;
    }
  }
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

void add_rules(LazySystem& system, const Protocol& protocol, const Alphabet& alphabet) {
  const auto add_rule = [&](llvm::ArrayRef<ConstraintStore::Effect> effects) {
    system.rules.push_back({size_of(system.conditions), size_of(system.effects)});
    for (const auto [word, cleared, set] : effects) system.effects.push_back({word, cleared, set});
  };
  for (const MessageId message : protocol.messages.ids()) {
    add_rule(system.store.effects(message));
    for (const ConstraintId id : system.store.constraints_on(message))
      add_condition(system, id, protocol.constraints[id].condition);
    if (const std::optional<std::uint32_t> armed = system.store.armed_bit(message))
      system.conditions.push_back({LazyCondition::seen, *armed});
  }
  for (const SymbolId symbol : alphabet.symbols.ids()) add_rule(system.store.effects(symbol));
  add_rule({});
  system.initial_store.resize(llvm::divideCeil(system.store.end_bit(), word_bits));
  system.store.initialize(system.initial_store);
}

void add_armings(LazySystem& system, const Protocol& protocol, const Alphabet& alphabet) {
  Expressions& expressions = protocol.expressions;
  std::vector<std::uint32_t> firsts{0};
  for (const SymbolId symbol : alphabet.symbols.ids()) {
    for (const auto& [bit, wheres] : system.store.conditional_armings(symbol))
      system.armings.push_back({bit, index(expressions.action(expressions.any(wheres)))});
    firsts.push_back(size_of(system.armings));
  }
  if (!system.armings.empty()) system.first_armings = std::move(firsts);
}

}  // namespace

LazySystem::LazySystem(const Protocol& protocol, const Alphabet& alphabet, const Budget& budget)
    : first_messages{0}, store(protocol, alphabet, 0) {
  BranchTables tables = build_branch_tables(protocol, Sharing::alike_terms, budget);
  add_points(*this, protocol, tables);
  add_firsts(*this, protocol);
  add_rules(*this, protocol, alphabet);
  add_armings(*this, protocol, alphabet);
  for (const Symbol& symbol : alphabet.symbols) {
    assert(!symbol.messages.empty() && std::ranges::is_sorted(symbol.messages) &&
           "the runtime finds a symbol's messages by binary search");
    for (const MessageId message : symbol.messages) messages.push_back(index(message));
    first_messages.push_back(size_of(messages));
  }
  stacks = std::move(tables.stacks);
  plan = CollectionPlan(protocol);
}

gt::detail::LazyTables LazySystem::tables() const {
  // clang-format off
  return {size_of(points) - 1, size_of(store.protocol().messages), size_of(first_messages) - 1,
          size_of(initial_store), start, points.data(), moves.data(), entries.data(), forks.data(),
          branches.data(), rules.data(), conditions.data(), effects.data(), initial_store.data(),
          first_messages.data(), messages.data(), move_actions.data(), entry_actions.data(),
          endings.data(), has_message.data(), armings.empty() ? nullptr : first_armings.data(),
          armings.data()};
  // clang-format on
}

}  // namespace gtc
