// Whether two states are equivalent, and if not, what tells them apart.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/automata/subset_system.h"

namespace gtc {

/// The result of an analysis. One that gave up answers `unknown`, which never counts as a pass.
enum class Answer : std::uint8_t { yes, no, unknown };

/// After `trace`, one of two states allows something that the other does not.
struct Difference {
  Trace trace;
  /// The label that only one state allows, or nothing if the difference is that only one can end.
  std::optional<LabelId> label;
  bool first_allows = false;
};

/// Hopcroft and Karp's test (1971), on the subsets of a graph that need not be deterministic. It
/// builds only the subsets that it visits, and what one call proves shortens the next.
class EquivalenceTest {
 public:
  /// `budget` bounds the words of subsets that all calls together may look at.
  EquivalenceTest(const Automaton& graph, std::size_t budget)
      : subsets_(graph), sets_(subsets_.width()), budget_(budget) {}

  /// Once this has answered other than `yes`, it must not be called again.
  Answer are_equivalent(StateId first, StateId second);

  /// Why the last answer was `no`.
  const Difference& difference() const { return difference_; }

 private:
  struct Pair {
    std::uint32_t first;
    std::uint32_t second;
    std::size_t parent;
    LabelId label;
  };

  std::uint32_t intern(Words set);
  bool unite(std::uint32_t first, std::uint32_t second);
  GuardId expand(std::uint32_t set, std::vector<Edge>& edges);
  Answer differ(std::size_t pair, std::optional<LabelId> label, bool first_allows);

  SubsetSystem subsets_;
  WordTable sets_;
  std::size_t budget_;
  std::size_t spent_ = 0;
  /// A union-find forest of the sets that are assumed equivalent. An answer of `yes` confirms them.
  std::vector<std::uint32_t> parents_;
  std::vector<Pair> pairs_;
  Successors successors_;
  Difference difference_;
};

/// Whether `difference` tells `first` from `second` in `graph`. Takes the edges that it follows off
/// `budget`, and says no if that runs out.
bool tells_apart(const Automaton& graph, const Difference& difference, StateId first,
                 StateId second, std::size_t& budget);

}  // namespace gtc
