// Decides whether what the roles have each sent and received fits one run of a protocol. This is
// the test for the causal order.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "compiler/roles/projection.h"

namespace gtc {

// Note [Histories]
//
// A role's *history* is the sequence of its own sends and receptions. An execution follows the
// protocol in the causal order if there is one run of the protocol in which each role's events
// begin with its history.
//
// Histories grow without end, so a search that kept them whole would never meet a state twice, and
// could not finish on a protocol with a loop. So we keep only their recent parts. Suppose that an
// event is first in the histories of its sender and all its receivers, and that every run which
// fits the histories can be reordered to start with it. Then the event is *settled*: it is removed
// from the histories, and the protocol's state moves past it.
//
// For most protocols only finitely many remainders are left. The search then ends, and proves that
// no execution breaks the protocol.

/// The histories of all the roles. See Note [Histories].
struct RoleHistories {
  /// The protocol's state after the settled events.
  StateId settled = Automaton::initial;
  /// Each role's events that are not yet settled, oldest first.
  IdVector<RoleId, llvm::SmallVector<LabelId, 4>> ahead = {};
};

/// Matches histories against a protocol's automaton. That must be minimal, because orders of events
/// are compared by the states that they lead to. All functions may throw TooLarge.
class HistoryMatcher {
 public:
  HistoryMatcher(const Automaton& global, const Routes& routes, WorkBudget& work)
      : global_(global), routes_(routes), work_(work) {}

  /// Settles as many events as it can.
  void settle(RoleHistories& histories);

  /// Whether there is a run in which each role's events begin with its history.
  bool fit_a_run(const RoleHistories& histories) { return match(histories, /*is_whole=*/false); }
  /// Whether there is a complete run in which each role's events are exactly its history.
  bool fit_a_complete_run(const RoleHistories& histories) {
    return match(histories, /*is_whole=*/true);
  }

 private:
  /// How an event compares with the histories of its sender and receivers. It is `yes` if the event
  /// is next in all of them, and `no` if one has another event next. Otherwise some have run out,
  /// and it is `open`.
  enum class Fit : std::uint8_t { no, open, yes };

  /// `positions` says how many events of each history have been matched. Empty means none.
  Fit fit(const RoleHistories& histories, LabelId label, Words positions = {}) const;
  std::optional<Edge> settled_edge(const RoleHistories& histories);
  bool can_go_first(StateId state, Edge edge);
  bool match(const RoleHistories& histories, bool is_whole);

  const Automaton& global_;
  const Routes& routes_;
  WorkBudget& work_;
  llvm::DenseMap<std::pair<std::uint32_t, std::uint32_t>, bool> can_go_first_;
};

}  // namespace gtc
