// What can be shown one branch at a time. Each errs only on the side of showing nothing.
#pragma once

#include "compiler/branches/branch_facts.h"

namespace gtc {

/// Whether no state offers one symbol twice, locked or not. Then the protocol is deterministic, and
/// has no bypass.
bool has_disjoint_offers(const PackedSystem& system);

/// The symbols, sorted, that some state may offer twice in a way that matters. A small branch whose
/// offers overlap is explored on its own, and has none if it is deterministic. If there are none,
/// the protocol is deterministic, and has no bypass. Throws TooLarge as the facts do.
std::vector<SymbolId> contested_symbols(const PackedSystem& system);

/// Whether every state that cannot end offers a message that nothing can lock.
bool always_has_free_offer(const BranchFacts& facts);

/// The messages that fire on some path of messages that nothing can lock.
IdVector<MessageId, bool> surely_live_messages(const BranchFacts& facts);

}  // namespace gtc
