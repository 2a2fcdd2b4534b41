// Makes seeded random conversations, and writes them as a log.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "monitor/simulate/ending.h"
#include "monitor/simulate/symbol_weights.h"

namespace gtc::monitor {

/// The time at which every conversation of a simulated log ends. See `RandomTraces::times_of`.
inline constexpr std::chrono::seconds common_end{1'000'000'000};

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
  /// Ends the log. If every conversation ends in a timeout, a record must bring the clock to it.
  void finish(llvm::raw_ostream& out) const;

  /// A warning for each way in which a search has given up in the conversations so far. It is given
  /// only for a protocol of which `Sampler::has_rows` holds.
  std::vector<Diagnostic> shortfalls() const;

 private:
  using Trace = std::vector<TimedEvent>;

  /// What a conversation lacks because a search gave up.
  enum class Shortfall : std::uint8_t { none, end, event, common_time };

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
  /// These return nothing, or false, if a step is refused or misses a deadline.
  std::optional<TimedState> try_step(TimedState timed, const TimedEvent& step) const;
  std::optional<TimedState> replay(const Trace& trace) const;
  bool append(TimedState& timed, TimedEvent step, Trace& trace) const;
  bool try_symbol(TimedState& timed, Duration pause, SymbolId symbol, Trace& trace);
  bool try_any(TimedState& timed, std::vector<SymbolId> symbols, Trace& trace);
  void shuffle(const State& state, std::vector<SymbolId>& symbols);
  Trace walk();
  Trace walk_to_common_time();
  std::vector<Sample> refused(const TimedState& timed);
  std::optional<Fault> fault_in(const TimedState& timed, std::size_t position);
  Fault find_fault(const Trace& trace);
  /// The time at the start and after each step. Empty if the protocol has no timers.
  std::vector<Duration> times_of(const Trace& trace) const;

  LazyDfa& dfa_;
  Simulator simulator_;
  Sampler& sampler_;
  const Examples& examples_;
  RandomOptions options_;
  EndFinder ends_;
  SymbolWeights weights_;
  std::mt19937_64 random_;
  std::map<Shortfall, std::size_t> shortfall_counts_;
  /// The latest times at which a conversation has ended in an event, and in a timeout.
  std::optional<Duration> last_event_;
  std::optional<Duration> last_timeout_;

  // These are about the conversation that is being written.
  /// The first values of its variables.
  Literals start_;
  /// The time at which it starts. Unless the protocol reads `now`, it is 0 and is shifted later.
  Duration start_time_ = {};
  Shortfall shortfall_ = Shortfall::none;
};

}  // namespace gtc::monitor
