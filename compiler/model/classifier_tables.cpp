#include "compiler/model/classifier_tables.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <span>
#include <utility>

#include "compiler/support/sorted_set.h"
#include "compiler/support/word_table.h"

namespace gtc {
namespace {

using gt::Value;
using gt::detail::Match;
using gt::detail::Part;

bool names_a_value(Match match) { return match == Match::equal || match == Match::prefix; }

/// Fills `tables.slots` for one seed, and returns how many probes the names need beyond their
/// first.
std::size_t place_names(ClassifierTables& tables, std::uint32_t seed) {
  tables.seed = seed;
  tables.slots.assign((std::size_t{1} << (32 - tables.shift)) + 1, 0);
  const Classifier classifier = tables.view();
  std::size_t probes = 0;
  for (std::uint32_t place = 1; place + 1 < tables.starts.size(); ++place) {
    const std::string_view name = classifier.name(gt::detail::empty_name + place);
    std::size_t at = gt::detail::hash_name(name, seed) >> tables.shift;
    for (; tables.slots[at] != 0; ++at) ++probes;
    tables.slots[at] = place;
    if (tables.slots.back() != 0) tables.slots.push_back(0);
  }
  return probes;
}

/// The bits of a slot's number in a hash table for so many keys. Few keys can do with a tight
/// table, since some seed will give each a slot of its own.
std::uint32_t slot_bits(std::size_t keys) {
  return static_cast<std::uint32_t>(std::bit_width(keys <= 12 ? keys : 3 * keys));
}

/// Tries odd seeds for a moment, and ends with a call of `place` for the best. That fills a hash
/// table with the `keys`, and returns how many collisions it has.
void place_by_best_seed(std::size_t keys, llvm::function_ref<std::size_t(Word)> place) {
  constexpr std::size_t most_hashes = 20'000;
  std::pair<std::size_t, Word> best{std::numeric_limits<std::size_t>::max(), 1};
  for (std::size_t tried = 0; tried < 2 + (most_hashes / keys) && best.first > 0; ++tried) {
    const Word seed = scramble(mix(1, tried + 2)) | 1U;
    best = std::min(best, {place(seed), seed});
  }
  place(best.second);
}

/// Makes a shortcut go on past a test of its sender or its receiver, if that has a single name.
/// Returns whether it did.
bool pass_test(const Classifier& classifier, gt::detail::Decision& next, gt::detail::NameKey& key) {
  const ClassifierTest& test = classifier.test(next);
  const ClassifierCase& only = classifier.cases[test.first];
  if (test.end != test.first + 1 || only.type != Value::Type::string) return false;
  const std::string_view name = classifier.name(only.constant);
  if (name.size() > gt::detail::NameKey::most_bytes) return false;
  key = gt::detail::key_of(name);
  next = only.next;
  return true;
}

gt::detail::Shortcut shortcut_for(const Classifier& classifier, const ClassifierCase& label) {
  gt::detail::Shortcut made{gt::detail::key_of(classifier.name(label.constant)),
                            {},
                            {},
                            0,
                            0,
                            label.constant,
                            label.next};
  const auto is_at = [&](Part part) {
    return made.next > classifier.symbol_count && classifier.test(made.next).part == part;
  };
  if (is_at(Part::sender) && pass_test(classifier, made.next, made.from)) made.from_mask = -1;
  if (is_at(Part::receiver) && pass_test(classifier, made.next, made.to)) {
    made.to_mask = -1;
    while (is_at(Part::receiver)) made.next = decide(classifier, classifier.test(made.next), {});
  }
  return made;
}

/// Of labels that share a slot, only the last has its shortcut.
void add_shortcuts(ClassifierTables& tables) {
  // More would take a compiler too long, and would not stay in the processor's cache.
  constexpr std::size_t most_shortcuts = 1000;
  const Classifier classifier = tables.view();
  tables.shortcuts = {{{0, 0, ~Word{0}}, {}, {}, 0, 0, 0, 0}};
  if (tables.root > tables.symbol_count && classifier.test(tables.root).part == Part::label) {
    const ClassifierTest& labels = classifier.test(tables.root);
    for (std::uint32_t i = labels.first; i < labels.inexact && i < labels.first + most_shortcuts;
         ++i)
      tables.shortcuts.push_back(shortcut_for(classifier, tables.cases[i]));
  }
  const std::uint32_t bits = slot_bits(tables.shortcuts.size());
  tables.label_shift = 64 - bits;
  place_by_best_seed(tables.shortcuts.size(), [&](Word seed) {
    tables.label_seed = seed;
    tables.shortcut_slots.assign(std::size_t{1} << bits, 0);
    std::size_t lost = 0;
    for (std::uint32_t i = 1; i < tables.shortcuts.size(); ++i) {
      const Word slot = tables.shortcuts[i].label.hash(seed) >> tables.label_shift;
      lost += std::exchange(tables.shortcut_slots[slot], i) != 0 ? 1U : 0U;
    }
    return lost;
  });
}

void number_constants(const std::vector<DraftTest>& draft, ClassifierTables& tables) {
  llvm::SetVector<llvm::StringRef> names;
  names.insert("");
  for (const DraftTest& test : draft) {
    if (!test.field.empty()) names.insert(test.field);
    for (const auto& [match, value, next] : test.cases) {
      if (!names_a_value(match)) continue;
      if (!value.string().empty()) names.insert(value.string());
      if (value.type() == Value::Type::integer) tables.integers.push_back(value.integer());
      if (value.type() == Value::Type::floating) tables.floats.push_back(value.floating());
    }
  }
  for (const llvm::StringRef name : names) {
    llvm::append_range(tables.letters, name);
    tables.starts.push_back(static_cast<std::uint32_t>(tables.letters.size()));
  }
  tables.integers = sorted_set(std::move(tables.integers));
  tables.floats = sorted_set(std::move(tables.floats));
  tables.shift = 32 - slot_bits(names.size());
  place_by_best_seed(names.size(), [&](Word seed) {
    return place_names(tables, static_cast<std::uint32_t>(seed));
  });
}

unsigned features_of(const std::vector<DraftTest>& draft, std::uint32_t symbol_count) {
  using enum gt::detail::Feature;
  const auto asks_for_receiver = [&](gt::detail::Decision next) {
    if (next <= symbol_count) return false;
    const DraftTest& test = draft[next - symbol_count - 1];
    return test.part == Part::receiver && llvm::any_of(test.cases, [](const DraftTest::Case& each) {
             return each.value.type() != Value::Type::absent;
           });
  };
  unsigned features = 0;
  for (const DraftTest& test : draft) {
    if (test.part == Part::sender) features |= uses_senders;
    if (test.part == Part::receiver) features |= uses_receivers;
    if (test.part == Part::field) features |= uses_fields;
    for (const auto& [match, value, next] : test.cases) {
      if (test.part == Part::receiver && asks_for_receiver(next)) features |= uses_multicast;
      if (match == Match::prefix) features |= uses_prefixes;
      if (match == Match::type) features |= uses_types;
      if (match == Match::items) features |= uses_types | uses_arrays;
    }
  }
  return features;
}

}  // namespace

ClassifierTables::ClassifierTables(const std::vector<DraftTest>& draft, std::uint32_t symbols,
                                   gt::detail::Decision first)
    : symbol_count(symbols), root(first), features(features_of(draft, symbols)) {
  number_constants(draft, *this);
  if (!integers.empty()) features |= gt::detail::uses_integers;
  if (!floats.empty()) features |= gt::detail::uses_floats;
  const Classifier constants = view();
  for (const DraftTest& test : draft) {
    const auto begin = static_cast<std::uint32_t>(cases.size());
    std::uint32_t inexact = begin;
    for (const auto& [match, value, next] : test.cases) {
      const Value named = test.part == Part::field ? value : Value(value.string());
      cases.push_back({next, names_a_value(match) ? constants.constant_of_value(named) : 0, match,
                       value.type()});
      if (match == Match::equal) ++inexact;
    }
    std::ranges::stable_sort(std::span(cases).subspan(begin, inexact - begin), {},
                             &ClassifierCase::constant);
    tests.push_back({test.part, constants.constant_of(test.field), begin, inexact,
                     static_cast<std::uint32_t>(cases.size()), test.otherwise});
  }
  add_shortcuts(*this);
}

Classifier ClassifierTables::view() const {
  const auto first_integer = static_cast<std::uint32_t>(gt::detail::empty_name + starts.size() - 1);
  const auto first_float = static_cast<std::uint32_t>(first_integer + integers.size());
  const auto constant_count = static_cast<std::uint32_t>(first_float + floats.size());
  return {
      {symbol_count, root, first_integer, first_float, constant_count, shift, seed, tests.data(),
       cases.data(), letters.data(), starts.data(), slots.data(), integers.data(), floats.data()},
      shortcuts.data(),
      shortcut_slots.data(),
      label_seed,
      label_shift};
}

Value value_of(const Classifier& classifier, const ClassifierCase& each) {
  if (!names_a_value(each.match)) return {};
  switch (each.type) {
    case Value::Type::boolean:
      return each.constant == gt::detail::true_value;
    case Value::Type::integer:
      return classifier.integers[each.constant - classifier.first_integer];
    case Value::Type::floating:
      return classifier.floats[each.constant - classifier.first_float];
    case Value::Type::string:
      return classifier.name(each.constant);
    default:
      return {};
  }
}

}  // namespace gtc
