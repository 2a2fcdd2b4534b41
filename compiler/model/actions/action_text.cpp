// The part of expression_text.h that prints effects, actions and the values of variables.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <vector>

#include "compiler/model/expression_text.h"
#include "compiler/model/items.h"
#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// Whether the updates start with the `clear` and the loop that `c = d` becomes.
bool starts_with_copy(const Expressions& expressions, llvm::ArrayRef<Update> updates) {
  if (updates.size() < 3) return false;
  const Update& loop = updates[1];
  const Update& add = updates[2];
  if (updates[0].kind != Update::Kind::clear || loop.kind != Update::Kind::loop ||
      loop.body_size != 1 || loop.condition != ExprId::yes || add.kind != Update::Kind::add ||
      add.condition != ExprId::yes || add.collection != updates[0].collection ||
      add.values.size() != expressions.collection_of(loop.collection).columns.size())
    return false;
  return llvm::all_of(llvm::enumerate(add.values), [&](const auto& each) {
    const Expr& value = expressions[each.value()];
    return value.op == Op::element && value.number == index(loop.binder) &&
           value.column == each.index();
  });
}

std::string change_text(const Protocol& protocol, const Update& update) {
  const Collection& collection = protocol.expressions.collection_of(update.collection);
  const llvm::ArrayRef<ExprId> values = update.values;
  if (update.kind == Update::Kind::clear) return collection.name + " = {}";
  if (update.kind == Update::Kind::pop_first) return concat("pop_first(", collection.name, ")");
  if (update.kind == Update::Kind::pop_last) return concat("pop_last(", collection.name, ")");
  if (update.kind == Update::Kind::remove)
    return concat(collection.name, " -= ", tuple_text(protocol, values));
  if (collection.kind != Collection::Kind::map)
    return concat(collection.name, " += ", tuple_text(protocol, values));
  return concat(collection.name, "[",
                tuple_text(protocol, values.take_front(collection.key_columns)),
                "] = ", tuple_text(protocol, values.drop_front(collection.key_columns)));
}

std::string updates_text(const Protocol& protocol, llvm::ArrayRef<Update> updates) {
  std::vector<std::string> texts;
  while (!updates.empty()) {
    const Update& update = updates.front();
    const std::string where =
        update.condition != ExprId::yes ? " where " + to_text(protocol, update.condition) : "";
    std::size_t length = 1 + update.body_size;
    if (starts_with_copy(protocol.expressions, updates)) {
      texts.push_back(concat(to_text(protocol, update.collection), " = ",
                             to_text(protocol, updates[1].collection), where));
      length = 3;
    } else if (update.kind == Update::Kind::loop) {
      texts.push_back(concat("for ", visit_text(protocol, update.binder, update.collection), where,
                             " { ", updates_text(protocol, updates.slice(1, update.body_size)),
                             " }"));
    } else {
      texts.push_back(change_text(protocol, update) + where);
    }
    updates = updates.drop_front(length);
  }
  return llvm::join(texts, ", ");
}

/// The column of a row that the condition equates with something, or null.
const Expr* equated_column(const Expressions& expressions, ExprId condition) {
  if (expressions[condition].op != Op::equal) return nullptr;
  for (const ExprId side : expressions[condition].operands) {
    const Expr& read = expressions[side];
    if (read.op == Op::entry || read.op == Op::first || read.op == Op::last) return &read;
  }
  return nullptr;
}

/// Brings together the equations on the columns of one row, so that they can print as one on a
/// tuple. They are apart if only some of them read the event.
void gather_tuples(const Expressions& expressions, llvm::MutableArrayRef<ExprId> conjuncts) {
  const auto column_of = [&](ExprId id) { return equated_column(expressions, id)->column; };
  for (ExprId* next = conjuncts.begin(); next != conjuncts.end();) {
    const Expr* read = equated_column(expressions, *next);
    if (read == nullptr) {
      ++next;
      continue;
    }
    ExprId* end = std::stable_partition(next, conjuncts.end(), [&](ExprId id) {
      const Expr* other = equated_column(expressions, id);
      return other != nullptr && other->op == read->op && other->operands == read->operands;
    });
    std::ranges::stable_sort(next, end, {}, column_of);
    next = end;
  }
}

template <class IsWanted>
std::string describe_those(const Protocol& protocol, llvm::ArrayRef<gt::Value> variables,
                           IsWanted is_wanted) {
  std::set<ExprId> leaves;
  for (const VariableId id : protocol.variables.ids()) {
    if (is_wanted(protocol.variables[id])) leaves.insert(protocol.expression_of(id));
  }
  return describe_values(protocol, leaves, variables);
}

/// Whether a part tells a reader something that the other `leaves` do not. The zero of a field that
/// is absent, or that has another type, does not.
bool is_telling(const Expressions& expressions, const EventPart& part,
                const std::set<ExprId>& leaves, llvm::ArrayRef<gt::Value> parts) {
  using Kind = EventPart::Kind;
  const auto has_value = [](Kind kind) { return kind == Kind::field || kind == Kind::items; };
  if (part.kind == Kind::has_integer || part.kind == Kind::symbol) return false;
  if (part.kind != Kind::has_field && !has_value(part.kind)) return true;
  bool is_absent = false;
  bool is_read = false;
  for (const ExprId id : leaves) {
    if (expressions[id].op != Op::part) continue;
    const EventPart& other = expressions[id_at<PartId>(expressions[id].number)];
    if (other.name != part.name) continue;
    const bool holds = parts[expressions[id].number].integer() != 0;
    if (other.kind == Kind::has_integer && part.kind == Kind::field &&
        holds == (part.type == FieldType::string))
      return false;
    is_absent |= other.kind == Kind::has_field && !holds;
    is_read |= has_value(other.kind);
  }
  return part.kind == Kind::has_field ? is_absent || !is_read : !is_absent;
}

std::string shortened_text(Literal value) {
  constexpr std::size_t longest_value = 60;
  if (auto* text = std::get_if<std::string>(&value)) *text = shortened(*text, longest_value);
  return to_text(value);
}

std::string packed_text(std::string_view packed) {
  return concat("[", abridged(texts_of(unpack_literals(packed), shortened_text), 12), "]");
}

}  // namespace

std::string to_text(const Protocol& protocol, const Assignments& assignments) {
  std::vector<std::string> texts;
  for (const auto [variable, value] : assignments)
    texts.push_back(concat(protocol.variables[variable].name, " = ", to_text(protocol, value)));
  return llvm::join(texts, ", ");
}

std::string to_text(const Protocol& protocol, const Updates& updates) {
  return updates_text(protocol, updates);
}

std::string to_text(const Protocol& protocol, ActionId id) {
  const Expressions& expressions = protocol.expressions;
  const auto& [guard, where, assignments, updates] = expressions[id];
  llvm::SmallVector<ExprId> conjuncts = expressions.conjuncts(guard);
  conjuncts.append(expressions.conjuncts(where));
  llvm::erase_if(conjuncts, [&](ExprId each) {
    return expressions[each].op == Op::is_next || expressions[each].op == Op::is_unlocked;
  });
  gather_tuples(expressions, conjuncts);
  std::vector<std::string> effects;
  if (!assignments.empty()) effects.push_back(to_text(protocol, assignments));
  if (!updates.empty()) effects.push_back(to_text(protocol, updates));
  std::vector<std::string> parts;
  if (!conjuncts.empty()) parts.push_back("where " + conjunction_text(protocol, conjuncts));
  if (!effects.empty()) parts.push_back("do " + llvm::join(effects, ", "));
  return llvm::join(parts, " ");
}

std::string describe_values(const Protocol& protocol, const std::set<ExprId>& leaves,
                            llvm::ArrayRef<gt::Value> variables, llvm::ArrayRef<gt::Value> parts) {
  std::vector<std::string> texts;
  std::vector<std::string> of_variables;
  for (const ExprId id : leaves) {
    const Expr& leaf = protocol.expressions[id];
    if (leaf.op == Op::collection || leaf.op == Op::element) continue;
    const std::string start = to_text(protocol, id) + " = ";
    if (!leaf.reads_event) {
      of_variables.push_back(start + shortened_text(to_literal(variables[leaf.number], leaf.type)));
      continue;
    }
    const EventPart& part = protocol.expressions[id_at<PartId>(leaf.number)];
    if (parts.empty() || !is_telling(protocol.expressions, part, leaves, parts)) continue;
    const gt::Value value = parts[leaf.number];
    texts.push_back(start + (is_packed(part) ? packed_text(value.string())
                                             : shortened_text(to_literal(value, leaf.type))));
  }
  llvm::append_range(texts, of_variables);
  return abridged(texts, 16);
}

std::string describe_inputs(const Protocol& protocol, llvm::ArrayRef<gt::Value> variables) {
  return describe_those(protocol, variables, [](const Variable& each) { return !each.initial; });
}

std::string describe_variables(const Protocol& protocol, llvm::ArrayRef<gt::Value> variables) {
  return describe_those(protocol, variables, [](const Variable& each) { return !each.is_local; });
}

}  // namespace gtc
