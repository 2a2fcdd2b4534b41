// Fills in classifier.h.in, whose tables runtime/gt/classify.hpp describes.
#include <array>

#include "backends/c/source.h"
#include "backends/cpp/header_parts.h"

namespace gtc::c {
namespace {

std::string test_initializer(const ClassifierTest& test) {
  constexpr std::array parts{"LABEL", "SENDER", "RECEIVER", "PERFORMATIVE", "FIELD"};
  return concat("{GT_", parts.at(static_cast<std::size_t>(test.part)), ", ", test.field, ", ",
                test.first, ", ", test.inexact, ", ", test.end, ", ", test.otherwise, "}");
}

std::string case_initializer(const ClassifierCase& each) {
  constexpr std::array matches{"EQUAL", "PREFIX", "TYPE", "ITEMS"};
  constexpr std::array types{"ABSENT", "BOOLEAN", "INTEGER", "FLOATING", "STRING"};
  return concat("{", each.next, ", ", each.constant, ", GT_",
                matches.at(static_cast<std::size_t>(each.match)), ", GT_",
                types.at(static_cast<std::size_t>(each.type)), "}");
}

std::string letter_initializer(char letter) {
  if (llvm::isAlnum(letter)) return concat("'", letter, "'");
  return concat(unsigned{static_cast<unsigned char>(letter)});
}

/// Defines the array of the constant numbers of one type, and returns the code that searches it.
template <class Number>
std::string number_search(Source& source, llvm::raw_ostream& out, FieldType type,
                          const std::vector<Number>& numbers, std::uint32_t first) {
  if (numbers.empty()) return "";
  const char* name = type == FieldType::integer ? "integer" : "floating";
  source.write_array(
      out, c_type(type), concat(name, "s"), numbers,
      [&](Number each) { return source.literal(each); }, 4);
  source.holes.text("name", name);
  source.holes.text("type", type_enumerator(type));
  source.holes.text("count", numbers.size());
  source.holes.text("first", first);
  return source.holes.fill("number_search.h.in");
}

}  // namespace

void fill_classifier(Source& source) {
  const Alphabet& alphabet = source.plan.dfa.alphabet();
  const ClassifierTables& tables = alphabet.tables;
  const Classifier classifier = tables.view();
  const std::size_t largest = cpp::largest_index(tables);
  cpp::Holes& holes = source.holes;
  llvm::raw_ostream& out = holes.stream("classifier_tables");
  source.write_array(out, "gt_text", "names", alphabet.symbols,
                     [&](const Symbol& symbol) { return source.text_initializer(symbol.name); });
  source.write_array(out, source.detail("test"), "tests", tables.tests, test_initializer);
  source.write_array(out, source.detail("case"), "cases", tables.cases, case_initializer);
  source.write_array(out, "unsigned char", "letters", tables.letters, letter_initializer, 16, "0");
  source.write_numbers(out, "name_starts", largest, tables.starts);
  source.write_numbers(out, "name_slots", largest, tables.slots);
  source.write_array(out, "gt_shortcut", "shortcuts", tables.shortcuts, cpp::shortcut_text);
  source.write_numbers(out, "shortcut_slots", largest, tables.shortcut_slots);
  std::string searches =
      number_search(source, out, FieldType::integer, tables.integers, classifier.first_integer);
  searches +=
      number_search(source, out, FieldType::floating, tables.floats, classifier.first_float);
  holes.text("number_searches", searches);

  holes.text("index", unsigned_type(largest));
  holes.text("root", tables.root);
  holes.text("seed", tables.seed);
  holes.text("shift", tables.shift);
  holes.text("label_seed", tables.label_seed);
  holes.text("label_shift", tables.label_shift);
  using enum gt::detail::Feature;
  for (const auto& [hole, feature] : {std::pair("uses_multicast", uses_multicast),
                                      {"uses_prefixes", uses_prefixes},
                                      {"uses_fields", uses_fields},
                                      {"uses_types", uses_types},
                                      {"uses_arrays", uses_arrays},
                                      {"uses_senders", uses_senders},
                                      {"uses_receivers", uses_receivers}})
    holes.text(hole, truth((tables.features & feature) != 0));
  holes.nested("classifier", cpp::template_text("classifier.h.in"));
}

}  // namespace gtc::c
