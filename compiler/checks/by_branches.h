// Checks that look at one branch of a fork at a time, and so avoid the product of the branches.
// They are sound but incomplete: what they prove is true, but they may fail to prove a true
// property.
//
// A state *offers* the messages that its type has next, whether or not they are locked. A message
// is *free* if nothing can lock it and some event matches it.
#pragma once

#include "compiler/branches/branch_facts.h"

namespace gtc {

/// Returns true if it can prove that no state offers one symbol twice. The protocol is then
/// deterministic, and has no bypass.
bool has_disjoint_offers(const PackedSystem& system);

/// Returns the sorted symbols that some state may offer twice with different results. If there are
/// none, the protocol is deterministic, and has no bypass. This is more precise than
/// has_disjoint_offers(): without data, a small branch whose offers overlap is explored on its own,
/// and cleared if it is deterministic. Throws TooLarge past `max_reduction_work`.
std::vector<SymbolId> contested_symbols(const PackedSystem& system);

/// Returns true if it can prove that every state which cannot end offers a free message. The
/// protocol then has no deadlock.
bool always_has_free_offer(const BranchFacts& facts);

/// Marks the messages that fire on some path of free messages. Those are certainly not dead.
IdVector<MessageId, bool> surely_live_messages(const BranchFacts& facts);

}  // namespace gtc
