// Reads the `FIELD=VALUE` words that follow an event's name in a walk by hand.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <set>
#include <string>

#include "compiler/model/protocol.h"

namespace gtc::monitor {

/// The condition that an event of the `messages` has the values in `text`. `read` has the parts
/// that may be given, and `name` is what to call the event. Throws a Failure whose message says
/// what is wrong.
///
/// A role key may be given by its own name, and an array as `a,b` or `[a,b]`. An optional field is
/// left out by `FIELD=`. A key without a type is a string if it is in quotes or is no int.
ExprId read_given_values(const Protocol& protocol, llvm::ArrayRef<MessageId> messages,
                         const std::set<ExprId>& read, const std::string& name,
                         llvm::StringRef text);

}  // namespace gtc::monitor
