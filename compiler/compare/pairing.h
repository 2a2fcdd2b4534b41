// Two specs side by side, as the methods of comparing them see them.
#pragma once

#include <array>
#include <optional>

#include "compiler/compare/comparison.h"
#include "compiler/dfa/concrete_spec.h"
#include "compiler/model/joint_alphabet.h"

namespace gtc {

// Note [Comparing with data]
//
// Whether one spec allows all that another does is undecidable once they count. For each direction
// gtc tries up to three methods, and says `undecided` if none gives an answer.
//
// - *Lockstep* is a proof for two versions of one spec. It takes variables and collections of the
//   same name to be equal, and shows that each step of one spec is a step of the other with the
//   same effects. It treats what is read from a collection as an unknown, so it holds for any
//   number of keys. It covers a window that is widened or a condition that is dropped.
// - Without collections, the *product* of the two automata has the variables of both, and a clock
//   for each timer if those differ. The solver finds a run to a difference in it, or shows that
//   there is none. See Note [Finding a run].
// - A *trial* runs both specs on actual events, and so can only find a difference. See Note [Trial
//   values]. A window of 20 needs more keys than any search can try in all orders, so a trial also
//   repeats each event with ever new keys.

/// A run that shows a difference, in the terms of the specs.
struct PairedRun {
  struct Step {
    Example event;
    /// The label by which the spec that the run is described for takes it.
    LabelId label;
    std::optional<double> seconds = {};
  };

  ExtraTrace::Kind kind;
  std::vector<Step> steps = {};
  InputValues inputs = {};
  /// The state of the spec that it is not described for, before any event that this refuses.
  StateId other_state = Automaton::initial;
  /// For a delay.
  TimerId missed = {};
};

/// The question whether the spec `own` has a trace that the spec `other` lacks.
class Pairing {
 public:
  Pairing(std::array<const Dfa*, 2> specs, const JointAlphabet& joint, std::size_t own_side,
          bool keeps_role);

  const std::size_t own;
  const std::size_t other;

  const std::array<const Dfa*, 2>& specs() const { return specs_; }
  const Dfa& spec(std::size_t side) const { return *specs_.at(side); }
  const JointAlphabet& joint() const { return joint_; }
  bool keeps_role() const { return keeps_role_; }

  std::optional<TimerId> timeout_of(std::size_t side, LabelId label) const {
    return timer_of(spec(side).protocol(),
                    spec(side).alphabet().symbols[spec(side).labels()[label].symbol]);
  }
  /// Whether the events of a joint symbol are that side's to choose. Those are all, unless a role
  /// is kept: then they are its sends in the first spec, and its receptions in the second.
  bool chooses(std::size_t side, SymbolId symbol) const {
    return !keeps_role_ || is_chosen_[symbol].at(side);
  }
  /// Whether it counts if `own` can start with inputs that `other` cannot. A kept role runs with
  /// the inputs of the second spec.
  bool chooses_inputs() const { return !keeps_role_ || own == 1; }
  /// Whether it chooses some events of one of its own symbols.
  bool chooses_some(std::size_t side, SymbolId symbol) const;
  /// Whether it counts if `own` is late for this deadline of `other`.
  bool must_meet(const Timer& deadline) const;

  /// The condition under which the ways to end differ, given for each side whether it can end, and
  /// whether it has an event of its choice.
  ExprId ending_differs(Expressions& expressions, std::array<ExprId, 2> can_end,
                        std::array<ExprId, 2> can_choose) const;

  ExtraTrace describe(const PairedRun& run) const;

 private:
  std::array<const Dfa*, 2> specs_;
  const JointAlphabet& joint_;
  bool keeps_role_;
  IdVector<SymbolId, std::array<bool, 2>> is_chosen_;
};

/// The declaration of a message with this label that the spec has next in `state`, or nothing.
std::string message_with_label(const Dfa& spec, StateId state, std::string_view label);

// The methods of Note [Comparing with data]. Each may throw Undecided and TooLarge.

/// False if it finds no proof that there is no extra trace.
bool prove_in_lockstep(const Pairing& pairing, const Budget& budget);
/// Nothing if there is no extra trace. Neither spec may have collections.
std::optional<PairedRun> search_product(const Pairing& pairing, const Budget& budget);
/// Nothing if it finds no extra trace.
std::optional<PairedRun> search_by_trial(const Pairing& pairing, const Budget& budget);

}  // namespace gtc
