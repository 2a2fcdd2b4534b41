// Seeded random conversations, as a log.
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

  /// The standard distributions differ from one library to the next.
  std::size_t below(std::size_t bound) { return random_() % bound; }

  bool is_playable(SymbolId symbol) const;
  Duration random_pause(const Moment& moment);
  /// Nothing, or false, if the step cannot be played.
  std::optional<Moment> play(const Moment& moment, const Step& step) const;
  bool play_some(Moment& moment, Duration pause, SymbolId symbol, Trace& trace);
  Trace walk();
  std::vector<Sample> refused(const State& state);
  Fault find_fault(const Trace& trace);
  /// At the start and after each step. Empty if the protocol has no timers.
  std::vector<Duration> times_of(const Trace& trace) const;

  LazyDfa& dfa_;
  Player player_;
  Sampler& sampler_;
  const Examples& examples_;
  RandomOptions options_;
  EndFinder ends_;
  std::mt19937_64 random_;
  /// The variables, in the conversation that is being written.
  Literals start_;
};

}  // namespace gtc::monitor
