// What gtc did in one run, what passed, and how the run ended.
#pragma once

#include <string>
#include <vector>

#include "monitor/testing/wire.h"

namespace gtc::testing {

/// One thing that gtc does. A run can be repeated from its moves.
struct Move {
  enum class Kind : std::uint8_t {
    /// Sends the event, if it is legal.
    send,
    /// Sends the event if it is illegal, and then ends the run.
    send_fault,
    /// Gives the implementation one more chance to speak.
    listen,
    /// Lets the `pause` pass, unless the implementation speaks first.
    wait
  };

  /// How long gtc listens before it sends: not at all, for the quiet time, or for its patience.
  enum class Pace : std::uint8_t { hasty, usual, patient };

  Kind kind;
  WireEvent event = {};
  Duration pause = {};
  Pace pace = Pace::usual;
};
using Script = std::vector<Move>;

/// An event that has passed.
struct Entry {
  enum class Kind : std::uint8_t { ours, our_fault, theirs };

  Kind kind;
  WireEvent event;
  Duration time;
  /// For an event of ours: whether all that the implementation had written before it read this one
  /// is earlier in the transcript. See Note [Crossing].
  bool is_after_all = false;
  /// Whether it is illegal and yet no failure: a fault of ours, or an answer to that.
  bool is_excused = false;
};

/// Why a run has ended.
struct Ending {
  enum class Kind : std::uint8_t {
    /// The run is still going, or has ended lawfully.
    passed,
    /// gtc could not go on, as when it has missed a deadline of its own.
    abandoned,
    /// The implementation may have been at fault.
    undecided,
    violation,
    deadline,
    malformed,
    hang,
    exit
  };

  bool is_failure() const { return kind > Kind::undecided; }
  /// Whether two runs fail in the same way, though perhaps with other values.
  bool is_like(const Ending& other) const { return kind == other.kind && cause == other.cause; }

  Kind kind = Kind::passed;
  std::string message = {};
  /// What tells this failure from the others of its kind, such as the label of the event.
  std::string cause = {};
};

struct Transcript {
  Script moves = {};
  std::vector<Entry> entries = {};
  Ending ending = {};
  Duration start = {};
  /// The time up to which it has been judged.
  Duration end = {};
};

}  // namespace gtc::testing
