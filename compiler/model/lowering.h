// What `lower_keys` made of a protocol's keys. The engines do not need this: it is for those who
// explain a state, invent events or print the protocol. See Note [Keys as collections].
//
// A lowered protocol keeps the ids of its source's roles, messages, keys, timers, variables,
// collections, expressions and actions. Its terms, definitions and constraints are numbered afresh.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/model/protocol.h"

namespace gtc {

enum class EachId : std::uint32_t {};

/// A state of the automaton that all the branches of one `each` follow.
struct BranchState {
  struct Transition {
    MessageId message;
    /// The guards and `let`s on the way, and then the message's `where` and `do`. The branch's own
    /// variables appear in it as variables. The steps of a nested `each` appear lowered, and are
    /// offered whenever that `each` is running: its own automaton says which a branch can take.
    ActionId action;
    std::uint32_t target;
  };

  /// What is left of the branch's type.
  std::string text;
  /// The condition under which the branch can end here, over variables as in an action.
  ExprId ending;
  /// Sorted by message.
  std::vector<Transition> transitions;
};

/// An `each`, as a map from its keys to the state of their branch. `each a, b` is one of these. A
/// nested `each` that several others use is one for each of them.
struct LoweredEach {
  /// The events that a row remembers, if it remembers any.
  static constexpr std::uint32_t history_length = 3;

  /// The `each` in the source protocol.
  TermId term;
  /// The keys of the `each` around this one, outermost first, and then its own.
  std::vector<KeyId> keys;
  /// The `each` directly around this one. It has a higher id.
  std::optional<EachId> outer = {};

  /// The columns of a row are the `key_columns` of each key, the state, the `variables` and the
  /// history. A branch without a row is in state 0, and its variables are zero. A branch with
  /// nested ones can be as good as new, and so have no row, while those have rows but can all end.
  CollectionId map{};
  std::uint32_t state_column = 0;
  /// The branch's `let`s, and the counters of the `each` directly inside it.
  std::vector<VariableId> variables = {};
  /// If rows remember their last events, the first of `history_length` ints, newest first. Each is
  /// 0 for no event, or else 1 + symbol + position * (the number of symbols).
  std::optional<std::uint32_t> history_column = {};

  /// State 0 is that of a branch that has taken no event. The automaton is minimal, and its states
  /// are numbered breadth first, taking messages in the order of their declarations, and the
  /// actions of one message in the order in which the type offers them.
  std::vector<BranchState> states = {};

  /// Counts the branches that must still take an event. Absent if there can be none.
  std::optional<VariableId> unended = {};
  /// Counts the branches that a guard at their end holds back, or may. Absent if there can be none.
  std::optional<VariableId> guarded = {};
  /// Whether the branch of the row that `row` stands for can end.
  ExprId row_can_end = ExprId::yes;
  BinderId row{};

  /// The messages that follow an `each` remove its rows, except those that can also run beside it.
  /// If there are such, or it directly follows itself, its own first event removes them too.
  bool is_reset_on_entry = false;
};

/// A constraint that has a memory for each value of its keys.
struct LoweredConstraint {
  /// The constraint in the source protocol.
  ConstraintId source;
  /// For each message that it awaits: whether that has been seen for the keys of the present event,
  /// which is one of the subject's.
  std::vector<ExprId> seen = {};
};

/// A timer that has keys, as a map and the actions that keep it. See Note [Timers as maps].
struct LoweredTimer {
  /// An action that is run after the step of each event that matches `message`.
  struct Effect {
    MessageId message;
    bool arms;
    /// The message's `where`, or `yes` if the effect does not depend on it.
    ExprId condition;
    ActionId action;
    /// Adds the row that `action` may add. It is only tried, to learn whether the map has room.
    ActionId probe = ActionId::none;
  };

  CollectionId map;
  /// The least due time of any key. If none is armed, it is greater than gt::detail::last_due.
  ExprId first_due;
  /// The parts in which a timer that fires has the columns of its keys.
  std::vector<ExprId> key_parts;
  /// Of the timer that has those keys: when it is due, its duration, and the Op::position at which
  /// it was armed.
  ExprId due;
  ExprId duration;
  ExprId start;
  /// After `expand`, these are the columns of the keys that are due first.
  std::vector<ExprId> first_keys = {};
  ActionId expand = ActionId::none;
  /// Disarms the deadline of the `key_parts`, or sets their timeout aside after it was refused.
  ActionId dismiss = ActionId::none;
  /// In the order in which they are run.
  std::vector<Effect> effects = {};
};

struct Lowering {
  std::shared_ptr<const Protocol> source;
  IdVector<EachId, LoweredEach> eaches = {};
  std::vector<LoweredConstraint> constraints = {};
  std::map<TimerId, LoweredTimer> timers = {};
  /// For an action of a lowered term, the `where` and `do` that the source gave its message.
  std::map<ActionId, ActionId> source_actions = {};

  ActionId source_action(ActionId lowered) const {
    const auto found = source_actions.find(lowered);
    return found == source_actions.end() ? lowered : found->second;
  }
};

/// The protocol as its author wrote it, whether or not it has been lowered.
inline const Protocol& source_of(const Protocol& protocol) {
  return protocol.lowering ? *protocol.lowering->source : protocol;
}

/// The `each` whose branches the map holds, or null.
inline const LoweredEach* each_of_map(const Protocol& protocol, CollectionId map) {
  if (!protocol.lowering) return nullptr;
  const auto found = std::ranges::find(protocol.lowering->eaches, map, &LoweredEach::map);
  return found == protocol.lowering->eaches.end() ? nullptr : &*found;
}

/// The variable of a branch that the expression reads, if it is an Op::entry that reads one.
inline std::optional<VariableId> branch_variable_of(const Protocol& protocol, const Expr& read) {
  if (read.op != Op::entry) return std::nullopt;
  const LoweredEach* each =
      each_of_map(protocol, protocol.expressions.collection_id(read.operands.front()));
  if (each == nullptr || read.column <= each->state_column) return std::nullopt;
  const std::size_t place = read.column - each->state_column - 1;
  return place < each->variables.size() ? std::optional(each->variables[place]) : std::nullopt;
}

}  // namespace gtc
