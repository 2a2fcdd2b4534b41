// Works out which variables of a protocol can be written as a `let`. See Note [Writing a spec].
#pragma once

#include <set>

#include "compiler/model/protocol.h"

namespace gtc {

struct LetBindings {
  /// The variables that a `let` declares. All others are declared with `var`.
  std::set<VariableId> locals;
  /// For each definition, the locals that it uses and does not bind.
  IdVector<DefinitionId, std::set<VariableId>> parameters;
};

/// A `let` term of another notation may set a variable that is also used outside it. If it comes
/// before every event, this makes it the variable's initial value. Otherwise it throws Failure.
LetBindings bind_locals(Protocol& protocol, const IdVector<TermId, bool>& reached);

/// The variables that an action reads or sets.
std::set<VariableId> variables_of(const Expressions& expressions, ActionId action);

}  // namespace gtc
