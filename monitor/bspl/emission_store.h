// The accepted emissions of a log: the bindings in each enactment, and each agent's history.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/StringRef.h>

#include <array>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/bspl/reduce.h"
#include "compiler/support/memory.h"
#include "monitor/bspl/plan.h"
#include "monitor/loop/key_table.h"

namespace gtc::bspl {

struct Enactment;
struct EnactmentGroup;

/// An accepted record.
struct Emission {
  /// Its enactment at each of the form's levels. The pointers lie in memory right after this
  /// object.
  std::span<Enactment* const> enactments() const {
    return {reinterpret_cast<Enactment* const*>(this + 1), form->levels.size()};
  }

  const Form* form;
  /// Later emissions have higher numbers.
  std::uint64_t number;
  const std::string* file;
  std::uint64_t line;
};

/// The value of a parameter in an enactment. A short one is stored inline.
class Binding {
 public:
  Binding(ParameterId parameter, const monitor::Cell& value, Arena& arena);

  ParameterId parameter() const { return parameter_; }
  std::string_view value() const { return {size_ <= near_.size() ? near_.data() : far_, size_}; }
  monitor::Cell cell() const { return {static_cast<monitor::Cell::Kind>(kind_), value()}; }

 private:
  static constexpr std::uint32_t size_mask = (1U << 29U) - 1;

  ParameterId parameter_;
  std::uint32_t size_ : 29;
  std::uint32_t kind_ : 3;
  // NOLINTBEGIN(readability-identifier-naming): they are private, although the union's are public
  union {
    std::array<char, sizeof(char*)> near_{};
    const char* far_;
  };
  // NOLINTEND(readability-identifier-naming)
};

/// The emissions of one form, within an enactment, that an agent has sent (its *own*) or that were
/// sent to it. There are several if the form's key is nested in the enactment's.
class HistoryEntry {
 public:
  HistoryEntry(AgentId agent, bool is_own, const Emission& emission)
      : agent_(agent),
        form_(index(emission.form->id) & form_mask),
        is_own_(is_own),
        only_(&emission) {}

  AgentId agent() const { return agent_; }
  FormId form() const { return id_at<FormId>(form_); }
  bool is_own() const { return is_own_; }
  const Emission& first() const { return has_several_ ? *links_->first : *only_; }
  const Emission& latest() const { return has_several_ ? *links_->emission : *only_; }

  /// An emission for which `is_wanted`, or null.
  template <class Predicate>
  const Emission* find(Predicate is_wanted) const {
    if (is_wanted(first())) return &first();
    for (const Link* link = has_several_ ? links_ : nullptr; link != nullptr;
         link = link->earlier) {
      if (is_wanted(*link->emission)) return link->emission;
    }
    return nullptr;
  }

  void add(const Emission& emission, Arena& arena);

 private:
  static constexpr std::uint32_t form_mask = (1U << 30U) - 1;

  struct Link {
    const Emission* emission;
    const Emission* first;
    /// Null in the link of the second emission, since the first has no link.
    const Link* earlier;
  };

  AgentId agent_;
  std::uint32_t form_ : 30;
  bool is_own_ : 1;
  bool has_several_ : 1 = false;
  // NOLINTBEGIN(readability-identifier-naming): they are private, although the union's are public
  union {
    const Emission* only_;
    const Link* links_;
  };
  // NOLINTEND(readability-identifier-naming)
};

/// An array that grows within an arena.
template <class Item>
class ArenaVector {
 public:
  void reserve(std::size_t capacity, Arena& arena) {
    Item* const moved = arena.Allocate<Item>(capacity);
    std::uninitialized_copy(begin(), end(), moved);
    items_ = moved;
    capacity_ = static_cast<std::uint32_t>(capacity);
  }

  template <class... Parts>
  void emplace_back(Arena& arena, Parts&&... parts) {
    if (size_ == capacity_) reserve(std::max<std::size_t>(1, 2 * std::size_t{size_}), arena);
    std::construct_at(items_ + size_++, std::forward<Parts>(parts)...);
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

  /// The values of the key. They lie in memory right after this object.
  std::string_view key() const { return {reinterpret_cast<const char*>(this + 1), key_size}; }

  llvm::SmallVector<llvm::StringRef, 2> key_values() const {
    llvm::SmallVector<llvm::StringRef, 2> values;
    llvm::StringRef(key()).split(values, separator);
    return values;
  }

  /// The enactment of the empty key that its first emission is in, or null. Every emission has one
  /// if the protocol has a keyless message.
  const Enactment* unkeyed() const;

  const Binding* binding(ParameterId parameter) const {
    for (const Binding& each : bindings) {
      if (each.parameter() == parameter) return &each;
    }
    return nullptr;
  }

  LevelId level;
  std::uint32_t key_size;
  ArenaVector<Binding> bindings = {};
  ArenaVector<HistoryEntry> history = {};
  /// Null unless enactments may be freed. See Note [Freeing enactments].
  EnactmentGroup* group = nullptr;
  /// Whether it has been the outermost enactment of a record. The rest is about such records.
  bool is_conversation = false;
  bool has_violated = false;
  /// The place of the latest one, with the file by its number in the log.
  std::uint32_t file = 0;
  std::uint64_t line = 0;
};

/// A hash table of *entries*, by their level and key. An entry is an enactment, or one direction of
/// a pair that relates a mapped key to its tuple. Nothing moves, and no memory is freed until the
/// whole store is.
class EmissionStore {
 public:
  explicit EmissionStore(const Plan& plan) : plan_(&plan) {}

  static std::uint64_t hash(LevelId level, std::string_view key) {
    return llvm::hash_value(llvm::StringRef(key)) + (index(level) * std::uint64_t{0x9E3779B9});
  }

  Enactment* find(LevelId level, std::string_view key) const;
  Enactment& add(LevelId level, std::string_view key);
  /// Hides an entry and its history from all lookups.
  void remove(Enactment& entry);
  /// All the entries that were ever added, in that order.
  const std::vector<Enactment*>& entries() const { return entries_; }
  bool is_pair(const Enactment& entry) const {
    return index(entry.level) >= plan_->levels().size();
  }

  /// Calls `take` for each record, having prefetched its enactment and the arrays behind that.
  template <class Take>
  void take_each(std::span<const monitor::Record> records, Take take) const {
    table_.take_with_prefetch(records, /*cached=*/2048, /*bytes=*/384, take);
  }

  /// The number of the agent with this name, which is new if the name is.
  AgentId agent(std::string_view name);

  const Emission& add(const Emission& emission, std::span<Enactment* const> enactments);
  void bind(Enactment& enactment, ParameterId parameter, const monitor::Cell& value) {
    enactment.bindings.emplace_back(arena_, parameter, value, arena_);
  }
  /// Adds one direction of a pair. `table` is a level after those of the plan. The entry has
  /// `value` as its one binding, and `emission` as its history.
  void add_pair(LevelId table, std::string_view key, std::string_view value,
                const Emission& emission);
  void add_to_history(AgentId agent, bool is_own, const Emission& emission);

  /// The first of an agent's entries in the history for which `is_wanted`, or null.
  template <class Predicate>
  HistoryEntry* find_entry(const Enactment* enactment, AgentId agent, Predicate is_wanted) const {
    if (enactment == nullptr) return nullptr;
    if (enactment->history.size() <= most_scanned) {
      for (HistoryEntry& each : enactment->history) {
        if (each.agent() == agent && is_wanted(each)) return &each;
      }
      return nullptr;
    }
    for (const std::uint32_t at : places_of(*enactment, agent)) {
      if (is_wanted(enactment->history[at])) return &enactment->history[at];
    }
    return nullptr;
  }

 private:
  /// If a history has more entries than this, those of an agent are found through `places_`.
  static constexpr std::uint32_t most_scanned = 48;

  llvm::ArrayRef<std::uint32_t> places_of(const Enactment& enactment, AgentId agent) const;
  Enactment& insert(LevelId level, std::string_view key);

  const Plan* plan_;
  Arena arena_;
  monitor::KeyTable<Enactment, 67> table_{64};
  std::vector<Enactment*> entries_;
  llvm::DenseMap<llvm::StringRef, AgentId> agents_;
  llvm::DenseMap<std::pair<const Enactment*, std::uint32_t>, llvm::SmallVector<std::uint32_t, 4>>
      places_;
};

}  // namespace gtc::bspl
