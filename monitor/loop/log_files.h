// The files of a log, and one numbering of the lines in all of them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <iterator>
#include <string>
#include <string_view>

#include "compiler/support/text.h"
#include "monitor/checkpoint/coding.h"
#include "monitor/engine/history.h"

namespace gtc::monitor {

/// A line of a file, or a message of a stream by its sequence number.
struct Place {
  std::string_view file;
  std::uint64_t line = 0;
};

/// "line 4" for a place in the same file as `here`, and otherwise "a.log:4".
inline std::string describe(Place place, Place here) {
  return concat(place.file == here.file ? "line " : concat(place.file, ":"), place.line);
}

/// The files that have been opened, of which one is the current file. A line of any of them has a
/// *position*, which is one number. The names of the files keep their addresses.
class LogFiles {
 public:
  /// Makes a new file the current one. If it `goes_on` and has the name of the last file, that
  /// file becomes current instead.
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

  const std::string& name(std::size_t number) const { return files_[number].name; }

  // These four are about the current file.
  std::size_t number() const { return number_; }
  const std::string& name() const { return current_->name; }
  Place place_of_line(std::uint64_t line) const { return {current_->name, line}; }
  /// The positions of a file that is opened later start after all that this has returned.
  LogLine position(std::uint64_t line) {
    end_ = std::max(end_, current_->base + line);
    return current_->base + line;
  }

  /// The highest position so far, or 0 if there is none.
  LogLine end() const { return end_; }

  /// Any number has a place, since a position may come from a checkpoint.
  Place place(LogLine position) const {
    const auto next = std::ranges::lower_bound(files_, position, {}, &File::base);
    if (next == files_.begin()) return {};
    const File& file = *std::prev(next);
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
    /// The position of line 0.
    LogLine base = 0;
  };

  std::deque<File> files_;
  std::size_t number_ = 0;
  const File* current_ = nullptr;
  LogLine end_ = 0;
};

}  // namespace gtc::monitor
