// From an event to its symbol, by a decision diagram that the compiler builds.
#ifndef GT_V1_CLASSIFY_HPP
#define GT_V1_CLASSIFY_HPP

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/gt/event.hpp"

namespace gt {
inline namespace v1 {
namespace detail {

/// The part of an event that a test reads. Each `receiver` test reads the next in sorted order,
/// and an absent value after the last, so a set of receivers needs no comparison of its own.
enum class Part : std::uint8_t { label, sender, receiver, performative, field };

/// How a case compares: with an equal value, with a string's start, or with a type.
enum class Match : std::uint8_t { equal, prefix, type };

/// Where a decision leads: below `Classifier::symbol_count` a symbol, at it no symbol, and above
/// it a test, counted from there.
using Decision = std::uint32_t;

/// Tables hold plain aggregates like this one. A constructor for each of a hundred thousand entries
/// would pass the compilers' limits on constant evaluation.
struct Text {
  const char* data = "";
  std::size_t size = 0;

  constexpr std::string_view view() const { return {data, size}; }
};

/// Tells most values apart at the cost of one comparison. All floats get the same.
constexpr std::uint32_t digest(const Value& value) {
  auto result = static_cast<std::uint32_t>(value.integer());
  for (const char c : value.string()) result = (result * 33) + static_cast<unsigned char>(c);
  return result;
}

struct Case {
  Decision next;
  std::uint32_t digest;
  Match match;
  Value::Type type;
  Text string = {};
  std::int64_t integer = 0;
  double floating = 0;

  constexpr Value value() const {
    if (type == Value::Type::string) return string.view();
    if (type == Value::Type::floating) return floating;
    if (type == Value::Type::integer) return integer;
    return type == Value::Type::boolean ? Value(integer != 0) : Value();
  }

  constexpr bool equals(const Value& other) const {
    if (type != Value::Type::string) return value() == other;
    if (other.type() != type || other.string().size() != string.size) return false;
    // Names are short, and a call to memcmp would cost more than this loop.
    int difference = 0;
    for (std::size_t i = 0; i < string.size; ++i) difference |= string.data[i] ^ other.string()[i];
    return difference == 0;
  }
};

/// The cases [first, inexact) are `equal` ones, sorted by digest. [inexact, end) are the others,
/// each before any that is more general.
struct Test {
  Part part;
  Text field;
  std::uint32_t first;
  std::uint32_t inexact;
  std::uint32_t end;
  Decision otherwise;
};

struct Classifier {
  const Test* tests;
  const Case* cases;
  std::uint32_t symbol_count;
  Decision root;
};

constexpr Value name_or_absent(std::string_view text) {
  return text.empty() ? Value() : Value(text);
}

/// The least receiver that sorts after `previous`, or an empty name.
constexpr std::string_view next_receiver(const Event& event, std::string_view previous) {
  std::string_view next = event.to > previous ? event.to : std::string_view();
  for (const std::string_view receiver : event.receivers) {
    if (receiver > previous && (next.empty() || receiver < next)) next = receiver;
  }
  return next;
}

constexpr Value read_part(const Test& test, const Event& event, std::string_view& receiver) {
  switch (test.part) {
    case Part::label:
      return event.label;
    case Part::sender:
      return name_or_absent(event.from);
    case Part::receiver:
      receiver = next_receiver(event, receiver);
      return name_or_absent(receiver);
    case Part::performative:
      return name_or_absent(event.performative);
    case Part::field:
      break;
  }
  for (const Field& field : event.fields) {
    if (field.name == test.field.view()) return field.value;
  }
  return {};
}

constexpr bool covers(const Case& inexact, const Value& value) {
  if (inexact.match == Match::prefix) {
    return value.string().substr(0, inexact.string.size) == inexact.string.view();
  }
  return value.type() == inexact.type ||
         (value.type() == Value::Type::integer && inexact.type == Value::Type::floating);
}

constexpr Decision decide(const Test& test, const Case* cases, const Value& value) {
  std::uint32_t count = test.inexact - test.first;
  if (count == 1 && cases[test.first].equals(value)) return cases[test.first].next;
  if (count > 1) {
    // A binary search for the last such case, with no branch on the data to mispredict.
    const std::uint32_t wanted = digest(value);
    std::uint32_t at = test.first;
    for (; count > 1; count -= count / 2)
      at += cases[at + (count / 2)].digest <= wanted ? count / 2 : 0;
    for (++at; at > test.first && cases[at - 1].digest == wanted; --at) {
      if (cases[at - 1].equals(value)) return cases[at - 1].next;
    }
  }
  for (std::uint32_t i = test.inexact; i < test.end; ++i) {
    if (covers(cases[i], value)) return cases[i].next;
  }
  return test.otherwise;
}

/// The symbol of `event`, or `symbol_count` if it matches no message.
constexpr std::uint32_t classify(const Classifier& classifier, const Event& event) {
  std::string_view receiver;
  Decision decision = classifier.root;
  while (decision > classifier.symbol_count) {
    const Test& test = classifier.tests[decision - classifier.symbol_count - 1];
    decision = decide(test, classifier.cases, read_part(test, event, receiver));
  }
  return decision;
}

}  // namespace detail
}  // namespace v1
}  // namespace gt

#endif
