// Saving a table monitor's state as bytes, and restoring it, on any machine and in any later
// release.
#ifndef GT_V2_SAVED_HPP
#define GT_V2_SAVED_HPP

#include <array>
#include <cstddef>
#include <cstdint>

namespace gt {
inline namespace v2 {
namespace detail {

inline constexpr std::uint64_t saved_format = 1;

/// Gives the format in 4 bytes, the state in 4 and the protocol's fingerprint in 8, all
/// little-endian, followed by `room` bytes for the caller to fill.
template <std::size_t room = 0, class Table>
constexpr std::array<std::uint8_t, 16 + room> save(const Table& /*table*/,
                                                   std::uint64_t fingerprint, std::uint32_t state) {
  const std::uint64_t head = saved_format | (std::uint64_t{state} << 32U);
  std::array<std::uint8_t, 16 + room> saved{};
  for (std::size_t i = 0; i < 8; ++i) {
    saved[i] = static_cast<std::uint8_t>(head >> (8 * i));
    saved[8 + i] = static_cast<std::uint8_t>(fingerprint >> (8 * i));
  }
  return saved;
}

/// Sets `state` and returns true if `saved` is what `save` gives for a state of this protocol.
/// `size` must be 16.
template <class Table>
constexpr bool restore(const Table& table, const std::uint8_t* saved, std::size_t size,
                       std::uint64_t fingerprint, std::uint32_t& state) {
  std::uint32_t stored = 0;
  for (std::size_t i = 0; i < 4; ++i) stored |= std::uint32_t{saved[4 + i]} << (8 * i);
  if (stored >= table.state_count) return false;
  const auto genuine = save(table, fingerprint, stored);
  for (std::size_t i = 0; i < size; ++i) {
    if (saved[i] != genuine[i]) return false;
  }
  state = stored;
  return true;
}

/// Describes the automaton that an earlier release of gtc built for the same spec. `states` maps
/// each of its states to a present one, or to a number past the last if none corresponds.
template <class State>
struct EarlierTable {
  std::uint64_t fingerprint;
  std::uint32_t state_count;
  const State* states;
};

/// Sets `state` and returns true if the first 16 bytes of `saved` are a state of the earlier
/// automaton that corresponds to a present one.
template <class Table, class State>
constexpr bool restore_earlier(const Table& table, const EarlierTable<State>& earlier,
                               const std::uint8_t* saved, std::uint32_t& state) {
  std::uint32_t stored = 0;
  if (!restore(earlier, saved, 16, earlier.fingerprint, stored) ||
      earlier.states[stored] >= table.state_count)
    return false;
  state = earlier.states[stored];
  return true;
}

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif
