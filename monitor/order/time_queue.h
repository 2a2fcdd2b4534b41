// A priority queue by time, which keeps in temporary files what does not fit into memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/support/duration.h"
#include "compiler/support/limits.h"

namespace gtc::monitor {

/// An external merge sort in which pushes and pops may alternate. New items go into a heap. When
/// that is full it is written to a file as a sorted run, and a pop takes the earliest of the heap's
/// top and the runs' heads. Items of equal time leave in the order in which they came.
///
/// The files have no name, so they vanish with the process. Throws Failure if one cannot be used.
class TimeQueue {
 public:
  struct Item {
    Duration time;
    std::uint64_t serial;
    std::string bytes;
  };

  explicit TimeQueue(std::size_t max_bytes = 32 * mebibyte);
  TimeQueue(TimeQueue&& other) noexcept;
  TimeQueue& operator=(TimeQueue&& other) noexcept;
  ~TimeQueue();

  std::uint64_t size() const { return size_; }
  /// The time of the item that `pop` would give.
  std::optional<Duration> next_time() const;

  void push(Duration time, std::string bytes);
  /// The queue must not be empty.
  Item pop();

 private:
  class Run;
  using Runs = std::vector<std::unique_ptr<Run>>;

  bool is_next_in_memory() const;
  void spill();
  void merge_shorter_runs();
  static Item pop_earliest(Runs& runs);

  std::size_t max_bytes_;
  /// The items in memory and the runs on disk. Both are heaps, with the earliest item in front.
  std::vector<Item> items_;
  Runs runs_;
  std::size_t bytes_ = 0;
  std::uint64_t size_ = 0;
  std::uint64_t next_serial_ = 0;
};

}  // namespace gtc::monitor
