// gtc check: run every check, and say what the automaton is like.
#include "backends/reports/reports.h"
#include "monitor/service/defect.h"
#include "tools/gtc/job.h"

namespace gtc::tool {
namespace {

void write_witness(Job& job, const driver::CheckResult& result, const std::string& path) {
  const std::optional<monitor::WitnessLog> log = monitor::log_of_defect(result, job.budget());
  if (log) job.write(path, log->text);
  if (!log || log->is_whole) return;
  job.fail(Code::unchecked,
           "the witness stops short: no times were found at which the timers let the run happen",
           "the checks let an armed timeout fire at any moment; see whether the clock rules this "
           "run out");
}

Outcome check_one(const SharedOptions& shared, const std::string& witness) {
  Job job(shared);
  const auto show = [&](const driver::CheckResult& result) {
    if (!witness.empty()) write_witness(job, result, witness);
    if (!shared.chart.empty()) job.write_chart(monitor::chart_of_defect(result, job.diagnostics()));
    if (job.is_accepted() && !shared.is_json())
      job.print(reports::check_text(job.file_name(), job.loaded(), result));
  };
  job.check_chart_name();
  if (shared.is_lazy) {
    job.run_checked_lazily(
        [&](const driver::LazyType&, const driver::CheckResult& result) { show(result); });
  } else {
    job.run_checked(/*needs_dfa=*/false, show);
  }
  return job.report(witness);
}

/// The protocols that `--protocol` could choose among, if it is not given.
std::vector<std::string> protocols_to_check(const SharedOptions& shared) {
  if (!shared.inputs.protocol.empty() || notation_of(shared.spec) == Notation::gt) return {};
  Sources sources;
  Diagnostics ignored;
  const std::optional<FileId> file = read_source(shared.spec, sources, ignored);
  return file ? protocols_in(sources, *file) : std::vector<std::string>();
}

}  // namespace

Outcome run_check(SharedOptions shared, const CheckOptions& options) {
  const bool shows_run = !options.witness.empty() || !shared.chart.empty();
  shared.spec = options.specs.front();
  if (shows_run && options.specs.size() > 1) {
    Job job(shared);
    job.fail(Code::usage,
             options.witness.empty() ? "`--chart` takes one spec" : "`--witness` takes one spec",
             "check them one at a time");
    return job.report();
  }
  Outcome outcome = Outcome::accepted;
  for (const std::string& spec : options.specs) {
    SharedOptions one = shared;
    one.spec = spec;
    std::vector<std::string> names;
    if (!shows_run) names = protocols_to_check(one);
    if (names.empty() || names.size() > max_entry_points) names = {shared.inputs.protocol};
    for (const std::string& name : names) {
      one.inputs.protocol = name;
      outcome = worse(outcome, check_one(one, options.witness));
    }
  }
  return outcome;
}

}  // namespace gtc::tool
