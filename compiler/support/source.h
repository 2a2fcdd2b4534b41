// Source files, and places in them.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/support/id.h"

namespace gtc {

enum class FileId : std::uint32_t {};

enum class InstanceId : std::uint32_t { none };

/// The bytes [begin, end) of a file's text.
struct Span {
  FileId file{};
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  /// Text in a loop or a micro-protocol is read many times. This says which time.
  InstanceId instance = InstanceId::none;

  /// The same text, whatever the instance.
  Span as_written() const { return {file, begin, end}; }

  auto operator<=>(const Span&) const = default;
};

/// One round of a loop, as `i = 2`, or a micro-protocol with its arguments, as `Report(a)`.
struct Instance {
  std::string name;
  Span made_at;
};

/// Both count from 1, and a column is one Unicode character.
struct LineAndColumn {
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

/// All that spans refer to. A file's text stays where it is when more are added.
class Sources {
 public:
  FileId add(SourceFile file) {
    files_.push_back(std::move(file));
    return id_at<FileId>(files_.size() - 1);
  }

  InstanceId add(Instance instance) {
    instances_.push_back(std::move(instance));
    return id_at<InstanceId>(instances_.size());
  }

  const SourceFile& operator[](FileId file) const { return files_[index(file)]; }
  const Instance& operator[](InstanceId id) const { return instances_[index(id) - 1]; }

  /// A copy for files that are passed on, and so should not say where the spec is kept.
  Sources without_folders() const;

  /// "file:line:column"
  std::string place(Span span) const;

  /// The instances around `span`, from the inside out. Of a long chain, the ends.
  std::vector<InstanceId> instances_around(Span span) const;

 private:
  std::deque<SourceFile> files_;
  std::vector<Instance> instances_;
};

}  // namespace gtc
