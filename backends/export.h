// The formats of `gtc export`, which are for other tools. Each has a source file here.
#pragma once

#include <string>

#include "compiler/dfa/dfa.h"
#include "compiler/driver/spec.h"
#include "compiler/pictures/outline.h"
#include "compiler/printer/written_spec.h"
#include "compiler/roles/deployment.h"

namespace gtc {

/// The minimal automaton as one line of JSON in format 1, which
/// docs/reference/exported-automaton.md describes.
std::string to_json(const Dfa& dfa);
/// The same for the outer automaton of a spec with keys or collections, with those of its `each`,
/// and the automaton that a monitor runs.
std::string to_json(const Outline& outline, const Dfa& lowered);

/// The minimal automaton in the Aldebaran (.aut) format, which CADP and mCRL2 read. The format
/// cannot express final states, so they are left out.
std::string to_aut(const Dfa& dfa);
/// The same for an outer automaton. An event of an `each` is one transition for each of its
/// branch's, which the label names. Throws TooLarge if those are too many.
std::string to_aut(const Outline& outline);

/// An information protocol as plain BSPL, for tools that do not know Splee. What is exported is the
/// reduced model that gtc verifies, in which each set role has a fixed number of members. There is
/// one BSPL protocol for each way to choose the members of the subroles. Throws TooLarge if there
/// are too many ways, or the result is too large.
std::string to_bspl(const bspl::InformationProtocol& spec);

/// The whole protocol as a sequence diagram, which gtc can read back. Its `main` must have another
/// name. These throw TooLarge if the diagram would pass a limit.
std::string to_mermaid(const WrittenSpec& spec);
std::string to_plantuml(const WrittenSpec& spec);

/// The roles as a Promela model for SPIN, with one process for each role, over bounded channels.
/// An assertion of the model fails exactly if `gtc project` finds an error in the strict order.
/// Throws TooLarge if there are more roles, channels or transitions than SPIN accepts.
std::string to_promela(const Deployment& deployment, const Channels& channels);

/// The size that the model's channels need so that SPIN misses no error that `gtc project` finds.
/// It is the bound at which that search ends, if it starts with `channels`. Throws TooLarge if an
/// error needs larger channels than SPIN has.
std::size_t promela_channel_bound(const Deployment& deployment, const Channels& channels,
                                  WorkBudget& work);

}  // namespace gtc
