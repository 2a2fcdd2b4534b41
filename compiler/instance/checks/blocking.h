// The checks for `deadlock` and `stuck` in a protocol with keys or collections.
//
// A fresh value of a key can usually start a branch, so the whole protocol is seldom blocked. It is
// a fault too if one branch can neither go on nor end, whatever the rest of the protocol does. That
// is reported where the branch's own state shows it: its next messages fail for all values that
// others can still give the variables, or wait for messages that only this branch takes. A branch
// that a `catch` can abandon is never blocked in this sense.
#pragma once

#include <optional>

#include "compiler/instance/checks/search.h"

namespace gtc {

/// `code` is `deadlock` for what is blocked whatever the values are, and `stuck` for the rest. Both
/// throw Undecided.
std::optional<Fault> find_blocked_protocol(InstanceSearch& search, Code code);
std::optional<Fault> find_blocked_branch(InstanceSearch& search, Code code);

}  // namespace gtc
