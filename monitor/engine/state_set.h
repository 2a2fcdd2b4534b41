// The state of one run of a protocol, as a monitor holds it.
#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>
#include <llvm/ADT/SmallVector.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "compiler/automata/automaton.h"
#include "compiler/support/word_table.h"
#include "runtime/gt/changes.hpp"

namespace gtc::monitor {

using gt::detail::Alternative;
using gt::detail::Alternatives;

/// One state of a LazyDfa: the set of all the protocol's states that the events so far can have led
/// to. Only a LazyDfa makes or changes a set. It changes the members of one only if that has a
/// single owner.
struct StateSet {
  // NOLINTBEGIN(readability-identifier-naming): IntrusiveRefCntPtr chooses these names
  void Retain() {
    if (is_concurrent) {
      std::atomic_ref(owners).fetch_add(1, std::memory_order_relaxed);
    } else {
      ++owners;
    }
  }
  void Release() {
    if (is_concurrent) {
      if (--std::atomic_ref(owners) == 0) delete this;
    } else if (--owners == 0) {
      delete this;
    }
  }
  // NOLINTEND(readability-identifier-naming)

  bool has_one_owner() { return std::atomic_ref(owners).load(std::memory_order_acquire) == 1; }

  /// A hash of the members. Most sets that change in place are never asked for one.
  std::uint64_t hash() {
    if (known_hash != 0) return known_hash;
    std::uint64_t all = 0;
    for (const Alternative& state : alternatives) all = mix(all, state.hash());
    if (!is_concurrent) known_hash = all;
    return all;
  }

  std::uint32_t owners = 0;
  /// True if several threads may hold the set. Its owners are then counted atomically, and its
  /// optional members are never filled in late.
  bool is_concurrent = false;
  /// What `LazyDfa::can_end` answers. If the spec has collections, it is absent until it is
  /// asked for, since a guard at the end may visit all their elements.
  std::optional<bool> known_can_end;
  /// Tells this set from all others, also from what it held before its latest change. Sets are
  /// numbered in the order of their making, which unlike their addresses is the same in every run.
  std::uint64_t serial = 0;
  /// What `hash` has answered, or 0.
  std::uint64_t known_hash = 0;
  /// Sorted and distinct. Each is a type with its DCS and values, or a marking of a net.
  Alternatives alternatives;
  /// The states that the same events lead to in the program's minimal DFA, if it has one.
  llvm::SmallVector<StateId, 2> dfa_states;
  /// The answers of LazyDfa's functions of these names, once they have been asked for.
  std::optional<bool> is_finished;
  std::optional<llvm::SmallVector<SymbolId, 0>> timeouts;
};

using State = llvm::IntrusiveRefCntPtr<StateSet>;

/// A State in less room, for a run that is between events. A run with data soon has a set that no
/// other run shares, and that usually has one member. Unless it has elements in its collections,
/// only that member is then kept, without the set around it. `LazyDfa::compact` and
/// `LazyDfa::expand` convert between the two forms.
struct CompactState {
  std::optional<bool> known_can_end() const { return set ? set->known_can_end : member_can_end; }
  /// The `Alternative::store` of the first member.
  const std::uint64_t* first_store() const {
    return set ? set->alternatives.front().store.data() : store.data();
  }
  gt::detail::CollectionAccess first_collections() const {
    return set ? gt::detail::CollectionAccess(set->alternatives.front().collections)
               : gt::detail::CollectionAccess();
  }

  /// The whole set, or null if the fields below hold its only member.
  State set;
  /// The two fields of the member's type. Taken apart, they leave room for `member_can_end`.
  std::shared_ptr<gt::detail::ProcessNode> node = {};
  std::uint32_t point = 0;
  std::optional<bool> member_can_end = {};
  llvm::SmallVector<std::uint64_t, 0> store = {};
};

/// A run of the protocol, for a report: a whole conversation, or with `--each` one slice of it.
struct RunState {
  State state;
  /// The value that the slice follows, or empty.
  std::string_view slice = {};
};

}  // namespace gtc::monitor
