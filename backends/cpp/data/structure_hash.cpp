#include "backends/cpp/data/structure_hash.h"

#include <llvm/Support/xxhash.h>

#include <bit>
#include <map>

#include "compiler/support/text.h"

namespace gtc::cpp {
namespace {

/// Writes each distinct expression once, and then refers to it by the order of its writing.
class StructureText {
 public:
  explicit StructureText(const Expressions& expressions) : expressions_(expressions) {}

  const std::string& text() const { return text_; }

  template <class... Parts>
  void line(const Parts&... parts) {
    text_ += concat(concat(parts, " ")..., "\n");
  }

  std::size_t add(ExprId id) {
    if (const auto known = numbers_.find(id); known != numbers_.end()) return known->second;
    const Expr& whole = expressions_[id];
    const std::string operands = add_all(whole.operands);
    line(static_cast<int>(whole.op), letter_of(whole.type), whole.column, subject(whole), operands);
    return numbers_.try_emplace(id, numbers_.size()).first->second;
  }

  void add(const Action& action) {
    line("action", add_all({action.guard, action.where}));
    for (const auto [variable, value] : action.assignments) line(index(variable), "=", add(value));
    for (const Update& update : action.updates) {
      const std::string subjects = add_all({update.collection, update.condition});
      const std::string values = add_all(update.values);
      line("update", static_cast<int>(update.kind), subjects, values, update.body_size,
           update.kind == Update::Kind::loop ? binder(index(update.binder)) : "");
    }
  }

 private:
  std::string add_all(llvm::ArrayRef<ExprId> ids) {
    std::string numbers;
    for (const ExprId id : ids) numbers += concat(add(id), ",");
    return numbers;
  }

  std::string binder(std::uint32_t number) {
    return concat(binders_.try_emplace(number, binders_.size()).first->second);
  }

  std::string subject(const Expr& whole) {
    if (whole.op == Op::literal) return literal(whole.literal);
    if (whole.op == Op::variable || whole.op == Op::collection) return concat(whole.number);
    if (whole.op == Op::element || whole.op == Op::exists || whole.op == Op::count)
      return binder(whole.number);
    if (whole.op == Op::part) {
      const EventPart& part = expressions_[id_at<PartId>(whole.number)];
      return concat(static_cast<int>(part.kind), ":", literal(part.name));
    }
    std::string entries;
    if (whole.op != Op::lookup) return entries;
    for (const std::int64_t entry : expressions_.table_of(whole)) entries += concat(entry, ",");
    return entries;
  }

  static std::string literal(const Literal& value) {
    if (const auto* text = std::get_if<std::string>(&value))
      return concat(text->size(), ":", *text);
    if (const auto* real = std::get_if<double>(&value))
      return concat(std::bit_cast<std::uint64_t>(*real));
    if (const auto* whole = std::get_if<std::int64_t>(&value)) return concat(*whole);
    return std::get<bool>(value) ? "1" : "0";
  }

  const Expressions& expressions_;
  std::map<ExprId, std::size_t> numbers_;
  std::map<std::uint32_t, std::size_t> binders_;
  std::string text_;
};

}  // namespace

std::uint64_t structure_hash(const DataCode& code, llvm::ArrayRef<ActionId> actions,
                             llvm::ArrayRef<ExprId> formulas) {
  const Expressions& expressions = code.expressions();
  StructureText out(expressions);
  for (const CollectionId id : expressions.collections()) {
    const Collection& each = expressions[id];
    out.line(shape_kind(each.kind), each.part ? expressions[*each.part].name : "",
             each.is_declared() ? each.name : "", each.key_columns, each.sparse_columns,
             each.is_ordered ? "ordered" : "", code.collections().capacity(id));
    for (const FieldType type : each.columns)
      out.line(letter_of(type),
               type == FieldType::string && !each.part ? code.string_capacity() : 0);
  }
  for (const ActionId action : actions) out.add(expressions[action]);
  for (const ExprId formula : formulas) out.line("formula", out.add(formula));
  return llvm::xxHash64(out.text());
}

}  // namespace gtc::cpp
