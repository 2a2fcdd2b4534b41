// The text of a spec's files, and the spans by which the model and diagnostics point into it.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include <map>
#include "compiler/support/id.h"

namespace gtc {

enum class FileId : std::uint32_t {};

enum class InstanceId : std::uint32_t { none };

/// The bytes [begin, end) of a file's text.
struct Span {
  FileId file{};
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  /// Text in a loop or a micro-protocol is expanded many times. This says which expansion is meant.
  InstanceId instance = InstanceId::none;

  /// The span without its instance, so that all expansions of one text compare equal.
  Span as_written() const { return {file, begin, end}; }

  auto operator<=>(const Span&) const = default;
};

/// One expansion of some text: a round of a loop, named like `i = 2`, or a micro-protocol with its
/// arguments, named like `Report(a)`.
struct Instance {
  std::string name;
  /// The range of the loop, or the first call of the micro-protocol with these arguments.
  Span made_at;
};

/// A position as an editor shows it. Both numbers count from 1, and a column is one Unicode
/// character.
struct LineAndColumn {
  std::uint32_t line;
  std::uint32_t column;
};

/// Text that gtc has made from a spec in another notation, with the place that each piece of it
/// comes from.
class Translation {
 public:
  /// Adds text that belongs to the same place as what comes before it.
  void add(std::string_view text) { text_ += text; }
  /// Adds text that stands for all of `origin`.
  void add(std::string_view text, Span origin) { add(text, origin, /*is_copy=*/false); }
  /// Adds text that has the same bytes as `origin`.
  void add_copy(std::string_view text, Span origin) { add(text, origin, /*is_copy=*/true); }
  void add(const Translation& other);

  const std::string& text() const { return text_; }
  /// Where a part of the text comes from. Some text must have been added with an origin.
  Span origin(Span span) const;

 private:
  struct Piece {
    std::uint32_t offset;
    Span origin;
    bool is_copy;
  };

  void add(std::string_view text, Span origin, bool is_copy);

  std::string text_;
  std::vector<Piece> pieces_;
};

/// The name and the text of one file.
class SourceFile {
 public:
  /// The text is `bytes` without a byte order mark, and with each CR or CRLF replaced by LF.
  SourceFile(std::string name, std::string_view bytes);

  const std::string& name() const { return name_; }
  std::string_view text() const { return text_; }
  std::string_view text(Span span) const {
    return text().substr(span.begin, span.end - span.begin);
  }

  /// The line and column of the byte at `offset`.
  LineAndColumn position(std::uint32_t offset) const;

  /// The line that holds `span`'s first byte, without its LF.
  Span line_of(Span span) const;

 private:
  friend class Sources;

  std::uint32_t line_index(std::uint32_t offset) const;

  std::string name_;
  std::string text_;
  std::vector<std::uint32_t> line_starts_;
};

/// The files and instances that spans refer to. Adding more does not move the text of a file.
class Sources {
 public:
  FileId add(SourceFile file) {
    files_.push_back(std::move(file));
    return id_at<FileId>(files_.size() - 1);
  }

  /// Adds a file that has the name of `original`, and that no report shows.
  FileId add(FileId original, Translation translation);

  InstanceId add(Instance instance) {
    instances_.push_back(std::move(instance));
    return id_at<InstanceId>(instances_.size());
  }

  const SourceFile& operator[](FileId file) const { return files_[index(file)]; }
  const Instance& operator[](InstanceId id) const { return instances_[index(id) - 1]; }

  /// Returns a copy whose file names have no folders. It is for output that is passed on to other
  /// people, which should not say where the spec is kept.
  Sources without_folders() const;

  /// The place to show for a span: itself, unless it is in a translation.
  Span origin(Span span) const;

  /// The start of the span's origin, as "file:line:column".
  std::string place(Span span) const;

  /// The instances that enclose `span`, innermost first. If there are more than five, it gives the
  /// first four and the outermost.
  std::vector<InstanceId> instances_around(Span span) const;

 private:
  std::deque<SourceFile> files_;
  std::map<FileId, Translation> translations_;
  std::vector<Instance> instances_;
};

}  // namespace gtc
