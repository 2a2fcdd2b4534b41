#include "backends/cpp/data/data_code.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <array>

#include "backends/cpp/data/action_code.h"
#include "backends/cpp/data/structure_hash.h"
#include "backends/cpp/literals.h"
#include "backends/cpp/names.h"
#include "compiler/model/expression_text.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::cpp {
namespace {

std::string plain_type(FieldType type) { return std::string(cpp_type(type)); }

bool is_input(const Variable& variable) { return !variable.initial; }

/// The names of the clocks that expressions read.
std::set<std::string> clocks_in(const Expressions& expressions) {
  std::set<std::string> names;
  for (const PartId id : expressions.parts()) {
    if (expressions[id].kind == EventPart::Kind::clock) names.insert(expressions[id].name);
  }
  return names;
}

std::vector<std::string> variable_identifiers(const Protocol& protocol, std::string_view taken) {
  std::vector<std::string> wanted;
  for (const VariableId id : protocol.variables.ids()) {
    const Variable& variable = protocol.variables[id];
    wanted.push_back(variable.is_local ? concat(variable.name, " ", index(id)) : variable.name);
  }
  for (const CollectionId id : protocol.expressions.collections()) {
    const Collection& collection = protocol.expressions[id];
    wanted.push_back(collection.is_declared() ? collection.name
                                              : concat(collection.name, " ", index(id)));
  }
  return identifiers(wanted, {"Inputs", "Vars", "Values", taken});
}

/// The members of `Observed`. Those of the clocks always have their own names.
std::vector<std::string> part_identifiers(const Expressions& expressions) {
  const std::set<std::string> clocks = clocks_in(expressions);
  std::vector<std::string> wanted;
  for (const PartId id : expressions.parts()) {
    const EventPart& part = expressions[id];
    const bool is_rival = part.kind != EventPart::Kind::clock && clocks.contains(part.name);
    wanted.push_back(concat(part.kind == EventPart::Kind::has_field ? "has " : "", part.name,
                            part.kind == EventPart::Kind::has_integer ? " is int" : "",
                            is_rival ? " field" : ""));
  }
  return identifiers(
      wanted, {"Observed", "Symbol", "symbol", "is_given", clocks.empty() ? "" : "has_time"});
}

/// The code that reads a part from the gt::Event `whole`, whose symbol is `symbol`.
std::string part_reading(const EventPart& part) {
  const std::string value =
      concat("gt::v2::detail::field_value(whole, ", sized_literal(part.name), ")");
  switch (part.kind) {
    case EventPart::Kind::sender:
      return "whole.from";
    case EventPart::Kind::receiver:
      return "gt::v2::detail::only_receiver(whole)";
    case EventPart::Kind::has_field:
      return value + ".type() != Type::absent";
    case EventPart::Kind::has_integer:
      return value + ".type() == Type::integer";
    case EventPart::Kind::items:
      return concat("gt::v2::detail::EventArray(", value, ")");
    case EventPart::Kind::receivers:
      return "gt::v2::detail::EventArray(whole.receivers, whole.to)";
    case EventPart::Kind::symbol:
      return "symbol";
    default:
      return field_reading("whole", part.name, part.type);
  }
}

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
                   const std::optional<Capacities>& capacities)
    : protocol_(protocol),
      alphabet_(alphabet),
      expressions_(protocol.expressions),
      capacity_(capacities ? std::optional(capacities->string) : std::nullopt),
      parts_(parts_read(protocol, alphabet)),
      variable_names_(variable_identifiers(protocol, "")),
      value_names_(
          variable_identifiers(protocol, has_collections() && !is_table() ? "collections" : "")),
      collections_(protocol, capacities,
                   llvm::ArrayRef(variable_names_).drop_front(protocol.variables.size()).vec()),
      part_names_(part_identifiers(expressions_)),
      assumed_(number(expressions_.action(all_of(protocol, protocol.assumptions)))) {
  for (const VariableId id : protocol.variables.ids()) {
    if (const std::optional<ExprId> initial = protocol.variables[id].initial)
      check_fits(id, *initial);
  }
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

std::string DataCode::function_for(ExprId formula) {
  const auto number = static_cast<std::size_t>(llvm::find(formulas_, formula) - formulas_.begin());
  if (number == formulas_.size()) formulas_.push_back(formula);
  return concat("formula_", number);
}

std::uint64_t DataCode::final_fingerprint() const {
  return has_collections() || has_formulas() ? structure_hash(*this, actions_, formulas_) : 0;
}

std::uint64_t DataCode::fingerprint() const {
  std::string text = concat(has_strings() ? capacity_.value_or(0) : 0);
  for (const Variable& variable : protocol_.variables)
    text += concat("\n", variable.name, ":", name(variable.type));
  if (!has_collections()) {
    for (const ActionId action : actions_) text += "\n" + to_text(protocol_, action);
  }
  return llvm::xxHash64(text);
}

bool DataCode::saves_values() const { return types_have_data(protocol_); }

bool DataCode::has_inputs() const { return llvm::any_of(protocol_.variables, is_input); }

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
  return has_drafts() ? bytes + sizeof(std::uint64_t) + collections_.saved_bytes() : bytes;
}

std::string DataCode::held_type(FieldType type) const {
  return type == FieldType::string && capacity_ ? concat("gt::v2::String<", *capacity_, ">")
                                                : plain_type(type);
}

std::string DataCode::members(const std::vector<std::string>& names,
                              llvm::function_ref<bool(const Variable&)> is_wanted,
                              llvm::function_ref<std::string(FieldType)> type_of) const {
  std::string text;
  for (const auto& [variable, own] : llvm::zip(protocol_.variables, names)) {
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
  const auto is_shown = [](const Variable& each) { return !each.is_local; };
  const auto is_own = [&](const Variable& each) { return each.is_local || !capacity_; };
  return concat("/// What a conversation is told when it starts.\nstruct Inputs {\n",
                members(variable_names_, is_input, plain_type),
                "};\n\n/// The variables of a conversation.\nstruct Vars {\n",
                members(variable_names_, is_shown, as_shown), collections_.declared_members(),
                "};\n\nnamespace detail {\nstruct Values", capacity_ ? " : Vars {\n" : " {\n",
                members(value_names_, is_own, as_held), collections_.hidden_members(), "};\n",
                observed_type(), state_type(), "}  // namespace detail\n\n");
}

std::string DataCode::observed_type() const {
  std::string text = "struct Observed {\n  Symbol symbol = {};\n  bool is_given = false;\n";
  if (!clocks_in(expressions_).empty()) text += "  bool has_time = false;\n";
  for (const PartId id : expressions_.parts()) {
    const EventPart& part = expressions_[id];
    text += concat("  ", is_array_part(part) ? "gt::v2::detail::EventArray" : cpp_type(part.type),
                   " ", member(id), " = {};\n");
  }
  return text + "};\n";
}

/// The C++ type of a monitor's state. One with collections is too large to copy, so it is
/// constructed in place from a `Start`, which holds only the inputs.
std::string DataCode::state_type() const {
  if (!is_table()) return "using State = std::vector<gt::v2::detail::Alternative>;\n";
  const char* state =
      "  std::uint32_t number = 0;\n  bool fits = true;\n  Values values = {};\n};\n";
  if (!has_collections()) return concat("struct State {\n", state);
  return concat(
      "struct Start {\n  struct Inputs {\n",
      members(variable_names_, is_input, [&](FieldType type) { return "  " + held_type(type); }),
      "  } inputs;\n  bool fits;\n};\nstruct State {\n  constexpr State() = default;\n"
      "  constexpr explicit State(const Start& start);\n\n",
      state);
}

std::string DataCode::held(FieldType type, const std::string& value) const {
  if (type != FieldType::string || !capacity_) return value;
  return concat(held_type(type), "(checked.within(", *capacity_, ", ", value, "))");
}

std::string DataCode::first_values(ExpressionCode writer) const {
  std::string inputs;
  std::string others;
  for (const auto& [variable, own, shown] :
       llvm::zip(protocol_.variables, value_names_, variable_names_)) {
    if (variable.is_local) continue;
    std::string value = variable.initial ? writer.expression(*variable.initial) : "inputs." + shown;
    if (!variable.initial && variable.type == FieldType::floating)
      value = concat("checked.finite(", value, ")");
    (variable.initial ? others : inputs) +=
        concat(writer.take_definitions(), "  v.", own, " = ", held(variable.type, value), ";\n");
  }
  return inputs + others;
}

std::map<std::set<ExprId>, std::string> DataCode::cases_by_parts() const {
  std::map<std::set<ExprId>, std::string> cases;
  for (const SymbolId symbol : alphabet_.symbols.ids()) {
    if (!parts_[symbol].empty()) cases[parts_[symbol]] += concat("    case ", index(symbol), ":\n");
  }
  return cases;
}

std::string DataCode::observations() const {
  const std::map<std::set<ExprId>, std::string> cases = cases_by_parts();
  if (cases.empty()) return "";
  std::string text = "  switch (symbol) {\n";
  for (const auto& [leaves, labels] : cases) {
    text += labels;
    for (const ExprId leaf : leaves)
      text += concat("      event.", member(leaf), " = ", part_reading(event_part(leaf)), ";\n");
    text += "      break;\n";
  }
  return text + "    default: break;\n  }\n";
}

/// A table has one action for each step, so there the relaxed actions need no assignments.
DataCode::AllActions DataCode::all_actions() const {
  AllActions all{actions_};
  if (!has_collections()) return all;
  std::map<ActionId, std::uint32_t> numbers = numbers_;
  const auto number_of = [&](ActionId action, Relaxation relaxation) {
    ActionId weaker =
        protocol_.lowering ? relaxed(expressions_, action, relaxation) : ActionId::none;
    if (is_table()) weaker = expressions_.action(expressions_.condition(weaker));
    const auto [entry, is_new] =
        numbers.try_emplace(weaker, static_cast<std::uint32_t>(all.actions.size()));
    if (is_new) all.actions.push_back(weaker);
    return entry->second;
  };
  for (const ActionId action : actions_)
    all.relaxed.push_back(
        {number_of(action, Relaxation::next), number_of(action, Relaxation::unlocked)});
  return all;
}

void DataCode::fill_functions(Holes& holes, const CollectionPlan& plan) const {
  const auto [actions, relaxed] = all_actions();
  llvm::raw_ostream& pairs = holes.stream("relaxed_actions");
  for (std::size_t i = 0; i < relaxed.size(); ++i)
    pairs << (i % 8 == 0 ? "\n    {" : " {") << relaxed[i][0] << ", " << relaxed[i][1] << "},";
  LookupTables tables;
  const ExpressionCode blank(*this, plan, tables);
  std::string functions;
  llvm::raw_ostream& cases = holes.stream("action_cases");
  for (std::size_t number = 1; number < actions.size(); ++number) {
    functions += concat(number > 1 ? "\n" : "",
                        action_function(*this, blank, actions[number], concat("act_", number)));
    cases << "    case " << number << ": return act_" << number
          << (has_drafts() ? "(v, event, changed);\n" : "(v, event);\n");
  }
  for (std::size_t number = 0; number < formulas_.size(); ++number)
    functions +=
        "\n" + formula_function(*this, blank, formulas_[number], concat("formula_", number));
  holes.text("first_values", first_values(blank));
  holes.text("actions", lookup_tables(tables), functions);
}

/// The holes that list the variables one by one.
void DataCode::fill_variables(Holes& holes) const {
  llvm::raw_ostream& visits = holes.stream("visits");
  std::vector<std::string> copies;
  std::vector<std::string> kept_inputs;
  std::vector<std::string> given_inputs;
  for (const auto& [variable, own] : llvm::zip(protocol_.variables, value_names_)) {
    visits << "  visitor(v." << own << ");\n";
    if (variable.is_local) continue;
    copies.push_back(variable.type == FieldType::string ? concat("std::string(v.", own, ")")
                                                        : "v." + own);
    if (!is_input(variable)) continue;
    kept_inputs.push_back(held(variable.type, "inputs." + own));
    given_inputs.push_back("start.inputs." + own);
  }
  if (is_table()) visits << collections_.visits();
  if (!is_table()) llvm::append_range(copies, collections_.shared_copies());
  holes.text("var_copies", llvm::join(copies, ", "));
  holes.text("kept_inputs", llvm::join(kept_inputs, ", "));
  holes.text("given_inputs", llvm::join(given_inputs, ", "));
}

void DataCode::fill(Holes& holes) const {
  const CollectionPlan plan(protocol_);
  collections_.check_size(plan);
  holes.text("data_types", collections_.shapes(plan), types());
  holes.text("assumed", assumed_);
  holes.text("observations", observations());
  fill_functions(holes, plan);
  fill_variables(holes);
}

}  // namespace gtc::cpp
