// What a whole test has found.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/support/diagnostic.h"
#include "monitor/testing/run/transcript.h"

namespace gtc::testing {

enum class TransitionStatus : std::uint8_t {
  taken,
  /// The implementation could have taken it, and never did.
  not_chosen,
  not_reached
};

struct Result {
  Outcome outcome() const {
    if (failure) return Outcome::rejected;
    if (was_interrupted) return Outcome::interrupted;
    return undecided.empty() ? Outcome::accepted : Outcome::over_limit;
  }

  struct Transition {
    std::string name;
    TransitionStatus status;
  };

  /// The first run that failed, shortened, and how many events it had at first.
  std::optional<Transcript> failure = {};
  std::size_t unshortened_events = 0;
  std::vector<Transition> transitions = {};

  // These leave out the runs that only repeat or shorten another.
  std::size_t runs = 0;
  std::size_t events = 0;
  std::size_t events_to_cover = 0;
  std::size_t faults_sent = 0;

  /// What the test could not decide, and what else has cut runs short, each with its number of
  /// runs.
  std::map<std::string, std::size_t> undecided = {};
  std::map<std::string, std::size_t> notes = {};
  bool was_interrupted = false;
};

}  // namespace gtc::testing
