// The built-in library: the files of library/, which the build embeds in the program.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <utility>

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

}  // namespace gtc::gt_frontend
