// The warning `dead` for a protocol with data: messages and guards that no run can take.
#pragma once

#include <set>

#include "compiler/automata/explore.h"
#include "compiler/data/reachability.h"

namespace gtc {

/// Reports each such message or guard. `explored` has the states of the protocol's system, each
/// state of `merged` is a set of those, and `reachability` is for the graph of `merged`. If it
/// throws Undecided, the warnings found until then have been reported.
void warn_of_dead_branches(Conditions& conditions, const Exploration& explored,
                           const Exploration& merged, Reachability& reachability,
                           Diagnostics& diagnostics);

/// How far a run gets with a term: the term is next, or its own condition holds too.
enum class TermStage : std::uint8_t { next, taken };

/// Decides what `warn_of_dead_branches` and `warn_of_dead_copies` warn of.
/// `can_be` says whether some run brings one of the
/// terms to a stage, and is given only the first of those that are written alike. `can_hold` says
/// whether any values meet a term's condition. `warn_of_message` is called for each message that
/// never fires, unless the warnings about its conditions explain that.
void warn_of_dead_terms(const Protocol& protocol,
                        llvm::function_ref<bool(const std::set<TermId>&, TermStage)> can_be,
                        llvm::function_ref<bool(TermId)> can_hold,
                        llvm::function_ref<void(MessageId)> warn_of_message,
                        Diagnostics& diagnostics);

}  // namespace gtc
