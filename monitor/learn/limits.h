// The limits of `gtc learn`. docs/reference/limits.md lists them for users.
#pragma once

#include <cstddef>

#include "compiler/support/limits.h"

namespace gtc::learn {

/// The survey reads this much of the start of each of so many logs, and looks at so many names.
inline constexpr std::size_t max_surveyed_bytes = mebibyte;
inline constexpr std::size_t max_surveyed_logs = 16;
inline constexpr std::size_t max_surveyed_names = 64;

/// The labels that are counted apart, and the bytes of one. The others share one message.
inline constexpr std::size_t max_counted_labels = 20'000;
inline constexpr std::size_t max_label_bytes = 1000;
/// The routes of one label that are counted apart.
inline constexpr std::size_t max_routes_of_label = 8;
/// The distinct beginnings of conversations. Each takes about 50 bytes.
inline constexpr std::size_t max_prefixes = 20'000'000;

/// The messages of a draft. A byte can number them.
inline constexpr std::size_t max_activities = 256;
/// The states of one fork in a draft, and of the whole draft.
inline constexpr std::size_t max_fork_states = 5000;
inline constexpr std::size_t max_draft_states = 200'000;

/// The miner recurses at most this deep, which also keeps a draft's brackets within `max_nesting`.
inline constexpr std::size_t max_mining_depth = 48;
/// The events and pairs of activities that the miner may visit to build a tree, and as many again
/// to compare the ways in which it could go on.
inline constexpr std::size_t max_mining_work = 100'000'000;
/// The events on which those ways are compared.
inline constexpr std::size_t max_trial_events = 4000;

}  // namespace gtc::learn
