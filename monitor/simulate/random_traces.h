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
#include "monitor/simulate/examples.h"

namespace gtc::monitor {

struct RandomOptions {
  std::uint64_t seed = 1;
  /// After this many events, a conversation heads for an end.
  std::size_t length = 20;
  bool plants_fault = false;
};

class RandomTraces {
 public:
  RandomTraces(Checker& checker, const Examples& examples, const RandomOptions& options);

  /// Writes the next conversation as JSON Lines. Throws Failure if no fault can be planted.
  void write(const std::string& key, llvm::raw_ostream& out);

 private:
  /// An event, or a wait for a timeout.
  struct Step {
    Duration pause;
    SymbolId symbol;
  };

  using Trace = std::vector<Step>;

  struct Fault {
    /// The number of steps before it.
    std::size_t position;
    std::optional<SymbolId> symbol;
    gt::Reason reason;
  };

  /// The standard distributions differ from one library to the next.
  std::size_t below(std::size_t bound) { return random_() % bound; }

  bool is_playable(SymbolId symbol) const;
  Duration random_pause(const Moment& moment);
  /// A step that cannot be played leaves `moment` as it was.
  bool play(Moment& moment, Step step) const;
  Trace walk();
  std::vector<SymbolId> refused(const State& state) const;
  Fault find_fault(const Trace& trace);
  /// At the start and after each step. Empty if the protocol has no timers.
  std::vector<Duration> times_of(const Trace& trace) const;

  Checker& checker_;
  Player player_;
  const Examples& examples_;
  RandomOptions options_;
  EndFinder ends_;
  std::mt19937_64 random_;
};

}  // namespace gtc::monitor
