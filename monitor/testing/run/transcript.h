// What gtc did in one run, what passed, and how the run ended.
#pragma once

#include <string>
#include <vector>

#include "monitor/testing/run/wire.h"

namespace gtc::testing {

/// One thing that gtc does. A run can be repeated from its moves.
struct Move {
  enum class Kind : std::uint8_t {
    /// Sends the event, if it is legal.
    send,
    /// Sends the event, if it is illegal. No legal one is sent after it.
    send_fault,
    /// Gives the implementation one more chance to speak.
    listen,
    /// Lets the `pause` pass, unless the implementation speaks first.
    wait
  };

  /// How long a silence gtc waits for before it sends: none, the quiet time, or its patience.
  enum class Pace : std::uint8_t { at_once, usual, patient };

  Kind kind;
  WireEvent event = {};
  Duration pause = {};
  Pace pace = Pace::usual;
  /// When it was begun. Only the moves of a transcript have this.
  Duration time = {};
};
using Script = std::vector<Move>;

/// An event that has passed.
struct Entry {
  enum class Kind : std::uint8_t { ours, our_fault, theirs };

  Kind kind;
  WireEvent event;
  Duration time;
  /// For an event of ours: whether all that the implementation had written before it read this one
  /// is known to be earlier in the transcript. See Note [Crossing].
  bool cannot_have_crossed = false;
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

  enum class Cause : std::uint8_t {
    /// The kind says all that matters.
    other,
    // A run is undecided for one of these if a deadline was missed, and the implementation may have
    // been waiting for gtc, or still starting. See Note [Blame].
    slow_gtc,
    slow_start,
    // The causes of a hang.
    unread_input,
    unended_turn,
    silence,
    // The causes of an exit.
    signal,
    status,
    early_exit
  };

  bool is_failure() const { return kind > Kind::undecided; }
  /// Whether two runs fail in the same way, though perhaps with other values.
  bool is_like(const Ending& other) const {
    return kind == other.kind && cause == other.cause && subject == other.subject &&
           is_after_closing == other.is_after_closing;
  }

  Kind kind = Kind::passed;
  /// Unless the run has failed or is undecided, this is a note for the report, or empty.
  std::string message = {};
  Cause cause = Cause::other;
  /// Which event was refused and why, or which deadline was missed. It is only ever compared.
  std::string subject = {};
  /// For `slow_gtc`, when the deadline was armed.
  Duration armed_at = {};
  /// Whether it is a failure that came after gtc had closed the implementation's input.
  bool is_after_closing = false;
};

struct Transcript {
  Script moves = {};
  std::vector<Entry> entries = {};
  Ending ending = {};
  Duration start = {};
  /// The time up to which it has been judged.
  Duration end = {};
  bool has_fault = false;
  /// Whether the implementation ended, or closed a pipe, before gtc closed its input.
  bool has_exited = false;
  /// Whether it was still running when gtc stopped waiting for it to end.
  bool has_outlived_input = false;
  /// The first thing that it did after its input was closed, and that would have been a failure
  /// before, such as "exited with status 1". See Note [Closing].
  std::string last_act = {};
};

}  // namespace gtc::testing
