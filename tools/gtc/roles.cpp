#include "tools/gtc/roles.h"

#include "compiler/support/text.h"

namespace gtc::tool {

bool run_deployed(Job& job, const RoleOptions& options,
                  const std::function<void(const Deployment&, WorkBudget&)>& use) {
  bool has_bad_agent = false;
  job.refuse_information("deploying the roles");
  job.expect_specs(1 + options.agents.size());
  job.run(Goal::automaton, [&](const Compiled& compiled) {
    if (!job.is_accepted()) return;
    std::map<RoleId, Checked> agents;
    for (const std::string& option : options.agents) {
      const auto [name, path] = llvm::StringRef(option).split('=');
      if (path.empty())
        throw Failure(Code::usage, concat("`--with` takes ROLE=FILE, and not ", ticked(option)),
                      "write, say, `--with buyer=agent.gt`");
      const RoleId role = role_named(compiled.protocol, name);
      if (agents.contains(role))
        throw Failure(Code::usage, concat("the role ", name, " has two agents"),
                      "check them one at a time");
      const Compiled* agent = job.load(path.str(), "");
      has_bad_agent = job.diagnostics().outcome() == Outcome::rejected;
      if (agent == nullptr) return;
      agents.emplace(role, agent->checked());
    }
    WorkBudget work(job.budget());
    use(Deployment(compiled.checked(), agents, work), work);
  });
  return has_bad_agent;
}

}  // namespace gtc::tool
