// The files of a log, and one numbering of the lines in all of them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <iterator>
#include <string>
#include <string_view>

#include "monitor/checkpoint/coding.h"
#include "monitor/engine/history.h"

namespace gtc::monitor {

struct Place {
  std::string_view file;
  std::uint64_t line = 0;
};

/// The names keep their addresses. One of the files is the current one.
class LogFiles {
 public:
  /// Makes a new file the current one. If it `goes_on` and has the last file's name, it is that
  /// one.
  void open(const std::string& name, bool goes_on) {
    if (!goes_on || files_.empty() || files_.back().name != name) files_.push_back({name, end_});
    select(files_.size() - 1);
  }

  /// Makes an earlier file the current one, for a record that was held back.
  void select(std::size_t number) {
    number_ = number;
    current_ = &files_[number];
  }

  std::size_t count() const { return files_.size(); }

  /// The next three are about the current file.
  std::size_t number() const { return number_; }
  const std::string& name() const { return current_->name; }
  /// A later file's positions start after those that have been asked for.
  Position position(std::uint64_t line) {
    end_ = std::max(end_, current_->base + line);
    return current_->base + line;
  }

  /// The highest position so far, or 0 if there is none.
  Position end() const { return end_; }

  Place place(Position position) const {
    const File& file = *std::prev(std::ranges::lower_bound(files_, position, {}, &File::base));
    return {file.name, position - file.base};
  }

  /// See Note [Checkpoints].
  void save(Encoder& out) const {
    out.number(files_.size());
    for (const File& file : files_) {
      out.text(file.name);
      out.number(file.base);
    }
    out.number(end_);
  }

  void restore(Decoder& in) {
    files_.resize(in.count());
    for (File& file : files_) file = {std::string(in.text()), in.number()};
    end_ = in.number();
    if (!files_.empty()) select(files_.size() - 1);
  }

 private:
  struct File {
    std::string name;
    /// The position of the line before its first.
    Position base = 0;
  };

  std::deque<File> files_;
  std::size_t number_ = 0;
  const File* current_ = nullptr;
  Position end_ = 0;
};

}  // namespace gtc::monitor
