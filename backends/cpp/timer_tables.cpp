#include "backends/cpp/header_parts.h"

#include <utility>

#include "backends/cpp/literals.h"
#include "compiler/branches/timer_system.h"
#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc::cpp {

Arrays timer_data(const Protocol& protocol, const Alphabet& alphabet) {
  const TimerSystem system(protocol, alphabet, std::chrono::nanoseconds(1));
  ArrayWriter out(alphabet);
  out.array("gt::v2::detail::TimerRule", "timers", system.timers, [&](const auto& timer) {
    return ArrayWriter::record(
        {out.number(static_cast<std::uint64_t>(timer.duration)), out.number(timer.symbol)});
  });
  out.array(
      "gt::v2::detail::TimedSymbol", "timed_symbols", system.symbols, [&](const auto& symbol) {
        return ArrayWriter::record({out.number(symbol.first_effect), out.flag(symbol.is_timeout)});
      });
  out.array("gt::v2::detail::TimerEffect", "timer_effects", system.effects,
            [&](const auto& effect) {
              return ArrayWriter::record({out.number(effect.timer), out.flag(effect.arms)});
            });
  std::vector<std::string> deadlines;
  for (const Timer& timer : protocol.timers) {
    if (!timer.timeout) deadlines.push_back(to_text(protocol, timer));
  }
  out.array("gt::v2::detail::Text", "deadlines", deadlines, sized_literal);
  return std::move(out).finish(concat("inline constexpr gt::v2::detail::TimerTables timer_tables{",
                                      system.timeout_count, ", ", system.timers.size(),
                                      ", timers, timed_symbols, timer_effects};\n"));
}

std::string timer_conditions(const Protocol& protocol, const Alphabet& alphabet, DataCode& code) {
  const TimerSystem system(protocol, alphabet, std::chrono::nanoseconds(1));
  ArrayWriter out(alphabet);
  out.array("std::uint32_t", "timer_conditions", system.conditions,
            [&](ActionId action) { return out.number(code.number(action)); });
  return std::move(out).finish("").text;
}

}  // namespace gtc::cpp
