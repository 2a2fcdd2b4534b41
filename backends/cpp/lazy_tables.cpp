#include "backends/cpp/lazy_tables.h"

#include <utility>

#include "compiler/support/text.h"

namespace gtc::cpp {

Arrays lazy_data(const Alphabet& alphabet, const LazySystem& system) {
  ArrayWriter out(alphabet);
  const auto n = [&](std::uint64_t value) { return out.number(value); };
  out.array("gt::v1::detail::LazyPoint", "points", system.points, [&](const auto& point) {
    return ArrayWriter::record({n(point.first_move), n(point.first_entry), out.flag(point.is_fork),
                                out.flag(point.can_end), ArrayWriter::derived(point.firsts)});
  });
  out.array("gt::v1::detail::LazyMove", "moves", system.moves, [&](const auto& move) {
    return ArrayWriter::record({n(move.message), n(move.target)});
  });
  out.numbers("std::uint32_t", "entries", system.entries);
  out.array("gt::v1::detail::LazyFork", "forks", system.forks, [&](const auto& fork) {
    return ArrayWriter::record({n(fork.first_branch), n(fork.after), n(fork.handler)});
  });
  out.numbers("std::uint32_t", "branches", system.branches);
  out.array("gt::v1::detail::LazyRule", "rules", system.rules, [&](const auto& rule) {
    return ArrayWriter::record({n(rule.first_condition), n(rule.first_effect)});
  });
  out.array("gt::v1::detail::LazyCondition", "conditions", system.conditions,
            [&](const auto& condition) {
              return ArrayWriter::record(
                  {concat("gt::v1::detail::LazyCondition::Kind{", n(condition.kind), "}"),
                   n(condition.argument)});
            });
  out.array("gt::v1::detail::LazyEffect", "effects", system.effects, [&](const auto& effect) {
    return ArrayWriter::record({n(effect.word), n(effect.cleared), n(effect.set)});
  });
  out.numbers("std::uint64_t", "initial_store", system.initial_store);
  out.numbers("std::uint32_t", "first_messages", system.first_messages);
  out.numbers("std::uint32_t", "messages", system.messages);

  const gt::detail::LazyTables tables = system.tables();
  return std::move(out).finish(concat(
      "inline constexpr gt::v1::detail::LazyTables table{\n    ", tables.point_count, ", ",
      tables.message_count, ", ", tables.symbol_count, ", ", tables.store_words, ", ", tables.start,
      ", points, moves, entries, forks, branches,\n    rules, conditions, effects, initial_store, "
      "first_messages, messages};\n"));
}

}  // namespace gtc::cpp
