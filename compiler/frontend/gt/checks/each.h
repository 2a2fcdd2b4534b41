// Works out which `each` terms are around each term. That decides which timers and constraints are
// per branch, and which keys a message must mention.
#pragma once

#include "compiler/model/protocol.h"
#include "compiler/support/diagnostic.h"

namespace gtc::gt_frontend {

/// For each term, the keys of every `each` that is around it on some path from `main`. It is empty
/// if the protocol has no keys.
using KeysAround = IdVector<TermId, Keys>;

/// Throws TooLarge if more than `max_key_size` keys are around one term.
KeysAround keys_around(const Protocol& protocol);

/// Adds to each constraint the keys around its subject, and to each timer those around the messages
/// that arm it. A timeout then mentions the keys of its timer.
void assign_keys(Protocol& protocol, const KeysAround& around);

/// Reports each message that lacks a key around it, and each `each` that is within one of the same
/// key, which may be itself.
void check_each(const Protocol& protocol, const KeysAround& around, Diagnostics& diagnostics);

}  // namespace gtc::gt_frontend
