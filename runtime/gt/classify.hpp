// Finds the symbol of an event, by a decision diagram that gtc builds. A *symbol* is a class of
// events that all match the same messages of the protocol.
#ifndef GT_V2_CLASSIFY_HPP
#define GT_V2_CLASSIFY_HPP

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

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

// Note [Constants]
//
// The values that a protocol's messages name are its *constants*, and they are numbered. A test
// finds the number of the event's value, and then the case for that number. So each name is stored
// once, and the tests and cases are a few small numbers each.

/// The first numbers of constants. The names start with the empty one, and the ints and then the
/// floats follow them.
enum Constant : std::uint32_t {
  absent_value = 0,
  false_value = 1,
  true_value = 2,
  empty_name = 3,
  no_constant = ~0U
};

/// One branch of a test: a pattern for the value, and the node that follows if it matches. `Index`
/// is an unsigned type that can hold every number in the classifier.
template <class Index>
struct Case {
  Index next;
  /// The value to equal or to start with. If a name is to be absent, this is the empty name.
  Index constant;
  Match match;
  Value::Type type;
};

/// An inner node of the diagram. Its cases [first, inexact) match by equality, and are sorted by
/// their constants. The cases [inexact, end) match in other ways, each before any that is more
/// general.
template <class Index>
struct Test {
  Part part;
  /// The constant that names the field, if the part is one.
  Index field;
  Index first;
  Index inexact;
  Index end;
  Index otherwise;
};

/// What a protocol's messages ask of events, as a set of bits. A classifier has no code for the
/// rest, so that it stays small on a microcontroller, and needs no floating point.
enum Feature : unsigned {
  uses_multicast = 1,
  uses_prefixes = 2,
  uses_fields = 4,
  uses_types = 8,
  uses_integers = 16,
  uses_floats = 32,
  uses_arrays = 64,
  uses_senders = 128,
  uses_receivers = 256,
  all_features = 511
};

// Note [Shortcuts]
//
// Following the diagram takes a hundred instructions for each name, and jumps that depend on the
// name, which the processor mispredicts. But most labels belong to one message, and most events
// have its sender and its receiver. So a *shortcut* for each label has the three names that are
// usual with it, and the node to which they lead. One hash finds the shortcut, and a few words are
// compared. Any other event takes the diagram from its root.

/// Processors of 32 bits or fewer mostly have little room, and so go without shortcuts.
inline constexpr bool has_shortcuts = sizeof(void*) >= 8;

/// A name's size, and its first and last eight bytes. Names of up to `most_bytes` are equal if
/// their keys are.
struct NameKey {
  static constexpr std::size_t most_bytes = 16;

  std::uint64_t head;
  std::uint64_t tail;
  std::uint64_t size;

  constexpr std::uint64_t differences(const NameKey& other) const {
    return (head ^ other.head) | (tail ^ other.tail) | (size ^ other.size);
  }
  /// Its highest bits are the best. `seed` must be odd.
  constexpr std::uint64_t hash(std::uint64_t seed) const {
    return (((head + size) * seed) ^ tail) * seed;
  }
};

/// It takes the same jumps for all names of four bytes or more.
[[gnu::always_inline]] constexpr NameKey key_of(std::string_view name) {
  const char* first = name.data();
  const std::size_t size = name.size();
  if (size >= 4) {
    const char* last = first + (size - 4);
    const std::size_t inner = size >= 8 ? 4 : 0;
    return {four_bytes(first) | four_bytes(first + inner) << 32U,
            four_bytes(last - inner) | four_bytes(last) << 32U, size};
  }
  if (size == 0) return {0, 0, 0};
  const auto byte = [&](std::size_t at) {
    return std::uint64_t{static_cast<unsigned char>(first[at])};
  };
  return {byte(0) | byte(size / 2) << 8U, byte(size - 1), size};
}

/// See Note [Shortcuts].
struct Shortcut {
  NameKey label;
  NameKey from;
  NameKey to;
  /// All ones if the event must have that sender, or that receiver. Otherwise 0.
  std::int32_t from_mask;
  std::int32_t to_mask;
  /// The label's constant.
  std::uint32_t constant;
  Decision next;
};

/// A hash of a name, whose highest bits are the best. `seed` must be odd.
constexpr std::uint32_t hash_name(std::string_view name, std::uint32_t seed) {
  std::uint32_t hash = 0;
  for (const char c : name) hash = (hash * 33) + static_cast<unsigned char>(c);
  return hash * seed;
}

/// The place of `wanted` among the sorted items [first, end), each of which `item(place)` gives. It
/// is `end` if none is equal.
template <class Item, class Wanted>
constexpr std::uint32_t place_of(std::uint32_t first, std::uint32_t end, Item item, Wanted wanted) {
  for (std::uint32_t last = end; first < last;) {
    const std::uint32_t middle = (first + last) / 2;
    if (item(middle) < wanted) {
      first = middle + 1;
    } else if (wanted < item(middle)) {
      last = middle;
    } else {
      return middle;
    }
  }
  return end;
}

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

/// An event's one receiver, or an empty name if it has none or several.
constexpr std::string_view only_receiver(const Event& event) {
  std::string_view only = event.to;
  for (const std::string_view each : event.receivers) {
    if (each.empty()) continue;
    if (!only.empty() && each != only) return {};
    only = each;
  }
  return only;
}

/// Stands in for Receivers if no message is a multicast. Several receivers then match the same
/// messages as none.
class OneReceiver {
 public:
  constexpr explicit OneReceiver(const Event& event) : only_(only_receiver(event)) {}

  constexpr std::string_view next() {
    const std::string_view name = only_;
    only_ = {};
    return name;
  }

 private:
  std::string_view only_;
};

/// The value of the event's first field of this name, or null.
constexpr const Value* find_field(const Event& event, std::string_view name) {
  for (const Field& field : event.fields) {
    if (field.name == name) return &field.value;
  }
  return nullptr;
}

/// The same, as a value that is absent if there is no such field.
constexpr Value field_value(const Event& event, std::string_view name) {
  const Value* found = find_field(event, name);
  return found != nullptr ? *found : Value();
}

/// The diagram, and the constants that it names. See Note [Constants].
template <class Index, unsigned features>
struct Classifier {
  Index symbol_count;
  Index root;
  /// The constant of the first int, and that of the first float, and the one after the last.
  Index first_integer;
  Index first_float;
  Index constant_count;
  /// A name's first slot is `hash_name(name, seed) >> shift`.
  Index shift;
  std::uint32_t seed;
  const Test<Index>* tests;
  const Case<Index>* cases;
  /// The names lie end to end in `letters`. `starts` has where each begins, and where the last
  /// ends.
  const char* letters;
  const Index* starts;
  /// A hash table of the names' places in `starts`, with linear probing, in which 0 is a vacant
  /// slot. The last slot is vacant.
  const Index* slots;
  /// Both are sorted.
  const std::int64_t* integers;
  const double* floats;

  constexpr const Test<Index>& test(Decision decision) const {
    return tests[decision - symbol_count - 1];
  }

  constexpr std::string_view name(std::uint32_t constant) const {
    const Index* start = starts + (constant - empty_name);
    return {letters + start[0], std::size_t{start[1]} - start[0]};
  }

  constexpr std::uint32_t constant_of(std::string_view text) const {
    if (text.empty()) return empty_name;
    for (const Index* slot = slots + (hash_name(text, seed) >> shift); *slot != 0; ++slot) {
      if (name(empty_name + *slot) == text) return empty_name + *slot;
    }
    return no_constant;
  }

  constexpr std::uint32_t constant_of_value(const Value& value) const {
    if constexpr ((features & uses_integers) != 0) {
      if (value.type() == Value::Type::integer)
        return constant_among(integers, first_integer, first_float, value.integer());
    }
    if constexpr ((features & uses_floats) != 0) {
      if (value.type() == Value::Type::floating && value.floating() <= value.floating())  // no NaN
        return constant_among(floats, first_float, constant_count, value.floating());
    }
    if (value.type() == Value::Type::string) return constant_of(value.string());
    if (value.type() == Value::Type::boolean)
      return false_value + static_cast<std::uint32_t>(value.integer());
    return value.type() == Value::Type::absent ? absent_value : no_constant;
  }

  template <class Number>
  static constexpr std::uint32_t constant_among(const Number* all, std::uint32_t first,
                                                std::uint32_t end, Number wanted) {
    const std::uint32_t found =
        place_of(first, end, [&](std::uint32_t at) { return all[at - first]; }, wanted);
    return found < end ? found : no_constant;
  }

  /// The node that follows a test, for a constant and its value. The value of a name is a string,
  /// even if the name is absent. It may be null if no inexact case can match it.
  constexpr Decision decide(const Test<Index>& here, std::uint32_t constant,
                            const Value* value) const {
    const auto item = [&](std::uint32_t at) -> std::uint32_t { return cases[at].constant; };
    std::uint32_t at = place_of(here.first, here.inexact, item, constant);
    if constexpr ((features & (uses_prefixes | uses_types)) != 0) {
      while (at >= here.inexact && at < here.end &&
             (value == nullptr || !covers(cases[at], *value)))
        ++at;
    }
    return at < here.end ? cases[at].next : here.otherwise;
  }

  constexpr Decision decide(const Test<Index>& here, const Value& value) const {
    return decide(here, constant_of_value(value), &value);
  }

  /// Whether a case that does not match by equality matches `value`.
  constexpr bool covers(const Case<Index>& inexact, const Value& value) const {
    if constexpr ((features & uses_prefixes) != 0) {
      if (inexact.match == Match::prefix)
        return value.string().substr(0, name(inexact.constant).size()) == name(inexact.constant);
    }
    if constexpr ((features & uses_arrays) != 0) {
      if (inexact.match == Match::items) return is_array_of(value, inexact.type);
    }
    return has_type(value, inexact.type);
  }

  /// Follows the diagram from a node that is not past the test of a first receiver. Without
  /// `reads_fields` it stops at the tests of fields, which come last.
  template <bool reads_fields>
  constexpr Decision follow(Decision at, const Event& event) const {
    std::conditional_t<(features & uses_multicast) != 0, Receivers, OneReceiver> receivers(event);
    while (at > symbol_count) {
      const Test<Index>& here = test(at);
      if (here.part == Part::field) {
        if (!reads_fields || (features & uses_fields) == 0) break;
        const Value* value = find_field(event, name(here.field));
        at = decide(here, value != nullptr ? constant_of_value(*value) : absent_value, value);
        continue;
      }
      std::string_view text = event.label;
      if (here.part == Part::sender) text = event.from;
      if (here.part == Part::receiver) text = receivers.next();
      if (here.part == Part::performative) text = event.performative;
      if constexpr ((features & uses_prefixes) != 0) {
        at = decide(here, text);
      } else {
        at = decide(here, constant_of(text), nullptr);
      }
    }
    return at;
  }
};

/// A classifier with shortcuts. See Note [Shortcuts].
template <class Index, unsigned features>
struct QuickClassifier : Classifier<Index, features> {
  /// The first of these fits no label.
  const Shortcut* shortcuts;
  /// The shortcut of a label is the one in slot `key_of(label).hash(label_seed) >> label_shift`.
  const Index* shortcut_slots;
  std::uint64_t label_seed;
  std::uint32_t label_shift;

  /// Where the event's shortcut leads, or else the root.
  [[gnu::always_inline]] constexpr Decision start_for(const Event& event) const {
    const NameKey label = key_of(event.label);
    const Shortcut& usual = shortcuts[shortcut_slots[label.hash(label_seed) >> label_shift]];
    std::uint64_t differences = label.differences(usual.label);
    if constexpr ((features & uses_senders) != 0)
      differences |=
          key_of(event.from).differences(usual.from) & static_cast<std::uint64_t>(usual.from_mask);
    if constexpr ((features & uses_receivers) != 0)
      differences |= (key_of(event.to).differences(usual.to) | event.receivers.size()) &
                     static_cast<std::uint64_t>(usual.to_mask);
    const bool fits = differences == 0 && (label.size <= NameKey::most_bytes ||
                                           this->name(usual.constant) == event.label);
    return fits ? usual.next : Decision{this->root};
  }
};

/// The symbol of `event`, or `symbol_count` if it matches no message. Without `reads_fields` the
/// result may be the first test of a field instead.
template <bool reads_fields = true, class Index, unsigned features>
constexpr Decision classify(const Classifier<Index, features>& tables, const Event& event) {
  return tables.template follow<reads_fields>(tables.root, event);
}

template <bool reads_fields = true, class Index, unsigned features>
[[gnu::always_inline]] constexpr Decision classify(const QuickClassifier<Index, features>& tables,
                                                   const Event& event) {
  const Decision at = tables.start_for(event);
  return at <= tables.symbol_count ? at : tables.template follow<reads_fields>(at, event);
}

/// The classifier that suits the processor.
template <class Index, unsigned features>
constexpr auto for_this_processor(const QuickClassifier<Index, features>& tables) {
  return std::conditional_t<has_shortcuts, QuickClassifier<Index, features>,
                            Classifier<Index, features>>(tables);
}

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif
