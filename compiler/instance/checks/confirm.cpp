#include "compiler/instance/checks/confirm.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "compiler/branches/lazy_system.h"
#include "compiler/keys/lower.h"
#include "compiler/model/structure.h"

namespace gtc {
namespace {

/// Only a clock arms a keyed timeout, and the checks have none. So it becomes a plain message.
std::shared_ptr<const Protocol> without_keyed_timers(Protocol protocol) {
  for (Timer& timer : protocol.timers) {
    if (timer.keys.empty()) continue;
    if (timer.timeout) protocol.messages[*timer.timeout].timer.reset();
    timer = {timer.span, timer.duration, {}};
  }
  return std::make_shared<const Protocol>(std::move(protocol));
}

}  // namespace

Counterexample translated_run(const Counterexample& run, const Protocol& from, const Protocol& to) {
  std::map<EventPart, std::size_t> places;
  for (const PartId id : from.expressions.parts()) places[from.expressions[id]] = index(id);
  Counterexample made{run.start, {}};
  made.start.resize(std::min(run.start.size(), to.variables.size()));
  while (made.start.size() < to.variables.size())
    made.start.push_back(zero_of(to.variables[id_at<VariableId>(made.start.size())].type));
  for (const auto& [symbol, values] : run.events) {
    Literals parts;
    for (const PartId id : to.expressions.parts()) {
      const EventPart& part = to.expressions[id];
      const auto place = places.find(part);
      const bool is_known = place != places.end() && place->second < values.size();
      parts.push_back(is_known ? values[place->second] : zero_of(part.type));
      if (part.kind == EventPart::Kind::symbol) parts.back() = std::int64_t{index(symbol)};
    }
    made.events.push_back({symbol, std::move(parts)});
  }
  return made;
}

bool replays_in_monitor(const Fault& fault, const Protocol& source, const Protocol& lowered,
                        const Alphabet& alphabet, const Budget& budget) {
  using gt::detail::Alternative;
  const auto protocol = lower_keys(without_keyed_timers(source), alphabet, budget);
  const LazySystem system(*protocol, alphabet, budget);
  const gt::detail::LazyTables tables = system.tables();
  Counterexample run = fault.counterexample.value();
  run.start.resize(source.variables.size());
  run = translated_run(run, lowered, *protocol);

  Values start = to_values(run.start);
  if (!initialize(*protocol, start)) return false;
  gt::detail::Alternatives states = gt::detail::initial(tables, Valuation(start), system.program());
  for (const auto& [symbol, values] : run.events) {
    const Values parts = to_values(values);
    gt::detail::LazyOutcome outcome =
        gt::detail::successor(tables, states, index(symbol), system.program(parts));
    if (outcome.reason != gt::Reason::accepted) return false;
    states = std::move(outcome.next);
  }
  if (fault.error.code == Code::deadlock || fault.error.code == Code::stuck)
    return !gt::detail::can_end(tables, states, system.program());
  return fault.error.code != Code::invariant || llvm::any_of(states, [&](const Alternative& state) {
           const Valuation values = gt::detail::values_in(tables, state, system.program());
           return !Evaluator(protocol->expressions, values)
                       .holds(all_of(*protocol, source.invariants));
         });
}

}  // namespace gtc
