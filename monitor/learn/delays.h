// The usual size of a delay, in bounded memory.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/support/duration.h"

namespace gtc::learn {

/// A fair sample of some delays. The same delays in the same order give the same sample.
class Delays {
 public:
  void add(Duration delay);

  /// "2.5s after the event before, and 9 in 10 within 4s", for all these delays together. It is
  /// empty if there are none.
  static std::string describe(llvm::ArrayRef<const Delays*> all);

 private:
  static constexpr std::size_t most_kept = 500;

  std::vector<Duration> kept_;
  std::uint64_t count_ = 0;
  std::uint64_t random_ = 1;
};

}  // namespace gtc::learn
