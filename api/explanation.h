// Why a gtc::Monitor refuses an event, in the words of `gtc monitor`.
#pragma once

#include <gtc/gtc.hpp>

#include "monitor/report/describe.h"

namespace gtc {

/// For an event that matches no message.
Explanation explain_unknown(monitor::LazyDfa& dfa, const monitor::State& state,
                            const gt::Event& event);

/// For an event of `symbol`. This corrects `reason` if a condition has a value out of range.
Explanation explain_refused(monitor::LazyDfa& dfa, const Sources& sources,
                            const monitor::State& state, const gt::Event& event, SymbolId symbol,
                            monitor::Parts parts, gt::Reason& reason);

/// For a deadline that is missed, or a timer that cannot be followed.
Explanation explain_fired(const monitor::MonitorProgram& program, const Sources& sources,
                          const monitor::Firing& firing);

}  // namespace gtc
