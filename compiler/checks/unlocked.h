// Removes a protocol's constraints and timers, so that one of its types can be explored on its own.
#pragma once

#include "compiler/model/protocol.h"

namespace gtc {

/// Returns a copy of `protocol` without constraints or timers. The original's alphabet is valid for
/// the copy too.
inline Protocol without_locks(Protocol protocol) {
  protocol.constraints = {};
  protocol.timers = {};
  for (Message& message : protocol.messages) message.timer.reset();
  return protocol;
}

}  // namespace gtc
