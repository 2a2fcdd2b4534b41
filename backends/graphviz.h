// Writes a diagram as DOT, or has Graphviz lay it out as an SVG or PNG picture.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "compiler/pictures/diagram.h"

namespace gtc {

enum class PictureFormat : std::uint8_t { dot, svg, png };

/// Returns nothing if this system's Graphviz lacks a plugin that the format needs. Throws TooLarge
/// for a picture that would take too long to lay out. DOT needs no layout, and has no such limit.
std::optional<std::string> render_diagram(const Diagram& diagram, PictureFormat format);

}  // namespace gtc
