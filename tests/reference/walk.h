// The reference monitor, which judges a trace one event at a time, and random traces for it. It
// needs no finite automaton.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tests/reference/semantics.h"
#include "tests/reference/store.h"
#include "tests/reference/types.h"

namespace reference {

/// One run of a protocol: the (type, DCS) states that its trace leads to, and its timers. The spec
/// must be contractive, and outlive this object.
class Run {
 public:
  explicit Run(const Spec& spec);

  /// Takes an event, and returns "accepted", "unexpected", "locked" or "unknown". A refused event
  /// changes nothing.
  std::string step(const Symbol& symbol);

  /// Advances the clock one second at a time, and fires the timers that fall due. The clock starts
  /// at 0.
  void advance(int until);
  /// The timers that have fired since the last call, in order.
  std::vector<Index> take_fired() { return std::exchange(fired_, {}); }

  /// Disarms the deadlines that are armed, and returns them.
  std::vector<Index> take_deadlines();
  /// Arms the deadlines of `earlier`, unless they are armed for an earlier time.
  void take_over_deadlines(const Run& earlier);
  /// A copy with no due times, in which a timeout fires only when it is passed to `step`.
  Run untimed() const;
  /// Equal for runs that are in the same states.
  std::set<std::pair<std::string, Store>> key() const;

  bool can_end() const;
  /// The numbers of those among `symbols` that may come next.
  std::vector<Index> expected(const std::vector<Symbol>& symbols) const;
  /// Whether the states have grown past what a quick test can afford.
  bool is_large() const;

 private:
  std::string take(const Symbol& symbol);
  /// Fires the timers that are due by `time`, until none of them can fire.
  void fire_due(int time);

  const Spec* spec_;
  Types types_;
  std::map<std::pair<std::string, Store>, Type> states_;
  int now_ = 0;
  /// The due time of each armed timer.
  std::map<Index, int> dues_;
  std::vector<Index> fired_;
};

/// An event, and the state of the run after it.
struct Step {
  /// An index into `all_events()`.
  Index event;
  int second;
  std::string reason;
  bool can_end;
  /// The symbols that may come next, as indices into `all_symbols()`.
  std::vector<Index> expected;
  /// The timers that fired since the step before.
  std::vector<Index> fired;
};

/// A random trace, mostly of allowed events, with the verdict on each. Returns nothing if the spec
/// is not contractive.
std::optional<std::vector<Step>> random_walk(const Spec& spec, std::uint32_t seed);

}  // namespace reference
