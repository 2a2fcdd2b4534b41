// Translates a sequence diagram to .gt. See Note [Diagrams as specs].
#pragma once

#include "compiler/frontend/diagram/diagram.h"

namespace gtc::diagram {

/// Throws Failure at the first error. `name` is for the protocol, unless it is empty or a note has
/// one.
Translation translate(const Diagram& diagram, const std::string& name);

}  // namespace gtc::diagram
