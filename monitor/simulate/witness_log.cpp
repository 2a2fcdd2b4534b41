#include "monitor/simulate/witness_log.h"

#include <set>

#include "monitor/simulate/log_writer.h"
#include "monitor/simulate/player.h"
#include "monitor/simulate/sampler.h"

namespace gtc::monitor {
namespace {

/// Those of as many events as the clock lets happen. The checks ignore deadlines, so it also gives
/// the events any values that only a deadline reads.
std::vector<Duration> times_of(const Vocabulary& vocabulary, Counterexample& run,
                               const Budget& budget) {
  const LazySystem system(vocabulary.protocol(), vocabulary.alphabet(), budget);
  const Compiled compiled{vocabulary.protocol(), vocabulary.alphabet(), &system};
  LazyDfa dfa(compiled, system);
  const Player player(dfa);
  Sampler sampler(dfa, budget, /*seed=*/1);
  Moment moment = player.start(run.start);
  std::vector<Duration> times;
  // One wait may fire several timeouts.
  for (std::size_t fired = 0; Sample & event : run.events) {
    if (event.parts.empty()) event = sampler.allowed(moment.state, event.symbol).value_or(event);
    const bool is_timeout = dfa.timer_of(event.symbol).has_value();
    if (!is_timeout || fired == 0) {
      Turn turn = player.take(moment, event);
      if (turn.reason != gt::Reason::accepted) break;
      moment = std::move(turn.after);
      fired = turn.fired.size();
    }
    if (is_timeout) --fired;
    times.push_back(moment.now());
  }
  return times;
}

}  // namespace

WitnessLog witness_log(const Vocabulary& vocabulary, const Counterexample& run,
                       const Budget& budget) {
  const Protocol& protocol = vocabulary.protocol();
  std::set<MessageId> matched;
  for (const Sample& event : run.events) {
    const std::vector<MessageId>& own = vocabulary.alphabet().symbols[event.symbol].messages;
    matched.insert(own.begin(), own.end());
  }
  check_loggable(protocol, [&](MessageId id) { return matched.contains(id); });
  const Examples examples(protocol, vocabulary.alphabet());
  const bool is_timed = !protocol.timers.empty();
  Counterexample played = run;
  const std::vector<Duration> times =
      is_timed ? times_of(vocabulary, played, budget) : std::vector<Duration>(run.events.size());

  WitnessLog log{"", times.size() == run.events.size()};
  llvm::raw_string_ostream out(log.text);
  LogWriter writer(protocol, run.start, "", out);
  for (std::size_t i = 0; i < times.size(); ++i) {
    const auto& [symbol, parts] = played.events[i];
    if (examples.has(symbol))
      writer.write(examples.event(symbol, parts),
                   is_timed ? std::optional(times[i]) : std::nullopt);
  }
  writer.finish();
  return log;
}

}  // namespace gtc::monitor
