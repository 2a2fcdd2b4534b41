#include "monitor/testing/faults.h"

#include <llvm/ADT/STLExtras.h>

namespace gtc::testing {

void FaultList::add_at(const monitor::TimedState& timed, std::size_t length) {
  monitor::LazyDfa& dfa = context_.tracker.dfa();
  const std::vector<MessageId> next = dfa.unlocked(timed.state);
  const std::vector<SymbolId> expected = dfa.expected(timed.state);
  for (const SymbolId symbol : dfa.program().alphabet().symbols.ids()) {
    if (!context_.wire.may_send(symbol)) continue;
    std::optional<Sample> sample = llvm::is_contained(expected, symbol)
                                       ? sampler_.refused(timed.state, symbol, timed.now())
                                       : Sample{symbol};
    if (sample && sample->parts.empty())
      sample = sampler_.allowed(timed.state, symbol, timed.now());
    std::optional<WireEvent> event = sample ? context_.wire.write(*sample) : std::nullopt;
    if (!event) continue;
    const gt::Reason reason = context_.tracker.simulator().take(timed, *event->sample).reason;
    if (reason == gt::Reason::accepted || reason == gt::Reason::overflow) continue;
    const Fault fault{symbol, runs_.size() - 1, length, std::move(*event)};
    Fault& known = faults_.try_emplace({next, symbol, reason}, fault).first->second;
    if (length < known.length) known = fault;
  }
}

/// A fault takes the place of one of the run's events, or comes at its end.
void FaultList::add(const Transcript& passed) {
  const Script& moves = runs_.emplace_back(passed.moves);
  monitor::TimedState timed = context_.tracker.simulator().start({}, passed.start);
  monitor::Taken taken;
  std::size_t length = 0;
  for (const Entry& entry : passed.entries) {
    context_.tracker.wait(timed, entry.time, taken);
    if (entry.kind == Entry::Kind::ours) {
      while (moves[length].kind != Move::Kind::send) ++length;
      if (moves[length].pace != Move::Pace::at_once) add_at(timed, length);
      ++length;
    }
    context_.tracker.take(timed, entry.event.sample.value(), taken);
  }
  add_at(timed, moves.size());
}

std::vector<Script> FaultList::scripts() const {
  std::vector<std::pair<std::size_t, const Fault*>> rounds;
  rounds.reserve(faults_.size());
  for (const auto& [key, fault] : faults_) rounds.emplace_back(0, &fault);
  std::ranges::stable_sort(rounds, {}, [](const auto& each) { return each.second->length; });
  std::map<SymbolId, std::size_t> counts;
  for (auto& [round, fault] : rounds) round = counts[fault->symbol]++;
  std::ranges::stable_sort(rounds, {}, [](const auto& each) { return each.first; });
  std::vector<Script> scripts;
  for (const auto& [round, fault] : rounds) {
    Script& script =
        scripts.emplace_back(llvm::ArrayRef(runs_[fault->run]).take_front(fault->length).vec());
    script.push_back({Move::Kind::send_fault, fault->event});
  }
  return scripts;
}

}  // namespace gtc::testing
