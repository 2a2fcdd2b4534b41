// Which key each message and each parameter has.
#pragma once

#include "compiler/model/bspl.h"
#include "compiler/support/diagnostic.h"

namespace gtc::bspl {

/// Fills in Schema::key and Parameter::key. Returns false, having said why, if a parameter is used
/// without its key, or subroles or maps are cyclic. Throws TooLarge past `max_key_size`.
bool assign_keys(Protocol& protocol, Diagnostics& diagnostics);

}  // namespace gtc::bspl
