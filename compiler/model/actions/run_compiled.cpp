// The register machine that runs compiled actions. See Note [Compiled actions].
#include <algorithm>
#include <array>
#include <cassert>
#include <optional>

#include "compiler/model/actions/collection_plan.h"
#include "compiler/model/actions/compiled_actions.h"

namespace gtc {
namespace {

/// One run of one action.
class RegisterMachine {
 public:
  RegisterMachine(const Expressions& expressions, const Action& action,
                  const CompiledAction& compiled, Valuation& values,
                  llvm::ArrayRef<gt::Value> parts)
      : expressions_(expressions),
        action_(action),
        compiled_(compiled),
        values_(values),
        parts_(parts) {
    std::ranges::copy_backward(compiled.constants, registers_.end());
  }

  gt::detail::ActionResult run() {
    using Code = Instruction::Code;
    const Instruction* start = compiled_.instructions.data();
    for (const Instruction* next = start;;) {
      const auto [code, to, a, b] = *next++;
      Register& result = registers_[to];
      // clang-format off
      switch (code) {
        case Code::load_word: result = of_number(source(a, b).integer()); break;
        case Code::load_text: result = of_cell(source(a, b).string()); break;
        case Code::add: result = of_number(checked_.add(integer(a), integer(b))); break;
        case Code::subtract: result = of_number(checked_.subtract(integer(a), integer(b))); break;
        case Code::multiply: result = of_number(checked_.multiply(integer(a), integer(b))); break;
        case Code::equal: result = of_number(integer(a) == integer(b)); break;
        case Code::unequal: result = of_number(integer(a) != integer(b)); break;
        case Code::less: result = of_number(integer(a) < integer(b)); break;
        case Code::at_least: result = of_number(integer(a) >= integer(b)); break;
        case Code::equal_texts: result = of_number(cell(a).text == cell(b).text); break;
        case Code::negate: result = of_number(integer(a) == 0); break;
        case Code::copy: result = registers_[a]; break;
        case Code::lookup: result = of_number(item_or_zero(table(b), integer(a))); break;
        case Code::find: result = of_number(values_.collections[a].find(list(b))); break;
        case Code::size: result = of_number(values_.collections[a].size()); break;
        case Code::first: result = of_number(values_.collections[a].first()); break;
        case Code::column: result = of_cell(row_found_by(start[a])[b]); break;
        case Code::evaluate: result = evaluate(id_at<ExprId>(a)); break;
        case Code::jump: next = start + b; break;
        case Code::jump_if: next = integer(a) != 0 ? start + b : next; break;
        case Code::jump_unless: next = integer(a) == 0 ? start + b : next; break;
        case Code::require: if (integer(a) == 0) return refuse(); break;
        case Code::record_add: values_.collections.add(a, shape(a), list(b)); break;
        case Code::record_remove: values_.collections.remove(a, shape(a), list(b)); break;
        case Code::record: record(a, b); break;
        case Code::finish: return finish(list(b), compiled_.lists.data() + a);
      }
      // clang-format on
    }
  }

 private:
  /// Some registers, as the cells of a row.
  struct List {
    gt::detail::Cell operator[](std::uint32_t column) const {
      return machine->cell(numbers[column]);
    }

    const RegisterMachine* machine;
    const std::uint16_t* numbers;
  };

  template <class Number>
  static Register of_number(Number number) {
    return {static_cast<std::uint64_t>(number), nullptr};
  }
  static Register of_cell(const gt::detail::Cell& value) {
    return {value.word | value.text.size(), value.text.data()};
  }

  std::int64_t integer(std::uint32_t number) const {
    return static_cast<std::int64_t>(registers_[number].word);
  }
  /// Only the member for the register's type means anything.
  gt::detail::Cell cell(std::uint32_t number) const {
    const auto [word, text] = registers_[number];
    gt::detail::Cell both(word);
    both.text = {text, text == nullptr ? 0 : word};
    return both;
  }
  List list(std::uint32_t first) const { return {this, compiled_.lists.data() + first}; }
  const gt::Value& source(std::uint32_t number, std::uint32_t is_part) const {
    return is_part != 0 ? parts_[number] : values_[number];
  }
  const gt::detail::RowShape& shape(std::uint32_t collection) const {
    return values_.plan->shape(id_at<CollectionId>(collection));
  }
  GrowingRows::Cells row_found_by(const Instruction& search) const {
    return values_.collections[search.a][static_cast<GrowingRows::Row>(integer(search.to))];
  }
  llvm::ArrayRef<std::int64_t> table(std::uint32_t number) const {
    return {reinterpret_cast<const std::int64_t*>(registers_[number].text),
            registers_[number].word};
  }

  Evaluator& evaluator() {
    return evaluator_ ? *evaluator_ : evaluator_.emplace(expressions_, values_, parts_);
  }
  [[gnu::noinline]] Register evaluate(ExprId id) { return of_cell(evaluator().cell(id)); }
  [[gnu::noinline]] void record(std::uint32_t first, std::uint32_t count) {
    evaluator().record(llvm::ArrayRef<Update>(action_.updates).slice(first, count),
                       values_.collections);
  }

  bool overflowed() const {
    return checked_.overflowed() || (evaluator_ && evaluator_->overflowed());
  }
  gt::detail::ActionResult refuse() const {
    return overflowed() ? gt::detail::ActionResult::out_of_range
                        : gt::detail::ActionResult::refused;
  }
  gt::detail::ActionResult finish(List results, const std::uint16_t* types) {
    if (overflowed()) return gt::detail::ActionResult::out_of_range;
    for (std::uint32_t i = 0; i < action_.assignments.size(); ++i) {
      const auto type = static_cast<FieldType>(types[i]);
      values_[index(action_.assignments[i].variable)] =
          type == FieldType::integer ? gt::Value(results[i].integer()) : to_value(results[i], type);
    }
    return gt::detail::ActionResult::done;
  }

  const Expressions& expressions_;
  const Action& action_;
  const CompiledAction& compiled_;
  Valuation& values_;
  llvm::ArrayRef<gt::Value> parts_;
  gt::detail::CheckedArithmetic checked_;
  std::optional<Evaluator> evaluator_;
  /// Each is written before it is read, and zeroing them all would take longer than an action.
  std::array<Register, CompiledAction::max_registers> registers_;
};

}  // namespace

[[gnu::flatten]] gt::detail::ActionResult run_compiled(const Expressions& expressions,
                                                       const Action& action,
                                                       const CompiledAction& compiled,
                                                       Valuation& values,
                                                       llvm::ArrayRef<gt::Value> parts) {
  assert(values.plan != nullptr && "the values were read by a program that has a plan");
  return RegisterMachine(expressions, action, compiled, values, parts).run();
}

}  // namespace gtc
