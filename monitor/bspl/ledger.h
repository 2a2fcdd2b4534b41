// The accepted emissions of a log: the bindings in each enactment, and who has seen which message.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/StringRef.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/bspl/reduce.h"
#include "compiler/support/memory.h"
#include "monitor/bspl/plan.h"

namespace gtc::bspl {

struct Enactment;

struct Emission {
  /// One for each of its form's levels. They lie right after this.
  std::span<Enactment* const> enactments() const {
    return {reinterpret_cast<Enactment* const*>(this + 1), form->levels.size()};
  }

  const Form* form;
  /// In the order of the log, from 1.
  std::uint64_t number;
  const std::string* file;
  std::uint64_t line;
};

struct Binding {
  std::string_view value() const { return {text, size}; }

  ParameterId parameter;
  std::uint32_t size;
  const char* text;
  const Emission* emission;
};

/// The emissions of one form that an agent has sent, or that were sent to it. There are several if
/// the form's key is nested in the enactment's.
struct Sighting {
  struct Link {
    const Emission* emission;
    const Link* earlier;
  };

  static constexpr std::uint32_t none = ~std::uint32_t{0};

  const Emission& latest() const { return later != nullptr ? *later->emission : *first; }

  /// The first for which `is_wanted`, or null.
  template <class Predicate>
  const Emission* find(Predicate is_wanted) const {
    if (is_wanted(*first)) return first;
    for (const Link* link = later; link != nullptr; link = link->earlier) {
      if (is_wanted(*link->emission)) return link->emission;
    }
    return nullptr;
  }

  AgentId agent;
  /// The place of the agent's previous one.
  std::uint32_t previous;
  FormId form;
  bool is_own;
  const Emission* first;
  const Link* later = nullptr;
};

/// An array that grows within an arena.
template <class Item>
class ArenaVector {
 public:
  void reserve(std::size_t capacity, Arena& arena) {
    Item* const moved = arena.Allocate<Item>(capacity);
    std::ranges::copy(*this, moved);
    items_ = moved;
    capacity_ = static_cast<std::uint32_t>(capacity);
  }

  void push_back(const Item& item, Arena& arena) {
    if (size_ == capacity_) reserve(std::max<std::size_t>(1, 2 * std::size_t{size_}), arena);
    items_[size_++] = item;
  }

  Item& operator[](std::size_t at) const { return items_[at]; }
  Item* begin() const { return items_; }
  Item* end() const { return items_ + size_; }
  std::uint32_t size() const { return size_; }

 private:
  Item* items_ = nullptr;
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = 0;
};

/// One binding of a key.
struct Enactment {
  /// Between the values of a composite key. No UTF-8 text holds this byte.
  static constexpr char separator = '\xfe';

  /// It lies right after this.
  std::string_view key() const { return {reinterpret_cast<const char*>(this + 1), key_size}; }

  llvm::SmallVector<llvm::StringRef, 2> key_values() const {
    llvm::SmallVector<llvm::StringRef, 2> values;
    llvm::StringRef(key()).split(values, separator);
    return values;
  }

  const Binding* binding(ParameterId parameter) const {
    const Binding* found = std::ranges::find(bindings, parameter, &Binding::parameter);
    return found == bindings.end() ? nullptr : found;
  }

  LevelId level;
  std::uint32_t key_size;
  ArenaVector<Binding> bindings = {};
  ArenaVector<Sighting> sightings = {};
  /// Of a conversation: the latest record that was judged in it, if there is one.
  const std::string* file = nullptr;
  std::uint64_t line = 0;
  bool has_violated = false;
};

/// Nothing in it is ever freed or moved, as an identical resend may come at any time.
class Ledger {
 public:
  explicit Ledger(const Plan& plan) : plan_(plan) {}

  static std::uint64_t hash(LevelId level, std::string_view key) {
    return llvm::hash_value(llvm::StringRef(key)) + (index(level) * std::uint64_t{0x9E3779B9});
  }

  Enactment* find(LevelId level, std::string_view key) const;
  /// A level past the plan's serves as a table of its own.
  Enactment& add(LevelId level, std::string_view key);
  /// In the order of their first records.
  const std::vector<Enactment*>& enactments() const { return enactments_; }

  /// If they are too many for the cache, `find` has two misses, which these start.
  bool are_many() const { return enactments_.size() > 2048; }
  void prefetch_slot(std::uint64_t hash) const { __builtin_prefetch(&slots_[home(hash)]); }
  [[gnu::always_inline]] void prefetch_entry(std::uint64_t hash) const {
    constexpr std::size_t cache_line = 64;
    constexpr std::size_t lines = 6;
    std::size_t at = home(hash);
    while (slots_[at].hash != hash && slots_[at].enactment != nullptr) at = home(at + 1);
    const auto* bytes = reinterpret_cast<const char*>(slots_[at].enactment);
    for (std::size_t line = 0; line < lines && bytes != nullptr; ++line)
      __builtin_prefetch(bytes + (line * cache_line));
  }

  AgentId agent(std::string_view name);

  const Emission& add(Emission emission, std::span<Enactment* const> enactments);
  void bind(Enactment& enactment, ParameterId parameter, std::string_view value,
            const Emission& emission);
  void add_sighting(AgentId agent, bool is_own, const Emission& emission);

  /// The first of an agent's sightings for which `is_wanted`, from the latest back, or null.
  template <class Predicate>
  Sighting* find_sighting(const Enactment* enactment, AgentId agent, Predicate is_wanted) const {
    if (enactment == nullptr) return nullptr;
    for (std::uint32_t at = latest_sighting(*enactment, agent); at != Sighting::none;) {
      Sighting& sighting = enactment->sightings[at];
      if (is_wanted(sighting)) return &sighting;
      at = sighting.previous;
    }
    return nullptr;
  }

 private:
  /// Past so many sightings, an agent's are found through `latest_sightings_`.
  static constexpr std::uint32_t most_scanned = 32;

  struct Slot {
    Enactment* enactment = nullptr;
    std::uint64_t hash = 0;
  };

  std::uint32_t latest_sighting(const Enactment& enactment, AgentId agent) const {
    std::uint32_t at = enactment.sightings.size();
    if (at > most_scanned) return latest_sightings_.lookup({&enactment, index(agent)}) - 1;
    while (at > 0 && enactment.sightings[at - 1].agent != agent) --at;
    return at - 1;
  }

  std::size_t home(std::uint64_t hash) const { return hash & (slots_.size() - 1); }
  void place(Slot slot);
  std::string_view keep(std::string_view text);

  const Plan& plan_;
  Arena arena_;
  std::vector<Slot> slots_ = std::vector<Slot>(64);
  std::vector<Enactment*> enactments_;
  llvm::DenseMap<llvm::StringRef, AgentId> agents_;
  /// Each is one more than the place.
  llvm::DenseMap<std::pair<const Enactment*, std::uint32_t>, std::uint32_t> latest_sightings_;
};

}  // namespace gtc::bspl
