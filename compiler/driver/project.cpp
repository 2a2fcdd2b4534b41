#include "compiler/driver/project.h"

#include <utility>

#include "compiler/analysis/coherence.h"
#include "compiler/analysis/missteps.h"
#include "compiler/analysis/waiting.h"

namespace gtc {
namespace {

ChannelSearch check_exactly(const Deployment& deployment, Effort& effort) {
  std::optional<Misstep> shortest;
  for (const RoleId role : deployment.protocol().roles.ids()) {
    std::optional<Misstep> found =
        find_incoherence(deployment.network(), role, deployment.view(role), effort);
    if (found && (!shortest || found->deeds.size() < shortest->deeds.size()))
      shortest = std::move(found);
  }
  return {std::move(shortest), false};
}

}  // namespace

Implementability check_implementable(const Deployment& deployment, Order order,
                                     const Channels& channels, Effort& effort,
                                     Diagnostics& diagnostics) {
  using Verdict = Implementability::Verdict;
  const bool is_exact = order == Order::causal && channels.keep_order && !deployment.has_agents() &&
                        is_sender_driven(deployment.network());
  // The roles' own views are judged as the theory has it, and an agent as its users would.
  const Stranding stranding = deployment.has_agents() ? Stranding::is_misstep : Stranding::is_noted;
  ChannelSearch found =
      is_exact ? check_exactly(deployment, effort)
               : search_channels(deployment.network(), order, channels, effort, stranding);
  if (found.misstep) {
    diagnostics.report(explain_misstep(deployment, *found.misstep, order, effort.budget()));
    return {Verdict::unimplementable, is_exact, std::move(found.misstep->deeds)};
  }
  if (found.has_met_stranded && diagnostics.wants(Code::starved)) {
    const Misstep stranded =
        search_channels(deployment.network(), order, channels, effort, Stranding::is_misstep)
            .misstep.value();
    Diagnostic warning = explain_misstep(deployment, stranded, order, effort.budget());
    warning.code = Code::starved;
    diagnostics.report(std::move(warning));
  }
  for (const RoleId role : deployment.protocol().roles.ids()) {
    effort.spend(deployment.network().global.edge_count());
    if (!deployment.has_agents()) warn_of_waiting(deployment, role, effort.budget(), diagnostics);
    if (deployment.is_agent(role)) warn_of_stalling(deployment, role, effort.budget(), diagnostics);
  }
  return {found.has_met_bound ? Verdict::bounded : Verdict::implementable, is_exact};
}

}  // namespace gtc
