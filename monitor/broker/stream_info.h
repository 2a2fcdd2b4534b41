// A stream's settings and state. They are read from the server's JSON, because nats.c 3.4 drops
// every setting that came after server 2.9.
#pragma once

#include <llvm/Support/JSON.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler/support/duration.h"
#include "monitor/broker/transform.h"

namespace gtc::broker {

using Sequence = std::uint64_t;

/// Another stream whose messages a stream copies: one of its `sources`, or its `mirror`.
struct Origin {
  std::string name;
  /// Whether it is in another account or domain, where its name means another stream.
  bool is_external = false;
  /// A message is copied if one of these applies to it. There is at least one.
  std::vector<Transform> transforms;

  bool operator==(const Origin&) const = default;
};

/// The ways in which messages come into a stream.
struct StreamInputs {
  /// The subjects that clients publish to. A mirror has none.
  std::vector<std::string> subjects;
  std::vector<Origin> origins;
  /// The stream's `subject_transform`, which comes last. It leaves other subjects as they are.
  std::optional<Transform> transform;

  bool operator==(const StreamInputs&) const = default;
};

struct StreamInfo {
  /// `json` is the answer to `$JS.API.STREAM.INFO`.
  static StreamInfo from_json(const llvm::json::Object& json);

  StreamInputs inputs;
  /// The numbers of the first and last messages. In an empty stream, the first is past the last, or
  /// both are 0.
  Sequence first = 0;
  Sequence last = 0;
  /// The setting `first_seq`: no message ever had a lower number.
  Sequence lowest = 0;
  /// How many numbers between the first and the last have no message.
  std::uint64_t missing_count = 0;
  bool is_mirror = false;
  /// A mirror keeps its origin's numbers, so one that copies only some subjects leaves some out.
  bool skips_numbers = false;
  /// Every message with a time that is further back than this has arrived. It is 0 except in a
  /// mirror, whose messages keep their origin's times, and unknown while a mirror is behind.
  std::optional<Duration> delay;

  int replicas = 1;
  bool is_on_disk = false;
  /// With `persist_mode: async`, a killed server loses messages that it has acknowledged.
  bool acknowledges_early = false;
  /// Whether the stream keeps a message until a limit is reached, whoever has read it.
  bool has_limits_retention = false;
  /// Whether the stream removes its oldest messages when they pass a total count or size, an age,
  /// or a count for one subject.
  bool limits_size = false;
  bool limits_age = false;
  bool limits_each_subject = false;
  /// Whether a header can give a message a time to live, make it remove earlier messages, or have
  /// the server publish it later.
  bool allows_expiry = false;
  bool allows_rollups = false;
  bool allows_schedules = false;
  /// The stream's own limit on the bytes of a message, if it has one.
  std::optional<std::size_t> largest_message;
};

}  // namespace gtc::broker
