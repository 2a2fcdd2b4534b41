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
  for (const RoleId role : deployment.roles()) {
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

void warn_of_values(const Deployment& deployment, Diagnostics& diagnostics) {
  diagnostics.report(
      Code::unchecked, "the search tried only a few values of each field, input and key",
      {{deployment.main_of()}}, "raise `--set-size` to try more, or write `allow unchecked;`");
}

void warn_of_roles(const Deployment& deployment, const Question& question,
                   const BoundedSearch& search, WorkBudget& work, Diagnostics& diagnostics) {
  if (search.found.has_met_orphan && diagnostics.wants(Code::starved)) {
    const ProjectionError orphan = search_channels(deployment.network(), question.order,
                                                   search.channels, work, Orphans::are_errors)
                                       .error.value();
    Diagnostic warning =
        explain_projection_error(deployment, orphan, question.order, work.budget());
    warning.code = Code::starved;
    diagnostics.report(std::move(warning));
  }
  for (const RoleId role : deployment.roles()) {
    work.spend(deployment.whole().edge_count());
    if (!deployment.has_agents()) warn_of_waiting(deployment, role, work.budget(), diagnostics);
    if (deployment.is_agent(role)) warn_of_stalling(deployment, role, work.budget(), diagnostics);
  }
  const Network& network = deployment.network();
  for (const LabelId label : network.kinds.ids()) {
    if (network.kind(label) != LabelKind::timeout || !network.routes[label].to.empty() ||
        deployment.has_agents())
      continue;
    diagnostics.report(
        Code::unchecked,
        concat("no role can tell when ", deployment.name(label), " fires, so none keeps to it"),
        {{deployment.place({}, label).value()}},
        "let one role see the events that arm it and those that it races with");
    return;
  }
}

/// A role's view may take a message that its unfolding does not, for a value of the others that was
/// not tried. The execution then shows no fault. Throws Failure if that is so.
void confirm_unread(const Deployment& deployment, const ProjectionError& error,
                    const Budget& budget) {
  const Unfolding* unfolding = deployment.unfolding();
  if (deployment.is_complete() || (!error.stops && !error.orphan) ||
      deployment.protocol().expressions.collection_count() != 0)
    return;
  const Network& network = deployment.network();
  for (const RoleId role : deployment.protocol().roles.ids()) {
    std::vector<Sample> history;
    std::vector<LabelId> unread;
    for (const auto [actor, label] : error.events) {
      const bool is_send = network.routes[label].from == actor;
      if (is_send && network.routes[label].reaches(role)) unread.push_back(label);
      if (actor != role || deployment.is_agent(role)) continue;
      history.push_back(unfolding->event(label).samples.front().value());
      if (!is_send && network.is_message(label)) unread.erase(std::ranges::find(unread, label));
    }
    if (unread.empty() || deployment.is_agent(role) ||
        !unfolding->event(unread.front()).samples.front())
      continue;
    history.push_back(*unfolding->event(unread.front()).samples.front());
    if (!view_takes(deployment.spec(), role, unfolding->inputs(), history, budget)) continue;
    throw Failure(Code::undecided,
                  concat("it is not decided whether the roles can follow the protocol: ",
                         deployment.name(role), " cannot take ", deployment.name(unread.front()),
                         " with the values that were tried, but may with others"),
                  {{deployment.main_of()}}, "raise `--set-size` to try more");
  }
}

std::size_t transition_count(const Network& network) {
  std::size_t count = network.global.edge_count();
  for (const Automaton& local : network.locals) count += local.edge_count();
  return count;
}

}  // namespace

BoundedSearch search_deeper(const Deployment& deployment, const Question& question,
                            WorkBudget& work) {
  const auto search_with = [&](const Channels& each, WorkBudget& spent) {
    return BoundedSearch{search_channels(deployment.network(), question.order, each, spent,
                                         orphan_policy(deployment)),
                         each};
  };
  // With values, each further place in a channel multiplies the states.
  const bool starts_small = question.deepening == Deepening::on && deployment.spec().has_data();
  const std::size_t spent_before = work.spent();
  BoundedSearch last =
      search_with({question.channels.keep_order, starts_small ? 1 : question.channels.bound}, work);
  if (question.deepening == Deepening::off) return last;

  WorkBudget spare(work.budget(), deepening_steps(work.budget(), work.spent() - spent_before));
  try {
    // The states can grow exponentially with the bound, so a doubling would often overshoot.
    while (last.found.has_met_bound && !last.found.error)
      last = search_with({question.channels.keep_order,
                          last.channels.bound + std::max<std::size_t>(last.channels.bound / 4, 1)},
                         spare);
  } catch (const TooLarge&) {
    return last;
  }
  return last;
}

std::unique_ptr<const Deployment> deploy(const Dfa& spec, const Agents& agents,
                                         const Question& question, std::size_t most_transitions,
                                         WorkBudget& work) {
  auto kept = std::make_unique<const Deployment>(spec, agents, 1, work);
  const auto shows_fault = [&](const Deployment& deployment) {
    WorkBudget share(work.budget(), 2 * work.budget().max_states);
    return search_deeper(deployment, question, share).found.error.has_value();
  };
  try {
    if (kept->is_complete() || shows_fault(*kept)) return kept;
    for (std::size_t size = 2; size <= work.budget().set_size && !kept->is_complete(); ++size) {
      WorkBudget share(work.budget(), 2 * work.budget().max_states);
      auto larger = std::make_unique<const Deployment>(spec, agents, size, share);
      if (transition_count(larger->network()) > most_transitions) break;
      const bool has_fault = shows_fault(*larger);
      kept = std::move(larger);
      if (has_fault) break;
    }
  } catch (const TooLarge&) {
    return kept;
  }
  return kept;
}

Implementability check_implementable(const Deployment& deployment, const Question& question,
                                     WorkBudget& work, Diagnostics& diagnostics) {
  using Verdict = Implementability::Verdict;
  const bool suits_proofs = question.channels.keep_order && !deployment.has_agents();
  const bool is_exact =
      suits_proofs && question.order == Order::causal && is_sender_driven(deployment.network());
  BoundedSearch search = is_exact
                             ? BoundedSearch{check_exactly(deployment, work), question.channels}
                             : search_deeper(deployment, question, work);
  Implementability answer{Verdict::implementable, is_exact && deployment.is_complete(),
                          search.channels};
  for (const Automaton& local : deployment.network().locals)
    answer.sizes.add({local.state_count(), local.edge_count()});
  if (std::optional<ProjectionError>& error = search.found.error) {
    confirm_unread(deployment, *error, work.budget());
    diagnostics.report(explain_projection_error(deployment, *error, question.order, work.budget()));
    answer.verdict = Verdict::unimplementable;
    answer.execution = std::move(error->events);
    return answer;
  }
  warn_of_roles(deployment, question, search, work, diagnostics);
  if (!search.found.has_met_bound && deployment.is_complete()) return answer;

  const bool may_get_stuck = llvm::any_of(std::array{Code::deadlock, Code::stuck, Code::undecided},
                                          [&](Code code) { return diagnostics.allows(code); });
  if (suits_proofs && deployment.spec().has_data() && !may_get_stuck) {
    if (auto sizes = prove_coherent(deployment.spec(), question.order, work.budget()))
      return {Verdict::implementable, true, question.channels, {}, std::move(*sizes)};
  }
  if (search.found.has_met_bound)
    warn_of_bound(deployment, search.channels, question.deepening, diagnostics);
  if (!deployment.is_complete()) warn_of_values(deployment, diagnostics);
  answer.verdict = Verdict::bounded;
  return answer;
}

}  // namespace gtc
