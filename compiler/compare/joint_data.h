// The variables, conditions and timers of two specs in one protocol, so that one solver can relate
// them.
#pragma once

#include <array>
#include <map>
#include <set>
#include <vector>

#include "compiler/compare/pairing.h"
#include "compiler/dfa/expression_copier.h"

namespace gtc {

class JointData {
 public:
  /// Which variables and collections of the same name are one. Inputs of the same name always are.
  enum class Sharing : std::uint8_t { inputs, all_that_start_alike };

  /// One spec's edge, for the events of one joint symbol.
  struct Move {
    Edge edge;
    ExprId condition;
    Assignments assignments;
    Updates updates;
  };
  using Moves = std::map<SymbolId, std::vector<Move>>;

  /// The condition under which the events of each joint symbol arm or meet a timer.
  using Triggers = std::map<SymbolId, ExprId>;
  struct TimerTerms {
    Triggers starts;
    Triggers answers;
    std::vector<std::string> keys;
    /// In seconds.
    ExprId duration;
  };

  JointData(const Pairing& pairing, Sharing sharing);

  /// It has the joint alphabet's messages. Its terms only tell which parts of an event are read.
  Protocol& protocol() { return protocol_; }
  Expressions& expressions() { return protocol_.expressions; }

  ExprId copy(std::size_t side, ExprId id) { return copiers_.at(side).copy(id); }
  const Moves& moves(std::size_t side, StateId state);
  ExprId ending(std::size_t side, StateId state);
  const TimerTerms& timer(std::size_t side, TimerId id) const { return timers_.at(side)[id]; }
  /// A side's first values and assumptions.
  ExprId first_values(std::size_t side);
  ExprId assumptions(std::size_t side);
  /// Whether both specs have the Op::variable or Op::collection.
  bool is_shared(ExprId leaf) const { return shared_.contains(leaf); }

  /// Whether the timers leave no difference that the automata do not show: the timeouts that are
  /// paired are alike, and `own` has each deadline that it must meet, or a shorter one.
  bool are_timers_covered() const;

 private:
  void add_variables(Sharing sharing);
  std::optional<ExprId> partner_of(const Variable& second, Sharing sharing);
  void add_collections(std::size_t side);
  TimerTerms terms_of(std::size_t side, const Timer& timer);
  void note_read(SymbolId symbol, ExprId condition, const Assignments& assignments = {});

  const Pairing& pairing_;
  Protocol protocol_;
  std::array<IdVector<VariableId, ExprId>, 2> variables_;
  std::array<IdVector<CollectionId, ExprId>, 2> collections_;
  std::set<ExprId> shared_;
  std::vector<ExpressionCopier> copiers_;
  std::array<std::map<StateId, Moves>, 2> moves_;
  std::array<IdVector<TimerId, TimerTerms>, 2> timers_;
  std::set<std::pair<SymbolId, ActionId>> noted_;
};

}  // namespace gtc
