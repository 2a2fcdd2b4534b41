// The table engine, which looks each step up in the protocol's minimal automaton. States and
// symbols are numbered from 0, and state 0 is the start.
#ifndef GT_V2_TABLE_HPP
#define GT_V2_TABLE_HPP

#include <cstddef>
#include <cstdint>
// For std::input_iterator_tag. Including <iterator> would double the time to compile this.
#include <string_view>

#include "runtime/gt/event.hpp"
#include "runtime/gt/invariant.hpp"

namespace gt {
inline namespace v2 {
namespace detail {

/// A transition table with a target for every symbol and state, where `state_count` means that
/// there is no transition. Each symbol has a row. The processor can thus find the row while the
/// previous step is still loading the state, and a step waits for that one load alone.
template <class State>
struct DenseTable {
  std::uint32_t state_count;
  std::uint32_t symbol_count;
  const State* targets;

  constexpr std::uint32_t target(std::uint32_t state, std::uint32_t symbol) const {
    const State* row = targets + (std::size_t{symbol} * state_count);
    return row[state];
  }

  /// The first symbol from `symbol` on that has a target, or `symbol_count`.
  constexpr std::uint32_t next_allowed(std::uint32_t state, std::uint32_t symbol) const {
    while (symbol < symbol_count && target(state, symbol) == state_count) ++symbol;
    return symbol;
  }
};

/// A table with the interface of DenseTable, for an automaton in which most states allow few
/// symbols. The transitions of state s are [firsts[s], firsts[s + 1]), sorted by symbol.
template <class Index, class Symbol, class State>
struct SparseTable {
  std::uint32_t state_count;
  std::uint32_t symbol_count;
  const Index* firsts;
  const Symbol* symbols;
  const State* targets;

  constexpr std::uint32_t target(std::uint32_t state, std::uint32_t symbol) const {
    const std::uint32_t at = lower_bound(state, symbol);
    return at < firsts[state + 1] && symbols[at] == symbol ? std::uint32_t{targets[at]}
                                                           : state_count;
  }

  constexpr std::uint32_t next_allowed(std::uint32_t state, std::uint32_t symbol) const {
    const std::uint32_t at = lower_bound(state, symbol);
    return at < firsts[state + 1] ? std::uint32_t{symbols[at]} : symbol_count;
  }

  constexpr std::uint32_t lower_bound(std::uint32_t state, std::uint32_t symbol) const {
    std::uint32_t low = firsts[state];
    for (std::uint32_t high = firsts[state + 1]; low < high;) {
      const std::uint32_t middle = low + ((high - low) / 2);
      if (symbols[middle] < symbol) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
};

template <class Table>
constexpr std::uint32_t initial(const Table& /*table*/) {
  return 0;
}

/// Moves `state` on by `symbol`, or says why not and leaves it unchanged.
template <class Table>
constexpr Verdict step(const Table& table, std::uint32_t& state, std::uint32_t symbol) {
  GT_V2_ASSERT(state < table.state_count && "a monitor is in a state of its automaton");
  if (symbol >= table.symbol_count) return {Reason::unknown};
  const std::uint32_t target = table.target(state, symbol);
  if (target == table.state_count) return {Reason::unexpected};
  state = target;
  return {};
}

constexpr bool has_bit(const unsigned char* bits, std::uint32_t position) {
  return ((std::uint32_t{bits[position / 8]} >> (position % 8)) & 1U) != 0;
}

}  // namespace detail

/// The symbols that one state allows, in the order of their enumerators. It does not refer to the
/// monitor, which may step on while this is read.
template <class Symbol>
class Expected {
 public:
  using NextAllowed = std::uint32_t (*)(std::uint32_t state, std::uint32_t symbol);

  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Symbol;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = Symbol;

    constexpr Iterator() = default;
    constexpr Iterator(NextAllowed next, std::uint32_t state, std::uint32_t symbol)
        : next_(next), state_(state), symbol_(symbol) {}

    constexpr Symbol operator*() const { return static_cast<Symbol>(symbol_); }
    constexpr Iterator& operator++() {
      symbol_ = next_(state_, symbol_ + 1);
      return *this;
    }
    constexpr Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    constexpr bool operator==(const Iterator& other) const { return symbol_ == other.symbol_; }
    constexpr bool operator!=(const Iterator& other) const { return symbol_ != other.symbol_; }

   private:
    NextAllowed next_ = nullptr;
    std::uint32_t state_ = 0;
    std::uint32_t symbol_ = 0;
  };

  constexpr Expected(NextAllowed next, std::uint32_t state, std::uint32_t symbol_count)
      : begin_(next, state, next(state, 0)), end_(next, state, symbol_count) {}

  constexpr Iterator begin() const { return begin_; }
  constexpr Iterator end() const { return end_; }
  constexpr bool empty() const { return begin_ == end_; }
  constexpr std::size_t size() const {
    std::size_t count = 0;
    for (Iterator at = begin_; at != end_; ++at) ++count;
    return count;
  }

 private:
  Iterator begin_;
  Iterator end_;
};

}  // namespace v2
}  // namespace gt

#endif
