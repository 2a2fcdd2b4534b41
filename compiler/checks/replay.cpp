#include "compiler/checks/replay.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cassert>
#include <set>
#include <utility>

#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// Returns the parts of `condition` that do not hold. The condition as a whole must not hold.
Condition missing(const ConstraintStore& store, Words state, ConstraintId constraint,
                  const Condition& condition) {
  Condition rest{condition.kind, condition.span, condition.message};
  for (const Condition& operand : condition.operands) {
    // The variants of one message, for several values of a key, all have its place.
    const bool repeats = !rest.operands.empty() && operand.kind == Condition::Kind::seen &&
                         operand.span == condition.span &&
                         store.protocol().messages[operand.message].name ==
                             store.protocol().messages[rest.operands.back().message].name;
    if (!repeats && !store.holds(state, constraint, operand)) {
      rest.operands.push_back(missing(store, state, constraint, operand));
    }
  }
  if (rest.operands.size() == 1) return std::move(rest.operands.front());
  return rest;
}

}  // namespace

std::unique_ptr<PackedSystem> placed_system(const PackedSystem& explored, const Budget& budget) {
  const auto make = [&](BranchTables tables) {
    return std::make_unique<PackedSystem>(explored.protocol(), explored.alphabet(),
                                          std::move(tables));
  };
  try {
    return make(build_branch_tables(explored.protocol(), Sharing::none, budget));
  } catch (const TooLarge&) {
    return make(explored.tables());
  }
}

Replay::Replay(const PackedSystem& explored, const Trace& trace, const Budget& budget)
    : explored_(explored), system_(placed_system(explored, budget)), states_{system_->initial()} {
  Successors successors;
  for (const LabelId label : trace) {
    std::vector<std::vector<Word>> next;
    std::set<Word> seen;
    for (const std::vector<Word>& state : states_) {
      successors.clear();
      system_->expand(state, successors);
      for (const Successors::Entry& entry : successors.entries()) {
        const Words target = successors.target(entry);
        if (system_->labels()[entry.label] == explored.labels()[label] &&
            seen.insert(system_->fingerprint(target)).second) {
          next.emplace_back(target.begin(), target.end());
        }
      }
    }
    states_ = std::move(next);
  }
}

Words Replay::state_like(Words other) const {
  const auto found = llvm::find_if(states_, [&](Words state) { return is_like(state, other); });
  assert(found != states_.end() && "a replay reaches every state that the explorer did");
  return *found;
}

std::optional<Span> place_of(const PackedSystem& system, const Trace& trace, SymbolId symbol,
                             const Budget& budget) {
  const Replay replay(system, trace, budget);
  for (const std::vector<Word>& state : replay.states()) {
    for (const Offer& offer : replay.system().offers(state)) {
      if (!offer.is_locked && matches(system.alphabet(), offer, symbol))
        return system.protocol().terms[offer.occurrence].span;
    }
  }
  return std::nullopt;
}

std::string moment(const std::vector<std::string>& trace) {
  constexpr std::size_t longest = 60;
  if (trace.empty()) return "at the start";
  const std::string events = llvm::join(trace, ", ");
  return "after " + (events.size() <= longest ? events : counted(trace.size(), "event"));
}

bool matches(const Alphabet& alphabet, const Offer& offer, SymbolId symbol) {
  return std::ranges::binary_search(alphabet.symbols_of[offer.message], symbol);
}

std::vector<Mark> lock_marks(const ConstraintStore& store, Words state, MessageId message) {
  constexpr std::size_t most = 3;
  const Protocol& protocol = store.protocol();
  std::vector<Mark> marks;
  if (const Message& timeout = protocol.messages[message];
      timeout.timer && store.is_unarmed(state, message)) {
    const Timer& timer = protocol.timers[*timeout.timer];
    marks.push_back(
        {timer.span, concat(timeout.name, " waits for ",
                            shortened(any_of_text(protocol, timer.starts), 80), " to arm it")});
  }
  for (const ConstraintId id : store.constraints_on(message)) {
    const Constraint& constraint = protocol.constraints[id];
    if (store.holds(state, id, constraint.condition)) continue;
    const Condition rest = missing(store, state, id, constraint.condition);
    marks.push_back({rest.span, concat(protocol.messages[message].name, " waits for ",
                                       shortened(to_text(protocol, rest), 80))});
    if (rest.kind == Condition::Kind::seen &&
        std::ranges::binary_search(constraint.since, rest.message)) {
      marks.back().label += ", which `since` makes it forget at once";
    }
    if (marks.size() == most) break;
  }
  return marks;
}

}  // namespace gtc
