// Fills in timed.h.in, or untimed.h.in for a protocol without timers.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include "backends/c/expressions.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"

namespace gtc::c {
namespace {

void write_timer_tables(Source& source, const TimerSystem& system, llvm::raw_ostream& out) {
  const Protocol& protocol = source.protocol;
  const bool is_dynamic = cpp::uses_dynamic_timers(protocol);
  const auto number = [&](auto action) {
    return source.code != nullptr ? source.code->number(ActionId{action}) : 0;
  };
  source.write_array(out, "gt_timer", "timers", protocol.timers.ids(), [&](TimerId id) {
    const Timer& timer = protocol.timers[id];
    const gt::detail::DynamicRule& rule = system.rules[index(id)];
    return concat("{", system.timers[index(id)].duration, ", ", system.timers[index(id)].symbol,
                  ", ", truth(rule.is_keyed), ", ", number(rule.expand), ", ", number(rule.dismiss),
                  ", ", source.text_initializer(timer.timeout ? "" : to_text(protocol, timer)),
                  "}");
  });
  source.write_array(out, "gt_effect", "effects", llvm::seq(std::size_t{0}, system.effects.size()),
                     [&](std::size_t i) {
                       const gt::detail::TimerEffect effect = system.effects[i];
                       const ActionId action{system.actions[i]};
                       return concat(
                           "{", effect.timer, ", ", truth(effect.arms), ", ",
                           truth(is_dynamic && cpp::effect_reads_event(protocol, effect, action)),
                           ", ", number(system.conditions[i]), ", ", number(action), ", ",
                           number(system.probes[i]), "}");
                     });
  source.write_array(
      out, "gt_timed_symbol", "timed_symbols", system.symbols,
      [](gt::detail::TimedSymbol symbol) {
        return concat("{", symbol.first_effect, ", ", truth(symbol.is_timeout), "}");
      },
      6);
}

/// The cases of the functions that differ from timer to timer.
class TimerCases {
 public:
  TimerCases(Source& source, const TimerSystem& system) : source_(source) {
    for (const TimerId id : source.protocol.timers.ids()) {
      const Timer& timer = source.protocol.timers[id];
      if (timer.computed_duration) {
        ExpressionWriter writer(source);
        const std::string seconds = writer.expression(*timer.computed_duration);
        durations_ += case_of(id, writer,
                              concat("  const double seconds = ", seconds,
                                     ";\n  return gt_nanoseconds(overflowed ? DBL_MAX : seconds, ",
                                     system.max_ticks, ");\n"));
      }
      if (const LoweredTimer* rows = lowered_timer(source.protocol, id)) add_keyed(id, *rows);
    }
  }

  void fill(cpp::Holes& holes) const {
    holes.text("duration_cases", durations_);
    holes.text("first_due_cases", first_dues_);
    holes.text("load_cases", loads_);
    holes.text("key_texts", key_texts_);
    holes.text("has_keyed_timers", truth(!doubts_.empty()));
    holes.text("may_be_full", doubts_.empty() ? "false" : llvm::join(doubts_, " || "));
  }

 private:
  static std::string case_of(TimerId id, ExpressionWriter& writer, const std::string& statements) {
    std::string text = concat("    case ", index(id), ": {\n");
    const std::string body = writer.take_definitions() + statements;
    for (const llvm::StringRef line : llvm::split(llvm::StringRef(body).rtrim(), '\n'))
      text += concat("    ", line, "\n");
    return text + "    }\n";
  }

  void add_keyed(TimerId id, const LoweredTimer& rows) {
    ExpressionWriter reader(source_);
    first_dues_ +=
        case_of(id, reader, concat("  return ", reader.expression(rows.first_due), ";\n"));

    ExpressionWriter loader(source_);
    std::string text;
    for (const auto& [part, first] : llvm::zip(rows.key_parts, rows.first_keys)) {
      std::string value = loader.expression(first);
      text += loader.take_definitions();
      if (source_.expressions[part].type == FieldType::string) {
        const std::string member = concat("text_", text_count_++);
        key_texts_ += concat("  ", source_.held_type(FieldType::string), " ", member, ";\n");
        text += concat("  ", source_.set_held(FieldType::string, "keys->" + member, value), "\n");
        value = Source::read_held(FieldType::string, "keys->" + member);
      }
      text += concat("  event->", source_.part_member(part), " = ", value, ";\n");
    }
    ExpressionWriter after(source_);
    const std::string duration = after.expression(rows.duration);
    text +=
        concat("  {\n", after.take_definitions(), "  firing->duration = ", duration, ";\n  }\n");
    loads_ +=
        case_of(id, loader, text + key_fields(source_.protocol.timers[id], rows) + "  break;\n");

    // A row surely fits if the map is not full, unless its key is a string, which can be too long.
    doubts_.push_back(llvm::is_contained(source_.expressions[rows.map].columns, FieldType::string)
                          ? "true"
                          : concat("m->vars.", source_.member(rows.map),
                                   ".size == ", source_.code->capacity_of(rows.map)));
  }

  std::string key_fields(const Timer& timer, const LoweredTimer& rows) {
    std::string text;
    llvm::ArrayRef<ExprId> parts = rows.key_parts;
    const auto member = [&](std::size_t i) { return "event->" + source_.part_member(parts[i]); };
    const auto value = [&](std::size_t i) {
      return as_value(source_.expressions[parts[i]].type, member(i));
    };
    for (const KeyId id : timer.keys) {
      const Key& key = source_.protocol.keys[id];
      const std::size_t width = key_columns(key).size();
      text += concat(
          "  keys->fields[firing->key_count++] = (gt_field){", source_.text(key.name), ", ",
          width == 1 ? value(0) : concat(member(0), " ? ", value(1), " : ", value(2)), "};\n");
      parts = parts.drop_front(width);
    }
    return text + "  firing->keys = keys->fields;\n";
  }

  Source& source_;
  std::string durations_;
  std::string first_dues_;
  std::string loads_;
  std::string key_texts_;
  std::size_t text_count_ = 0;
  std::vector<std::string> doubts_;
};

/// The statement that gives the event a value of one of the clocks, if anything reads that.
std::string set_clock(const Source& source, Op clock, const char* value) {
  const std::optional<PartId> part = source.expressions.clock_part(clock);
  return part ? concat("  event->", source.member(*part), " = ", value, ";\n") : "";
}

}  // namespace

std::string first_times(const Source& source) {
  const Protocol& protocol = source.protocol;
  std::string text = concat("  m->now = GT_NO_TIME;\n  for (size_t slot = 0; slot < ",
                            cpp::timer_slots(protocol), "; ++slot) m->dues[slot] = GT_UNARMED;\n");
  for (const TimerId id : protocol.timers.ids()) {
    if (lowered_timer(protocol, id) != nullptr)
      text += concat("  m->dues[", protocol.timers.size() + index(id), "] = GT_NO_TIME;\n");
  }
  return text;
}

void fill_timers(Source& source) {
  const Protocol& protocol = source.protocol;
  cpp::Holes& holes = source.holes;
  const bool has_time = is_timed(protocol);
  holes.nested("stepping", cpp::template_text(has_time ? "timed.h.in" : "untimed.h.in"));
  holes.nested("timed_api", has_time ? cpp::template_text("timed_api.h.in") : "");
  holes.text("now_parameter", has_time ? ", int64_t now" : "");
  holes.text("now_argument", has_time ? ", now" : "");
  holes.text("time_comment",
             has_time
                 ? "\n/// Time passes first, as by `advance`. If that does not return GT_ACCEPTED, "
                   "the event is not taken.\n/// `now` is in nanoseconds, or is GT_NO_TIME."
                 : "");
  if (!has_time) return;

  const TimerSystem system(protocol, source.plan.dfa.alphabet(), std::chrono::nanoseconds(1));
  write_timer_tables(source, system, holes.stream("timer_tables"));
  TimerCases(source, system).fill(holes);
  const bool has_origins = cpp::uses_dynamic_timers(protocol);
  holes.text("has_origins", truth(has_origins));
  holes.text("origin", has_origins ? concat(protocol.timers.size(), " + timer") : "timer");
  holes.text("timer_count", protocol.timers.size());
  holes.text("timeout_count", system.timeout_count);
  holes.text("slot_count", cpp::timer_slots(protocol));
  holes.text("most_effects", cpp::most_effects(system));
  holes.text("most_keys", cpp::most_keys(protocol));
  holes.text("stamp", set_clock(source, Op::now, "gt_seconds(now)"));
  holes.text("set_ticks", set_clock(source, Op::ticks, "ticks"),
             set_clock(source, Op::duration, "duration"));
}

}  // namespace gtc::c
