// Finds the armed timeouts that can no longer fire, and disarms them, so that states which differ
// only in those become one state.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/branches/branch_tables.h"
#include "compiler/branches/constraint_store.h"
#include "runtime/gt/lazy.hpp"

namespace gtc {

struct LazySystem;

// Note [Live timeouts]
//
// A timeout's armed bit is a variable: the timeout reads it, and an event that arms the timeout
// overwrites it. The bit is *live* in a state if what is left of the type can reach the timeout
// without passing an event that surely arms it. A bit that is not live makes no difference to what
// the state allows, but if it stayed set, n timeouts could make 2^n copies of each state.
//
// This is a compiler's liveness analysis, done on the terms for one word of bits at a time. It
// assumes that every constraint and condition can be met, so it may keep a bit that is dead, but
// never clears one that is live. Its answer depends only on how a type is written, so that tables
// with either Sharing agree.

/// What a type does with the armed bits in one word of the DCS.
struct TimeoutUse {
  /// The timeouts that it can reach before it arms them.
  Word live = 0;
  /// The timeouts that it arms on every way to its end.
  Word rearmed = 0;

  bool operator==(const TimeoutUse&) const = default;
};

/// Clears the dead bits in the states of a PackedSystem.
class PackedLiveness {
 public:
  /// The tables must be laid out.
  PackedLiveness(const BranchTables& tables, const ConstraintStore& store,
                 const Alphabet& alphabet);

  /// Whether `clear_dead_bits` never has anything to do.
  bool is_idle() const { return words_.empty(); }
  void clear_dead_bits(std::span<Word> state) const;

 private:
  struct PointUse {
    /// The use by the point's stack, leaving out any fork that it starts with.
    TimeoutUse after_fork;
    /// The use by the handler of a `catch`. The default is neutral as one side of a choice.
    TimeoutUse handler{0, ~Word{0}};
    /// Those branches of the point's fork that have a timeout of this word, or arm one.
    llvm::SmallVector<ForkBranch, 0> fork = {};
  };

  struct WordUse {
    std::uint32_t position;
    Word timeouts;
    IdVector<BranchId, std::vector<PointUse>> points = {};
  };

  TimeoutUse use_in(Words state, const WordUse& word, BranchId branch, std::uint32_t offset) const;

  const BranchTables& tables_;
  std::vector<WordUse> words_;
};

/// Clears the dead bits in the states of the lazy engine. A step there must not cost more as its
/// state grows, so a state of more than a few hundred parts keeps its bits.
class LazyLiveness {
 public:
  LazyLiveness(const LazySystem& system, const Alphabet& alphabet);

  bool is_idle() const { return words_.empty(); }
  void clear_dead_bits(gt::detail::Alternative& state) const;

 private:
  struct WordUse {
    std::uint32_t position;
    Word timeouts;
    std::vector<TimeoutUse> points = {};
  };

  static TimeoutUse use_in(const gt::detail::Process& process, const WordUse& word,
                           std::size_t& parts_left);

  std::vector<WordUse> words_;
};

}  // namespace gtc
