// `--each`: one run of the protocol for each value of a name, within one conversation.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/simple_ilist.h>

#include <cstddef>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "monitor/conversations/background_loop.h"
#include "monitor/conversations/shared_runs.h"
#include "monitor/engine/clock.h"
#include "monitor/loop/timer_queue.h"

namespace gtc::monitor {

// Note [Slices]
//
// A *slice* is the run of one value. An event without a value steps every slice. Slices in the same
// state form a group, so that costs a step for each state, however many slices there are.
//
// It also steps the state in which a new slice starts. Once there are slices, that *unstarted*
// run stands for no real value, so it cannot refuse an event: if it has no step, no more slices may
// start.
//
// Each slice has its own timers, on the conversation's clock. An event without a value visits the
// slices of a group one by one only if it touches those.

// Note [Using a value again]
//
// With `--reuse-keys`, a value can have one run after another. There are two ways to the next run.
//
//   - A run that is finished, so that nothing may follow, is dropped at once. It misses its open
//     deadlines, and later events without a value do not concern it.
//   - A run that has only a background loop left (see Note [Background loops]) goes on until an
//     event with its value comes that only a new run allows. The new run takes over its deadlines.
//
// The rest is a matter of memory. The slices that have only such a loop left, or that are no
// different from a new one, give up their own runs for one that they share. It takes the events
// without a value for all of them, and a value that comes back gets a copy of it. Only the latest
// values are remembered, and a forgotten one comes back as a new one. A refusal or a missed
// deadline of a shared run is therefore certain as long as it has a remembered value. Otherwise
// nobody can tell whether it still stands for any value, and the verdict is `overflow`.

class Loader;
class Saver;

/// An event that is about to be stepped.
struct PlacedSymbol {
  LogLine position;
  SymbolId symbol;
};

/// What has become of an event.
struct StepResult {
  gt::Reason reason;
  /// The run after the event, or the run that refused it.
  RunState run;
  /// Whether the reason is `overflow` because only forgotten values could refuse the event.
  bool rests_on_forgotten = false;
  /// The name of the event, if it is accepted.
  NameId name = {};
};

/// The runs of one conversation. See Note [Slices].
class Slices {
 public:
  /// For `reuses_keys`, see Note [Using a value again]. Each shared run remembers the latest
  /// `most_remembered` of its values.
  Slices(LazyDfa& dfa, const Clock& clock, State start, bool reuses_keys, Duration now,
         std::size_t most_remembered = 1000);

  /// Steps the slice of `value`, or all of them if it is empty. A refusal changes nothing.
  StepResult step(std::string_view value, PlacedSymbol event, Parts parts, OnFiring on_firing);

  /// These three do for all the runs what those of Clock do for one.
  bool advance(Duration until, LogLine latest, OnFiring on_firing);
  void expire(OnFiring on_firing);
  std::optional<Duration> next_due() const;
  /// These two do for all the runs what those of Timers do for one.
  Duration now() const { return Duration(unstarted_timers_.now); }
  void set_back(Duration time);

  /// The run of `value`. If it has none, this is the run in which a new slice would start.
  RunState run_of(std::string_view value) const;
  /// The events that had this value.
  History history(std::string_view value) const;

  /// The runs that cannot end, in the order of their latest events.
  std::vector<RunState> unended() const;
  /// For when `unended` is empty: whether forgotten values cannot end, unless they have all come
  /// back.
  bool may_not_end() const;
  bool is_finished() const;

  /// Whether this deadline was armed for the slices yet to start too. A value that is used again
  /// may then miss it again, however much later.
  bool is_inherited(const Firing& miss) const;

  void save(Saver& saver) const;
  /// This must precede any step.
  void restore(Loader& loader);

 private:
  struct Group;

  struct Slice : llvm::ilist_node<Slice> {
    std::string_view value;
    Group* group = nullptr;
    History history;
    Timers timers;
    TimerHandle handle;
  };

  /// The slices that are in one state.
  struct Group {
    State state;
    llvm::simple_ilist<Slice> members = {};
    std::size_t size = 0;
  };

  /// A state's hash and serial number. The order of the groups decides which slice a finding names,
  /// so the hash comes first: unlike the serial number, it is the same after a restart.
  using GroupKey = std::pair<std::uint64_t, std::uint64_t>;
  using Groups = std::map<GroupKey, Group>;

  /// An answer of `find_background_loop`, by the serial numbers of the two states.
  struct KnownLoop {
    std::pair<std::uint64_t, std::uint64_t> serials;
    std::optional<BackgroundLoop> loop;
  };

  static GroupKey key_of(const State& state) { return {state->hash, state->serial}; }

  StepResult step_one(std::string_view value, PlacedSymbol event, Parts parts, OnFiring on_firing);
  StepResult step_all(PlacedSymbol event, Parts parts, OnFiring on_firing);
  std::optional<StepResult> find_refusal(SymbolId symbol, Parts parts);
  void step_groups(PlacedSymbol event, Parts parts, const State& unstarted_before,
                   OnFiring on_firing);
  /// Makes a slice for a value that has none, from the run that it shares or else as a new one.
  Slice& add_slice(std::string_view value, OnFiring on_firing);
  void start_run(Slice& slice, OnFiring on_firing);
  void note(Slice& slice, State state, const AcceptedEvent& event, OnFiring on_firing);
  /// Puts the slice into the group of `state`, unless it needs no run of its own there.
  void move(Slice& slice, const State& state, OnFiring on_firing);
  void forget(Slice& slice);
  void join_group(Slice& slice, const State& state);
  void leave_group(Slice& slice);
  static void add_group(Groups& groups, Groups::node_type group);

  // These are in slices_shared.cpp.
  /// The background loop that is left of a run in `state`, or null if more is left. The result
  /// lasts until the next call.
  const BackgroundLoop* background_loop(const State& state, const State& fresh);
  /// Whether a slice in `state` may share a run, if its timers permit.
  bool may_share(const State& state, const State& fresh);
  /// Enters the slice's value in a shared run, and returns whether it could.
  bool share(const Slice& slice, const State& state);
  void step_shared_runs(PlacedSymbol event, Parts parts, OnFiring on_firing);
  /// Adds to `nameless` the firings that it reports for no value.
  bool advance_shared_runs(Duration until, LogLine latest, std::vector<Firing>& nameless,
                           OnFiring on_firing);
  /// Drops the shared runs that are finished, and merges those that have become alike.
  void settle_shared_runs(OnFiring on_firing);

  LazyDfa& dfa_;
  const Clock& clock_;
  bool reuses_keys_;
  State unstarted_;
  Timers unstarted_timers_;
  /// What happened to the unstarted run while it was not real, and so to each slice that starts:
  /// its timeouts, and the first miss of each deadline.
  History unstarted_history_;
  std::vector<Firing> unstarted_misses_;
  /// Whether `unstarted_` stands for real events, because no other run took the latest event.
  bool is_unstarted_real_ = true;
  /// Whether a value's own event has led to an end while a new run had none. Values that cannot end
  /// are then expected back, and are not forgotten.
  bool values_end_singly_ = false;
  llvm::StringMap<Slice> slices_;
  Groups groups_;
  TimerQueue<Slice> queue_;
  SharedRuns shared_;
  std::vector<KnownLoop> known_loops_;
};

}  // namespace gtc::monitor
