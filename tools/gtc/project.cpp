// gtc project: can the roles follow the protocol, each on its own?
#include "backends/reports/reports.h"
#include "tools/gtc/job.h"

namespace gtc::tool {

Outcome run_project(const SharedOptions& shared, const ProjectOptions& options) {
  const Order order =
      options.order.value_or(is_scribble(notation_of(shared.spec)) ? Order::causal : Order::strict);
  const Question question{order, options.deployment.channels(),
                          options.deployment.bound == 0 ? Deepening::on : Deepening::off};
  Job job(shared);
  std::optional<reports::Projection> found;
  const auto project = [&](const Deployment& deployment, WorkBudget& work) {
    found.emplace(reports::Projection{
        deployment, order, check_implementable(deployment, question, work, job.diagnostics())});
    // `--werror` rejects every `bounded` verdict, but its line still says how far the search went.
    const bool is_bounded = found->answer.verdict == Implementability::Verdict::bounded;
    const bool has_line = job.is_accepted() || (is_bounded && !job.diagnostics().stopped());
    if (has_line && !shared.is_json()) job.print(reports::projection_text(job.file_name(), *found));
  };
  return job.run_deployed(options.deployment, question, SIZE_MAX, project, "",
                          [&](llvm::json::OStream& json) {
                            if (found) {
                              reports::write_projection_keys(json, *found);
                            } else {
                              json.attribute("verdict", nullptr);
                            }
                          });
}

}  // namespace gtc::tool
