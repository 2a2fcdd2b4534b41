#include "compiler/keys/timers.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "compiler/keys/timer_branches.h"
#include "compiler/model/matching.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"
#include "runtime/gt/dynamic_timers.hpp"

namespace gtc {
namespace {

/// The columns of a timer's map that follow the keys. Only a timer with a shared one has the last.
enum class TimerColumn : std::uint8_t { order, due, duration, start, is_apart };

/// What the `order` of a row is instead of its due time. See Note [Timers as maps].
enum class TimerMark : std::int64_t { blocked = gt::detail::last_due + 1, waiting, idle, shared };

/// The state of one timer.
struct Arming {
  ExprId is_armed;
  ExprId due;
  ExprId duration;
  ExprId start;
};

/// The expressions for the columns of some of a timer's keys.
using KnownKeys = std::map<KeyId, llvm::SmallVector<ExprId, 1>>;

/// The row of some keys, which need not be in the map.
struct TimerRow {
  KnownKeys keys;
  /// Set if a loop over the timer's map is visiting the row.
  std::optional<BinderId> binder = {};
  /// The map of an `each`, if the row of these keys is being removed from it.
  std::optional<CollectionId> left = {};
};

/// Makes the map of one timer, and the updates for each thing that can happen to it.
class TimerMap {
 public:
  TimerMap(Protocol& protocol, const Lowering& lowering, TimerId id)
      : protocol_(protocol),
        pool_(protocol.expressions),
        lowering_(lowering),
        timer_(protocol.timers[id]),
        branches_(lowering, id),
        binder_(pool_.add_binder()) {
    add_map(concat("timer", index(id)));
  }

  LoweredTimer lower();
  /// The action of a message term, with what the timer adds to it.
  ActionId extended(const Term& term);

 private:
  bool has_shared() const { return !branches_.armed.empty(); }
  ExprId number(std::int64_t value) { return pool_.literal(value); }
  ExprId mark(TimerMark which) { return number(static_cast<std::int64_t>(which)); }
  ExprId equal(ExprId a, ExprId b) { return pool_.make(Op::equal, {a, b}); }
  ExprId choose(ExprId test, ExprId a, ExprId b) { return pool_.make(Op::choose, {test, a, b}); }
  Arming choose(ExprId test, const Arming& a, const Arming& b) {
    return {choose(test, a.is_armed, b.is_armed), choose(test, a.due, b.due),
            choose(test, a.duration, b.duration), choose(test, a.start, b.start)};
  }
  Arming unarmed() { return {ExprId::no, number(0), number(0), number(0)}; }
  Arming fresh() {
    return {ExprId::yes, pool_.clock(Op::ticks), pool_.clock(Op::duration),
            pool_.clock(Op::position)};
  }
  std::uint32_t place_of(TimerColumn column) const {
    return pool_.collection_of(map_).key_columns + static_cast<std::uint32_t>(column);
  }

  void add_map(const std::string& name);
  KnownKeys keys_in(const Message& message) const;
  KnownKeys keys_from(llvm::ArrayRef<KeyId> keys, llvm::ArrayRef<ExprId> columns) const;
  KnownKeys visited_keys(llvm::ArrayRef<KeyId> keys, BinderId binder);
  TimerRow visited() { return {visited_keys(timer_.keys, binder_), binder_}; }
  TimerRow firing();

  ExprId read(const TimerRow& row, TimerColumn column);
  ExprId has_mark(const TimerRow& row, TimerMark which) {
    return equal(read(row, TimerColumn::order), mark(which));
  }
  ExprId is_present(const TimerRow& row);
  ExprId is_open(const TimerRow& row);
  ExprId in_any_taker(const TimerRow& row, std::vector<std::int64_t> TimerBranches::Taker::* table);
  Arming arming_of(const TimerRow& row);
  ExprId own_first_due();
  ExprId shared_due();
  ExprId is_shared_first() { return pool_.make(Op::at_most, {shared_due(), own_first_due()}); }
  ExprId first_due() {
    return has_shared() ? choose(is_shared_first(), shared_due(), own_first_due())
                        : own_first_due();
  }

  Update put(const TimerRow& row, ExprId order, const Arming& arming, ExprId is_apart, ExprId test);
  Updates place(const TimerRow& row, const Arming& arming, ExprId test = ExprId::yes,
                std::optional<ExprId> order = {});
  Updates for_rows(ExprId test, const Updates& body);
  Updates for_keys(const KnownKeys& keys, llvm::function_ref<Updates(const TimerRow&)> change);
  Updates join_shared(const Arming& if_closed);
  Assignments set_shared(const Arming& arming);
  ActionId arm(const KnownKeys& keys);
  ActionId disarm(const KnownKeys& keys);
  ActionId probe(const KnownKeys& keys);
  void add_effects(std::vector<LoweredTimer::Effect>& effects);
  Updates after_removals(llvm::ArrayRef<Update> updates);
  Updates after_removal(const Update& update, const LoweredEach& each);

  Protocol& protocol_;
  Expressions& pool_;
  const Lowering& lowering_;
  const Timer& timer_;
  TimerBranches branches_;
  BinderId binder_;
  ExprId map_{};
  /// The variables of the shared timer, if there is one.
  Arming shared_{};
};

/// `head` if there is one, and then the columns of the keys in the order of `keys`.
std::vector<ExprId> key_operands(std::optional<ExprId> head, llvm::ArrayRef<KeyId> keys,
                                 const KnownKeys& known) {
  std::vector<ExprId> operands;
  if (head) operands.push_back(*head);
  for (const KeyId key : keys) llvm::append_range(operands, known.at(key));
  return operands;
}

void TimerMap::add_map(const std::string& name) {
  Collection map{name, timer_.span, Collection::Kind::map, {}, 0};
  for (const KeyId key : timer_.keys)
    llvm::append_range(map.columns, key_columns(protocol_.keys[key]));
  map.key_columns = static_cast<std::uint32_t>(map.columns.size());
  map.columns.resize(map.key_columns + static_cast<std::size_t>(TimerColumn::is_apart),
                     FieldType::integer);
  if (has_shared()) map.columns.push_back(FieldType::boolean);
  map.is_ordered = true;
  map.capacity_name = protocol_.keys[timer_.keys.back()].name;
  for (const LoweredEach& each : lowering_.eaches) {
    if (std::ranges::is_permutation(each.keys, timer_.keys))
      map.capacity_name = pool_[each.map].capacity_name;
  }
  map_ = pool_.collection(pool_.add(std::move(map)));
  if (!has_shared()) return;
  const auto variable = [&](const char* part, FieldType type) {
    return protocol_.expression_of(protocol_.variables.add(
        {concat(name, "_", part), timer_.span, type, pool_.literal(zero_of(type)), true}));
  };
  shared_ = {variable("is_armed", FieldType::boolean), variable("due", FieldType::integer),
             variable("duration", FieldType::integer), variable("start", FieldType::integer)};
}

KnownKeys TimerMap::keys_in(const Message& message) const {
  KnownKeys known;
  for (const KeyId key : timer_.keys) {
    if (const Mention* mention = mention_of(message, key))
      known[key] = key_values(protocol_, *mention);
  }
  return known;
}

KnownKeys TimerMap::keys_from(llvm::ArrayRef<KeyId> keys, llvm::ArrayRef<ExprId> columns) const {
  KnownKeys known;
  for (const KeyId key : keys) {
    const std::size_t width = key_columns(protocol_.keys[key]).size();
    llvm::append_range(known[key], columns.take_front(width));
    columns = columns.drop_front(width);
  }
  return known;
}

/// The keys of the row that a binder visits, in a map that has them in this order.
KnownKeys TimerMap::visited_keys(llvm::ArrayRef<KeyId> keys, BinderId binder) {
  KnownKeys known;
  std::uint32_t column = 0;
  for (const KeyId key : keys) {
    for (const FieldType type : key_columns(protocol_.keys[key]))
      known[key].push_back(pool_.element(binder, column++, type));
  }
  return known;
}

/// The row that is firing. A deadline has its keys in the parts in which a timeout would.
TimerRow TimerMap::firing() {
  TimerRow row;
  for (const KeyId key : timer_.keys)
    row.keys[key] = key_values(protocol_, {key, EventPart::Kind::field, protocol_.keys[key].name});
  return row;
}

ExprId TimerMap::read(const TimerRow& row, TimerColumn column) {
  const std::uint32_t at = place_of(column);
  if (row.binder) return pool_.element(*row.binder, at, pool_.collection_of(map_).columns[at]);
  return pool_.column(Op::entry, at, key_operands(map_, timer_.keys, row.keys));
}

ExprId TimerMap::is_present(const TimerRow& row) {
  return row.binder ? ExprId::yes
                    : pool_.make(Op::contains, key_operands(map_, timer_.keys, row.keys));
}

/// Always false for a timer that need not know.
ExprId TimerMap::is_open(const TimerRow& row) {
  llvm::SmallVector<ExprId> ways;
  for (const EachId id : branches_.armed) {
    const LoweredEach& each = lowering_.eaches[id];
    if (each.map == row.left) continue;
    ways.push_back(
        pool_.make(Op::contains, key_operands(pool_.collection(each.map), each.keys, row.keys)));
  }
  return pool_.any(ways);
}

/// Whether the table holds for the state of some branch of these keys. It always does for a
/// deadline, and for a timeout that no branch can rule out.
ExprId TimerMap::in_any_taker(const TimerRow& row,
                              std::vector<std::int64_t> TimerBranches::Taker::* table) {
  if (!timer_.timeout || branches_.is_taken_outside) return ExprId::yes;
  llvm::SmallVector<ExprId> ways;
  for (const TimerBranches::Taker& taker : branches_.takers) {
    const LoweredEach& each = lowering_.eaches[taker.each];
    const ExprId state =
        each.map == row.left
            ? number(0)
            : pool_.column(Op::entry, each.state_column,
                           key_operands(pool_.collection(each.map), each.keys, row.keys));
    ways.push_back(equal(pool_.lookup(taker.*table, state), number(1)));
  }
  return pool_.any(ways);
}

Arming TimerMap::arming_of(const TimerRow& row) {
  Arming own{is_present(row), read(row, TimerColumn::due), read(row, TimerColumn::duration),
             read(row, TimerColumn::start)};
  if (!has_shared()) return own;
  own.is_armed = pool_.all({own.is_armed, pool_.negation(has_mark(row, TimerMark::idle))});
  return choose(has_mark(row, TimerMark::shared), shared_, own);
}

ExprId TimerMap::own_first_due() {
  return choose(equal(pool_.make(Op::size, {map_}), number(0)), number(gt::detail::unarmed),
                pool_.column(Op::first, place_of(TimerColumn::order), {map_}));
}

/// The shared timer counts only while some row has it.
ExprId TimerMap::shared_due() {
  const ExprId is_used =
      pool_.quantified(Op::exists, binder_, map_, has_mark(visited(), TimerMark::shared));
  return choose(pool_.all({shared_.is_armed, is_used}), shared_.due, number(gt::detail::unarmed));
}

Update TimerMap::put(const TimerRow& row, ExprId order, const Arming& arming, ExprId is_apart,
                     ExprId test) {
  Update update{Update::Kind::add, map_, key_operands({}, timer_.keys, row.keys), test};
  update.values.insert(update.values.end(), {order, arming.due, arming.duration, arming.start});
  if (has_shared()) update.values.push_back(is_apart);
  return update;
}

/// If `test` holds, gives the row a timer of its own, or removes it if it needs none. `order` is
/// for a timer that nothing blocks, and is by default its due time.
Updates TimerMap::place(const TimerRow& row, const Arming& arming, ExprId test,
                        std::optional<ExprId> order) {
  const ExprId is_live =
      pool_.all({arming.is_armed, in_any_taker(row, &TimerBranches::Taker::is_live)});
  const ExprId is_dead = pool_.all({test, pool_.negation(is_live)});
  const ExprId open = is_open(row);
  Updates updates{
      put(row,
          choose(in_any_taker(row, &TimerBranches::Taker::has_next), order.value_or(arming.due),
                 mark(TimerMark::blocked)),
          // Only a deadline is concerned by a message without keys once its branch has closed.
          arming, timer_.timeout ? open : ExprId::yes, pool_.all({test, is_live})),
      put(row, mark(TimerMark::idle), unarmed(), ExprId::yes, pool_.all({is_dead, open})),
      {Update::Kind::remove, map_, key_operands({}, timer_.keys, row.keys),
       pool_.all({is_dead, pool_.negation(open)})}};
  std::erase_if(updates, [](const Update& update) { return update.condition == ExprId::no; });
  return updates;
}

Updates TimerMap::for_rows(ExprId test, const Updates& body) {
  Updates updates{
      {Update::Kind::loop, map_, {}, test, binder_, static_cast<std::uint32_t>(body.size())}};
  llvm::append_range(updates, body);
  return updates;
}

/// Changes the row of these keys, or if they are only some of the timer's, each that has them.
Updates TimerMap::for_keys(const KnownKeys& keys,
                           llvm::function_ref<Updates(const TimerRow&)> change) {
  if (keys.size() == timer_.keys.size()) return change({keys});
  const TimerRow row = visited();
  llvm::SmallVector<ExprId> agreements;
  for (const auto& [key, columns] : keys) {
    for (const auto [own, wanted] : llvm::zip(row.keys.at(key), columns))
      agreements.push_back(equal(own, wanted));
  }
  return for_rows(pool_.all(agreements), change(row));
}

/// Gives the shared timer to the open branches that are apart from it.
Updates TimerMap::join_shared(const Arming& if_closed) {
  const TimerRow row = visited();
  Updates body = place(row, if_closed, pool_.negation(is_open(row)));
  body.push_back(put(row, mark(TimerMark::shared), unarmed(), ExprId::no, is_open(row)));
  const ExprId is_apart = pool_.make(Op::equal, {read(row, TimerColumn::is_apart), ExprId::yes});
  return for_rows(is_apart, body);
}

Assignments TimerMap::set_shared(const Arming& arming) {
  const auto set = [&](ExprId Arming::* part) {
    return Assignment{id_at<VariableId>(pool_[shared_.*part].number), arming.*part};
  };
  return {set(&Arming::is_armed), set(&Arming::due), set(&Arming::duration), set(&Arming::start)};
}

ActionId TimerMap::arm(const KnownKeys& keys) {
  const auto armed = [&](const Arming& before) {
    Arming after = timer_.timeout ? fresh() : choose(before.is_armed, before, fresh());
    after.is_armed = ExprId::yes;
    return after;
  };
  const auto arm_row = [&](const TimerRow& row) {
    return place(row, armed(arming_of(row)), row.binder ? is_open(row) : ExprId::yes);
  };
  if (!keys.empty()) return pool_.action(ExprId::yes, {}, for_keys(keys, arm_row));
  if (!has_shared()) return ActionId::none;
  const TimerRow row = visited();
  return pool_.action(ExprId::yes, set_shared(armed(shared_)),
                      timer_.timeout ? join_shared(arming_of(row))
                                     : for_rows(has_mark(row, TimerMark::idle), arm_row(row)));
}

ActionId TimerMap::disarm(const KnownKeys& keys) {
  const auto disarm_row = [&](const TimerRow& row) { return place(row, unarmed()); };
  if (!keys.empty()) return pool_.action(ExprId::yes, {}, for_keys(keys, disarm_row));
  if (!has_shared()) return pool_.action(ExprId::yes, {}, {{Update::Kind::clear, map_}});
  return pool_.action(ExprId::yes, set_shared(unarmed()), join_shared(unarmed()));
}

/// Only a message with all the keys can add a row.
ActionId TimerMap::probe(const KnownKeys& keys) {
  if (keys.size() != timer_.keys.size()) return ActionId::none;
  return pool_.action(ExprId::yes, {},
                      {put({keys}, number(0), unarmed(), ExprId::no, ExprId::yes)});
}

void TimerMap::add_effects(std::vector<LoweredTimer::Effect>& effects) {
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

LoweredTimer TimerMap::lower() {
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
    // Even a row that its branch rules out gets the due time, so that one is first when this ends.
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
Updates TimerMap::after_removal(const Update& update, const LoweredEach& each) {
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
Updates TimerMap::after_removals(llvm::ArrayRef<Update> updates) {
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

ActionId TimerMap::extended(const Term& term) {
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
    TimerMap map(lowered, lowering, id);
    lowering.timers.emplace(id, map.lower());
    for (Term& term : lowered.terms) {
      if (term.kind != Term::Kind::message) continue;
      const ActionId before = std::exchange(term.action, map.extended(term));
      if (term.action != before)
        lowering.source_actions[term.action] = lowering.source_action(before);
    }
  }
}

}  // namespace gtc
