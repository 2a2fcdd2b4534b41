// The part of PackedSystem that labels the edges of a protocol with data. Its states hold no
// values. Instead, an edge's label says what the step requires of the values, and what it assigns.
#include <limits>

#include "compiler/branches/packed_system.h"
#include "compiler/model/matching.h"
#include "compiler/support/text.h"

namespace gtc {

llvm::SmallVector<OfferCase, 1> PackedSystem::cases(const Offer& offer, SymbolId symbol) const {
  const std::vector<Word> all_armed = target(offer, symbol);
  llvm::SmallVector<OfferCase, 1> found{{offer.action, all_armed}};
  for (const auto& [bit, wheres] : store_.conditional_armings(symbol)) {
    // The `where` makes no difference to a timeout that is armed already, or that is not live.
    if (read_bits(Words(offer.target), bit, 1) != 0 || read_bits(Words(all_armed), bit, 1) == 0)
      continue;
    for (OfferCase& each : found) write_bits(std::span(each.target), bit, 1, 0);
    for (const ExprId where : wheres) split_cases(found, bit, where);
  }
  return found;
}

/// Arms the timeout at `bit` for the events that meet `where`. A case with events on both sides of
/// `where` is split in two.
void PackedSystem::split_cases(llvm::SmallVector<OfferCase, 1>& cases, std::uint32_t bit,
                               ExprId where) const {
  constexpr std::size_t most_cases = 4096;
  Expressions& expressions = protocol_.expressions;
  for (std::size_t i = 0, count = cases.size(); i < count; ++i) {
    const ExprId given = expressions.condition(cases[i].action);
    if (read_bits(Words(cases[i].target), bit, 1) != 0 ||
        surely_excludes(expressions, given, where))
      continue;
    if (!surely_implies(expressions, given, where)) {
      const Action& whole = expressions[cases[i].action];
      const auto narrowed = [&](ExprId more) {
        return expressions.action(expressions.all({given, more}), whole.assignments, whole.updates);
      };
      cases.push_back({narrowed(expressions.negation(where)), cases[i].target});
      cases[i].action = narrowed(where);
    }
    write_bits(std::span(cases[i].target), bit, 1, 1);
  }
  if (cases.size() > most_cases) {
    throw TooLarge(concat("one event can arm more than ", with_commas(most_cases),
                          " sets of timeouts, depending on which `where` it meets"),
                   "tell the messages that arm them apart by their labels or by fixed values");
  }
}

std::string PackedSystem::name_of(Label label) const {
  return name_of_transition(protocol_, alphabet_.symbols[label.symbol], label.action, reached_);
}

GuardId PackedSystem::add_labelled(const Front& next, Successors& out) {
  for (const Offer& offer : next.offers) {
    if (offer.is_locked) continue;
    for (const SymbolId symbol : alphabet_.symbols_of[offer.message]) {
      for (const auto& [action, target] : cases(offer, symbol))
        out.add(label_of({symbol, action}), Words(target));
    }
  }
  return finality_of(next.ending);
}

LabelId PackedSystem::label_of(Label label) {
  if (label.action == ActionId::none) return label_of(label.symbol);
  const auto [entry, is_new] = label_ids_.try_emplace({index(label.symbol), index(label.action)},
                                                      id_at<LabelId>(labels_.size()));
  if (is_new) labels_.add(label);
  return entry->second;
}

GuardId PackedSystem::finality_of(std::optional<ExprId> ending) {
  if (!ending) return GuardId::never;
  if (ending == ExprId::yes) return GuardId::always;
  const auto [entry, is_new] =
      finalities_.try_emplace(index(*ending), static_cast<GuardId>(endings_.size()));
  if (is_new) endings_.push_back(*ending);
  if (endings_.size() > std::numeric_limits<std::uint16_t>::max()) {
    throw TooLarge(
        concat("the protocol can end under more than ", counted(endings_.size() - 1, "condition")),
        "put the guards at the ends of a fork's branches into one after the fork");
  }
  return entry->second;
}

}  // namespace gtc
