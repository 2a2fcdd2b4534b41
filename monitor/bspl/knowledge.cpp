#include "monitor/bspl/knowledge.h"

#include <llvm/ADT/STLExtras.h>

namespace gtc::bspl {
namespace {

constexpr auto any_emission = [](const Emission&) { return true; };

}  // namespace

const Emission* Knowledge::first_sent(Fact fact) const {
  const HistoryEntry* found =
      store_.find_entry(fact.enactment, agent_, [&](const HistoryEntry& each) {
        return each.is_own() && plan_[each.form()].carries(fact.parameter);
      });
  return found != nullptr ? &found->first() : nullptr;
}

bool Knowledge::has_seen(Fact fact) const {
  return store_.find_entry(fact.enactment, agent_, [&](const HistoryEntry& each) {
    return plan_[each.form()].carries(fact.parameter);
  }) != nullptr;
}

template <class Predicate>
const Emission* Knowledge::find_carrier(Fact fact, Predicate is_wanted) const {
  const Emission* found = nullptr;
  store_.find_entry(fact.enactment, agent_, [&](const HistoryEntry& each) {
    if (!each.is_own() && plan_[each.form()].carries(fact.parameter)) found = each.find(is_wanted);
    return found != nullptr;
  });
  return found;
}

std::optional<ParameterId> Knowledge::revealed_parameter(const Emission& message) const {
  if (!may_know_denied_) return std::nullopt;
  for (const Fact fact : denied_) {
    if (message.form->carries(fact.parameter) &&
        llvm::is_contained(message.enactments(), fact.enactment))
      return fact.parameter;
  }
  return std::nullopt;
}

bool Knowledge::is_forbidden_since(const Emission& message, std::uint64_t time) const {
  return llvm::any_of(message.enactments(), [&](const Enactment* enactment) {
    return store_.find_entry(enactment, agent_, [&](const HistoryEntry& each) {
      const Form& form = plan_[each.form()];
      return each.is_own() && each.latest().number >= time &&
             llvm::any_of(form.operands, [&](const Operand& operand) {
               return operand.must_be_unknown() && form.levels[operand.level] == enactment->level &&
                      message.form->carries(operand.parameter);
             });
    });
  });
}

bool Knowledge::has_source(Fact fact, std::uint64_t time, Absence is_absent) const {
  return find_carrier(fact, [&](const Emission& message) {
           return !revealed_parameter(message) && !(is_absent && is_absent(message)) &&
                  (time == now || (message.number < time && !is_forbidden_since(message, time)));
         }) != nullptr;
}

const Emission* Knowledge::user_of(const Emission& message, Absence is_absent) const {
  for (const Operand& operand : message.form->operands) {
    if (!operand.is_carried()) continue;
    const Fact fact{message.enactments()[operand.level], operand.parameter};
    const Emission* user = first_sent(fact);
    const auto requires_it = [&](const Operand& own) {
      return own.parameter == fact.parameter && own.adornment == Adornment::in;
    };
    if (user != nullptr && user->number > message.number &&
        llvm::any_of(user->form->operands, requires_it) &&
        !has_source(fact, user->number, is_absent))
      return user;
  }
  return nullptr;
}

std::optional<Knowledge::UnmetCondition> Knowledge::unmet_condition() {
  using Kind = UnmetCondition::Kind;
  for (const Fact fact : denied_) {
    if (!has_seen(fact)) continue;
    if (const Emission* sent = first_sent(fact)) return {{Kind::has_sent, fact.parameter, sent}};
    const Emission* carrier = find_carrier(fact, any_emission);
    if (carrier != nullptr && is_instant_) return {{Kind::has_received, fact.parameter, carrier}};
    may_know_denied_ |= carrier != nullptr;
  }
  for (const Fact fact : required_) {
    if (!can_know(fact))
      return {{Kind::cannot_know, fact.parameter, find_carrier(fact, any_emission)}};
  }
  if (!may_know_denied_) return std::nullopt;
  for (const Fact fact : denied_) {
    const Emission* user = nullptr;
    const Emission* carrier = find_carrier(fact, [&](const Emission& message) {
      user = user_of(message, nullptr);
      return user != nullptr;
    });
    if (carrier != nullptr) return {{Kind::has_received, fact.parameter, carrier, user}};
  }
  return std::nullopt;
}

const HistoryEntry* Knowledge::entry_of(const Emission& message) const {
  return store_.find_entry(message.enactments().front(), agent_, [&](const HistoryEntry& each) {
    return each.find([&](const Emission& own) { return &own == &message; });
  });
}

bool Knowledge::can_lack(llvm::ArrayRef<const Emission*> messages, Absence is_among_them) const {
  const auto is_still_known = [&](Fact fact) {
    return first_sent(fact) != nullptr || has_source(fact, now, is_among_them);
  };
  return !is_instant_ && llvm::all_of(required_, is_still_known) &&
         llvm::none_of(messages,
                       [&](const Emission* each) { return user_of(*each, is_among_them); });
}

}  // namespace gtc::bspl
