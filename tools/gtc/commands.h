// The commands, and the options that the command line gives them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "compiler/pictures/diagram.h"
#include "compiler/roles/channel_system.h"
#include "compiler/support/diagnostic.h"
#include "compiler/support/files.h"
#include "monitor/service/options.h"
#include "monitor/simulate/random_traces.h"

namespace gtc::tool {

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
  bool is_lazy() const { return engine == "lazy"; }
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

struct MonitorOptions {
  service::Options service;
  /// The files of `--report` and `--chart`, or empty.
  std::string page;
  std::string chart;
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
Outcome run_monitor(const SharedOptions& shared, const std::string& spec, MonitorOptions options);
Outcome run_project(const SharedOptions& shared, const std::string& spec,
                    const RoleOptions& options);
Outcome run_skeleton(const SharedOptions& shared, const Paths& paths,
                     const CompileOptions& options);
Outcome run_simulate(const SharedOptions& shared, const std::string& spec,
                     const SimulateOptions& options);

}  // namespace gtc::tool
