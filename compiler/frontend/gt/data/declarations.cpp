#include "compiler/frontend/gt/data/declarations.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/frontend/gt/parser/parse.h"
#include "compiler/model/evaluate.h"
#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

bool declares_variable(const std::vector<tree::Declaration>& declarations, std::string_view name) {
  return llvm::any_of(declarations, [&](const tree::Declaration& each) {
    if (const auto* loop = std::get_if<tree::Loop>(&each.form))
      return declares_variable(loop->body, name);
    const auto* variable = std::get_if<tree::Variable>(&each.form);
    return variable != nullptr && variable->name.name.text == name;
  });
}

std::optional<Literal> as_literal(const tree::Formula& formula) {
  if (const auto* literal = std::get_if<Literal>(&formula.form)) return *literal;
  const auto* number = std::get_if<tree::Operation>(&formula.form);
  return number != nullptr ? std::optional(to_literal(number->number)) : std::nullopt;
}

}  // namespace

bool DataReader::take_setting(Span setting, const std::vector<tree::Declaration>& declarations) {
  const llvm::StringRef text = context_.text(setting);
  if (!declares_variable(declarations, text.take_front(text.find_first_of("[=")).trim()))
    return false;
  input_settings_.push_back(setting);
  return true;
}

bool DataReader::declare(const tree::Variable& variable, const std::string& description) {
  const std::optional<Storage> declared = variables_.declare(variable, description);
  if (!declared) return false;
  if (const auto* id = std::get_if<VariableId>(&*declared)) {
    protocol_.variables[*id].initial.reset();
    pending_variables_.push_back({*id, &variable, context_.frame()});
  } else if (variable.value &&
             !std::holds_alternative<tree::Formula::Empty>(variable.value->form)) {
    context_.report(Code::invalid, "a collection starts empty", variable.value->span,
                    "write `{}` or no value, and add the elements in the `do` of a message");
  }
  return true;
}

void DataReader::read() {
  for (const auto& [id, variable, frame] : pending_variables_) {
    context_.resume(frame);
    Variable& made = protocol_.variables[id];
    if (!variable->value) continue;
    const std::optional<Partial> initial = formulas_.value(*variable->value, made.name, made.type);
    if (initial && check_no_collection(initial->value, "a first value", variable->value->span))
      made.initial = initial->value;
  }
  for (const auto& [id, variable, frame] : pending_variables_) {
    context_.resume(frame);
    if (variable->value) check_initial(protocol_.variables[id], variable->value->span);
  }
  context_.resume(nullptr);
  Assignments given;
  for (const Span setting : input_settings_) read_input(setting, given);
  std::ranges::sort(given);
  for (Variable& variable : protocol_.variables) {
    if (!variable.initial) continue;
    variable.initial = protocol_.expressions.after(given, *variable.initial);
  }
  for (const auto& [id, value] : given) protocol_.variables[id].initial = value;

  for (const auto& [claim, frame] : claims_) {
    context_.resume(frame);
    const ExprId condition = formulas_.condition(claim->condition).value_or(ExprId::yes);
    if (!claim->is_invariant)
      check_no_collection(condition, "an assumption", claim->condition.span);
    (claim->is_invariant ? protocol_.invariants : protocol_.assumptions)
        .push_back({condition, context_.here(claim->condition.span)});
  }
}

bool DataReader::check_no_collection(ExprId value, std::string_view reader, Span span) {
  const Expressions& expressions = protocol_.expressions;
  const std::set<ExprId> leaves = expressions.leaves(value);
  const auto found =
      llvm::find_if(leaves, [&](ExprId leaf) { return expressions[leaf].op == Op::collection; });
  if (found == leaves.end()) return true;
  context_.report(Code::invalid,
                  concat(reader, " cannot read ", expressions.collection_of(*found).name,
                         ", since a collection is never an input"),
                  span, "it starts empty; to say what always holds of it, write an `invariant`");
  return false;
}

void DataReader::check_initial(const Variable& variable, Span value) {
  for (const ExprId leaf : protocol_.expressions.leaves(variable.initial.value_or(ExprId::yes))) {
    const Variable& other =
        protocol_.variables[id_at<VariableId>(protocol_.expressions[leaf].number)];
    if (!other.initial) continue;
    context_.report(
        Code::invalid,
        concat("a first value can read constants and inputs, and ", other.name, " is neither"),
        value, "put the value that they share into a `const`");
    return;
  }
}

/// Adds the value of one `-D` to `given`. The shell has already removed any quotes, so a string's
/// value is the text as it stands.
void DataReader::read_input(Span setting, Assignments& given) {
  const auto [name, text] = llvm::StringRef(context_.text(setting)).split('=');
  const auto found = std::ranges::find(protocol_.variables, name.trim(), &Variable::name);
  for (const CollectionId collection : protocol_.expressions.collections()) {
    if (protocol_.expressions[collection].name != name.trim()) continue;
    context_.report(Code::usage, concat(ticked(name), " is a collection, which is never an input"),
                    setting, "it starts empty; add its elements in the `do` of a message");
    return;
  }
  if (found == protocol_.variables.end() || found->initial) {
    context_.report(Code::usage, concat("the spec has no input named ", ticked(name)), setting,
                    "`-D` gives a value to a constant, or to a `var` that has none");
    return;
  }
  const auto id = id_at<VariableId>(static_cast<std::size_t>(found - protocol_.variables.begin()));
  setting.begin = setting.end - static_cast<std::uint32_t>(text.size());
  const std::optional<tree::Formula> written =
      found->type == FieldType::string
          ? tree::Formula{setting, Literal(text.str())}
          : parse_formula(context_.sources(), setting, context_.diagnostics());
  const std::optional<Literal> literal = written ? as_literal(*written) : std::nullopt;
  const bool is_truth = found->type == FieldType::boolean && (text == "true" || text == "false");
  if (is_truth || (literal && is_of_type(to_value(*literal), found->type))) {
    std::erase_if(given, [&](const Assignment& earlier) { return earlier.variable == id; });
    given.push_back(
        {id, protocol_.expressions.literal(
                 is_truth ? text == "true" : to_literal(to_value(*literal), found->type))});
  } else {
    context_.report(
        Code::usage, concat("the input ", found->name, " takes ", with_article(found->type)),
        setting,
        concat("write, say, `-D ", found->name, "=", gtc::to_text(zero_of(found->type)), "`"));
  }
}

}  // namespace gtc::gt_frontend
