// What the language says of constraints alone.
#pragma once

#include <set>
#include <vector>

#include "tests/reference/spec.h"

namespace reference {

/// For each constraint, the awaited messages that it has seen.
using Store = std::vector<std::set<Index>>;

Store initial_store(const Spec& spec);
bool is_unlocked(const Spec& spec, const Store& store, Index message);
Store fired(const Spec& spec, Store store, Index message);

}  // namespace reference
