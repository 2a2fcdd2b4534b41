// The transitions of a protocol, as `simulate --cover` and `gtc test` count them.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/data/keyed_branches.h"
#include "monitor/engine/program.h"

namespace gtc::monitor {

// Note [Transitions]
//
// If the program has its minimal DFA, the transitions are the edges of that. With data or keys
// there is none, and the states are mostly infinitely many. The transitions are then those of the
// small automata that the monitor steps: one for each branch of a fork, and one for each `each`,
// whatever the values and the keys. The steps of an `each` also appear, lowered, in the automaton
// around it, and do not count there. A net that has no DFA has a transition for each name.

enum class TransitionId : std::uint32_t {};
/// The transitions that one step takes, sorted. There can be several if the spec is ambiguous, or
/// if timeouts fire on the way.
using Taken = llvm::SmallVector<TransitionId, 2>;

/// Whether the action is a step of some `each` that is directly inside `outer`, or inside none.
bool is_inner_step(const Protocol& protocol, ActionId action, std::optional<EachId> outer);

class Transitions {
 public:
  explicit Transitions(const MonitorProgram& program);

  std::size_t size() const { return places_.size(); }
  IdRange<TransitionId> ids() const { return places_.ids(); }
  /// The event and where it is taken, as in "pay after order". No two have the same text.
  std::string describe(TransitionId id) const;

  /// Adds those that an event takes, which the state must accept.
  void add_taken(const State& state, SymbolId symbol, Parts parts, Taken& taken) const;

 private:
  struct Place {
    /// A state of the DFA or of the `each`, or a point.
    std::uint32_t source;
    /// A symbol for the DFA, and otherwise a message.
    std::uint32_t event;
    std::optional<EachId> each = {};
    /// How many transitions before it would have had the same text.
    std::size_t namesakes = 0;
  };

  void add_moves();
  void add_branches(EachId id);
  void add_taken_within(std::optional<EachId> outer, MessageId message, ActionId action,
                        const Valuation& values, Parts parts, Taken& taken) const;

  const MonitorProgram& program_;
  const Protocol& protocol_ = program_.protocol();
  IdVector<TransitionId, Place> places_;
  /// By the number of a move of the lazy tables.
  std::vector<std::optional<TransitionId>> of_move_;
  std::map<const BranchState::Transition*, TransitionId> of_branch_step_;
};

}  // namespace gtc::monitor
