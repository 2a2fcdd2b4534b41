#include "monitor/conversations/shared_runs.h"

namespace gtc::monitor {

const Sharer* SharedRuns::find(std::string_view value) const {
  const auto found = sharers_.find(value);
  return found == sharers_.end() ? nullptr : &found->second;
}

void SharedRuns::join(SharedRun& run, std::string_view value, const History& history) {
  auto& entry = *sharers_.try_emplace(value).first;
  Sharer& sharer = entry.second;
  sharer.value = entry.first();
  sharer.run = &run;
  sharer.history = history;
  run.members.push_back(sharer);
  ++run.size;
}

void SharedRuns::leave(std::string_view value) {
  Sharer& sharer = sharers_.find(value)->second;
  const SharedRun& run = *sharer.run;
  remove(sharer);
  if (run.size == 0 && !run.has_forgotten) drop(run);
}

void SharedRuns::trim(SharedRun& run) {
  while (run.size > most_remembered_) {
    remove(run.members.front());
    run.has_forgotten = true;
  }
}

void SharedRuns::erase(SharedRun& run) {
  while (run.size > 0) remove(run.members.front());
  drop(run);
}

void SharedRuns::merge(SharedRun& from, SharedRun& into) {
  for (Sharer& sharer : from.members) sharer.run = &into;
  into.members.splice(into.members.end(), from.members);
  into.size += from.size;
  into.has_forgotten = into.has_forgotten || from.has_forgotten;
  into.is_presumed = into.is_presumed || from.is_presumed;
  drop(from);
}

void SharedRuns::remove(Sharer& sharer) {
  sharer.run->members.remove(sharer);
  --sharer.run->size;
  sharers_.erase(sharer.value);
}

void SharedRuns::drop(const SharedRun& run) {
  runs_.remove_if([&](const SharedRun& each) { return &each == &run; });
}

}  // namespace gtc::monitor
