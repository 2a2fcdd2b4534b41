// Runs actions on one choice of a spec's inputs, and works out which other choices would run alike.
#pragma once

#include <set>

#include "compiler/branches/lazy_system.h"

namespace gtc {

// Note [Examples with inputs]
//
// An example must hold for all inputs that the assumptions allow. Its events are given, so the only
// unknowns are the inputs, and we use concolic execution. A run has actual values. Beside each
// variable it keeps a *shadow*, which is its value as an expression over the inputs. Each condition
// that the engine tests is noted in terms of the shadows, as true or as false. All inputs that meet
// these notes take the same path, and so get the same verdict. The solver then chooses inputs that
// no path so far covers, until there are none.
//
// Collections have no shadows. If a shadow reaches one, the path is narrowed to its actual value.

/// A program for the lazy engine: see Note [Programs].
class TracingProgram {
 public:
  struct Values : Valuation {
    /// For each variable, its shadow, or `no` if the inputs have no bearing on it. It is empty if
    /// the spec has no inputs.
    std::vector<ExprId> shadows;
  };

  /// Each run adds its notes to `path`, which is null if the spec has no inputs.
  TracingProgram(const LazySystem& system, llvm::ArrayRef<gt::Value> parts, std::set<ExprId>* path)
      : plain_(system.program(parts)),
        protocol_(system.store.protocol()),
        parts_(parts),
        path_(path) {}

  /// The values at the start of a run, given those of all the variables.
  Values start(const gtc::Values& variables) const;

  Values read(gt::detail::WordReader words) const;
  void write(const Values& values, gt::detail::WordWriter words) const;
  gt::detail::ActionResult act(std::uint32_t action, Values& values) const;
  bool has_strings() const { return plain_.has_strings(); }
  const gt::detail::RowShape* shapes() const { return plain_.shapes(); }
  std::uint32_t relaxed(std::uint32_t action, bool tests_locks) const {
    return plain_.relaxed(action, tests_locks);
  }

 private:
  static bool has_shadow(const Expr& leaf, const Values& values);
  ExprId actual(ExprId id, const Values& values) const;
  ExprId over_inputs(ExprId id, const Values& values) const;
  void fix_shadows(ExprId id, const Values& values) const;

  Program plain_;
  const Protocol& protocol_;
  llvm::ArrayRef<gt::Value> parts_;
  std::set<ExprId>* path_;
};

}  // namespace gtc
