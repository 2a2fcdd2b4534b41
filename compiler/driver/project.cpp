#include "compiler/driver/project.h"

#include <algorithm>
#include <utility>

#include "compiler/roles/coherence.h"
#include "compiler/roles/projection_errors.h"
#include "compiler/roles/waiting.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

ChannelSearch check_exactly(const Deployment& deployment, WorkBudget& work) {
  std::optional<ProjectionError> shortest;
  for (const RoleId role : deployment.protocol().roles.ids()) {
    std::optional<ProjectionError> found =
        find_incoherence(deployment.network(), role, deployment.view(role), work);
    if (found && (!shortest || found->events.size() < shortest->events.size()))
      shortest = std::move(found);
  }
  return {std::move(shortest), false};
}

/// The steps that deepening may take, after a first search that took `first_steps`. Channels that
/// are really unbounded spend them all, so they are far fewer than the budget allows: a small
/// protocol is done in a fraction of a second, and a large one still gets some bounds further.
std::size_t deepening_steps(const Budget& budget, std::size_t first_steps) {
  return std::min(budget.max_states + (8 * first_steps), budget.max_bytes());
}

/// An orphan is a message that is never received. The theory of projection tolerates it, but the
/// author of an agent will want it reported as an error.
Orphans orphan_policy(const Deployment& deployment) {
  return deployment.has_agents() ? Orphans::are_errors : Orphans::are_noted;
}

void warn_of_bound(const Deployment& deployment, const Channels& channels, Deepening deepening,
                   Diagnostics& diagnostics) {
  diagnostics.report(
      Code::unchecked,
      concat("the search stopped at the bound of ", counted(channels.bound, "message"),
             " in a channel, and the roles can go beyond it"),
      {{deployment.main_of()}},
      concat("let a role that can run ahead wait for an answer, ",
             deepening == Deepening::on ? "raise `--max-states`" : "leave out `--bound`",
             " to search further, or write `allow unchecked;`"));
}

}  // namespace

BoundedSearch search_deeper(const Deployment& deployment, Order order, const Channels& channels,
                            Deepening deepening, WorkBudget& work) {
  const auto search_with = [&](const Channels& each, WorkBudget& spent) {
    return BoundedSearch{
        search_channels(deployment.network(), order, each, spent, orphan_policy(deployment)), each};
  };
  const std::size_t spent_before = work.spent();
  BoundedSearch last = search_with(channels, work);
  if (deepening == Deepening::off) return last;

  WorkBudget spare(work.budget(), deepening_steps(work.budget(), work.spent() - spent_before));
  try {
    // The states can grow exponentially with the bound, so a doubling would often overshoot.
    while (last.found.has_met_bound && !last.found.error)
      last = search_with({channels.keep_order,
                          last.channels.bound + std::max<std::size_t>(last.channels.bound / 4, 1)},
                         spare);
  } catch (const TooLarge&) {
    return last;
  }
  return last;
}

Implementability check_implementable(const Deployment& deployment, Order order,
                                     const Channels& channels, Deepening deepening,
                                     WorkBudget& work, Diagnostics& diagnostics) {
  using Verdict = Implementability::Verdict;
  const bool is_exact = order == Order::causal && channels.keep_order && !deployment.has_agents() &&
                        is_sender_driven(deployment.network());
  auto [found, reached] = is_exact ? BoundedSearch{check_exactly(deployment, work), channels}
                                   : search_deeper(deployment, order, channels, deepening, work);
  if (found.error) {
    diagnostics.report(explain_projection_error(deployment, *found.error, order, work.budget()));
    return {Verdict::unimplementable, is_exact, reached, std::move(found.error->events)};
  }
  if (found.has_met_orphan && diagnostics.wants(Code::starved)) {
    const ProjectionError orphan =
        search_channels(deployment.network(), order, reached, work, Orphans::are_errors)
            .error.value();
    Diagnostic warning = explain_projection_error(deployment, orphan, order, work.budget());
    warning.code = Code::starved;
    diagnostics.report(std::move(warning));
  }
  for (const RoleId role : deployment.protocol().roles.ids()) {
    work.spend(deployment.network().global.edge_count());
    if (!deployment.has_agents()) warn_of_waiting(deployment, role, work.budget(), diagnostics);
    if (deployment.is_agent(role)) warn_of_stalling(deployment, role, work.budget(), diagnostics);
  }
  if (found.has_met_bound) warn_of_bound(deployment, reached, deepening, diagnostics);
  return {found.has_met_bound ? Verdict::bounded : Verdict::implementable, is_exact, reached};
}

}  // namespace gtc
