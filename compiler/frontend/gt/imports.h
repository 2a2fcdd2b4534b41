// A spec's file with all that it imports, as one list of declarations.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/gt/parser/tree.h"
#include "compiler/frontend/gt/read.h"
#include "compiler/support/diagnostic.h"

namespace gtc::gt_frontend {

struct Linked {
  /// Each import is replaced by its file's declarations, but for `protocol` and `main`, or by
  /// nothing if the file is in already.
  std::vector<tree::Declaration> declarations;
  tree::Gaps gaps;
  /// Of the files that were read from disk.
  std::vector<std::string> paths;
};

/// A file is sought beside its importer, then in the import folders, then in the built-in library.
/// Returns nothing if `root` is not text. Throws TooLarge past a limit.
std::optional<Linked> link(Sources& sources, FileId root, const Inputs& inputs,
                           Diagnostics& diagnostics);

}  // namespace gtc::gt_frontend
