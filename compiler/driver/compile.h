// The pipeline that every command runs: from a spec's text to its checked, minimal automaton.
#pragma once

#include <memory>
#include <optional>

#include "compiler/branches/lanes.h"
#include "compiler/branches/packed_system.h"
#include "compiler/bspl/verify.h"
#include "compiler/checks/data_faults.h"
#include "compiler/checks/determinism.h"
#include "compiler/checks/recursion.h"
#include "compiler/frontend/read.h"
#include "compiler/roles/deployment.h"

namespace gtc {

/// What a command needs of a spec.
enum class Goal : std::uint8_t {
  /// Every check, and the minimal automaton.
  automaton,
  /// The lazy engine's tables, and every check that can be finished, with no automaton unless it is
  /// small or a check needs it. The others are `unchecked`.
  checked_lazy_tables,
  /// Those tables, and the automaton if it is within the limits and has no data.
  lazy_tables_and_automaton,
  /// Those tables, without exploring: a well-formed, contractive spec is enough.
  lazy_tables,
  /// Of an information protocol, whose checks need no automaton: those, and none.
  verdicts,
  /// The protocol alone.
  protocol,
};

namespace bspl {

/// An information protocol, and what is known of it.
struct CheckedBspl {
  Protocol protocol;
  AgentSet agent_set;
  Verdicts verdicts = {};
};

}  // namespace bspl

/// All that the pipeline built before it ended or stopped. Its parts refer to one another, so it
/// stays where it was made.
struct Compiled {
  Protocol protocol;
  Alphabet alphabet = {};
  /// Null if the recursion was rejected, or a limit passed before exploring.
  std::unique_ptr<PackedSystem> system = {};
  /// Minimal and deterministic. A deadlock leaves one; any earlier error does not.
  std::optional<Automaton> automaton = {};
  /// The invariants, if they were proved.
  ExprId known = ExprId::yes;

  /// Unless the goal was the automaton alone.
  std::unique_ptr<LazySystem> lazy = {};
  /// For checked lazy tables, if the protocol is of the kind that can have them.
  std::optional<Lanes> lanes = {};

  /// The fault that a rejection is about, for marking it in a diagram.
  Cycle cycle = {};
  std::optional<Conflict> conflict = {};
  std::optional<Trace> deadlock = {};
  /// Of an assertion. With data, also in place of those two.
  std::optional<Fault> fault = {};

  /// Whose view the automaton is, if not everyone's.
  std::optional<RoleId> role = {};
  /// What the alphabet and the system refer to, if the protocol is a rewritten one.
  std::unique_ptr<Compiled> source = {};

  /// Of BSPL and Splee. The protocol then has only a name, until it gets an automaton.
  std::unique_ptr<bspl::CheckedBspl> information = {};

  /// Whether the automaton is not that of the protocol's type, which then allows any order.
  bool is_tabulated = false;

  /// What the passes were run for.
  Goal goal = Goal::protocol;

  /// Where to report what is about all of it.
  Span span() const {
    return information ? information->protocol.span : protocol.terms[protocol.main].span;
  }

  /// There must be an automaton.
  Checked checked() const { return {*system, automaton.value()}; }

  /// In a role's view: "!" for a symbol that it sends, and "?" for one that it receives.
  std::string_view direction(SymbolId symbol) const;
  /// In a role's view: whether it is known to be neither.
  bool is_between_others(SymbolId symbol) const;

  /// The run that shows why it was rejected, if there is one.
  std::optional<Counterexample> counterexample() const;
};

/// Runs the checks in the order of the language, up to the first that reports an error. Returns
/// null if the file is ill formed.
std::unique_ptr<Compiled> compile(Sources& sources, FileId file, const Inputs& inputs,
                                  const Budget& budget, Diagnostics& diagnostics,
                                  Goal goal = Goal::automaton);

/// The same for a protocol that has been read.
void run_passes(Compiled& compiled, const Budget& budget, Diagnostics& diagnostics, Goal goal);

/// Reports a limit that was passed, at `main` unless it has a place of its own.
void report_limit(const TooLarge& limit, const Compiled* compiled, Diagnostics& diagnostics);

}  // namespace gtc
