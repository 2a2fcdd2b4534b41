// Checking a spec in any notation, and what comes of it: a Dfa, a defect, or both.
//
//   text --load--> Spec --check--> CheckResult --add_dfa--> Dfa --> back ends, compare, project
//                    \--build_lazy_type--> LazyType --> the monitor, and lazy headers
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <variant>

#include "compiler/branches/packed_system.h"
#include "compiler/bspl/verify.h"
#include "compiler/checks/determinism.h"
#include "compiler/checks/fault.h"
#include "compiler/checks/recursion.h"
#include "compiler/dfa/dfa.h"
#include "compiler/driver/spec.h"

namespace gtc::bspl {

/// An information protocol with the agents that it was verified for, and the verdicts.
struct CheckedBspl : InformationProtocol {
  Verdicts verdicts = {};
};

}  // namespace gtc::bspl

namespace gtc::driver {

/// A trace after which a protocol without data can neither continue nor end.
struct Deadlock {
  Trace trace;
};

/// Why a spec was rejected, in a form that a diagram or a log can show: a recursion, an event with
/// two continuations, a deadlock, or any other error that has a run.
using Defect = std::variant<std::monostate, Cycle, Conflict, Deadlock, Fault>;

/// What the checks found and built. Their errors and warnings are in the caller's Diagnostics.
struct CheckResult {
  /// Returns null unless the defect is of that kind.
  template <class Kind>
  const Kind* found() const {
    return std::get_if<Kind>(&defect);
  }

  /// True if the defect is one that some trace leads to.
  bool has_faulty_run() const { return defect.index() != 0 && found<Cycle>() == nullptr; }
  /// The events that show the defect, if some are known.
  std::optional<Counterexample> counterexample() const;

  /// Null unless the checks got as far as a deterministic automaton, as they do with a deadlock.
  std::shared_ptr<const Dfa> dfa;
  Defect defect;
  /// For a protocol with keys or collections: the most values of each key, and elements of each
  /// collection, that every check tried. Absent if the verdicts hold for any number, and 0 if a
  /// check has no verdict.
  std::optional<std::size_t> up_to;
  /// The symbols that the defect's events are of. Absent if the checks stopped before they had any.
  std::optional<Vocabulary> vocabulary;

  /// For a global type whose recursion is bounded: its states before minimisation. Pictures explore
  /// them again, which changes the system, so only one thread at a time may use it.
  std::unique_ptr<PackedSystem> system;
  /// If all this is about a role's view that is a type of its own: that type, the Dfa of the
  /// whole spec, and whether the view accepts only what the role can see.
  std::shared_ptr<const Protocol> view;
  std::shared_ptr<const Dfa> whole;
  bool is_view_exact = true;
  /// For an information protocol: its verdicts.
  std::unique_ptr<bspl::CheckedBspl> information;
};

/// Runs the checks of the spec's notation in order, up to the first that reports an error or passes
/// a limit. Those of a global type or a net build its Dfa on the way.
CheckResult check(const Spec& spec, const Budget& budget, Diagnostics& diagnostics);

/// Gives the result of `check` the Dfa that a back end needs, unless `diagnostics` has an error
/// that prevents it. With a `role`, that is the Dfa of the role's sends and receptions. Without
/// one, only an information protocol still lacks its Dfa. Throws Failure if there is no such role,
/// the spec cannot be projected, or a limit is passed.
void add_dfa(CheckResult& result, std::string_view role, const Budget& budget,
             Diagnostics& diagnostics);

}  // namespace gtc::driver
