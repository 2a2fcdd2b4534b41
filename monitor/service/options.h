// The settings of the monitoring service. Each is an option of `gtc monitor`, which docs/ explains.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/read.h"
#include "compiler/support/diagnostic.h"
#include "monitor/log/bookmarks.h"
#include "monitor/log/read.h"
#include "monitor/report/printers.h"

namespace gtc::service {

/// How to reach a NATS server. A text is empty if it is not needed.
struct ServerAccess {
  /// One URL, or several with commas between them.
  std::string urls;
  std::string user;
  std::string password;
  std::string token;
  /// The paths of a user's JWT and seed, of the certificate authorities to trust, and of a client
  /// certificate and its key.
  std::string credentials;
  std::string authorities;
  std::string certificate;
  std::string key;
};

/// One of `count` parts into which a stream's subjects are divided. `number` counts from 0.
struct StreamPartition {
  std::uint32_t number;
  std::uint32_t count;
};

/// The JetStream stream to read, and what to publish. A text is empty if it is not given.
struct StreamOptions {
  ServerAccess server;
  std::string stream;
  /// A pattern for the subjects to read.
  std::string subject;
  std::optional<StreamPartition> partition;
  /// The name of this monitor, under which its checkpoint is stored. The default is the protocol's.
  std::string name;
  /// The subject to which each finding is published.
  std::string findings;
  /// The subject on which requests are answered. See Note [The gate].
  std::string gate;
  /// How long an owner may be silent before a standby takes over.
  Duration lease = std::chrono::seconds(10);
  /// Whether to stop after the messages that the stream has at the start.
  bool drains = false;
};

/// When a logged BSPL message counts as received.
enum class BsplDelivery : std::uint8_t { any, instant };

/// A new option that changes verdicts must also be added to `Session::signature`, so that a
/// checkpoint is not resumed with another value of it.
struct Options {
  /// The paths of the logs, where `-` is standard input. Empty if a stream is read.
  std::vector<std::string> logs;
  StreamOptions nats;
  /// Whether the records are the messages that a proxy passes on.
  bool is_relayed = false;
  monitor::LogFormat log_format = monitor::LogFormat::unknown;
  /// iconv's name for the encoding of the logs, or empty for UTF-8.
  std::string encoding;
  /// The JSON pointer to the records inside each object of the logs, or empty.
  std::string records;
  /// The rules that take values from a record, as monitor::Mapping reads them.
  std::vector<std::string> maps;
  std::vector<std::string> regexes;

  std::optional<BsplDelivery> delivery;
  /// The session fills in the members of these two that follow from the other options.
  monitor::LoopOptions loop;
  monitor::ReportOptions report;

  bool is_json = false;
  bool shows_coverage = false;
  /// The path of the file of metrics, or empty.
  std::string metrics;
  /// Whether to record the data for `Session::write_page_data` and for `Session::chart`.
  bool wants_page = false;
  bool wants_chart = false;
  /// The key of the conversation to chart, instead of the first that has a violation.
  std::optional<std::string> charted_conversation;

  /// The path of the checkpoint file, or empty. A stream's checkpoint is kept in the broker.
  std::string checkpoint;
  Duration checkpoint_period = std::chrono::seconds(1);
  monitor::Resumption resumption = monitor::Resumption::by_kind;
  /// Whether to ignore and replace an existing checkpoint.
  bool is_fresh = false;

  bool reads_stream() const { return !nats.server.urls.empty(); }
  bool has_checkpoints() const { return !checkpoint.empty() || reads_stream(); }
  bool needs_report_data() const { return wants_page || wants_chart; }
  bool has_wall_clock() const { return loop.time.has_own_clock; }
  bool sorts() const { return loop.time.order == monitor::Order::time; }
  /// Whether the records come from a pipe or a stream, which may never end.
  bool is_live() const;
};

/// Reports each option that contradicts another, or does not suit a spec in this notation.
void check_options(const Options& options, Notation notation, Diagnostics& diagnostics);

/// Throws Failure unless this can be `Options::records`.
void check_records_pointer(const std::string& pointer);

/// Throws Failure if a log does not exist, or if the checkpoint or the metrics would overwrite a
/// log or each other.
void check_files(const Options& options);

}  // namespace gtc::service
