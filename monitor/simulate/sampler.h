// Chooses values for inputs and events that meet a protocol's conditions.
#pragma once

#include <optional>
#include <random>
#include <set>
#include <utility>
#include <vector>

#include "compiler/model/examples.h"
#include "compiler/solver/solver.h"
#include "monitor/engine/lazy_dfa.h"
#include "monitor/simulate/row_solver.h"
#include "monitor/simulate/simulator.h"

namespace gtc::monitor {

/// A sampler guesses near the spec's constants and the variables' values, which gives variety, and
/// asks the solver only when the guesses fail.
class Sampler {
 public:
  Sampler(LazyDfa& dfa, const Budget& budget, std::uint64_t seed);

  LazyDfa& dfa() const { return dfa_; }
  /// A copy of the program's protocol. Sampling adds expressions, which the program's must not get.
  const Protocol& protocol() const { return protocol_; }
  const Examples& examples() const { return examples_; }

  /// Whether the protocol has keys, collections, arrays or optional fields, or reads `now`.
  bool has_rows() const { return has_rows_; }
  void reseed(std::uint64_t seed) { random_.seed(seed); }

  /// Chooses the inputs, and returns an entry for each variable. Throws Failure if no inputs meet
  /// the assumptions.
  Literals start();
  /// The same, for a start at which the condition on the variables holds. It may find none.
  std::optional<Literals> start_where(ExprId condition);

  /// An event of `symbol` that meets `given`, in which variables have the state's values. It
  /// prefers one that the state accepts, and returns nothing only if no event meets `given`.
  std::optional<Sample> allowed(const State& state, SymbolId symbol, Duration now,
                                ExprId given = ExprId::yes);
  /// The same for a caller that has no use for a refused event. It may still return one.
  std::optional<Sample> accepted(const State& state, SymbolId symbol, Duration now,
                                 ExprId given = ExprId::yes);
  /// An event that the state accepts after a pause, and no later than `latest`, because a condition
  /// reads `now`.
  std::optional<TimedEvent> accepted_later(const State& state, SymbolId symbol, ExprId given,
                                           Duration now, Duration latest);
  /// An event of `symbol` that a condition or its branch refuses, if a few guesses find one.
  std::optional<Sample> refused(const State& state, SymbolId symbol, Duration now);

  /// Whether a search since the last call has ended with neither an accepted event nor the proof
  /// that there is none.
  bool take_has_given_up() { return std::exchange(has_given_up_, false); }

  /// Zeros for all the parts of an event, except its time.
  Literals blank_parts(Duration now) const;

 private:
  /// A way in which a state may take an event, with the values that its action starts from.
  struct Move {
    MessageId message;
    ActionId action;
    Valuation values;
  };

  std::optional<Sample> with_scalars(const State& state, SymbolId symbol, ExprId given);
  Literal guess(FieldType type, const Values& variables);
  std::optional<Sample> guess_event(const State& state, SymbolId symbol, ExprId given,
                                    gt::Reason wanted);
  std::optional<Solution> solve(ExprId formula, const Values& variables = {});
  void add_constants(ExprId id);

  // These are in sampler_rows.cpp.
  std::vector<Move> moves(const State& state, SymbolId symbol) const;
  bool is_event_of(const Sample& event, const Valuation& values, ExprId given) const;
  /// Unless it `aims_to_pass`, it steers each of the user's conditions either way.
  std::optional<Sample> steered_guess(const Move& move, SymbolId symbol, ExprId given, Duration now,
                                      bool aims_to_pass);
  std::set<PartId> fixed_parts(MessageId message, bool keeps_keys) const;
  std::optional<Sample> solved(const Move& move, const Sample& guessed, ExprId given,
                               bool keeps_keys, bool& is_unsure);
  std::optional<Sample> accepted_with_rows(const State& state, SymbolId symbol, ExprId given,
                                           Duration now);
  std::optional<Sample> any_with_rows(const State& state, SymbolId symbol, ExprId given,
                                      Duration now);
  std::optional<Sample> refused_with_rows(const State& state, SymbolId symbol, Duration now);

  LazyDfa& dfa_;
  Protocol protocol_;
  Examples examples_;
  Solver solver_;
  RowSolver row_solver_;
  bool has_rows_;
  bool has_given_up_ = false;
  std::mt19937_64 random_;
  std::set<ExprId> constants_;
};

}  // namespace gtc::monitor
