// The memory of `--dedupe`: which events have been delivered already.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "monitor/checkpoint/coding.h"
#include "monitor/log/mapping.h"

namespace gtc::monitor {

/// An event repeats an earlier one if it has the same id, and the same values wherever a verdict
/// looks, apart from its time. An id alone is not enough: if ids turned out to count within each
/// conversation, real events would be dropped in silence.
class Duplicates {
 public:
  /// This must be called after the semantics has asked for its values, and before the time is.
  Duplicates(Mapping& mapping, const std::string& id);

  bool has_object_as_id(const Record& record) const {
    return record.cells[id_].kind == Cell::Kind::object;
  }
  /// An event without an id is never a duplicate.
  bool has_seen(const Record& record);
  /// Returns false if the event is a duplicate, and otherwise remembers it.
  bool add(const Record& record);
  void remove(const Record& record);
  /// Whether it has dropped its older events, to stay within `max_remembered_events`.
  bool has_forgotten() const { return has_forgotten_; }

  void save(Encoder& out) const;
  void restore(Decoder& in);

 private:
  /// 127 bits, since the odds that two of a billion events share 64 are too high for a verdict.
  using Fingerprint = std::pair<Digest, Digest>;

  Fingerprint fingerprint(const Record& record);

  SlotId id_;
  std::vector<SlotId> slots_;
  /// The latest events, and those before them.
  std::array<llvm::DenseSet<Fingerprint>, 2> generations_;
  bool has_forgotten_ = false;
  Encoder encoder_;
};

}  // namespace gtc::monitor
