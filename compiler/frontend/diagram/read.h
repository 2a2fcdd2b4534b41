// The front end for sequence diagrams: a file of Mermaid or PlantUML, or the blocks of either in a
// Markdown file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/inputs.h"
#include "compiler/model/protocol.h"
#include "compiler/support/diagnostic.h"

namespace gtc::diagram {

/// Returns nothing, having reported why, if the diagram is ill formed. Throws Failure too.
std::optional<Protocol> read(Sources& sources, FileId file, const Inputs& inputs,
                             Diagnostics& diagnostics);

/// The names of the sequence diagrams in a Markdown file.
std::vector<std::string> diagram_names(const Sources& sources, FileId file);

}  // namespace gtc::diagram
