// Actions as instructions for a small register machine, with which a monitor runs them.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstdint>

#include <vector>

#include "compiler/model/evaluate.h"

namespace gtc {

// Note [Compiled actions]
//
// The step of an `each` reads several columns of one row, and often one subexpression many times.
// An Evaluator would search for that row each time. So an action is compiled to instructions that
// compute each value once and search for each row once. The instructions cover only what is both
// common and cheap: ints, bools, equal strings and single rows. For anything else, such as a float
// or a quantifier, an instruction calls an Evaluator, which thus defines what every operation
// means.

/// The value of an expression. For a string, `word` is its length.
struct Register {
  std::uint64_t word;
  const char* text;
};

/// `to`, `a` and `b` are registers, unless a comment says otherwise.
struct Instruction {
  enum class Code : std::uint8_t {
    /// `a` is the number of a variable, or if `b` is 1, of an event part.
    load_word,
    load_text,
    add,
    subtract,
    multiply,
    equal,
    unequal,
    less,
    at_least,
    equal_texts,
    negate,
    copy,
    /// `b` is a constant that has the length and the address of the table.
    lookup,
    /// `a` is a collection. `find` has its key at the place `b` of the lists of registers.
    find,
    size,
    first,
    /// Reads column `b` of a row. `a` is the instruction that found the row.
    column,
    /// `a` is an expression.
    evaluate,
    /// `b` is the instruction to go on with.
    jump,
    jump_if,
    jump_unless,
    /// Refuses the event unless `a` holds.
    require,
    /// Record a change to the collection `a`, with cells as for `find`.
    record_add,
    record_remove,
    /// Has the evaluator record `b` of the action's updates, from the one at `a`.
    record,
    /// Ends the action. The list at `b` has the registers of its assignments, and the one at `a`
    /// their types.
    finish
  };

  Code code;
  std::uint16_t to;
  std::uint32_t a;
  std::uint32_t b;
};

/// The instructions of one action.
struct CompiledAction {
  /// An action that might need more registers is not compiled.
  static constexpr std::size_t max_registers = 1024;

  /// Empty if the action is not compiled.
  std::vector<Instruction> instructions;
  /// The first values of the last registers. Their strings are in the pool.
  std::vector<Register> constants;
  std::vector<std::uint16_t> lists;
  /// Whether it reads the event or has updates. Without an event, an Evaluator must then run it.
  bool needs_event = false;
};

/// It does not change once it is made, so threads may share it.
class CompiledActions {
 public:
  CompiledActions() = default;
  /// Compiles the actions that the pool has now.
  explicit CompiledActions(const Expressions& expressions);

  /// Null if the action is not compiled.
  const CompiledAction* find(ActionId id) const {
    return index(id) < actions_.size() && !actions_[id].instructions.empty() ? &actions_[id]
                                                                             : nullptr;
  }

 private:
  IdVector<ActionId, CompiledAction> actions_;
};

/// Does what `Program::act` does, for `action` and its compiled form.
gt::detail::ActionResult run_compiled(const Expressions& expressions, const Action& action,
                                      const CompiledAction& compiled, Valuation& values,
                                      llvm::ArrayRef<gt::Value> parts);

}  // namespace gtc
