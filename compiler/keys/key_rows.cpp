#include "compiler/keys/key_rows.h"

#include <llvm/ADT/STLExtras.h>

#include <cassert>
#include <utility>

#include "compiler/model/structure.h"

namespace gtc {

Collection collection_by_keys(const Protocol& protocol, std::string name, Span span,
                              llvm::ArrayRef<KeyId> keys, llvm::ArrayRef<FieldType> values) {
  std::vector<FieldType> columns;
  for (const KeyId key : keys) llvm::append_range(columns, key_columns(protocol.keys[key]));
  const auto key_count = static_cast<std::uint32_t>(columns.size());
  llvm::append_range(columns, values);
  return {.name = std::move(name),
          .span = span,
          .kind = values.empty() ? Collection::Kind::set : Collection::Kind::map,
          .columns = std::move(columns),
          .key_columns = key_count,
          .capacity_name = protocol.keys[keys.back()].name};
}

std::vector<ExprId> mentioned_values(const Protocol& protocol, MessageId message,
                                     llvm::ArrayRef<KeyId> keys) {
  std::vector<ExprId> values;
  for (const KeyId key : keys) {
    const Mention* mention = mention_of(protocol.messages[message], key);
    assert(mention != nullptr && "the message mentions the key");
    llvm::append_range(values, key_values(protocol, *mention));
  }
  return values;
}

void remove_agreeing_rows(const Protocol& protocol, CollectionId collection,
                          llvm::ArrayRef<KeyId> keys, MessageId message,
                          llvm::ArrayRef<KeyId> fixed, Updates& updates) {
  Expressions& expressions = protocol.expressions;
  const ExprId rows = expressions.collection(collection);
  if (fixed.empty()) {
    updates.push_back({Update::Kind::clear, rows});
    return;
  }
  const BinderId row = expressions.add_binder();
  std::vector<ExprId> row_key;
  std::vector<ExprId> equations;
  for (const KeyId key : keys) {
    const std::size_t first = row_key.size();
    for (const FieldType type : key_columns(protocol.keys[key]))
      row_key.push_back(expressions.element(row, static_cast<std::uint32_t>(row_key.size()), type));
    if (!llvm::is_contained(fixed, key)) continue;
    const std::vector<ExprId> values = mentioned_values(protocol, message, key);
    for (std::size_t i = 0; i < values.size(); ++i)
      equations.push_back(expressions.make(Op::equal, {row_key[first + i], values[i]}));
  }
  updates.push_back({Update::Kind::loop, rows, {}, expressions.all(equations), row, 1});
  updates.push_back({Update::Kind::remove, rows, std::move(row_key)});
}

VariableId add_hidden_variable(Protocol& protocol, std::string name, Span span, FieldType type) {
  return protocol.variables.add(
      {std::move(name), span, type, protocol.expressions.literal(zero_of(type)), true});
}

void replace_action(Term& term, ActionId action, Lowering& lowering) {
  if (action != term.action) lowering.source_actions[action] = lowering.source_action(term.action);
  term.action = action;
}

}  // namespace gtc
