// The outline of a .gt file: its declarations as they are written, with their documentation
// comments. It shows what the file offers to those who import it.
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

  /// One declaration.
  struct Part {
    /// The keyword that declares it, or "definition" or "micro-protocol".
    std::string kind;
    /// Empty if the declaration does not declare exactly one name.
    std::string name;
    /// The declaration on one line, after the heads of the loops around it. A definition is cut
    /// before its `=`.
    std::string text;
    std::string description;
    std::vector<Parameter> parameters = {};
  };

  std::string protocol;
  std::string description;
  std::vector<Part> parts;
};

/// Makes the outline without resolving names, so the file needs no `main`. If the file does not
/// parse, reports errors and returns nothing. Throws TooLarge as `parse` does.
std::optional<Outline> outline(const Sources& sources, FileId file, Diagnostics& diagnostics);

}  // namespace gtc::gt_frontend
