#include "compiler/reduction/reduced_checks.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/checks/by_branches.h"
#include "compiler/checks/deadlock.h"
#include "compiler/checks/replay.h"
#include "compiler/model/structure.h"
#include "compiler/reduction/reduced_system.h"

namespace gtc {
namespace {

bool is_uncontested(const PackedSystem& system) try {
  return contested_symbols(system).empty();
} catch (const TooLarge&) {
  return false;
}

/// Whether no state that `trace` leads to can go on or end. In a nondeterministic protocol, a trace
/// to a dead end is a deadlock only if this holds.
bool leads_only_to_dead_ends(const PackedSystem& system, const Trace& trace, const Budget& budget) {
  const Replay replay(system, trace, budget);
  const BranchFacts facts(replay.system());
  ReducedSystem stepper(facts);
  Successors next;
  return llvm::all_of(replay.states(), [&](Words state) {
    return stepper.expand(state, next) == GuardId::never && next.entries().empty();
  });
}

void check_deadlock(const BranchFacts& facts, const Budget& budget, ReducedVerdict& verdict) {
  if (!always_has_free_offer(facts)) {
    ReducedSystem reduced(facts);
    std::optional<Trace> trace = find_deadlock(explore(reduced, budget).graph);
    if (trace && !leads_only_to_dead_ends(facts.system(), *trace, budget)) return;
    verdict.deadlock = std::move(trace);
  }
  verdict.unchecked.erase(Code::deadlock);
}

/// Searches for a state in which `goal` can fire. It removes from `suspects` every message that it
/// sees unlocked on the way, and records a state for each that it sees locked. It stops once `goal`
/// is removed, and `goal` is dead if that never happens. The search is depth first, since the first
/// path tried usually leads to a live message.
void search_for(MessageId goal, ReducedSystem& reduced, const Budget& budget,
                DeadMessages& suspects) {
  reduced.aim_at({goal});
  WordTable states(reduced.width());
  Successors next;
  for (std::vector work{states.intern(reduced.initial())};
       !work.empty() && suspects.contains(goal);) {
    const Words state = states[work.back()];
    work.pop_back();
    next.clear();
    reduced.expand(state, next);
    for (const Offer& offer : reduced.offers()) {
      const auto suspect = suspects.find(offer.message);
      if (suspect == suspects.end()) continue;
      if (!offer.is_locked) {
        suspects.erase(suspect);
      } else if (suspect->second.empty()) {
        suspect->second.assign(state.begin(), state.end());
      }
    }
    for (const Successors::Entry& entry : llvm::reverse(next.entries())) {
      const std::size_t known = states.size();
      if (states.intern(next.target(entry)) == known)
        work.push_back(static_cast<std::uint32_t>(known));
    }
    if (states.size() > budget.max_states) throw TooLarge("there are too many states", "");
  }
}

void check_dead(const BranchFacts& facts, const Budget& budget, ReducedVerdict& verdict) {
  const IdVector<MessageId, bool> reached = reached_messages(facts.system().protocol());
  const IdVector<MessageId, bool> live = surely_live_messages(facts);
  DeadMessages suspects;
  DeadMessages eventless;
  for (const MessageId message : reached.ids()) {
    if (reached[message] && !live[message])
      (facts.system().alphabet().symbols_of[message].empty() ? eventless : suspects)[message];
  }
  ReducedSystem reduced(facts);
  for (const MessageId message : reached.ids()) {
    if (suspects.contains(message)) search_for(message, reduced, budget, suspects);
  }
  suspects.merge(eventless);
  verdict.dead = std::move(suspects);
  verdict.unchecked.erase(Code::dead);
}

}  // namespace

ReducedVerdict check_reduced(const PackedSystem& system, const Budget& budget,
                             const Diagnostics& diagnostics) {
  ReducedVerdict verdict{checks_on_states(system.protocol(), system.alphabet(), diagnostics)};
  if ((verdict.unchecked.contains(Code::nondeterministic) ||
       verdict.unchecked.contains(Code::bypass)) &&
      is_uncontested(system)) {
    verdict.unchecked.erase(Code::nondeterministic);
    verdict.unchecked.erase(Code::bypass);
  }
  for (const auto& [code, check] :
       {std::pair(Code::deadlock, &check_deadlock), std::pair(Code::dead, &check_dead)}) {
    if (!verdict.unchecked.contains(code) || verdict.deadlock) continue;
    try {
      check(BranchFacts(system), budget, verdict);  // new facts, to get a new limit on work
    } catch (const TooLarge&) {
      verdict.ran_out = true;
    }
  }
  return verdict;
}

}  // namespace gtc
