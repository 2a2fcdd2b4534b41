// gtc export: write the minimal automaton, or the roles' processes, for other tools.
#include "backends/aut.h"
#include "backends/bspl.h"
#include "backends/json.h"
#include "backends/promela.h"
#include "compiler/driver/project.h"
#include "compiler/support/text.h"
#include "tools/gtc/output_name.h"
#include "tools/gtc/roles.h"

namespace gtc::tool {
namespace {

/// The channels of a Promela model. Unless the call gives their size, it is the one at which the
/// search of `gtc project` ends, so that SPIN misses no fault which that finds.
Channels promela_channels(const Deployment& deployment, const RoleOptions& roles,
                          WorkBudget& work) {
  Channels channels = roles.channels();
  if (roles.bound != 0) return channels;
  std::optional<BoundedSearch> search;
  try {
    search = search_deeper(deployment, Order::strict, channels, Deepening::on, work);
  } catch (const TooLarge&) {
    return channels;  // SPIN may manage what gtc cannot
  }
  if (search->found.error && search->channels.bound > max_channel_bound) {
    throw TooLarge(concat("the roles go wrong only with larger channels than SPIN's, which hold ",
                          max_channel_bound, " messages"),
                   "`gtc project` shows how; or pass `--bound` for a model that misses it");
  }
  channels.bound = std::min(search->channels.bound, max_channel_bound);
  return channels;
}

}  // namespace

Outcome run_export(const SharedOptions& shared, const Paths& paths, const std::string& format,
                   const RoleOptions& roles) {
  Job job(shared, paths.spec);
  if (format == "promela") {
    check_output_name(job, paths.output, format);
    if (!shared.role.empty())
      job.fail(Code::unsupported, "a Promela model has all the roles", "leave out `--role`");
    const bool has_bad_agent =
        run_deployed(job, roles, [&](const Deployment& deployment, WorkBudget& work) {
          job.write(paths.output,
                    to_promela(deployment, promela_channels(deployment, roles, work)));
        });
    return worse(job.report(paths.output), has_bad_agent ? Outcome::bad_call : Outcome::accepted);
  }

  if (format != "json" && format != "aut" && format != "bspl") {
    job.fail(Code::unsupported, concat("cannot export to ", ticked(format)),
             "use `--to json`, `--to aut`, `--to promela` or `--to bspl`");
  } else if (!roles.agents.empty() || !roles.channel_kind.empty() || roles.bound != 0) {
    job.fail(Code::usage, "`--with`, `--channels` and `--bound` are for `--to promela`",
             "leave them out");
  } else {
    check_output_name(job, paths.output, format);
  }
  if (format == "bspl") {
    if (!job.is_information() || !shared.role.empty())
      job.fail(Code::unsupported, "`--to bspl` takes a whole BSPL or Splee protocol",
               "use `--to json` for an automaton");
    job.run([&](const driver::Spec& spec) {
      if (job.is_accepted())
        job.write(paths.output, to_bspl(*spec.as<bspl::InformationProtocol>()));
    });
    return job.report(paths.output);
  }
  job.run_to_dfa(
      [&](const Dfa& dfa) { job.write(paths.output, (format == "json" ? to_json : to_aut)(dfa)); });
  return job.report(paths.output);
}

}  // namespace gtc::tool
