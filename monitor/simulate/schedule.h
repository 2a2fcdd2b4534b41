// Finds times for the events of a counterexample. The checks have no clock, and let an armed
// timeout fire at any moment.
#pragma once

#include <vector>

#include "compiler/checks/fault.h"
#include "compiler/dfa/vocabulary.h"

namespace gtc::monitor {

/// Times at which a monitor accepts the run's events, or else as many of its first events as times
/// were found for. The checks ignore deadlines, so this also gives the events the values that only
/// a deadline reads.
std::vector<Duration> schedule_run(const Vocabulary& vocabulary, Counterexample& run,
                                   const Budget& budget);

}  // namespace gtc::monitor
