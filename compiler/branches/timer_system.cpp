#include "compiler/branches/timer_system.h"

#include <llvm/ADT/ArrayRef.h>

#include <algorithm>
#include <cassert>

#include "compiler/model/matching.h"

namespace gtc {

TimerSystem::TimerSystem(const Protocol& protocol, const Alphabet& alphabet,
                         std::chrono::nanoseconds tick) {
  IdVector<SymbolId, llvm::SmallVector<gt::detail::TimerEffect, 0>> effects_of(
      alphabet.symbols.size());
  for (const bool arms : {false, true}) {
    for (const TimerId id : protocol.timers.ids()) {
      const Timer& timer = protocol.timers[id];
      for (const SymbolId symbol : alphabet.symbols_of_any(arms ? timer.starts : timer.answers))
        effects_of[symbol].push_back({index(id), arms});
    }
  }
  for (const SymbolId symbol : alphabet.symbols.ids()) {
    const bool is_timeout = timer_of(protocol, alphabet.symbols[symbol]).has_value();
    symbols.push_back({static_cast<std::uint32_t>(effects.size()), is_timeout});
    for (const gt::detail::TimerEffect effect : effects_of[symbol]) {
      const Timer& timer = protocol.timers[id_at<TimerId>(effect.timer)];
      effects.push_back(effect);
      conditions.push_back(protocol.expressions.action(protocol.expressions.any(wheres_of(
          protocol, alphabet.symbols[symbol], effect.arms ? timer.starts : timer.answers))));
    }
  }
  symbols.push_back({static_cast<std::uint32_t>(effects.size()), false});

  for (const Timer& timer : protocol.timers) {
    assert((!timer.timeout || timers.size() == timeout_count) && "timeouts come before deadlines");
    timers.push_back({timer.duration / tick,
                      timer.timeout ? index(alphabet.symbols_of[*timer.timeout].front()) : 0});
    timeout_count += timer.timeout ? 1U : 0U;
  }
  assert(std::ranges::is_sorted(llvm::ArrayRef(timers).take_front(timeout_count), {},
                                &gt::detail::TimerRule::symbol) &&
         "timeouts are in the order of their symbols");
}

}  // namespace gtc
