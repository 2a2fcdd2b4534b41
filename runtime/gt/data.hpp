// Support for the conditions and assignments of a protocol with data, in either engine.
#ifndef GT_V2_DATA_HPP
#define GT_V2_DATA_HPP

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>

#include "runtime/gt/action.hpp"
#include "runtime/gt/event.hpp"

namespace gt {
inline namespace v2 {
namespace detail {

/// The verdict on an event whose best action had this result.
constexpr Verdict verdict_of(ActionResult result) {
  if (result == ActionResult::done) return {};
  return {result == ActionResult::out_of_range ? Reason::overflow : Reason::condition};
}

/// Arithmetic that records an overflow and carries on, so that a condition can be one expression.
/// The caller asks `overflowed` at the end.
class CheckedArithmetic {
 public:
  constexpr std::int64_t add(std::int64_t a, std::int64_t b) {
    note(__builtin_add_overflow(a, b, &a));
    return a;
  }
  constexpr std::int64_t subtract(std::int64_t a, std::int64_t b) {
    note(__builtin_sub_overflow(a, b, &a));
    return a;
  }
  constexpr std::int64_t multiply(std::int64_t a, std::int64_t b) {
    note(__builtin_mul_overflow(a, b, &a));
    return a;
  }

  /// Checks the result of an operation on floats. An infinity or a NaN counts as an overflow.
  constexpr double finite(double number) {
    constexpr double largest = std::numeric_limits<double>::max();
    const bool is_finite = number >= -largest && number <= largest;
    note(!is_finite);
    return is_finite ? number : 0;
  }

  /// Checks that a string fits in `capacity` bytes.
  constexpr std::string_view within(std::size_t capacity, std::string_view text) {
    note(text.size() > capacity);
    return text;
  }

  constexpr bool overflowed() const { return overflowed_; }
  constexpr ActionResult unless_overflowed(ActionResult result) const {
    return overflowed_ ? ActionResult::out_of_range : result;
  }

 private:
  constexpr void note(bool overflows) { overflowed_ = overflowed_ || overflows; }

  bool overflowed_ = false;
};

/// Converts a bool, an int or a float to the 64 bits in which it is stored. `from_word` undoes it.
constexpr std::uint64_t to_word(bool value) { return value ? 1 : 0; }
constexpr std::uint64_t to_word(std::int64_t value) { return static_cast<std::uint64_t>(value); }
constexpr std::uint64_t to_word(double value) { return __builtin_bit_cast(std::uint64_t, value); }

constexpr void from_word(std::uint64_t word, bool& value) { value = word != 0; }
constexpr void from_word(std::uint64_t word, std::int64_t& value) {
  value = static_cast<std::int64_t>(word);
}
constexpr void from_word(std::uint64_t word, double& value) {
  value = __builtin_bit_cast(double, word);
}

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif
