// The reference for the dynamic constraint store (DCS), and for which timeouts are armed.
#pragma once

#include <set>
#include <vector>

#include "tests/reference/spec.h"

namespace reference {

/// For each constraint, the awaited messages that it has seen. One more set at the end holds the
/// armed timeouts.
using Store = std::vector<std::set<Index>>;

Store initial_store(const Spec& spec);
bool is_unlocked(const Spec& spec, const Store& store, Index message);
/// The store after `message` has taken an event that matches the messages of `symbol`.
Store fired(const Spec& spec, Store store, Index message, const std::set<Index>& symbol);

bool overlap(const std::set<Index>& first, const std::set<Index>& second);

}  // namespace reference
