// A quick way to see that most messages can be sent: enact the protocol a few times.
#pragma once

#include "compiler/bspl/reduce.h"

namespace gtc::bspl {

/// Sets `is_sent` for schemas that some history has, though not always for all. Takes linear time.
void mark_sendable(const Reduced& reduced, IdVector<SchemaId, bool>& is_sent);

}  // namespace gtc::bspl
