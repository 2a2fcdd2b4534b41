// Lowers the timers that have keys to maps, and to the actions that keep those.
#pragma once

#include "compiler/model/lowering.h"

namespace gtc {

// Note [Timers as maps]
//
// A keyed timer is an ordered map with a row for each key that it is armed for. The row belongs to
// the key's value and not to a branch, so a deadline stays armed when a `catch` ends the `each`.
// Note [Dynamic timers] says how an engine runs the actions and fires the rows.
//
// The map is ordered by a row's due time, or else by a mark that puts it after all those:
//
//   blocked   a timeout that the key's branch does not have next. The branch's next event looks at
//             it again. If the branch cannot take it before it is armed anew, the row is removed,
//             and so ids that come and go leave nothing behind.
//   waiting   a timeout that was due and was refused. Any event that may allow it unmarks it.
//   idle      a running branch whose timer is not armed
//   shared    a running branch whose timer is the *shared* one, which is kept in variables
//
// Only a timer that a message can arm without having all its keys uses the last two. That message
// arms it for each branch that is *running*: one that has a row in its own map, and can take some
// further event. So here too every running branch has a row. A message without any key sets the
// shared timer, and marks as `shared` the rows that are *apart* from it. A row comes to be apart
// only by an event with its key, or by firing, which pays for that visit: a heartbeat takes
// amortised constant time. When the shared timer is due, its rows are given its due time, and then
// fire one by one.

/// Fills `lowering.timers`, for a protocol whose `each` have all been lowered. It adds to that
/// protocol's variables and collections, and to the actions of its terms.
void lower_timers(Protocol& lowered, Lowering& lowering);

}  // namespace gtc
