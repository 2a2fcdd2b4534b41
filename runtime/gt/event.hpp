// The events that a monitor is given, and the verdicts that it returns.
#ifndef GT_V2_EVENT_HPP
#define GT_V2_EVENT_HPP

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>
#include <utility>

namespace gt {
inline namespace v2 {

/// A read-only view of an array or a vector, which must outlive it. It cannot be made from a
/// temporary.
template <class Item>
class View {
 public:
  constexpr View() = default;
  constexpr View(const Item* items, std::size_t count) : items_(items), count_(count) {}

  template <class Items,
            class = decltype(static_cast<const Item*>(std::data(std::declval<Items&>())))>
  constexpr View(Items& items) : View(std::data(items), std::size(items)) {}

  constexpr const Item* begin() const { return items_; }
  constexpr const Item* end() const { return items_ + count_; }
  constexpr std::size_t size() const { return count_; }

 private:
  const Item* items_ = nullptr;
  std::size_t count_ = 0;
};

template <class Items>
View(Items&) -> View<std::decay_t<decltype(*std::data(std::declval<Items&>()))>>;

/// The value of a field: a bool, an int, a float, a string or an array of those, or absent. A
/// string or an array is not copied, so it must outlive the Value.
class Value {
 public:
  enum class Type : std::uint8_t { absent, boolean, integer, floating, string, array };

  constexpr Value() = default;

  /// A number is an int if it is whole and fits in 64 bits, however it is written: 3.0 is 3.
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  constexpr Value(Number number) {
    constexpr double limit = 9223372036854775808.0;  // 2 to the 63rd
    type_ = std::is_same_v<Number, bool> ? Type::boolean : Type::integer;
    bool is_int = true;
    if constexpr (std::is_floating_point_v<Number>) {
      const auto real = static_cast<double>(number);
      is_int = real >= -limit && real < limit &&
               same(real, static_cast<double>(static_cast<std::int64_t>(real)));
    } else if constexpr (std::is_unsigned_v<Number>) {
      is_int = (static_cast<std::uint64_t>(number) >> 63U) == 0;
    }
    if (is_int) {
      integer_ = static_cast<std::int64_t>(number);
    } else {
      type_ = Type::floating;
      held_.floating = static_cast<double>(number);
    }
  }

  template <class Text,
            std::enable_if_t<std::is_convertible_v<const Text&, std::string_view>, int> = 0>
  constexpr Value(const Text& text) : type_(Type::string), string_(text) {}

  /// An array, whose items are `bool`, `std::int64_t`, `double`, `std::string_view` or Value. It
  /// has fewer than 2 to the 32nd of them.
  template <class Item>
  constexpr Value(View<Item> items)
      : type_(Type::array),
        item_type_(type_of(items.begin())),
        size_(static_cast<std::uint32_t>(items.size())),
        held_(items.begin()) {}

  constexpr Type type() const { return type_; }
  /// The value of an int, or 0 or 1 for a bool.
  constexpr std::int64_t integer() const { return integer_; }
  /// The value of a float or of an int, since an int is also a float.
  constexpr double floating() const {
    if (type_ == Type::floating) return held_.floating;
    return type_ == Type::integer ? static_cast<double>(integer_) : 0;
  }
  constexpr std::string_view string() const { return string_; }

  /// The number of an array's items. It is 0 for any other value.
  constexpr std::size_t size() const { return size_; }
  /// An array's item at a position below `size()`. One that is an array itself counts as absent.
  constexpr Value item(std::size_t at) const {
    if (item_type_ == Type::boolean) return held_.booleans[at];
    if (item_type_ == Type::integer) return held_.integers[at];
    if (item_type_ == Type::floating) return held_.floats[at];
    if (item_type_ == Type::string) return held_.strings[at];
    return held_.values[at].type_ == Type::array ? Value() : held_.values[at];
  }

  friend constexpr bool operator==(const Value& a, const Value& b) {
    if (a.type_ != Type::array) return same_scalar(a, b);
    return b.type_ == Type::array && a.size_ == b.size_ && common_items(a, b) == a.size_;
  }

  friend constexpr bool operator!=(const Value& a, const Value& b) { return !(a == b); }

  /// Orders by type, and then by value. Arrays are ordered by their first items that differ.
  friend constexpr bool operator<(const Value& a, const Value& b) {
    if (a.type_ != Type::array || b.type_ != Type::array) return less_scalar(a, b);
    const std::size_t at = common_items(a, b);
    return at < b.size_ && (at == a.size_ || less_scalar(a.item(at), b.item(at)));
  }

 private:
  /// A float, or an array's items. They share their room, so that arrays cost a scalar nothing.
  union Held {
    constexpr Held() : floating(0) {}
    constexpr explicit Held(const bool* items) : booleans(items) {}
    constexpr explicit Held(const std::int64_t* items) : integers(items) {}
    constexpr explicit Held(const double* items) : floats(items) {}
    constexpr explicit Held(const std::string_view* items) : strings(items) {}
    constexpr explicit Held(const Value* items) : values(items) {}

    double floating;
    const bool* booleans;
    const std::int64_t* integers;
    const double* floats;
    const std::string_view* strings;
    const Value* values;
  };

  static constexpr Type type_of(const bool* /*items*/) { return Type::boolean; }
  static constexpr Type type_of(const std::int64_t* /*items*/) { return Type::integer; }
  static constexpr Type type_of(const double* /*items*/) { return Type::floating; }
  static constexpr Type type_of(const std::string_view* /*items*/) { return Type::string; }
  static constexpr Type type_of(const Value* /*items*/) { return Type::absent; }

  /// `a == b`, written so that -Wfloat-equal does not warn.
  static constexpr bool same(double a, double b) { return a <= b && a >= b; }

  /// In these two, at most one of the values is an array, and for `same_scalar` that is `b`.
  static constexpr bool same_scalar(const Value& a, const Value& b) {
    return a.type_ == b.type_ && a.integer_ == b.integer_ &&
           same(a.held_.floating, b.held_.floating) && a.string_ == b.string_;
  }
  static constexpr bool less_scalar(const Value& a, const Value& b) {
    if (a.type_ != b.type_) return a.type_ < b.type_;
    if (a.type_ == Type::string) return a.string_ < b.string_;
    return a.type_ == Type::floating ? a.held_.floating < b.held_.floating
                                     : a.integer_ < b.integer_;
  }

  /// How many of their first items two arrays have in common.
  static constexpr std::size_t common_items(const Value& a, const Value& b) {
    std::size_t at = 0;
    while (at < a.size_ && at < b.size_ && same_scalar(a.item(at), b.item(at))) ++at;
    return at;
  }

  Type type_ = Type::absent;
  /// For an array, the C++ type of its items. `absent` stands for Value.
  Type item_type_ = Type::absent;
  std::uint32_t size_ = 0;
  std::int64_t integer_ = 0;
  Held held_;
  std::string_view string_;
};

/// A named value that an event carries.
struct Field {
  std::string_view name;
  Value value;
};

/// One observed message. Only the label is required, and an empty name counts as absent. An event
/// refers to its strings and arrays, and does not own them.
struct Event {
  std::string_view label;
  std::string_view from = {};
  std::string_view to = {};
  std::string_view performative = {};
  /// Further receivers, for a multicast. The event goes to these and to `to`, in any order.
  View<std::string_view> receivers = {};
  View<Field> fields = {};
};

/// Why an event was refused, if it was.
enum class Reason : std::uint8_t {
  accepted,
  /// The event matches a message, but none that may come now.
  unexpected,
  /// The event's message could come now, but a constraint holds it back. A table monitor cannot
  /// tell this case apart, and gives `unexpected`.
  locked,
  /// The event matches no message of the protocol.
  unknown,
  /// Following the event would pass a limit of a lazy monitor, or give a number or a string that
  /// does not fit its type.
  overflow,
  /// The event's message could come now, but a guard or a `where` does not hold.
  condition,
  /// A deadline passed before the event.
  deadline,
};

/// The name of the enumerator, such as "unexpected".
constexpr std::string_view name(Reason reason) {
  switch (reason) {
    case Reason::accepted:
      return "accepted";
    case Reason::unexpected:
      return "unexpected";
    case Reason::locked:
      return "locked";
    case Reason::unknown:
      return "unknown";
    case Reason::overflow:
      return "overflow";
    case Reason::condition:
      return "condition";
    case Reason::deadline:
      return "deadline";
  }
  return {};
}

/// A monitor's answer to an event. It converts to true if the event was accepted.
struct Verdict {
  Reason reason = Reason::accepted;

  constexpr operator bool() const { return reason == Reason::accepted; }

  friend constexpr bool operator==(Verdict a, Verdict b) { return a.reason == b.reason; }
  friend constexpr bool operator!=(Verdict a, Verdict b) { return a.reason != b.reason; }
  friend constexpr bool operator==(Verdict a, Reason b) { return a.reason == b; }
  friend constexpr bool operator!=(Verdict a, Reason b) { return a.reason != b; }
};

namespace detail {

/// Four bytes as a little-endian number. Compilers make one load of this.
[[gnu::always_inline]] constexpr std::uint64_t four_bytes(const char* at) {
  using Word = std::uint32_t;
  using Byte = unsigned char;
  return Word{static_cast<Byte>(at[0])} | Word{static_cast<Byte>(at[1])} << 8U |
         Word{static_cast<Byte>(at[2])} << 16U | Word{static_cast<Byte>(at[3])} << 24U;
}

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif
