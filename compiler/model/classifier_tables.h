// The tables by which the runtime classifies events, as gtc builds and owns them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/gt/classify.hpp"

namespace gtc {

/// gtc's own classifier has room for any protocol. A header has the smallest that suits its own.
using Classifier = gt::detail::QuickClassifier<std::uint32_t, gt::detail::all_features>;
using ClassifierTest = gt::detail::Test<std::uint32_t>;
using ClassifierCase = gt::detail::Case<std::uint32_t>;

/// A test of the decision diagram, before its constants have numbers.
struct DraftTest {
  struct Case {
    gt::detail::Match match;
    /// For Match::type and Match::items, any value of the type.
    gt::Value value;
    gt::detail::Decision next;
  };

  gt::detail::Part part;
  std::string_view field;
  /// Each comes before any that is more general.
  std::vector<Case> cases = {};
  gt::detail::Decision otherwise = 0;
};

/// gt::detail::QuickClassifier describes the members.
struct ClassifierTables {
  ClassifierTables() = default;
  ClassifierTables(const std::vector<DraftTest>& draft, std::uint32_t symbols,
                   gt::detail::Decision first);

  /// The result points into this object.
  Classifier view() const;

  std::uint32_t symbol_count = 0;
  gt::detail::Decision root = 0;
  std::vector<ClassifierTest> tests;
  std::vector<ClassifierCase> cases;
  std::vector<char> letters;
  std::vector<std::uint32_t> starts{0};
  std::vector<std::uint32_t> slots;
  std::uint32_t seed = 1;
  std::uint32_t shift = 0;
  std::vector<std::int64_t> integers;
  std::vector<double> floats;
  std::vector<gt::detail::Shortcut> shortcuts;
  std::vector<std::uint32_t> shortcut_slots;
  std::uint64_t label_seed = 1;
  std::uint32_t label_shift = 0;
  /// The gt::detail::Feature bits that the tests need.
  unsigned features = 0;
};

/// The value that a case of a test asks for. It is absent if any value of a type will do.
gt::Value value_of(const Classifier& classifier, const ClassifierCase& each);

/// The node that follows a test of any part.
inline gt::detail::Decision decide(const Classifier& classifier, const ClassifierTest& test,
                                   const gt::Value& value) {
  return classifier.decide(
      test, test.part == gt::detail::Part::field ? value : gt::Value(value.string()));
}

}  // namespace gtc
