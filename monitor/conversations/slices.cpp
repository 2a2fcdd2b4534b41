#include "monitor/conversations/slices.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cassert>
#include <utility>

namespace gtc::monitor {
namespace {

using gt::Reason;

/// Wraps `on_firing`, so that each firing names the slice of `value`.
auto naming(std::string_view value, OnFiring on_firing) {
  return [=](Firing firing) {
    firing.run.slice = value;
    on_firing(firing);
  };
}

/// Gives `timers` the deadlines that `earlier` has pending, unless its own are due before them.
void take_over_deadlines(Timers& timers, const Timers& earlier) {
  const std::size_t first = earlier.dues.size() - earlier.starts.size();
  for (std::size_t timer = first; timer < earlier.dues.size(); ++timer) {
    if (earlier.dues[timer] >= timers.dues[timer]) continue;
    timers.dues[timer] = earlier.dues[timer];
    timers.starts[timer - first] = earlier.starts[timer - first];
  }
}

}  // namespace

Slices::Slices(LazyDfa& dfa, const Clock& clock, State start, bool reuses_keys, Duration now,
               std::size_t most_remembered)
    : dfa_(dfa),
      clock_(clock),
      reuses_keys_(reuses_keys),
      unstarted_(std::move(start)),
      unstarted_timers_(clock.start(now)),
      shared_(most_remembered) {}

StepResult Slices::step(std::string_view value, PlacedSymbol event, Parts parts,
                        OnFiring on_firing) {
  return value.empty() ? step_all(event, parts, on_firing)
                       : step_one(value, event, parts, on_firing);
}

RunState Slices::run_of(std::string_view value) const {
  if (const auto slice = slices_.find(value); slice != slices_.end())
    return {slice->second.group->state, value};
  const SharedValue* member = shared_.find(value);
  return {member != nullptr ? member->run->state : unstarted_, value};
}

History Slices::history(std::string_view value) const {
  if (const auto slice = slices_.find(value); slice != slices_.end()) return slice->second.history;
  const SharedValue* member = shared_.find(value);
  return member != nullptr && !member->run->is_like_new ? member->history : unstarted_history_;
}

void Slices::join_group(Slice& slice, const State& state) {
  assert(slice.group == nullptr && "a slice is in one group at a time");
  slice.group = &groups_[key_of(state)];
  slice.group->state = state;
  slice.group->members.push_back(slice);
  ++slice.group->size;
}

void Slices::leave_group(Slice& slice) {
  Group* group = std::exchange(slice.group, nullptr);
  if (group == nullptr) return;
  group->members.remove(slice);
  if (--group->size == 0) groups_.erase(key_of(group->state));
}

void Slices::forget(Slice& slice) {
  assert(slice.group == nullptr && "the slice has left its group");
  queue_.schedule(slice, slice.handle, std::nullopt);
  slices_.erase(slice.value);
}

void Slices::move(Slice& slice, const State& state, OnFiring on_firing) {
  const bool is_over = reuses_keys_ && dfa_.is_finished(state);
  if (is_over) clock_.expire(slice.timers, state, naming(slice.value, on_firing));
  leave_group(slice);
  if (is_over || (reuses_keys_ && share(slice, state))) {
    forget(slice);
    return;
  }
  join_group(slice, state);
  if (clock_.is_needed())
    queue_.schedule(slice, slice.handle, clock_.next_due(slice.timers, state));
}

void Slices::note(Slice& slice, State state, const AcceptedEvent& event, OnFiring on_firing) {
  slice.timers.now = unstarted_timers_.now;
  clock_.note(slice.timers, state, event);
  move(slice, state, on_firing);
}

void Slices::start_run(Slice& slice, OnFiring on_firing) {
  const Timers earlier = std::exchange(slice.timers, unstarted_timers_);
  take_over_deadlines(slice.timers, earlier);
  slice.history = unstarted_history_;
  std::ranges::for_each(unstarted_misses_, naming(slice.value, on_firing));
}

Slices::Slice& Slices::add_slice(std::string_view value, OnFiring on_firing) {
  const History before = history(value);
  auto& entry = *slices_.try_emplace(value).first;
  Slice& slice = entry.second;
  slice.value = entry.first();
  assert(slice.group == nullptr && "the value had no slice");
  if (const SharedValue* member = shared_.find(value)) {
    slice.timers = member->run->timers;
    slice.history = before;
    shared_.leave(value);
  } else {
    start_run(slice, on_firing);
  }
  return slice;
}

StepResult Slices::step_one(std::string_view value, PlacedSymbol event, Parts parts,
                            OnFiring on_firing) {
  RunState now = run_of(value);
  const Reason reason = dfa_.step_shared(now.state, event.symbol, parts);
  if (reason != Reason::accepted) {
    // An event that only a constraint or a condition holds back belongs to this run.
    const bool may_start_anew = reuses_keys_ && now.state != unstarted_ &&
                                reason == Reason::unexpected &&
                                background_loop(now.state, unstarted_) != nullptr;
    if (!may_start_anew) return {reason, now};
    State anew = unstarted_;
    const Reason new_reason = dfa_.step_shared(anew, event.symbol, parts);
    if (new_reason == Reason::unexpected) return {reason, now};
    now.state = std::move(anew);
    if (new_reason != Reason::accepted) return {new_reason, now};
  }

  const AcceptedEvent taken = dfa_.accepted(event.position, event.symbol);
  const auto known = slices_.find(value);
  Slice& slice = known != slices_.end() ? known->second : add_slice(value, on_firing);
  if (reason != Reason::accepted) start_run(slice, on_firing);
  is_unstarted_real_ = false;
  values_end_singly_ = values_end_singly_ || (dfa_.can_end(now.state) && !dfa_.can_end(unstarted_));
  slice.history.add(taken.entry());
  note(slice, now.state, taken, on_firing);
  return {.reason = Reason::accepted, .run = now, .name = taken.name};
}

/// Of two groups in one state the smaller joins the larger, so a slice moves O(log n) times.
void Slices::add_group(Groups& groups, Groups::node_type group) {
  group.key() = key_of(group.mapped().state);
  if (Groups::node_type other = groups.extract(group.key())) {
    if (other.mapped().size > group.mapped().size) std::swap(other, group);
    Group& larger = group.mapped();
    for (Slice& slice : other.mapped().members) slice.group = &larger;
    larger.members.splice(larger.members.end(), other.mapped().members);
    larger.size += other.mapped().size;
  }
  groups.insert(std::move(group));
}

void Slices::step_groups(PlacedSymbol event, Parts parts, const State& unstarted_before,
                         OnFiring on_firing) {
  const auto may_go = [&](const State& before, const State& after) {
    if (dfa_.is_finished(after)) return true;
    if (before == after && unstarted_before == unstarted_) return false;
    return may_share(after, unstarted_) && !may_share(before, unstarted_before);
  };
  // Each group has values of its own, which a timer's `where` may read.
  std::vector<std::pair<Slice*, AcceptedEvent>> affected;
  Groups stepped;
  while (!groups_.empty()) {
    Groups::node_type node = groups_.extract(groups_.begin());
    Group& group = node.mapped();
    const State before = group.state;
    dfa_.step_shared(group.state, event.symbol, parts);
    const AcceptedEvent taken = dfa_.accepted(event.position, event.symbol);
    if ((reuses_keys_ && may_go(before, group.state)) ||
        clock_.is_affected(before, event.symbol, group.state)) {
      for (Slice& slice : group.members) affected.emplace_back(&slice, taken);
    }
    add_group(stepped, std::move(node));
  }
  groups_ = std::move(stepped);
  for (const auto& [slice, taken] : affected) note(*slice, slice->group->state, taken, on_firing);
}

/// The refusal of an event without a value by a run that has started, if one refuses it.
std::optional<StepResult> Slices::find_refusal(SymbolId symbol, Parts parts) {
  for (const auto& [key, group] : groups_) {
    const Reason reason = dfa_.verdict(group.state, symbol, parts);
    if (reason != Reason::accepted)
      return StepResult{reason, {group.state, group.members.front().value}};
  }
  std::optional<StepResult> undecided;
  for (const SharedRun& run : shared_.runs()) {
    const Reason reason = dfa_.verdict(run.state, symbol, parts);
    if (reason == Reason::accepted) continue;
    if (run.is_certain())
      return StepResult{reason, {run.state, run.is_like_new ? "" : run.members.front().value}};
    undecided = {Reason::overflow, {run.state}, /*rests_on_forgotten=*/reason != Reason::overflow};
  }
  return undecided;
}

StepResult Slices::step_all(PlacedSymbol event, Parts parts, OnFiring on_firing) {
  const SymbolId symbol = event.symbol;
  if (std::optional<StepResult> refusal = find_refusal(symbol, parts)) return *std::move(refusal);
  NameId name = dfa_.accepted_name(symbol);  // in a run that has started, if there is one
  const State before = unstarted_;
  const bool is_alone = groups_.empty() && shared_.runs().empty();
  const auto [reason, next] = dfa_.peek(unstarted_, symbol, parts);
  if (is_alone || reason == Reason::overflow) {
    if (dfa_.step_shared(unstarted_, symbol, parts) != Reason::accepted)
      return {reason, {unstarted_}};
  } else {
    unstarted_ = reason == Reason::accepted ? next : dfa_.dead();
  }
  is_unstarted_real_ = is_alone;
  const AcceptedEvent taken = dfa_.accepted(event.position, symbol);
  if (is_alone) name = taken.name;
  clock_.note(unstarted_timers_, unstarted_, taken);
  step_shared_runs(event, parts, on_firing);
  step_groups(event, parts, before, on_firing);
  StepResult result{.reason = Reason::accepted, .run = {unstarted_}, .name = name};
  if (reason == Reason::accepted) return result;
  if (!groups_.empty()) {
    result.run = {groups_.begin()->second.state};
  } else if (!shared_.runs().empty()) {
    result.run = {shared_.runs().front().state};
  }
  return result;
}

bool Slices::advance(Duration until, LogLine latest, OnFiring on_firing) {
  until = std::max(until, Duration(unstarted_timers_.now));
  // What is reported for no value in particular is not reported again for each that starts.
  std::vector<Firing> nameless;
  if (!advance_shared_runs(until, latest, nameless, on_firing)) return false;
  const auto if_real = [&](const Firing& firing) {
    const auto is_same = [&](const Firing& other) {
      return other.timer == firing.timer && other.due == firing.due;
    };
    if (is_unstarted_real_ || firing.reason == Reason::overflow) {
      on_firing(firing);
    } else if (llvm::any_of(nameless, is_same)) {
      return;
    } else if (firing.reason == Reason::accepted) {
      unstarted_history_.add(firing.event);
    } else if (std::ranges::count(unstarted_misses_, firing.timer, &Firing::timer) == 0) {
      unstarted_misses_.push_back(firing);
    }
  };
  if (!clock_.advance(unstarted_timers_, unstarted_, until, latest, if_real)) return false;
  while (Slice* slice = queue_.first_before(until)) {
    State state = slice->group->state;
    const auto record = [&](const Firing& firing) {
      if (firing.reason == Reason::accepted) slice->history.add(firing.event);
      naming(slice->value, on_firing)(firing);
    };
    if (!clock_.advance(slice->timers, state, until, latest, record)) return false;
    move(*slice, state, on_firing);
  }
  return true;
}

void Slices::expire(OnFiring on_firing) {
  if (is_unstarted_real_) clock_.expire(unstarted_timers_, unstarted_, on_firing);
}

std::optional<Duration> Slices::next_due() const {
  std::optional<Duration> first = queue_.next_due();
  const auto consider = [&](const Timers& timers, const State& state) {
    const std::optional<Duration> due = clock_.next_due(timers, state);
    if (due && (!first || due < first)) first = due;
  };
  consider(unstarted_timers_, unstarted_);
  for (const SharedRun& run : shared_.runs()) consider(run.timers, run.state);
  return first;
}

bool Slices::is_inherited(const Firing& miss) const {
  const auto is_its_start = [&](History::Entry event) {
    return event.order() == miss.event.order();
  };
  return llvm::any_of(unstarted_timers_.starts, is_its_start) ||
         std::ranges::any_of(unstarted_misses_, is_its_start, &Firing::event);
}

void Slices::set_back(Duration time) {
  for (auto& [key, group] : groups_) {
    for (Slice& slice : group.members) {
      slice.timers.now = unstarted_timers_.now;
      slice.timers.set_back(time);
      queue_.schedule(slice, slice.handle, clock_.next_due(slice.timers, group.state));
    }
  }
  for (SharedRun& run : shared_.runs()) run.timers.set_back(time);
  unstarted_timers_.set_back(time);
}

bool Slices::may_not_end() const {
  return llvm::any_of(shared_.runs(), [&](const SharedRun& run) {
    return !dfa_.can_end(run.state) && !run.is_certain();
  });
}

std::vector<RunState> Slices::unended() const {
  std::vector<std::pair<std::uint64_t, RunState>> named;
  const auto add = [&](const State& state, const auto& members) {
    for (const auto& member : members)
      named.push_back({member.history.recent().front().order(), {state, member.value}});
  };
  for (const auto& [key, group] : groups_) {
    if (!dfa_.can_end(group.state)) add(group.state, group.members);
  }
  std::vector<RunState> nameless;
  for (const SharedRun& run : shared_.runs()) {
    if (dfa_.can_end(run.state) || !run.is_certain()) continue;
    if (!run.is_like_new) add(run.state, run.members);
    if (run.is_like_new || run.has_forgotten) nameless.push_back({run.state});
  }
  if (is_unstarted_real_ && !dfa_.can_end(unstarted_)) nameless.push_back({unstarted_});
  llvm::stable_sort(named, llvm::less_first());
  std::vector<RunState> runs;
  llvm::append_range(runs, llvm::make_second_range(named));
  llvm::append_range(runs, nameless);
  return runs;
}

bool Slices::is_finished() const {
  return shared_.runs().empty() && (unstarted_ == dfa_.dead() || dfa_.is_finished(unstarted_)) &&
         llvm::all_of(groups_,
                      [&](const auto& group) { return dfa_.is_finished(group.second.state); });
}

}  // namespace gtc::monitor
