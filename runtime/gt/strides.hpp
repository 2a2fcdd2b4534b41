// Stepping a small automaton by several symbols at once.
#ifndef GT_V1_STRIDES_HPP
#define GT_V1_STRIDES_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace gt {
inline namespace v1 {
namespace detail {

// Note [Strides]
//
// A step must wait for the one before it, so a faster run takes fewer. A *gram* is one, two or four
// symbols in a row, and its *effect* is where it leads from each state. Most grams share their
// effect with others, so the effects are few enough for a table of their pairs. A *stride* is such
// a pair. Finding its row needs no state, and the processor works ahead at that while each stride
// waits for one load.
//
// A refusal leads to the state `state_count`, which nothing leaves. So a block of symbols is tested
// once, and the block that fails is taken again symbol by symbol.

/// `radix` is the number of symbols.
template <class State, std::uint32_t radix, std::size_t gram>
struct Strides {
  std::uint32_t state_count;
  std::uint32_t effect_count;
  /// By the gram, read as a number whose digits are its symbols.
  const unsigned char* effects;
  /// By two effects: where their row starts in `targets`.
  const char16_t* rows;
  const State* targets;
};

inline constexpr std::size_t block_size = 128;

constexpr std::uint32_t gram_count(std::uint32_t radix, std::size_t gram) {
  return gram == 0 ? 1 : radix * gram_count(radix, gram - 1);
}

/// These loops have fixed counts and narrow types, so that at -O2 the compiler gives them the
/// vector instructions that its target is sure to have.
template <std::uint32_t radix, std::size_t gram, class Symbol>
constexpr auto grams_of(const Symbol* block) {
  using Gram = std::conditional_t<gram_count(radix, gram) <= 256, std::uint8_t, std::uint16_t>;
  std::array<Gram, block_size / gram> grams{};
  if constexpr (gram == 1) {
    for (std::size_t i = 0; i < grams.size(); ++i) grams[i] = static_cast<Gram>(block[i]);
  } else {
    constexpr std::uint32_t half_count = gram_count(radix, gram / 2);
    const auto halves = grams_of<radix, gram / 2>(block);
    for (std::size_t i = 0; i < grams.size(); ++i)
      grams[i] = static_cast<Gram>((halves[2 * i] * half_count) + halves[(2 * i) + 1]);
  }
  return grams;
}

template <class Symbol>
constexpr std::uint32_t greatest(const Symbol* block) {
  std::uint8_t found = 0;
  for (std::size_t i = 0; i < block_size; ++i) {
    const auto each = static_cast<std::uint8_t>(block[i]);
    found = each > found ? each : found;
  }
  return found;
}

/// Takes whole blocks, up to one that has a refusal. Returns the number of symbols in them.
template <class State, std::uint32_t radix, std::size_t gram, class Symbol>
constexpr std::size_t run_blocks(const Strides<State, radix, gram>& table, std::uint32_t& state,
                                 const Symbol* symbols, std::size_t count) {
  static_assert(sizeof(Symbol) == 1);
  std::uint32_t current = state;
  std::size_t done = 0;
  for (; count - done >= block_size && greatest(symbols + done) < radix; done += block_size) {
    const auto grams = grams_of<radix, gram>(symbols + done);
    std::uint32_t next = current;
#ifdef __GNUC__
#pragma GCC unroll 16
#endif
    for (std::size_t i = 0; i < block_size / gram; i += 2) {
      const std::size_t first = table.effects[grams[i]];
      const State* row =
          table.targets + table.rows[(first * table.effect_count) + table.effects[grams[i + 1]]];
      next = row[next];
    }
    if (next == table.state_count) break;
    current = next;
  }
  state = current;
  return done;
}

}  // namespace detail
}  // namespace v1
}  // namespace gt

#endif
