#include "backends/cpp/data/action_code.h"

#include <llvm/ADT/STLExtras.h>

#include <array>

#include "backends/cpp/data/drafts.h"
#include "backends/cpp/literals.h"
#include "compiler/model/actions/relaxed.h"
#include "compiler/model/expression_text.h"
#include "compiler/support/text.h"

namespace gtc::cpp {
namespace {

class ActionWriter {
 public:
  ActionWriter(const DataCode& code, ExpressionCode& writer, ActionId id)
      : code_(code),
        expressions_(code.expressions()),
        writer_(writer),
        action_(expressions_[id]),
        leaves_(expressions_.leaves(id)) {}

  bool reads_event() const {
    return llvm::any_of(leaves_, [&](ExprId leaf) { return expressions_[leaf].reads_event; });
  }

  std::string body() {
    require(action_.guard);
    if (reads_event()) require_event();
    require(action_.where);
    compute_assignments();
    if (code_.is_table()) open_drafts();
    for (llvm::ArrayRef<Update> left = action_.updates; !left.empty();)
      add(take_update(left, "  "));
    add(concat("  if (", failure_, ") return ActionResult::out_of_range;\n"));
    if (code_.has_drafts() && !stores_.empty())
      add("  if (changed == nullptr) return ActionResult::done;\n");
    return text_ + stores_;
  }

 private:
  void add(const std::string& statement) { text_ += writer_.take_definitions() + statement; }
  void unless(const std::string& condition, const char* result) {
    add(concat("  if (!", condition, ") return checked.unless_overflowed(ActionResult::", result,
               ");\n"));
  }

  /// Conditions on collections are long, so there each conjunct has a line.
  void require(ExprId condition) {
    if (condition == ExprId::yes) return;
    for (const ExprId each : code_.has_collections() ? expressions_.conjuncts(condition)
                                                     : llvm::SmallVector<ExprId>{condition})
      unless(writer_.operand(each), "refused");
  }

  /// A symbol alone will do for an action that reads only the time.
  void require_event() {
    const bool reads_parts =
        llvm::any_of(leaves_, [&](ExprId leaf) { return expressions_[leaf].op == Op::part; });
    const char* is_given = reads_parts ? "event.is_given" : "(event.is_given || event.has_time)";
    if (const ExprId possible = without_event(expressions_, action_.where); possible != ExprId::yes)
      unless(concat(is_given, " && !", writer_.operand(possible)), "refused");
    unless(is_given, "needs_event");
  }

  void compute_assignments() {
    for (std::size_t i = 0; i < action_.assignments.size(); ++i) {
      const auto [variable, value] = action_.assignments[i];
      const FieldType type = code_.protocol().variables[variable].type;
      add(concat("  const ", code_.held_type(type), " value_", i, " = ",
                 code_.held(type, writer_.expression(value)), ";\n"));
      stores_ += concat(code_.has_drafts() ? "  changed->" : "  v.", code_.variable(variable),
                        " = value_", i, ";\n");
    }
  }

  void open_drafts() {
    drafts_ = draft_sizes(code_, action_);
    for (const auto& [collection, size] : drafts_) {
      const std::string maker =
          size.is_single ? "single_draft" : concat("draft<", size.adds, ", ", size.removals, ">");
      add(concat("  auto ", size.name, " = gt::v2::detail::", maker, "(", writer_.rows(collection),
                 ");\n"));
      failure_ += concat(" || !", size.name, ".fits()");
      stores_ += concat(
          "  ", size.name, ".commit(",
          code_.collections().rows(expressions_.collection_id(collection), "changed->"), ");\n");
    }
  }

  /// The call that makes an update which is not a loop.
  std::string call(const Update& update) {
    constexpr std::array functions{"add", "remove", "clear", "pop_first", "pop_last"};
    const char* function = functions.at(static_cast<std::size_t>(update.kind));
    const bool has_row = !update.values.empty();
    if (!code_.is_table()) {
      const std::string& name =
          code_.collections().name(expressions_.collection_id(update.collection));
      return concat("v.collections.", function, "(collection::", name,
                    has_row ? concat(", shape::", name, ", ", writer_.cells(update.values)) : "",
                    ")");
    }
    const DraftSize& draft = drafts_[update.collection];
    if (!draft.is_single || !has_row)
      return concat(draft.name, ".", function, "(", has_row ? writer_.cells(update.values) : "",
                    ")");
    if (update.kind == Update::Kind::remove)
      return concat(draft.name, ".erase(", writer_.row_with(update.collection, update.values), ")");
    const bool is_list =
        expressions_.collection_of(update.collection).kind == Collection::Kind::list;
    const std::string found =
        is_list ? "0" : writer_.row_with(update.collection, key_of(expressions_, update));
    return concat(draft.name, ".put(", found, ", ", writer_.cells(update.values), ")");
  }

  /// The statement for the first of `updates`, which it removes from them with its body.
  std::string take_update(llvm::ArrayRef<Update>& updates, const std::string& margin) {
    const Update& update = updates.front();
    const llvm::ArrayRef<Update> inner = updates.slice(1, update.body_size);
    updates = updates.drop_front(1 + update.body_size);
    const bool is_loop = update.kind == Update::Kind::loop;
    const auto [once, each_time] = split_condition(expressions_, update);
    const std::string test =
        once == ExprId::yes ? "" : concat("if (", writer_.expression(once), ") ");
    return concat(margin, test, is_loop ? loop(update, each_time, inner, margin) : call(update),
                  ";\n");
  }

  std::string loop(const Update& update, ExprId condition, llvm::ArrayRef<Update> inner,
                   const std::string& margin) {
    const std::string visited = writer_.search(update.binder, update.collection, update.condition);
    const std::string test = writer_.predicate(update.binder, update.collection, condition);
    const std::string effects = writer_.lambda(update.binder, update.collection, [&] {
      std::string statements = "\n";
      while (!inner.empty()) statements += take_update(inner, margin + "  ");
      return statements + margin;
    });
    return concat(visited, ".for_each(", test, ", ", effects, ")");
  }

  const DataCode& code_;
  Expressions& expressions_;
  ExpressionCode& writer_;
  const Action& action_;
  std::set<ExprId> leaves_;
  std::map<ExprId, DraftSize> drafts_;
  std::string text_;
  /// The condition under which the effects do not fit, and the statements that make them.
  std::string failure_ = "checked.overflowed()";
  std::string stores_;
};

}  // namespace

std::string action_function(const DataCode& code, ExpressionCode writer, ActionId action,
                            const std::string& name) {
  ActionWriter own(code, writer, action);
  return concat("// ", action_comment(code.protocol(), action), "\n", code.specifier(),
                " ActionResult ", name, "([[maybe_unused]] ", code.has_drafts() ? "const " : "",
                "Values& v, const Observed&", own.reads_event() ? " event" : "",
                code.has_drafts() ? ", [[maybe_unused]] Values* changed" : "",
                ") {\n  CheckedArithmetic checked;\n", own.body(),
                "  return ActionResult::done;\n}\n");
}

std::string formula_function(const DataCode& code, ExpressionCode writer, ExprId formula,
                             const std::string& name) {
  const std::string value = writer.expression(formula);
  return concat("// ", comment(to_text(code.protocol(), formula)), "\n", code.specifier(), " ",
                cpp_type(code.expressions()[formula].type), " ", name,
                "([[maybe_unused]] const Values& v, [[maybe_unused]] const Observed& event,\n"
                "    [[maybe_unused]] CheckedArithmetic& checked) {\n",
                writer.take_definitions(), "  return ", value, ";\n}\n");
}

std::string lookup_tables(const LookupTables& tables) {
  if (tables.empty()) return "";
  std::string text = "// The automata of the branches. Each table has an entry for each state.\n";
  for (const auto& [number, entries] : tables) {
    text += concat("inline constexpr std::int64_t constants_", number, "[] = {");
    for (std::size_t i = 0; i < entries->size(); ++i)
      text += concat(i == 0 ? "" : ",", i % 24 == 23 ? "\n   " : "", i == 0 ? "" : " ",
                     integer_literal((*entries)[i]));
    text += "};\n";
  }
  return text + "\n";
}

}  // namespace gtc::cpp
