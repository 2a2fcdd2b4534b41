// How information flows between the messages of a BSPL or Splee protocol.
#pragma once

#include "compiler/pictures/diagram.h"

namespace gtc::bspl {

/// A node for each message. Throws TooLarge past `max_drawn_edges`.
Diagram flow_diagram(const CheckedBspl& information);

}  // namespace gtc::bspl
