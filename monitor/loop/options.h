// The options that decide how a log is checked, for every notation.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler/support/duration.h"
#include "compiler/support/limits.h"

namespace gtc::monitor {

/// What decides the order of a conversation's events.
enum class Order : std::uint8_t {
  /// The order of the log counts. If times are read and contradict it, that is a finding.
  checked,
  /// The order of the log counts, whatever the times say.
  given,
  /// The events are sorted by their times.
  time
};

struct TimeOptions {
  /// The pattern of `--time-format`, or empty to recognize the format.
  std::string format = {};
  Order order = Order::checked;
  /// With Order::time, how far a record may be behind the log's clock when it arrives. Without this
  /// limit, no record is checked until all have been read.
  std::optional<Duration> lateness = {};
  /// With Order::time, the name of the value that orders events of equal time, or empty.
  std::string tiebreak = {};
  /// Whether the caller supplies the time, by RecordLoop::advance. Records' times are then ignored.
  bool has_own_clock = false;
  /// Whether records arrive as they happen, from a pipe or a stream, so that no finding may wait
  /// for the end of the log.
  bool is_live = false;
};

/// Most of these are options of `gtc monitor`. A notation ignores those that it does not support,
/// so the caller has to refuse them.
struct LoopOptions {
  /// Whether conversations may be freed before the log ends.
  bool frees_conversations() const { return idle || reuses_keys; }
  /// Whether conversations are woken for being quiet, so that any spec needs times.
  bool watches_silence() const { return idle || silence; }

  /// Whether an accepted event may do no more than move its conversation on. There are then no
  /// slices and no finding for each record, no conversation is freed, and timers fire only when
  /// their conversation has an event or the log ends.
  bool may_have_plain_events(bool has_timers) const {
    const bool wakes =
        has_timers && (time.is_live || time.has_own_clock || time.order == Order::time);
    return each.empty() && !frees_conversations() && !silence && !reports_every_record && !wakes;
  }

  /// The values of `--agent`, each as ROLE=NAME.
  std::vector<std::string> agents = {};
  bool binds_roles = false;
  bool ignores_unknown = false;
  bool reuses_keys = false;
  /// Whether a conversation may have begun before the log did, in any state.
  bool starts_anywhere = false;
  /// The name that `--each` gives, or empty.
  std::string each = {};
  /// The name of the id by which `--dedupe` knows a repeated delivery, or empty.
  std::string dedupe = {};
  /// The names of `--convert`.
  std::vector<std::string> converted = {};
  std::optional<Duration> idle = {};
  std::optional<Duration> silence = {};
  TimeOptions time = {};
  /// Whether a conversation that cannot end fails the run.
  bool requires_end = false;
  /// The role whose view the log is, or empty. A global type has been projected on it already.
  std::string role = {};
  /// For BSPL: whether every message counts as delivered as soon as it is sent.
  bool is_instant = false;
  /// Whether RecordLoop::save may be called.
  bool has_checkpoints = false;
  /// The size of the cache of a global type's steps.
  std::size_t cache_bytes = 32 * mebibyte;
  /// The threads that may share the reading and the judging of a file.
  std::size_t jobs = 1;

  /// Whether accepted events, skipped records and timeouts become findings too.
  bool reports_every_record = false;
  /// Whether the findings for accepted events and timeouts show the states that they lead to.
  bool traces = false;
  /// Whether the sender of each record waits for one verdict on it.
  bool answers_records = false;
  /// Whether a printer will chart the events, and so needs to be told of the accepted ones too.
  bool draws_events = false;
};

}  // namespace gtc::monitor
