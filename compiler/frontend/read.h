// From a file to a protocol, by the front end that its name calls for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/inputs.h"
#include "compiler/model/protocol.h"
#include "compiler/support/diagnostic.h"

namespace gtc {

enum class Notation : std::uint8_t { gt, scribble, nuscr, bspl, pnml };

/// By the extension. One that names no notation stands for `.gt`.
Notation notation_of(std::string_view path);

/// For any notation but BSPL and PNML, which have their own models. Returns nothing, having said
/// why, if the file is ill formed. Throws TooLarge past a limit.
std::optional<Protocol> read_protocol(Sources& sources, FileId file, const Inputs& inputs,
                                      Diagnostics& diagnostics);

/// What Inputs::protocol can choose among. None if the notation has one in a file, or the file is
/// ill formed.
std::vector<std::string> protocols_in(const Sources& sources, FileId file);

}  // namespace gtc
