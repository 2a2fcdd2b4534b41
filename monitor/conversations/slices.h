// `--each`: one run of the protocol for each value of a name, within one conversation.
#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "monitor/conversations/background_loop.h"
#include "monitor/conversations/slice_table.h"

namespace gtc::monitor {

// Note [Slices]
//
// A *slice* is the run of one value. An event without a value steps every slice. Slices in the same
// state form a group, so that costs a step for each state, however many slices there are.
//
// It also steps the state in which a new slice starts. Once there are slices, that *unstarted*
// run stands for no real value, so it cannot refuse an event: if it has no step, no more slices may
// start.

// Note [Common timers]
//
// Each slice has timers, on the conversation's clock. A group has one set of due times for all its
// members, and the exceptions are the timers that it marks as their `own`. A slice that has taken
// an event, or whose timer has fired, joins a group in which each of its armed timers is its own.
//
// An event without a value is noted in the group's timers alone. If it re-arms or meets a timer, it
// overwrites the mark, and the timer has become common. Only then are the members visited, which
// happens once for each of their timers, so a heartbeat takes amortised constant time. If two
// groups come to differ in nothing but their due times, the members of the smaller take those as
// their own.
//
// A timer that has keys is part of the state, and so is always common.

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
  using Groups = std::map<decltype(SliceGroup::key), SliceGroup>;

  /// Each slice that completes is compared with every shared run. There are many only if a
  /// background loop reads a variable that differs from value to value, and then sharing would save
  /// nothing.
  static constexpr std::size_t max_shared_runs = 16;

  /// An answer of `find_background_loop`, by the serial numbers of the two states.
  struct KnownLoop {
    std::pair<std::uint64_t, std::uint64_t> serials;
    std::optional<BackgroundLoop> loop;
  };

  State state_of(const Slice* slice) const {
    return slice != nullptr ? slice->group->state : unstarted_;
  }
  /// Wraps `on_firing`, so that each firing names the slice.
  auto naming(const Slice& slice, OnFiring on_firing) const {
    return [this, &slice, on_firing](Firing firing) {
      firing.run.slice = table_.value_of(slice);
      on_firing(firing);
    };
  }

  StepResult step_one(std::string_view value, PlacedSymbol event, Parts parts, OnFiring on_firing);
  /// Steps `run` as a new one, after it has refused an event, if its value may be used again.
  gt::Reason start_anew(State& run, const Slice& slice, SymbolId symbol, Parts parts);
  void start_run(Slice& slice, OnFiring on_firing);
  StepResult step_all(PlacedSymbol event, Parts parts, OnFiring on_firing);
  std::optional<StepResult> find_refusal(SymbolId symbol, Parts parts);
  bool advance_slices(Duration from, Duration until, LogLine latest, OnFiring on_firing);

  // These are in slices_groups.cpp.
  /// The slice's timers, with those that it has in common with its group.
  Timers timers_of(const Slice& slice) const;
  /// Takes the slice out of its group, and returns its state. It then has all its timers itself.
  State leave(Slice& slice);
  /// Puts a slice that is in no group into one of `state`, unless it needs no run of its own there.
  void move(Slice& slice, State state, std::uint64_t arrival, OnFiring on_firing);
  void join(Slice& slice, const State& state, std::uint64_t arrival);
  void schedule(Slice& slice);
  void schedule(SliceGroup& group);
  /// Returns whether its members may now need no runs of their own.
  bool step_group(SliceGroup& group, PlacedSymbol event, Parts parts, bool has_new_start);
  void step_groups(PlacedSymbol event, Parts parts, bool has_new_start, OnFiring on_firing);

  // These are in slices_shared.cpp.
  /// The background loop that is left of a run in `state`, or null if more is left. The result
  /// lasts until the next call.
  const BackgroundLoop* background_loop(const State& state, const State& fresh);
  /// Whether a slice in this state and with these timers needs no run of its own.
  bool may_share(const State& state, const Timers& timers);
  /// Enters a slice that is in no group in a shared run, and returns whether it could.
  bool share(Slice& slice, const State& state);
  void forget_oldest(SliceGroup& run);
  void report_shared(SliceGroup& run, Firing firing, OnFiring on_firing) const;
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
  std::size_t most_remembered_;
  std::uint64_t arrivals_ = 0;
  SliceTable table_;
  Groups groups_;
  /// The groups, by the times at which their common timers are due.
  TimerQueue<SliceGroup> queue_;
  std::list<SliceGroup> shared_;
  std::vector<KnownLoop> known_loops_;
};

}  // namespace gtc::monitor
