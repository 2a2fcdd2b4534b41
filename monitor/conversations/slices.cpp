#include "monitor/conversations/slices.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <tuple>
#include <utility>

namespace gtc::monitor {

using gt::Reason;

Slices::Slices(LazyDfa& dfa, const Clock& clock, State start, bool reuses_keys, Duration now,
               std::size_t most_remembered)
    : dfa_(dfa),
      clock_(clock),
      reuses_keys_(reuses_keys),
      unstarted_(std::move(start)),
      unstarted_timers_(clock.start(now)),
      most_remembered_(most_remembered),
      table_(clock.is_needed()) {}

StepResult Slices::step(std::string_view value, PlacedSymbol event, Parts parts,
                        OnFiring on_firing) {
  return value.empty() ? step_all(event, parts, on_firing)
                       : step_one(value, event, parts, on_firing);
}

RunState Slices::run_of(std::string_view value) const {
  return {state_of(table_.find(value)), value};
}

History Slices::history(std::string_view value) const {
  const Slice* slice = table_.find(value);
  const bool is_new = slice == nullptr || (slice->group != nullptr && slice->group->is_like_new);
  return is_new ? unstarted_history_ : slice->history;
}

/// The new run takes over the pending deadlines of the last, unless its own are due before them.
void Slices::start_run(Slice& slice, OnFiring on_firing) {
  const Timers earlier = std::exchange(slice.timers, unstarted_timers_);
  for (const TimerId timer : clock_.timers()) {
    if (!earlier.dues.empty() && clock_.is_deadline(timer) &&
        earlier.dues[index(timer)] < slice.timers.dues[index(timer)])
      clock_.copy(timer, earlier, slice.timers);
  }
  slice.history = unstarted_history_;
  std::ranges::for_each(unstarted_misses_, naming(slice, on_firing));
}

Reason Slices::start_anew(State& run, const Slice& slice, SymbolId symbol, Parts parts) {
  if (!reuses_keys_ || run == unstarted_ || background_loop(run, unstarted_) == nullptr)
    return Reason::unexpected;
  // An event that only its branch of an `each` refuses belongs to this run.
  if (dfa_.program().protocol().lowering &&
      Nfa(dfa_.program(), /*obeys_data=*/false).successor(run->alternatives, symbol).reason !=
          Reason::unexpected)
    return Reason::unexpected;
  State anew = unstarted_;
  const Reason reason = dfa_.step_shared(anew, symbol, parts);
  // The deadlines of keys are part of the state, so a new run cannot take them over.
  for (const TimerId timer : clock_.timers()) {
    if (reason == Reason::accepted && clock_.has_keys(timer) && clock_.is_deadline(timer) &&
        slice.group->timers.dues[index(timer)] != gt::detail::unarmed)
      return Reason::overflow;
  }
  if (reason != Reason::unexpected) run = std::move(anew);
  return reason;
}

StepResult Slices::step_one(std::string_view value, PlacedSymbol event, Parts parts,
                            OnFiring on_firing) {
  Slice* slice = table_.find(value);
  // A state that nothing else holds is changed in place, so that its collections are not copied.
  const bool is_alone =
      slice != nullptr && slice->group->members.size() == 1 && !slice->group->is_shared;
  State state = is_alone ? std::move(slice->group->state) : state_of(slice);
  Reason reason = dfa_.step_shared(state, event.symbol, parts);
  if (is_alone) slice->group->state = state;
  const bool is_new_run = slice == nullptr || reason != Reason::accepted;
  // An event that only a constraint or a condition holds back belongs to this run.
  if (reason == Reason::unexpected && slice != nullptr)
    reason = start_anew(state, *slice, event.symbol, parts);
  if (reason != Reason::accepted) return {reason, {std::move(state), value}};

  const AcceptedEvent taken = dfa_.accepted(event.position, event.symbol);
  if (slice == nullptr) {
    slice = &table_.add(value);
  } else {
    if (slice->group->is_like_new) slice->history = unstarted_history_;
    leave(*slice);
  }
  if (is_new_run) start_run(*slice, on_firing);
  is_unstarted_real_ = false;
  values_end_singly_ = values_end_singly_ || (!dfa_.can_end(unstarted_) && dfa_.can_end(state));
  slice->history.add(taken.entry());
  clock_.note(slice->timers, state, taken, parts);
  move(*slice, state, ++arrivals_, on_firing);
  return {.reason = Reason::accepted, .run = {std::move(state), value}, .name = taken.name};
}

/// The refusal of an event without a value by a run that has started, if one refuses it. It names a
/// slice by the hash of its state and by its arrival, since those are the same after a restart.
std::optional<StepResult> Slices::find_refusal(SymbolId symbol, Parts parts) {
  std::optional<StepResult> found;
  std::uint64_t arrival = 0;
  for (const SliceGroup& group : llvm::make_second_range(groups_)) {
    if (found && group.state->hash() != found->run.state->hash()) break;
    if (found && group.members.front().arrival >= arrival) continue;
    const Reason reason = dfa_.verdict(group.state, symbol, parts);
    if (reason == Reason::accepted) continue;
    found = {reason, {group.state, table_.value_of(group.members.front())}};
    arrival = group.members.front().arrival;
  }
  if (found) return found;
  for (const SliceGroup& run : shared_) {
    const Reason reason = dfa_.verdict(run.state, symbol, parts);
    if (reason == Reason::accepted) continue;
    if (run.is_certain())
      return StepResult{reason,
                        {run.state, run.is_like_new ? "" : table_.value_of(run.members.front())}};
    found = {Reason::overflow, {run.state}, /*rests_on_forgotten=*/reason != Reason::overflow};
  }
  return found;
}

StepResult Slices::step_all(PlacedSymbol event, Parts parts, OnFiring on_firing) {
  const SymbolId symbol = event.symbol;
  if (std::optional<StepResult> refusal = find_refusal(symbol, parts)) return *std::move(refusal);
  NameId name = dfa_.accepted_name(symbol);  // in a run that has started, if there is one
  const std::uint64_t serial = unstarted_->serial;
  const bool is_alone = groups_.empty() && shared_.empty();
  Reason reason = Reason::accepted;
  if (is_alone) {
    reason = dfa_.step_shared(unstarted_, symbol, parts);
  } else {
    std::tie(reason, unstarted_) = dfa_.peek(std::move(unstarted_), symbol, parts);
  }
  if (reason != Reason::accepted && (is_alone || reason == Reason::overflow))
    return {reason, {unstarted_}};
  if (reason != Reason::accepted) unstarted_ = dfa_.dead();
  is_unstarted_real_ = is_alone;
  const AcceptedEvent taken = dfa_.accepted(event.position, symbol);
  if (is_alone) name = taken.name;
  clock_.note(unstarted_timers_, unstarted_, taken, parts);
  step_shared_runs(event, parts, on_firing);
  step_groups(event, parts, /*has_new_start=*/serial != unstarted_->serial, on_firing);
  StepResult result{.reason = Reason::accepted, .run = {unstarted_}, .name = name};
  if (reason == Reason::accepted) return result;
  if (!groups_.empty()) {
    result.run = {groups_.begin()->second.state};
  } else if (!shared_.empty()) {
    result.run = {shared_.front().state};
  }
  return result;
}

bool Slices::advance(Duration until, LogLine latest, OnFiring on_firing) {
  const Duration from = now();
  until = std::max(until, from);
  // What is reported for no value in particular is not reported again for each that starts.
  std::vector<Firing> nameless;
  if (!advance_shared_runs(until, latest, nameless, on_firing)) return false;
  const auto if_real = [&](const Firing& firing) {
    const auto is_same = [&](const Firing& other) {
      return other.timer == firing.timer && other.due == firing.due && other.keys == firing.keys;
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
  return clock_.advance(unstarted_timers_, unstarted_, until, latest, if_real) &&
         advance_slices(from, until, latest, on_firing);
}

void Slices::expire(OnFiring on_firing) {
  if (is_unstarted_real_) clock_.expire(unstarted_timers_, unstarted_, on_firing);
}

std::optional<Duration> Slices::next_due() const {
  std::optional<Duration> first = table_.next_due();
  const auto consider = [&](std::optional<Duration> due) {
    if (due && (!first || due < first)) first = due;
  };
  consider(queue_.next_due());
  consider(clock_.next_due(unstarted_timers_, unstarted_));
  for (const SliceGroup& run : shared_) consider(clock_.next_due(run.timers, run.state));
  return first;
}

bool Slices::is_inherited(const Firing& miss) const {
  const auto is_its_start = [&](History::Entry event) {
    return event.order() == miss.event.order();
  };
  return llvm::any_of(unstarted_timers_.starts, is_its_start) ||
         std::ranges::any_of(unstarted_misses_, is_its_start, &Firing::event);
}

bool Slices::may_not_end() const {
  return llvm::any_of(shared_, [&](const SliceGroup& run) {
    return !dfa_.can_end(run.state) && !run.is_certain();
  });
}

std::vector<RunState> Slices::unended() const {
  // The keys are copied, so that sorting does not miss the cache at each comparison.
  std::vector<std::pair<std::tuple<std::uint64_t, bool, std::uint64_t>, const Slice*>> named;
  const auto add_members = [&](const SliceGroup& group) {
    for (const Slice& slice : group.members)
      named.push_back(
          {{slice.history.recent().front().order(), group.is_shared, slice.arrival}, &slice});
  };
  for (const SliceGroup& group : llvm::make_second_range(groups_)) {
    if (!dfa_.can_end(group.state)) add_members(group);
  }
  std::vector<RunState> nameless;
  for (const SliceGroup& run : shared_) {
    if (dfa_.can_end(run.state) || !run.is_certain()) continue;
    if (!run.is_like_new) add_members(run);
    if (run.is_like_new || run.has_forgotten) nameless.push_back({run.state});
  }
  if (is_unstarted_real_ && !dfa_.can_end(unstarted_)) nameless.push_back({unstarted_});
  llvm::stable_sort(named, llvm::less_first());
  std::vector<RunState> runs;
  runs.reserve(named.size() + nameless.size());
  for (const Slice* slice : llvm::make_second_range(named))
    runs.push_back({slice->group->state, table_.value_of(*slice)});
  llvm::append_range(runs, nameless);
  return runs;
}

bool Slices::is_finished() const {
  return shared_.empty() && (unstarted_ == dfa_.dead() || dfa_.is_finished(unstarted_)) &&
         llvm::all_of(groups_,
                      [&](const auto& group) { return dfa_.is_finished(group.second.state); });
}

}  // namespace gtc::monitor
