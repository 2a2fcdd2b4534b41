// Branch tables and the DCS, flattened into the arrays that the lazy engine steps.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/branches/branch_tables.h"
#include "compiler/branches/constraint_store.h"
#include "compiler/model/actions/collection_plan.h"
#include "compiler/model/alphabet.h"
#include "compiler/model/evaluate.h"

namespace gtc {

/// Owns the arrays of a gt::detail::LazyTables, which describes them. The protocol must outlive
/// this.
struct LazySystem {
  /// The protocol must be contractive, and may be unbounded. Throws TooLarge if its branch tables
  /// would not fit the budget.
  LazySystem(const Protocol& protocol, const Alphabet& alphabet, const Budget& budget);

  /// A view of the arrays, which is valid while they are unchanged.
  gt::detail::LazyTables tables() const;
  /// What runs the tables' actions on an event with these parts, or on none.
  Program program(llvm::ArrayRef<gt::Value> parts = {}) const {
    return Program(store.protocol(), parts, &plan);
  }

  std::uint32_t start = 0;
  std::vector<gt::detail::LazyPoint> points;
  std::vector<gt::detail::LazyMove> moves;
  std::vector<std::uint32_t> entries;
  std::vector<gt::detail::LazyFork> forks;
  std::vector<std::uint32_t> branches;
  std::vector<gt::detail::LazyRule> rules;
  std::vector<gt::detail::LazyCondition> conditions;
  std::vector<gt::detail::LazyEffect> effects;
  std::vector<Word> initial_store;
  std::vector<std::uint32_t> first_messages;
  std::vector<std::uint32_t> messages;
  /// In these, the number of an action is its ActionId.
  std::vector<std::uint32_t> move_actions;
  std::vector<std::uint32_t> entry_actions;
  std::vector<std::uint32_t> endings;
  std::vector<std::uint8_t> has_message;
  /// Both are empty unless a `where` decides whether a timeout is armed.
  std::vector<std::uint32_t> first_armings;
  std::vector<gt::detail::LazyArming> armings;

  CollectionPlan plan;

  /// The first point of each branch, and then the number of points.
  std::vector<std::uint32_t> first_points;

  /// For explaining a state: the layout of its DCS, and the type that each point stands for.
  ConstraintStore store;
  IdVector<StackId, Stack> stacks;
  std::vector<StackId> point_types;
};

}  // namespace gtc
