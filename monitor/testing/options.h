// The settings of `gtc test`. docs/guides/testing.md explains them.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "compiler/support/duration.h"

namespace gtc::testing {

/// What passes between gtc and the implementation. With `events` and `turns` each line is a record
/// of a log, and with `turns` the implementation ends its answer to each line with `{}`.
enum class Language : std::uint8_t { events, turns, jsonrpc, lsp };

struct Options {
  std::vector<std::string> command;
  /// The role, or the role key, that gtc plays.
  std::string role;
  Language language = Language::events;
  /// The path of the file whose events complete those that gtc invents, or empty.
  std::string examples;
  /// The messages that gtc never sends.
  std::vector<std::string> avoided;
  std::uint64_t seed = 1;
  /// A silence this long suggests that the implementation has no more to say.
  Duration quiet = std::chrono::milliseconds(50);
  /// A silence this long is taken to prove it.
  Duration patience = std::chrono::seconds(5);
  /// The patience until the implementation has first written, if this is longer.
  Duration startup = {};
  /// How long it may take to end once its input is closed. Zero stands for the patience.
  Duration shutdown = {};
  /// For each transition of the implementation's. See Note [Steering].
  std::size_t tries = 10;
  std::size_t random_runs = 0;
  std::size_t max_events = 10'000;
  bool sends_faults = false;
  /// The messages or labels with which the implementation may answer an illegal event.
  std::vector<std::string> refusals;
  /// The implementation may exit with this status as well as with 0.
  std::size_t allowed_status = 0;
  bool ignores_unknown = false;
};

}  // namespace gtc::testing
