// The two forms of what `gtc monitor` prints.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <memory>

#include "compiler/support/source.h"
#include "monitor/judge/judge.h"

namespace gtc::monitor {

struct ReportOptions {
  /// Show the states after each accepted event.
  bool traces = false;
  /// Exactly one line answers each record. A missed deadline has a line too, which answers none.
  bool gives_verdicts = false;
  bool requires_end = false;

  bool shows_timeouts() const { return traces || !gives_verdicts; }
};

class Report : public Reporter {
 public:
  virtual void coverage() = 0;
  virtual void summary(bool was_interrupted) = 0;
};

/// Shows each conversation's first violation, and the first few findings of other kinds.
std::unique_ptr<Report> text_report(const Judge& judge, const Sources& sources,
                                    ReportOptions options, llvm::raw_ostream& out);

/// Prints every finding as a line.
std::unique_ptr<Report> json_report(const Judge& judge, const Sources& sources,
                                    ReportOptions options, llvm::raw_ostream& out);

}  // namespace gtc::monitor
