// The map of one keyed timer: the expressions that read a row, and the updates that change it. See
// Note [Timers as maps].
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/keys/timer_branches.h"
#include "runtime/gt/dynamic_timers.hpp"

namespace gtc {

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

/// `head` if there is one, and then the columns of the keys in the order of `keys`.
std::vector<ExprId> key_operands(std::optional<ExprId> head, llvm::ArrayRef<KeyId> keys,
                                 const KnownKeys& known);

/// Adds the map to the protocol. The class that makes the timer's actions derives from this one.
class TimerRows {
 protected:
  TimerRows(Protocol& protocol, const Lowering& lowering, TimerId id);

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
  ExprId is_running(const TimerRow& row);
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

  Protocol& protocol_;
  Expressions& pool_;
  const Lowering& lowering_;
  const Timer& timer_;
  TimerBranches branches_;
  BinderId binder_;
  ExprId map_{};
  /// The variables of the shared timer, if there is one.
  Arming shared_{};

 private:
  void add_map(const std::string& name);
};

}  // namespace gtc
