#include "compiler/keys/timer_branches.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>

#include "compiler/model/structure.h"
#include "compiler/support/sorted_set.h"

namespace gtc {
namespace {

bool has_keys_of(const LoweredEach& each, const Timer& timer) {
  return std::ranges::is_permutation(each.keys, timer.keys);
}

std::vector<MessageId> messages_taken_in(const LoweredEach& each) {
  std::vector<MessageId> messages;
  for (const BranchState& state : each.states) {
    for (const BranchState::Transition& step : state.transitions) messages.push_back(step.message);
  }
  return sorted_set(std::move(messages));
}

/// Whether `main` reaches the timeout other than through an `each` that has just its keys.
bool reaches_timeout_outside(const Lowering& lowering, const Timer& timer) {
  const Protocol& source = *lowering.source;
  IdVector<TermId, bool> is_done(source.terms.size());
  for (const LoweredEach& each : lowering.eaches) is_done[each.term] = true;
  for (const LoweredEach& each : lowering.eaches) {
    if (!has_keys_of(each, timer)) is_done[each.term] = false;
  }
  for (std::vector<TermId> stack{source.main}; !stack.empty();) {
    const TermId id = stack.back();
    stack.pop_back();
    if (is_done[id]) continue;
    is_done[id] = true;
    const Term& term = source.terms[id];
    if (term.kind == Term::Kind::message && term.message == timer.timeout) return true;
    llvm::append_range(stack, parts(source, id));
  }
  return false;
}

/// A search backwards from the states that have the timeout next, which stops at arming messages.
TimerBranches::Taker analyze_taker(EachId id, const LoweredEach& each, const Timer& timer) {
  const std::size_t count = each.states.size();
  TimerBranches::Taker taker{id, std::vector<std::int64_t>(count),
                             std::vector<std::int64_t>(count)};
  Digraph sources(count);
  std::vector<std::uint32_t> taking;
  for (std::uint32_t state = 0; state < count; ++state) {
    for (const BranchState::Transition& step : each.states[state].transitions) {
      if (step.message == timer.timeout) taker.has_next[state] = 1;
      if (!std::ranges::binary_search(timer.starts, step.message))
        sources[step.target].push_back(state);
    }
    if (taker.has_next[state] != 0) taking.push_back(state);
  }
  llvm::copy(reached_nodes(sources, std::move(taking)), taker.is_live.begin());
  if (taker.is_live.front() != 0) std::ranges::fill(taker.is_live, 1);
  // The rows of the last run of such an `each` say nothing about the first step of the next.
  if (each.is_reset_on_entry && taker.has_next.front() != 0) std::ranges::fill(taker.has_next, 1);
  return taker;
}

bool changes_any(const Protocol& protocol, ActionId id, const std::set<ExprId>& leaves) {
  const Action& action = protocol.expressions[id];
  return llvm::any_of(action.assignments,
                      [&](const Assignment& each) {
                        return !protocol.variables[each.variable].is_local &&
                               leaves.contains(protocol.expression_of(each.variable));
                      }) ||
         llvm::any_of(action.updates, [&](const Update& each) {
           return each.kind != Update::Kind::loop && leaves.contains(each.collection);
         });
}

/// For a timeout that only `each` takes: the messages that change what its conditions read, or that
/// can unlock it from outside its branch.
std::vector<MessageId> messages_that_allow(const Protocol& source, const Expressions& lowered,
                                           const LoweredEach& each, MessageId timeout) {
  std::set<ExprId> read;
  for (const BranchState& state : each.states) {
    for (const BranchState::Transition& step : state.transitions) {
      if (step.message == timeout) read.merge(lowered.leaves(step.action));
    }
  }
  std::vector<MessageId> messages;
  for (const Term& term : source.terms) {
    if (term.kind == Term::Kind::message && changes_any(source, term.action, read))
      messages.push_back(term.message);
  }
  const std::vector<MessageId> own = messages_taken_in(each);
  for (const Constraint& constraint : source.constraints) {
    if (constraint.subject == timeout)
      std::ranges::set_difference(constraint.awaited, own, std::back_inserter(messages));
  }
  return sorted_set(std::move(messages));
}

}  // namespace

TimerBranches::TimerBranches(const Protocol& protocol, const Lowering& lowering, TimerId id) {
  const Protocol& source = *lowering.source;
  const Timer& timer = source.timers[id];
  const bool is_broadly_armed = llvm::any_of(timer.starts, [&](MessageId start) {
    return llvm::any_of(
        timer.keys, [&](KeyId key) { return mention_of(source.messages[start], key) == nullptr; });
  });
  is_taken_outside = timer.timeout && reaches_timeout_outside(lowering, timer);
  for (const EachId each_id : lowering.eaches.ids()) {
    const LoweredEach& each = lowering.eaches[each_id];
    if (!has_keys_of(each, timer)) continue;
    const std::vector<MessageId> taken = messages_taken_in(each);
    const auto takes = [&](MessageId message) {
      return std::ranges::binary_search(taken, message);
    };
    const bool is_armed = is_broadly_armed && llvm::any_of(timer.starts, takes);
    const bool is_taker = timer.timeout && !is_taken_outside && takes(*timer.timeout);
    if (is_armed) armed.push_back(each_id);
    if (is_taker) takers.push_back(analyze_taker(each_id, each, timer));
    if (is_armed || is_taker) llvm::append_range(own_messages, taken);
  }
  own_messages = sorted_set(std::move(own_messages));

  if (!timer.timeout || (takers.empty() && !is_taken_outside)) return;
  const LoweredEach* only = takers.size() == 1 ? &lowering.eaches[takers.front().each] : nullptr;
  if (only != nullptr && !only->outer && !only->is_reset_on_entry) {
    waking_messages = messages_that_allow(source, protocol.expressions, *only, *timer.timeout);
  } else {
    for (const MessageId message : source.messages.ids()) waking_messages.push_back(message);
  }
}

const LoweredEach* TimerBranches::owner_of(const Lowering& lowering, CollectionId map) const {
  for (const EachId id : armed) {
    if (lowering.eaches[id].map == map) return &lowering.eaches[id];
  }
  for (const Taker& taker : takers) {
    if (lowering.eaches[taker.each].map == map) return &lowering.eaches[taker.each];
  }
  return nullptr;
}

}  // namespace gtc
