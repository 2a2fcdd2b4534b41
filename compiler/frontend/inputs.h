// The options that affect how a spec is read, and the errors for options that do not fit it.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <optional>
#include "compiler/support/files.h"

namespace gtc {

/// The choices that a caller makes about how a spec is read.
struct Inputs {
  /// The `-D` options. Each is `NAME=VALUE`, and gives a value to a constant or an input variable.
  /// If two have the same name, the later one wins.
  std::vector<std::string> settings = {};
  /// The `-I` options: the folders to search for an import that is not beside its importer.
  std::vector<std::string> import_folders = {};
  /// The file system from which imports are read. An editor can lay its unsaved buffers over the
  /// disk with an `llvm::vfs::OverlayFileSystem`. If this is null, only the built-in library can be
  /// imported.
  llvm::vfs::FileSystem* files = &disk();
  /// The name of the protocol to read. It may be empty if the file has only one.
  std::string protocol = {};
  /// If this is set, it is called with each setting that names nothing in the spec. Otherwise such
  /// a setting is an error.
  std::function<void(const std::string&)> on_unknown_setting = {};
  /// Gives the .gt text for an imported file in another notation, or nothing once it has reported
  /// why. It may throw Failure. `driver::load` sets it, since that can take a net's automaton.
  std::function<std::optional<Translation>(FileId)> translate_import = {};
  /// The number of members in each set of a Splee protocol, or 0 for as many as its subroles need.
  std::size_t set_size = 0;
  /// Whether Scribble's named payloads are fields even in a protocol without refinements.
  bool reads_payloads = false;
};

/// Treats every setting as unknown, for a notation that has no constants. `notation` names it in
/// the error, as in "a Scribble protocol". Throws Failure.
void refuse_settings(const Inputs& inputs, std::string_view notation);

/// Makes the error for a file that has the protocols `names`, when the caller asked for one that is
/// not among them. If `wanted` is empty, the error says that the caller must choose one.
Failure no_such_protocol(const std::string& path, const std::string& wanted,
                         const std::vector<std::string>& names);

}  // namespace gtc
