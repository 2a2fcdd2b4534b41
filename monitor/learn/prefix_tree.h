// The conversations of a log, stored so that those which begin alike share their beginning.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <cstdint>
#include <utility>

#include "compiler/support/id.h"
#include "compiler/support/text.h"
#include "monitor/learn/limits.h"

namespace gtc::learn {

enum class EventKindId : std::uint32_t {};
/// A sequence of kinds of event with which some conversation begins.
enum class PrefixId : std::uint32_t { empty };

/// A conversation is only its place in this tree, so memory grows with the variety of the
/// conversations and not with their events. A prefix has a higher id than its parent.
class PrefixTree {
 public:
  struct Prefix {
    PrefixId parent;
    EventKindId last;
    /// It is `empty` if there is none.
    PrefixId first_child = PrefixId::empty;
    /// The conversations that have exactly these events.
    std::uint64_t stops = 0;
  };

  /// Adds a conversation without events.
  PrefixId start() {
    ++prefixes_[PrefixId::empty].stops;
    return PrefixId::empty;
  }

  /// Moves a conversation on by one event. Throws TooLarge past `max_prefixes`.
  PrefixId step(PrefixId from, EventKindId kind) {
    --prefixes_[from].stops;
    const PrefixId next = child_of(from, kind);
    ++prefixes_[next].stops;
    return next;
  }

  const IdVector<PrefixId, Prefix>& prefixes() const { return prefixes_; }

 private:
  /// Once a conversation differs from all others, each of its prefixes has one child. So only the
  /// further children are in a hash table.
  PrefixId child_of(PrefixId parent, EventKindId kind) {
    const PrefixId first = prefixes_[parent].first_child;
    if (first != PrefixId::empty && prefixes_[first].last == kind) return first;
    const auto fresh = id_at<PrefixId>(prefixes_.size());
    if (first == PrefixId::empty) {
      prefixes_[parent].first_child = fresh;
    } else {
      const auto [child, is_new] =
          further_children_.try_emplace({index(parent), index(kind)}, fresh);
      if (!is_new) return child->second;
    }
    if (prefixes_.size() == max_prefixes)
      throw TooLarge(
          concat("the conversations begin in more than ", with_commas(max_prefixes), " ways"),
          "learn from a part of the log, and check that `conversation` has the right key");
    return prefixes_.add({parent, kind});
  }

  IdVector<PrefixId, Prefix> prefixes_{1};
  llvm::DenseMap<std::pair<std::uint32_t, std::uint32_t>, PrefixId> further_children_;
};

}  // namespace gtc::learn
