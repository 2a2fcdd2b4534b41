// What the table engine needs only for a protocol with data. The table then has a row for each pair
// of a symbol and an action, and generated code tries the rows of an event's symbol in turn.
#ifndef GT_V2_TABLE_DATA_HPP
#define GT_V2_TABLE_DATA_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/gt/data.hpp"
#include "runtime/gt/string.hpp"

namespace gt {
inline namespace v2 {
namespace detail {

/// Tries rows of the table for one event, and keeps the best result so far.
class Attempt {
 public:
  constexpr explicit Attempt(Reason reason = Reason::unexpected) : reason_(reason) {}

  /// Moves `state` on and returns true if it has a transition in `row` and `act()` is done.
  template <class Table, class Act>
  constexpr bool takes(const Table& table, std::uint32_t& state, std::uint32_t row, Act act) {
    const std::uint32_t target = table.target(state, row);
    if (target == table.state_count) return false;
    best_ = best(best_, act());
    reason_ = verdict_of(best_).reason;
    if (best_ == ActionResult::done) state = target;
    return best_ == ActionResult::done;
  }

  constexpr Verdict verdict() const { return {reason_}; }
  /// Whether some event of the symbol may be accepted, as far as the variables alone can tell.
  constexpr bool may_accept() const {
    return best_ == ActionResult::done || best_ == ActionResult::needs_event;
  }

 private:
  Reason reason_;
  ActionResult best_ = ActionResult::refused;
};

/// Writes the values that follow the first 16 bytes of a saved state. Each takes 8 little-endian
/// bytes. For a string those are its length, and its bytes follow, padded to its capacity.
class ValueSaver {
 public:
  constexpr explicit ValueSaver(std::uint8_t* bytes) : next_(bytes) {}

  template <std::size_t capacity>
  constexpr void operator()(const String<capacity>& text) {
    (*this)(static_cast<std::int64_t>(text.view().size()));
    for (std::size_t i = 0; i < text.view().size(); ++i)
      next_[i] = static_cast<std::uint8_t>(text.view()[i]);
    next_ += capacity;
  }
  template <class Number>
  constexpr void operator()(const Number& number) {
    for (unsigned i = 0; i < 8; ++i)
      *next_++ = static_cast<std::uint8_t>(to_word(number) >> (8 * i));
  }

 private:
  std::uint8_t* next_;
};

/// Reads what a ValueSaver wrote. It becomes invalid if a string is longer than its capacity.
class ValueRestorer {
 public:
  constexpr explicit ValueRestorer(const std::uint8_t* bytes) : next_(bytes) {}
  constexpr bool is_valid() const { return is_valid_; }

  template <std::size_t capacity>
  constexpr void operator()(String<capacity>& text) {
    const std::uint64_t size = word();
    is_valid_ = is_valid_ && size <= capacity;
    text = {};
    for (std::size_t i = 0; is_valid_ && i < size; ++i) text.push_back(static_cast<char>(next_[i]));
    next_ += capacity;
  }
  template <class Number>
  constexpr void operator()(Number& number) {
    from_word(word(), number);
  }

 private:
  constexpr std::uint64_t word() {
    std::uint64_t read = 0;
    for (unsigned i = 0; i < 8; ++i) read |= std::uint64_t{*next_++} << (8 * i);
    return read;
  }

  const std::uint8_t* next_;
  bool is_valid_ = true;
};

}  // namespace detail

/// A range of some of a protocol's `count` symbols, in the order of their enumerators.
template <class Symbol, std::size_t count>
class Symbols {
 public:
  constexpr const Symbol* begin() const { return symbols_.data(); }
  constexpr const Symbol* end() const { return begin() + size_; }
  constexpr std::size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }

  constexpr void push_back(Symbol symbol) { symbols_[size_++] = symbol; }

 private:
  std::array<Symbol, count + 1> symbols_{};
  std::size_t size_ = 0;
};

}  // namespace v2
}  // namespace gt

#endif
