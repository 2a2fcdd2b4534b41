// Ends the processes that an implementation has started outside its process group.
#pragma once

#include <sys/types.h>

#include <set>

namespace gtc::testing {

/// On Linux, this process adopts each descendant whose parent ends, and so can find a daemon that
/// has called `setsid`. Elsewhere this does nothing. No other thread may start processes meanwhile.
class Orphans {
 public:
  Orphans();

  /// Kills and reaps every child but those that this process had when the object was made, such as
  /// the `tee` of a shell's `2> >(tee log)`.
  void end_all() const;

 private:
  std::set<pid_t> spared_;
};

}  // namespace gtc::testing
