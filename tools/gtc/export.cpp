// gtc export: write the minimal automaton, or the roles' processes, for other tools.
#include "backends/aut.h"
#include "backends/bspl.h"
#include "backends/json.h"
#include "backends/promela.h"
#include "compiler/support/text.h"
#include "tools/gtc/roles.h"

namespace gtc::tool {

Outcome run_export(const SharedOptions& shared, const Paths& paths, const std::string& format,
                   const RoleOptions& roles) {
  Job job(shared, paths.spec);
  if (format == "promela") {
    if (!shared.role.empty())
      job.fail(Code::unsupported, "a Promela model has all the roles", "leave out `--role`");
    const bool has_bad_agent = run_deployed(job, roles, [&](const Deployment& deployment, Effort&) {
      job.write(paths.output, to_promela(deployment, roles.channels()));
    });
    return worse(job.report(paths.output), has_bad_agent ? Outcome::bad_call : Outcome::accepted);
  }

  if (format != "json" && format != "aut" && format != "bspl") {
    job.fail(Code::unsupported, concat("cannot export to ", ticked(format)),
             "use `--to json`, `--to aut`, `--to promela` or `--to bspl`");
  } else if (!roles.agents.empty() || !roles.channel_kind.empty() || roles.bound != 0) {
    job.fail(Code::usage, "`--with`, `--channels` and `--bound` are for `--to promela`",
             "leave them out");
  }
  if (format == "bspl") {
    if (!job.is_information() || !shared.role.empty())
      job.fail(Code::unsupported, "`--to bspl` takes a whole BSPL or Splee protocol",
               "use `--to json` for an automaton");
    job.run(Goal::protocol, [&](const Compiled& compiled) {
      if (job.is_accepted()) job.write(paths.output, to_bspl(*compiled.information));
    });
    return job.report(paths.output);
  }
  job.run(Goal::automaton, [&](const Compiled& compiled) {
    if (job.is_accepted())
      job.write(paths.output,
                (format == "json" ? to_json : to_aut)(compiled, compiled.automaton.value()));
  });
  return job.report(paths.output);
}

}  // namespace gtc::tool
