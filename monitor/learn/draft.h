// Writing a mined tree and its messages as a Protocol that a person can read.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/model/protocol.h"
#include "monitor/learn/messages.h"
#include "monitor/learn/mining/tree.h"

namespace gtc::learn {

struct Draft {
  /// It lacks a description, and its parts have no places in a source.
  Protocol protocol = {};
  /// Indexed by activity. One that the tree leaves out as noise has no message.
  std::vector<std::optional<MessageId>> message_of = {};
};

/// The protocol is named after `title`. Large parts of the tree become definitions, and the counts
/// and delays become descriptions.
Draft draft_of(const Tree& tree, const LearnedMessages& messages, const Observed& observed,
               const std::string& title);

}  // namespace gtc::learn
