#include "compiler/automata/hopcroft.h"

#include <cassert>
#include <limits>
#include <utility>

#include "compiler/automata/predecessors.h"

namespace gtc {
namespace {

/// A partition whose blocks are ranges of one array, so that marking a state is one swap.
class Blocks {
 public:
  explicit Blocks(const Partition& partition)
      : blocks_(partition.class_count), members_(partition.class_of.size()) {
    for (const StateId block : partition.class_of) ++blocks_[index(block)].end;
    std::uint32_t first = 0;
    for (Block& block : blocks_) {
      const std::uint32_t size = block.end;
      block = {first, first, first};
      first += size;
    }
    for (const StateId state : partition.class_of.ids()) {
      const std::uint32_t block = index(partition.class_of[state]);
      places_.add({block, blocks_[block].end});
      members_[blocks_[block].end++] = state;
    }
  }

  std::size_t size() const { return blocks_.size(); }

  std::span<const StateId> members(std::size_t block) const {
    return {members_.data() + blocks_[block].first, members_.data() + blocks_[block].end};
  }

  /// Separates `states` from the other members of their blocks. The smaller part of each block that
  /// splits becomes a new block.
  void split(std::span<const StateId> states) {
    for (const StateId state : states) mark(state);
    for (const std::uint32_t touched : touched_) {
      const auto [first, middle, end] = blocks_[touched];
      blocks_[touched].marked_end = first;
      if (middle == end) continue;
      Block larger{first, first, middle};
      Block smaller{middle, middle, end};
      if (middle - first < end - middle) std::swap(larger, smaller);
      assert(smaller.first < smaller.end && 2 * (smaller.end - smaller.first) <= end - first &&
             "a new block is at most half of the old, which gives the bound of O(m log n)");
      blocks_[touched] = larger;
      blocks_.push_back(smaller);
      for (const StateId state : members(size() - 1)) {
        places_[state].block = static_cast<std::uint32_t>(size() - 1);
      }
    }
    touched_.clear();
  }

  Partition partition() const {
    constexpr auto unnumbered = id_at<StateId>(std::numeric_limits<std::uint32_t>::max());
    std::vector<StateId> numbers(size(), unnumbered);
    Partition result;
    for (const Place place : places_) {
      if (numbers[place.block] == unnumbered)
        numbers[place.block] = id_at<StateId>(result.class_count++);
      result.class_of.add(numbers[place.block]);
    }
    return result;
  }

 private:
  /// Members [first, marked_end) are marked.
  struct Block {
    std::uint32_t first = 0;
    std::uint32_t marked_end = 0;
    std::uint32_t end = 0;
  };

  struct Place {
    std::uint32_t block;
    std::uint32_t position;
  };

  void mark(StateId state) {
    Place& place = places_[state];
    Block& block = blocks_[place.block];
    assert(members_[place.position] == state && place.position < block.end &&
           "`places_` is the inverse of `members_`");
    assert(place.position >= block.marked_end &&
           "the automaton is deterministic, so one label marks a state only once");
    if (block.end - block.first == 1) return;
    if (block.marked_end == block.first) touched_.push_back(place.block);
    const StateId displaced = members_[block.marked_end++];
    std::swap(members_[place.position], members_[places_[displaced].position]);
    std::swap(place.position, places_[displaced].position);
  }

  std::vector<Block> blocks_;
  std::vector<StateId> members_;
  IdVector<StateId, Place> places_;
  std::vector<std::uint32_t> touched_;
};

}  // namespace

Partition refine_by_hopcroft(const Automaton& automaton, const Partition& partition) {
  const EdgesByTarget<Edge> reversed(
      automaton, nullptr, [](StateId source, LabelId label) { return Edge{label, source}; });
  Blocks blocks(partition);
  std::vector<std::vector<StateId>> sources_by_label;
  std::vector<LabelId> labels;
  // A split appends its smaller half, so the blocks yet to be visited are the worklist.
  for (std::size_t splitter = 0;
       splitter < blocks.size() && blocks.size() < automaton.state_count(); ++splitter) {
    for (const StateId state : blocks.members(splitter)) {
      for (const auto [label, source] : reversed.of(state)) {
        if (index(label) >= sources_by_label.size()) sources_by_label.resize(index(label) + 1);
        if (sources_by_label[index(label)].empty()) labels.push_back(label);
        sources_by_label[index(label)].push_back(source);
      }
    }
    for (const LabelId label : labels) {
      blocks.split(sources_by_label[index(label)]);
      sources_by_label[index(label)].clear();
    }
    labels.clear();
  }
  return blocks.partition();
}

}  // namespace gtc
