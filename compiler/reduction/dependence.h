// Which messages affect each other through the constraint store (DCS). Stubborn sets are built from
// these relations; see Note [Stubborn sets].
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <vector>

#include "compiler/branches/branch_facts.h"

namespace gtc {

/// An index of the messages that set and clear each bit of the DCS. Its work is counted by the
/// BranchFacts, so its functions may throw TooLarge.
class Dependence {
 public:
  using Visit = llvm::function_ref<void(MessageId)>;

  explicit Dependence(const BranchFacts& facts);

  /// Visits the messages that depend on `message`: one of the two may lock the other, or swapping
  /// them may leave a different DCS. A message may be visited more than once.
  void for_each_dependent(MessageId message, Visit visit) const;

  /// Visits a necessary enabling set of `message`, which must be locked in `state`: messages of
  /// which at least one has to fire before it is unlocked.
  void for_each_enabler(Words state, MessageId message, Visit visit) const;

 private:
  using Bits = std::vector<std::uint32_t>;

  void add_effects(MessageId message, llvm::ArrayRef<ConstraintStore::Effect> effects);
  void visit_all(const Messages& messages, Visit visit) const;
  void for_each_enabler(Words state, ConstraintId constraint, const Condition& unmet,
                        Visit visit) const;

  const BranchFacts& facts_;
  const ConstraintStore& store_;
  /// The bits that each message sets.
  IdVector<MessageId, Bits> set_by_;
  /// The bits that each message clears. A message clears every bit that it waits for, so these
  /// include the bits that it reads.
  IdVector<MessageId, Bits> cleared_by_;
  /// For each bit, the messages that set it, and those that clear it.
  std::vector<Messages> setters_;
  std::vector<Messages> clearers_;
};

}  // namespace gtc
