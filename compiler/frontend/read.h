// Choosing the front end that a file's name calls for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/inputs.h"
#include "compiler/model/protocol.h"
#include "compiler/support/diagnostic.h"

namespace gtc {

enum class Notation : std::uint8_t { gt, scribble, nuscr, bspl, pnml, mermaid, plantuml, markdown };

constexpr bool is_scribble(Notation notation) {
  return notation == Notation::scribble || notation == Notation::nuscr;
}

/// Markdown counts, since gtc reads only the sequence diagrams in it.
constexpr bool is_diagram(Notation notation) { return notation >= Notation::mermaid; }

/// Tells the notation from the extension. An unknown extension, or none, means `.gt`.
Notation notation_of(std::string_view path);

/// Reads a global type, from a file in any notation but BSPL and PNML. Returns nothing, having
/// reported why, if the file is ill formed. Throws TooLarge past a limit.
std::optional<Protocol> read_protocol(Sources& sources, FileId file, const Inputs& inputs,
                                      Diagnostics& diagnostics);

/// The names that Inputs::protocol can choose among. There are none if the notation has just one
/// protocol in a file, or the file is ill formed.
std::vector<std::string> protocols_in(const Sources& sources, FileId file);

}  // namespace gtc
