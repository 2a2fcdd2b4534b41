// The dynamic constraint store (DCS) as bits of a packed state.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/automata/bits.h"
#include "compiler/model/alphabet.h"

namespace gtc {

/// The layout of the DCS, and the rules by which messages test and change it. Each constraint has a
/// bit for each message that it awaits, which is set once that message has been seen. After those,
/// each timeout has a bit that is set while it is armed, and an unarmed timeout counts as locked.
/// Constraints on messages that `main` does not reach get no bits, and nor do such timeouts.
class ConstraintStore {
 public:
  /// Clears some bits in one word of a state, and then sets some.
  struct Effect {
    std::uint32_t word;
    Word cleared;
    Word set;
  };

  /// A timeout that only some events of a symbol arm: those that meet one of the `wheres`.
  struct ConditionalArming {
    std::uint32_t bit;
    llvm::SmallVector<ExprId, 1> wheres;
  };

  /// The bits start at `first_bit` of a state.
  ConstraintStore(const Protocol& protocol, const Alphabet& alphabet, std::uint32_t first_bit);

  std::uint32_t end_bit() const { return end_bit_; }

  /// The constraints that have bits, in order.
  const std::vector<ConstraintId>& constraints() const { return constraints_; }
  llvm::ArrayRef<ConstraintId> constraints_on(MessageId message) const {
    return rules_[message].constraints;
  }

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

  bool can_lock(MessageId message) const {
    return !rules_[message].required.empty() || !rules_[message].disjunctive.empty();
  }

  /// The bits that must be set for `message` to be unlocked, in a state of one word. If `has_or`,
  /// that is not enough, and `is_unlocked` must be asked too.
  Word required_in_first_word(MessageId message) const {
    const auto& masks = rules_[message].required;
    return masks.empty() || masks.front().word != 0 ? 0 : masks.front().bits;
  }
  bool has_or(MessageId message) const { return !rules_[message].disjunctive.empty(); }

  /// Records that `message` has happened.
  template <class State>
  void fire(State state, MessageId message) const {
    apply(state, effects(message));
  }

  /// Arms every timeout that an event of `symbol` can arm, whichever message took the event. With
  /// data, the caller must then undo the `conditional_armings` that the event does not meet.
  template <class State>
  void arm(State state, SymbolId symbol) const {
    if (!arming_.empty()) apply(state, arming_[symbol]);
  }

  /// The position of a timeout's bit. Nothing unless `message` is a timeout that `main` reaches.
  std::optional<std::uint32_t> armed_bit(MessageId message) const {
    return rules_[message].armed_bit;
  }
  bool is_unarmed(Words state, MessageId message) const {
    const std::optional<std::uint32_t> armed = armed_bit(message);
    return armed && read_bits(state, *armed, 1) == 0;
  }

  /// Whether `condition`, all or part of that of `constraint`, holds.
  bool holds(Words state, ConstraintId constraint, const Condition& condition) const;
  bool has_seen(Words state, ConstraintId constraint, MessageId awaited) const {
    return read_bits(state, bit(constraint, awaited), 1) != 0;
  }

  /// The position of the bit that says whether `constraint` has seen `awaited`.
  std::uint32_t bit(ConstraintId constraint, MessageId awaited) const;
  llvm::ArrayRef<Effect> effects(MessageId message) const { return rules_[message].effects; }
  llvm::ArrayRef<Effect> effects(SymbolId symbol) const {
    return arming_.empty() ? llvm::ArrayRef<Effect>() : arming_[symbol];
  }
  llvm::ArrayRef<ConditionalArming> conditional_armings(SymbolId symbol) const {
    return arming_.empty() ? llvm::ArrayRef<ConditionalArming>() : conditional_armings_[symbol];
  }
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
    std::optional<std::uint32_t> armed_bit;
    llvm::SmallVector<ConstraintId, 0> constraints;
  };

  template <class State>
  static void apply(State state, llvm::ArrayRef<Effect> effects) {
    for (const Effect effect : effects) {
      Word& word = word_at(state, effect.word);
      word = (word & ~effect.cleared) | effect.set;
    }
  }

  static Mask mask_of(std::uint32_t bit) { return {bit / word_bits, Word{1} << (bit % word_bits)}; }

  void add_rules(ConstraintId id);
  void add_timeout(MessageId timeout, const Timer& timer, const Alphabet& alphabet);
  bool all_hold(Words state, llvm::ArrayRef<ConstraintId> constraints) const;

  const Protocol& protocol_;
  std::vector<ConstraintId> constraints_;
  IdVector<ConstraintId, std::uint32_t> first_bit_;
  IdVector<MessageId, Rules> rules_;
  /// Both are empty if no timeout has a bit.
  IdVector<SymbolId, llvm::SmallVector<Effect, 0>> arming_;
  IdVector<SymbolId, llvm::SmallVector<ConditionalArming, 0>> conditional_armings_;
  std::uint32_t end_bit_;
};

}  // namespace gtc
