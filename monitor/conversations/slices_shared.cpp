// The part of Slices that lets values share a run. See Note [Using a value again].
#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "monitor/conversations/slices.h"

namespace gtc::monitor {
namespace {

/// Each slice that completes is compared with every shared run. There are many only if a background
/// loop reads a variable that differs from value to value, and then sharing would save nothing.
constexpr std::size_t max_shared_runs = 16;

/// Whether two runs in `loop` have the same deadlines, and the same timeouts where they can fire.
/// A timeout that is unarmed in `other` cannot fire before an event arms it in both.
bool have_same_timers(const BackgroundLoop& loop, const Timers& timers, const Timers& other) {
  const auto deadlines = [](const Timers& each) {
    return llvm::ArrayRef(each.dues.data(), each.dues.size()).take_back(each.starts.size());
  };
  return deadlines(timers) == deadlines(other) && llvm::all_of(loop.timeouts, [&](TimerId timer) {
           const gt::detail::Tick due = other.dues[index(timer)];
           return due == timers.dues[index(timer)] || due == gt::detail::unarmed;
         });
}

/// Reports a firing of a shared run for each value that findings name, and once for the others.
void report_shared(SharedRun& run, Firing firing, OnFiring on_firing) {
  if (!run.is_like_new && firing.reason != gt::Reason::overflow) {
    for (SharedValue& member : run.members) {
      if (firing.reason == gt::Reason::accepted) member.history.add(firing.event);
      firing.run.slice = member.value;
      on_firing(firing);
    }
    if (!run.has_forgotten) return;
  }
  firing.run.slice = {};
  if (firing.reason == gt::Reason::deadline && !run.is_certain())
    firing.reason = gt::Reason::overflow;
  on_firing(firing);
}

}  // namespace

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

bool Slices::may_share(const State& state, const State& fresh) {
  if (state == fresh) return true;
  // Asking only where a run can end spares most events the search. The loop gets there again.
  const BackgroundLoop* loop = dfa_.can_end(state) ? background_loop(state, fresh) : nullptr;
  // If the loop is the whole protocol, its variables are the value's own, and must not be lost.
  return loop != nullptr && (loop->is_beside_more || loop->variables.empty());
}

bool Slices::share(const Slice& slice, const State& state) {
  const bool is_like_new = clock_.is_like(slice.timers, state, unstarted_timers_, unstarted_);
  if (!is_like_new && !may_share(state, unstarted_)) return false;
  const BackgroundLoop* loop = is_like_new ? nullptr : background_loop(state, unstarted_);
  if (!is_like_new &&
      (loop == nullptr || !have_same_timers(*loop, slice.timers, unstarted_timers_)))
    return false;

  std::list<SharedRun>& runs = shared_.runs();
  auto run = std::ranges::find_if(runs, [&](const SharedRun& each) {
    if (is_like_new || each.is_like_new) return is_like_new == each.is_like_new;
    return agree_on(dfa_.program(), state, each.state, loop->variables) &&
           have_same_timers(*loop, slice.timers, each.timers);
  });
  if (run == runs.end()) {
    if (runs.size() >= max_shared_runs) return false;
    run = runs.insert(runs.end(), is_like_new ? SharedRun{unstarted_, unstarted_timers_, true}
                                              : SharedRun{state, slice.timers});
  }
  shared_.join(*run, slice.value, slice.history);
  if (dfa_.can_end(state) || !values_end_singly_) shared_.trim(*run);
  return true;
}

void Slices::step_shared_runs(PlacedSymbol event, Parts parts, OnFiring on_firing) {
  for (SharedRun& run : shared_.runs()) {
    dfa_.step_shared(run.state, event.symbol, parts);
    clock_.note(run.timers, run.state, dfa_.accepted(event.position, event.symbol));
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
  for (SharedRun& run : shared_.runs()) {
    const auto report = [&](const Firing& firing) { report_shared(run, firing, record); };
    if (!clock_.advance(run.timers, run.state, until, latest, report)) return false;
  }
  if (has_fired) settle_shared_runs(on_firing);
  return true;
}

void Slices::settle_shared_runs(OnFiring on_firing) {
  std::list<SharedRun>& runs = shared_.runs();
  for (auto next = runs.begin(); next != runs.end();) {
    const auto run = next++;
    const auto alike = std::find_if(runs.begin(), run, [&](const SharedRun& earlier) {
      return earlier.is_like_new == run->is_like_new && earlier.timers.dues == run->timers.dues &&
             earlier.state->alternatives == run->state->alternatives;
    });
    if (dfa_.is_finished(run->state)) {
      clock_.expire(run->timers, run->state,
                    [&](const Firing& firing) { report_shared(*run, firing, on_firing); });
      shared_.erase(*run);
    } else if (alike != run) {
      shared_.merge(*run, *alike);
    }
  }
}

}  // namespace gtc::monitor
