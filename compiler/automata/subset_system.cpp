#include "compiler/automata/subset_system.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>

#include "compiler/automata/bits.h"

namespace gtc {
namespace {

constexpr std::size_t widest_bitset = 4;

}  // namespace

SubsetSystem::SubsetSystem(const Automaton& graph)
    : graph_(graph),
      bitset_words_(llvm::divideCeil(graph.state_count(), word_bits)),
      last_edge_to_(graph.state_count()) {
  if (bitset_words_ > widest_bitset) bitset_words_ = 0;
}

std::size_t SubsetSystem::width() const {
  return bitset_words_ > 0 ? bitset_words_ : WordTable::any_width;
}

std::vector<Word> SubsetSystem::singleton(StateId state) const {
  std::vector<Word> set;
  encode(std::array{Edge{{}, state}}, set);
  return set;
}

void SubsetSystem::encode(std::span<const Edge> edges, std::vector<Word>& set) const {
  assert(!edges.empty() && "the empty set is never a state");
  set.assign(bitset_words_, 0);
  for (const Edge edge : edges) {
    const Word member = index(edge.target);
    if (bitset_words_ > 0) {
      set[member / word_bits] |= Word{1} << (member % word_bits);
    } else if (set.empty() || set.back() != member) {
      assert((set.empty() || set.back() < member) && "a list is sorted, so equal sets are equal");
      set.push_back(member);
    }
  }
}

GuardId SubsetSystem::expand(Words state, Successors& out) {
  bool is_final = false;
  edges_.clear();
  const auto add_member = [&](std::size_t number) {
    const auto member = id_at<StateId>(number);
    is_final |= graph_.is_final(member);
    edges_read_ += graph_.edges(member).size();
    for (const Edge edge : graph_.edges(member)) {
      std::uint32_t& last = last_edge_to_[edge.target];
      if (last < edges_.size() && edges_[last] == edge) continue;
      last = static_cast<std::uint32_t>(edges_.size());
      edges_.push_back(edge);
    }
  };
  if (bitset_words_ == 0) std::ranges::for_each(state, add_member);
  for (std::size_t word = 0; word < bitset_words_; ++word) {
    for (Word bits = state[word]; bits != 0; bits &= bits - 1) {
      add_member((word * word_bits) + static_cast<std::size_t>(std::countr_zero(bits)));
    }
  }

  std::ranges::sort(edges_);
  for (auto first = edges_.begin(); first != edges_.end();) {
    const auto last =
        std::find_if(first, edges_.end(), [&](Edge edge) { return edge.label != first->label; });
    encode({first, last}, set_);
    out.add(first->label, Words(set_));
    first = last;
  }
  return is_final ? GuardId::always : GuardId::never;
}

}  // namespace gtc
