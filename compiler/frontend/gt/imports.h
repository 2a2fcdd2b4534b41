// Resolves the imports of a .gt file, to give one list of its own and its imported declarations.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/gt/parser/tree.h"
#include "compiler/frontend/inputs.h"
#include "compiler/support/diagnostic.h"

namespace gtc::gt_frontend {

/// A parsed spec together with everything that it imports.
struct Linked {
  /// Each import is replaced by its file's declarations, apart from `protocol` and `main`. A file
  /// that was already imported adds nothing.
  std::vector<tree::Declaration> declarations;
  /// The names that may be missing because of a syntax error or a failed import.
  tree::Gaps gaps;
  /// The paths of the imported files, apart from the built-in ones.
  std::vector<std::string> paths;
};

/// Parses `root` and all that it imports. A file is sought beside its importer, then in the import
/// folders, then in the built-in library. Returns nothing if `root` is not text. Throws TooLarge
/// past a limit.
std::optional<Linked> link(Sources& sources, FileId root, const Inputs& inputs,
                           Diagnostics& diagnostics);

}  // namespace gtc::gt_frontend
