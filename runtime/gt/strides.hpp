// Speeds up `Monitor::run` for a small automaton, by taking several symbols in one step.
#ifndef GT_V2_STRIDES_HPP
#define GT_V2_STRIDES_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

namespace gt {
inline namespace v2 {
namespace detail {

// Note [Strides]
//
// Each step must wait for the load of the one before it, so the way to run faster is to take fewer
// steps. A *gram* is one, two or four symbols in a row, and its *effect* is the state that it leads
// to from each state. Most grams share their effect with others, so there are few enough effects to
// tabulate every pair of them. A *stride* is such a pair. Its row of the table can be found without
// the state, so the processor works ahead at that, and each stride waits for just one load.
//
// A refusal leads to the state `state_count`, which no stride leaves. So a block of symbols is
// tested for a refusal only at its end, and a block that fails is taken again symbol by symbol.

/// The tables of strides. `radix` is the number of symbols, and `gram` the length of a gram.
template <class State, std::uint32_t radix, std::size_t gram>
struct Strides {
  std::uint32_t state_count;
  std::uint32_t effect_count;
  /// The effect of each gram. A gram is numbered by reading its symbols as digits.
  const unsigned char* effects;
  /// For each pair of effects, where its row starts in `targets`.
  const char16_t* rows;
  const State* targets;
};

inline constexpr std::size_t block_size = 256;

constexpr std::uint32_t gram_count(std::uint32_t radix, std::size_t gram) {
  return gram == 0 ? 1 : radix * gram_count(radix, gram - 1);
}

/// The numbers of the grams in a block. The loops here and in `greatest` have fixed counts and
/// narrow types, so that the compiler vectorizes them at -O2.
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

/// Moves `state` on by a block's grams. Returns false, and leaves it, if a symbol is refused.
template <class Table, class Gram, std::size_t count>
constexpr bool take_block(const Table& table, std::uint32_t& state,
                          const std::array<Gram, count>& grams) {
  std::size_t next = state;
  for (std::size_t i = 0; i < count; i += 2) {
    const std::size_t first = table.effects[grams[i]];
    const auto* row =
        table.targets + table.rows[(first * table.effect_count) + table.effects[grams[i + 1]]];
    // Without std::launder, g++ would add `next` first, and each stride would wait for that too.
    next = std::launder(row)[next];
  }
  if (next == table.state_count) return false;
  state = static_cast<std::uint32_t>(next);
  return true;
}

#if defined(__x86_64__) && defined(__GNUC__) && !defined(GT_NO_AVX2)
#define GT_V2_AVX2

/// Numbers a block's grams of four, at two instructions for 32 symbols. Returns false if a byte is
/// not a symbol. It uses built-ins, since <immintrin.h> takes longer to compile than a whole
/// monitor.
template <std::uint32_t radix>
[[gnu::target("avx2")]] bool read_grams_by_avx2(const void* block, std::uint32_t* grams) {
  using Chars = char __attribute__((vector_size(32)));
  using Symbols = unsigned char __attribute__((vector_size(32)));
  using Shorts = short __attribute__((vector_size(32)));
  using Ints = int __attribute__((vector_size(32)));
  const auto pair_weights = reinterpret_cast<Chars>(Shorts{} + short{(1U << 8U) + radix});
  const auto gram_weights = reinterpret_cast<Shorts>(Ints{} + int{(1U << 16U) + (radix * radix)});
  Symbols top{};
#pragma GCC unroll 8
  for (std::size_t i = 0; i < block_size; i += sizeof(Symbols)) {
    Symbols some;
    __builtin_memcpy(&some, static_cast<const char*>(block) + i, sizeof(some));
    top = some > top ? some : top;
    const Ints numbers = __builtin_ia32_pmaddwd256(
        __builtin_ia32_pmaddubsw256(reinterpret_cast<Chars>(some), pair_weights), gram_weights);
    __builtin_memcpy(grams + (i / 4), &numbers, sizeof(numbers));
  }
  return __builtin_ia32_pmovmskb256(reinterpret_cast<Chars>(top >= std::uint8_t{radix})) == 0;
}

template <std::uint32_t radix, class Table, class Symbol>
std::size_t run_blocks_by_avx2(const Table& table, std::uint32_t& state, const Symbol* symbols,
                               std::size_t count) {
  std::array<std::uint32_t, block_size / 4> grams;  // NOLINT(*-member-init): each block fills it
  std::size_t done = 0;
  while (count - done >= block_size && read_grams_by_avx2<radix>(symbols + done, grams.data()) &&
         take_block(table, state, grams))
    done += block_size;
  return done;
}
#endif

/// Takes whole blocks, and stops before one that has a refusal. Returns the number of symbols
/// taken.
template <class State, std::uint32_t radix, std::size_t gram, class Symbol>
constexpr std::size_t run_blocks(const Strides<State, radix, gram>& table, std::uint32_t& state,
                                 const Symbol* symbols, std::size_t count) {
  static_assert(sizeof(Symbol) == 1);
#ifdef GT_V2_AVX2
  // With shorter grams the strides take most of the time, so AVX2 would gain little.
  if constexpr (gram == 4) {
    if (!__builtin_is_constant_evaluated() && __builtin_cpu_supports("avx2"))
      return run_blocks_by_avx2<radix>(table, state, symbols, count);
  }
#endif
  std::size_t done = 0;
  while (count - done >= block_size && greatest(symbols + done) < radix &&
         take_block(table, state, grams_of<radix, gram>(symbols + done)))
    done += block_size;
  return done;
}

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif
