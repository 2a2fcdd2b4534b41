// Source files, and places in them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/support/id.h"

namespace gtc {

enum class FileId : std::uint32_t {};

/// The bytes [begin, end) of a file's text.
struct Span {
  FileId file{};
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  auto operator<=>(const Span&) const = default;
};

/// Both count from 1, and a column is one Unicode character.
struct Position {
  std::uint32_t line;
  std::uint32_t column;
};

class SourceFile {
 public:
  /// Drops a byte order mark and ends every line with LF, so that nothing later sees either.
  SourceFile(std::string name, std::string_view bytes);

  const std::string& name() const { return name_; }
  std::string_view text() const { return text_; }
  std::string_view text(Span span) const {
    return text().substr(span.begin, span.end - span.begin);
  }

  Position position(std::uint32_t offset) const;

  /// The line that holds `span`'s first byte, without its LF.
  Span line_of(Span span) const;

 private:
  std::uint32_t line_index(std::uint32_t offset) const;

  std::string name_;
  std::string text_;
  std::vector<std::uint32_t> line_starts_;
};

using Sources = IdVector<FileId, SourceFile>;

}  // namespace gtc
