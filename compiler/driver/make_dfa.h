// Making a Dfa from a transition system, without checking anything.
#pragma once

#include <memory>

#include "compiler/automata/transition_system.h"
#include "compiler/dfa/dfa.h"

namespace gtc::driver {

/// Explores, determinises and minimises `system`. This is how a notation that has its own
/// transition system gets its Dfa. Each label of the system is the number of a symbol of
/// `vocabulary`, or one past the last for a step that nobody sees. Throws TooLarge.
std::shared_ptr<const Dfa> dfa_of(TransitionSystem& system, Vocabulary vocabulary,
                                  const Budget& budget);

/// The *control automaton* of a protocol with data: its states with actions as labels, made
/// deterministic on equal labels, and minimised. No solver is asked, so it may have transitions
/// that no event takes, and one event may meet the conditions of several. Throws TooLarge.
Automaton control_automaton(PackedSystem& system, const Budget& budget);

}  // namespace gtc::driver
