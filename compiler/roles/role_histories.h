// Whether what the roles have each done fits one run of a protocol.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "compiler/roles/projection.h"

namespace gtc {

// Note [Histories]
//
// Histories grow for ever, so a search through them could never finish. But once every run that
// fits them can start with a certain event, that event is settled: it is struck from the histories,
// and the protocol's state moves on. Most protocols then leave only finitely many remainders, and
// the search becomes a proof.

/// A state of the protocol, and the sends and receptions of each role since.
struct RoleHistories {
  StateId settled = Automaton::initial;
  IdVector<RoleId, llvm::SmallVector<LabelId, 4>> ahead = {};
};

/// The protocol's automaton must be minimal. Its functions throw TooLarge.
class HistoryMatcher {
 public:
  HistoryMatcher(const Automaton& global, const Routes& routes, WorkBudget& work)
      : global_(global), routes_(routes), work_(work) {}

  void settle(RoleHistories& histories);

  /// Whether some run gives each role its history, and perhaps more after it.
  bool fit_a_run(const RoleHistories& histories) { return match(histories, /*is_whole=*/false); }
  /// Whether some complete run gives each just its history.
  bool fit_a_complete_run(const RoleHistories& histories) {
    return match(histories, /*is_whole=*/true);
  }

 private:
  /// Whether it is next for all the roles of an event, for none that has a next one, or open.
  enum class Fit : std::uint8_t { no, open, yes };

  /// `positions` are those of the roles in their histories, or empty at the start.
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
