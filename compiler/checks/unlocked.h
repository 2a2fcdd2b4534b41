// A protocol's types on their own, for exploring one of them apart from `main`.
#pragma once

#include "compiler/model/protocol.h"

namespace gtc {

/// With no constraints or timers. The alphabet of `protocol` is that of the result too.
inline Protocol without_locks(Protocol protocol) {
  protocol.constraints = {};
  protocol.timers = {};
  for (Message& message : protocol.messages) message.timer.reset();
  return protocol;
}

}  // namespace gtc
