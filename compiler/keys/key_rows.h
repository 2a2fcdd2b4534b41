// What the parts of the lowering share: collections whose first columns are the values of keys, and
// the ways to add to a protocol.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>
#include <vector>

#include "compiler/model/lowering.h"

namespace gtc {

/// A set whose columns are those of `keys`, or with `values` a map from those to them.
Collection collection_by_keys(const Protocol& protocol, std::string name, Span span,
                              llvm::ArrayRef<KeyId> keys, llvm::ArrayRef<FieldType> values = {});

/// The parts of the message's events that fill the columns of `keys`. It must mention them all.
std::vector<ExprId> mentioned_values(const Protocol& protocol, MessageId message,
                                     llvm::ArrayRef<KeyId> keys);

/// Adds updates that remove each row which agrees with an event of `message` on the keys `fixed`.
/// `keys` are all those of the collection.
void remove_agreeing_rows(const Protocol& protocol, CollectionId collection,
                          llvm::ArrayRef<KeyId> keys, MessageId message,
                          llvm::ArrayRef<KeyId> fixed, Updates& updates);

/// Adds a variable that starts at zero, and that reports do not show.
VariableId add_hidden_variable(Protocol& protocol, std::string name, Span span, FieldType type);

/// Gives a message term another action, and records which one the source gave it.
void replace_action(Term& term, ActionId action, Lowering& lowering);

}  // namespace gtc
