// The ways in which a record's time can be at odds with its place in the log, and their wording.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "monitor/loop/finding.h"

namespace gtc::monitor {

/// A record whose time does not fit its place in the log. For strays, see Note [The log's clock].
struct Disorder {
  enum class Kind : std::uint8_t {
    /// The record is earlier than the event at `other`, in its own conversation.
    backwards,
    /// The record is in time, but the log's clock has already fired a timer of its conversation or
    /// found the conversation idle.
    overtaken,
    /// The record starts a conversation, and is earlier than the event at `other` in an earlier
    /// file. The conversation of that event has been freed, and may have had the same key.
    overlaps,
    /// The record arrived after later records had been released from sorting.
    late,
    /// The record is a stray, and whether a timer has fired depends on it.
    unconfirmed,
    /// The record is the last of an earlier run, and it is not known how long ago that was.
    downtime,
    /// The record is a stray.
    stray,
    /// The record is the last of an earlier run, whose wall clock was ahead of this run's.
    clock_set_back
  };

  /// Whether a verdict may depend on it, so that the run cannot pass.
  bool is_fault() const { return kind < Kind::stray; }

  Kind kind;
  Place place;
  /// How far the time is out.
  Duration amount;
  std::string_view conversation = {};
  Place other = {};
};

/// The message, with a remedy as its one note. `noun` is what a conversation is called.
Description describe(const Disorder& disorder, const char* noun);

/// A length of time, as in "2d 22h 55min".
std::string describe_time(Duration time);

}  // namespace gtc::monitor
