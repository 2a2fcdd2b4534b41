// `--each`: one run of the protocol for each value of a name, within one conversation.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/simple_ilist.h>

#include <cstddef>
#include <map>
#include <string_view>
#include <vector>

#include "monitor/judge/checker.h"
#include "monitor/judge/history.h"

namespace gtc::monitor {

// Note [Slices]
//
// An event without a value steps every slice. Slices in the same state form a group, so that costs
// a step for each state, however many slices there are.
//
// It also steps the state in which a new slice starts. That state speaks for no real event once
// there are slices, so it cannot refuse one: if it has no step, no more slices may start.

/// How one run of the protocol stands.
struct Standing {
  State state;
  /// The value of its slice, if it has one.
  std::string_view slice = {};
};

struct Ruling {
  gt::Reason reason;
  /// After the event, or of the run that refused it.
  Standing standing;
};

class Slices {
 public:
  /// With `reuses_keys`, a slice is forgotten once it is finished or no different from a new one.
  Slices(Checker& checker, bool reuses_keys)
      : checker_(checker), reuses_keys_(reuses_keys), unstarted_(checker.start()) {}

  /// Steps the slice of `value`, or all of them if it is empty. A refusal changes nothing.
  Ruling step(std::string_view value, History::Entry event);

  /// That of `value`, or with none that of the slices yet to start.
  Standing standing(std::string_view value) const;
  /// The events that had this value.
  History history(std::string_view value) const;

  /// The runs that cannot end, by their latest events.
  std::vector<Standing> unended() const;
  bool is_finished() const;

 private:
  struct Group;

  struct Slice : llvm::ilist_node<Slice> {
    std::string_view value;
    Group* group = nullptr;
    History history;
  };

  struct Group {
    State state;
    llvm::simple_ilist<Slice> members = {};
    std::size_t size = 0;
  };

  /// By the serial number of the state.
  using Groups = std::map<std::uint64_t, Group>;

  Ruling step_one(std::string_view value, History::Entry event);
  Ruling step_all(SymbolId symbol);
  void leave_group(Slice& slice);
  static void add_group(Groups& groups, Groups::node_type group);

  Checker& checker_;
  bool reuses_keys_;
  State unstarted_;
  /// Whether `unstarted_` stands for real events: all so far, or those of a forgotten slice.
  bool is_unstarted_real_ = true;
  bool has_rejoined_ = false;
  llvm::StringMap<Slice> slices_;
  Groups groups_;
};

}  // namespace gtc::monitor
