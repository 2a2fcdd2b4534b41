#include "monitor/bspl/emission_store.h"

#include <algorithm>
#include <cassert>
#include <new>

namespace gtc::bspl {

Binding::Binding(ParameterId parameter, const monitor::Cell& value, Arena& arena)
    : parameter_(parameter),
      size_(value.text.size() & size_mask),
      kind_(static_cast<unsigned>(value.kind) & 7U) {
  if (value.text.size() <= near_.size()) {
    std::ranges::copy(value.text, near_.begin());
  } else {
    far_ = llvm::StringRef(value.text).copy(arena).data();
  }
}

void HistoryEntry::add(const Emission& emission, Arena& arena) {
  links_ = new (arena.Allocate<Link>()) Link{&emission, &first(), has_several_ ? links_ : nullptr};
  has_several_ = true;
}

const Enactment* Enactment::unkeyed() const {
  if (history.size() == 0) return nullptr;
  for (const Enactment* each : history[0].first().enactments()) {
    if (each->level == LevelId()) return each;
  }
  return nullptr;
}

Enactment* EmissionStore::find(LevelId level, std::string_view key) const {
  return table_.find(hash(level, key), [&](const Enactment& each) {
    return each.level == level && each.key() == key;
  });
}

Enactment& EmissionStore::insert(LevelId level, std::string_view key) {
  assert(find(level, key) == nullptr && "an entry is added once");
  void* memory = arena_.Allocate(sizeof(Enactment) + key.size(), alignof(Enactment));
  // The memory that the arena gives next is not in the cache, so start to fetch it.
  for (std::size_t ahead = 512; ahead < 1024; ahead += 64)
    __builtin_prefetch(static_cast<char*>(memory) + ahead, 1);
  auto* added = new (memory) Enactment{level, static_cast<std::uint32_t>(key.size())};
  std::ranges::copy(key, reinterpret_cast<char*>(added + 1));
  table_.add(hash(level, key), *added);
  return *entries_.emplace_back(added);
}

void EmissionStore::remove(Enactment& entry) {
  table_.erase(hash(entry.level, entry.key()), entry);
  entry.history = {};  // so that no sender has seen its emissions, which queries still have as rows
}

/// The enactment's arrays start out right behind it, so that one prefetch brings all of a small
/// one.
Enactment& EmissionStore::add(LevelId level, std::string_view key) {
  Enactment& added = insert(level, key);
  const Level& planned = plan_->levels()[level];
  added.bindings.reserve(std::min<std::size_t>(planned.binding_count, 8), arena_);
  added.history.reserve(std::min<std::size_t>(planned.history_size, 12), arena_);
  return added;
}

void EmissionStore::add_pair(LevelId table, std::string_view key, std::string_view value,
                             const Emission& emission) {
  Enactment& pair = insert(table, key);
  bind(pair, {}, {monitor::Cell::Kind::text, value});
  pair.history.emplace_back(arena_, AgentId(), true, emission);
}

AgentId EmissionStore::agent(std::string_view name) {
  const auto found = agents_.find(name);
  if (found != agents_.end()) return found->second;
  return agents_.try_emplace(llvm::StringRef(name).copy(arena_), id_at<AgentId>(agents_.size()))
      .first->second;
}

const Emission& EmissionStore::add(const Emission& emission,
                                   std::span<Enactment* const> enactments) {
  void* memory = arena_.Allocate(sizeof(Emission) + enactments.size_bytes(), alignof(Emission));
  auto* added = new (memory) Emission(emission);
  std::ranges::copy(enactments, reinterpret_cast<Enactment**>(added + 1));
  return *added;
}

llvm::ArrayRef<std::uint32_t> EmissionStore::places_of(const Enactment& enactment,
                                                       AgentId agent) const {
  const auto found = places_.find({&enactment, index(agent)});
  if (found == places_.end()) return {};
  return found->second;
}

void EmissionStore::add_to_history(AgentId agent, bool is_own, const Emission& emission) {
  const auto is_alike = [&](const HistoryEntry& each) {
    return each.form() == emission.form->id && each.is_own() == is_own;
  };
  for (Enactment* enactment : emission.enactments()) {
    const bool may_recur =
        enactment != emission.enactments().front() || emission.form->schema->key.empty();
    if (HistoryEntry* alike = may_recur ? find_entry(enactment, agent, is_alike) : nullptr) {
      alike->add(emission, arena_);
      continue;
    }
    ArenaVector<HistoryEntry>& history = enactment->history;
    history.emplace_back(arena_, agent, is_own, emission);
    if (history.size() <= most_scanned) continue;
    const bool is_first_too_many = history.size() == most_scanned + 1;
    for (std::uint32_t at = is_first_too_many ? 0 : history.size() - 1; at < history.size(); ++at)
      places_[{enactment, index(history[at].agent())}].push_back(at);
  }
}

}  // namespace gtc::bspl
