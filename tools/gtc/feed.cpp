#include "tools/gtc/feed.h"

#include <algorithm>

#include "compiler/support/text.h"

namespace gtc::tool {

Duration read_duration(const char* option, const std::string& text) {
  const Duration duration = parse_duration(text).value_or(Duration());
  if (duration > Duration()) return duration;
  throw Failure(Code::usage, concat(ticked(option), " cannot read the duration ", ticked(text)),
                "write a positive number and ms, s, min, h or d, as in `30s`");
}

void Cadence::run(const monitor::Totals& totals, llvm::function_ref<void()> save) {
  const Clock::time_point start = Clock::now();
  save();
  saved_ = totals;
  last_ = Clock::now();
  wait_ = std::max<std::chrono::duration<double>>(period_, 9 * (last_ - start));
}

}  // namespace gtc::tool
