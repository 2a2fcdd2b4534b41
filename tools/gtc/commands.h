// The commands of gtc, and their options.
//
// A new option is one member of a struct here, and one line in main.cpp that gives it a name and a
// help text and binds it to that member. The options of `gtc monitor` are members of
// service::Options instead, so that a library can set them too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler/pictures/diagram.h"
#include "compiler/roles/channel_system.h"
#include "compiler/support/files.h"
#include "monitor/proxy/options.h"
#include "monitor/service/options.h"
#include "monitor/simulate/random_traces.h"
#include "monitor/testing/options.h"
#include "tools/gtc/config.h"

namespace gtc::tool {

enum class ReportFormat : std::uint8_t { text, json };

/// The options that several commands have. A text is empty if it is not given, here and below.
struct SharedOptions {
  /// The path of the spec. For a command that takes several, it is the one in hand.
  std::string spec;
  std::string output = standard_stream;
  Inputs inputs;
  std::vector<std::string> allowed;
  std::size_t max_states = default_max_states;
  std::size_t max_effort = default_max_effort;
  /// 0 stands for the default.
  std::size_t jobs = 0;
  std::optional<ReportFormat> format;
  bool werror = false;
  bool is_lazy = false;
  /// The role whose view is wanted instead of the whole protocol.
  std::string role;
  /// The path of the sequence chart to write.
  std::string chart;
  Config config;

  bool is_json() const { return format == ReportFormat::json; }
};

struct CheckOptions {
  std::vector<std::string> specs;
  /// The path of the log that shows the run behind an error.
  std::string witness;
};

struct CompareOptions {
  std::string other_spec;
  bool asks_refinement = false;
  std::string kept_role;
};

/// The options of `compile` and `skeleton`.
struct HeaderOptions {
  bool is_c = false;
  std::string name_space;
  std::string depfile;
  std::size_t string_capacity = default_string_capacity;
  std::vector<std::string> capacities;
};

struct ContractOptions {
  std::string definition = "main";
};

struct DocOptions {
  /// With no files, the whole built-in library is listed.
  std::vector<std::string> files;
};

struct DrawOptions {
  /// The word after `--to`. The command checks it, so that its error can be part of a JSON report.
  std::string format;
  DiagramOptions diagram;
};

/// The agents and the channels with which the roles run.
struct DeploymentOptions {
  /// Each is ROLE=FILE.
  std::vector<std::string> agents;
  std::optional<bool> keeps_order;
  /// The capacity of each channel, or 0 to let gtc choose.
  std::size_t bound = 0;

  Channels channels() const {
    return {keeps_order.value_or(true), bound != 0 ? bound : default_channel_bound};
  }
};

struct ExportOptions {
  /// The word after `--to`, as in DrawOptions.
  std::string format = "json";
  DeploymentOptions deployment;
};

struct LearnOptions {
  /// Only the options that read and order a log are used.
  service::Options service;
  /// The largest share of the conversations that the draft may refuse.
  double noise = 0;
};

struct MonitorOptions {
  service::Options service;
  /// The path of the page of `--report`.
  std::string page;
};

struct ProjectOptions {
  std::optional<Order> order;
  DeploymentOptions deployment;
};

struct ProxyOptions {
  service::Options service;
  proxy::RelayOptions relay;
  std::vector<std::string> command;
  /// The paths of `--findings` and `--record`.
  std::string findings;
  std::string record;
};

struct SimulateOptions {
  bool is_by_hand() const { return count == 0 && !covers; }

  /// The number of random conversations, or 0.
  std::size_t count = 0;
  bool covers = false;
  bool has_seed = false;
  monitor::RandomOptions random;
};

struct TestOptions {
  testing::Options testing;
  /// The paths of `--junit` and `--record`.
  std::string junit;
  std::string record;
};

Outcome run_check(SharedOptions shared, const CheckOptions& options);
Outcome run_compare(SharedOptions shared, const CompareOptions& options);
Outcome run_compile(const SharedOptions& shared, const HeaderOptions& options);
Outcome run_contract(const SharedOptions& shared, const ContractOptions& options);
Outcome run_doc(SharedOptions shared, const DocOptions& options);
Outcome run_draw(const SharedOptions& shared, const DrawOptions& options);
Outcome run_export(const SharedOptions& shared, const ExportOptions& options);
Outcome run_learn(const SharedOptions& shared, LearnOptions options);
Outcome run_monitor(const SharedOptions& shared, MonitorOptions options);
Outcome run_project(const SharedOptions& shared, const ProjectOptions& options);
/// It returns only if the server was not started. Otherwise the process ends as the server does.
Outcome run_proxy(const SharedOptions& shared, ProxyOptions options);
Outcome run_simulate(const SharedOptions& shared, const SimulateOptions& options);
Outcome run_skeleton(const SharedOptions& shared, const HeaderOptions& options);
Outcome run_test(const SharedOptions& shared, const TestOptions& options);

}  // namespace gtc::tool
