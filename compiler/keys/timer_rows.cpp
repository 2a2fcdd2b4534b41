#include "compiler/keys/timer_rows.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/keys/key_rows.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc {

std::vector<ExprId> key_operands(std::optional<ExprId> head, llvm::ArrayRef<KeyId> keys,
                                 const KnownKeys& known) {
  std::vector<ExprId> operands;
  if (head) operands.push_back(*head);
  for (const KeyId key : keys) llvm::append_range(operands, known.at(key));
  return operands;
}

TimerRows::TimerRows(Protocol& protocol, const Lowering& lowering, TimerId id)
    : protocol_(protocol),
      pool_(protocol.expressions),
      lowering_(lowering),
      timer_(protocol.timers[id]),
      branches_(protocol, lowering, id),
      binder_(pool_.add_binder()) {
  add_map(concat("timer", index(id)));
}

void TimerRows::add_map(const std::string& name) {
  std::vector values(static_cast<std::size_t>(TimerColumn::is_apart), FieldType::integer);
  if (has_shared()) values.push_back(FieldType::boolean);
  Collection map = collection_by_keys(protocol_, name, timer_.span, timer_.keys, values);
  map.is_ordered = true;
  for (const LoweredEach& each : lowering_.eaches) {
    if (std::ranges::is_permutation(each.keys, timer_.keys))
      map.capacity_name = pool_[each.map].capacity_name;
  }
  map_ = pool_.collection(pool_.add(std::move(map)));
  if (!has_shared()) return;
  const auto variable = [&](const char* part, FieldType type) {
    return protocol_.expression_of(
        add_hidden_variable(protocol_, concat(name, "_", part), timer_.span, type));
  };
  shared_ = {variable("is_armed", FieldType::boolean), variable("due", FieldType::integer),
             variable("duration", FieldType::integer), variable("start", FieldType::integer)};
}

KnownKeys TimerRows::keys_in(const Message& message) const {
  KnownKeys known;
  for (const KeyId key : timer_.keys) {
    if (const Mention* mention = mention_of(message, key))
      known[key] = key_values(protocol_, *mention);
  }
  return known;
}

KnownKeys TimerRows::keys_from(llvm::ArrayRef<KeyId> keys, llvm::ArrayRef<ExprId> columns) const {
  KnownKeys known;
  for (const KeyId key : keys) {
    const std::size_t width = key_columns(protocol_.keys[key]).size();
    llvm::append_range(known[key], columns.take_front(width));
    columns = columns.drop_front(width);
  }
  return known;
}

/// The keys of the row that a binder visits, in a map that has them in this order.
KnownKeys TimerRows::visited_keys(llvm::ArrayRef<KeyId> keys, BinderId binder) {
  KnownKeys known;
  std::uint32_t column = 0;
  for (const KeyId key : keys) {
    for (const FieldType type : key_columns(protocol_.keys[key]))
      known[key].push_back(pool_.element(binder, column++, type));
  }
  return known;
}

/// The row that is firing. A deadline has its keys in the parts in which a timeout would.
TimerRow TimerRows::firing() {
  TimerRow row;
  for (const KeyId key : timer_.keys)
    row.keys[key] = key_values(protocol_, {key, EventPart::Kind::field, protocol_.keys[key].name});
  return row;
}

ExprId TimerRows::read(const TimerRow& row, TimerColumn column) {
  const std::uint32_t at = place_of(column);
  if (row.binder) return pool_.element(*row.binder, at, pool_.collection_of(map_).columns[at]);
  return pool_.column(Op::entry, at, key_operands(map_, timer_.keys, row.keys));
}

ExprId TimerRows::is_present(const TimerRow& row) {
  return row.binder ? ExprId::yes
                    : pool_.make(Op::contains, key_operands(map_, timer_.keys, row.keys));
}

/// Whether these keys have a running branch in some `each` of `branches_.armed`. That list is empty
/// if every arming message has all the keys.
ExprId TimerRows::is_running(const TimerRow& row) {
  llvm::SmallVector<ExprId> ways;
  for (const EachId id : branches_.armed) {
    const LoweredEach& each = lowering_.eaches[id];
    if (each.map == row.left) continue;
    const std::vector<ExprId> key = key_operands(pool_.collection(each.map), each.keys, row.keys);
    std::vector<std::int64_t> can_go_on;
    can_go_on.reserve(each.states.size());
    for (const BranchState& state : each.states)
      can_go_on.push_back(state.transitions.empty() ? 0 : 1);
    ExprId way = pool_.make(Op::contains, key);
    if (llvm::is_contained(can_go_on, 0)) {
      const ExprId state = pool_.column(Op::entry, each.state_column, key);
      way = pool_.all({way, equal(pool_.lookup(can_go_on, state), number(1))});
    }
    ways.push_back(way);
  }
  return pool_.any(ways);
}

/// Whether the table holds for the state of some branch of these keys. It always does for a
/// deadline, and for a timeout that no branch can rule out.
ExprId TimerRows::in_any_taker(const TimerRow& row,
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

Arming TimerRows::arming_of(const TimerRow& row) {
  Arming own{is_present(row), read(row, TimerColumn::due), read(row, TimerColumn::duration),
             read(row, TimerColumn::start)};
  if (!has_shared()) return own;
  own.is_armed = pool_.all({own.is_armed, pool_.negation(has_mark(row, TimerMark::idle))});
  return choose(has_mark(row, TimerMark::shared), shared_, own);
}

ExprId TimerRows::own_first_due() {
  return choose(equal(pool_.make(Op::size, {map_}), number(0)), number(gt::detail::unarmed),
                pool_.column(Op::first, place_of(TimerColumn::order), {map_}));
}

/// The shared timer counts only while some row has it.
ExprId TimerRows::shared_due() {
  const ExprId is_used =
      pool_.quantified(Op::exists, binder_, map_, has_mark(visited(), TimerMark::shared));
  return choose(pool_.all({shared_.is_armed, is_used}), shared_.due, number(gt::detail::unarmed));
}

Update TimerRows::put(const TimerRow& row, ExprId order, const Arming& arming, ExprId is_apart,
                      ExprId test) {
  Update update{Update::Kind::add, map_, key_operands({}, timer_.keys, row.keys), test};
  update.values.insert(update.values.end(), {order, arming.due, arming.duration, arming.start});
  if (has_shared()) update.values.push_back(is_apart);
  return update;
}

/// If `test` holds, gives the row a timer of its own, or removes it if it needs none. `order` is
/// for a timer that nothing blocks, and is by default its due time.
Updates TimerRows::place(const TimerRow& row, const Arming& arming, ExprId test,
                         std::optional<ExprId> order) {
  const ExprId is_live =
      pool_.all({arming.is_armed, in_any_taker(row, &TimerBranches::Taker::is_live)});
  const ExprId is_dead = pool_.all({test, pool_.negation(is_live)});
  const ExprId running = is_running(row);
  Updates updates{
      put(row,
          choose(in_any_taker(row, &TimerBranches::Taker::has_next), order.value_or(arming.due),
                 mark(TimerMark::blocked)),
          // Only a deadline is concerned by a message without keys once its branch has stopped.
          arming, timer_.timeout ? running : ExprId::yes, pool_.all({test, is_live})),
      put(row, mark(TimerMark::idle), unarmed(), ExprId::yes, pool_.all({is_dead, running})),
      {Update::Kind::remove, map_, key_operands({}, timer_.keys, row.keys),
       pool_.all({is_dead, pool_.negation(running)})}};
  std::erase_if(updates, [](const Update& update) { return update.condition == ExprId::no; });
  return updates;
}

Updates TimerRows::for_rows(ExprId test, const Updates& body) {
  Updates updates{
      {Update::Kind::loop, map_, {}, test, binder_, static_cast<std::uint32_t>(body.size())}};
  llvm::append_range(updates, body);
  return updates;
}

/// Changes the row of these keys, or if they are only some of the timer's, each that has them.
Updates TimerRows::for_keys(const KnownKeys& keys,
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

}  // namespace gtc
