// The commands, and the options that the command line gives them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "compiler/pictures/diagram.h"
#include "compiler/roles/channel_system.h"
#include "compiler/support/diagnostic.h"
#include "monitor/report/report.h"
#include "monitor/simulate/random_traces.h"

namespace gtc::tool {

/// As a path: standard input or output.
inline constexpr const char* standard_stream = "-";

struct SharedOptions {
  Inputs inputs;
  std::vector<std::string> allowed;
  std::size_t max_states = default_max_states;
  std::size_t max_effort = default_max_effort;
  /// Empty if the command is to choose.
  std::string format;
  bool werror = false;
  std::string engine = "table";
  /// Whose view is wanted, or empty for the whole protocol.
  std::string role;

  bool is_json() const { return format == "json"; }
  Goal goal() const { return engine == "lazy" ? Goal::checked_lazy_tables : Goal::automaton; }
};

/// Of a command that turns one spec into one file.
struct Paths {
  std::string spec;
  std::string output = standard_stream;
};

struct CompileOptions {
  std::string name_space;
  std::string depfile;
  std::size_t string_capacity = default_string_capacity;
};

/// The files in which to show the run behind an error, if they are not empty.
struct WitnessOptions {
  std::string log;
  std::string chart;

  bool is_wanted() const { return !log.empty() || !chart.empty(); }
};

/// How the roles are deployed.
struct RoleOptions {
  /// ROLE=FILE
  std::vector<std::string> agents;
  /// Each is empty, or 0, if the call does not say.
  std::string order;
  std::string channel_kind;
  std::size_t bound = 0;

  Channels channels() const {
    return {channel_kind != "unordered", bound != 0 ? bound : default_channel_bound};
  }
};

struct StreamOptions {
  /// Empty unless the events come from a broker.
  std::string url;
  std::string stream;
  std::string subject;
  std::string name;
  std::string findings;
  std::string partition;
  std::string lease = "10s";
  std::string gate;
  /// Files.
  std::string credentials;
  std::string authorities;
  std::string certificate;
  std::string key;
  bool drains = false;
};

struct MonitorOptions {
  std::vector<std::string> logs;
  std::string log_format;
  std::vector<std::string> maps;
  std::vector<std::string> regexes;
  std::string start;
  std::string idle;
  std::string clock;
  std::string order;
  std::string lateness;
  std::string delivery;
  /// Files to write, if they are not empty.
  std::string page;
  std::string chart;
  std::string metrics;
  std::string checkpoint;
  std::string checkpoint_period = "1s";
  std::string resumption;
  bool is_fresh = false;
  StreamOptions nats;
  std::optional<std::string> charted_conversation;
  bool shows_coverage = false;
  std::size_t jobs = 1;
  monitor::JudgeOptions judging;
  monitor::ReportOptions report;

  bool needs_report_data() const { return !page.empty() || !chart.empty(); }
  bool needs_every_record() const {
    return report.shows_accepted() || needs_report_data() || !nats.gate.empty();
  }
  bool has_wall_clock() const { return clock == "wall"; }
  bool sorts() const { return order == "time"; }
  bool has_checkpoints() const { return !checkpoint.empty() || !nats.url.empty(); }
};

struct SimulateOptions {
  /// Of random conversations. With none, the walk is by hand.
  std::size_t count = 0;
  monitor::RandomOptions random;
  std::string chart;
};

Outcome run_check(const SharedOptions& shared, const std::vector<std::string>& specs,
                  const WitnessOptions& witness);
Outcome run_compare(const SharedOptions& shared, const std::string& first,
                    const std::string& second, bool asks_refinement);
Outcome run_compile(const SharedOptions& shared, const Paths& paths, const CompileOptions& options);
Outcome run_contract(const SharedOptions& shared, const std::string& spec,
                     const std::string& definition);
/// With no files, of the built-in library.
Outcome run_doc(const SharedOptions& shared, const std::vector<std::string>& files);
Outcome run_draw(const SharedOptions& shared, const Paths& paths, const DiagramOptions& options,
                 const std::string& format);
Outcome run_export(const SharedOptions& shared, const Paths& paths, const std::string& format,
                   const RoleOptions& roles);
Outcome run_monitor(const SharedOptions& shared, const std::string& spec,
                    const MonitorOptions& options);
Outcome run_project(const SharedOptions& shared, const std::string& spec,
                    const RoleOptions& options);
Outcome run_skeleton(const SharedOptions& shared, const Paths& paths,
                     const CompileOptions& options);
Outcome run_simulate(const SharedOptions& shared, const std::string& spec,
                     const SimulateOptions& options);

}  // namespace gtc::tool
