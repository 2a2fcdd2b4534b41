#include "backends/c/expressions.h"

#include <llvm/ADT/STLExtras.h>

#include <cassert>

#include "compiler/model/actions/time_comparison.h"

namespace gtc::c {
namespace {

const char* infix_of(Op op) {
  static const std::map<Op, const char*> infixes{
      {Op::add, " + "},       {Op::subtract, " - "}, {Op::multiply, " * "}, {Op::divide, " / "},
      {Op::remainder, " % "}, {Op::mask, " & "},     {Op::all, " && "},     {Op::any, " || "},
      {Op::equal, " == "},    {Op::unequal, " != "}, {Op::less, " < "},     {Op::at_least, " >= "},
      {Op::greater, " > "},   {Op::at_most, " <= "}};
  return infixes.at(op);
}

std::string finite(const std::string& number) {
  return concat("gt_finite(&overflowed, ", number, ")");
}

}  // namespace

std::string are_equal(FieldType type, const std::string& first, const std::string& second) {
  if (type == FieldType::string) return concat("gt_same_texts(", first, ", ", second, ")");
  if (type != FieldType::floating) return concat(first, " == ", second);
  return concat("gt_key_word(", first, ") == gt_key_word(", second, ")");
}

std::string ExpressionWriter::expression(ExprId id) {
  const Expr& whole = expressions_[id];
  if (whole.operands.empty()) return leaf(id);
  if (expressions_[whole.operands.front()].op == Op::collection) return query(whole);
  if (is_comparison(whole.op)) return comparison(whole);
  const auto operand = [&](std::size_t at) { return expression(whole.operands[at]); };
  switch (whole.op) {
    case Op::is_next:
    case Op::is_unlocked:
      return operand(0);
    case Op::negation:
      return concat("(!", operand(0), ")");
    case Op::to_float:
      return concat("(double)", operand(0));
    case Op::lookup:
      return lookup(whole);
    default:
      return arithmetic(whole);
  }
}

std::string ExpressionWriter::leaf(ExprId id) {
  const Expr& read = expressions_[id];
  if (read.op == Op::literal) {
    const std::string text = source_.literal(read.literal);
    return text.starts_with('-') ? concat("(", text, ")") : text;
  }
  if (read.op == Op::variable)
    return Source::read_held(read.type,
                             "m->vars." + source_.member(id_at<VariableId>(read.number)));
  if (read.op == Op::element) {
    std::size_t depth = bound_.size();
    while (index(bound_.at(--depth).binder) != read.number) continue;
    return checked_cell(bound_[depth].collection, concat("item_", depth), read.column);
  }
  const std::string member = "event->" + source_.part_member(id);
  return read.type == FieldType::floating ? finite(member) : member;
}

std::string ExpressionWriter::arithmetic(const Expr& whole) {
  std::vector<std::string> operands =
      texts_of(whole.operands, [&](ExprId each) { return expression(each); });
  if (whole.op == Op::choose)
    return concat("(", operands[0], " ? ", operands[1], " : ", operands[2], ")");
  if (whole.op == Op::starts_with)
    return concat("gt_starts_with(", llvm::join(operands, ", "), ")");
  if (whole.type == FieldType::floating) return finite(llvm::join(operands, infix_of(whole.op)));
  if (whole.op > Op::multiply) return concat("(", llvm::join(operands, infix_of(whole.op)), ")");
  if (whole.op == Op::multiply && expressions_[whole.operands[0]].op == Op::literal)
    std::swap(operands[0], operands[1]);
  const char* function = whole.op == Op::add ? "add" : "subtract";
  return concat("gt_", whole.op == Op::multiply ? "multiply" : function, "(&overflowed, ",
                llvm::join(operands, ", "), ")");
}

std::string ExpressionWriter::comparison(const Expr& whole) {
  const std::string first = expression(whole.operands[0]);
  const std::string second = expression(whole.operands[1]);
  if (expressions_[whole.operands[0]].type == FieldType::string) {
    assert(whole.op <= Op::unequal && "strings have no order");
    return concat(whole.op == Op::equal ? "(" : "(!", are_equal(FieldType::string, first, second),
                  ")");
  }
  if (compared_now(expressions_, whole) == nullptr)
    return concat("(", first, infix_of(whole.op), second, ")");
  return concat("(gt_time_difference(", first, ", ", second, ", event->",
                source_.member(expressions_.clock_part(Op::now).value()), ")", infix_of(whole.op),
                "0)");
}

std::string ExpressionWriter::lookup(const Expr& whole) {
  const std::vector<std::int64_t>& entries = expressions_.table_of(whole);
  const std::string name = concat("constants_", whole.number);
  if (source_.written_tables.insert(whole.number).second) {
    llvm::raw_string_ostream out(source_.functions);
    out << "/// A part of the automaton of a branch, with an entry for each state.\n";
    source_.write_array(out, "int64_t", name, entries, cpp::integer_literal, 24, "0");
  }
  return concat("gt_entry_of(", source_.detail(name), ", ", entries.size(), ", ",
                expression(whole.operands.front()), ")");
}

/// An operation whose first operand is a collection.
std::string ExpressionWriter::query(const Expr& whole) {
  const ExprId collection = whole.operands.front();
  const llvm::ArrayRef<ExprId> rest = llvm::ArrayRef(whole.operands).drop_front();
  const std::string place = place_of(collection);
  switch (whole.op) {
    case Op::size:
      return "(int64_t)" + size_of(collection);
    case Op::contains:
      return concat("(", row_with(collection, rest), " != 0)");
    case Op::entry:
      return checked_cell(collection, row_with(collection, rest), whole.column);
    case Op::first:
      return checked_cell(collection, row_after(collection, "0"), whole.column);
    case Op::last:
      return checked_cell(collection,
                          is_of_event(collection) ? concat("gt_last_item(&", place, ")")
                                                  : place + ".rows[0].previous",
                          whole.column);
    case Op::same:
      return same(collection, rest[0]);
    default:
      return quantifier(whole);
  }
}

std::string ExpressionWriter::call_of(FieldType type, const std::string& body) {
  const std::string name = source_.detail("query_", source_.query_count++);
  std::string parameters;
  std::string arguments;
  for (std::size_t depth = 0; depth < bound_.size(); ++depth) {
    parameters += concat(", uint32_t item_", depth);
    arguments += concat(", item_", depth);
  }
  std::string uses;
  for (std::size_t depth = 0; depth < bound_.size(); ++depth)
    uses += concat(", (void)item_", depth);
  source_.functions += concat(
      "static inline ", c_type(type), " ", name, "(const ", source_.prefix, "_monitor* m, const ",
      source_.detail("observed"), "* event, bool* has_overflowed", parameters,
      ") {\n  (void)m, (void)event, (void)has_overflowed", uses, ";\n", body, "}\n\n");
  return concat(name, "(m, event, &overflowed", arguments, ")");
}

/// For Op::exists, an overflow counts only if no row passes without one, so that the order of the
/// rows does not matter.
std::string ExpressionWriter::quantifier(const Expr& whole) {
  const ExprId collection = whole.operands.front();
  const Collection& declared = expressions_.collection_of(collection);
  ExpressionWriter inner(source_);
  inner.bound_ = bound_;
  const std::string item = inner.bind(id_at<BinderId>(whole.number), collection);
  std::string condition = inner.expression(whole.operands[1]);
  const std::string loop =
      concat(inner.take_definitions(), "  for (uint32_t ", item, " = 0; (", item, " = ",
             row_after(collection, item), ") != 0;) {\n    bool overflowed = false;\n");
  if (whole.op == Op::exists) {
    return call_of(FieldType::boolean,
                   concat("  bool is_in_doubt = false;\n", loop, "    if (", condition,
                          " && !overflowed) return true;\n    is_in_doubt |= overflowed;\n  }\n"
                          "  *has_overflowed |= is_in_doubt;\n  return false;\n"));
  }
  if (is_of_event(collection) && declared.kind == Collection::Kind::set) {
    condition += concat(" && !gt_is_repeat(&", place_of(collection), ", ",
                        type_enumerator(declared.columns.front()), ", ", item, ")");
  }
  return call_of(FieldType::integer,
                 concat("  int64_t count = 0;\n", loop, "    count += ", condition,
                        " ? 1 : 0;\n    *has_overflowed |= overflowed;\n  }\n  return count;\n"));
}

std::string ExpressionWriter::same(ExprId first, ExprId second) {
  const Collection& declared = expressions_.collection_of(first);
  std::vector<std::string> key;
  std::string agrees = "other != 0";
  for (std::size_t column = 0; column < declared.columns.size(); ++column) {
    const std::string own = cell(first, "row", column);
    if (column < declared.key_columns) key.push_back(own);
    agrees += " && " + are_equal(declared.columns[column], own, cell(second, "other", column));
  }
  const bool is_list = declared.kind == Collection::Kind::list;
  return call_of(
      FieldType::boolean,
      concat("  if (", size_of(first), " != ", size_of(second), ") return false;\n",
             "  for (uint32_t row = 0, other = 0; (row = ", row_after(first, "row"),
             ") != 0;) {\n    other = ", is_list ? row_after(second, "other") : find(second, key),
             ";\n    if (!(", agrees, ")) return false;\n  }\n  return true;\n"));
}

std::string ExpressionWriter::place_of(ExprId collection) const {
  const std::optional<PartId> part = expressions_.collection_of(collection).part;
  if (part) return "event->" + source_.member(*part);
  return "m->vars." + source_.member(expressions_.collection_id(collection));
}

std::string ExpressionWriter::size_of(ExprId collection) const {
  const Collection& declared = expressions_.collection_of(collection);
  const std::string place = place_of(collection);
  if (!is_of_event(collection)) return place + ".size";
  if (declared.kind == Collection::Kind::list) return concat("gt_last_item(&", place, ")");
  return concat("gt_set_size(&", place, ", ", type_enumerator(declared.columns.front()), ")");
}

std::string ExpressionWriter::row_after(ExprId collection, const std::string& row) const {
  if (is_of_event(collection))
    return concat("gt_next_item(&", place_of(collection), ", ", row, ")");
  return concat(place_of(collection), ".rows[", row, "].next");
}

std::string ExpressionWriter::cell(ExprId collection, const std::string& row,
                                   std::size_t column) const {
  const FieldType type = expressions_.collection_of(collection).columns[column];
  const std::string place = place_of(collection);
  if (!is_of_event(collection)) {
    return concat(rows_type(source_, expressions_.collection_id(collection)), "_read(&", place,
                  ".rows[", row, "]).column_", column);
  }
  const bool is_boolean = type == FieldType::boolean;
  const std::string item =
      concat(llvm::StringRef(type_enumerator(is_boolean ? FieldType::integer : type)).lower(),
             "_item(&", place, ", ", row, ")");
  return is_boolean ? concat("(", item, " != 0)") : item;
}

std::string ExpressionWriter::checked_cell(ExprId collection, const std::string& row,
                                           std::size_t column) const {
  const bool is_float =
      expressions_.collection_of(collection).columns[column] == FieldType::floating;
  const std::string value = cell(collection, row, column);
  return is_float && is_of_event(collection) ? finite(value) : value;
}

std::string ExpressionWriter::cells_of(ExprId collection,
                                       const std::vector<std::string>& values) const {
  std::string text =
      concat("(", rows_type(source_, expressions_.collection_id(collection)), "_cells){");
  for (std::size_t column = 0; column < values.size(); ++column)
    text += concat(column > 0 ? ", " : "", ".column_", column, " = ", values[column]);
  return text + "}";
}

std::string ExpressionWriter::cells(ExprId collection, llvm::ArrayRef<ExprId> values) {
  return cells_of(collection, texts_of(values, [&](ExprId each) { return expression(each); }));
}

std::string ExpressionWriter::find(ExprId collection, const std::vector<std::string>& key) const {
  if (!is_of_event(collection)) {
    return concat(rows_type(source_, expressions_.collection_id(collection)), "_find(&",
                  place_of(collection), ", ", cells_of(collection, key), ")");
  }
  const FieldType type = expressions_.collection_of(collection).columns.front();
  return concat("gt_find_item(&", place_of(collection), ", ", type_enumerator(type), ", ",
                as_value(type, key.front()), ")");
}

std::string ExpressionWriter::row_with(ExprId collection, llvm::ArrayRef<ExprId> key) {
  std::string found =
      find(collection, texts_of(key, [&](ExprId each) { return expression(each); }));
  if (!llvm::all_of(key, [&](ExprId id) { return cpp::is_simple_key(expressions_[id]); }))
    return found;
  const auto [entry, is_new] =
      found_rows_.try_emplace({collection, key.vec()}, concat("row_", found_rows_.size()));
  if (is_new) definitions_ += concat("  const uint32_t ", entry->second, " = ", found, ";\n");
  return entry->second;
}

std::string ExpressionWriter::bind(BinderId binder, ExprId collection) {
  bound_.push_back({binder, collection});
  return concat("item_", bound_.size() - 1);
}

}  // namespace gtc::c
