// What all the runs of a test share.
#pragma once

#include "monitor/cover/tracker.h"
#include "monitor/service/host.h"
#include "monitor/testing/run/obligations.h"

namespace gtc::testing {

/// What earlier runs have shown about how the implementation starts and ends.
struct Learned {
  /// A deadline has run out while it may still have been starting. So each run now waits for its
  /// first output, or for the whole of `--startup`.
  bool starts_slowly = false;
  /// It has gone on running after gtc closed its input. So no run waits for it to end any more.
  bool ignores_end_of_input = false;
};

struct Context {
  /// The quiet time in here grows when it proves too short.
  Options& options;
  Learned& learned;
  const monitor::Tracker& tracker;
  Wire& wire;
  Obligations& obligations;
  service::Host& host;
};

}  // namespace gtc::testing
