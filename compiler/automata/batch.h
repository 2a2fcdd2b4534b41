// The explorer's unit of work: a run of states, with the edges that leave them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "compiler/automata/explore.h"

namespace gtc {

// Note [Batches]
//
// Looking a successor up is a cache miss, and the misses of one state are too few to overlap. So
// the explorer prefetches each successor's slot and goes on expanding. Only when it has a few
// hundred does it look them up. It does so in the order of expansion, so that does not affect the
// numbering.
//
// Other threads can expand the states ahead of the owner (see Note [Tasks]). They look successors
// up but add none. Most are known by then, and the owner numbers the rest when it comes to their
// batch. A state thus gets the number that it would get from one thread.

/// See Note [Batches].
class Batch {
 public:
  /// A batch stops short of its last state once its successors have `most_words`.
  Batch(Exploration& result, Expander expand, std::size_t most_words)
      : result_(result), expand_(std::move(expand)), most_words_(most_words) {}

  /// Makes it the batch of the states with these numbers.
  void assign(std::size_t first, std::size_t end) {
    next_ = first;
    end_ = end;
  }
  /// Whether some of those states have yet to be expanded.
  bool has_more() const { return next_ < end_; }

  /// Expands the next states, and numbers their successors.
  void expand();
  /// The same for any thread. The successors that have no number are left to `add_to_graph`.
  void expand_ahead();
  std::size_t successor_count() const { return edges_.size(); }
  std::size_t unnumbered_count() const { return unnumbered_.size(); }
  bool has_final_state() const;

  /// Adds the states that were last expanded to the graph, which must have all those before them.
  void add_to_graph();

 private:
  struct Expanded {
    std::uint32_t successor_count;
    GuardId finality;
    /// Whether the successors came sorted by label, with no label twice.
    bool is_plain;
  };

  /// An edge whose target has no number yet. The targets lie end to end in `unnumbered_words_`.
  struct Unnumbered {
    std::uint32_t edge;
    WordTable::Hash hash;
  };

  // `extent` is the width of the states, if that is to be known at compile time.
  template <std::size_t extent, bool is_ahead>
  void expand_with();
  template <std::size_t extent>
  void expand_next();
  template <std::size_t extent>
  void number_rest();
  void drop_duplicate_edges();

  Exploration& result_;
  Expander expand_;
  std::size_t most_words_;
  std::size_t next_ = 0;
  std::size_t end_ = 0;
  Successors successors_;
  std::vector<Expanded> states_;
  LargeVector<Edge> edges_;
  std::vector<Unnumbered> unnumbered_;
  LargeVector<Word> unnumbered_words_;
};

}  // namespace gtc
