#include "compiler/automata/strides.h"

#include <llvm/ADT/STLExtras.h>

#include <limits>
#include <map>
#include <utility>

namespace gtc {
namespace {

constexpr std::size_t most_bytes = std::size_t{32} << 10U;
constexpr std::size_t longest_gram = 4;
constexpr std::size_t most_in_a_byte = std::numeric_limits<std::uint8_t>::max();

/// Where a run of symbols leads from each state. The last entry is for the state of refusal.
using Effect = std::vector<std::uint32_t>;

/// A list of effects, with each distinct one stored once.
struct Effects {
  void add(const Effect& effect) {
    const auto [entry, is_new] = known.try_emplace(effect, distinct.size());
    if (is_new) distinct.push_back(effect);
    numbers.push_back(entry->second);
  }

  std::map<Effect, std::uint32_t> known;
  std::vector<Effect> distinct;
  std::vector<std::uint32_t> numbers;
};

/// The effect of each pair of `effects` in a row, or nothing if more than `most` are distinct.
std::optional<Effects> pairs_of(const std::vector<Effect>& effects, std::size_t most) {
  Effects pairs;
  Effect both;
  for (const Effect& first : effects) {
    for (const Effect& second : effects) {
      both.clear();
      for (const std::uint32_t between : first) both.push_back(second[between]);
      pairs.add(both);
      if (pairs.distinct.size() > most) return std::nullopt;
    }
  }
  return pairs;
}

}  // namespace

std::optional<Strides> find_strides(const Automaton& automaton, const Labels& labels,
                                    std::size_t symbol_count) {
  const std::size_t state_count = automaton.state_count();
  const std::size_t row_size = state_count + 1;
  const std::size_t row_bytes = row_size * (state_count > most_in_a_byte ? 2 : 1);
  if (symbol_count == 0 || symbol_count > most_in_a_byte || row_bytes > most_bytes)
    return std::nullopt;

  std::vector<Effect> of_symbols(symbol_count,
                                 Effect(row_size, static_cast<std::uint32_t>(state_count)));
  for (const StateId state : automaton.states()) {
    for (const auto [label, target] : automaton.edges(state))
      of_symbols[index(labels[label].symbol)][index(state)] = index(target);
  }
  Effects grams;
  for (const Effect& effect : of_symbols) grams.add(effect);

  std::optional<Strides> best;
  for (std::size_t gram = 1;; gram *= 2) {
    const std::size_t count = grams.distinct.size();
    const std::size_t index_bytes = grams.numbers.size() + (2 * count * count);
    if (index_bytes > most_bytes) return best;
    std::optional<Effects> pairs = pairs_of(grams.distinct, (most_bytes - index_bytes) / row_bytes);
    if (!pairs) return best;

    best = {gram, count, grams.numbers, pairs->numbers, {}};
    for (std::uint32_t& row : best->rows) row *= static_cast<std::uint32_t>(row_size);
    for (const Effect& effect : pairs->distinct) llvm::append_range(best->targets, effect);
    if (gram == longest_gram || grams.numbers.size() * grams.numbers.size() > most_bytes)
      return best;

    std::vector<std::uint32_t> longer;
    for (const std::uint32_t first : grams.numbers) {
      for (const std::uint32_t second : grams.numbers)
        longer.push_back(pairs->numbers[(first * count) + second]);
    }
    grams = {{}, std::move(pairs->distinct), std::move(longer)};
  }
}

}  // namespace gtc
