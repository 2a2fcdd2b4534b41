// Composing global types at run time, for the library: reading the texts of several specs into one
// protocol, and a quick test that a sequence of two checked specs is correct.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/model/protocol.h"
#include "compiler/support/limits.h"

namespace gtc {

/// A tree of specs. A node with a `kind` joins `first` and `second` in a sequence, choice or fork.
/// A node without one is a `text`, which reports call `name`.
struct Composition {
  std::optional<Term::Kind> kind = {};
  std::shared_ptr<const Composition> first = {};
  std::shared_ptr<const Composition> second = {};
  std::string name = {};
  std::string text = {};
};

/// What one operand of a composition declares. Its ids are those of the composed protocol.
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
  /// The two operands of the outermost composition. It is empty for a single text.
  std::vector<Side> sides = {};
};

/// Reads all the texts into one protocol. The sides share the variables that both declare. In a
/// sequence, the second side's first values and assumptions about those become a precondition that
/// the first side must establish. Returns nothing, having reported why, if a text is ill formed,
/// two declarations clash, or a limit is passed.
std::optional<Composed> read_composition(const Composition& composition, Sources& sources,
                                         Diagnostics& diagnostics);

/// Takes a sequence of two sides that each pass the checks. Returns true if the sequence surely
/// passes them too, because the first's postcondition entails the second's precondition and the
/// sides cannot interfere in any other way. Warns if that entailment fails.
bool meets_obligation(Composed sequence, const Budget& budget, Diagnostics& diagnostics);

}  // namespace gtc
