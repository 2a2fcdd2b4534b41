// Z3's linear constraints as our expressions, in the form in which people would write them.
#pragma once

#include "compiler/solver/session.h"

namespace gtc {

/// `formula` is made of the constants of `encoding`. Throws Undecided if it has an operator that
/// ours lack, or a number that is too large.
ExprId decode_formula(Z3Session& session, const Encoding& encoding, const z3::expr& formula);

}  // namespace gtc
