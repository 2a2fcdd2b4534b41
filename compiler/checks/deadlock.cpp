#include "compiler/checks/deadlock.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

#include "compiler/branches/describe.h"
#include "compiler/checks/replay.h"
#include "compiler/support/text.h"

namespace gtc {

std::optional<Trace> find_deadlock(const Automaton& automaton) {
  for (const StateId state : automaton.states()) {
    if (automaton.edges(state).empty() && !automaton.is_final(state))
      return trace_to(automaton, state);
  }
  return std::nullopt;
}

Diagnostic explain_deadlock(const PackedSystem& system, const Trace& trace, const Budget& budget,
                            Words which) {
  constexpr std::size_t most_messages = 4;
  const Protocol& protocol = system.protocol();
  const Replay replay(system, trace, budget);
  const Words state = which.empty() ? replay.states().front() : replay.state_like(which);

  // A contractive type that cannot end has a next message, so there is at least one offer.
  Diagnostic error{.code = Code::deadlock, .trace = describe_trace(system, trace)};
  std::set<MessageId> blocked;
  std::vector<Mark> locks;
  bool has_unarmed = false;
  for (const Offer& offer : replay.system().offers(state)) {
    if (!blocked.insert(offer.message).second || blocked.size() > most_messages) continue;
    const Message& message = protocol.messages[offer.message];
    const char* reason = offer.is_locked ? "it is locked" : "no event matches it";
    if (replay.system().store().is_unarmed(state, offer.message)) {
      reason = "it is not armed";
      has_unarmed = true;
    }
    error.marks.push_back(
        {protocol.terms[offer.occurrence].span, concat(message.name, " is next, but ", reason)});
    if (offer.is_locked) {
      llvm::append_range(locks, lock_marks(replay.system().store(), state, offer.message));
    } else {
      error.marks.push_back({message.span, "its `except` takes all its events away"});
    }
  }
  llvm::append_range(error.marks, locks);

  error.message =
      concat(moment(describe_trace(system, trace)), ", the protocol can neither continue nor end");
  if (!locks.empty()) error.message += ": " + locks.front().label;
  if (blocked.size() > most_messages) {
    error.note =
        concat("it is the same with ", counted(blocked.size() - most_messages, "more message"));
  }
  const char* remedy =
      "make what it waits for happen on this path too, or add an `or` to the constraint";
  if (trace.empty())
    remedy = "mark the constraint of the message that goes first `initially unlocked`";
  if (has_unarmed) remedy = "add an event of this path to the timeout's `after`, with `or`";
  if (locks.empty()) remedy = "narrow the `except`";
  error.help = concat(remedy, "; `allow deadlock;` accepts it as it is");
  return error;
}

}  // namespace gtc
