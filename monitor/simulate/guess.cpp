#include "monitor/simulate/guess.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/model/items.h"
#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"

namespace gtc::monitor {
namespace {

using PartKind = EventPart::Kind;

bool takes_message(const BranchState& state, MessageId message) {
  return std::ranges::binary_search(state.transitions, message, {},
                                    &BranchState::Transition::message);
}

Literal literal_in(const GrowingRows& rows, Row row, std::uint32_t column, FieldType type) {
  return to_literal(to_value(rows[row][column], type), type);
}

}  // namespace

Guess::Guess(const Protocol& protocol, const Valuation& values, MessageId message, Literals parts,
             const std::set<ExprId>& read, std::mt19937_64& random, Invent invent)
    : protocol_(protocol),
      values_(values),
      message_(message),
      parts_(std::move(parts)),
      random_(random),
      invent_(invent) {
  for (const ExprId leaf : read)
    invent_part(read_.emplace_back(id_at<PartId>(expressions_[leaf].number)));
  for (const Mention& mention : protocol.messages[message].mentions) invent_key(mention.key);
}

std::optional<PartId> Guess::free_part(ExprId id) const {
  const auto own = id_at<PartId>(expressions_[id].number);
  if (expressions_[id].op != Op::part || settled_.contains(own)) return std::nullopt;
  return own;
}

void Guess::set(PartId id, Literal value) {
  if (settled_.insert(id).second) parts_[index(id)] = std::move(value);
}

Literal Guess::value_of(ExprId id) {
  const Values parts = to_values(parts_);
  Evaluator evaluator(expressions_, values_, parts);
  for (const auto& [quantifier, row] : witnesses_)
    evaluator.bind(id_at<BinderId>(quantifier->number), held(quantifier->operands.front()), row);
  return to_literal(evaluator.value(id), expressions_[id].type);
}

const GrowingRows& Guess::held(ExprId collection) const {
  return values_.collections[index(expressions_.collection_id(collection))];
}

void Guess::invent_part(PartId id) {
  const EventPart& own = part(id);
  if (is_packed(own)) {
    set_items(id, invent_items(id));
    settled_.erase(id);
  } else {
    const bool is_agent = own.kind == PartKind::sender || own.kind == PartKind::receiver;
    const std::string name = own.name.substr(own.name.find_last_of('/') + 1);
    parts_[index(id)] = invent_scalar(own.type, is_agent ? "agent" : name);
  }
}

/// If the values are numbered from 1, one of the three above their count is free. So no state needs
/// to be kept here, and a value that has been freed comes back.
void Guess::invent_key(KeyId key) {
  const auto columns = parts_of_key(protocol_, message_, key);
  if (columns.empty()) return;
  std::size_t used = 0;
  for (const CollectionId id : expressions_.collections()) {
    const LoweredEach* each = each_of_map(protocol_, id);
    if (each == nullptr || llvm::is_contained(each->keys, key))
      used = std::max<std::size_t>(used, values_.collections[index(id)].size());
  }
  const auto number = static_cast<std::int64_t>(used + 1 + below(3));
  const bool is_text =
      part(columns.front()).type == FieldType::string || (columns.size() > 1 && below(3) == 0);
  for (const PartId id : columns) {
    Literal& value = parts_[index(id)];
    if (part(id).type == FieldType::boolean) value = !is_text;
    if (part(id).type == FieldType::integer) value = is_text ? 0 : number;
    if (part(id).type == FieldType::string)
      value = is_text ? concat(protocol_.keys[key].name, number) : "";
  }
}

Literal Guess::invent_scalar(FieldType type, const std::string& stem) {
  std::size_t used = 0;
  for (const CollectionId id : expressions_.collections())
    used = std::max<std::size_t>(used, values_.collections[index(id)].size());
  const auto number = static_cast<std::int64_t>(1 + below(used + 3));
  if (type == FieldType::string && below(4) != 0) return concat(stem, number);
  return type == FieldType::integer && below(2) == 0 ? Literal(number) : invent_(type);
}

Literals Guess::items_of(CollectionId id) const {
  const GrowingRows& rows = values_.collections[index(id)];
  Literals items;
  for_each_within(Reach::whole, rows, [&](Row row) {
    items.push_back(literal_in(rows, row, 0, expressions_[id].columns.front()));
  });
  return items;
}

/// A few items, each of which is invented or is taken from a collection of their type.
Literals Guess::invent_items(PartId id) {
  const FieldType type = item_type(expressions_, id);
  std::vector<const GrowingRows*> sources;
  for (const CollectionId each : expressions_.collections()) {
    const GrowingRows& rows = values_.collections[index(each)];
    if (expressions_[each].is_declared() && expressions_[each].columns.front() == type &&
        !rows.empty())
      sources.push_back(&rows);
  }
  const GrowingRows* source =
      sources.empty() || below(3) == 0 ? nullptr : sources[below(sources.size())];
  Literals items(below(4));
  for (Literal& item : items) {
    item = source != nullptr
               ? literal_in(*source, static_cast<Row>(1 + below(source->size())), 0, type)
               : invent_scalar(type, part(id).kind == PartKind::receivers ? "agent" : "item");
  }
  return items;
}

void Guess::set_items(PartId id, Literals items) {
  if (part(id).kind == PartKind::receivers) {
    items = sorted_set(std::move(items));
    std::erase(items, Literal(std::string()));
  }
  set(id, pack_items(items));
}

void Guess::steer(ExprId condition, bool wanted) {
  const Expr& node = expressions_[condition];
  if (!node.reads_event) return;
  if (const std::optional<PartId> own = free_part(condition)) set(*own, wanted);
  if (node.operands.empty()) return;
  const ExprId first = node.operands.front();
  if (node.op == Op::negation || node.op == Op::is_next) {
    steer(first, wanted != (node.op == Op::negation));
  } else if (node.op == Op::all || node.op == Op::any) {
    steer_junction(node, wanted);
  } else if (is_comparison(node.op)) {
    steer_comparison(node, wanted);
  } else if (wanted && expressions_[first].op == Op::collection) {
    steer_collection(node);
  } else if (const std::optional<PartId> own = free_part(first);
             own && wanted && node.op == Op::starts_with) {
    set(*own, std::get<std::string>(expressions_[node.operands.back()].literal) +
                  std::get<std::string>(parts_[index(*own)]));
  }
}

/// Whichever test comes first settles a part, so the order varies.
void Guess::steer_junction(const Expr& junction, bool wanted) {
  const std::size_t count = junction.operands.size();
  const std::size_t first = below(count);
  const bool needs_all = wanted == (junction.op == Op::all);
  const std::size_t start = needs_all && below(2) == 0 ? 0 : first;
  for (std::size_t i = 0; i < (needs_all ? count : 1); ++i)
    steer(junction.operands[(start + i) % count], wanted);
}

void Guess::steer_comparison(const Expr& comparison, bool wanted) {
  for (const ExprId operand : comparison.operands) steer_entries(operand);
  const bool is_left = free_part(comparison.operands.front()).has_value();
  const std::optional<PartId> own = free_part(comparison.operands[is_left ? 0 : 1]);
  if (!own) return;
  Literal other = value_of(comparison.operands[is_left ? 1 : 0]);
  const Op op = comparison.op;
  if (op == Op::equal || op == Op::unequal) {
    if (wanted == (op == Op::equal)) set(*own, std::move(other));
    return;
  }
  // The part stays free, since another comparison may bound it from the other side.
  const bool must_be_less = ((op == Op::less || op == Op::at_most) == is_left) == wanted;
  Literal& value = parts_[index(*own)];
  if (must_be_less ? value < other : value > other) return;
  const std::int64_t offset = static_cast<std::int64_t>(below(6)) * (must_be_less ? -1 : 1);
  if (const auto* number = std::get_if<double>(&other))
    value = *number + static_cast<double>(offset);
  if (const auto* number = std::get_if<std::int64_t>(&other)) {
    std::int64_t sum = 0;
    value = __builtin_add_overflow(*number, offset, &sum) ? *number : sum;
  }
}

/// Tries to make a test of a collection hold.
void Guess::steer_collection(const Expr& test) {
  ExprId collection = test.operands.front();
  if (test.op == Op::same) {
    ExprId other = test.operands.back();
    if (expressions_[other].reads_event) std::swap(collection, other);
    if (!expressions_[other].reads_event)
      set_items(*expressions_.collection_of(collection).part,
                items_of(expressions_.collection_id(other)));
    return;
  }
  const std::optional<PartId> carried = expressions_.collection_of(collection).part;
  if (carried && test.op == Op::contains) {
    Literals items = unpack_literals(std::get<std::string>(parts_[index(*carried)]));
    items.push_back(value_of(test.operands.back()));
    set_items(*carried, std::move(items));
  } else if (test.op == Op::contains || test.op == Op::entry) {
    choose_row(collection, llvm::ArrayRef<ExprId>(test.operands).drop_front());
  } else if (test.op == Op::exists && !held(collection).empty()) {
    witnesses_.emplace_back(&test, static_cast<Row>(1 + below(held(collection).size())));
    steer(test.operands.back());
    witnesses_.pop_back();
  }
}

/// Chooses the branch whose state or variable the expression reads. The entry of a declared map has
/// a test of its own that the key is there, unless it is a `get`, which need not find one.
void Guess::steer_entries(ExprId id) {
  const Expr& node = expressions_[id];
  if (!node.reads_event || node.op == Op::exists || node.op == Op::count) return;
  for (const ExprId operand : node.operands) steer_entries(operand);
  if (node.op == Op::entry &&
      (!expressions_.collection_of(node.operands.front()).is_declared() || below(2) == 0))
    choose_row(node.operands.front(), llvm::ArrayRef<ExprId>(node.operands).drop_front());
}

void Guess::steer(const Updates& updates) {
  for (const Update& update : updates) {
    if (update.kind == Update::Kind::remove && below(4) != 0 &&
        expressions_.collection_of(update.collection).is_declared())
      choose_row(update.collection, update.values);
  }
}

bool Guess::agrees(const GrowingRows& rows, Row row, llvm::ArrayRef<ExprId> key) const {
  for (std::uint32_t column = 0; column < key.size(); ++column) {
    const Expr& own = expressions_[key[column]];
    const bool is_settled = own.op == Op::part && !free_part(key[column]);
    if ((is_settled || own.op == Op::literal) &&
        literal_in(rows, row, column, own.type) != (is_settled ? parts_[own.number] : own.literal))
      return false;
  }
  return true;
}

/// Copies the parts among `key` from a random row that agrees with those that are settled. In the
/// map of an `each`, that is a branch that takes the message, or at times a new one.
void Guess::choose_row(ExprId collection, llvm::ArrayRef<ExprId> key) {
  const LoweredEach* each = each_of_map(protocol_, expressions_.collection_id(collection));
  if (each == nullptr && !expressions_.collection_of(collection).is_declared()) return;
  if (each != nullptr && (!chosen_.insert(collection).second ||
                          (takes_message(each->states.front(), message_) && below(2) == 0)))
    return;
  const GrowingRows& rows = held(collection);
  std::vector<Row> fitting;
  for_each_within(Reach::bounded, rows, [&](Row row) {
    if ((each == nullptr ||
         takes_message(each->states[rows[row][each->state_column].word], message_)) &&
        agrees(rows, row, key))
      fitting.push_back(row);
  });
  if (fitting.empty()) return;
  const Row row = fitting[below(fitting.size())];
  for (std::uint32_t column = 0; column < key.size(); ++column) {
    if (const std::optional<PartId> own = free_part(key[column]))
      set(*own, literal_in(rows, row, column, part(*own).type));
  }
}

void Guess::reconcile() {
  const auto find = [&](PartKind kind) {
    return llvm::find_if(read_, [&](PartId id) { return part(id).kind == kind; });
  };
  for (const PartId presence : read_) {
    if (part(presence).kind != PartKind::has_field) continue;
    for (const PartId id : read_) {
      if (id == presence || part(id).name != part(presence).name) continue;
      if (settled_.contains(id)) set(presence, true);
      if (parts_[index(presence)] == Literal(false)) set(id, zero_of(part(id).type));
    }
  }
  const auto one = find(PartKind::receiver);
  const auto all = find(PartKind::receivers);
  if (one == read_.end() || all == read_.end()) return;
  if (settled_.contains(*one) || below(2) == 0) set_items(*all, {parts_[index(*one)]});
  const Literals names = unpack_literals(std::get<std::string>(parts_[index(*all)]));
  parts_[index(*one)] = names.size() == 1 ? names.front() : Literal(std::string());
}

}  // namespace gtc::monitor
