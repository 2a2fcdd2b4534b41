// What one role can know of the states, the variables and the timers of a protocol.
#pragma once

#include <llvm/ADT/SmallBitVector.h>

#include <map>
#include <set>
#include <vector>

#include "compiler/roles/facts.h"
#include "compiler/roles/projection.h"

namespace gtc {

// Note [What a role knows]
//
// This is the subset construction for a protocol with variables. A state of the role's view has
// *members*: the states that the protocol may be in, each with the *facts* that relate the
// protocol's variables to the role's own. The role has a copy of each variable. If that is not
// enough, it also keeps the fields of an event.
//
// For an event that the role sees, each member and each of its edges give a formula over the event,
// the role's variables and the protocol's new values. The view takes the event if some such values
// exist. Where the formula fixes a variable in terms that the role has, its copy is set to that. So
// a role learns `x` from a field `n` as well by `do x = n` as by `where n == x + 1`.
//
// Facts that grow in a loop, as when the others count something, are weakened until they settle.
// The view then accepts more than the role can really see, and is not *exact*.
//
// A timer belongs to the role if it sees all the events that arm or meet it, and knows the
// variables that the timer reads. For a timeout it must also know in each state whether that may
// fire, since it has to fire then. The other timeouts are events that the role does not see.

/// See Note [What a role knows].
class Knowledge {
 public:
  struct Member {
    StateId state;
    ExprId facts;

    bool operator==(const Member&) const = default;
  };
  using Members = std::vector<Member>;

  /// Its expressions read only the role's own variables and the event.
  struct Step {
    SymbolId symbol;
    ExprId condition;
    Assignments assignments;
    std::uint32_t target;
  };

  struct State {
    /// Sorted by their states.
    Members members;
    std::vector<Step> steps = {};
    ExprId ending = ExprId::no;
  };

  /// The spec has no collections, and must outlive this. Throws Failure.
  Knowledge(const Dfa& spec, RoleId role, const Budget& budget);

  /// The first is the start.
  const std::vector<State>& states() const { return states_; }
  Facts& facts() { return facts_; }
  bool is_exact() const { return facts_.is_exact; }
  bool has_timer(TimerId timer) const { return timers_.contains(timer); }
  /// Whether the role sees the events of a label, or has its timeout.
  bool sees(LabelId label) const { return seen_[spec_.labels()[label].symbol]; }
  /// The condition on the role's variables and the event under which a state takes a symbol.
  ExprId condition_of(const State& state, SymbolId symbol);
  /// The same for the protocol in one of its states, on its own variables.
  ExprId true_condition_of(StateId state, SymbolId symbol);

 private:
  /// An edge of a member, for an event that the role sees.
  struct Arrival {
    StateId target;
    ExprId formula;
    /// When the formula can hold.
    ExprId condition;
  };

  void build();
  void drop_unknown_timers();
  bool knows_timer(TimerId id);
  std::set<ExprId> variables_read_by(const Timer& timer);
  void find_live_variables();

  ExprId after(const Member& member, Edge edge, bool is_seen);
  Members closure(const std::map<StateId, ExprId>& first);
  void add_steps(std::size_t state, SymbolId symbol, const std::vector<Arrival>& arrivals);
  ExprId facts_after(const Arrival& arrival, const Step& step,
                     const std::map<VariableId, ExprId>& learnt, std::set<ExprId>& missed);
  Step step_for(SymbolId symbol, ExprId condition, const std::vector<const Arrival*>& arrivals);
  std::uint32_t number_of(Members members);
  bool implies(const Members& stronger, const Members& weaker);

  const Dfa& spec_;
  const Budget& budget_;
  WorkBudget work_;
  Facts facts_;
  IdVector<SymbolId, bool> in_use_;
  IdVector<SymbolId, bool> seen_;
  std::set<TimerId> timers_;
  /// For each state, the variables whose values may still matter.
  IdVector<StateId, llvm::SmallBitVector> live_;
  std::vector<State> states_;
  /// The states of the view that have the same states as members.
  std::map<std::vector<StateId>, std::vector<std::uint32_t>> variants_;
};

}  // namespace gtc
