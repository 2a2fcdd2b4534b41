#include "compiler/frontend/gt/rules.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

void add_leaves(const Condition& condition, std::vector<const Condition*>& leaves) {
  if (condition.kind == Condition::Kind::seen) leaves.push_back(&condition);
  for (const Condition& operand : condition.operands) add_leaves(operand, leaves);
}

}  // namespace

/// Resolves and simplifies a condition. An `all` with no operands is the condition that always
/// holds, and also stands for an unknown one.
Condition RuleReader::condition(const tree::Condition& written) {
  const Span span = context_.here(written.span);
  Condition made{written.kind, span};
  if (written.kind == Condition::Kind::seen) {
    made.kind = Condition::Kind::any;
    for (const MessageId message : scope_.messages({&written.message, 1}))
      made.operands.push_back({Condition::Kind::seen, span, message});
  } else if (written.range) {
    numbers_.repeat(*written.range,
                    [&] { made.operands.push_back(condition(written.operands.front())); });
    if (made.operands.empty() && made.kind == Condition::Kind::any) {
      context_.report(Code::invalid,
                      concat("this `any` can never hold, since its range is ",
                             numbers_.bounds_text(*written.range)),
                      written.range->span, "give the range at least one value");
    }
  } else {
    for (const tree::Condition& operand : written.operands)
      made.operands.push_back(condition(operand));
  }

  const auto always_holds = [](const Condition& each) {
    return each.kind != Condition::Kind::seen && each.operands.empty();
  };
  if (made.kind == Condition::Kind::any && llvm::any_of(made.operands, always_holds))
    made.operands.clear();
  std::erase_if(made.operands, always_holds);
  if (made.operands.empty()) return {Condition::Kind::all, span};
  if (made.operands.size() == 1) return std::move(made.operands.front());
  return made;
}

void RuleReader::read(const tree::Constraint& constraint) {
  const std::vector<MessageId> subjects = scope_.messages({&constraint.subject, 1});
  Constraint made{.subject = {},
                  .condition = condition(constraint.condition),
                  .awaited = {},
                  .since = scope_.messages(constraint.since),
                  .initially_unlocked = constraint.initially_unlocked};
  std::vector<const Condition*> leaves;
  add_leaves(made.condition, leaves);
  for (const Condition* leaf : leaves) {
    made.awaited.push_back(leaf->message);
    if (!std::ranges::binary_search(subjects, leaf->message)) continue;
    context_.diagnostics().report(
        Code::invalid, concat(protocol_.messages[leaf->message].name, " waits for itself"),
        {{leaf->span}}, "a message clears its own constraints when it fires, so wait for another");
  }
  if (leaves.empty()) return;
  made.awaited = sorted_set(std::move(made.awaited));
  if (subjects.size() > 1)
    context_.spend(subjects.size() * (leaves.size() + made.since.size()), constraint.subject.span);
  for (const MessageId subject : subjects) {
    made.subject = subject;
    protocol_.constraints.add(made);
  }
}

/// Whether the duration has to be read as a formula. One with an undeclared name does not, since
/// that is most likely a constant.
bool RuleReader::is_computed(const Timer& made, const tree::Timer& timer) const {
  if (!timer.constant_duration) return true;
  return llvm::any_of(timer.constant_duration->operations, [&](const tree::Operation& operation) {
    const std::string_view name = operation.token.text;
    if (operation.kind != tree::Operation::Kind::name || numbers_.is_known(name)) return false;
    const auto has_field = [&](MessageId start) {
      const std::vector<FieldPattern>& fields = protocol_.messages[start].fields;
      return std::ranges::find(fields, name, &FieldPattern::name) != fields.end();
    };
    return name == "now" || variables_.is_known(name) || keys_.may_be_key(name) ||
           llvm::any_of(made.starts, has_field);
  });
}

void RuleReader::read_computed_duration(TimerId id, const tree::Timer& timer) {
  Timer& made = protocol_.timers[id];
  if (!is_computed(made, timer)) return;
  for (const MessageId start : made.starts) {
    const std::optional<ExprId> seconds = formulas_.duration(
        timer.duration, protocol_.messages[start], /*is_shared=*/made.starts.size() > 1);
    if (!seconds) return;
    if (made.computed_duration.value_or(*seconds) != *seconds) {
      context_.report(
          Code::invalid,
          concat("this duration is not the same expression for ",
                 protocol_.messages[made.starts.front()].name, " and for ",
                 protocol_.messages[start].name),
          timer.duration.span,
          "give their fields the same names and types, or keep the value in a variable");
      return;
    }
    made.computed_duration = seconds;
  }
}

void RuleReader::read(TimerId id, const tree::Timer& timer) {
  Timer& made = protocol_.timers[id];
  made.starts = scope_.messages(timer.starts);
  if (!is_computed(made, timer))
    made.duration = numbers_.duration(*timer.constant_duration).value_or(Duration());
  made.answers = scope_.messages(timer.answers);
  for (const MessageId start : made.starts) {
    const Message& message = protocol_.messages[start];
    if (!made.timeout || !message.timer) continue;
    Span span = timer.starts.front().span;
    span.end = timer.starts.back().span.end;
    context_.diagnostics().report(
        Code::invalid,
        concat("only an event can arm a timeout, and ", message.name, " is a timeout itself"),
        {{context_.here(span)}},
        "count from the event that arms that one, and add the two durations");
    break;
  }
}

}  // namespace gtc::gt_frontend
