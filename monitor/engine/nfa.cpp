#include "monitor/engine/nfa.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/support/sorted_set.h"

namespace gtc::monitor {

// Note [Monitoring a net]
//
// A net's automaton can be far too large to build, while a log visits little of it. So the monitor
// follows the set of markings that the events so far can have led to. Each marking is an
// Alternative whose type is finished and whose store is the marking's words. Silent transitions
// fire only when an event or the question of ending needs them: see Note [Silent steps]. That loses
// no trace, so the verdicts are those of the automaton.
//
// A search that meets too many markings gives up, and the event is then an `overflow`. Later
// questions about the new set have no such answer to give. So a step asks them in advance: whether
// the set can end, and if it can, whether anything may follow.

/// The markings that one such search may meet, unless `--max-states` is lower.
constexpr std::size_t max_markings = 1'000'000;

Nfa::Nfa(const MonitorProgram& program, bool obeys_data)
    : program_(program), obeys_data_(obeys_data) {
  const driver::PetriNet* net = program.net();
  if (net == nullptr) return;
  net_ = std::make_unique<VisibleNetSystem>(net->net, net->labels, Budget());
  transitions_ = decltype(transitions_)(program.protocol().messages.size());
  for (std::size_t i = 0; i < net->messages.size(); ++i) {
    if (const std::optional<MessageId> message = net->messages[i])
      transitions_[*message].push_back(i);
  }
}

Alternatives Nfa::initial() const {
  return net_ ? Alternatives{{{}, net_->initial()}} : gt::detail::initial(program_.tables());
}

gt::detail::LazyOutcome Nfa::successor(const Alternatives& states, SymbolId symbol, Parts parts,
                                       Alternatives* dropped) {
  if (net_) return fire(states, symbol);
  if (states.empty()) return {gt::Reason::unexpected};
  return with_actions(parts, [&](const auto& actions) {
    return gt::detail::successor(program_.tables(), states, index(symbol), actions, dropped);
  });
}

// g++ 14 and later would take minutes and gigabytes to flatten this.
#if __GNUC__ < 14
[[gnu::flatten]]
#endif
const gt::detail::LazyMove* Nfa::step_in_place(Alternatives& states, SymbolId symbol,
                                               Parts parts) const {
  return with_actions(parts, [&](const auto& actions) {
    return gt::detail::step_in_place(program_.tables(), states, index(symbol), actions);
  });
}

bool Nfa::can_end(const Alternatives& states) {
  if (net_) {
    load_markings(states);
    return net_->can_end();
  }
  return with_actions({}, [&](const auto& actions) {
    return gt::detail::can_end(program_.tables(), states, actions);
  });
}

std::vector<MessageId> Nfa::allowed(const Alternatives& states, bool only_timeouts) {
  std::vector<MessageId> messages;
  if (net_) {
    load_markings(states);
    for (const MessageId message : transitions_.ids()) {
      try {
        if (can_fire(states, message)) messages.push_back(message);
      } catch (const TooLarge&) {
        messages.push_back(message);
        load_markings(states);
      }
    }
    return messages;
  }
  const auto is_wanted = [&](std::uint32_t number) {
    const auto message = id_at<MessageId>(number);
    return program_.alphabet().own_symbol[message] &&
           (!only_timeouts || program_.protocol().messages[message].timer);
  };
  const auto add = [&](std::uint32_t number) { messages.push_back(id_at<MessageId>(number)); };
  gt::detail::MessageFilter filter;
  if (only_timeouts) filter = {gt::detail::timeout_bit, gt::detail::timeout_bit};
  with_actions({}, [&](const auto& actions) {
    for (const Alternative& state : states)
      for_each_allowed(program_.tables(), state, is_wanted, add, actions, filter);
  });
  return sorted_set(std::move(messages));
}

void Nfa::load_markings(const Alternatives& states) {
  llvm::SmallVector<Words> markings;
  for (const Alternative& state : states) markings.emplace_back(state.store);
  net_->start_from(markings, std::min(program_.max_states(), max_markings));
}

/// `states` must be loaded. An unfolded net has thousands of messages and long markings, so they
/// are loaded again only if the markings that earlier questions met have used up the limit.
bool Nfa::can_fire(const Alternatives& states, MessageId message) {
  const auto search = [&] {
    return llvm::any_of(transitions_[message],
                        [&](std::size_t each) { return net_->can_fire(each); });
  };
  try {
    return search();
  } catch (const TooLarge&) {
    load_markings(states);
    return search();
  }
}

/// See Note [Monitoring a net].
gt::detail::LazyOutcome Nfa::fire(const Alternatives& states, SymbolId symbol) try {
  load_markings(states);
  successors_.clear();
  gt::detail::LazyOutcome outcome;
  for (const MessageId message : program_.alphabet().symbols[symbol].messages) {
    const std::size_t before = successors_.entries().size();
    for (const std::size_t each : transitions_[message]) net_->add_steps(each, successors_);
    if (successors_.entries().size() > before) outcome.fired.push_back(index(message));
  }
  for (const Successors::Entry& entry : successors_.entries()) {
    const Words marking = successors_.target(entry);
    outcome.next.emplace_back().store.assign(marking.begin(), marking.end());
  }
  if (outcome.next.empty()) return {gt::Reason::unexpected};
  gt::detail::normalize(outcome.next);
  if (!can_end(outcome.next)) return outcome;
  for (const MessageId next : transitions_.ids()) {
    if (can_fire(outcome.next, next)) break;
  }
  return outcome;
} catch (const TooLarge&) {
  return {gt::Reason::overflow};
}

}  // namespace gtc::monitor
