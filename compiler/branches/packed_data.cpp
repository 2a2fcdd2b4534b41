// The part of PackedSystem that follows conditions and assignments. Its states hold no values: an
// edge says what it needs of them, and what it does to them.
#include <llvm/ADT/STLExtras.h>

#include <limits>
#include <utility>

#include "compiler/branches/packed_system.h"
#include "compiler/model/matching.h"
#include "compiler/support/text.h"

namespace gtc {

Front PackedSystem::front(Words state) const {
  std::vector<Word> scratch(state.begin(), state.end());
  const Branch& branch = tables_.branches[BranchTables::main];
  Front found;
  found.ending =
      add_front(scratch, {nullptr, &branch, 0, &point_at(branch, state, 0)}, ActionId::none, found);
  return found;
}

/// `path` is the action of the way into the branch. Returns when the branch can end, after that.
std::optional<ExprId> PackedSystem::add_front(std::span<Word> state, const Frame& frame,
                                              ActionId path, Front& front) const {
  Expressions& expressions = protocol_.expressions;
  const Point& point = *frame.point;
  const std::optional<ExprId> leaving = add_fork_front(state, frame, path, front);
  if (!point.escapes.empty() && fork_has_message(state, point, frame.offset))
    add_steps(state, frame, point.escapes, path, front);
  if (!leaving) return leaving;
  add_steps(state, frame, point.steps, expressions.then(path, expressions.action(*leaving)), front);
  return point.can_end ? std::optional(expressions.all({*leaving, point.ending})) : std::nullopt;
}

std::optional<ExprId> PackedSystem::add_fork_front(std::span<Word> state, const Frame& frame,
                                                   ActionId path, Front& front) const {
  llvm::SmallVector<ExprId> endings;
  for (const ForkBranch inner : frame.point->fork) {
    const Branch& branch = tables_.branches[inner.branch];
    const std::uint32_t offset = frame.offset + inner.offset;
    const Frame within{&frame, &branch, offset, &point_at(branch, state, offset)};
    if (const std::optional<ExprId> ending = add_front(state, within, path, front))
      endings.push_back(*ending);
  }
  if (endings.size() < frame.point->fork.size()) return std::nullopt;
  return protocol_.expressions.all(endings);
}

void PackedSystem::add_steps(std::span<Word> state, const Frame& frame, const Steps& steps,
                             ActionId path, Front& front) const {
  Expressions& expressions = protocol_.expressions;
  for (const Move& move : steps.moves) {
    front.offers.push_back(offer_of(state, frame, move));
    front.offers.back().approach = expressions.then(path, move.approach);
    front.offers.back().action = expressions.then(path, move.action);
  }
  for (const auto [occurrence, approach, action] : steps.gates) {
    front.gates.push_back(
        {occurrence, expressions.then(path, approach), expressions.then(path, action)});
  }
  for (std::size_t i = 0; i < steps.entries.size(); ++i) {
    std::vector<Word> entered(state.begin(), state.end());
    write_bits(std::span(entered), frame.offset, frame.branch->bits, steps.entries[i]);
    add_fork_front(
        entered, {frame.outer, frame.branch, frame.offset, &frame.branch->points[steps.entries[i]]},
        expressions.then(path, steps.entry_action(i)), front);
  }
}

bool PackedSystem::fork_has_message(Words state, const Point& point, std::uint32_t offset) const {
  return llvm::any_of(point.fork, [&](ForkBranch inner) {
    const Point& at = point_at(tables_.branches[inner.branch], state, offset + inner.offset);
    const Stack& stack = tables_.stacks[at.stack];
    if (at.fork.empty()) return stack.has_message;
    return tables_.stacks[stack.rest].has_message ||
           fork_has_message(state, at, offset + inner.offset);
  });
}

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

/// Sets `bit` for the events that meet `where`.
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
      const Assignments& assignments = expressions[cases[i].action].assignments;
      const auto narrowed = [&](ExprId more) {
        return expressions.action(expressions.all({given, more}), assignments);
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

GuardId PackedSystem::expand_with_data(Words state, Successors& out) {
  const Front next = front(state);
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
