// The part of Slices that lets values share a run. See Note [Using a value again].
#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "monitor/conversations/slices.h"

namespace gtc::monitor {
namespace {

bool holds_elements(const State& state) {
  return llvm::any_of(state->alternatives,
                      [](const Alternative& each) { return each.collections.get() != nullptr; });
}

/// Whether two runs in `loop` have the same deadlines, and the same timeouts where they can fire.
/// A timeout that is unarmed in `other` cannot fire before an event arms it in both.
bool have_same_timers(const Clock& clock, const BackgroundLoop& loop, const Timers& timers,
                      const Timers& other) {
  return !clock.timers().any([&](TimerId timer) {
    const gt::detail::Tick due = other.dues[index(timer)];
    const bool matters = clock.is_deadline(timer) ||
                         (due != gt::detail::unarmed && llvm::is_contained(loop.timeouts, timer));
    return matters && due != timers.dues[index(timer)];
  });
}

}  // namespace

/// Reports a firing of a shared run for each value that findings name, and once for the others.
void Slices::report_shared(SliceGroup& run, Firing firing, OnFiring on_firing) const {
  if (!run.is_like_new && firing.reason != gt::Reason::overflow) {
    for (Slice& slice : run.members) {
      if (firing.reason == gt::Reason::accepted) slice.history.add(firing.event);
      naming(slice, on_firing)(firing);
    }
    if (!run.has_forgotten) return;
  }
  if (firing.reason == gt::Reason::deadline && !run.is_certain())
    firing.reason = gt::Reason::overflow;
  on_firing(firing);
}

const BackgroundLoop* Slices::background_loop(const State& state, const State& fresh) {
  constexpr std::size_t most_known = 8;
  const std::pair serials(state->serial, fresh->serial);
  auto known = std::ranges::find(known_loops_, serials, &KnownLoop::serials);
  if (known == known_loops_.end()) {
    if (known_loops_.size() == most_known) known_loops_.pop_back();
    known = known_loops_.insert(known_loops_.begin(),
                                {serials, find_background_loop(dfa_.program(), state, fresh)});
  }
  return known->loop ? &*known->loop : nullptr;
}

bool Slices::may_share(const State& state, const Timers& timers) {
  if (clock_.is_like(timers, state, unstarted_timers_, unstarted_)) return true;
  // Asking only where a run can end spares most events the search. The loop gets there again.
  if (holds_elements(state) || (state != unstarted_ && !dfa_.can_end(state))) return false;
  const BackgroundLoop* loop = background_loop(state, unstarted_);
  // If the loop is the whole protocol, its variables are the value's own, and must not be lost.
  return loop != nullptr &&
         (state == unstarted_ || loop->is_beside_more || loop->variables.empty()) &&
         have_same_timers(clock_, *loop, timers, unstarted_timers_);
}

bool Slices::share(Slice& slice, const State& state) {
  if (!may_share(state, slice.timers)) return false;
  const bool is_like_new = clock_.is_like(slice.timers, state, unstarted_timers_, unstarted_);
  const BackgroundLoop* loop = is_like_new ? nullptr : background_loop(state, unstarted_);
  auto run = std::ranges::find_if(shared_, [&](const SliceGroup& each) {
    if (is_like_new || each.is_like_new) return is_like_new == each.is_like_new;
    return !holds_elements(each.state) &&
           agree_on(dfa_.program(), state, each.state, loop->variables) &&
           have_same_timers(clock_, *loop, slice.timers, each.timers);
  });
  if (run == shared_.end()) {
    if (shared_.size() >= max_shared_runs) return false;
    run = shared_.insert(
        run, {is_like_new ? unstarted_ : state, is_like_new ? unstarted_timers_ : slice.timers,
              /*is_shared=*/true, is_like_new});
  }
  run->add(slice, ++arrivals_);
  table_.schedule(slice, std::nullopt);
  if (!dfa_.can_end(state) && values_end_singly_) return true;
  while (run->members.size() > most_remembered_) forget_oldest(*run);
  return true;
}

void Slices::forget_oldest(SliceGroup& run) {
  Slice& oldest = run.members.front();
  run.members.remove(oldest);
  table_.erase(oldest);
  run.has_forgotten = true;
}

void Slices::step_shared_runs(PlacedSymbol event, Parts parts, OnFiring on_firing) {
  for (SliceGroup& run : shared_) {
    dfa_.step_shared(run.state, event.symbol, parts);
    clock_.note(run.timers, run.state, dfa_.accepted(event.position, event.symbol), parts);
  }
  settle_shared_runs(on_firing);
}

bool Slices::advance_shared_runs(Duration until, LogLine latest, std::vector<Firing>& nameless,
                                 OnFiring on_firing) {
  bool has_fired = false;
  const auto record = [&](const Firing& firing) {
    has_fired = true;
    if (firing.run.slice.empty()) nameless.push_back(firing);
    on_firing(firing);
  };
  for (SliceGroup& run : shared_) {
    const auto report = [&](const Firing& firing) { report_shared(run, firing, record); };
    if (!clock_.advance(run.timers, run.state, until, latest, report)) return false;
  }
  if (has_fired) settle_shared_runs(on_firing);
  return true;
}

void Slices::settle_shared_runs(OnFiring on_firing) {
  for (auto next = shared_.begin(); next != shared_.end();) {
    const auto run = next++;
    const auto alike = std::find_if(shared_.begin(), run, [&](const SliceGroup& earlier) {
      return earlier.is_like_new == run->is_like_new && earlier.timers.dues == run->timers.dues &&
             earlier.state->alternatives == run->state->alternatives;
    });
    if (dfa_.is_finished(run->state)) {
      clock_.expire(run->timers, run->state,
                    [&](const Firing& firing) { report_shared(*run, firing, on_firing); });
      while (!run->members.empty()) forget_oldest(*run);
      shared_.erase(run);
    } else if (alike != run) {
      run->move_members_to(*alike, [&](const Slice&) { return ++arrivals_; });
      alike->has_forgotten = alike->has_forgotten || run->has_forgotten;
      alike->is_presumed = alike->is_presumed || run->is_presumed;
      shared_.erase(run);
    }
  }
}

}  // namespace gtc::monitor
