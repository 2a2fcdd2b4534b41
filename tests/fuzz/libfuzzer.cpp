// libFuzzer's entry point. The variable GTC_FUZZ_TARGET names the target.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/targets.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses this name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using gtc::fuzz::targets;
  static const char* const name = std::getenv("GTC_FUZZ_TARGET");
  const auto* found = std::ranges::find(targets, name != nullptr ? name : "",
                                        [](const auto& each) { return each.first; });
  if (found == targets.end()) std::abort();
  found->second({reinterpret_cast<const char*>(data), size});
  return 0;
}
