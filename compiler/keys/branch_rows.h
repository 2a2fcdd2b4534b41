// Turns the automaton of an `each` into actions on the rows of a map. See Note [Keys as
// collections].
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "compiler/keys/lower.h"
#include "compiler/model/lowering.h"

namespace gtc {

/// A way to take an event in whichever branch it belongs to.
struct RowStep {
  MessageId message;
  ActionId action;
};

class BranchRows {
 public:
  /// `each` must have its keys, its `row` and its states. This gives it its map, its counters and
  /// `row_can_end`, and keeps only those of its variables that some state needs. The arguments must
  /// outlive this.
  BranchRows(Protocol& protocol, const Alphabet& alphabet, LoweredEach& each,
             const std::string& name, Span span, BranchHistory history);

  /// Looks for a state that is equivalent to state 0 while the variables have the constants that
  /// `first_values` gives them. A step that leads there with those values then removes the row.
  void find_state_like_new(ActionId first_values);

  /// One step for each label of the automaton.
  std::vector<RowStep> steps() const;
  /// The steps of the first event of the `each`. They read its counters as zero and the `stale`
  /// maps as empty, and leave it to the caller to empty those first.
  std::vector<RowStep> first_steps(llvm::ArrayRef<CollectionId> stale) const;

  /// The condition under which every branch can end. If the `each` is nested, `outer` stands for
  /// the row of the branch that it runs in, whose key has `outer_columns` columns.
  ExprId ending(BinderId outer, std::uint32_t outer_columns) const;
  /// Whether a branch that can end never has a row.
  bool ends_empty() const;
  /// `condition`, with the branch's variables read from the row that has the key of `inner`, which
  /// stands for a row of an `each` inside this one.
  ExprId seen_from(BinderId inner, ExprId condition) const;

 private:
  /// The transitions of one label, each as its source and its target.
  using Edges = std::vector<std::pair<std::uint32_t, std::uint32_t>>;
  /// A value for each of some states.
  using ByState = std::vector<std::pair<std::uint32_t, ExprId>>;
  /// What a branch in each state adds to a counter, as a condition on its own variables.
  struct Counter {
    VariableId variable;
    std::vector<ExprId> counts;
  };

  std::optional<VariableId> add_counter(const std::string& name, Span span,
                                        llvm::function_ref<ExprId(ExprId)> counts);
  std::vector<RowStep> steps_from(std::size_t state_count) const;
  ActionId lower_step(MessageId message, const Action& action, const Edges& edges) const;
  ExprId may_be_next(ExprId condition, const Edges& edges) const;
  void add_row_update(MessageId message, const Action& action, const Edges& edges,
                      const std::vector<ExprId>& key, Updates& updates) const;
  ExprId new_value(std::size_t column, const Action& action, const Edges& edges,
                   const std::vector<ExprId>& key) const;
  ExprId ends_like_new(const Action& action, const Edges& edges,
                       const std::vector<ExprId>& key) const;
  ExprId history_entry(MessageId message) const;
  ExprId counter_after(const Counter& counter, const Action& action, const Edges& edges,
                       const std::vector<ExprId>& key) const;

  ExprId number(std::int64_t value) const { return expressions_.literal(value); }
  ExprId element(BinderId binder, std::uint32_t column) const;
  ExprId entry(std::uint32_t column, const std::vector<ExprId>& key) const;
  std::optional<std::uint32_t> column_of(ExprId leaf) const;
  ExprId for_key(ExprId value, const std::vector<ExprId>& key) const;
  ExprId for_row(ExprId value) const;
  ExprId is_among(ExprId state, const std::vector<std::uint32_t>& states) const;
  ExprId by_state(ExprId state, const ByState& values) const;

  Protocol& protocol_;
  Expressions& expressions_;
  const Alphabet& alphabet_;
  LoweredEach& each_;
  /// All the variables of the branch, with those that need no column.
  std::vector<VariableId> own_;
  /// For each variable that has a column, the states in which it is live.
  std::vector<std::vector<bool>> live_;
  std::vector<Counter> counters_;
  /// What `find_state_like_new` found: the state, and the condition on the variables.
  std::optional<std::pair<std::uint32_t, ExprId>> like_new_;
};

}  // namespace gtc
