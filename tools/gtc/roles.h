// From the options about roles to their deployment.
#pragma once

#include <functional>

#include "compiler/roles/deployment.h"
#include "tools/gtc/job.h"

namespace gtc::tool {

/// Runs the job, and hands the deployment to `use` if the spec and its agents are accepted. Returns
/// whether an agent was rejected, which makes the call a bad one.
bool run_deployed(Job& job, const RoleOptions& options,
                  const std::function<void(const Deployment&, WorkBudget&)>& use);

}  // namespace gtc::tool
