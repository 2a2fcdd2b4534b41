// gtc export: write the minimal automaton for other tools.
#include "backends/json.h"
#include "compiler/support/text.h"
#include "tools/gtc/job.h"

namespace gtc::tool {

Outcome run_export(const SharedOptions& shared, const Paths& paths, const std::string& format) {
  Job job(shared, paths.spec);
  if (format != "json") {
    job.fail(Code::unsupported, concat("cannot export to ", ticked(format)), "use `--to json`");
  }
  job.run(Goal::automaton, [&](const Compiled& compiled) {
    if (job.is_accepted()) job.write(paths.output, to_json(compiled, compiled.automaton.value()));
  });
  return job.report(paths.output);
}

}  // namespace gtc::tool
