#include "compiler/branches/timer_system.h"

#include <llvm/ADT/ArrayRef.h>

#include <algorithm>
#include <cassert>

#include "compiler/model/matching.h"
#include "compiler/support/limits.h"

namespace gtc {
namespace {

struct SymbolEffect {
  gt::detail::TimerEffect effect;
  ExprId condition;
  ActionId action = ActionId::none;
  ActionId probe = ActionId::none;
};
using EffectsOfSymbols = IdVector<SymbolId, llvm::SmallVector<SymbolEffect, 0>>;

void add_conversation_effects(const Protocol& protocol, const Alphabet& alphabet, bool arms,
                              EffectsOfSymbols& effects) {
  for (const TimerId id : protocol.timers.ids()) {
    if (lowered_timer(protocol, id) != nullptr) continue;
    const Timer& timer = protocol.timers[id];
    const std::vector<MessageId>& messages = arms ? timer.starts : timer.answers;
    for (const SymbolId symbol : alphabet.symbols_of_any(messages)) {
      effects[symbol].push_back(
          {{index(id), arms},
           protocol.expressions.any(wheres_of(protocol, alphabet.symbols[symbol], messages))});
    }
  }
}

/// If several messages of a symbol ask for one action in turn, it is run once.
void add_keyed_effects(const Protocol& protocol, const Alphabet& alphabet, TimerId id,
                       EffectsOfSymbols& effects) {
  for (const LoweredTimer::Effect& each : lowered_timer(protocol, id)->effects) {
    for (const SymbolId symbol : alphabet.symbols_of[each.message]) {
      SymbolEffect* last = effects[symbol].empty() ? nullptr : &effects[symbol].back();
      if (last != nullptr && last->effect.timer == index(id) && last->action == each.action) {
        last->condition = protocol.expressions.any({last->condition, each.condition});
      } else {
        effects[symbol].push_back(
            {{index(id), each.arms}, each.condition, each.action, each.probe});
      }
    }
  }
}

gt::detail::DynamicRule dynamic_rule(const Protocol& protocol, TimerId id) {
  const bool is_computed = protocol.timers[id].computed_duration.has_value();
  const LoweredTimer* keyed = lowered_timer(protocol, id);
  if (keyed == nullptr) return {false, is_computed, 0, 0};
  return {true, is_computed, index(keyed->expand), index(keyed->dismiss)};
}

}  // namespace

const LoweredTimer* lowered_timer(const Protocol& protocol, TimerId timer) {
  if (!protocol.lowering) return nullptr;
  const auto found = protocol.lowering->timers.find(timer);
  return found == protocol.lowering->timers.end() ? nullptr : &found->second;
}

TimerSystem::TimerSystem(const Protocol& protocol, const Alphabet& alphabet,
                         std::chrono::nanoseconds tick)
    : per_second(std::chrono::seconds(1) / tick), max_ticks(max_duration / tick) {
  EffectsOfSymbols effects_of(alphabet.symbols.size());
  for (const bool arms : {false, true})
    add_conversation_effects(protocol, alphabet, arms, effects_of);
  for (const TimerId id : protocol.timers.ids()) {
    rules.push_back(dynamic_rule(protocol, id));
    if (rules.back().is_keyed) add_keyed_effects(protocol, alphabet, id, effects_of);
  }
  for (const SymbolId symbol : alphabet.symbols.ids()) {
    const bool is_timeout = timer_of(protocol, alphabet.symbols[symbol]).has_value();
    symbols.push_back({static_cast<std::uint32_t>(effects.size()), is_timeout});
    for (const SymbolEffect& each : effects_of[symbol]) {
      effects.push_back(each.effect);
      conditions.push_back(protocol.expressions.action(each.condition));
      actions.push_back(index(each.action));
      probes.push_back(each.probe);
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
