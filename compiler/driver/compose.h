// Protocols that are put together from the texts of several specs.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/model/protocol.h"
#include "compiler/support/limits.h"

namespace gtc {

/// A spec's text, or two compositions in a sequence, choice or fork.
struct Composition {
  std::optional<Term::Kind> kind = {};
  std::shared_ptr<const Composition> first = {};
  std::shared_ptr<const Composition> second = {};
  std::string name = {};
  std::string text = {};
};

/// What one side of a composition would be on its own.
struct Side {
  TermId main;
  /// The variables that it declares, each with its first value unless it is an input.
  std::map<VariableId, std::optional<ExprId>> variables = {};
  std::vector<Claim> assumptions = {};
  std::vector<Claim> invariants = {};
  bool has_timers = false;
};

struct Composed {
  Protocol protocol;
  /// Of the outermost composition. None for a text.
  std::vector<Side> sides = {};
};

/// A variable that both sides declare is one. In a sequence, what the second side says of its start
/// is then a precondition, and no more a fact. Returns nothing, having said why, if a text is ill
/// formed, two declarations clash, or a limit is passed.
std::optional<Composed> read_composition(const Composition& composition, Sources& sources,
                                         Diagnostics& diagnostics);

/// For a sequence of two sides that pass the checks on their own: whether it surely does too, since
/// the first's postcondition entails the second's precondition and nothing else lets them meet.
/// Warns if it does not entail that.
bool meets_obligation(Composed sequence, const Budget& budget, Diagnostics& diagnostics);

}  // namespace gtc
