#include "monitor/simulate/schedule.h"

#include <memory>
#include <optional>
#include <utility>

#include "compiler/model/structure.h"
#include "monitor/simulate/sampler.h"
#include "monitor/simulate/simulator.h"

namespace gtc::monitor {
namespace {

/// Searches depth first for a pause before each event. It tries none first, and then some shares of
/// the time that is left until a timer fires.
class Scheduler {
 public:
  Scheduler(LazyDfa& dfa, const Budget& budget, Counterexample& run)
      : protocol_(dfa.program().protocol()), simulator_(dfa), sampler_(dfa, budget, 1), run_(run) {}

  std::vector<Duration> schedule() && {
    constexpr std::size_t most_retries = 5000;
    std::vector<Duration> best;
    std::size_t agreeing = 0;  // how many of those times are still the path's
    std::vector<Point> path{{simulator_.start(run_.start)}};
    for (std::size_t retries = 0; !path.empty() && best.size() < run_.events.size();) {
      Point& last = path.back();
      Sample& event = run_.events[path.size() - 1];
      const std::vector<Duration> pauses = pauses_before(event, last.timed);
      if (last.tried == pauses.size()) {
        path.pop_back();
        if (agreeing > 0 && agreeing == path.size()) --agreeing;
      } else if (last.tried > 0 && ++retries > most_retries) {
        break;
      } else if (std::optional<Point> next = after(last, pauses[last.tried++], event)) {
        path.push_back(std::move(*next));
        if (path.size() - 1 <= best.size()) continue;
        best.resize(agreeing);
        while (agreeing + 1 < path.size()) best.push_back(path[++agreeing].timed.now());
      }
    }
    return best;
  }

 private:
  /// Where the run stands before an event.
  struct Point {
    TimedState timed;
    /// The timeouts that have fired, and that the run has not come to. One wait may fire several.
    std::size_t fired = 0;
    /// How many of the pauses before the event have been tried.
    std::size_t tried = 0;
  };

  bool is_timeout(const Sample& event) const {
    return simulator_.dfa().program().timer_of(event.symbol).has_value();
  }

  std::vector<Duration> pauses_before(const Sample& event, const TimedState& timed) const {
    if (is_timeout(event)) return {Duration()};
    if (now_ && !event.parts.empty()) {  // the run says when the event happens
      const std::chrono::duration<double> wanted(std::get<double>(event.parts[index(*now_)]));
      return {std::max(std::chrono::round<Duration>(wanted) - timed.now(), Duration())};
    }
    const Duration due = simulator_.calm_until(timed);
    if (due >= max_simulated_time || due <= timed.now()) return {Duration()};
    const Duration left = due - timed.now();
    return {Duration(), left / 2, left};
  }

  std::optional<Point> after(const Point& point, Duration pause, Sample& event) {
    if (is_timeout(event) && point.fired > 0) return Point{point.timed, point.fired - 1};
    if (event.parts.empty())
      event = sampler_.allowed(point.timed.state, event.symbol, point.timed.now()).value_or(event);
    SimulatedStep step = simulator_.take(point.timed, TimedEvent{pause, event});
    if (step.reason != gt::Reason::accepted) return std::nullopt;
    return Point{std::move(step.after), step.fired.size() - (is_timeout(event) ? 1 : 0)};
  }

  const Protocol& protocol_;
  std::optional<PartId> now_ =
      reads_now(protocol_) ? protocol_.expressions.clock_part(Op::now) : std::nullopt;
  Simulator simulator_;
  Sampler sampler_;
  Counterexample& run_;
};

}  // namespace

std::vector<Duration> schedule_run(const Vocabulary& vocabulary, Counterexample& run,
                                   const Budget& budget) {
  const MonitorProgram program(
      std::make_unique<driver::LazyType>(
          driver::LazyType{vocabulary, {vocabulary.protocol(), vocabulary.alphabet(), budget}}),
      nullptr, budget);
  LazyDfa dfa(program);
  return Scheduler(dfa, budget, run).schedule();
}

}  // namespace gtc::monitor
