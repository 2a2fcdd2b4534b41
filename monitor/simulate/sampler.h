// Chooses values for inputs and events that meet a protocol's conditions.
#pragma once

#include <optional>
#include <random>

#include "compiler/model/examples.h"
#include "compiler/solver/solver.h"
#include "monitor/engine/lazy_dfa.h"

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

  /// Chooses the inputs, and returns an entry for each variable. Throws Failure if no inputs meet
  /// the assumptions.
  Literals start();

  /// An event of `symbol` that meets `given`, in which variables have the state's values. It
  /// prefers one that the state accepts, and returns nothing only if no event meets `given`.
  std::optional<Sample> allowed(const State& state, SymbolId symbol, ExprId given = ExprId::yes);
  /// An event of `symbol` that a condition refuses, if a few guesses find one.
  std::optional<Sample> refused(const State& state, SymbolId symbol);

 private:
  Literal guess(FieldType type, const Values& variables);
  std::optional<Sample> guess_event(const State& state, SymbolId symbol, ExprId given,
                                    gt::Reason wanted);
  std::optional<Solution> solve(ExprId formula, const Values& variables = {});
  void add_constants(ExprId id);

  LazyDfa& dfa_;
  Protocol protocol_;
  Examples examples_;
  Solver solver_;
  std::mt19937_64 random_;
  std::set<ExprId> constants_;
};

}  // namespace gtc::monitor
