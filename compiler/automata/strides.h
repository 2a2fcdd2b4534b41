// The tables by which a monitor runs several symbols at once. See Note [Strides] in the runtime.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/automata/automaton.h"

namespace gtc {

/// The arrays of a gt::detail::Strides, which describes them.
struct Strides {
  std::size_t gram;
  std::size_t effect_count;
  std::vector<std::uint32_t> effects;
  std::vector<std::uint32_t> rows;
  std::vector<std::uint32_t> targets;
};

/// The longest strides whose tables fit a first-level cache, if any do. The automaton must be
/// deterministic.
std::optional<Strides> find_strides(const Automaton& automaton, const Labels& labels,
                                    std::size_t symbol_count);

}  // namespace gtc
