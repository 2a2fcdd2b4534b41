// Random traces, judged one event at a time. This needs no finite automaton.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tests/reference/semantics.h"
#include "tests/reference/store.h"
#include "tests/reference/types.h"

namespace reference {

/// The (type, DCS) states that a trace leads to. The spec must be contractive, and outlive this.
class Run {
 public:
  explicit Run(const Spec& spec);

  /// "accepted", "unexpected", "locked" or "unknown". A refusal changes nothing.
  std::string step(const Symbol& symbol);

  bool can_end() const;
  /// The messages that may fire.
  std::set<Index> next() const;
  /// Whether the states have grown past what a quick test can afford.
  bool is_large() const;

 private:
  const Spec* spec_;
  Types types_;
  std::map<std::pair<std::string, Store>, Type> states_;
};

/// An event, and how things stand after it.
struct Step {
  /// Among `all_events()`.
  Index event;
  std::string reason;
  bool can_end;
  /// Symbols are numbered in their sorted order.
  std::vector<Index> expected;
};

/// Mostly events that are allowed. Returns nothing if the spec is not contractive.
std::optional<std::vector<Step>> random_walk(const Spec& spec, std::uint32_t seed);

}  // namespace reference
