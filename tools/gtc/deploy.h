// The part that `gtc project` and `gtc export --to promela` share: loading the agents of `--with`.
#pragma once

#include "compiler/roles/deployment.h"
#include "tools/gtc/job.h"

namespace gtc::tool {

/// Runs the job, and calls `use` if the spec and its agents are accepted. Then it reports as
/// `job.report(output, more)` does, while the deployment still exists. A rejected agent makes the
/// call a bad one.
Outcome run_deployed(Job& job, const DeploymentOptions& options,
                     llvm::function_ref<void(const Deployment&, WorkBudget&)> use,
                     std::string_view output, JsonMembers more = nullptr);

}  // namespace gtc::tool
