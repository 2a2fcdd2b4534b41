// A line on the terminal that shows how long work is going.
#pragma once

#include <chrono>
#include <string_view>

namespace gtc::tool {

/// Shows nothing unless standard error is a terminal and the work has taken a while.
class Progress {
 public:
  ~Progress() { clear(); }

  bool is_due() const;
  void show(std::string_view text);
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point next_update_ = Clock::now() + std::chrono::milliseconds(300);
  bool is_showing_ = false;
};

}  // namespace gtc::tool
