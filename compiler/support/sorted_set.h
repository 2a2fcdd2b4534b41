// Turns a vector into a set: sorted, and with no duplicates.
#pragma once

#include <algorithm>
#include <vector>

namespace gtc {

template <class Item>
std::vector<Item> sorted_set(std::vector<Item> items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
  return items;
}

}  // namespace gtc
