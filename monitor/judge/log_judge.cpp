#include "monitor/judge/log_judge.h"

#include <array>

namespace gtc::monitor {
namespace {

/// See Note [Checkpoints].
constexpr std::array saved_totals{&Totals::events,     &Totals::conversations,
                                  &Totals::violations, &Totals::violating_conversations,
                                  &Totals::incomplete, &Totals::malformed,
                                  &Totals::skipped,    &Totals::idle,
                                  &Totals::undecided,  &Totals::doubtful,
                                  &Totals::gaps};

}  // namespace

void LogJudge::save_totals(Encoder& out) const {
  for (const auto total : saved_totals) out.number(totals_.*total);
}

void LogJudge::restore_totals(Decoder& in) {
  for (const auto total : saved_totals) totals_.*total = in.number();
}

}  // namespace gtc::monitor
