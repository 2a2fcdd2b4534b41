#include "backends/cpp/lazy_tables.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/EndianStream.h>
#include <llvm/Support/xxhash.h>

#include <initializer_list>
#include <limits>
#include <utility>

#include "compiler/support/text.h"

namespace gtc::cpp {
namespace {

using gt::detail::LazyCondition;

/// Writes arrays, and hashes their numbers on the way.
class ArrayWriter {
 public:
  explicit ArrayWriter(const Alphabet& alphabet) {
    for (const Symbol& symbol : alphabet.symbols) hashed_ << symbol.name << '\0';
  }

  /// `write(item)` calls `number` for each member. C++ has no empty arrays, so each gets a spare.
  template <class Items, class Write>
  void array(std::string_view type, std::string_view name, const Items& items, Write write) {
    constexpr std::size_t per_line = 6;
    if (items.size() * sizeof(items.front()) > max_table_bytes) {
      throw TooLarge(
          concat("the monitor's tables would take more than ", max_table_bytes / mebibyte, " MiB"),
          "shorten long runs of optional parts, and long repetitions");
    }
    hash(items.size());
    out_ << "inline constexpr " << type << ' ' << name << "[] = {";
    for (std::size_t i = 0; i < items.size(); ++i)
      out_ << (i % per_line == 0 ? "\n    " : " ") << write(items[i]) << ',';
    out_ << (items.empty() ? "{}};\n" : "\n};\n");
  }

  template <class Items>
  void numbers(std::string_view type, std::string_view name, const Items& items) {
    array(type, name, items, [&](std::uint64_t each) { return number(each); });
  }

  std::string number(std::uint64_t value) {
    hash(value);
    return concat(value, value > std::numeric_limits<std::int32_t>::max() ? "U" : "");
  }

  /// A braced list, which C++ evaluates in order.
  static std::string record(std::initializer_list<std::string> members) {
    return concat("{", llvm::join(members, ", "), "}");
  }

  LazyData finish(std::string_view last) && {
    out_ << last;
    return {std::move(text_), llvm::xxHash64(hashed_bytes_)};
  }

 private:
  void hash(std::uint64_t value) {
    llvm::support::endian::write(hashed_, value, llvm::support::little);
  }

  std::string text_;
  llvm::raw_string_ostream out_{text_};
  std::string hashed_bytes_;
  llvm::raw_string_ostream hashed_{hashed_bytes_};
};

}  // namespace

LazyData lazy_data(const Alphabet& alphabet, const LazySystem& system) {
  ArrayWriter out(alphabet);
  const auto n = [&](std::uint64_t value) { return out.number(value); };
  const auto flag = [&](bool value) {
    return std::string(n(value ? 1 : 0) == "1" ? "true" : "false");
  };
  out.array("gt::v1::detail::LazyPoint", "points", system.points, [&](const auto& point) {
    return ArrayWriter::record(
        {n(point.first_move), n(point.first_entry), flag(point.is_fork), flag(point.can_end)});
  });
  out.array("gt::v1::detail::LazyMove", "moves", system.moves, [&](const auto& move) {
    return ArrayWriter::record({n(move.message), n(move.target)});
  });
  out.numbers("std::uint32_t", "entries", system.entries);
  out.array("gt::v1::detail::LazyFork", "forks", system.forks, [&](const auto& fork) {
    return ArrayWriter::record({n(fork.first_branch), n(fork.after)});
  });
  out.numbers("std::uint32_t", "branches", system.branches);
  out.array("gt::v1::detail::LazyRule", "rules", system.rules, [&](const auto& rule) {
    return ArrayWriter::record({n(rule.first_condition), n(rule.first_effect)});
  });
  out.array("gt::v1::detail::LazyCondition", "conditions", system.conditions,
            [&](const LazyCondition& condition) {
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
