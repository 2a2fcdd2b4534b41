#include "compiler/branches/constraint_store.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cassert>
#include <set>
#include <utility>

#include "compiler/model/matching.h"
#include "compiler/model/structure.h"

namespace gtc {
namespace {

bool contains_or(const Condition& condition) {
  return condition.kind == Condition::Kind::any || llvm::any_of(condition.operands, contains_or);
}

/// Adds each message that meets `condition` on its own.
void add_sufficient(const Condition& condition, std::set<MessageId>& messages) {
  if (condition.kind == Condition::Kind::seen) messages.insert(condition.message);
  if (condition.kind != Condition::Kind::any) return;
  for (const Condition& operand : condition.operands) add_sufficient(operand, messages);
}

/// The entry for `word`. Bits are handed out in rising order, so it is the last one or a new one.
template <class Entries>
auto& entry_for(Entries& entries, std::uint32_t word) {
  assert((entries.empty() || entries.back().word <= word) &&
         "a message has one entry for each word, so no effect undoes another");
  if (entries.empty() || entries.back().word != word) {
    entries.emplace_back();
    entries.back().word = word;
  }
  return entries.back();
}

}  // namespace

ConstraintStore::ConstraintStore(const Protocol& protocol, const Alphabet& alphabet,
                                 std::uint32_t first_bit)
    : protocol_(protocol), rules_(protocol.messages.size()), end_bit_(first_bit) {
  const IdVector<MessageId, bool> reached = reached_messages(protocol);
  for (const ConstraintId id : protocol.constraints.ids()) {
    first_bit_.add(end_bit_);
    if (reached[protocol.constraints[id].subject]) add_rules(id);
  }
  for (const Timer& timer : protocol.timers) {
    // A timeout that has keys is armed for each of them, in a map. See Note [Timers as maps].
    if (timer.timeout && timer.keys.empty() && reached[*timer.timeout])
      add_timeout(*timer.timeout, timer, alphabet);
  }
}

void ConstraintStore::add_timeout(MessageId timeout, const Timer& timer, const Alphabet& alphabet) {
  if (arming_.empty()) {
    arming_ = decltype(arming_)(alphabet.symbols.size());
    conditional_armings_ = decltype(conditional_armings_)(alphabet.symbols.size());
  }
  Rules& rules = rules_[timeout];
  rules.armed_bit = end_bit_;
  const auto [word, bits] = mask_of(end_bit_++);
  entry_for(rules.required, word).bits |= bits;
  entry_for(rules.effects, word).cleared |= bits;
  for (const SymbolId symbol : alphabet.symbols_of_any(timer.starts)) {
    entry_for(arming_[symbol], word).set |= bits;
    auto wheres = wheres_of(protocol_, alphabet.symbols[symbol], timer.starts);
    if (!llvm::is_contained(wheres, ExprId::yes))
      conditional_armings_[symbol].push_back({*rules.armed_bit, std::move(wheres)});
  }
}

void ConstraintStore::add_rules(ConstraintId id) {
  const Constraint& constraint = protocol_.constraints[id];
  Rules& subject = rules_[constraint.subject];
  constraints_.push_back(id);
  subject.constraints.push_back(id);

  llvm::SmallVector<Mask, 1> masks;
  for (std::size_t i = 0; i < constraint.awaited.size(); ++i) {
    const Mask mask = mask_of(end_bit_++);
    entry_for(masks, mask.word).bits |= mask.bits;
  }

  // Once a condition holds, it no longer matters which messages met it. So a message that meets it
  // alone sets all its bits, and `after a or b or ...` makes two states, not one for each subset.
  std::set<MessageId> sufficient;
  add_sufficient(constraint.condition, sufficient);
  for (const MessageId awaited : constraint.awaited) {
    // A message under `since` clears the constraint's bits, and does not then set its own.
    if (std::ranges::binary_search(constraint.since, awaited)) continue;
    const Mask own = mask_of(bit(id, awaited));
    for (const auto [word, bits] :
         sufficient.contains(awaited) ? std::span<const Mask>(masks) : std::span(&own, 1)) {
      entry_for(rules_[awaited].effects, word).set |= bits;
    }
  }

  const bool is_disjunctive = contains_or(constraint.condition);
  if (is_disjunctive) subject.disjunctive.push_back(id);
  for (const auto [word, bits] : masks) {
    if (!is_disjunctive) entry_for(subject.required, word).bits |= bits;
    entry_for(subject.effects, word).cleared |= bits;
    for (const MessageId other : constraint.since)
      entry_for(rules_[other].effects, word).cleared |= bits;
  }
}

void ConstraintStore::initialize(std::span<Word> state) const {
  for (const ConstraintId id : constraints_) {
    const Constraint& constraint = protocol_.constraints[id];
    if (!constraint.initially_unlocked) continue;
    for (std::uint32_t i = 0; i < constraint.awaited.size(); ++i)
      write_bits(state, first_bit_[id] + i, 1, 1);
  }
}

std::uint32_t ConstraintStore::bit(ConstraintId constraint, MessageId awaited) const {
  const std::vector<MessageId>& all = protocol_.constraints[constraint].awaited;
  const auto position =
      static_cast<std::uint32_t>(std::ranges::lower_bound(all, awaited) - all.begin());
  assert(position < all.size() && all[position] == awaited && "the constraint awaits the message");
  return first_bit_[constraint] + position;
}

bool ConstraintStore::holds(Words state, ConstraintId constraint,
                            const Condition& condition) const {
  if (condition.kind == Condition::Kind::seen)
    return has_seen(state, constraint, condition.message);
  const auto operand_holds = [&](const Condition& operand) {
    return holds(state, constraint, operand);
  };
  return condition.kind == Condition::Kind::all ? llvm::all_of(condition.operands, operand_holds)
                                                : llvm::any_of(condition.operands, operand_holds);
}

bool ConstraintStore::all_hold(Words state, llvm::ArrayRef<ConstraintId> constraints) const {
  return llvm::all_of(constraints, [&](ConstraintId id) {
    return holds(state, id, protocol_.constraints[id].condition);
  });
}

}  // namespace gtc
