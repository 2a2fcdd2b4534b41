// The built-in library: the files of library/, which the build embeds in the program.
#pragma once

#include <llvm/Support/FileSystem.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "compiler/support/files.h"
#include "compiler/support/source.h"

namespace gtc::embedded {

/// For each file, the name that `import` takes, and the file's text.
extern const std::span<const std::pair<std::string_view, std::string_view>> library;

}  // namespace gtc::embedded

namespace gtc::gt_frontend {

inline std::optional<SourceFile> built_in(std::string_view name) {
  for (const auto& [own, text] : embedded::library) {
    if (own == name) return SourceFile(std::string("<built-in>/").append(name), text);
  }
  return std::nullopt;
}

/// Whether a path on the command line stands for a built-in file. A file on disk comes first.
inline bool names_built_in(const std::string& path) {
  return built_in(path) && !llvm::sys::fs::exists(path);
}

/// Like `read_source`, for a path that may stand for a built-in file.
inline std::optional<FileId> read_source_or_built_in(const std::string& path, Sources& sources,
                                                     Diagnostics& diagnostics) {
  std::optional<SourceFile> file = names_built_in(path) ? built_in(path) : std::nullopt;
  return file ? sources.add(std::move(*file)) : read_source(path, sources, diagnostics);
}

}  // namespace gtc::gt_frontend
