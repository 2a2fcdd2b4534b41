#include "compiler/data/unmet_condition.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/data/evidence.h"
#include "compiler/data/keyed_branches.h"
#include "compiler/model/expression_text.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// Finds the part of an action that fails, and speaks only of what the user wrote. Each function
/// returns nothing if its argument does not fail.
class UnmetFinder {
 public:
  UnmetFinder(const Protocol& protocol, const Valuation& values, llvm::ArrayRef<gt::Value> parts)
      : protocol_(protocol), values_(values), parts_(parts) {}

  std::optional<UnmetCondition> in_action(const Action& action) {
    llvm::SmallVector<ExprId> conjuncts = expressions_.conjuncts(action.guard);
    conjuncts.append(expressions_.conjuncts(action.where));
    for (const ExprId conjunct : conjuncts) {
      if (needs_event(conjunct)) return std::nullopt;
      if (!evaluator_.holds(conjunct) || evaluator_.overflowed()) return explain_test(conjunct);
    }
    for (const Assignment& each : action.assignments) {
      if (needs_event(each.value)) return std::nullopt;
      if (auto unmet = in_value(each.value)) return unmet;
    }
    return parts_.empty() && expressions_.part_count() > 0 ? std::nullopt
                                                           : in_updates(action.updates);
  }

 private:
  bool needs_event(ExprId id) const { return expressions_[id].reads_event && parts_.empty(); }

  /// The user's only choice is a `get`. By any other, the lowering picks a branch's new value or
  /// zero. A value of the lowering's own overflows only by one of the user's, which the action also
  /// has.
  std::optional<UnmetCondition> in_value(ExprId id) {
    while (protocol_.lowering && expressions_[id].op == Op::choose &&
           expressions_[expressions_[id].operands[0]].op != Op::contains) {
      const Expr& choice = expressions_[id];
      Evaluator tried = evaluator_;
      const bool holds = tried.holds(choice.operands[0]);
      id = choice.operands[holds && !tried.overflowed() ? 1 : 2];
    }
    if (is_lowered(id)) return std::nullopt;
    evaluator_.value(id);
    return evaluator_.overflowed() ? std::optional(explain(id)) : std::nullopt;
  }

  std::optional<UnmetCondition> in_updates(llvm::ArrayRef<Update> updates) {
    for (; !updates.empty(); updates = updates.drop_front(1 + updates.front().body_size)) {
      const Update& update = updates.front();
      if (update.kind != Update::Kind::loop) {
        if (auto unmet = in_change(update)) return unmet;
        continue;
      }
      const std::vector<Row> rows =
          evaluator_.select(update.binder, update.collection, update.condition);
      if (evaluator_.overflowed())
        return UnmetCondition{update.condition, true, quoted(update.condition), ""};
      for (const Row row : rows) {
        evaluator_.bind(update.binder, evaluator_.rows(update.collection), row);
        if (auto unmet = in_updates(updates.slice(1, update.body_size))) return unmet;
      }
    }
    return std::nullopt;
  }

  std::optional<UnmetCondition> in_change(const Update& update) {
    if (!evaluator_.holds(update.condition) || evaluator_.overflowed())
      return in_value(update.condition);
    for (const ExprId value : update.values) {
      if (auto unmet = in_value(value)) return unmet;
    }
    return std::nullopt;
  }

  /// Whether the expression reads the state of a branch, or anything else that the lowering added.
  bool is_lowered(ExprId id) const {
    if (!protocol_.lowering) return false;
    const Expr& node = expressions_[id];
    if (const std::optional<VariableId> variable = variable_of(node))
      return is_branch_counter(protocol_, *variable);
    if (node.op == Op::collection) return !expressions_.collection_of(id).capacity_name.empty();
    return node.op == Op::is_next || node.op == Op::is_unlocked ||
           llvm::any_of(node.operands, [&](ExprId operand) { return is_lowered(operand); });
  }

  std::optional<VariableId> variable_of(const Expr& node) const {
    return node.op == Op::variable ? id_at<VariableId>(node.number)
                                   : branch_variable_of(protocol_, node);
  }

  /// `test` must have failed.
  UnmetCondition explain_test(ExprId test) {
    const Expr& node = expressions_[test];
    if (!is_lowered(test)) return explain(without_range_test(test));
    if (auto unmet = in_branches(test)) return *unmet;
    if (node.op == Op::all || node.op == Op::any) {
      for (const ExprId operand : node.operands) {
        if (!is_lowered(operand) && !evaluator_.holds(operand)) return explain(operand);
      }
    }
    return {test, evaluator_.overflowed(), "every exchange that is open to end", ""};
  }

  /// The lowering tests that a value is in range by `value == 0 or value != 0`.
  ExprId without_range_test(ExprId test) const {
    const Expr& node = expressions_[test];
    if (!protocol_.lowering || node.op != Op::any || node.operands.size() != 2) return test;
    const Expr& first = expressions_[node.operands.front()];
    const Expr& second = expressions_[node.operands.back()];
    const bool is_range_test =
        first.op == Op::equal && second.op == Op::unequal && first.operands == second.operands;
    return is_range_test ? first.operands.front() : test;
  }

  /// Looks for a branch that a guard keeps from ending, in each `each` whose counter is read.
  std::optional<UnmetCondition> in_branches(ExprId id) {
    const Expr& node = expressions_[id];
    const std::optional<VariableId> variable = variable_of(node);
    const auto& eaches = protocol_.lowering->eaches;
    for (const EachId each : eaches.ids()) {
      if (!variable || eaches[each].guarded != variable) continue;
      KeyCells outer(node.op == Op::variable ? outer_key_ : KeyCells());
      for (std::size_t i = 1; i < node.operands.size(); ++i)
        outer.push_back(
            to_cell(evaluator_.value(node.operands[i]), expressions_[node.operands[i]].type));
      for (const KeyedBranch& branch :
           find_open_branches(protocol_, each, values_, outer, 1, reach_).first) {
        if (auto unmet = in_ending(branch)) return unmet;
      }
    }
    for (const ExprId operand : node.operands) {
      if (auto unmet = in_branches(operand)) return unmet;
    }
    return std::nullopt;
  }

  std::optional<UnmetCondition> in_ending(const KeyedBranch& branch) const {
    if (branch.state().ending == ExprId::no) return std::nullopt;
    const Valuation own = branch.own_values(values_);
    UnmetFinder inner(protocol_, own, {});
    inner.outer_key_ = branch.key();
    inner.reach_ = reach_;
    branch.bind(inner.evaluator_);
    std::optional<UnmetCondition> unmet = inner.in_action({branch.state().ending});
    if (unmet && !is_lowered(unmet->culprit) && unmet->text.ends_with('`'))
      unmet->text += concat(" to end the exchange with ", to_text(branch.keys()));
    return unmet;
  }

  std::string quoted(ExprId id) const {
    constexpr std::size_t longest = 160;
    return concat("`", shortened(to_text(protocol_, id), longest), "`");
  }

  UnmetCondition explain(ExprId culprit) {
    const bool is_out_of_range = evaluator_.overflowed();
    return {culprit, is_out_of_range, quoted(culprit),
            describe_evidence(protocol_, culprit, evaluator_, values_, parts_)};
  }

  const Protocol& protocol_;
  const Expressions& expressions_ = protocol_.expressions;
  const Valuation& values_;
  llvm::ArrayRef<gt::Value> parts_;
  Evaluator evaluator_{expressions_, values_, parts_};
  /// The key of the branch whose ending is being explained, if one is.
  KeyCells outer_key_;
  /// Without an event, this explains the end of a conversation, which comes only once.
  Reach reach_ = parts_.empty() ? Reach::whole : Reach::bounded;
};

}  // namespace

std::string UnmetCondition::describe() const {
  if (is_out_of_range)
    return concat("takes ", text, " out of range", values.empty() ? "" : ", with ", values);
  return concat("needs ", text, values.empty() ? "" : ", but ", values);
}

std::optional<UnmetCondition> find_unmet_condition(const Protocol& protocol, ActionId action,
                                                   const Valuation& variables,
                                                   llvm::ArrayRef<gt::Value> parts) {
  return UnmetFinder(protocol, variables, parts).in_action(protocol.expressions[action]);
}

}  // namespace gtc
