// The dynamic constraint store (DCS) as bits of a packed state.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <vector>

#include "compiler/automata/bits.h"
#include "compiler/model/protocol.h"

namespace gtc {

/// One bit for each constraint and message that it awaits: has that message been seen? A constraint
/// on a message that `main` does not reach locks nothing, and gets no bits.
class ConstraintStore {
 public:
  struct Effect {
    std::uint32_t word;
    Word cleared;
    Word set;
  };

  /// The bits start at `first_bit` of a state.
  ConstraintStore(const Protocol& protocol, std::uint32_t first_bit);

  std::uint32_t end_bit() const { return end_bit_; }

  /// Those that have bits, in order.
  const std::vector<ConstraintId>& constraints() const { return constraints_; }

  /// Turns a store of zeros into the initial one.
  void initialize(std::span<Word> state) const;

  template <class State>
  bool is_unlocked(State state, MessageId message) const {
    const Rules& rules = rules_[message];
    for (const Mask mask : rules.required) {
      if ((word_at(state, mask.word) & mask.bits) != mask.bits) return false;
    }
    return rules.disjunctive.empty() || all_hold(state, rules.disjunctive);
  }

  template <class State>
  void fire(State state, MessageId message) const {
    for (const Effect effect : rules_[message].effects) {
      Word& word = word_at(state, effect.word);
      word = (word & ~effect.cleared) | effect.set;
    }
  }

  /// Whether `condition`, all or part of that of `constraint`, holds.
  bool holds(Words state, ConstraintId constraint, const Condition& condition) const;
  bool has_seen(Words state, ConstraintId constraint, MessageId awaited) const {
    return read_bits(state, bit(constraint, awaited), 1) != 0;
  }

  std::uint32_t bit(ConstraintId constraint, MessageId awaited) const;
  llvm::ArrayRef<Effect> effects(MessageId message) const { return rules_[message].effects; }
  const Protocol& protocol() const { return protocol_; }

 private:
  struct Mask {
    std::uint32_t word;
    Word bits;
  };

  struct Rules {
    /// The constraints without an `or`, as bits that must all be set.
    llvm::SmallVector<Mask, 1> required;
    llvm::SmallVector<ConstraintId, 2> disjunctive;
    llvm::SmallVector<Effect, 1> effects;
  };

  void add_rules(ConstraintId id);
  bool all_hold(Words state, llvm::ArrayRef<ConstraintId> constraints) const;

  const Protocol& protocol_;
  std::vector<ConstraintId> constraints_;
  IdVector<ConstraintId, std::uint32_t> first_bit_;
  IdVector<MessageId, Rules> rules_;
  std::uint32_t end_bit_;
};

}  // namespace gtc
