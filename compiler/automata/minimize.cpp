#include "compiler/automata/minimize.h"

#include <algorithm>
#include <array>
#include <utility>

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
// much. A collision leaves it with too little split, which `is_stable` then sees.
constexpr int signature_rounds = 4;

/// Each state's class is the number of its key.
template <class Key>
Partition group_by(const Automaton& automaton, std::size_t expected_classes, Key key_of) {
  constexpr std::size_t states_per_batch = 64;  // see Note [Batches] in explore.cpp
  std::array<Word, states_per_batch> keys{};
  const auto key = [&](std::size_t i) { return std::span<const Word, 1>(&keys[i], 1); };
  WordTable classes(1, expected_classes);
  Partition result{IdVector<StateId, StateId>(automaton.state_count())};
  for (std::size_t first = 0; first < automaton.state_count(); first += states_per_batch) {
    const std::size_t count = std::min(states_per_batch, automaton.state_count() - first);
    for (std::size_t i = 0; i < count; ++i) {
      keys[i] = key_of(id_at<StateId>(first + i));
      classes.prefetch(WordTable::hash(key(i)));
    }
    for (std::size_t i = 0; i < count; ++i) {
      result.class_of[id_at<StateId>(first + i)] =
          id_at<StateId>(classes.intern(key(i), WordTable::hash(key(i))));
    }
  }
  result.class_count = classes.size();
  return result;
}

Partition split_by_signature(const Automaton& automaton, const Partition& partition) {
  return group_by(automaton, automaton.state_count(), [&](StateId state) {
    // A sum, so that no edge waits for the one before it.
    Word hash = mix(0, index(partition.class_of[state]));
    for (const auto [label, target] : automaton.edges(state)) {
      hash += mix(Word{index(label) + 1} << 32U, index(partition.class_of[target]));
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
      group_by(automaton, 0, [&](StateId state) { return Word{index(automaton.finality(state))}; });
  for (int round = 0; round < signature_rounds; ++round) {
    partition = split_by_signature(automaton, partition);
    if (partition.class_count == automaton.state_count() || is_stable(automaton, partition)) {
      return partition;
    }
  }
  // Hopcroft's algorithm trusts its classes to agree on finality, so no collision may hide that.
  partition = group_by(automaton, partition.class_count, [&](StateId state) {
    return (Word{index(partition.class_of[state])} << 32U) | index(automaton.finality(state));
  });
  return refine_by_hopcroft(automaton, partition);
}

Automaton minimize(Automaton automaton) {
  const Partition partition = equivalent_states(automaton);
  if (partition.class_count < automaton.state_count()) automaton.merge_states(partition.class_of);
  return automaton;
}

}  // namespace gtc
