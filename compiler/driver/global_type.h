// The pipelines for a global type: the one that builds its automaton, and the one that builds the
// tables from which the lazy engine works states out as it needs them.
#pragma once

#include <memory>
#include <optional>

#include "compiler/branches/lanes.h"
#include "compiler/branches/lazy_system.h"
#include "compiler/driver/check.h"
#include "compiler/keys/lower.h"

namespace gtc::driver {

/// The part of `check` that is for a global type. Throws TooLarge, and `result` then keeps what was
/// found until then.
void check_global_type(const GlobalType& type, CheckResult& result, const Budget& budget,
                       Diagnostics& diagnostics);

/// A global type as the tables that the lazy engine steps.
struct LazyType {
  Vocabulary vocabulary;
  LazySystem system;
};

/// Explores no states, so the type may be unbounded or fail the checks on states. Returns null,
/// having reported why, if it is not contractive. The vocabulary is that of the protocol with its
/// keys lowered, as the `viewer` sees it. Throws Failure.
std::unique_ptr<const LazyType> build_lazy_type(const GlobalType& type, const Budget& budget,
                                                Diagnostics& diagnostics,
                                                BranchHistory history = BranchHistory::none,
                                                std::optional<RoleId> viewer = std::nullopt);

/// Runs every check that can be finished within the budget, and warns of the others as `unchecked`.
/// The result has a Dfa only if that is small, or a check needed it. This adds expressions to the
/// protocol of `type`, so no other thread may use that meanwhile. Throws TooLarge.
CheckResult check_lazily(const LazyType& type, const Budget& budget, Diagnostics& diagnostics);

/// The lanes in which a lazy header can step the type, if it has any. `checked` is the result of
/// `check_lazily`.
std::optional<Lanes> lanes_of(const LazyType& type, const CheckResult& checked);

/// Explores and checks the type's states. Returns null if it has data, is unbounded, or has more
/// states than the budget allows.
std::shared_ptr<const Dfa> dfa_if_small(const LazyType& type, const Budget& budget,
                                        Diagnostics& diagnostics);

}  // namespace gtc::driver
