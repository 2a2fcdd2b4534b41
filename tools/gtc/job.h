// What every command does with a spec: read it, compile it, write an output, and report.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "compiler/driver/global_type.h"
#include "compiler/frontend/gt/parser/outline.h"
#include "monitor/engine/lazy_dfa.h"
#include "tools/gtc/commands.h"
#include "tools/gtc/json_report.h"
#include "tools/gtc/progress.h"

namespace gtc::tool {

class Job {
 public:
  Job(const SharedOptions& options, std::string spec);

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
  bool is_information() const { return notation_of(spec_) == Notation::bspl; }
  /// Fails if it is. `what` is a command or an option.
  void refuse_information(std::string_view what);

  /// Lets each `-D` be for any of this many specs, the job's own among them.
  void expect_specs(std::size_t count);
  /// The Dfa of another spec, which lasts as long as the job. Null if any spec is not accepted.
  /// `protocol` chooses if it has several. May throw Failure.
  const Dfa* load(const std::string& path, const std::string& protocol);

  /// What `--protocol` can choose among, if the file has several.
  std::vector<std::string> protocols();

  /// Of the file, or of the one with its name in the built-in library.
  std::optional<gt_frontend::Outline> outline(bool prefers_built_in);

  /// The whole of a command that steps a spec instead of judging it. A rejected spec is then a bad
  /// call, diagnostics are always text, and `use` may throw Failure.
  Outcome run_lazily(bool wants_automaton, const std::function<Outcome(monitor::LazyDfa&)>& use);

  /// The same for an information protocol.
  Outcome run_unverified(const std::function<Outcome(const bspl::InformationProtocol&)>& use);

  bool is_accepted() const { return diagnostics_.outcome() == Outcome::accepted; }

  /// These two need the spec to have been loaded.
  const driver::Spec& loaded() const { return *loaded_; }
  const std::string& title() const { return loaded_->name(); }
  const Budget& budget() const { return budget_; }
  const Sources& sources() const { return sources_; }
  Diagnostics& diagnostics() { return diagnostics_; }

  void diagnose(Diagnostic diagnostic) { diagnostics_.report(std::move(diagnostic)); }

  /// Reports a fault of the call rather than of the spec.
  void fail(Code code, std::string message, std::string help = "");

  /// Throws Failure if the name is empty, or that of a spec.
  void check_output(const std::string& path) const;
  /// Returns false, having reported why, if the file could not be written.
  bool write(const std::string& path, std::string_view bytes);

  /// Prints the diagnostics, or the JSON report. That goes to standard output unless the command's
  /// `output` does.
  Outcome report(std::string_view output = "", MoreKeys more = nullptr);

 private:
  std::optional<FileId> read_spec(const std::string& path);
  /// Prints the diagnostics so far, and then returns what `use` does, if the spec is accepted.
  std::optional<Outcome> answer_with(llvm::function_ref<Outcome()> use);
  /// Prints the remaining diagnostics. With no `answer`, they decide the outcome.
  Outcome conclude(std::optional<Outcome> answer);

  const SharedOptions& options_;
  std::string spec_;
  Sources sources_;
  Diagnostics diagnostics_;
  Progress progress_;
  Budget budget_;
  Inputs inputs_;
  std::shared_ptr<const driver::Spec> loaded_;
  driver::CheckResult result_;
  std::vector<std::shared_ptr<const Dfa>> others_;
  std::vector<std::string> other_paths_;
  /// For each setting, the specs that have no name for it.
  std::map<std::string, std::size_t> lacking_;
};

}  // namespace gtc::tool
