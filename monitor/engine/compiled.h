// A global type, a net or a role's view, in the form that the monitor steps.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "compiler/driver/global_type.h"

namespace gtc::monitor {

/// Lazy tables, with the protocol and the alphabet that they are over.
struct Compiled {
  bool is_between_others(SymbolId symbol) const { return dfa && dfa->is_between_others(symbol); }

  const Protocol& protocol;
  const Alphabet& alphabet;
  const LazySystem* lazy;
  /// Keeps those three alive.
  std::shared_ptr<const void> owner = {};
  /// Null unless the spec is a net or a view, or the caller wanted an automaton and it is small.
  std::shared_ptr<const Dfa> dfa = {};
  /// True if the spec is a whole global type, and the caller wanted its automaton.
  bool wants_automaton = false;
  const Automaton* automaton = dfa ? &dfa->automaton() : nullptr;
  std::optional<RoleId> role = dfa ? dfa->role() : std::nullopt;
};

/// `spec` must be a global type or a net. Unless `role` is empty, the result is that role's view.
/// Returns null if an error was reported. Throws Failure.
std::unique_ptr<Compiled> compile(const driver::Spec& spec, std::string_view role,
                                  bool wants_automaton, const Budget& budget,
                                  Diagnostics& diagnostics);

}  // namespace gtc::monitor
