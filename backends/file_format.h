// The formats that gtc writes with `-o`, and the file extensions that stand for them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace gtc {

enum class FileFormat : std::uint8_t {
  header,
  // The formats of `gtc export`.
  json,
  aut,
  promela,
  bspl,
  gt,
  mermaid,
  plantuml,
  // The formats of `gtc draw`.
  dot,
  svg,
  png,
  html,
  /// One that someone might expect of an automaton or a diagram, but that gtc does not write.
  foreign
};

/// The format's name, as `--to` takes it.
std::string_view name(FileFormat format);
std::optional<FileFormat> format_named(std::string_view word);

/// Whether `gtc draw` writes the format.
constexpr bool is_picture(FileFormat format) {
  return format >= FileFormat::dot && format <= FileFormat::html;
}

/// `extension` is in lower case, with its dot. Returns nothing for an unknown extension, such as
/// the random one of a temporary file.
std::optional<FileFormat> format_of_extension(std::string_view extension);

}  // namespace gtc
