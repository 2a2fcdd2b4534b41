// Searches all the enactments of a reduced protocol at once, with Z3. See Note [Histories as
// formulas].
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "compiler/bspl/reduce.h"
#include "compiler/solver/solver.h"

namespace gtc::bspl {

/// The emission or a reception of a message.
struct Event {
  /// The position of the message in Reduced::messages.
  std::size_t message;
  /// The agent that receives the message, or nothing for its emission. A sender never receives its
  /// own message.
  std::optional<AgentId> receiver = {};
};

/// The events of one enactment, in an order in which they can happen.
struct History {
  std::vector<Event> events;
  /// False if the search for a history with fewer events gave up.
  bool is_shortest = true;
};

/// Finds histories with given properties. Each question has the whole budget, and throws Undecided
/// once that is spent.
class HistorySolver {
 public:
  /// Both arguments must outlive the solver. The solvers of several protocols can share a session.
  HistorySolver(Z3Session& session, const Reduced& reduced);
  ~HistorySolver();

  /// Returns a history in which two messages bind the same fact, which shows that the protocol is
  /// unsafe.
  std::optional<History> find_conflict();
  /// Returns a history after which nothing can happen although a goal is unbound, which shows that
  /// the protocol is not live.
  std::optional<History> find_dead_end();
  /// Sets `is_sent` for each schema that is sent in some history.
  void mark_sent(IdVector<SchemaId, bool>& is_sent);

 private:
  class Formula;

  std::unique_ptr<Formula> formula_;
};

}  // namespace gtc::bspl
