// Finds the symbol of an event, by a decision diagram that gtc builds. A *symbol* is a class of
// events that all match the same messages of the protocol.
#ifndef GT_V2_CLASSIFY_HPP
#define GT_V2_CLASSIFY_HPP

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/gt/event.hpp"

namespace gt {
inline namespace v2 {
namespace detail {

/// The part of an event that a test reads. Each `receiver` test reads the next receiver in sorted
/// order, or an absent value after the last, so that a set is compared one name at a time.
enum class Part : std::uint8_t { label, sender, receiver, performative, field };

/// What a case asks of a value: to equal the case's own, to start with its string, to have its
/// type, or to be an array whose items all have its type. With the type `absent`, that array is
/// empty.
enum class Match : std::uint8_t { equal, prefix, type, items };

/// A node of the diagram. A number below `Classifier::symbol_count` is a symbol, that number itself
/// means that no message matches, and the numbers above it are the tests, in order.
using Decision = std::uint32_t;

/// A string in a table. Unlike std::string_view it is a plain aggregate: a constructor call for
/// each of a hundred thousand entries would pass the compilers' limits on constant evaluation.
struct Text {
  const char* data = "";
  std::size_t size = 0;

  constexpr std::string_view view() const { return {data, size}; }
};

/// A hash, by which the cases of a test are sorted and searched.
constexpr std::uint32_t digest(std::string_view text) {
  std::uint32_t result = 0;
  for (const char c : text) result = (result * 33) + static_cast<unsigned char>(c);
  return result;
}

/// The hash of a value. It is the same for all floats.
constexpr std::uint32_t digest(const Value& value) {
  return digest(value.string()) + static_cast<std::uint32_t>(value.integer());
}

/// One branch of a test: a pattern for the value, and the node that follows if it matches.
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

  constexpr bool equals(const Value& other) const { return value() == other; }

  /// Names are short, and a call to memcmp would cost more than this loop.
  constexpr bool equals(std::string_view name) const {
    if (name.size() != string.size) return false;
    for (std::size_t i = 0; i < name.size(); ++i) {
      if (name[i] != string.data[i]) return false;
    }
    return true;
  }
};

/// An inner node of the diagram. Its cases [first, inexact) match by equality, and are sorted by
/// digest. The cases [inexact, end) match in other ways, each before any that is more general.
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

/// Reads an event's receivers in sorted order, each once. It has no room to sort them in, so it
/// takes quadratic time unless they are sorted already.
class Receivers {
 public:
  constexpr explicit Receivers(const Event& event)
      : to_(event.to), first_(event.receivers.begin()), end_(event.receivers.end()) {
    for (const std::string_view* at = first_; at != end_ && is_sorted_; ++at)
      is_sorted_ = at == first_ || at[-1] <= *at;
  }

  /// The next receiver, or an empty name after the last.
  constexpr std::string_view next() {
    if (first_ == end_ && last_.empty()) return last_ = to_;
    if (first_ == end_ && last_.data() == to_.data() && last_.size() == to_.size())
      return last_ = {};
    std::string_view least = to_ > last_ ? to_ : std::string_view();
    while (is_sorted_ && first_ != end_ && *first_ <= last_) ++first_;
    for (const std::string_view* at = first_; at != end_ && (at == first_ || !is_sorted_); ++at) {
      if (*at > last_ && (least.empty() || *at < least)) least = *at;
    }
    return last_ = least;
  }

 private:
  std::string_view to_;
  const std::string_view* first_;
  const std::string_view* end_;
  std::string_view last_;
  bool is_sorted_ = true;
};

/// Whether `value` has this type. An int is also a float.
constexpr bool has_type(const Value& value, Value::Type type) {
  return value.type() == type ||
         (value.type() == Value::Type::integer && type == Value::Type::floating);
}

/// Whether `value` is an array whose items all have this type. No item has the type `absent`.
constexpr bool is_array_of(const Value& value, Value::Type type) {
  for (std::size_t at = 0; at < value.size(); ++at) {
    if (type == Value::Type::absent || !has_type(value.item(at), type)) return false;
  }
  return value.type() == Value::Type::array;
}

/// Whether a case that does not match by equality matches `value`.
constexpr bool covers(const Case& inexact, const Value& value) {
  if (inexact.match == Match::prefix) {
    return value.string().substr(0, inexact.string.size) == inexact.string.view();
  }
  return inexact.match == Match::type ? has_type(value, inexact.type)
                                      : is_array_of(value, inexact.type);
}

/// The node that follows `test` for `value`, which is a Value or a name. An absent name is empty.
template <class NameOrValue>
constexpr Decision decide(const Test& test, const Case* cases, const NameOrValue& value) {
  std::uint32_t count = test.inexact - test.first;
  if (count == 1 && cases[test.first].equals(value)) return cases[test.first].next;
  if (count > 1) {
    // A binary search for the last case with this digest, with no branch on the data to mispredict.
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

/// Follows the diagram as far as the tests of fields, which come last.
constexpr Decision classify_names(const Classifier& classifier, const Event& event) {
  Receivers receivers(event);
  Decision decision = classifier.root;
  while (decision > classifier.symbol_count) {
    const Test& test = classifier.tests[decision - classifier.symbol_count - 1];
    if (test.part == Part::field) break;
    std::string_view name = event.label;
    if (test.part == Part::sender) name = event.from;
    if (test.part == Part::receiver) name = receivers.next();
    if (test.part == Part::performative) name = event.performative;
    decision = decide(test, classifier.cases, name);
  }
  return decision;
}

/// The value of the event's first field of this name. It is absent if there is no such field.
constexpr Value field_value(const Event& event, std::string_view name) {
  for (const Field& field : event.fields) {
    if (field.name == name) return field.value;
  }
  return {};
}

/// The symbol of `event`, or `symbol_count` if it matches no message.
constexpr std::uint32_t classify(const Classifier& classifier, const Event& event) {
  Decision decision = classify_names(classifier, event);
  while (decision > classifier.symbol_count) {
    const Test& test = classifier.tests[decision - classifier.symbol_count - 1];
    decision = decide(test, classifier.cases, field_value(event, test.field.view()));
  }
  return decision;
}

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif
