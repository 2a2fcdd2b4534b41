#include "monitor/testing/crossing.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

#include <set>
#include <tuple>

namespace gtc::testing {
namespace {

/// An event of one side, and how many of the other's are before it in the transcript.
struct Placed {
  const Entry* entry;
  std::size_t after;
};

/// A state after the first events of each side, in some order.
struct Merged {
  std::size_t ours;
  std::size_t theirs;
  monitor::TimedState timed;
};

bool takes_at(const monitor::Tracker& tracker, monitor::TimedState& timed, const Entry& entry,
              Duration time) {
  monitor::Taken taken;
  tracker.wait(timed, time, taken);
  return entry.is_excused || (entry.event.sample && tracker.take(timed, *entry.event.sample,
                                                                 taken) == gt::Reason::accepted);
}

/// Whether the event could have been written when the implementation had read only `read` of ours.
bool can_come(const Placed& theirs, const std::vector<Placed>& ours, std::size_t read) {
  return llvm::none_of(llvm::ArrayRef(ours).take_front(theirs.after).drop_front(read),
                       [](const Placed& each) { return each.entry->cannot_have_crossed; });
}

bool has_excusing_order(const monitor::Tracker& tracker, const Transcript& failed,
                        const std::vector<Placed>& ours, const std::vector<Placed>& theirs) {
  constexpr std::size_t most_states = 100'000;
  std::vector<Merged> stack{{0, 0, tracker.simulator().start({}, failed.start)}};
  std::set<std::tuple<std::size_t, std::size_t, std::uint64_t>> seen;
  while (!stack.empty()) {
    const auto [sent, heard, timed] = std::move(stack.back());
    stack.pop_back();
    if (!seen.emplace(sent, heard, timed.state->hash()).second) continue;
    if (seen.size() > most_states ||
        (heard == theirs.size() && failed.ending.kind == Ending::Kind::violation))
      return true;
    if (sent < ours.size() && heard >= ours[sent].after) {
      monitor::TimedState after = timed;
      if (!takes_at(tracker, after, *ours[sent].entry, ours[sent].entry->time)) return true;
      stack.push_back({sent + 1, heard, std::move(after)});
    }
    if (heard == theirs.size() || !can_come(theirs[heard], ours, sent)) continue;
    const auto& [entry, sent_before] = theirs[heard];
    monitor::TimedState after = timed;
    if (takes_at(tracker, after, *entry, sent == sent_before ? entry->time : timed.now()))
      stack.push_back({sent, heard + 1, std::move(after)});
  }
  return false;
}

}  // namespace

bool may_have_crossed(const monitor::Tracker& tracker, const Transcript& failed) {
  std::vector<Placed> ours;
  std::vector<Placed> theirs;
  for (const Entry& entry : failed.entries) {
    const bool is_theirs = entry.kind == Entry::Kind::theirs;
    (is_theirs ? theirs : ours).push_back({&entry, (is_theirs ? ours : theirs).size()});
  }
  if (failed.ending.kind == Ending::Kind::malformed ||
      failed.ending.cause == Ending::Cause::signal || ours.empty())
    return false;
  // An exit crosses as an event does.
  if (failed.ending.cause == Ending::Cause::early_exit && ours.back().after == theirs.size() &&
      !ours.back().entry->cannot_have_crossed)
    return true;
  return has_excusing_order(tracker, failed, ours, theirs);
}

bool shows_crossing(const Transcript& failed, const Transcript& slower) {
  if (slower.ending.kind != Ending::Kind::passed) return false;
  if (failed.ending.cause == Ending::Cause::early_exit) return slower.has_exited;
  return failed.ending.kind == Ending::Kind::violation &&
         llvm::any_of(slower.entries, [&](const Entry& entry) {
           return entry.kind == Entry::Kind::theirs &&
                  entry.event.label == failed.entries.back().event.label;
         });
}

}  // namespace gtc::testing
