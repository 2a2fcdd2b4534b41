#include "compiler/keys/timers.h"

#include <llvm/ADT/STLExtras.h>

#include <set>
#include <utility>

#include "compiler/keys/key_rows.h"
#include "compiler/keys/timer_rows.h"
#include "compiler/model/matching.h"

namespace gtc {
namespace {

/// Makes the action for each thing that can happen to one timer.
class TimerActions : TimerRows {
 public:
  TimerActions(Protocol& protocol, const Lowering& lowering, TimerId id)
      : TimerRows(protocol, lowering, id) {}

  LoweredTimer lower();
  /// The action of a message term, with what the timer adds to it.
  ActionId extended(const Term& term);

 private:
  Updates join_shared(const Arming& if_not_running);
  Assignments set_shared(const Arming& arming);
  ActionId arm(const KnownKeys& keys);
  ActionId disarm(const KnownKeys& keys);
  ActionId probe(const KnownKeys& keys);
  void add_effects(std::vector<LoweredTimer::Effect>& effects);
  Updates after_removals(llvm::ArrayRef<Update> updates);
  Updates after_removal(const Update& update, const LoweredEach& each);
};

/// Gives the shared timer to the running branches that are apart from it.
Updates TimerActions::join_shared(const Arming& if_not_running) {
  const TimerRow row = visited();
  Updates body = place(row, if_not_running, pool_.negation(is_running(row)));
  body.push_back(put(row, mark(TimerMark::shared), unarmed(), ExprId::no, is_running(row)));
  const ExprId is_apart = pool_.make(Op::equal, {read(row, TimerColumn::is_apart), ExprId::yes});
  return for_rows(is_apart, body);
}

Assignments TimerActions::set_shared(const Arming& arming) {
  const auto set = [&](ExprId Arming::* part) {
    return Assignment{id_at<VariableId>(pool_[shared_.*part].number), arming.*part};
  };
  return {set(&Arming::is_armed), set(&Arming::due), set(&Arming::duration), set(&Arming::start)};
}

ActionId TimerActions::arm(const KnownKeys& keys) {
  const auto armed = [&](const Arming& before) {
    Arming after = timer_.timeout ? fresh() : choose(before.is_armed, before, fresh());
    after.is_armed = ExprId::yes;
    return after;
  };
  const auto arm_row = [&](const TimerRow& row) {
    return place(row, armed(arming_of(row)), row.binder ? is_running(row) : ExprId::yes);
  };
  if (!keys.empty()) return pool_.action(ExprId::yes, {}, for_keys(keys, arm_row));
  if (!has_shared()) return ActionId::none;
  const TimerRow row = visited();
  return pool_.action(ExprId::yes, set_shared(armed(shared_)),
                      timer_.timeout ? join_shared(arming_of(row))
                                     : for_rows(has_mark(row, TimerMark::idle), arm_row(row)));
}

ActionId TimerActions::disarm(const KnownKeys& keys) {
  const auto disarm_row = [&](const TimerRow& row) { return place(row, unarmed()); };
  if (!keys.empty()) return pool_.action(ExprId::yes, {}, for_keys(keys, disarm_row));
  if (!has_shared()) return pool_.action(ExprId::yes, {}, {{Update::Kind::clear, map_}});
  return pool_.action(ExprId::yes, set_shared(unarmed()), join_shared(unarmed()));
}

/// Only a message with all the keys can add a row.
ActionId TimerActions::probe(const KnownKeys& keys) {
  if (keys.size() != timer_.keys.size()) return ActionId::none;
  return pool_.action(ExprId::yes, {},
                      {put({keys}, number(0), unarmed(), ExprId::no, ExprId::yes)});
}

void TimerActions::add_effects(std::vector<LoweredTimer::Effect>& effects) {
  const auto keys_of = [&](MessageId id) { return keys_in(protocol_.messages[id]); };
  if (timer_.timeout)
    effects.push_back({*timer_.timeout, false, ExprId::yes, disarm(firing().keys)});
  for (const MessageId id : branches_.own_messages) {
    const bool surely_arms = llvm::is_contained(timer_.starts, id) && !has_where(protocol_, id);
    if (id == timer_.timeout || surely_arms) continue;
    const TimerRow row{keys_of(id)};
    effects.push_back({id, false, ExprId::yes,
                       pool_.action(ExprId::yes, {}, place(row, arming_of(row))),
                       has_shared() ? probe(row.keys) : ActionId::none});
  }
  if (!branches_.waking_messages.empty()) {
    const TimerRow row = visited();
    const ActionId wake = pool_.action(
        ExprId::yes, {}, for_rows(has_mark(row, TimerMark::waiting), place(row, arming_of(row))));
    for (const MessageId id : branches_.waking_messages)
      effects.push_back({id, false, ExprId::yes, wake});
  }
  for (const MessageId id : timer_.answers)
    effects.push_back({id, false, where_of(protocol_, id), disarm(keys_of(id))});
  for (const MessageId id : timer_.starts)
    effects.push_back({id, true, where_of(protocol_, id), arm(keys_of(id)), probe(keys_of(id))});
  // Any effect makes the engine read the due time anew, as it must if the step has changed rows.
  std::set<MessageId> with_effect;
  for (const LoweredTimer::Effect& effect : effects) {
    if (effect.condition == ExprId::yes) with_effect.insert(effect.message);
  }
  for (const Term& term : protocol_.terms) {
    if (term.kind != Term::Kind::message || with_effect.contains(term.message)) continue;
    if (!after_removals(pool_[term.action].updates).empty())
      effects.push_back({term.message, false, ExprId::yes, ActionId::none});
  }
}

LoweredTimer TimerActions::lower() {
  const TimerRow row = firing();
  const Arming arming = arming_of(row);
  LoweredTimer made{.map = pool_.collection_id(map_),
                    .first_due = first_due(),
                    .key_parts = key_operands({}, timer_.keys, row.keys),
                    .due = choose(arming.is_armed, arming.due, number(gt::detail::unarmed)),
                    .duration = arming.duration,
                    .start = arming.start};
  for (std::uint32_t column = 0; column < made.key_parts.size(); ++column)
    made.first_keys.push_back(pool_.column(Op::first, column, {map_}));
  made.dismiss =
      timer_.timeout
          ? pool_.action(ExprId::yes, {}, place(row, arming, ExprId::yes, mark(TimerMark::waiting)))
          : disarm(row.keys);
  if (has_shared()) {
    // Every shared row gets the due time, even one whose branch cannot take the timeout, so that
    // some row is first afterwards.
    const TimerRow each = visited();
    made.expand =
        pool_.action(is_shared_first(), set_shared(unarmed()),
                     for_rows(has_mark(each, TimerMark::shared),
                              {put(each, shared_.due, shared_, ExprId::yes, ExprId::yes)}));
  }
  add_effects(made.effects);
  return made;
}

/// What follows for the timer when an update removes rows from the map of `each`.
Updates TimerActions::after_removal(const Update& update, const LoweredEach& each) {
  const bool is_clear = update.kind == Update::Kind::clear;
  const TimerRow row{
      is_clear ? visited_keys(each.keys, binder_) : keys_from(each.keys, update.values),
      {},
      each.map};
  Updates updates = place(row, arming_of(row),
                          pool_.all({is_clear ? ExprId::yes : update.condition, is_present(row)}));
  if (!is_clear) return updates;
  updates = for_rows(update.condition, updates);
  updates.front().collection = update.collection;
  return updates;
}

/// The same for the updates that remove many branches at once. An event's own branch is left to the
/// timer's effects.
Updates TimerActions::after_removals(llvm::ArrayRef<Update> updates) {
  Updates found;
  const auto follow = [&](const Update& update, Update::Kind kind) {
    const LoweredEach* each = branches_.owner_of(lowering_, pool_.collection_id(update.collection));
    return each != nullptr && update.kind == kind ? after_removal(update, *each) : Updates();
  };
  for (std::size_t i = 0; i < updates.size(); i += 1 + updates[i].body_size) {
    llvm::append_range(found, follow(updates[i], Update::Kind::clear));
    Updates body;
    for (const Update& inner : updates.slice(i + 1, updates[i].body_size))
      llvm::append_range(body, follow(inner, Update::Kind::remove));
    if (body.empty()) continue;
    found.emplace_back(updates[i]).body_size = static_cast<std::uint32_t>(body.size());
    llvm::append_range(found, body);
  }
  return found;
}

ActionId TimerActions::extended(const Term& term) {
  const Action& action = pool_[term.action];
  Updates updates = action.updates;
  llvm::append_range(updates, after_removals(action.updates));
  ExprId condition = pool_.condition(term.action);
  if (term.message == timer_.timeout) {
    const ExprId has_any = pool_.make(Op::at_most, {first_due(), number(gt::detail::last_due)});
    condition =
        pool_.all({condition, pool_.make(Op::is_next, {arming_of(firing()).is_armed, has_any})});
  }
  return pool_.action(condition, action.assignments, std::move(updates));
}

}  // namespace

void lower_timers(Protocol& lowered, Lowering& lowering) {
  for (const TimerId id : lowered.timers.ids()) {
    if (lowered.timers[id].keys.empty()) continue;
    TimerActions actions(lowered, lowering, id);
    lowering.timers.emplace(id, actions.lower());
    for (Term& term : lowered.terms) {
      if (term.kind == Term::Kind::message) replace_action(term, actions.extended(term), lowering);
    }
  }
}

}  // namespace gtc
