#include "monitor/engine/clock_run.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <limits>

namespace gtc::monitor {

using gt::Reason;
using gt::detail::Expiry;

/// The entry by which a deadline names the event that arms it. If a `where` divides the symbol, the
/// type may have taken the event as another message than the deadline's. The entry then names the
/// deadline's message, provided that only one of its messages has that symbol.
History::Entry Clock::Run::as_start(std::uint32_t timer) const {
  if (!has_conditions_) return entry_;
  const std::vector<MessageId>& starts = program_.protocol().timers[id_at<TimerId>(timer)].starts;
  llvm::SmallVector<MessageId, 2> own;
  for (const MessageId message : program_.alphabet().symbols[symbol_].messages) {
    if (std::ranges::binary_search(starts, message)) own.push_back(message);
  }
  if (own.size() != 1) return entry_;
  return {entry_.position(), program_.name_id_of(symbol_, own.front())};
}

void Clock::Run::set_event(const AcceptedEvent& event, History::Entry entry) {
  symbol_ = event.symbol;
  entry_ = entry;
  has_conditions_ = !event.unmet.empty();
  const gt::detail::TimerTables& tables = clock_.tables_;
  const gt::detail::TimedSymbol* symbol = &tables.symbols[index(event.symbol)];
  for (std::uint32_t i = symbol->first_effect; i < symbol[1].first_effect; ++i) {
    const auto [timer, arms] = tables.effects[i];
    if (timer < tables.timeout_count || !event.has_effect(i - symbol->first_effect)) continue;
    // An event that meets a deadline may be about to arm it again.
    if (!arms || timers_.dues[timer] == gt::detail::unarmed)
      timers_.starts[timer - tables.timeout_count] = as_start(timer);
  }
}

void Clock::Run::set_parts(Parts parts) {
  parts_.assign(parts.begin(), parts.end());
  parts_.resize(program_.protocol().expressions.part_count());
}

Expiry Clock::Run::fixed_expiry(std::uint32_t timer) const {
  return {timer < clock_.tables_.timeout_count ? Reason::accepted : Reason::deadline, timer,
          timers_.dues[timer], clock_.tables_.timers[timer].duration};
}

Firing Clock::Run::firing(const Expiry& expiry) const {
  const gt::detail::TimerTables& tables = clock_.tables_;
  Firing made{
      expiry.reason, id_at<TimerId>(expiry.timer), start_, Duration(expiry.due), std::nullopt,
      {state_},      Duration(expiry.duration),    keys_};
  if (expiry.timer < tables.timeout_count) {
    made.event = History::Entry::timeout(reports_.latest,
                                         id_at<SymbolId>(tables.timers[expiry.timer].symbol));
  } else if (keys_.empty()) {
    made.event = timers_.starts[expiry.timer - tables.timeout_count];
  }
  if (reports_.until)
    made.waited = std::max(*reports_.until, Duration(timers_.now)) - (made.due - made.duration);
  return made;
}

gt::detail::Tick Clock::Run::read(gt::detail::TimerQuery query, std::uint32_t timer,
                                  const Valuation& values) const {
  using gt::detail::TimerQuery;
  const LoweredTimer& rows = keyed(timer);
  const ExprId of_keys = query == TimerQuery::due ? rows.due : rows.duration;
  return evaluator(values)
      .value(query == TimerQuery::first_due ? rows.first_due : of_keys)
      .integer();
}

double Clock::Run::seconds(std::uint32_t timer, const Valuation& values) const {
  Evaluator reader = evaluator(values);
  const gt::Value value =
      reader.value(program_.protocol().timers[id_at<TimerId>(timer)].computed_duration.value());
  return reader.overflowed() ? std::numeric_limits<double>::max() : value.floating();
}

/// A row keeps the whole entry of the event that armed it as its Op::position.
bool Clock::Run::apply(const gt::detail::RowChange& change) {
  if (change.action == 0) return true;
  const ClockParts& clocks = program_.clock_parts();
  ClockParts::set(parts_, clocks.ticks, change.due);
  ClockParts::set(parts_, clocks.duration, change.duration);
  ClockParts::set(parts_, clocks.position, as_start(change.timer).packed());
  clock_.dfa_.run(state_, id_at<ActionId>(change.action), parts_);
  return true;
}

void Clock::Run::begin(gt::detail::Tick /*now*/) {
  keys_.clear();
  set_parts({});
}

void Clock::Run::load_keys(std::uint32_t timer, const Valuation& values) {
  const Expressions& expressions = program_.protocol().expressions;
  const LoweredTimer& rows = keyed(timer);
  for (const ExprId column : rows.first_keys)
    keys_.push_back(to_literal(evaluator(values).value(column), expressions[column].type));
  for (const auto& [part, key] : llvm::zip(rows.key_parts, keys_))
    parts_[expressions[part].number] = to_value(key);
  start_ = History::Entry::unpacked(evaluator(values).value(rows.start).integer());
  // The number comes from a row, which a checkpoint restores without knowing what it stands for.
  const std::size_t messages = start_.is_timeout() ? 0 : program_.protocol().messages.size();
  if (index(start_.name()) >= program_.tables().symbol_count + messages) start_ = {};
}

Reason Clock::Run::take(std::uint32_t symbol) {
  const auto id = id_at<SymbolId>(symbol);
  if (!parts_.empty()) program_.stamp(parts_, Duration(timers_.now), reports_.latest);
  const Reason reason = clock_.dfa_.step(state_, id, parts_);
  if (reason != Reason::accepted) return reason;
  const History::Entry entry = History::Entry::timeout(reports_.latest, id);
  set_event({reports_.latest, id, entry.name()}, entry);
  clock_.allow_for_earlier_timers(timers_, state_);
  return reason;
}

}  // namespace gtc::monitor
