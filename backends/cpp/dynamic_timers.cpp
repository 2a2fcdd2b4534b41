// The code of a monitor whose timers the runtime's DynamicTimers runs. See Note [Dynamic timers].
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <utility>

#include "backends/cpp/header_parts.h"
#include "backends/cpp/literals.h"
#include "backends/cpp/table_plan.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc::cpp {
namespace {

std::string dynamic_tables(const TimerSystem& system, const Alphabet& alphabet, DataCode& code) {
  ArrayWriter out(alphabet);
  const auto action = [&](std::uint32_t id) {
    return out.number(code.number(id_at<ActionId>(id)));
  };
  out.array("gt::v2::detail::DynamicRule", "dynamic_rules", system.rules, [&](const auto& rule) {
    return ArrayWriter::record({out.flag(rule.is_keyed), out.flag(rule.is_computed),
                                action(rule.expand), action(rule.dismiss)});
  });
  out.array("std::uint32_t", "timer_actions", system.actions, action);
  if (code.has_drafts())
    out.array("std::uint32_t", "timer_probes", system.probes,
              [&](ActionId id) { return action(index(id)); });
  std::vector<std::uint8_t> reads;
  for (const auto& [effect, id] : llvm::zip(system.effects, system.actions))
    reads.push_back(effect_reads_event(code.protocol(), effect, id_at<ActionId>(id)) ? 1 : 0);
  out.array("bool", "timer_reads_event", reads,
            [&](std::uint8_t each) { return out.flag(each != 0); });
  return std::move(out)
      .finish(concat("inline constexpr gt::v2::detail::DynamicTables dynamic_tables{&timer_tables, "
                     "dynamic_rules, timer_actions, ",
                     system.per_second, ", ", system.max_ticks, "};\n"))
      .text;
}

/// Writes the functions that have a case for each timer.
class TimerFunctions {
 public:
  explicit TimerFunctions(DataCode& code) : code_(code), protocol_(code.protocol()) {
    for (const TimerId id : protocol_.timers.ids()) {
      const std::string label = concat("    case ", index(id), ":\n");
      const Timer& timer = protocol_.timers[id];
      if (timer.computed_duration)
        seconds_ += concat(label, "      return ", call(*timer.computed_duration), ";\n");
      if (const LoweredTimer* rows = lowered_timer(protocol_, id)) add_keyed(label, timer, *rows);
    }
  }

  std::string text() const {
    const char* timer =
        "std::uint32_t timer, [[maybe_unused]] const Values& v,\n    [[maybe_unused]] ";
    const char* checked = "  [[maybe_unused]] CheckedArithmetic checked;\n";
    const char* open = "  switch (timer) {\n";
    const char* specifier = code_.specifier();
    return concat(
        "\nstruct TimerKeys {\n", members_, "};\n\n", specifier,
        " Tick read_timer([[maybe_unused]] TimerQuery query, ", timer, "const Observed& event) {\n",
        checked, open, reads_, "    default: return 0;\n  }\n}\n\n", specifier,
        " double timer_seconds(", timer,
        "const Observed& event, [[maybe_unused]] CheckedArithmetic& checked) {\n", open, seconds_,
        "    default: return 0;\n  }\n}\n\n", specifier, " void load_timer_keys(", timer,
        "TimerKeys& keys, [[maybe_unused]] Observed& event) {\n", checked, open, loads_,
        "    default: break;\n  }\n}\n\ntemplate <class Fields>\nconstexpr void add_timer_keys("
        "std::uint32_t timer, [[maybe_unused]] const Observed& event, [[maybe_unused]] Fields& "
        "keys) {\n",
        open, fields_, "    default: break;\n  }\n}\n");
  }

 private:
  std::string call(ExprId formula) { return code_.function_for(formula) + "(v, event, checked)"; }

  void add_keyed(const std::string& label, const Timer& timer, const LoweredTimer& rows) {
    reads_ += concat(label, "      if (query == TimerQuery::first_due) return ",
                     call(rows.first_due), ";\n");
    reads_ += concat("      if (query == TimerQuery::due) return ", call(rows.due), ";\n");
    reads_ += concat("      return ", call(rows.duration), ";\n");
    loads_ += label;
    for (const auto& [part, first] : llvm::zip(rows.key_parts, rows.first_keys))
      add_load(part, first);
    loads_ += "      break;\n";
    fields_ += label;
    llvm::ArrayRef<ExprId> parts = rows.key_parts;
    for (const KeyId id : timer.keys) {
      const std::size_t width = key_columns(protocol_.keys[id]).size();
      const auto value = [&](std::size_t i) {
        return concat("gt::v2::Value(event.", code_.member(parts[i]), ")");
      };
      fields_ += concat(
          "      keys.add({", sized_literal(protocol_.keys[id].name), ", ",
          width == 1 ? value(0)
                     : concat("event.", code_.member(parts[0]), " ? ", value(1), " : ", value(2)),
          "});\n");
      parts = parts.drop_front(width);
    }
    fields_ += "      break;\n";
  }

  /// A string is copied, since its row is about to change.
  void add_load(ExprId part, ExprId first) {
    std::string value = call(first);
    if (protocol_.expressions[part].type == FieldType::string) {
      const std::string type =
          code_.is_table() ? code_.held_type(FieldType::string) : "std::string";
      const std::string member = concat("text_", texts_++);
      members_ += concat("  ", type, " ", member, " = {};\n");
      value = concat("keys.", member, " = ", type, "(", value, ")");
    }
    loads_ += concat("      event.", code_.member(part), " = ", value, ";\n");
  }

  DataCode& code_;
  const Protocol& protocol_;
  std::size_t texts_ = 0;
  std::string members_;
  std::string reads_;
  std::string seconds_;
  std::string loads_;
  std::string fields_;
};

constexpr const char* judge_by_copy =
    "\n@inline@ gt::v2::Verdict judge(State state, const Observed& event) { return step(table, "
    "state, event); }\n";

/// With more actions than this, inlining the choice among them would slow the C++ compiler down.
constexpr std::size_t most_inlined_actions = 64;

/// The statement that tries whether an effect's row would fit. It surely does if no timer's map is
/// full, unless a key is a string, which can be too long.
std::string probe_room(const DataCode& code) {
  std::vector<std::string> doubts;
  for (const TimerId id : code.protocol().timers.ids()) {
    const LoweredTimer* rows = lowered_timer(code.protocol(), id);
    if (rows == nullptr) continue;
    doubts.push_back(llvm::is_contained(code.expressions()[rows->map].columns, FieldType::string)
                         ? "true"
                         : concat(code.collections().rows(rows->map, "state_.values."),
                                  ".size() == ", code.capacity_of(rows->map)));
  }
  if (doubts.empty()) return "";
  return concat("      if (applies[effect - first] && (", llvm::join(doubts, " || "),
                ") &&\n          test(timer_probes[effect], state_.values, event) != "
                "ActionResult::done) has_room = false;\n");
}

}  // namespace

std::string dynamic_timer_code(const Alphabet& alphabet, DataCode& code) {
  const TimerSystem system(code.protocol(), alphabet, std::chrono::nanoseconds(1));
  const std::string tables = dynamic_tables(system, alphabet, code);
  return tables + TimerFunctions(code).text();
}

void fill_dynamic_timers(Holes& holes, const Alphabet& alphabet, const DataCode& code) {
  const Protocol& protocol = code.protocol();
  const TimerSystem system(protocol, alphabet, std::chrono::nanoseconds(1));
  holes.text("most_effects", most_effects(system));
  holes.text("most_keys", most_keys(protocol));

  const auto has_clock = [&](Op op) { return protocol.expressions.clock_part(op).has_value(); };
  holes.text("stamps",
             has_clock(Op::now) || has_clock(Op::ticks) ? "  event.has_time = true;\n" : "",
             has_clock(Op::now)
                 ? "  event.now = gt::v2::detail::in_seconds(now, dynamic_tables.per_second);\n"
                 : "");
  holes.text(
      "apply_change",
      has_clock(Op::ticks)
          ? "    event.ticks = change.due;\n    event.duration = change.duration;\n"
            "    return detail::apply(state, change.action, event) != ActionResult::out_of_range;\n"
          : "    return true;\n");
  holes.text("probe", code.has_drafts() ? probe_room(code) : "");
  // The symbol of a struct is then a constant all the way to the actions of its timers.
  if (code.has_drafts() && code.action_count() <= most_inlined_actions)
    holes.text("hot", "GT_V2_INLINE ");
  holes.nested("judge_copy", code.has_collections() ? "" : judge_by_copy);
  holes.nested("dynamic_timers", template_text("dynamic_timers.hpp.in"));
  holes.nested("dynamic_api", template_text("dynamic_api.hpp.in"));
  holes.nested("dynamic_members",
               "\n  /// Whether `advance(now)` would do more than to set the time.\n"
               "  @inline@ bool is_due(const gt::v2::Time& now) const;\n"
               "  /// For an event that a timer may have no room for, unless the step frees some.\n"
               "  @inline@ gt::v2::Verdict step_in_copy(detail::Observed event);");
  holes.text("start_timers",
             "  gt::v2::detail::start_slots(detail::dynamic_tables, now_, dues_.data());\n");
  holes.text(
      "advance",
      "  if (is_due(now)) return advance(now, [](const Firing&) {});\n"
      "  now_ = std::max<std::int64_t>(now_, now.time_since_epoch().count());\n  return {};\n");
  holes.nested("timed_step", template_text("dynamic_step.hpp.in"));
  if (!code.has_collections()) return;
  holes.nested("timed_allows", template_text("dynamic_allows.hpp.in"));
  holes.text("allows_symbol_at", "allows(detail::Observed{symbol}, now)");
  holes.text("allows_event_at", "allows(detail::observe(event), now)");
}

}  // namespace gtc::cpp
