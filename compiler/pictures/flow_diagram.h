// How information flows between the messages of a BSPL or Splee protocol.
#pragma once

#include "compiler/pictures/diagram.h"

namespace gtc::bspl {

/// The diagram has a node for each message, and an arrow from each message to those that it enables
/// or disables. Throws TooLarge past `max_drawn_edges`.
Diagram flow_diagram(const CheckedBspl& information);

}  // namespace gtc::bspl
