// The front end for .gt files.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/model/protocol.h"
#include "compiler/support/diagnostic.h"

namespace gtc::gt_frontend {

/// What a spec takes from outside its text.
struct Inputs {
  /// `NAME=VALUE` for constants and inputs. Of two for one name, the later wins.
  std::vector<std::string> settings = {};
  std::vector<std::string> import_folders = {};
  /// Otherwise only the built-in library can be imported.
  bool reads_files = true;
};

/// Reads a file and its imports, and reports everything that is ill formed in them: `syntax`,
/// `undefined`, `duplicate` and `invalid`. Returns a protocol only if there is nothing of the kind.
/// Passes `allow` declarations on to `diagnostics`. Throws TooLarge past a limit.
///
/// The result is `earlier` with the spec's parts added and its `main`. The two share the variables
/// of one name, and nothing else.
std::optional<Protocol> read(Sources& sources, FileId file, const Inputs& inputs,
                             Diagnostics& diagnostics, Protocol earlier = {});

}  // namespace gtc::gt_frontend
