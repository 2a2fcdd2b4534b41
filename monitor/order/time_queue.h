// A priority queue by time, which keeps in temporary files what does not fit into memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/support/duration.h"
#include "compiler/support/limits.h"

namespace gtc::monitor {

/// An external merge sort in which pushes and pops may alternate. New items go into a heap. When
/// that is full it is written to a file as a sorted run, and a pop takes the earliest of the heap's
/// top and the runs' heads. Items of equal time leave in the order of their *tiebreaks*, which are
/// compared as bytes, and then in the order in which they came.
///
/// The files have no name, so they vanish with the process. Throws Failure if one cannot be used.
class TimeQueue {
 public:
  struct Item {
    Duration time;
    std::uint64_t serial;
    /// The tiebreak is this many of the first bytes.
    std::size_t tiebreak_size;
    std::string bytes;

    std::string_view tiebreak() const { return std::string_view(bytes).substr(0, tiebreak_size); }
  };

  explicit TimeQueue(std::size_t max_bytes = 32 * mebibyte);
  TimeQueue(TimeQueue&& other) noexcept;
  TimeQueue& operator=(TimeQueue&& other) noexcept;
  ~TimeQueue();

  std::uint64_t size() const { return size_; }
  /// The item that `pop` would give, or null.
  const Item* next() const;

  void push(Duration time, std::string bytes, std::size_t tiebreak_size = 0);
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
