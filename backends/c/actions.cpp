// Writes the function of each action, and the cases that try the transitions of each symbol. An
// action reads all that it needs before it has any effect: see Note [Drafts].
#include <llvm/ADT/STLExtras.h>

#include <array>

#include "backends/c/expressions.h"
#include "backends/cpp/data/drafts.h"
#include "compiler/model/actions/relaxed.h"
#include "compiler/model/expression_text.h"

namespace gtc::c {
namespace {

class ActionBody {
 public:
  ActionBody(Source& source, ActionId id)
      : source_(source),
        expressions_(source.expressions),
        writer_(source),
        action_(expressions_[id]),
        drafts_(cpp::draft_sizes(*source.code, action_)) {
    require(action_.guard);
    require_event(expressions_.leaves(id));
    require(action_.where);
    compute_assignments();
    open_drafts();
    for (llvm::ArrayRef<Update> left = action_.updates; !left.empty();)
      add(take_update(left, "  "));
  }

  std::string text() const {
    return concat("  bool overflowed = false;\n  (void)m, (void)event, (void)changed;\n", text_,
                  "  if (", failure_, ") return GT_OUT_OF_RANGE;\n",
                  stores_.empty() ? "" : "  if (changed == NULL) return GT_DONE;\n", stores_,
                  "  return GT_DONE;\n");
  }

 private:
  void add(const std::string& statement) { text_ += writer_.take_definitions() + statement; }
  void leave_if(const std::string& condition, const char* result) {
    add(concat("  if (", condition, ") return gt_unless(overflowed, ", result, ");\n"));
  }

  void require(ExprId condition) {
    for (const ExprId each : expressions_.conjuncts(condition))
      leave_if("!" + writer_.expression(each), "GT_REFUSED");
  }

  /// A symbol alone will do for an action that reads only the time.
  void require_event(const std::set<ExprId>& leaves) {
    if (llvm::none_of(leaves, [&](ExprId leaf) { return expressions_[leaf].reads_event; })) return;
    const bool reads_parts =
        llvm::any_of(leaves, [&](ExprId leaf) { return expressions_[leaf].op == Op::part; });
    const char* is_missing =
        reads_parts ? "!event->is_given" : "!event->is_given && !event->has_time";
    if (const ExprId possible = without_event(expressions_, action_.where); possible != ExprId::yes)
      leave_if(concat(is_missing, " && !", writer_.expression(possible)), "GT_REFUSED");
    leave_if(is_missing, "GT_NEEDS_EVENT");
  }

  /// A string is copied, since the original may be changed first.
  void compute_assignments() {
    for (std::size_t i = 0; i < action_.assignments.size(); ++i) {
      const auto [variable, value] = action_.assignments[i];
      const FieldType type = source_.protocol.variables[variable].type;
      const std::string name = concat("value_", i);
      add(concat("  const ", c_type(type), " ", name, " = ", writer_.expression(value), ";\n"));
      const bool is_string = type == FieldType::string;
      if (is_string) {
        add(concat("  ", source_.held_type(type), " copy_", i, " = {0};\n  ",
                   source_.set_held(type, concat("copy_", i), name), "\n"));
        failure_ += concat(" || ", name, ".size > ", source_.code->string_capacity());
      }
      stores_ += concat("  changed->vars.", source_.member(variable), " = ",
                        is_string ? concat("copy_", i) : name, ";\n");
    }
  }

  std::string type_of(ExprId collection) const {
    return rows_type(source_, expressions_.collection_id(collection));
  }

  void open_drafts() {
    for (const auto& [collection, size] : drafts_) {
      const CollectionId id = expressions_.collection_id(collection);
      const std::string type = type_of(collection);
      if (size.is_single) {
        add(concat("  ", type, "_change ", size.name, " = {0};\n"));
        failure_ += concat(" || ", size.name, ".is_too_large");
      } else {
        add(concat("  ", type, "_draft ", size.name, ";\n  ", type, "_open(&", size.name, ", &",
                   writer_.place_of(collection), ", ", size.adds, ");\n"));
        failure_ += concat(" || ", type, "_overflows(&", size.name, ")");
        source_.draft_adds[id] = std::max(source_.draft_adds[id], size.adds);
      }
      stores_ += concat("  ", type, size.is_single ? "_make_change(&" : "_commit(&", size.name,
                        ", &changed->vars.", source_.member(id), ");\n");
    }
  }

  /// The expression that makes an update which is not a loop.
  std::string call(const Update& update) {
    const cpp::DraftSize& draft = drafts_.at(update.collection);
    const std::string type = type_of(update.collection);
    if (!draft.is_single) {
      constexpr std::array functions{"add", "remove", "clear", "pop_first", "pop_last"};
      return concat(
          type, "_draft_", functions.at(static_cast<std::size_t>(update.kind)), "(&", draft.name,
          update.values.empty() ? "" : ", " + writer_.cells(update.collection, update.values), ")");
    }
    if (update.kind == Update::Kind::clear) return draft.name + ".clears = true";
    const std::string place = writer_.place_of(update.collection);
    const bool is_list =
        expressions_.collection_of(update.collection).kind == Collection::Kind::list;
    std::string row = "0";
    if (update.values.empty()) {
      row =
          place + (update.kind == Update::Kind::pop_first ? ".rows[0].next" : ".rows[0].previous");
    } else if (!is_list || update.kind == Update::Kind::remove) {
      row = writer_.row_with(update.collection, cpp::key_of(expressions_, update));
    }
    if (update.kind != Update::Kind::add)
      return concat(type, "_change_to_erase(&", draft.name, ", ", row, ")");
    return concat(type, "_change_to_put(&", draft.name, ", &", place, ", ", row, ", ",
                  writer_.cells(update.collection, update.values), ")");
  }

  std::string test_of(ExprId condition) {
    return condition == ExprId::yes ? "" : concat("if (", writer_.bare(condition), ") ");
  }

  /// The statement for the first of `updates`, which it removes from them with its body.
  std::string take_update(llvm::ArrayRef<Update>& updates, const std::string& margin) {
    const Update& update = updates.front();
    const llvm::ArrayRef<Update> inner = updates.slice(1, update.body_size);
    updates = updates.drop_front(1 + update.body_size);
    const auto [once, each_time] = cpp::split_condition(expressions_, update);
    const std::string test = test_of(once);
    if (update.kind != Update::Kind::loop) return concat(margin, test, call(update), ";\n");
    return concat(margin, test, "{\n", loop(update, each_time, inner, margin + "  "), margin,
                  "}\n");
  }

  std::string loop(const Update& update, ExprId condition, llvm::ArrayRef<Update> inner,
                   const std::string& margin) {
    const Collection& declared = expressions_.collection_of(update.collection);
    const std::string place = writer_.place_of(update.collection);
    const std::string item = writer_.bind(update.binder, update.collection);
    std::string text;
    if (declared.part) {
      const std::string next =
          declared.kind == Collection::Kind::list
              ? concat("gt_next_item(&", place)
              : concat("gt_next_in_set(&", place, ", ", type_enumerator(declared.columns.front()));
      text = concat(margin, "for (uint32_t ", item, " = 0; (", item, " = ", next, ", ", item,
                    ")) != 0;) {\n");
    } else {
      const CollectionId id = expressions_.collection_id(update.collection);
      text =
          concat(margin, link_type(source_, id), " ", item, "_rows[", source_.code->capacity_of(id),
                 "];\n", margin, type_of(update.collection), "_sort(&", place, ", ", item,
                 "_rows);\n", margin, "for (uint32_t ", item, "_at = 0; ", item, "_at < ", place,
                 ".size; ++", item, "_at) {\n", margin, "  const uint32_t ", item, " = ", item,
                 "_rows[", item, "_at];\n", margin, "  (void)", item, ";\n");
    }
    if (condition != ExprId::yes)
      text += concat(margin, "  if (!", writer_.expression(condition), ") continue;\n");
    while (!inner.empty()) text += take_update(inner, margin + "  ");
    writer_.unbind();
    return concat(text, margin, "}\n");
  }

  Source& source_;
  Expressions& expressions_;
  ExpressionWriter writer_;
  const Action& action_;
  std::map<ExprId, cpp::DraftSize> drafts_;
  std::string text_;
  /// The condition under which the effects do not fit, and the statements that make them.
  std::string failure_ = "overflowed";
  std::string stores_;
};

std::string action_parameters(const Source& source) {
  return concat("const ", source.prefix, "_monitor* m, const ", source.detail("observed"),
                "* event, ", source.prefix, "_monitor* changed");
}

void fill_rows(Source& source, const cpp::DataCode::AllActions& all) {
  llvm::raw_ostream& cases = source.holes.stream("take_cases");
  llvm::raw_ostream& tests = source.holes.stream("action_rows");
  for (const auto& [symbol, rows] : source.plan.data->rows()) {
    cases << "    case " << index(symbol) << ":  // "
          << cpp::comment(source.plan.dfa.alphabet().symbols[symbol].name) << '\n';
    for (const auto [number, action] : rows) {
      cases << "      target = " << source.detail("target") << "(m->state, " << number
            << ");\n      if (target != " << source.plan.transitions.states;
      if (action != 0)
        cases << " && gt_is_done(&best, " << source.detail("act_", action)
              << "(m, event, changed))";
      cases << ") break;\n";
      if (!all.relaxed.empty()) {
        tests << "      {" << index(symbol) << ", " << number << ", {" << all.relaxed[action][0]
              << ", " << all.relaxed[action][1] << "}},\n";
      }
    }
    cases << "      return best;\n";
  }
}

}  // namespace

void fill_actions(Source& source) {
  cpp::Holes& holes = source.holes;
  holes.text("action_parameters", action_parameters(source));
  holes.text("refusal", "gt_reason_of(result)");
  holes.text("ending", "0");
  holes.text("take_cases");
  holes.text("explain");
  llvm::raw_ostream& cases = holes.stream("action_cases");
  if (source.code == nullptr) return;

  const cpp::DataCode::AllActions all = source.code->all_actions();
  for (std::size_t number = 1; number < all.actions.size(); ++number) {
    const std::string body = ActionBody(source, all.actions[number]).text();
    source.functions += concat("// ", cpp::action_comment(source.protocol, all.actions[number]),
                               "\nstatic inline gt_result ", source.detail("act_", number), "(",
                               action_parameters(source), ") {\n", body, "}\n\n");
    cases << "    case " << number << ": return " << source.detail("act_", number)
          << "(m, event, changed);\n";
  }
  fill_rows(source, all);
  llvm::raw_string_ostream out(source.functions);
  out << "/// For each state, the action that tests whether the protocol can end there.\n";
  source.write_numbers(out, "endings", all.actions.size(), source.plan.data->endings());
  out << '\n';
  holes.text("ending", source.detail("endings"), "[m->state]");
  if (!source.code->has_collections()) return;
  holes.nested("explain", cpp::template_text("explain.h.in"));
  holes.text("refusal", source.detail("explain"), "(m, *event, result)");
}

}  // namespace gtc::c
