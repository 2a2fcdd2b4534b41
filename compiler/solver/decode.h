// Translates Z3's linear constraints back into expressions, arranged as a person would write them.
#pragma once

#include "compiler/solver/session.h"

namespace gtc {

/// Returns `formula` as an expression. All its constants must come from `encoding`. Throws
/// Undecided if it has an operator that expressions lack, or a number beyond 64 bits.
ExprId decode_formula(Z3Session& session, const Encoding& encoding, const z3::expr& formula);

}  // namespace gtc
