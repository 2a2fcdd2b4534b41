// What a file offers to those who import it, as it is written.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/support/diagnostic.h"

namespace gtc::gt_frontend {

struct Outline {
  struct Parameter {
    std::string kind;
    std::string name;
  };

  struct Part {
    /// The keyword that declares it, or "definition" or "micro-protocol".
    std::string kind;
    /// Empty unless it has one name.
    std::string name;
    /// A definition up to its `=`, and anything else whole. It starts with the loops around it.
    std::string text;
    std::string description;
    std::vector<Parameter> parameters = {};
  };

  std::string protocol;
  std::string description;
  std::vector<Part> parts;
};

/// Resolves no names, so a file needs no `main`. Returns nothing, having said why, if it does not
/// parse. Throws TooLarge as the parser does.
std::optional<Outline> outline(const Sources& sources, FileId file, Diagnostics& diagnostics);

}  // namespace gtc::gt_frontend
