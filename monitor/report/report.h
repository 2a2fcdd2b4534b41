// The two forms of what `gtc monitor` prints.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <memory>

#include "compiler/support/source.h"
#include "monitor/conversations/judge.h"
#include "monitor/report/output.h"
#include "monitor/report/report_data.h"

namespace gtc::monitor {

class Report : public Reporter {
 public:
  virtual void coverage() = 0;
  virtual void summary(bool was_interrupted) = 0;
};

std::unique_ptr<Report> text_report(const Judge& judge, const Sources& sources,
                                    const ReportOptions& options, llvm::raw_ostream& out);

std::unique_ptr<Report> json_report(const Judge& judge, const Sources& sources,
                                    const ReportOptions& options, llvm::raw_ostream& out);

/// Puts each finding into `dossier`. The judge must report every record.
std::unique_ptr<Reporter> recording_report(const Judge& judge, const Sources& sources,
                                           Mapping& mapping, ReportData& report_data);

}  // namespace gtc::monitor
