// Makes seeded random conversations, and writes them as a log.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "monitor/simulate/ending.h"

namespace gtc::monitor {

struct RandomOptions {
  std::uint64_t seed = 1;
  /// After this many events, a conversation heads for an end.
  std::size_t length = 20;
  /// If true, each conversation gets one event that a monitor must refuse.
  bool plants_fault = false;
};

class RandomTraces {
 public:
  RandomTraces(Sampler& sampler, const RandomOptions& options);

  /// Writes the next conversation as JSON Lines. Throws Failure if no fault can be planted.
  void write(const std::string& key, llvm::raw_ostream& out);

 private:
  /// An event, or a wait for a timeout.
  struct Step {
    Duration pause;
    Sample event;
  };

  using Trace = std::vector<Step>;

  struct Fault {
    /// The number of steps before it.
    std::size_t position;
    Example event;
    gt::Reason reason;
  };

  /// A random number below `bound`. The standard distributions would differ between libraries.
  std::size_t below(std::size_t bound) { return random_() % bound; }

  bool can_simulate(SymbolId symbol) const;
  Duration random_pause(const TimedState& timed);
  /// These two return nothing, or false, if the step is refused or misses a deadline.
  std::optional<TimedState> try_step(const TimedState& timed, const Step& step) const;
  bool try_symbol(TimedState& timed, Duration pause, SymbolId symbol, Trace& trace);
  Trace walk();
  std::vector<Sample> refused(const State& state);
  Fault find_fault(const Trace& trace);
  /// The time at the start and after each step. Empty if the protocol has no timers.
  std::vector<Duration> times_of(const Trace& trace) const;

  LazyDfa& dfa_;
  Simulator simulator_;
  Sampler& sampler_;
  const Examples& examples_;
  RandomOptions options_;
  EndFinder ends_;
  std::mt19937_64 random_;
  /// The first values of the variables in the conversation that is being written.
  Literals start_;
};

}  // namespace gtc::monitor
