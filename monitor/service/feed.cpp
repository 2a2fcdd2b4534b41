#include "monitor/service/feed.h"

#include <algorithm>
#include <utility>

namespace gtc::service {

Duration wall_time() {
  using std::chrono::steady_clock;
  static const auto offset =
      std::chrono::system_clock::now().time_since_epoch() - steady_clock::now().time_since_epoch();
  return std::chrono::floor<Duration>(steady_clock::now().time_since_epoch() + offset);
}

void SilenceTimer::update(std::uint64_t progress, monitor::RecordLoop& loop) {
  const Duration now = wall_time();
  if (std::exchange(progress_, progress) != progress) since_ = now;
  loop.note_silence(now - since_, now);
}

void CheckpointSchedule::run(const monitor::Totals& totals, llvm::function_ref<void()> save) {
  const Clock::time_point start = Clock::now();
  save();
  saved_ = totals;
  last_ = Clock::now();
  wait_ = std::max<std::chrono::duration<double>>(period_, 9 * (last_ - start));
}

}  // namespace gtc::service
