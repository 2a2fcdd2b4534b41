// Ctrl-C as a request to stop and sum up.
#pragma once

namespace gtc::tool {

struct Interrupted {};

/// While one lives, SIGINT and SIGTERM are only noted. A second one ends the process as usual.
class InterruptGuard {
 public:
  InterruptGuard();
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();

  /// Throws Interrupted if a signal has come.
  static void check();
};

}  // namespace gtc::tool
