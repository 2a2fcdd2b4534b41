// The part of `copy_branches` that gives each value of a key its own constraints and timeouts.
//
// A constraint follows the name of a message. So a message that a keyed constraint names gets a
// *variant* for each value, and so does a keyed timeout. All other messages stay as they are.
#pragma once

#include <map>
#include <vector>

#include "compiler/instance/copies.h"

namespace gtc {

/// The condition that an event has the value with this number at the place of `mention`.
ExprId test_of_key(Copies& copies, const Mention& mention, llvm::ArrayRef<KeyColumns> tracked,
                   std::size_t number);

class CopiedRules {
 public:
  CopiedRules(const Protocol& source, Copies& copies);

  /// The keys for whose values the message needs variants.
  const std::set<KeyId>& keys_of(MessageId message) const { return keys_[message]; }
  /// `numbers` must have all of those keys.
  MessageId variant(MessageId message, const KeyNumbers& numbers);
  /// Replaces the constraints and timeouts by those of the variants. Call it once, at the end.
  void finish();

 private:
  MessageId add_message(Message message, MessageId original);
  std::vector<MessageId> variants_for(MessageId message, const KeyNumbers& numbers) const;
  Condition condition_for(const Condition& condition, const KeyNumbers& numbers) const;
  void add_constraint(const Constraint& constraint, MessageId subject, const KeyNumbers& numbers);
  void add_timeout(const Timer& timer, MessageId timeout, const KeyNumbers& numbers);
  bool has_others(const KeyNumbers& numbers) const;

  const Protocol& source_;
  Copies& copies_;
  IdVector<MessageId, std::set<KeyId>> keys_;
  IdVector<MessageId, std::map<KeyNumbers, MessageId>> variants_;
};

}  // namespace gtc
