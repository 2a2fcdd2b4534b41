#include "backends/cpp/header_parts.h"

#include <llvm/Support/Format.h>

#include <algorithm>
#include <utility>

#include "backends/cpp/literals.h"
#include "compiler/support/text.h"

namespace gtc::cpp {
namespace {

/// Defines the arrays of the lanes, and `table`. They follow from the other arrays, and so are left
/// out of the fingerprint.
std::string lane_data(const Lanes& lanes, std::string_view lazy_members) {
  constexpr std::size_t largest = gt::detail::no_lane_move;
  std::string text;
  llvm::raw_string_ostream out(text);
  out << "inline constexpr gt::v2::detail::LaneStep lane_steps[] = {\n";
  for (const auto [row, lane, word, required, kept, set] : lanes.steps) {
    out << "    {" << row << ", " << lane << ", " << word;
    for (const Word mask : {required, kept, set}) out << ", " << llvm::format_hex(mask, 0);
    out << "},\n";
  }
  out << "};\n";
  write_array(out, "lane_targets", largest, lanes.targets);
  write_array(out, "lane_of", largest, lanes.lane_of);
  write_array(out, "lane_bases", largest, lanes.bases);
  out << "inline constexpr gt::v2::detail::LaneTables<State> table{{" << lazy_members
      << "},\n    lane_steps, lane_targets, lane_of, lane_bases};\n";
  return text;
}

/// Finishes the tables of a protocol with data. A saved state means the same whichever events arm a
/// timeout, so the fingerprint leaves out what is there only for the timers' conditions.
Arrays with_actions(ArrayWriter&& hashed, const Alphabet& alphabet, const LazySystem& system,
                    DataCode& code, std::string_view members) {
  ArrayWriter unhashed(alphabet);
  ArrayWriter& out = code.saves_values() ? hashed : unhashed;
  const auto action = [&](std::uint32_t id) {
    return out.number(code.number(id_at<ActionId>(id)));
  };
  out.array("std::uint32_t", "move_actions", system.move_actions, action);
  out.array("std::uint32_t", "entry_actions", system.entry_actions, action);
  out.array("std::uint32_t", "endings", system.endings, action);
  out.numbers("std::uint8_t", "has_message", system.has_message);
  const std::uint64_t of_actions = code.saves_values() ? code.fingerprint() : 0;

  if (!system.armings.empty()) {
    unhashed.numbers("std::uint32_t", "first_armings", system.first_armings);
    unhashed.array("gt::v2::detail::LazyArming", "armings", system.armings, [&](const auto& each) {
      return ArrayWriter::record(
          {unhashed.number(each.bit), unhashed.number(code.number(id_at<ActionId>(each.action)))});
    });
  }
  const std::string table =
      concat("inline constexpr gt::v2::detail::LazyTables table{", members,
             ",\n    move_actions, entry_actions, endings, has_message",
             system.armings.empty() ? "" : ", first_armings, armings", "};\n");
  Arrays all = std::move(hashed).finish(std::move(unhashed).finish(table).text);
  all.fingerprint += of_actions;
  return all;
}

}  // namespace

std::string lane_state(const LazySystem& system, const Lanes& lanes) {
  return concat("namespace detail {\nstruct State {\n  static constexpr bool has_closed_lanes = ",
                lanes.are_closed ? "true" : "false",
                ";\n"
                "  std::vector<gt::v2::detail::Alternative> alternatives;\n"
                "  std::array<std::uint16_t, ",
                lanes.bases.size(),
                "> lanes;\n"
                "  std::array<std::uint64_t, ",
                std::max<std::size_t>(system.initial_store.size(), 1),
                "> store;\n};\n}  // namespace detail\n\n");
}

Arrays lazy_data(const Alphabet& alphabet, const LazySystem& system,
                 const std::optional<Lanes>& lanes, DataCode* code) {
  ArrayWriter out(alphabet);
  const auto n = [&](std::uint64_t value) { return out.number(value); };
  out.array("gt::v2::detail::LazyPoint", "points", system.points, [&](const auto& point) {
    return ArrayWriter::record({n(point.first_move), n(point.first_entry), out.flag(point.is_fork),
                                out.flag(point.can_end), ArrayWriter::derived(point.firsts)});
  });
  out.array("gt::v2::detail::LazyMove", "moves", system.moves, [&](const auto& move) {
    return ArrayWriter::record({n(move.message), n(move.target)});
  });
  out.numbers("std::uint32_t", "entries", system.entries);
  out.array("gt::v2::detail::LazyFork", "forks", system.forks, [&](const auto& fork) {
    return ArrayWriter::record({n(fork.first_branch), n(fork.after), n(fork.handler)});
  });
  out.numbers("std::uint32_t", "branches", system.branches);
  out.array("gt::v2::detail::LazyRule", "rules", system.rules, [&](const auto& rule) {
    return ArrayWriter::record({n(rule.first_condition), n(rule.first_effect)});
  });
  out.array("gt::v2::detail::LazyCondition", "conditions", system.conditions,
            [&](const auto& condition) {
              return ArrayWriter::record(
                  {concat("gt::v2::detail::LazyCondition::Kind{", n(condition.kind), "}"),
                   n(condition.argument)});
            });
  out.array("gt::v2::detail::LazyEffect", "effects", system.effects, [&](const auto& effect) {
    return ArrayWriter::record({n(effect.word), n(effect.cleared), n(effect.set)});
  });
  out.numbers("std::uint64_t", "initial_store", system.initial_store);
  out.numbers("std::uint32_t", "first_messages", system.first_messages);
  out.numbers("std::uint32_t", "messages", system.messages);

  const gt::detail::LazyTables tables = system.tables();
  const std::string members = concat(
      "\n    ", tables.point_count, ", ", tables.message_count, ", ", tables.symbol_count, ", ",
      tables.store_words, ", ", tables.start,
      ", points, moves, entries, forks, branches,\n    rules, conditions, effects, initial_store, "
      "first_messages, messages");
  if (code != nullptr) return with_actions(std::move(out), alphabet, system, *code, members);
  return std::move(out).finish(
      lanes ? lane_data(*lanes, members)
            : concat("inline constexpr gt::v2::detail::LazyTables table{", members, "};\n"));
}

}  // namespace gtc::cpp
