// Questions about all the ways in which a reduced protocol can be enacted.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "compiler/bspl/reduce.h"
#include "compiler/support/limits.h"

namespace gtc::bspl {

struct Event {
  /// Its place in Reduced::messages.
  std::size_t message;
  /// None for its emission. A sender does not receive its own message.
  std::optional<AgentId> receiver = {};
};

struct History {
  std::vector<Event> events;
  bool is_shortest = true;
};

/// Each question has a budget of its own, and throws Undecided once that is spent.
class HistorySolver {
 public:
  explicit HistorySolver(const Budget& budget);
  HistorySolver(const HistorySolver&) = delete;
  HistorySolver& operator=(const HistorySolver&) = delete;
  ~HistorySolver();

  /// The questions that follow are about this, which must outlast them.
  void take(const Reduced& reduced);

  /// One in which two messages bind a fact.
  std::optional<History> find_conflict();
  /// One after which nothing can happen, and in which a goal is unbound.
  std::optional<History> find_dead_end();
  /// Sets `is_sent` for each schema that some history has.
  void mark_sent(IdVector<SchemaId, bool>& is_sent);

 private:
  struct Session;
  class Formula;

  Formula& formula();

  std::size_t max_effort_;
  const Reduced* reduced_ = nullptr;
  std::unique_ptr<Session> session_;
  std::unique_ptr<Formula> formula_;
};

}  // namespace gtc::bspl
