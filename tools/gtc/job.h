// What every command does with a spec: read it, compile it, write an output, and report.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include <deque>
#include "backends/file_format.h"
#include "compiler/driver/global_type.h"
#include "compiler/driver/project.h"
#include "compiler/pictures/chart.h"
#include "compiler/support/json_line.h"
#include "monitor/engine/program.h"
#include "tools/gtc/commands.h"
#include "tools/gtc/console.h"

namespace gtc::tool {

/// The errors of the spec and those of the call are collected together, and `report` prints them.
/// So a command checks its options with `fail`, calls one of the `run` functions, and then reports.
class Job {
 public:
  explicit Job(const SharedOptions& options);

  /// Loads the spec, and hands it to `use` if it is well formed. A Failure that `use` throws is
  /// reported. Like the three below, it does nothing if the call has failed already.
  void run(llvm::function_ref<void(const driver::Spec&)> use);
  /// Also checks the spec, and calls `use` whether or not it passes. With `needs_dfa` or `--role`,
  /// the result has the Dfa that a back end would be given.
  void run_checked(bool needs_dfa, llvm::function_ref<void(const driver::CheckResult&)> use);
  /// Calls `use` only if the spec is accepted.
  void run_to_dfa(llvm::function_ref<void(const Dfa&)> use);
  /// Checks the spec as `--engine lazy` does, and calls `use` unless its recursion is rejected.
  void run_checked_lazily(
      llvm::function_ref<void(const driver::LazyType&, const driver::CheckResult&)> use);

  /// Whether the spec is BSPL or Splee.
  bool is_bspl() const { return notation_of(options_.spec) == Notation::bspl; }
  /// Fails if the spec is BSPL or Splee. `what` names the command or option that cannot take it.
  void refuse_bspl(std::string_view what);

  /// Lets `--set-size` be given for any spec, since the command tries that many values of a field.
  void expect_trials() { takes_set_size_ = true; }
  /// Lets each `-D` be for any of this many specs, the job's own among them.
  void expect_specs(std::size_t count);
  /// Another spec with its Dfa, which lasts as long as the job. Null if any spec is not accepted.
  /// `protocol` chooses if it has several. May throw Failure.
  const driver::CheckResult* load(const std::string& path, const std::string& protocol);

  /// Runs and reports a command that steps a spec instead of checking it. `use` gets the spec's
  /// program, which is null for BSPL, and gives the outcome or throws Failure. A rejected spec is a
  /// bad call here, and diagnostics are always text.
  Outcome run_to_program(const monitor::ProgramOptions& wanted,
                         llvm::function_ref<Outcome(const monitor::MonitorProgram*)> use);

  /// Runs and reports `gtc project` or `gtc export --to promela`. It loads the agents of `--with`,
  /// and calls `use` if they and the spec are accepted. Then it calls `report(output, more)`, while
  /// the deployment still exists. A rejected agent makes the call a bad one.
  Outcome run_deployed(const DeploymentOptions& options, const Question& question,
                       std::size_t most_transitions,
                       llvm::function_ref<void(const Deployment&, WorkBudget&)> use,
                       std::string_view output, JsonMembers more = nullptr);

  bool is_accepted() const { return diagnostics_.outcome() == Outcome::accepted; }

  /// These two need the spec to have been loaded.
  const driver::Spec& loaded() const { return *loaded_; }
  const std::string& title() const { return loaded_->name(); }
  /// What messages call the spec's file.
  std::string file_name() const { return display_name(options_.spec); }
  const Budget& budget() const { return budget_; }
  Sources& sources() { return sources_; }
  Diagnostics& diagnostics() { return diagnostics_; }

  /// Reports a fault of the call rather than of the spec.
  void fail(Code code, std::string message, std::string help = "");

  /// Fails if the extension of `-o` stands for a format other than `format`.
  void check_output_name(FileFormat format);
  /// Fails if `--chart` is given, and its extension stands for no format.
  void check_chart_name();
  /// Throws Failure if the name of this output is empty, or is that of a spec. If it
  /// `may_be_gt`, that is only so for a .gt file that the job has read.
  void check_not_a_spec(const std::string& path, bool may_be_gt = false) const;

  /// These return false, having reported why, if the bytes could not be written.
  bool write(const std::string& path, std::string_view bytes, bool is_gt = false);
  bool print(std::string_view bytes) { return write(standard_stream, bytes); }
  /// Writes the file of `--chart`. Without a chart, it only returns false.
  bool write_chart(std::optional<Chart> chart);

  /// The text of each diagnostic so far, printed or not. It names specs without their folders.
  std::vector<std::string> diagnostic_texts() const;
  /// Prints the diagnostics as text, whatever `--format` says.
  void print_diagnostics();
  /// Prints the diagnostics, or else the JSON report with the keys that `more` adds. The JSON goes
  /// to standard output, or to standard error if the command's `output` is `-`.
  Outcome report(std::string_view output = "", JsonMembers more = nullptr);

 private:
  const SharedOptions& options_;
  Sources sources_;
  Diagnostics diagnostics_;
  /// The texts of those that have been printed and cleared.
  std::vector<std::string> earlier_diagnostics_;
  Progress progress_;
  Budget budget_;
  Inputs inputs_;
  bool takes_set_size_ = false;
  std::shared_ptr<const driver::Spec> loaded_;
  driver::CheckResult result_;
  std::deque<driver::CheckResult> others_;
  /// Every spec and import that was read. No output may replace one.
  std::vector<std::string> input_paths_;
  /// For each `-D`, the number of specs that have no constant of its name.
  std::map<std::string, std::size_t> lacking_;
};

}  // namespace gtc::tool
