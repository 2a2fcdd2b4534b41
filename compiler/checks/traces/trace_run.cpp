#include "compiler/checks/traces/trace_run.h"

#include <algorithm>

#include "compiler/data/unmet_condition.h"
#include "compiler/support/sorted_set.h"

namespace gtc {

TraceRun::TraceRun(const LazySystem& system, const TimerSystem& timers, const Values& variables,
                   std::set<ExprId>* path)
    : system_(system),
      timers_(timers),
      path_(path),
      states_(gt::detail::initial(tables_, program().start(variables), program())) {}

gt::Reason TraceRun::step(const ResolvedEvent& event) {
  if (event.symbol >= tables_.symbol_count) return gt::Reason::unknown;
  const Values parts = to_values(event.parts);
  const TracingProgram on_event = program(parts);

  // The tables arm a timeout of the conversation. One that has keys is armed by an action after the
  // step, whose condition is tested before it.
  std::vector<std::uint32_t> actions;
  const gt::detail::TimedSymbol* symbol = &timers_.symbols[event.symbol];
  for (std::uint32_t i = symbol->first_effect; i < symbol[1].first_effect; ++i) {
    if (timers_.effects[i].timer >= timers_.timeout_count || timers_.actions[i] == 0) continue;
    const auto applies = gt::detail::test_for_timer(tables_, states_, event.symbol,
                                                    index(timers_.conditions[i]), on_event);
    if (applies == gt::detail::ActionResult::out_of_range) return gt::Reason::overflow;
    if (applies == gt::detail::ActionResult::done) actions.push_back(timers_.actions[i]);
  }
  const gt::Reason reason = gt::detail::step(tables_, states_, event.symbol, on_event).reason;
  if (reason != gt::Reason::accepted) return reason;
  for (const std::uint32_t action : actions)
    gt::detail::run_action(tables_, states_, action, on_event);
  return reason;
}

bool TraceRun::can_end() const { return gt::detail::can_end(tables_, states_, program()); }

std::optional<std::string> TraceRun::unmet_condition(const ResolvedEvent& event) const {
  const Protocol& protocol = system_.store.protocol();
  const Values parts = to_values(event.parts);
  const gt::detail::Matches matches(tables_, event.symbol);
  std::optional<std::string> found;
  const auto explain = [&](const gt::detail::LazyMove& move, const Valuation& values) {
    if (found || !matches.contains(move.message)) return;
    const std::uint32_t action = gt::detail::action_of(tables_, move);
    Valuation copy = values;
    const Program plain = system_.program(parts);
    if (plain.act(plain.relaxed(action, /*tests_locks=*/true), copy) ==
        gt::detail::ActionResult::refused)
      return;
    if (const auto unmet = find_unmet_condition(protocol, id_at<ActionId>(action), values, parts))
      found = unmet->describe();
  };
  for (const gt::detail::Alternative& state : states_)
    gt::detail::for_each_move(tables_, state, explain, program(parts), matches.filter);
  return found;
}

std::vector<MessageId> TraceRun::expected() const {
  std::vector<MessageId> messages;
  for (const gt::detail::Alternative& state : states_) {
    gt::detail::for_each_allowed(
        tables_, state, [](std::uint32_t /*message*/) { return true; },
        [&](std::uint32_t message) { messages.push_back(id_at<MessageId>(message)); }, program());
  }
  return sorted_set(std::move(messages));
}

}  // namespace gtc
