// Works out the key of each message and each parameter of an information protocol.
#pragma once

#include "compiler/model/bspl.h"
#include "compiler/support/diagnostic.h"

namespace gtc::bspl {

/// Fills in Schema::key and Parameter::key. Reports an error and returns false if a parameter is
/// used without its key, or if subroles or maps form a cycle. Throws TooLarge past `max_key_size`.
bool assign_keys(Protocol& protocol, Diagnostics& diagnostics);

}  // namespace gtc::bspl
