// Writes the constant data that runtime/gt/classify.hpp describes.
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>

#include "backends/cpp/header_parts.h"
#include "backends/cpp/literals.h"
#include "compiler/support/text.h"

namespace gtc::cpp {
namespace {

std::string case_text(const ClassifierCase& each) {
  constexpr std::array matches{"equal", "prefix", "type", "items"};
  constexpr std::array types{"absent", "boolean", "integer", "floating", "string"};
  return concat("{", each.next, ", ", each.constant,
                ", Match::", matches.at(static_cast<std::size_t>(each.match)),
                ", Type::", types.at(static_cast<std::size_t>(each.type)), "}");
}

std::string test_text(const ClassifierTest& test) {
  constexpr std::array parts{"label", "sender", "receiver", "performative", "field"};
  return concat("{Part::", parts.at(static_cast<std::size_t>(test.part)), ", ", test.field, ", ",
                test.first, ", ", test.inexact, ", ", test.end, ", ", test.otherwise, "}");
}

/// Defines an array with `per_line` items on each line. C++ has no empty arrays, so one without
/// items gets a blank one, which is never read.
template <class Items, class TextOf>
void write_items(llvm::raw_ostream& out, std::string_view type, std::string_view name,
                 const Items& items, TextOf text_of, std::size_t per_line = 1) {
  out << "inline constexpr " << type << ' ' << name << "[] = {";
  for (std::size_t count = 0; const auto& item : items)
    out << (count++ % per_line == 0 ? "\n    " : " ") << text_of(item) << ',';
  out << (items.empty() ? "{}};\n" : "\n};\n");
}

}  // namespace

std::size_t largest_index(const ClassifierTables& tables) {
  return std::max({tables.symbol_count + tables.tests.size(), tables.cases.size(),
                   tables.letters.size(), std::size_t{tables.view().constant_count}});
}

void write_alphabet(llvm::raw_ostream& out, const Alphabet& alphabet) {
  write_items(out, "gt::v2::detail::Text", "names", alphabet.symbols,
              [](const Symbol& symbol) { return sized_literal(symbol.name); });

  const ClassifierTables& tables = alphabet.tables;
  const Classifier classifier = tables.view();
  const std::size_t largest = largest_index(tables);
  out << "\nusing Index = std::uint" << 8 * bytes_for(largest)
      << "_t;\nusing Match = gt::v2::detail::Match;\nusing Part = gt::v2::detail::Part;\n"
         "using Type = gt::v2::Value::Type;\n";
  write_items(out, "gt::v2::detail::Test<Index>", "tests", tables.tests, test_text);
  write_items(out, "gt::v2::detail::Case<Index>", "cases", tables.cases, case_text);
  out << "inline constexpr char letters[] =";
  for (std::uint32_t name = gt::detail::empty_name; name < classifier.first_integer; ++name)
    out << "\n    " << string_literal(classifier.name(name));
  out << ";\n";
  const auto as_it_is = [](std::uint32_t number) { return number; };
  write_items(out, "Index", "name_starts", tables.starts, as_it_is, 16);
  write_items(out, "Index", "name_slots", tables.slots, as_it_is, 16);
  if (!tables.integers.empty())
    write_items(out, "std::int64_t", "integers", tables.integers, integer_literal, 4);
  if (!tables.floats.empty())
    write_items(out, "double", "floats", tables.floats, floating_literal, 4);
  write_items(out, "gt::v2::detail::Shortcut", "shortcuts", tables.shortcuts, shortcut_text);
  write_items(out, "Index", "shortcut_slots", tables.shortcut_slots, as_it_is, 16);
  out << "inline constexpr auto classifier = gt::v2::detail::for_this_processor<Index, "
      << tables.features << ">({\n    {" << tables.symbol_count << ", " << tables.root << ", "
      << classifier.first_integer << ", " << classifier.first_float << ", "
      << classifier.constant_count << ", " << tables.shift << ", " << tables.seed
      << "U, tests, cases, letters, name_starts, name_slots"
      << (tables.integers.empty() ? ", nullptr" : ", integers")
      << (tables.floats.empty() ? ", nullptr" : ", floats") << "},\n    shortcuts, shortcut_slots, "
      << tables.label_seed << "U, " << tables.label_shift << "});\n";
}

}  // namespace gtc::cpp
