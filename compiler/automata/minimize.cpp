#include "compiler/automata/minimize.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <optional>
#include <vector>

#include "compiler/automata/hopcroft.h"
#include "compiler/support/memory.h"
#include "compiler/support/workers.h"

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

/// Splits the classes of a partition by a key for each state, on several threads if they are many.
class Splitter {
 public:
  Splitter(Partition& partition, std::size_t jobs)
      : partition_(partition),
        workers_(partition.class_of.size() < least_shared_states ? 1 : jobs) {
    reserve_large(keys_, partition.class_of.size());
    keys_.resize_for_overwrite(partition.class_of.size());
  }

  /// Groups the states by their keys, which must depend on their classes. The lowest bit of a key
  /// is ignored. A state that is alone in its class stays alone, and its key is not computed.
  template <class Key>
  void split_by(Key key_of) {
    const std::vector<bool> is_shared = shared_classes(partition_);
    const std::size_t parts = workers_.jobs();
    workers_.for_each(parts, [&](std::size_t part) {
      const std::size_t end = keys_.size() * (part + 1) / parts;
      for (std::size_t i = keys_.size() * part / parts; i < end; ++i) {
        const auto state = id_at<StateId>(i);
        keys_[i] = is_shared[index(partition_.class_of[state])] ? key_of(state) | 1U : no_key;
      }
    });
    for (const StateId state : partition_.class_of.ids()) partition_.class_of[state] = state;
    workers_.for_each(parts, [&](std::size_t part) { find_firsts(part, parts); });
    partition_.class_count = 0;
    for (const StateId state : partition_.class_of.ids()) {
      StateId& own = partition_.class_of[state];
      own = own == state ? id_at<StateId>(partition_.class_count++) : partition_.class_of[own];
    }
  }

 private:
  static constexpr std::size_t least_shared_states = 50'000;
  static constexpr Word no_key = 0;

  /// Sets the class of each state whose key falls into this part to the first state with that key.
  void find_firsts(std::size_t part, std::size_t parts) {
    const auto is_own = [&](Word key) {
      return ((scramble(key) & 0xFFFFU) * parts) >> 16U == part && key != no_key;
    };
    // A slot has a state in the bits of `mask`, and bits of its hash in the others, as in
    // WordTable.
    constexpr std::uint32_t vacant = ~0U;
    const auto count = static_cast<std::size_t>(std::ranges::count_if(keys_, is_own));
    std::vector<std::uint32_t> slots = hash_slots(count + (count / 2) + 1, vacant);
    const auto mask = static_cast<std::uint32_t>(std::bit_ceil(keys_.size() + 1) - 1);
    const auto home = [&](Word hash) { return ((hash >> 32U) * slots.size()) >> 32U; };

    std::array<std::uint32_t, 256> batch{};  // see Note [Batches]
    for (std::size_t next = 0; next < keys_.size();) {
      std::size_t size = 0;
      for (; next < keys_.size() && size < batch.size(); size += is_own(keys_[next++]) ? 1U : 0U)
        batch[size] = static_cast<std::uint32_t>(next);
      for (const std::uint32_t state : std::span(batch).first(size))
        __builtin_prefetch(&slots[home(scramble(keys_[state]))]);
      for (const std::uint32_t state : std::span(batch).first(size)) {
        const Word hash = scramble(keys_[state]);
        const std::uint32_t own = (static_cast<std::uint32_t>(hash) & ~mask) | state;
        std::size_t at = home(hash);
        while (slots[at] != vacant &&
               ((slots[at] ^ own) > mask || keys_[slots[at] & mask] != keys_[state]))
          at = at + 1 == slots.size() ? 0 : at + 1;
        if (slots[at] == vacant) {
          slots[at] = own;
        } else {
          partition_.class_of[id_at<StateId>(state)] = id_at<StateId>(slots[at] & mask);
        }
      }
    }
  }

  Partition& partition_;
  Workers workers_;
  LargeVector<Word> keys_;
};

Partition by_finality(const Automaton& automaton) {
  Partition partition{IdVector<StateId, StateId>(automaton.state_count())};
  std::vector<std::optional<StateId>> class_of;
  for (const StateId state : automaton.states()) {
    const auto finality = static_cast<std::size_t>(automaton.finality(state));
    if (finality >= class_of.size()) class_of.resize(finality + 1);
    if (!class_of[finality]) class_of[finality] = id_at<StateId>(partition.class_count++);
    partition.class_of[state] = *class_of[finality];
  }
  return partition;
}

Word signature_of(StateId state, const Automaton& automaton, const Partition& partition) {
  // A sum, so that no edge waits for the one before it.
  Word hash = mix(0, index(partition.class_of[state]));
  for (const auto [label, target] : automaton.edges(state))
    hash += scramble((Word{index(partition.class_of[target])} << 32U) | (index(label) + 1));
  return hash;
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

/// Returns whether a few rounds have made the partition stable.
bool split_by_signatures(const Automaton& automaton, Partition& partition, std::size_t jobs) {
  Splitter splitter(partition, jobs);
  for (int round = 0; round < signature_rounds; ++round) {
    splitter.split_by([&](StateId state) { return signature_of(state, automaton, partition); });
    if (partition.class_count == automaton.state_count() || is_stable(automaton, partition))
      return true;
  }
  // Hopcroft's algorithm trusts its classes to agree on finality, so no collision may hide that.
  splitter.split_by([&](StateId state) {
    return (Word{index(partition.class_of[state])} << 32U) |
           (static_cast<Word>(automaton.finality(state)) << 1U);
  });
  return false;
}

}  // namespace

Partition equivalent_states(const Automaton& automaton, std::size_t jobs) {
  Partition partition = by_finality(automaton);
  if (split_by_signatures(automaton, partition, jobs)) return partition;
  partition = refine_by_hopcroft(automaton, partition);
  assert(is_stable(automaton, partition) && "the states of a class have the same signature");
  return partition;
}

Automaton minimize(Automaton automaton, std::size_t jobs) {
  const Partition partition = equivalent_states(automaton, jobs);
  if (partition.class_count < automaton.state_count()) automaton.merge_states(partition.class_of);
  return automaton;
}

}  // namespace gtc
