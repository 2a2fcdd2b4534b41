// The part of Slices that keeps the groups and their timers. See Note [Common timers].
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cassert>
#include <tuple>
#include <utility>

#include "monitor/checkpoint/digests.h"
#include "monitor/conversations/slices.h"

namespace gtc::monitor {
namespace {

using gt::detail::Tick;

/// A digest of which timers are not running, which are common, and which are the members' own.
Digest kinds_of(llvm::ArrayRef<Tick> dues) {
  Digest kinds = 0;
  for (const Tick due : dues)
    kinds = digest(kinds, static_cast<Digest>(std::max(due, SliceGroup::own - 1)));
  return kinds;
}

/// For two groups whose timers are of the same kinds.
bool have_same_common_timers(const Clock& clock, const Timers& first, const Timers& second) {
  return !clock.timers().any([&](TimerId timer) {
    return first.dues[index(timer)] < SliceGroup::own && !clock.is_same(timer, first, second);
  });
}

}  // namespace

Timers Slices::timers_of(const Slice& slice) const {
  Timers timers = slice.group->timers;
  timers.now = unstarted_timers_.now;
  for (const TimerId timer : clock_.timers()) {
    if (timers.dues[index(timer)] == SliceGroup::own) clock_.copy(timer, slice.timers, timers);
  }
  return timers;
}

State Slices::leave(Slice& slice) {
  slice.timers = timers_of(slice);
  SliceGroup& group = *std::exchange(slice.group, nullptr);
  group.members.remove(slice);
  State state = group.state;
  if (!group.members.empty() || group.has_forgotten) return state;
  if (group.is_shared) {
    shared_.remove_if([&](const SliceGroup& each) { return &each == &group; });
  } else {
    queue_.schedule(group, group.handle, std::nullopt);
    groups_.erase(decltype(group.key)(group.key));
  }
  return state;
}

void Slices::move(Slice& slice, State state, std::uint64_t arrival, OnFiring on_firing) {
  assert(slice.group == nullptr && "a slice is in one group at a time");
  if (reuses_keys_ && dfa_.is_finished(state)) {
    clock_.expire(slice.timers, state, naming(slice, on_firing));
    table_.erase(slice);
  } else if (!reuses_keys_ || !share(slice, state)) {
    join(slice, state, arrival);
  }
}

void Slices::join(Slice& slice, const State& state, std::uint64_t arrival) {
  // Where it can, a timer stays common while it is that of a new run, which `may_share` asks.
  for (const bool keeps_inherited : {reuses_keys_, false}) {
    Timers common = slice.timers;
    for (const TimerId timer : clock_.timers()) {
      Tick& due = common.dues[index(timer)];
      const bool is_inherited =
          keeps_inherited && clock_.is_same(timer, slice.timers, unstarted_timers_);
      if (due < gt::detail::never && !is_inherited && !clock_.has_keys(timer))
        due = SliceGroup::own;
    }
    const std::array key{state->hash(), state->serial, kinds_of(clock_.dues(common))};
    const auto [entry, is_new] = groups_.try_emplace(key);
    SliceGroup& group = entry->second;
    if (is_new) {
      group = {.state = state, .timers = std::move(common), .key = key};
      schedule(group);
    } else if (keeps_inherited && !have_same_common_timers(clock_, common, group.timers)) {
      continue;
    }
    group.add(slice, arrival);
    schedule(slice);
    return;
  }
}

void Slices::schedule(Slice& slice) {
  if (!clock_.is_needed()) return;
  for (const TimerId timer : clock_.timers()) {
    if (slice.group->timers.dues[index(timer)] != SliceGroup::own)
      slice.timers.dues[index(timer)] = gt::detail::unarmed;
  }
  table_.schedule(slice, clock_.next_due(slice.timers, slice.group->state));
}

void Slices::schedule(SliceGroup& group) {
  if (!clock_.is_needed()) return;
  queue_.schedule(group, group.handle,
                  clock_.next_due(group.timers, group.state, /*limit=*/SliceGroup::own));
}

bool Slices::step_group(SliceGroup& group, PlacedSymbol event, Parts parts, bool has_new_start) {
  // The timers by which the members are in the order of the table.
  const auto own_timers = [&] {
    llvm::SmallVector<TimerId> found;
    for (const TimerId timer : clock_.timers()) {
      if (group.timers.dues[index(timer)] == SliceGroup::own && clock_.may_fire(timer, group.state))
        found.push_back(timer);
    }
    return found;
  };
  const llvm::SmallVector<TimerId> own_before = own_timers();
  const std::uint64_t serial = group.state->serial;
  const auto dues = group.timers.dues;
  group.timers.now = unstarted_timers_.now;
  dfa_.step_shared(group.state, event.symbol, parts);
  // Each group has values of its own, which a timer's `where` may read.
  clock_.note(group.timers, group.state, dfa_.accepted(event.position, event.symbol), parts);
  if (own_timers() != own_before) {
    for (Slice& slice : group.members) schedule(slice);
  }
  schedule(group);
  if (!reuses_keys_) return false;
  const bool has_new_timers = dues != group.timers.dues && shared_.size() < max_shared_runs;
  return dfa_.is_finished(group.state) ||
         ((has_new_start || has_new_timers || serial != group.state->serial) &&
          may_share(group.state, group.timers));
}

/// Of two groups that merge the smaller joins the larger, so a slice moves O(log n) times.
void Slices::step_groups(PlacedSymbol event, Parts parts, bool has_new_start, OnFiring on_firing) {
  struct Move {
    std::uint64_t arrival;
    Slice* slice;
    State state;
  };
  std::vector<Move> moves;
  const auto break_up = [&](SliceGroup& group) {
    for (Slice& slice : llvm::make_early_inc_range(group.members)) {
      slice.timers = timers_of(slice);
      slice.group = nullptr;
      group.members.remove(slice);
      moves.push_back({slice.arrival, &slice, group.state});
    }
  };
  for (Groups before = std::exchange(groups_, {}); !before.empty();) {
    Groups::node_type node = before.extract(before.begin());
    SliceGroup* group = &node.mapped();
    const bool may_go = step_group(*group, event, parts, has_new_start);
    node.key() = group->key = {group->state->hash(), group->state->serial,
                               kinds_of(clock_.dues(group->timers))};
    Groups::node_type kept = may_go ? Groups::node_type() : groups_.extract(node.key());
    if (!may_go && (!kept || kept.mapped().members.size() < group->members.size()))
      std::swap(kept, node);
    if (node) {
      group = &node.mapped();
      queue_.schedule(*group, group->handle, std::nullopt);
      if (kept && have_same_common_timers(clock_, group->timers, kept.mapped().timers)) {
        group->move_members_to(kept.mapped(), [](const Slice& slice) { return slice.arrival; });
      } else {
        break_up(*group);
      }
    }
    groups_.insert(std::move(kept));
  }
  std::ranges::stable_sort(moves, {}, &Move::arrival);
  for (Move& each : moves) move(*each.slice, std::move(each.state), each.arrival, on_firing);
}

/// The slices take their turns in an order that does not depend on which timers are common.
bool Slices::advance_slices(Duration from, Duration until, LogLine latest, OnFiring on_firing) {
  // By due time, by the event that armed a deadline, and by arrival.
  std::map<std::tuple<Tick, std::uint64_t, std::uint64_t, std::uint32_t>, Slice*> turns;
  const auto add = [&](Slice& slice) {
    Timers timers = timers_of(slice);
    timers.now = from.count();
    const TimerId timer = clock_.next(timers, slice.group->state).value();
    const std::uint64_t start =
        clock_.is_deadline(timer) ? clock_.start_of(timer, timers).order() : 0;
    turns.emplace(std::tuple(timers.dues[index(timer)], start, slice.arrival, slice.row), &slice);
    table_.schedule(slice, std::nullopt);
  };
  while (Slice* slice = table_.first_before(until)) add(*slice);
  while (SliceGroup* group = queue_.first_before(until)) {
    for (Slice& slice : group->members) add(slice);
    queue_.schedule(*group, group->handle, std::nullopt);
  }
  for (Slice* slice : llvm::make_second_range(turns)) {
    State state = leave(*slice);
    slice->timers.now = from.count();
    const auto record = [&](const Firing& firing) {
      if (firing.reason == gt::Reason::accepted) slice->history.add(firing.event);
      naming(*slice, on_firing)(firing);
    };
    const bool is_known = clock_.advance(slice->timers, state, until, latest, record);
    if (!is_known) {
      join(*slice, state, ++arrivals_);
      return false;
    }
    move(*slice, std::move(state), ++arrivals_, on_firing);
  }
  return true;
}

void Slices::set_back(Duration time) {
  std::vector<Slice*> all;
  for (const SliceGroup& group : llvm::make_second_range(groups_))
    llvm::append_range(all, llvm::make_pointer_range(group.members));
  std::vector<std::pair<std::uint64_t, State>> places;
  for (Slice* slice : all) {
    const std::uint64_t arrival = slice->arrival;
    places.emplace_back(arrival, leave(*slice));
    slice->timers.set_back(time);
  }
  for (SliceGroup& run : shared_) run.timers.set_back(time);
  unstarted_timers_.set_back(time);
  for (const auto& [slice, place] : llvm::zip(all, places)) join(*slice, place.second, place.first);
}

}  // namespace gtc::monitor
