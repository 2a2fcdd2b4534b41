#include "monitor/conversations/shared_runs.h"

#include <cassert>

namespace gtc::monitor {

const SharedValue* SharedRuns::find(std::string_view value) const {
  const auto found = members_.find(value);
  return found == members_.end() ? nullptr : &found->second;
}

void SharedRuns::join(SharedRun& run, std::string_view value, const History& history) {
  assert(find(value) == nullptr && "a value shares one run at most");
  auto& entry = *members_.try_emplace(value).first;
  SharedValue& member = entry.second;
  member.value = entry.first();
  member.run = &run;
  member.history = history;
  run.members.push_back(member);
  ++run.size;
}

void SharedRuns::leave(std::string_view value) {
  SharedValue& member = members_.find(value)->second;
  const SharedRun& run = *member.run;
  remove(member);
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
  for (SharedValue& member : from.members) member.run = &into;
  into.members.splice(into.members.end(), from.members);
  into.size += from.size;
  into.has_forgotten = into.has_forgotten || from.has_forgotten;
  into.is_presumed = into.is_presumed || from.is_presumed;
  drop(from);
}

void SharedRuns::remove(SharedValue& member) {
  member.run->members.remove(member);
  --member.run->size;
  members_.erase(member.value);
}

void SharedRuns::drop(const SharedRun& run) {
  runs_.remove_if([&](const SharedRun& each) { return &each == &run; });
}

}  // namespace gtc::monitor
