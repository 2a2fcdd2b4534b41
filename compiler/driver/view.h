// One role's view, in place of the whole protocol.
#pragma once

#include <memory>
#include <string_view>

#include "compiler/driver/compile.h"

namespace gtc {

/// Makes the automaton of a spec that passed its checks that of `role`'s sends and receptions. Its
/// symbols stay as they are. Throws Failure if there is no such role, or it cannot be projected.
void take_view(Compiled& compiled, std::string_view role, const Budget& budget);

/// The same view with lazy tables, for a monitor. Its type has a definition for each state.
std::unique_ptr<Compiled> with_lazy_tables(std::unique_ptr<Compiled> view, const Budget& budget);

}  // namespace gtc
