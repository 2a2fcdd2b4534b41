// `gtc test`: plays one role of a spec against a real implementation of the others.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "monitor/testing/steering.h"

namespace gtc::testing {

struct Result {
  Outcome outcome() const;

  struct Transition {
    std::string name;
    Fate fate;
  };

  /// The first run that failed, shortened, and how many events it had at first.
  std::optional<Transcript> failure = {};
  std::size_t unshortened_events = 0;
  std::vector<Transition> transitions = {};

  // These leave out the runs that only shorten or confirm a failure.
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

/// Stops at the first failure. Throws Failure if the options do not suit the spec, or the command
/// cannot be started. Of the host, it uses only `is_cancelled` and `progress`.
Result run_tests(const monitor::MonitorProgram& program, const Budget& budget, Options options,
                 service::Host& host);

}  // namespace gtc::testing
