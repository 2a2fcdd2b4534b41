// Writes a diagram as DOT, or has Graphviz lay it out as an SVG or PNG picture.
#pragma once

#include <optional>
#include <string>

#include "backends/file_format.h"
#include "compiler/pictures/diagram.h"

namespace gtc {

/// `format` is `dot`, `svg` or `png`.
///
/// Returns nothing if this system's Graphviz lacks a plugin that the format needs. Throws TooLarge
/// for a picture that would take too long to lay out. DOT needs no layout, and has no such limit.
std::optional<std::string> render_diagram(const Diagram& diagram, FileFormat format);

}  // namespace gtc
