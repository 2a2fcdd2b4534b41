// The part of LazyDfa that follows values.
#include <algorithm>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/engine/lazy_dfa.h"

namespace gtc::monitor {
namespace {

using gt::detail::ActionResult;

/// A program that notes what keeps each action from being done.
struct Recorder {
  using Values = gtc::Values;

  Values read(gt::detail::WordReader words) const { return Program(protocol).read(words); }

  ActionResult act(std::uint32_t action, Values& values) const {
    const ActionResult result = Program(protocol, parts).act(action, values);
    if (result == ActionResult::done) return result;
    if (std::optional<UnmetCondition> found =
            find_unmet_condition(protocol, id_at<ActionId>(action), values, parts))
      noted.push_back(std::move(*found));
    return result;
  }

  const Protocol& protocol;
  Parts parts;
  std::vector<UnmetCondition>& noted;
};

}  // namespace

State LazyDfa::start_with(Values values) {
  const Protocol& protocol = compiled_.protocol;
  if (!initialize(protocol, values))
    throw Failure(Code::usage, "the first value of a variable is out of range",
                  "ints and floats have 64 bits");
  for (const Claim& claim : protocol.assumptions) {
    if (const auto obstacle =
            find_unmet_condition(protocol, protocol.expressions.action(claim.condition), values)) {
      throw Failure({.code = Code::usage,
                     .message = "an assumption " + obstacle->describe(),
                     .marks = {{claim.span}},
                     .help = "give the inputs values that meet it"});
    }
  }
  forget_if_full();
  return intern(gt::detail::initial(tables_, values, Program(protocol)), {});
}

std::optional<TimerId> LazyDfa::test_timers(const State& state, SymbolId symbol, Parts parts,
                                            llvm::SmallBitVector& unmet) const {
  unmet.clear();
  for (const auto& [timer, condition] : timer_conditions_[symbol]) {
    const ActionResult result =
        test_for_timer(tables_, state->alternatives, index(symbol), index(condition),
                       Program(compiled_.protocol, parts));
    if (result == ActionResult::out_of_range) return timer;
    unmet.push_back(result != ActionResult::done);
  }
  return std::nullopt;
}

std::optional<TimerId> LazyDfa::unclear_timer(const State& state, SymbolId symbol,
                                              Parts parts) const {
  llvm::SmallBitVector unmet;
  return test_timers(state, symbol, parts, unmet);
}

gt::Reason LazyDfa::step_reading(State& state, SymbolId symbol, Parts parts, Stepping how) {
  const auto follow = [&](State& moved, bool covers) {
    return has_data_ ? follow_data(moved, symbol, parts, covers)
                     : step_remembered(moved, symbol, covers);
  };
  if (test_timers(state, symbol, parts, unmet_)) {
    State tried = state;
    const gt::Reason otherwise = follow(tried, /*covers=*/false);
    return otherwise == gt::Reason::accepted ? gt::Reason::overflow : otherwise;
  }
  if (how == Stepping::owned && has_data_) return step_with_data(state, symbol, parts);
  if (how == Stepping::owned && unremembered_steps_ > 0) return step_alone(state, symbol);
  return follow(state, /*covers=*/how != Stepping::considered);
}

/// Of several messages that took one event, the first that was declared names it.
void LazyDfa::note_taker(SymbolId symbol, llvm::ArrayRef<std::uint32_t> messages) {
  if (!messages.empty())
    taken_name_ = name_id_of(symbol, id_at<MessageId>(*std::ranges::min_element(messages)));
}

gt::Reason LazyDfa::step_with_data(State& state, SymbolId symbol, Parts parts) {
  if (state->alternatives.empty()) return gt::Reason::unexpected;
  const Program program(compiled_.protocol, parts);
  const gt::detail::LazyMove* move =
      state->owners == 1 ? step_in_place(tables_, state->alternatives, index(symbol), program)
                         : nullptr;
  if (move == nullptr) {
    gt::detail::LazyOutcome outcome =
        successor(tables_, state->alternatives, index(symbol), program);
    note_taker(symbol, outcome.fired);
    return adopt(state, std::move(outcome));
  }
  note_taker(symbol, move->message);
  clear_dead_bits(state->alternatives);
  coverage_.messages[id_at<MessageId>(move->message)] = true;
  renew(*state);
  return gt::Reason::accepted;
}

gt::Reason LazyDfa::follow_data(State& state, SymbolId symbol, Parts parts, bool covers) {
  if (state->alternatives.empty()) return gt::Reason::unexpected;
  gt::detail::LazyOutcome outcome =
      successor(tables_, state->alternatives, index(symbol), Program(compiled_.protocol, parts));
  if (outcome.reason != gt::Reason::accepted) return outcome.reason;
  note_taker(symbol, outcome.fired);
  for (const std::uint32_t message : outcome.fired) {
    if (covers) coverage_.messages[id_at<MessageId>(message)] = true;
  }
  forget_if_full();
  state = intern(std::move(outcome.next), {});
  return gt::Reason::accepted;
}

/// Those of the messages themselves tell most. The guards before a fork or after one may hold back
/// other messages too, and count only if there are no others.
UnmetConditions LazyDfa::unmet_conditions(const State& state, SymbolId symbol, Parts parts) const {
  const Protocol& protocol = compiled_.protocol;
  UnmetConditions found{
      {},
      successor(tables_, state->alternatives, index(symbol), Program(protocol, parts))
          .is_out_of_range};
  const gt::detail::Matches matches(tables_, index(symbol));
  std::vector<UnmetCondition> on_the_way;
  for (const gt::detail::Alternative& each : state->alternatives) {
    const auto visit = [&](const gt::detail::LazyMove& move, const Values& values) {
      if (!matches.contains(move.message) || !is_unlocked(tables_, each, move.message)) return;
      if (auto obstacle = find_unmet_condition(protocol, id_at<ActionId>(action_of(tables_, move)),
                                               values, parts))
        found.all.emplace_back(id_at<MessageId>(move.message), std::move(*obstacle));
    };
    for_each_move(tables_, each, visit, Recorder{protocol, parts, on_the_way}, matches.filter);
  }
  const bool has_own = !found.all.empty();
  for (UnmetCondition& obstacle : on_the_way) {
    if (!has_own || obstacle.is_out_of_range)
      found.all.emplace_back(std::nullopt, std::move(obstacle));
  }
  std::ranges::stable_partition(found.all,
                                [](const auto& each) { return each.second.is_out_of_range; });
  return found;
}

UnmetConditions LazyDfa::unmet_conditions(const State& state) const {
  const Protocol& protocol = compiled_.protocol;
  UnmetConditions found{};
  if (!has_data_) return found;
  for (const gt::detail::Alternative& each : state->alternatives) {
    const auto visit = [&](const gt::detail::LazyMove& move, const Values& values) {
      if (auto obstacle =
              find_unmet_condition(protocol, id_at<ActionId>(action_of(tables_, move)), values))
        found.all.emplace_back(id_at<MessageId>(move.message), std::move(*obstacle));
    };
    for_each_move(tables_, each, visit, Program(protocol));
  }
  return found;
}

std::optional<UnmetCondition> LazyDfa::unmet_end_condition(const State& state) const {
  std::vector<UnmetCondition> noted;
  if (!has_data_ ||
      gt::detail::can_end(tables_, state->alternatives, Recorder{compiled_.protocol, {}, noted}) ||
      noted.empty())
    return std::nullopt;
  return noted.front();
}

}  // namespace gtc::monitor
