#include "monitor/bspl/ledger.h"

#include <algorithm>
#include <new>
#include <utility>

namespace gtc::bspl {

Enactment* Ledger::find(LevelId level, std::string_view key) const {
  const std::uint64_t wanted = hash(level, key);
  for (std::size_t at = home(wanted);; at = home(at + 1)) {
    const auto [enactment, own] = slots_[at];
    if (enactment == nullptr ||
        (own == wanted && enactment->level == level && enactment->key() == key))
      return enactment;
  }
}

void Ledger::place(Slot slot) {
  std::size_t at = home(slot.hash);
  while (slots_[at].enactment != nullptr) at = home(at + 1);
  slots_[at] = slot;
}

/// Its arrays start out right behind it, so that one prefetch brings all of a small one.
Enactment& Ledger::add(LevelId level, std::string_view key) {
  constexpr std::size_t most_reserved = 6;
  void* memory = arena_.Allocate(sizeof(Enactment) + key.size(), alignof(Enactment));
  auto* added = new (memory) Enactment{level, static_cast<std::uint32_t>(key.size())};
  std::ranges::copy(key, reinterpret_cast<char*>(added + 1));
  if (index(level) < plan_.levels().size()) {
    const Level& planned = plan_.levels()[level];
    added->bindings.reserve(std::min(planned.binding_count, most_reserved), arena_);
    added->sightings.reserve(std::min(2 * planned.forms.size(), most_reserved), arena_);
  }
  enactments_.push_back(added);
  if (2 * enactments_.size() > slots_.size()) {
    for (const Slot slot : std::exchange(slots_, hash_slots(2 * slots_.size(), Slot()))) {
      if (slot.enactment != nullptr) place(slot);
    }
  }
  place({added, hash(level, key)});
  return *added;
}

std::string_view Ledger::keep(std::string_view text) { return llvm::StringRef(text).copy(arena_); }

AgentId Ledger::agent(std::string_view name) {
  const auto found = agents_.find(name);
  if (found != agents_.end()) return found->second;
  return agents_.try_emplace(keep(name), id_at<AgentId>(agents_.size())).first->second;
}

const Emission& Ledger::add(Emission emission, std::span<Enactment* const> enactments) {
  void* memory = arena_.Allocate(sizeof(Emission) + enactments.size_bytes(), alignof(Emission));
  auto* added = new (memory) Emission(emission);
  std::ranges::copy(enactments, reinterpret_cast<Enactment**>(added + 1));
  return *added;
}

void Ledger::bind(Enactment& enactment, ParameterId parameter, std::string_view value,
                  const Emission& emission) {
  enactment.bindings.push_back(
      {parameter, static_cast<std::uint32_t>(value.size()), keep(value).data(), &emission}, arena_);
}

void Ledger::add_sighting(AgentId agent, bool is_own, const Emission& emission) {
  for (Enactment* enactment : emission.enactments()) {
    ArenaVector<Sighting>& sightings = enactment->sightings;
    Sighting* alike = find_sighting(enactment, agent, [&](const Sighting& each) {
      return each.form == emission.form->id && each.is_own == is_own;
    });
    if (alike != nullptr) {
      alike->later =
          new (arena_.Allocate<Sighting::Link>()) Sighting::Link{&emission, alike->later};
      continue;
    }
    sightings.push_back(
        {agent, latest_sighting(*enactment, agent), emission.form->id, is_own, &emission}, arena_);
    if (sightings.size() <= most_scanned) continue;
    const bool is_first_too_many = sightings.size() == most_scanned + 1;
    for (std::uint32_t at = is_first_too_many ? 0 : sightings.size() - 1; at < sightings.size();
         ++at)
      latest_sightings_[{enactment, index(sightings[at].agent)}] = at + 1;
  }
}

}  // namespace gtc::bspl
