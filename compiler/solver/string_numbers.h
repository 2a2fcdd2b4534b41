// The numbers that stand for strings in the solver's formulas.
//
// Strings are only compared for equality, and tested for constant prefixes. So each is an integer,
// and a prefix is a range of integers. The *class* of a string is the longest of the spec's
// prefixes that it has, if any. Each class has a range of its own, in the order of the prefixes.
// The classes of all the strings with one prefix are then adjacent, and every integer is some
// string.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/model/expressions.h"

namespace gtc {

class StringNumbers {
 public:
  /// The pool must already have every prefix that will be asked about.
  explicit StringNumbers(const Expressions& expressions);

  std::int64_t number_of(const std::string& text);
  /// A number that no string has had yet gets an invented text of its class.
  const std::string& text_of(std::int64_t number);
  /// The numbers [first, second) are those of the strings that start with `prefix`, which must not
  /// be empty.
  std::pair<std::int64_t, std::int64_t> range_of(const std::string& prefix) const;

 private:
  /// These give a position in `prefixes_`.
  std::size_t class_of(std::string_view text) const;
  std::size_t class_of(std::int64_t number) const;

  /// Sorted. The first is the empty one, whose class has all the numbers that no other has.
  std::vector<std::string> prefixes_{""};
  /// These two maps are each other's inverse.
  std::map<std::string, std::int64_t> numbers_;
  std::map<std::int64_t, std::string> texts_;
};

}  // namespace gtc
