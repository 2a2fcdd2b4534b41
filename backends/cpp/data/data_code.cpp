#include "backends/cpp/data/data_code.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <array>

#include "backends/cpp/literals.h"
#include "backends/cpp/names.h"
#include "compiler/model/expression_text.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::cpp {
namespace {

const char* operator_of(Op op) {
  const std::map<Op, const char*> operators{
      {Op::add, " + "},       {Op::subtract, " - "}, {Op::multiply, " * "}, {Op::divide, " / "},
      {Op::remainder, " % "}, {Op::equal, " == "},   {Op::unequal, " != "}, {Op::less, " < "},
      {Op::at_least, " >= "}, {Op::greater, " > "},  {Op::at_most, " <= "}, {Op::all, " && "},
      {Op::any, " || "}};
  return operators.at(op);
}

/// The function of gt::detail::CheckedArithmetic for an operation on ints, if it can overflow.
const char* checked_function(Op op) {
  if (op == Op::add) return "add";
  if (op == Op::subtract) return "subtract";
  return op == Op::multiply ? "multiply" : nullptr;
}

std::string plain_type(FieldType type) { return std::string(cpp_type(type)); }

}  // namespace

std::string_view cpp_type(FieldType type) {
  constexpr std::array types{"bool", "std::int64_t", "double", "std::string_view"};
  return types.at(static_cast<std::size_t>(type));
}

std::string field_reading(std::string_view event, std::string_view field, FieldType type) {
  constexpr std::array getters{"integer() != 0", "integer()", "floating()", "string()"};
  return concat("gt::v2::detail::field_value(", event, ", ", sized_literal(field), ").",
                getters.at(static_cast<std::size_t>(type)));
}

bool has_one_label(const Message& message) {
  return message.labels.size() == 1 && !message.labels.front().is_prefix;
}

DataCode::DataCode(const Protocol& protocol, const Alphabet& alphabet,
                   std::optional<std::size_t> capacity)
    : protocol_(protocol),
      alphabet_(alphabet),
      expressions_(protocol.expressions),
      capacity_(capacity),
      parts_(parts_read(protocol, alphabet)),
      assumed_(number(expressions_.action(all_of(protocol, protocol.assumptions)))) {
  std::vector<std::string> wanted;
  for (const VariableId id : protocol.variables.ids()) {
    const Variable& variable = protocol.variables[id];
    wanted.push_back(variable.is_local ? concat(variable.name, " ", index(id)) : variable.name);
    if (variable.initial) check_fits(id, *variable.initial);
  }
  variable_names_ = identifiers(wanted, {"Inputs", "Vars", "Values"});
  wanted.clear();
  for (const PartId id : expressions_.parts()) wanted.push_back(expressions_[id].name);
  part_names_ = identifiers(wanted, {"Observed", "Symbol", "symbol", "is_given"});
}

void DataCode::check_fits(VariableId variable, ExprId value) const {
  const auto* text = std::get_if<std::string>(&expressions_[value].literal);
  if (text == nullptr || !capacity_ || text->size() <= *capacity_) return;
  throw TooLarge(concat(protocol_.variables[variable].name, " is given a string of ",
                        counted(text->size(), "byte"), ", and has room for ", *capacity_),
                 "raise `--string-capacity`, or use `--engine lazy`",
                 {{protocol_.variables[variable].span}});
}

std::uint32_t DataCode::number(ActionId action) {
  const auto [entry, is_new] =
      numbers_.try_emplace(action, static_cast<std::uint32_t>(actions_.size()));
  if (!is_new) return entry->second;
  for (const auto [variable, value] : expressions_[action].assignments) check_fits(variable, value);
  actions_.push_back(action);
  return entry->second;
}

std::uint64_t DataCode::fingerprint() const {
  std::string text = concat(has_strings() ? capacity_.value_or(0) : 0);
  for (const Variable& variable : protocol_.variables)
    text += concat("\n", variable.name, ":", name(variable.type));
  for (const ActionId action : actions_) text += "\n" + to_text(protocol_, action);
  return llvm::xxHash64(text);
}

bool DataCode::saves_values() const { return types_have_data(protocol_); }

bool DataCode::has_inputs() const {
  return llvm::any_of(protocol_.variables, [](const Variable& each) { return !each.initial; });
}

bool DataCode::has_strings() const { return Program(protocol_).has_strings(); }

bool DataCode::can_start_badly() const {
  return llvm::any_of(protocol_.variables, [&](const Variable& each) {
    return each.initial ? expressions_[*each.initial].op != Op::literal
                        : each.type >= FieldType::floating;
  });
}

std::size_t DataCode::saved_bytes() const {
  std::size_t bytes = saves_values() ? 8 : 0;
  for (const Variable& variable : protocol_.variables)
    bytes += 8 + (variable.type == FieldType::string ? capacity_.value_or(0) : 0);
  return bytes;
}

std::string DataCode::held_type(FieldType type) const {
  return type == FieldType::string && capacity_ ? concat("gt::v2::String<", *capacity_, ">")
                                                : plain_type(type);
}

std::string DataCode::members(llvm::function_ref<bool(const Variable&)> is_wanted,
                              llvm::function_ref<std::string(FieldType)> type_of) const {
  std::string text;
  for (const auto& [variable, own] : llvm::zip(protocol_.variables, variable_names_)) {
    if (is_wanted(variable))
      text += concat(comment_lines("  ///", variable.description), "  ", type_of(variable.type),
                     " ", own, " = {};\n");
  }
  return text;
}

std::string DataCode::types() const {
  const auto as_held = [&](FieldType type) { return held_type(type); };
  const auto as_shown = [&](FieldType type) {
    return type == FieldType::string && !capacity_ ? "std::string" : held_type(type);
  };
  std::string text =
      concat("/// What a conversation is told when it starts.\nstruct Inputs {\n",
             members([](const Variable& each) { return !each.initial; }, plain_type),
             "};\n\n/// The variables of a conversation.\nstruct Vars {\n",
             members([](const Variable& each) { return !each.is_local; }, as_shown),
             "};\n\nnamespace detail {\nstruct Values", capacity_ ? " : Vars {\n" : " {\n",
             members([&](const Variable& each) { return each.is_local || !capacity_; }, as_held),
             "};\nstruct Observed {\n  Symbol symbol = {};\n  bool is_given = false;\n");
  for (const PartId id : expressions_.parts())
    text += concat("  ", cpp_type(expressions_[id].type), " ", part_names_[index(id)], " = {};\n");
  return concat(text, "};\n",
                capacity_ ? "struct State {\n  std::uint32_t number = 0;\n  bool fits = true;\n  "
                            "Values values = {};\n};\n"
                          : "using State = std::vector<gt::v2::detail::Alternative>;\n",
                "}  // namespace detail\n\n");
}

/// The code of an expression, in parentheses if it could need them as an operand.
std::string DataCode::operand(ExprId id) const {
  const Expr& part = expressions_[id];
  const bool is_infix = part.operands.size() > 1 && part.type != FieldType::floating &&
                        checked_function(part.op) == nullptr;
  return is_infix || part.op == Op::negation ? concat("(", expression(id), ")") : expression(id);
}

std::string DataCode::expression(ExprId id) const {
  const Expr& part = expressions_[id];
  const bool is_float = part.type == FieldType::floating;
  if (part.op == Op::literal) return value_expression(part.literal);
  if (part.op == Op::part)
    return is_float ? concat("checked.finite(event.", member(id), ")") : "event." + member(id);
  if (part.op == Op::variable)
    return concat("v.", variable_names_[part.number],
                  part.type == FieldType::string && capacity_ ? ".view()" : "");
  const ExprId first = part.operands.front();
  if (part.op == Op::to_float) return concat("static_cast<double>(", expression(first), ")");
  if (part.op == Op::negation) return "!" + operand(first);
  if (const char* checked = checked_function(part.op); checked != nullptr && !is_float)
    return concat("checked.", checked, "(", expression(first), ", ",
                  expression(part.operands.back()), ")");

  std::vector<std::string> operands;
  for (const ExprId each : part.operands)
    operands.push_back(part.op >= Op::all && is_comparison(expressions_[each].op) ? expression(each)
                                                                                  : operand(each));
  const std::string joined = llvm::join(operands, operator_of(part.op));
  return is_float ? concat("checked.finite(", joined, ")") : joined;
}

/// The code that converts `value` for storing in a variable of this type.
std::string DataCode::held(FieldType type, const std::string& value) const {
  if (type != FieldType::string || !capacity_) return value;
  return concat(held_type(type), "(checked.within(", *capacity_, ", ", value, "))");
}

std::string DataCode::function(std::size_t number) const {
  const auto& [guard, where, assignments, updates] = expressions_[actions_[number]];
  const bool reads_event = llvm::any_of(expressions_.leaves(actions_[number]), [&](ExprId leaf) {
    return expressions_[leaf].reads_event;
  });
  const auto unless = [](const std::string& condition, const char* result) {
    return concat("  if (!", condition, ") return checked.unless_overflowed(ActionResult::", result,
                  ");\n");
  };
  std::string body;
  if (guard != ExprId::yes) body += unless(operand(guard), "refused");
  if (reads_event) body += unless("event.is_given", "needs_event");
  if (where != ExprId::yes) body += unless(operand(where), "refused");
  std::string stores;
  for (std::size_t i = 0; i < assignments.size(); ++i) {
    const auto [variable, value] = assignments[i];
    const FieldType type = protocol_.variables[variable].type;
    body += concat("  const ", held_type(type), " value_", i, " = ", held(type, expression(value)),
                   ";\n");
    stores += concat("  v.", variable_names_[index(variable)], " = value_", i, ";\n");
  }
  return concat("// ", comment(to_text(protocol_, actions_[number])),
                "\nconstexpr ActionResult act_", number,
                "([[maybe_unused]] Values& v, const Observed&", reads_event ? " event" : "",
                ") {\n  CheckedArithmetic checked;\n", body,
                "  if (checked.overflowed()) return ActionResult::out_of_range;\n", stores,
                "  return ActionResult::done;\n}\n");
}

std::string DataCode::first_values() const {
  std::string inputs;
  std::string others;
  for (const auto& [variable, own] : llvm::zip(protocol_.variables, variable_names_)) {
    std::string value = variable.initial ? expression(*variable.initial) : "inputs." + own;
    if (!variable.initial && variable.type == FieldType::floating)
      value = concat("checked.finite(", value, ")");
    if (!variable.is_local)
      (variable.initial ? others : inputs) +=
          concat("  v.", own, " = ", held(variable.type, value), ";\n");
  }
  return inputs + others;
}

std::string DataCode::observations() const {
  std::map<std::set<ExprId>, std::string> cases;
  for (const SymbolId symbol : alphabet_.symbols.ids()) {
    if (!parts_[symbol].empty()) cases[parts_[symbol]] += concat("    case ", index(symbol), ":\n");
  }
  if (cases.empty()) return "";
  std::string text = "  switch (symbol) {\n";
  for (const auto& [leaves, labels] : cases) {
    text += labels;
    for (const ExprId leaf : leaves) {
      const EventPart& part = event_part(leaf);
      std::string value = part.kind == EventPart::Kind::sender
                              ? "whole.from"
                              : "gt::v2::detail::only_receiver(whole)";
      if (part.kind == EventPart::Kind::field) value = field_reading("whole", part.name, part.type);
      text += concat("      event.", member(leaf), " = ", value, ";\n");
    }
    text += "      break;\n";
  }
  return text + "    default: break;\n  }\n";
}

void DataCode::fill(Holes& holes) const {
  holes.text("data_types", types());
  holes.text("assumed", assumed_);
  holes.text("first_values", first_values());
  holes.text("observations", observations());
  llvm::raw_ostream& functions = holes.stream("actions");
  llvm::raw_ostream& cases = holes.stream("action_cases");
  for (std::size_t number = 1; number < actions_.size(); ++number) {
    functions << (number > 1 ? "\n" : "") << function(number);
    cases << "    case " << number << ": return act_" << number << "(v, event);\n";
  }
  llvm::raw_ostream& visits = holes.stream("visits");
  std::vector<std::string> copies;
  for (const auto& [variable, own] : llvm::zip(protocol_.variables, variable_names_)) {
    visits << "  visitor(v." << own << ");\n";
    if (!variable.is_local)
      copies.push_back(variable.type == FieldType::string ? concat("std::string(v.", own, ")")
                                                          : "v." + own);
  }
  holes.text("var_copies", llvm::join(copies, ", "));
}

}  // namespace gtc::cpp
