// Which part of an event keeps it from being the message that it was meant to be.
#pragma once

#include <string>
#include <vector>

#include "monitor/conversations/finding_builder.h"

namespace gtc::monitor {

/// A sentence for each difference from the closest message that has the event's label: an expected
/// one, or any if the event is unknown. If none has the label, it offers a likely spelling.
std::vector<std::string> near_miss(LazyDfa& dfa, const EventClassifier& classifier,
                                   const RoleBindings& roles, const Refusal& refusal);

}  // namespace gtc::monitor
