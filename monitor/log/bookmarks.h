// Bookmarks: how far each file or pipe has been judged, so that a later run can resume there.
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
// A bookmark names the last record that was judged, by the offset at which it starts. Any reader
// can begin there, whatever the format and however far the input had been read ahead. On resuming,
// that record is read again, compared with its stored digest, and dropped. A pipe cannot seek, so
// if it repeats the log, records are counted and dropped up to the bookmark.

/// What a log is taken to contain when a run resumes (`--resume-with`).
///
/// `whole`: all its records, including those that were judged. `rest`: only new records. `by_kind`:
/// the whole log if it is a file, and the rest if it is a pipe. `rest_if_other`: the whole log if
/// it is a file that was read before, and otherwise the rest. The last is for a run on several
/// files, of which only some may have been replaced.
enum class Resumption : std::uint8_t { by_kind, whole, rest, rest_if_other };

/// How far one log has been judged, and what is needed to recognize that log again.
struct Bookmark {
  /// The log's name. It is cleared when a different log is read under that name.
  std::string name;
  bool is_file = false;
  /// For a file: its device and inode, and the size and digest of its first bytes.
  llvm::sys::fs::UniqueID id{0, 0};
  std::uint64_t head_size = 0;
  Digest head = 0;
  /// For a pipe: the digests of the first records that it delivered in the latest run.
  std::vector<Digest> opening = {};
  /// How many records have been judged, where the last one starts, and its digest.
  std::uint64_t record_count = 0;
  Input::Position last = {};
  Digest last_digest = 0;
  /// Whether the last record was provisional. If so, it is judged again if it has changed.
  bool is_cut = false;
  /// Whether the bookmark has been assigned to one of this run's logs. This is not saved.
  bool is_taken = false;
};

/// The bookmarks of all the logs that a checkpoint covers.
class Bookmarks {
 public:
  /// Finds the input's bookmark, or makes a new one. The reference is valid as long as this object.
  /// Throws Failure if the input has the name of a file that was read, but different contents.
  Bookmark& take(const Input& input, Resumption resumption);

  void save(Encoder& out) const;
  void restore(Decoder& in);

 private:
  Bookmark* find_file(const Input& input, bool may_be_other);
  template <class Fits>
  Bookmark* find_latest(Fits fits);

  std::deque<Bookmark> all_;
};

/// A sink that drops the records up to a bookmark, passes the later ones to another sink, and
/// advances the bookmark.
class ResumedSink final : public RecordSink {
 public:
  struct Hooks {
    /// Called once, before the first new record is passed on.
    std::function<void()> begin;
    /// Set this if the log may still grow. The bookmark then stops before any provisional records,
    /// and this is called before they are passed on, so that the state can be saved without them.
    std::function<void()> before_provisional;
  };

  ResumedSink(Input& input, Bookmark& bookmark, Resumption resumption, RecordSink& sink,
              Hooks hooks);

  /// The position at which the log's reader may start.
  Input::Position start() const { return seeks_ ? bookmark_.last : Input::Position(); }
  /// Whether the log is assumed to continue from its bookmark, with no way to check that. This is
  /// the case for a pipe that does not repeat the earlier records.
  bool follows_unseen() const { return follows_unseen_; }

  void preview(std::span<Record> records) const override { sink_.preview(records); }
  void expect_spans() override { sink_.expect_spans(); }
  /// Throws Failure if the log is not the one that was read.
  void take(std::span<const Record> records) override;
  /// Call this at the end of the log. Throws Failure if the log ended before its bookmark.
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
  /// How many records remain to be dropped. After a seek, this is just the bookmarked record.
  std::uint64_t to_drop_ = 0;
  /// The first records of the pipe's previous run. If it starts with them again, it probably
  /// repeats the log, and the user must say whether it does.
  std::vector<Digest> old_opening_;
  std::vector<Digest> opening_;
};

}  // namespace gtc::monitor
