// The result of `gtc test` as text, as JSON, as a log and as JUnit XML.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <string>

#include "compiler/driver/spec.h"
#include "monitor/testing/result.h"

namespace gtc::testing {

/// All of these must outlive it.
struct Report {
  /// The failing run as a log for `gtc monitor`, or nothing if there is none.
  std::string log() const;
  /// The finding and the run that leads to it. There must be a failure.
  std::string failure_text() const;
  /// A line for each thing that was not decided, or that has cut runs short.
  std::vector<std::string> remarks() const;

  std::string text() const;
  std::string json() const;
  /// A suite with one case for the verdict, and one for each transition, which is skipped unless it
  /// was taken. It follows junit-10.xsd of Jenkins's xUnit plugin.
  std::string junit(Duration time_taken) const;

  const driver::Spec& spec;
  const monitor::MonitorProgram& program;
  const Sources& sources;
  const Options& options;
  const Result& result;
  /// What findings call the log of the failing run.
  std::string log_name;
};

const char* name(Ending::Kind kind);
/// Why a transition was not taken.
const char* reason_for(TransitionStatus status);

}  // namespace gtc::testing
