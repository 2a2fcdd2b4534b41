// A quick way to show that most messages can be sent, without the solver: run the protocol greedily
// a few times.
#pragma once

#include "compiler/bspl/reduce.h"

namespace gtc::bspl {

/// Sets `is_sent` for schemas that are sent in some history. It may miss some, but never marks one
/// that cannot be sent. It takes nearly linear time.
void mark_sendable(const Reduced& reduced, IdVector<SchemaId, bool>& is_sent);

}  // namespace gtc::bspl
