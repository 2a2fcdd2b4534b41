// The parts of a conversation, into a checkpoint and out of it.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <optional>
#include <vector>

#include "monitor/checkpoint/numbering.h"
#include "monitor/engine/clock.h"
#include "monitor/loop/timer_queue.h"

namespace gtc::monitor {

class Saver {
 public:
  Saver(const LazyDfa& dfa, const Numbering& numbering, Encoder& out)
      : dfa_(dfa), numbering_(numbering), out_(out) {}

  Encoder& out() { return out_; }
  const Numbering& numbering() const { return numbering_; }

  /// One that has several owners is written once.
  void state(const State& state);
  void entry(History::Entry entry);
  void history(const History& history);
  void timers(const Timers& timers);
  void ticket(TimerHandle ticket);
  void coverage(const Coverage& coverage);

 private:
  void point(std::uint32_t point) { out_.number(numbering_.points.number_of(point)); }
  void process(const gt::detail::Process& process);
  void part(const gt::detail::ProcessPart& part);
  void store(const gt::detail::Alternative& state);

  const LazyDfa& dfa_;
  const Numbering& numbering_;
  Encoder& out_;
  llvm::DenseMap<const StateSet*, std::size_t> shared_;
};

/// Reads what a Saver wrote. Throws Failure if that is nothing of the protocol's.
class Loader {
 public:
  Loader(LazyDfa& dfa, const Numbering& numbering, Decoder& in);

  Decoder& in() { return in_; }
  const Numbering& numbering() const { return numbering_; }

  State state();
  History::Entry entry();
  History history();
  Timers timers();
  TimerHandle ticket();
  Coverage coverage();

 private:
  std::uint32_t point();
  gt::detail::Process process(std::uint32_t depth);
  gt::detail::ProcessPart part(std::uint32_t depth);
  std::vector<Word> store();

  LazyDfa& dfa_;
  const Numbering& numbering_;
  Decoder& in_;
  std::vector<State> shared_;
  /// A protocol whose only data is a `where` that arms a timeout had an automaton for `--coverage`
  /// in format 1, with this many edges. It has none now, so its places and edges are passed over.
  std::optional<std::size_t> earlier_edges_;
};

}  // namespace gtc::monitor
