// The steps of a program, worked out anew each time. LazyDfa caches them.
#pragma once

#include <memory>
#include <vector>

#include "compiler/nets/visible_net_system.h"
#include "monitor/engine/program.h"

namespace gtc::monitor {

/// A program as a nondeterministic automaton, whose states are Alternatives. This is the one place
/// that knows how each kind of program steps: by its lazy tables, with or without data, or by the
/// token game of its net. It has scratch space, so each thread needs its own.
class Nfa {
 public:
  /// Without `obeys_data`, every condition holds and the variables never change.
  Nfa(const MonitorProgram& program, bool obeys_data);

  /// The start of a program that has no data.
  Alternatives initial() const;

  /// The reason is `overflow` if the result would pass a limit. `dropped` is null or `states`, as
  /// for the runtime's function of this name.
  gt::detail::LazyOutcome successor(const Alternatives& states, SymbolId symbol, Parts parts = {},
                                    Alternatives* dropped = nullptr);
  /// A short cut for common steps, which changes `states` itself. Returns the move that it took, or
  /// null if it did nothing.
  const gt::detail::LazyMove* step_in_place(Alternatives& states, SymbolId symbol,
                                            Parts parts) const;

  /// Throws TooLarge if that takes too many markings to tell, but never for a result of
  /// `successor`.
  bool can_end(const Alternatives& states);

  /// The sorted messages that may come next. Where the answer depends on the event's values, or on
  /// more markings than the limit, a message is included.
  std::vector<MessageId> allowed(const Alternatives& states, bool only_timeouts = false);

 private:
  /// Calls `use` with what runs the actions of the lazy tables. See Note [Programs].
  template <class Use>
  std::invoke_result_t<Use, Program> with_actions(Parts parts, Use use) const {
    return obeys_data_ ? use(program_.interpreter(parts)) : use(gt::detail::NoData());
  }

  void load_markings(const Alternatives& states);
  bool can_fire(const Alternatives& states, MessageId message);
  gt::detail::LazyOutcome fire(const Alternatives& states, SymbolId symbol);

  const MonitorProgram& program_;
  bool obeys_data_;
  /// Null unless the program is a net.
  std::unique_ptr<VisibleNetSystem> net_;
  /// The transitions of the net that each message fires.
  IdVector<MessageId, std::vector<std::size_t>> transitions_;
  Successors successors_;
};

}  // namespace gtc::monitor
