// Turns specs with data or timers into plain automata, whose labels are actual events.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/dfa/concrete_spec.h"
#include "compiler/dfa/trial_events.h"
#include "compiler/roles/channel_system.h"

namespace gtc {

// Note [Unfolding]
//
// A state of an *unfolding* is a state of the spec with values for its variables and collections,
// and a label is an event of Note [Trial values], with a sender and receivers. Projection and the
// search over channels then work on it as on any automaton, and a role that cannot know a value is
// one that cannot tell two states apart.
//
// An unfolding that leaves something out must not make up a fault. So it has one more state, the
// *cut*, and two more labels for each role, which lead there:
//
// - `further` says that the role may be able to send an event that was not tried. It is thus not
// stuck.
// - `beyond` takes the place of an event that leads to a state for which there was no room.
//
// A search never follows those. To the judge of an execution, the cut allows everything.

/// See Note [Unfolding].
class Unfolding {
 public:
  /// The specs are the parties of `joint`, and must outlive this. Throws Failure if an event does
  /// not go from one role to others.
  Unfolding(llvm::ArrayRef<const Dfa*> specs, const JointAlphabet& joint, std::size_t size,
            const Budget& budget);

  /// The roles of the joint alphabet, and then the agents of the role keys.
  const IdVector<RoleId, Role>& roles() const { return roles_; }
  /// A timeout's route is empty.
  const Routes& routes() const { return routes_; }
  const IdVector<LabelId, LabelKind>& kinds() const { return kinds_; }
  /// The event of a message or a timeout.
  const TrialEvent& event(LabelId label) const { return events_[label]; }
  /// Its name, with the values that are read.
  const std::string& name(LabelId label) const { return names_[label]; }

  /// A party's minimal automaton. `for_judge` gives the one in which the cut allows everything.
  Automaton automaton(std::size_t party, bool for_judge) const;
  /// Whether nothing is left out.
  bool is_complete() const { return is_complete_; }
  const InputValues& inputs() const { return inputs_; }

 private:
  struct Node {
    bool is_final;
    /// A target that is `cut` has found no room.
    std::vector<Edge> edges;
  };
  struct SymbolUse {
    IdVector<SymbolId, bool> is_used;
    std::set<SymbolId> with_read_receivers;
  };
  static constexpr auto cut = id_at<StateId>(~std::uint32_t{0});

  void add_labels(const TrialEvent& event, const std::vector<SymbolUse>& uses);
  std::vector<Route> routes_for(const TrialEvent& event, bool has_read_receivers) const;
  std::string name_for(const TrialEvent& event, bool has_either_sender, const Route& route) const;
  LabelId extra_label(LabelKind kind, RoleId role) const;
  IdVector<SymbolId, std::vector<LabelId>> labels_by_symbol(std::size_t party) const;
  std::vector<Node> unfold(std::size_t party, std::size_t most_states);
  void add_further_edges(const ConcreteSpec& spec, const ConcreteSpec::State& state,
                         const IdVector<SymbolId, std::vector<LabelId>>& labels_of,
                         Node& node) const;

  std::vector<const Dfa*> specs_;
  const JointAlphabet& joint_;
  const Budget& budget_;
  IdVector<RoleId, Role> roles_;
  IdVector<LabelId, TrialEvent> events_;
  Routes routes_;
  IdVector<LabelId, LabelKind> kinds_;
  IdVector<LabelId, std::string> names_;
  InputValues inputs_;
  bool has_all_events_;
  bool is_complete_;
  std::vector<std::vector<Node>> graphs_;
};

}  // namespace gtc
