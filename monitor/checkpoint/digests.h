// Digests of the parts of a protocol. They cover only what bears on a verdict, so comments, layout
// and the order of most declarations do not change them.
#pragma once

#include <map>
#include <vector>

#include "compiler/model/bspl.h"
#include "compiler/model/protocol.h"
#include "monitor/checkpoint/envelope.h"

namespace gtc::monitor {

/// Combines the digests that `digest_of` gives the items. Their order makes no difference.
template <class Items, class DigestOf>
Digest digest_of_set(const Items& items, DigestOf digest_of) {
  Digest sum = 0;
  for (const auto& item : items) sum += digest(digest_of(item), 0);
  return sum;
}

/// Combines them so that their order does make a difference.
template <class Items, class DigestOf>
Digest digest_of_list(const Items& items, DigestOf digest_of) {
  Digest all = 0;
  for (const auto& item : items) all = digest(all, digest_of(item));
  return all;
}

/// The digests of one protocol's parts. The protocol must outlive this.
class Digests {
 public:
  explicit Digests(const Protocol& protocol);

  /// Covers only the message's name, so that a change to what it matches is not also reported as a
  /// change to the type.
  Digest of(MessageId id) const { return names_[id]; }
  Digest of(const std::vector<MessageId>& set) const;
  Digest of(const Constraint& constraint) const;
  Digest of(ActionId id);

  /// Also covers the roles.
  Digest of_messages() const;
  Digest of_constraints() const;
  Digest of_timers() const;
  /// Also covers the assumptions.
  Digest of_variables() const;
  /// Those of the conversation. The messages and the timers cover their own keys.
  Digest of_collections() const;

 private:
  Digest of(const Message& message) const;
  Digest of(const Condition& condition) const;
  Digest of(ExprId id) const;
  Digest of(const Action& action) const;
  Digest of(CollectionId id) const;
  /// `binders` are those around the expression or the updates, outermost first.
  Digest of_structure(ExprId id, std::vector<BinderId>& binders) const;
  Digest of_structure(llvm::ArrayRef<Update> updates, std::vector<BinderId>& binders) const;
  Digest of_number(const Expr& node, const std::vector<BinderId>& binders) const;

  const Protocol& protocol_;
  IdVector<MessageId, Digest> names_;
  IdVector<CollectionId, std::size_t> places_;
  std::map<ActionId, Digest> actions_;
};

/// The signature of an information protocol. That of any other spec is in its Numbering.
Signature signature_of(const bspl::Protocol& protocol);

}  // namespace gtc::monitor
