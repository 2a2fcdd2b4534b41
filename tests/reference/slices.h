// The reference for `--each`, which checks the events of each id as a separate run, or *slice*.
// This keeps a run for every id, with none of the monitor's sharing.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tests/reference/walk.h"

namespace reference {

/// Missed deadlines, each as an id and a timer. The empty id stands for the conversation as a
/// whole.
using Misses = std::multiset<std::pair<std::string, Index>>;

/// The slices of one conversation.
class Slices {
 public:
  /// The spec must be contractive, and outlive this.
  Slices(const Spec& spec, bool reuses_keys);

  /// Returns whether the event is accepted. An event with an empty id goes to every run. A refused
  /// event changes nothing.
  bool step(const std::string& id, const Symbol& symbol);
  void advance(int until);
  /// The deadlines that have been missed since the last call.
  Misses take_misses() { return std::exchange(misses_, {}); }

  /// The ids whose runs cannot end, with the empty one if that holds of the conversation itself.
  std::set<std::string> unended() const;
  /// The run that would judge an event with this id first. Null if no new id may start.
  const Run* run_of(const std::string& id) const;
  /// Whether only a background loop is left of this id's run. See Note [Background loops].
  bool is_complete(const std::string& id);

  /// Whether the states have grown past what a quick test can afford.
  bool is_large() const;

 private:
  bool step_one(const std::string& id, const Symbol& symbol);
  bool step_all(const Symbol& symbol);
  /// Collects the misses, and with `reuses_keys_` drops the runs that are finished.
  void settle();

  const Spec* spec_;
  std::vector<Symbol> symbols_;
  bool reuses_keys_;
  /// The run from which a new id starts. It is dropped once it refuses an event that the other runs
  /// accept.
  std::optional<Run> fresh_;
  /// Whether `fresh_` stands for the conversation itself, because no id's run took the latest
  /// event.
  bool is_fresh_real_ = true;
  /// The deadlines that `fresh_` missed at other times. Each new run misses them too.
  std::set<Index> inherited_;
  std::map<std::string, Run> runs_;
  Misses misses_;
  bool has_given_up_ = false;
};

}  // namespace reference
