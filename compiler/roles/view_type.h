// A role's view of a protocol with data or timers, written as a protocol of its own. Every engine
// and back end can then take it as it takes any other.
#pragma once

#include <memory>

#include "compiler/dfa/dfa.h"

namespace gtc {

struct ViewType {
  /// It has the spec's roles, messages and symbols, and its keys are not lowered. It is null if the
  /// role sees everything, so that the spec is its view.
  std::shared_ptr<const Protocol> protocol;
  /// False if it may accept more than the role can really see.
  bool is_exact = true;
};

/// Throws Failure. See Note [What a role knows].
ViewType view_type(const Dfa& spec, RoleId role, const Budget& budget);

/// Takes out the view's foreign deadlines, and leaves its foreign timeouts with nothing to arm
/// them.
void drop_timers(Protocol& view, const std::vector<TimerId>& foreign);

}  // namespace gtc
