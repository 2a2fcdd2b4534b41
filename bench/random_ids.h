// A trace for `family publications`.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

inline constexpr std::size_t open_ids = 64;

/// The ids of the first publications, and then by turns one that is acknowledged and a new one.
/// Any of those in flight may be the next to be acknowledged.
inline std::vector<std::int64_t> random_ids(std::size_t count) {
  std::mt19937 random(1);
  std::vector<std::int64_t> ids;
  std::array<std::int64_t, open_ids> open{};
  const auto publish = [&](std::int64_t& place) {
    std::int64_t id = 0;
    while (id == 0 || std::ranges::count(open, id) != 0)
      id = static_cast<std::int64_t>(random() % 65536);
    ids.push_back(place = id);
  };
  for (std::int64_t& place : open) publish(place);
  while (ids.size() < count) {
    std::int64_t& place = open.at(random() % open_ids);
    ids.push_back(place);
    publish(place);
  }
  return ids;
}
