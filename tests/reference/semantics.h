// The reference semantics: the rules of the language, followed literally and with no thought for
// speed. It shares no code with the compiler, and every engine and back end is tested against it.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tests/reference/spec.h"

namespace reference {

/// The messages that an event matches.
using Symbol = std::set<Index>;
Symbol symbol_of(const Spec& spec, const Event& event);
/// Every symbol of the spec in sorted order, including those of the timeouts.
std::vector<Symbol> all_symbols(const Spec& spec);

/// A state of a deterministic automaton. Symbols are numbered in their sorted order.
struct State {
  bool is_final = false;
  std::map<Index, Index> next = {};

  auto operator<=>(const State&) const = default;
};

/// The states are numbered breadth first, so that equivalent minimal automata are equal.
using Automaton = std::vector<State>;

/// Each state's equivalence class, by Moore's algorithm.
std::vector<Index> classes_of(const Automaton& automaton);

/// What gtc should find for a spec.
struct Verdict {
  /// The code of the error, if there is one.
  std::string error = {};
  std::vector<Symbol> symbols = {};
  /// The shortest traces to a conflict, its symbol included, or to a deadlock.
  std::set<std::vector<Index>> witnesses = {};
  Automaton minimal = {};
  /// The messages that should get the warnings `dead` and `bypass`.
  std::set<Index> dead = {};
  std::set<Index> bypassed = {};
};

/// Returns nothing if the spec has more states than a quick test can afford.
std::optional<Verdict> judge(const Spec& spec);

/// Whether the trace's last symbol can lead from one state to two that are not equivalent.
///
/// This and `is_deadlock` follow a single trace, so the spec may be unbounded, though it must be
/// contractive. They return nothing if that takes more than a quick test can afford.
std::optional<bool> is_conflict(const Spec& spec, const std::vector<Index>& trace);
/// Whether the trace is allowed, is not complete, and cannot be extended.
std::optional<bool> is_deadlock(const Spec& spec, const std::vector<Index>& trace);

}  // namespace reference
