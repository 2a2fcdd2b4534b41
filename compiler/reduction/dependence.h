// How messages bear on one another through the DCS.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <vector>

#include "compiler/branches/branch_facts.h"

namespace gtc {

class Dependence {
 public:
  using Visit = llvm::function_ref<void(MessageId)>;

  explicit Dependence(const BranchFacts& facts);

  /// The messages that may lock `message` or be locked by it, or leave another DCS if the two are
  /// swapped.
  void for_each_rival(MessageId message, Visit visit) const;

  /// Messages of which one must fire before `message`, which is locked in `state`, can.
  void for_each_opener(Words state, MessageId message, Visit visit) const;

 private:
  using Bits = std::vector<std::uint32_t>;

  void add_effects(MessageId message, llvm::ArrayRef<ConstraintStore::Effect> effects);
  void visit_all(const Messages& messages, Visit visit) const;
  void for_each_opener(Words state, ConstraintId constraint, const Condition& unmet,
                       Visit visit) const;

  const BranchFacts& facts_;
  const ConstraintStore& store_;
  IdVector<MessageId, Bits> set_by_;
  /// A message clears each bit that it waits for.
  IdVector<MessageId, Bits> cleared_by_;
  /// By the bit.
  std::vector<Messages> setters_;
  std::vector<Messages> clearers_;
};

}  // namespace gtc
