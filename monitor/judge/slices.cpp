#include "monitor/judge/slices.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

namespace gtc::monitor {

using gt::Reason;

Ruling Slices::step(std::string_view value, History::Entry event) {
  return value.empty() ? step_all(event.symbol()) : step_one(value, event);
}

Standing Slices::standing(std::string_view value) const {
  const auto slice = slices_.find(value);
  return {slice == slices_.end() ? unstarted_ : slice->second.group->state, value};
}

History Slices::history(std::string_view value) const {
  const auto slice = slices_.find(value);
  return slice == slices_.end() ? History() : slice->second.history;
}

void Slices::leave_group(Slice& slice) {
  Group* group = std::exchange(slice.group, nullptr);
  if (group == nullptr) return;
  group->members.remove(slice);
  if (--group->size == 0) groups_.erase(group->state->serial);
}

Ruling Slices::step_one(std::string_view value, History::Entry event) {
  Standing now = standing(value);
  const Reason reason = checker_.step(now.state, event.symbol());
  if (reason != Reason::accepted) return {reason, now};

  const auto entry = slices_.try_emplace(value).first;
  Slice& slice = entry->second;
  leave_group(slice);
  const bool rejoins = reuses_keys_ && now.state == unstarted_;
  has_rejoined_ = has_rejoined_ || rejoins;
  is_unstarted_real_ = has_rejoined_;
  if (rejoins || (reuses_keys_ && checker_.is_finished(now.state))) {
    slices_.erase(entry);
    return {reason, now};
  }
  slice.value = entry->first();
  slice.history.add(event);
  slice.group = &groups_[now.state->serial];
  slice.group->state = now.state;
  slice.group->members.push_back(slice);
  ++slice.group->size;
  return {reason, now};
}

/// Of two groups in one state the smaller joins the larger, so a slice moves O(log n) times.
void Slices::add_group(Groups& groups, Groups::node_type group) {
  group.key() = group.mapped().state->serial;
  if (Groups::node_type other = groups.extract(group.key())) {
    if (other.mapped().size > group.mapped().size) std::swap(other, group);
    Group& larger = group.mapped();
    for (Slice& slice : other.mapped().members) slice.group = &larger;
    larger.members.splice(larger.members.end(), other.mapped().members);
    larger.size += other.mapped().size;
  }
  groups.insert(std::move(group));
}

Ruling Slices::step_all(SymbolId symbol) {
  for (const auto& [serial, group] : groups_) {
    const Reason reason = checker_.peek(group.state, symbol).first;
    if (reason != Reason::accepted) return {reason, {group.state, group.members.front().value}};
  }
  const auto [reason, next] = checker_.peek(unstarted_, symbol);
  if (is_unstarted_real_ || groups_.empty() || reason == Reason::overflow) {
    if (checker_.step(unstarted_, symbol) != Reason::accepted) return {reason, {unstarted_}};
  } else {
    unstarted_ = reason == Reason::accepted ? next : checker_.nowhere();
  }

  Groups stepped;
  while (!groups_.empty()) {
    Groups::node_type group = groups_.extract(groups_.begin());
    checker_.step(group.mapped().state, symbol);
    if (!reuses_keys_ || !checker_.is_finished(group.mapped().state)) {
      add_group(stepped, std::move(group));
    } else {
      group.mapped().members.clearAndDispose([&](Slice* slice) { slices_.erase(slice->value); });
    }
  }
  groups_ = std::move(stepped);
  const bool shows_slice = reason != Reason::accepted && !groups_.empty();
  return {Reason::accepted, {shows_slice ? groups_.begin()->second.state : unstarted_}};
}

std::vector<Standing> Slices::unended() const {
  std::vector<const Slice*> open;
  for (const auto& [serial, group] : groups_) {
    if (!group.state->can_end) llvm::append_range(open, llvm::make_pointer_range(group.members));
  }
  std::ranges::sort(open, {}, [](const Slice* slice) { return slice->history.recent().front(); });
  std::vector<Standing> runs;
  runs.reserve(open.size() + 1);
  for (const Slice* slice : open) runs.push_back({slice->group->state, slice->value});
  if (is_unstarted_real_ && !unstarted_->can_end) runs.push_back({unstarted_});
  return runs;
}

bool Slices::is_finished() const {
  return (unstarted_ == checker_.nowhere() || checker_.is_finished(unstarted_)) &&
         llvm::all_of(groups_,
                      [&](const auto& group) { return checker_.is_finished(group.second.state); });
}

}  // namespace gtc::monitor
