#include "tools/gtc/deploy.h"

#include "compiler/support/text.h"

namespace gtc::tool {

Outcome run_deployed(Job& job, const DeploymentOptions& options,
                     llvm::function_ref<void(const Deployment&, WorkBudget&)> use,
                     std::string_view output, JsonMembers more) {
  std::optional<Deployment> deployment;
  bool has_bad_agent = false;
  job.refuse_bspl("deploying the roles");
  job.expect_specs(1 + options.agents.size());
  job.run_to_dfa([&](const Dfa& dfa) {
    std::map<RoleId, const Dfa*> agents;
    for (const std::string& option : options.agents) {
      const auto [name, path] = llvm::StringRef(option).split('=');
      if (path.empty())
        throw Failure(Code::usage, concat("`--with` takes ROLE=FILE, and not ", ticked(option)),
                      "write, say, `--with buyer=agent.gt`");
      const RoleId role = role_named(dfa.protocol(), name);
      if (agents.contains(role))
        throw Failure(Code::usage, concat("the role ", name, " has two agents"),
                      "check them one at a time");
      if (notation_of(path) == Notation::bspl)
        throw Failure(Code::unsupported,
                      concat(path, " is BSPL or Splee, which cannot be an agent"),
                      "`gtc export` writes the order of its messages");
      const Dfa* agent = job.load(path.str(), "");
      has_bad_agent = job.diagnostics().outcome() == Outcome::rejected;
      if (agent == nullptr) return;
      agents.emplace(role, agent);
    }
    WorkBudget work(job.budget());
    use(deployment.emplace(dfa, agents, work), work);
  });
  const Outcome outcome = job.report(output, more);
  return has_bad_agent ? Outcome::bad_call : outcome;
}

}  // namespace gtc::tool
