#include "compiler/automata/minimize.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <optional>
#include <vector>

#include "compiler/automata/hopcroft.h"

namespace gtc {
namespace {

// Note [Signatures, then Hopcroft]
//
// A round of Moore's algorithm splits states by their signatures: their class, and the label and
// target class of each edge. It reads the edges once, in order, and a few rounds settle most
// protocols ten times sooner than Hopcroft's algorithm, which must first reverse the edges. But a
// loop of n steps takes n rounds, so after a few Hopcroft's algorithm takes over.
//
// A round compares only hashes of signatures. Equivalent states hash alike, so it never splits too
// much. A collision can leave a class unsplit, which `is_stable` then detects.
constexpr int signature_rounds = 4;

/// Which classes have more than one state.
std::vector<bool> shared_classes(const Partition& partition) {
  std::vector<bool> is_shared(partition.class_count);
  std::size_t seen = 0;
  for (const StateId each : partition.class_of) {
    if (index(each) < seen) is_shared[index(each)] = true;
    seen = std::max<std::size_t>(seen, index(each) + 1);
  }
  return is_shared;
}

/// Groups the states by their keys. A state that is alone in its class stays alone, and its key is
/// not computed.
template <class Key>
Partition split_by(const Partition& partition, Key key_of) {
  constexpr std::size_t states_per_batch = 64;  // see Note [Batches] in explore.cpp
  const std::vector<bool> is_shared = shared_classes(partition);
  const std::size_t state_count = partition.class_of.size();
  Partition result{IdVector<StateId, StateId>(state_count)};
  WordTable keys(1);
  LargeVector<StateId> class_of_key;
  keys.reserve(state_count);
  class_of_key.reserve(state_count);
  std::array<std::optional<Word>, states_per_batch> batch;
  const auto key = [&](std::size_t i) { return std::span<const Word, 1>(&*batch[i], 1); };
  for (std::size_t first = 0; first < state_count; first += states_per_batch) {
    const std::size_t count = std::min(states_per_batch, state_count - first);
    for (std::size_t i = 0; i < count; ++i) {
      const auto state = id_at<StateId>(first + i);
      batch[i].reset();
      if (!is_shared[index(partition.class_of[state])]) continue;
      batch[i] = key_of(state);
      keys.prefetch(WordTable::hash(key(i)));
    }
    for (std::size_t i = 0; i < count; ++i) {
      StateId& own = result.class_of[id_at<StateId>(first + i)];
      const std::size_t number =
          batch[i] ? keys.intern(key(i), WordTable::hash(key(i))) : class_of_key.size();
      if (number < class_of_key.size()) {
        own = class_of_key[number];
        continue;
      }
      own = id_at<StateId>(result.class_count++);
      if (batch[i]) class_of_key.push_back(own);
    }
  }
  return result;
}

Partition split_by_finality(const Automaton& automaton, const Partition& partition) {
  return split_by(partition, [&](StateId state) {
    return (Word{index(partition.class_of[state])} << 32U) |
           static_cast<Word>(automaton.finality(state));
  });
}

Partition split_by_signature(const Automaton& automaton, const Partition& partition) {
  return split_by(partition, [&](StateId state) {
    // A sum, so that no edge waits for the one before it.
    Word hash = mix(0, index(partition.class_of[state]));
    for (const auto [label, target] : automaton.edges(state)) {
      hash += scramble((Word{index(partition.class_of[target])} << 32U) | (index(label) + 1));
    }
    return hash;
  });
}

/// Whether every state has the signature of the first in its class.
bool is_stable(const Automaton& automaton, const Partition& partition) {
  const auto to_class = [&](Edge edge) {
    return Edge{edge.label, partition.class_of[edge.target]};
  };
  IdVector<StateId, StateId> first_of;
  for (const StateId state : automaton.states()) {
    if (index(partition.class_of[state]) == first_of.size()) first_of.add(state);
    const StateId first = first_of[partition.class_of[state]];
    if (first != state && (automaton.finality(first) != automaton.finality(state) ||
                           !std::ranges::equal(automaton.edges(first), automaton.edges(state), {},
                                               to_class, to_class))) {
      return false;
    }
  }
  return true;
}

}  // namespace

Partition equivalent_states(const Automaton& automaton) {
  Partition partition =
      split_by_finality(automaton, {IdVector<StateId, StateId>(automaton.state_count()), 1});
  for (int round = 0; round < signature_rounds; ++round) {
    partition = split_by_signature(automaton, partition);
    if (partition.class_count == automaton.state_count() || is_stable(automaton, partition)) {
      return partition;
    }
  }
  // Hopcroft's algorithm trusts its classes to agree on finality, so no collision may hide that.
  partition = refine_by_hopcroft(automaton, split_by_finality(automaton, partition));
  assert(is_stable(automaton, partition) && "the states of a class have the same signature");
  return partition;
}

Automaton minimize(Automaton automaton) {
  const Partition partition = equivalent_states(automaton);
  if (partition.class_count < automaton.state_count()) automaton.merge_states(partition.class_of);
  return automaton;
}

}  // namespace gtc
