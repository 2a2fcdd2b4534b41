// Compiles actions. See Note [Compiled actions].
#include "compiler/model/actions/compiled_actions.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

#include <map>
#include <optional>
#include <utility>

namespace gtc {
namespace {

/// The nodes of an action's expressions as trees. Each takes at most two registers.
std::size_t tree_size(const Expressions& expressions, const Action& action) {
  std::size_t size = std::size_t{expressions[action.guard].size} + expressions[action.where].size;
  for (const Assignment& each : action.assignments) size += expressions[each.value].size;
  for (const Update& update : action.updates) {
    size += expressions[update.condition].size;
    for (const ExprId value : update.values) size += expressions[value].size;
  }
  return size;
}

class ActionCompiler {
 public:
  explicit ActionCompiler(const Expressions& expressions) : expressions_(expressions) {}

  CompiledAction compile(const Action& action) && {
    require(action.guard);
    require(action.where);
    llvm::SmallVector<ExprId> assigned;
    for (const Assignment& each : action.assignments) assigned.push_back(each.value);
    const std::uint32_t results = list_of(assigned);
    for (std::uint32_t i = 0; i < action.updates.size(); i += 1 + action.updates[i].body_size)
      record(action.updates[i], i);
    emit(Code::finish, static_cast<std::uint32_t>(made_.lists.size()), results);
    for (const ExprId each : assigned)
      made_.lists.push_back(static_cast<std::uint16_t>(expressions_[each].type));
    made_.needs_event =
        action.where != ExprId::yes || !action.updates.empty() ||
        llvm::any_of(assigned, [&](ExprId each) { return expressions_[each].reads_event; });
    std::ranges::reverse(made_.constants);
    return std::move(made_);
  }

 private:
  using Code = Instruction::Code;
  using RegisterNumber = std::uint16_t;

  std::uint32_t here() const { return static_cast<std::uint32_t>(made_.instructions.size()); }

  /// Returns the place of the instruction.
  std::uint32_t emit(Code code, std::uint32_t a, std::uint32_t b = 0, RegisterNumber to = 0) {
    made_.instructions.push_back({code, to, a, b});
    return here() - 1;
  }
  /// Emits an instruction whose result gets a new register.
  RegisterNumber compute(Code code, std::uint32_t a, std::uint32_t b = 0) {
    emit(code, a, b, next_register_);
    return next_register_++;
  }
  void land(std::uint32_t jump) { made_.instructions[jump].b = here(); }

  /// Emits code that may be jumped over, and so forgets afterwards what that code has computed.
  void conditionally(llvm::function_ref<void()> emit_code) {
    const std::size_t value_count = values_.size();
    const std::size_t row_count = rows_.size();
    emit_code();
    while (values_.size() > value_count) values_.pop_back();
    while (rows_.size() > row_count) rows_.pop_back();
  }

  void require(ExprId condition) {
    for (const ExprId conjunct : expressions_.conjuncts(condition)) {
      const Expr& test = expressions_[conjunct];
      if (test.op == Op::is_next || test.op == Op::is_unlocked) {
        require(test.operands.front());
      } else {
        emit(Code::require, value(conjunct));
      }
    }
  }

  void record(const Update& update, std::uint32_t number) {
    if (update.kind != Update::Kind::add && update.kind != Update::Kind::remove) {
      emit(Code::record, number, 1 + update.body_size);
      return;
    }
    const auto change = [&] {
      emit(update.kind == Update::Kind::add ? Code::record_add : Code::record_remove,
           expressions_[update.collection].number, list_of(update.values));
    };
    if (update.condition == ExprId::yes) {
      change();
      return;
    }
    const std::uint32_t skip = emit(Code::jump_unless, value(update.condition));
    conditionally(change);
    land(skip);
  }

  std::uint32_t list_of(llvm::ArrayRef<ExprId> values) {
    llvm::SmallVector<RegisterNumber> list;
    for (const ExprId each : values) list.push_back(value(each));
    const auto first = static_cast<std::uint32_t>(made_.lists.size());
    llvm::append_range(made_.lists, list);
    return first;
  }

  RegisterNumber value(ExprId id) {
    if (expressions_[id].op == Op::literal) return constant(id);
    if (auto* const known = values_.find(index(id)); known != values_.end()) return known->second;
    const std::optional<RegisterNumber> own = without_evaluator(id);
    const RegisterNumber result = own ? *own : compute(Code::evaluate, index(id));
    return values_[index(id)] = result;
  }

  /// The register of a literal, or of the table of a lookup.
  RegisterNumber constant(ExprId id) {
    const auto [entry, is_new] = constants_.try_emplace(
        id, static_cast<RegisterNumber>(CompiledAction::max_registers - 1 - constants_.size()));
    const Expr& node = expressions_[id];
    if (is_new && node.op == Op::lookup) {
      const std::vector<std::int64_t>& table = expressions_.table_of(node);
      made_.constants.push_back({table.size(), reinterpret_cast<const char*>(table.data())});
    } else if (is_new) {
      const gt::detail::Cell cell = to_cell(to_value(node.literal), node.type);
      made_.constants.push_back({cell.word | cell.text.size(), cell.text.data()});
    }
    return entry->second;
  }

  std::optional<RegisterNumber> without_evaluator(ExprId id) {
    const Expr& node = expressions_[id];
    if (node.operands.empty()) {
      if (node.type == FieldType::floating) return std::nullopt;
      return compute(node.type == FieldType::string ? Code::load_text : Code::load_word,
                     node.number, node.reads_event ? 1 : 0);
    }
    const Expr& first = expressions_[node.operands.front()];
    if (first.op == Op::collection) return first.reads_event ? std::nullopt : of_collection(node);
    switch (node.op) {
      case Op::all:
      case Op::any:
        return joined(node);
      case Op::choose:
        return chosen(node);
      case Op::negation:
        return compute(Code::negate, value(node.operands.front()));
      case Op::lookup:
        return compute(Code::lookup, value(node.operands.front()), constant(id));
      case Op::is_next:
      case Op::is_unlocked:
        return value(node.operands.front());
      default:
        return binary(node, first.type);
    }
  }

  std::optional<RegisterNumber> binary(const Expr& node, FieldType operand_type) {
    static const std::map<Op, Code> codes{
        {Op::add, Code::add},           {Op::subtract, Code::subtract},
        {Op::multiply, Code::multiply}, {Op::equal, Code::equal},
        {Op::unequal, Code::unequal},   {Op::less, Code::less},
        {Op::at_least, Code::at_least}, {Op::greater, Code::less},
        {Op::at_most, Code::at_least}};
    const bool is_text = operand_type == FieldType::string;
    if (!codes.contains(node.op) || operand_type == FieldType::floating ||
        (is_text && node.op != Op::equal && node.op != Op::unequal))
      return std::nullopt;
    RegisterNumber a = value(node.operands.front());
    RegisterNumber b = value(node.operands.back());
    if (node.op == Op::greater || node.op == Op::at_most) std::swap(a, b);
    const RegisterNumber result = compute(is_text ? Code::equal_texts : codes.at(node.op), a, b);
    return is_text && node.op == Op::unequal ? compute(Code::negate, result) : result;
  }

  /// An operand is computed only after all those before it, so it can use what they have computed.
  RegisterNumber joined(const Expr& node) {
    const RegisterNumber result = compute(Code::copy, value(node.operands.front()));
    std::vector<std::uint32_t> exits;
    conditionally([&] {
      for (const ExprId operand : llvm::drop_begin(node.operands)) {
        exits.push_back(emit(node.op == Op::all ? Code::jump_unless : Code::jump_if, result));
        emit(Code::copy, value(operand), 0, result);
      }
    });
    for (const std::uint32_t each : exits) land(each);
    return result;
  }

  RegisterNumber chosen(const Expr& node) {
    const RegisterNumber result = next_register_++;
    const std::uint32_t otherwise = emit(Code::jump_unless, value(node.operands[0]));
    conditionally([&] { emit(Code::copy, value(node.operands[1]), 0, result); });
    const std::uint32_t done = emit(Code::jump, 0);
    land(otherwise);
    conditionally([&] { emit(Code::copy, value(node.operands[2]), 0, result); });
    land(done);
    return result;
  }

  std::optional<RegisterNumber> of_collection(const Expr& node) {
    if (node.op == Op::size) return compute(Code::size, expressions_[node.operands.front()].number);
    if (node.op == Op::entry || node.op == Op::first)
      return compute(Code::column, row(node), node.column);
    if (node.op != Op::contains) return std::nullopt;
    const std::uint32_t search = row(node);
    return compute(Code::unequal, made_.instructions[search].to, constant(ExprId::no));
  }

  /// The instruction that finds the row which `node` reads.
  std::uint32_t row(const Expr& node) {
    const std::vector<ExprId> operands(node.operands.begin(), node.operands.end());
    if (auto* const known = rows_.find(operands); known != rows_.end()) return known->second;
    const std::uint32_t key = list_of(llvm::ArrayRef<ExprId>(operands).drop_front());
    compute(node.op == Op::first ? Code::first : Code::find, expressions_[operands.front()].number,
            key);
    return rows_[operands] = here() - 1;
  }

  const Expressions& expressions_;
  CompiledAction made_;
  RegisterNumber next_register_ = 0;
  std::map<ExprId, RegisterNumber> constants_;
  /// What has been computed on every path to the next instruction, in that order.
  llvm::MapVector<std::uint32_t, RegisterNumber> values_;
  llvm::MapVector<std::vector<ExprId>, std::uint32_t, std::map<std::vector<ExprId>, unsigned>>
      rows_;
};

}  // namespace

CompiledActions::CompiledActions(const Expressions& expressions) {
  // Compiling is only for speed, so it stops before it could make a huge spec slow to start.
  std::size_t budget = 200'000;
  for (const ActionId id : expressions.actions()) {
    const std::size_t size = tree_size(expressions, expressions[id]);
    const bool fits = size <= budget && 2 * size < CompiledAction::max_registers;
    if (fits) budget -= size;
    actions_.add(fits ? ActionCompiler(expressions).compile(expressions[id]) : CompiledAction());
  }
}

}  // namespace gtc
