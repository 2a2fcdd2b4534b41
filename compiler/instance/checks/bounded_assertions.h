// Checks an `assert` of a protocol with keys or collections. See Note [Instances] for the graphs
// that it uses, and Note [Cut-offs] for the number of values that it tries.
#pragma once

#include <optional>

#include "compiler/instance/checks/search.h"

namespace gtc {

/// Returns the fault if the assertion fails. It is the warning `unchecked` if the assertion could
/// be checked less far than is promised. The fault has no mark on the assertion yet. Throws
/// Undecided and TooLarge.
std::optional<Fault> check_on_instances(InstanceSearch& search, const Assertion& assertion);

}  // namespace gtc
