// What a sequence chart shows, apart from how it is written.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/driver/check.h"

namespace gtc {

struct Chart {
  /// Why the monitor refused an event.
  struct Refusal {
    std::string reason;
    std::string message = {};
    std::vector<std::string> notes = {};
    std::vector<std::string> expected = {};
  };

  /// One arrow or note of the chart. An event may lack a sender or receivers.
  struct Event {
    std::string label;
    std::string from = {};
    std::vector<std::string> to = {};
    bool is_timeout = false;
    /// The event's place in its log, if it came from one.
    std::string place = {};
    std::optional<Refusal> refusal = {};

    /// Prefixes the label with the name of the message that took the event, unless it already
    /// starts with that name.
    void name_after(const std::string& message);
  };

  /// The senders and receivers, in the order in which they first take part.
  std::vector<std::string> roles() const;
  /// Drops the earliest events, down to this many.
  void keep_last(std::size_t count);

  std::string title;
  std::vector<Event> events = {};
  /// The numbers of events that are left out before and after `events`.
  std::size_t earlier = 0;
  std::size_t later = 0;
  /// What is wrong at the end, if anything.
  std::string verdict = {};
};

/// The chart of `run`, which is the counterexample of `result`.
Chart chart_of(const driver::CheckResult& result, const Counterexample& run);

}  // namespace gtc
