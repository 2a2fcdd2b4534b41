// Runs code that may crash or never end in a child process, so that this process survives it.
#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <string>

namespace gtc {

struct ChildResult {
  enum class End : std::uint8_t { succeeded, failed, killed };

  End end;
  std::string output = {};
};

/// Calls `write(stream)` in a copy of this process, which is killed if it takes more than
/// `cpu_seconds`. `write` returns whether it succeeded. This process must have only one thread.
ChildResult run_in_child(unsigned cpu_seconds, const std::function<bool(std::FILE*)>& write);

}  // namespace gtc
