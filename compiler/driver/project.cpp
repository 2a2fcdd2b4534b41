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
  const auto [misstep, has_met_bound] =
      is_exact ? check_exactly(deployment, effort)
               : search_channels(deployment.network(), order, channels, effort);
  if (misstep) {
    const Diagnostic error = explain_misstep(deployment, *misstep, order, effort.budget());
    diagnostics.report(error);
    return {Verdict::unimplementable, is_exact, error.trace};
  }
  for (const RoleId role : deployment.protocol().roles.ids()) {
    effort.spend(deployment.network().global.edge_count());
    if (!deployment.has_agents()) warn_of_waiting(deployment, role, effort.budget(), diagnostics);
  }
  return {has_met_bound ? Verdict::bounded : Verdict::implementable, is_exact};
}

}  // namespace gtc
