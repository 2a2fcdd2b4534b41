// What a sender can have known, when the log does not say which messages had reached it.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <optional>

#include "monitor/bspl/emission_store.h"

namespace gtc::bspl {

// Note [Deliveries]
//
// An emission needs some message to have arrived for each `in`, and forbids all that carry an `out`
// or `nil`. What has arrived stays so. A message can therefore serve an emission exactly if it was
// sent before, and neither that emission nor a later one forbids it. Messages that can serve do not
// get in each other's way, so no search is needed: some order of delivery justifies the emissions
// if each `in` has such a message, at the first emission of the agent that has it.

/// What one agent can know at the emission that is being validated. The caller says which facts the
/// emission requires and which it denies, and then asks for `unmet_condition`.
class Knowledge {
 public:
  /// A parameter's value in an enactment. The enactment is null if nothing has happened in it.
  struct Fact {
    const Enactment* enactment;
    ParameterId parameter;
  };

  struct UnmetCondition {
    enum class Kind : std::uint8_t {
      /// The agent has sent `message`, which has the denied fact.
      has_sent,
      /// The agent must have received `message`, which has the denied fact. If there is a `user`,
      /// that is the earlier emission for which it needed the message.
      has_received,
      /// No message can have told the agent a required fact. If there is a `message`, it has the
      /// fact, but cannot have arrived.
      cannot_know,
    };

    Kind kind;
    ParameterId parameter;
    const Emission* message = nullptr;
    const Emission* user = nullptr;
  };

  /// Says whether a message is taken not to have arrived.
  using Absence = llvm::function_ref<bool(const Emission&)>;

  /// If `is_instant`, every message has arrived.
  Knowledge(const Plan& plan, const EmissionStore& store, AgentId agent, bool is_instant)
      : plan_(plan), store_(store), agent_(agent), is_instant_(is_instant) {}

  void require(Fact fact) { required_.push_back(fact); }
  void deny(Fact fact) { denied_.push_back(fact); }

  /// Why no order of delivery gives the agent all that is required and nothing that is denied.
  std::optional<UnmetCondition> unmet_condition();

  // The next four may be called only after `unmet_condition`.
  bool can_know(Fact fact) const {
    return may_know_denied_ ? first_sent(fact) != nullptr || has_source(fact, now, nullptr)
                            : has_seen(fact);
  }
  /// A denied parameter that the message would have told the agent.
  std::optional<ParameterId> revealed_parameter(const Emission& message) const;
  /// The entry of the agent's history that has the message. Null unless it is a sender or receiver.
  const HistoryEntry* entry_of(const Emission& message) const;
  /// Whether the emission is still viable if none of these messages has arrived.
  bool can_lack(llvm::ArrayRef<const Emission*> messages, Absence is_among_them) const;

 private:
  static constexpr std::uint64_t now = ~std::uint64_t{0};

  const Emission* first_sent(Fact fact) const;
  /// Whether a message from or to the agent has the fact.
  bool has_seen(Fact fact) const;
  /// A message to the agent that has the fact, and for which `is_wanted`.
  template <class Predicate>
  const Emission* find_carrier(Fact fact, Predicate is_wanted) const;
  bool has_source(Fact fact, std::uint64_t time, Absence is_absent) const;
  bool is_forbidden_since(const Emission& message, std::uint64_t time) const;
  /// An earlier emission of the agent that needed the message, as its only source of some fact.
  const Emission* user_of(const Emission& message, Absence is_absent) const;

  const Plan& plan_;
  const EmissionStore& store_;
  AgentId agent_;
  bool is_instant_;
  llvm::SmallVector<Fact, 8> required_;
  llvm::SmallVector<Fact, 8> denied_;
  /// Whether a message to the agent has a denied fact. That is rare.
  bool may_know_denied_ = false;
};

}  // namespace gtc::bspl
