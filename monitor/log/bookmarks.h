// How far each file and pipe has been judged, so that a later run can go on from there.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "monitor/checkpoint/coding.h"
#include "monitor/log/log.h"

namespace gtc::monitor {

// Note [Bookmarks]
//
// A bookmark names the last record that was judged, by where it starts. That is a place at which
// any reader can begin, whatever the format and however far the input had been read ahead. The
// record is read again, compared, and dropped. A pipe cannot seek, so there the records are
// counted.

/// What a log has in it, if it has a bookmark: all of its records, or only the new ones. The last
/// is for one of several files, of which the others may be as they were.
enum class Resumption : std::uint8_t { by_kind, whole, rest, rest_if_other };

struct Bookmark {
  /// Empty once another log has had it.
  std::string name;
  bool is_file = false;
  /// Of a file: its id, and the size and digest of its opening.
  llvm::sys::fs::UniqueID id{0, 0};
  std::uint64_t head_size = 0;
  Digest head = 0;
  /// Of a pipe: the digests of the first records of its latest run.
  std::vector<Digest> opening = {};
  std::uint64_t record_count = 0;
  Input::Spot last = {};
  Digest last_digest = 0;
  /// Whether that record was provisional, and is to be judged again if it has changed.
  bool is_cut = false;
  /// Whether a log of this run has it.
  bool is_taken = false;
};

class Bookmarks {
 public:
  /// The input's own, or else a new one. It lasts as long as this. Throws Failure if the input has
  /// the name of a file that was read, but not its contents.
  Bookmark& take(const Input& input, Resumption resumption);

  void save(Encoder& out) const;
  void restore(Decoder& in);

 private:
  Bookmark* find_file(const Input& input, bool may_be_other);
  template <class Fits>
  Bookmark* find_latest(Fits fits);

  std::deque<Bookmark> all_;
};

/// Gives a sink the records past a bookmark, which it moves on.
class ResumedSink final : public RecordSink {
 public:
  struct Hooks {
    /// Comes before the first record that is new.
    std::function<void()> begin;
    /// For a log that may yet grow. It comes before provisional records, at which the bookmark
    /// stops.
    std::function<void()> settle;
  };

  ResumedSink(Input& input, Bookmark& bookmark, Resumption resumption, RecordSink& sink,
              Hooks hooks);

  /// Where its reader may start.
  Input::Spot start() const { return seeks_ ? bookmark_.last : Input::Spot(); }
  /// Whether there is a bookmark that the log is taken to follow.
  bool follows_unseen() const { return follows_unseen_; }

  void preview(std::span<Record> records) const override { sink_.preview(records); }
  /// Throws Failure if the log is not the one that was read.
  void take(std::span<const Record> records) override;
  /// The same, if it has ended before its bookmark.
  void finish() const;

 private:
  std::span<const Record> drop_judged(std::span<const Record> records);
  void note_opening(std::span<const Record> records);
  void move_bookmark(std::span<const Record> records);
  [[noreturn]] void refuse(std::string_view fault) const;

  const Input& input_;
  Bookmark& bookmark_;
  RecordSink& sink_;
  Hooks hooks_;
  bool seeks_ = false;
  bool follows_unseen_ = false;
  /// Of the records up to the bookmark. After a seek, only its own counts.
  std::uint64_t to_drop_ = 0;
  /// What the pipe must not start with.
  std::vector<Digest> old_opening_;
  std::vector<Digest> opening_;
};

}  // namespace gtc::monitor
