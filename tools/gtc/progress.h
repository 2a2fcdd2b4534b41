// A line on the terminal that shows how a long exploration is going.
#pragma once

#include <chrono>
#include <cstddef>

namespace gtc::tool {

/// Shows nothing unless standard error is a terminal and the work has taken a while.
class Progress {
 public:
  void update(std::size_t states);
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point next_update_ = Clock::now() + std::chrono::milliseconds(300);
  bool is_showing_ = false;
};

}  // namespace gtc::tool
