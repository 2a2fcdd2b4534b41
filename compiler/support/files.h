// Reading and writing whole files, and comparing their paths.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "compiler/support/diagnostic.h"

namespace llvm::vfs {
class FileSystem;
}

namespace gtc {

/// The path that stands for standard input or standard output.
inline constexpr const char* standard_stream = "-";

/// What messages call the input at `path`: the path itself, or "stdin".
std::string display_name(const std::string& path);

/// The extension of `path` in lower case, with its dot.
std::string extension_of(const std::string& path);

/// The file that opening `path` would reach or create, after following links.
std::string resolved_path(const std::string& path);

/// Whether both paths name one file, which need not exist.
bool is_same_path(const std::string& a, const std::string& b);

/// The real file system. Sources are read through this interface, so that an editor or a test can
/// give another.
llvm::vfs::FileSystem& disk();

/// Reads a spec from `files` or from standard input, and adds it to `sources`. Returns nothing,
/// having reported why, if it cannot be read or is too large.
std::optional<FileId> read_source(const std::string& path, Sources& sources,
                                  Diagnostics& diagnostics, llvm::vfs::FileSystem& files = disk());

/// Writes a regular file whole or not at all. A file that already has these bytes keeps its date,
/// so that a build does not recompile what includes it. A pipe or a device is written in place.
/// `-` has no special meaning here.
std::error_code write_file(const std::string& path, std::string_view bytes);

/// Writes and flushes. An error is returned instead of being left in `out`, where it would be
/// fatal.
std::error_code write_all(llvm::raw_fd_ostream& out, std::string_view bytes);

/// Waits until what was written to the open file would outlast a power cut.
std::error_code synchronize(int file);

/// Throws an `unwritable` Failure about `path`, unless `error` is success.
void check_written(const std::string& path, std::error_code error);

}  // namespace gtc
