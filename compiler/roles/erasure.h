// A role's view of a spec with keys or collections, of which a solver can tell nothing.
#pragma once

#include "compiler/roles/view_type.h"

namespace gtc {

// Note [Erasure]
//
// The view is the spec's type with `end` in place of each message that the role does not see. For
// sequences, choices, forks and loops, that allows exactly what the role can see of the spec's
// traces. Everything else must be weakened, so that the view never refuses what the spec allows:
//
// - A variable that an unseen message assigns is *unknown*, and so is all that is computed from it.
//   Conditions on unknowns are dropped, and so are constraints and timers that involve unseen
//   messages.
// - A guard or a `let` is evaluated when the next message comes. If that may be an unseen one, the
//   role cannot tell what the variables were then, unless they never change.
// - A handler may interrupt while the body has a next message, seen or not. So an unseen message in
//   the body of a `catch` stays, as one that is optional and whose condition never holds.
// - A timeout fires only where the type offers it. The role knows when that is if one branch of a
//   fork has all its uses and all the messages that arm it, and nothing unseen comes into that.

/// Throws Failure if the role does not see all the messages of a handler.
ViewType erase_unseen(const Dfa& spec, const IdVector<SymbolId, bool>& seen);

}  // namespace gtc
