#include "monitor/learn/delays.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "compiler/support/text.h"

namespace gtc::learn {
namespace {

/// The delay to about two digits, written as a spec could have it.
std::string roughly(Duration delay) {
  using namespace std::chrono_literals;
  struct Unit {
    Duration length;
    const char* name;
  };
  Unit unit{1ms, "ms"};
  for (const Unit larger : {Unit{1s, "s"}, Unit{1min, "min"}, Unit{1h, "h"}, Unit{24h, "d"}}) {
    if (delay >= larger.length) unit = larger;
  }
  const Duration step = delay < 1ms ? 1us : unit.length / (delay < 10 * unit.length ? 10 : 1);
  return in_units((delay + (step / 2)) / step * step, unit.length) + unit.name;
}

}  // namespace

/// This is reservoir sampling, with a linear congruential generator.
void Delays::add(Duration delay) {
  if (++count_ <= most_kept) {
    kept_.push_back(delay);
    return;
  }
  random_ = (random_ * 6364136223846793005U) + 1442695040888963407U;
  const std::uint64_t place = (random_ >> 16U) % count_;
  if (place < most_kept) kept_[place] = delay;
}

std::string Delays::describe(llvm::ArrayRef<const Delays*> all) {
  // Each kept delay comes with the number of delays that it stands for.
  std::vector<std::pair<Duration, double>> weighted;
  weighted.reserve(all.size() * most_kept);
  double total = 0;
  for (const Delays* each : all) {
    const auto count = static_cast<double>(each->count_);
    for (const Duration delay : each->kept_)
      weighted.emplace_back(delay, count / static_cast<double>(each->kept_.size()));
    total += count;
  }
  if (weighted.empty()) return "";
  std::ranges::sort(weighted);
  const auto quantile = [&](double share) {
    std::size_t at = 0;
    for (double seen = weighted[0].second; seen < share * total && at + 1 < weighted.size();)
      seen += weighted[++at].second;
    return weighted[at].first;
  };
  const Duration median = quantile(0.5);
  std::string text = median == Duration() ? "at the time of the event before"
                                          : concat(roughly(median), " after the event before");
  const std::string high = roughly(quantile(0.9));
  if (total >= 10 && high != roughly(median)) text += concat(", and 9 in 10 within ", high);
  return text;
}

}  // namespace gtc::learn
