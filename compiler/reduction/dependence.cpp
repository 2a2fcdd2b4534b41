#include "compiler/reduction/dependence.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <cassert>

namespace gtc {

Dependence::Dependence(const BranchFacts& facts)
    : facts_(facts),
      store_(facts.system().store()),
      set_by_(store_.protocol().messages.size()),
      cleared_by_(set_by_.size()),
      setters_(store_.end_bit()),
      clearers_(store_.end_bit()) {
  for (const MessageId message : facts.messages(BranchTables::main)) {
    add_effects(message, store_.effects(message));
    for (const SymbolId symbol : facts.system().alphabet().symbols_of[message])
      add_effects(message, store_.effects(symbol));
  }
}

void Dependence::add_effects(MessageId message, llvm::ArrayRef<ConstraintStore::Effect> effects) {
  const auto add = [&](std::uint32_t word, Word mask, Bits& own, std::vector<Messages>& by_bit) {
    facts_.spend(static_cast<std::size_t>(std::popcount(mask)));
    for (; mask != 0; mask &= mask - 1) {
      own.push_back((word * word_bits) + static_cast<std::uint32_t>(std::countr_zero(mask)));
      by_bit[own.back()].push_back(message);
    }
  };
  for (const auto [word, cleared, set] : effects) {
    add(word, cleared, cleared_by_[message], clearers_);
    add(word, set, set_by_[message], setters_);
  }
}

void Dependence::visit_all(const Messages& messages, Visit visit) const {
  facts_.spend(1 + messages.size());
  for (const MessageId message : messages) visit(message);
}

void Dependence::for_each_dependent(MessageId message, Visit visit) const {
  for (const std::uint32_t bit : set_by_[message]) visit_all(clearers_[bit], visit);
  for (const std::uint32_t bit : cleared_by_[message]) {
    visit_all(setters_[bit], visit);
    visit_all(clearers_[bit], visit);
  }
}

void Dependence::for_each_enabler(Words state, ConstraintId constraint, const Condition& unmet,
                                  Visit visit) const {
  if (unmet.kind == Condition::Kind::seen)
    visit_all(setters_[store_.bit(constraint, unmet.message)], visit);
  for (const Condition& operand : unmet.operands) {
    facts_.spend(1);
    if (store_.holds(state, constraint, operand)) continue;
    for_each_enabler(state, constraint, operand, visit);
    // Every operand of an `and` must come to hold, so the enablers of one are enough.
    if (unmet.kind == Condition::Kind::all) return;
  }
}

void Dependence::for_each_enabler(Words state, MessageId message, Visit visit) const {
  if (store_.is_unarmed(state, message)) {
    visit_all(setters_[store_.armed_bit(message).value()], visit);
    return;
  }
  const auto condition = [&](ConstraintId id) -> const Condition& {
    return store_.protocol().constraints[id].condition;
  };
  const auto* unmet = llvm::find_if(store_.constraints_on(message), [&](ConstraintId id) {
    return !store_.holds(state, id, condition(id));
  });
  assert(unmet != store_.constraints_on(message).end() && "the message is locked");
  for_each_enabler(state, *unmet, condition(*unmet), visit);
}

}  // namespace gtc
