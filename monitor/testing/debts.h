// Decides when the silence of an implementation is a fault.
#pragma once

#include "monitor/engine/lazy_dfa.h"
#include "monitor/testing/wire.h"

namespace gtc::testing {

// Note [Debts]
//
// A global type says what may come, and never that something must come now. An implementation may
// wait for anything that gtc's role has yet to do. So it *owes* an event only if the conversation
// cannot end, and gtc has done its part: each running branch that cannot end has nothing next for
// gtc and no timeout, and at least one has an event next for the implementation.
//
// What gtc may do but need not, in another branch or as the handler of a `catch`, releases no debt.
// An implementation that waited for it would leave a lawful partner waiting for ever.

class Debts {
 public:
  Debts(monitor::LazyDfa& dfa, const Wire& wire) : dfa_(dfa), wire_(wire) {}

  /// See Note [Debts].
  bool is_owed(const monitor::State& state) const;
  /// Whether some event of the implementation's may come next.
  bool may_speak(const monitor::State& state) const;
  /// Whether the timer is a deadline that only the implementation can meet.
  bool is_their_deadline(TimerId timer) const;
  /// Whether it is such a deadline, and the state allows an event that meets it.
  bool may_meet(TimerId timer, const monitor::State& state) const;

 private:
  /// Who can move a part of the type on. Of several answers, the greatest counts.
  enum class Turn : std::uint8_t { nobody, theirs, ours };

  Turn turn_of(MessageId message) const;
  Turn turn_in(const monitor::Alternative& part, bool counts_branches) const;
  Turn debt_of(const monitor::Alternative& whole, const gt::detail::Process& process,
               bool has_open_branch) const;
  Turn debt_of(const monitor::Alternative& state, const std::vector<MessageId>& next) const;

  monitor::LazyDfa& dfa_;
  const monitor::MonitorProgram& program_ = dfa_.program();
  const Wire& wire_;
};

}  // namespace gtc::testing
