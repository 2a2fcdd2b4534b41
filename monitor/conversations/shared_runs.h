// The values of `--each --reuse-keys` that have no run of their own, kept in bounded memory. They
// are called ids here. See Note [Using a value again].
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/simple_ilist.h>

#include <cassert>
#include <cstddef>
#include <list>
#include <string_view>

#include "monitor/engine/clock.h"

namespace gtc::monitor {

struct SharedRun;

/// An id that is remembered as one of those that share a run.
struct SharedValue : llvm::ilist_node<SharedValue> {
  std::string_view value;
  SharedRun* run = nullptr;
  History history;
};

/// One run that stands for many ids, which would all go on in the same way.
struct SharedRun {
  /// False if every id that it is known to have stood for has left it. It then stands only for the
  /// forgotten ones, which may have come back too.
  bool is_certain() const { return size > 0 || is_presumed; }

  State state;
  Timers timers;
  /// Whether its ids are no different from new ones. Findings then name none of them.
  bool is_like_new = false;
  /// Whether it has stood for ids that are no longer remembered.
  bool has_forgotten = false;
  /// Whether it comes from a checkpoint of format 1, which took such a run for certain.
  bool is_presumed = false;
  /// The id that has been here longest comes first.
  llvm::simple_ilist<SharedValue> members = {};
  std::size_t size = 0;
};

/// The shared runs of one conversation. Each operation on an id takes constant time.
class SharedRuns {
 public:
  explicit SharedRuns(std::size_t most_remembered) : most_remembered_(most_remembered) {}

  std::list<SharedRun>& runs() { return runs_; }
  const std::list<SharedRun>& runs() const { return runs_; }

  const SharedValue* find(std::string_view value) const {
    const auto found = members_.find(value);
    return found == members_.end() ? nullptr : &found->second;
  }

  /// `value` must share no run yet.
  void join(SharedRun& run, std::string_view value, const History& history) {
    assert(find(value) == nullptr && "a value shares one run at most");
    auto& entry = *members_.try_emplace(value).first;
    SharedValue& member = entry.second;
    member.value = entry.first();
    member.run = &run;
    member.history = history;
    run.members.push_back(member);
    ++run.size;
  }

  /// Drops the run too, if it then stands for no id at all.
  void leave(std::string_view value) {
    SharedValue& member = members_.find(value)->second;
    const SharedRun& run = *member.run;
    remove(member);
    if (run.size == 0 && !run.has_forgotten) drop(run);
  }

  /// Forgets the oldest ids of a run that has more than `most_remembered`.
  void trim(SharedRun& run) {
    while (run.size > most_remembered_) {
      remove(run.members.front());
      run.has_forgotten = true;
    }
  }

  /// Drops a run with its ids.
  void erase(SharedRun& run) {
    while (run.size > 0) remove(run.members.front());
    drop(run);
  }

  /// Gives the ids of `from` to `into`, and drops `from`.
  void merge(SharedRun& from, SharedRun& into) {
    for (SharedValue& member : from.members) member.run = &into;
    into.members.splice(into.members.end(), from.members);
    into.size += from.size;
    into.has_forgotten = into.has_forgotten || from.has_forgotten;
    into.is_presumed = into.is_presumed || from.is_presumed;
    drop(from);
  }

 private:
  void remove(SharedValue& member) {
    member.run->members.remove(member);
    --member.run->size;
    members_.erase(member.value);
  }

  void drop(const SharedRun& run) {
    runs_.remove_if([&](const SharedRun& each) { return &each == &run; });
  }

  std::size_t most_remembered_;
  std::list<SharedRun> runs_;
  llvm::StringMap<SharedValue> members_;
};

}  // namespace gtc::monitor
