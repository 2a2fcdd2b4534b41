// Writes the parts of a conversation into a checkpoint, and reads them back.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <memory>
#include <optional>
#include <vector>

#include "monitor/engine/clock.h"
#include "monitor/engine/numbering.h"
#include "monitor/engine/role_bindings.h"
#include "monitor/loop/timer_queue.h"

namespace gtc::monitor {

/// Writes states, histories and timers by the numbers of a Numbering.
class Saver {
 public:
  Saver(const MonitorProgram& program, const Numbering& numbering, Encoder& out)
      : program_(program), numbering_(numbering), out_(out) {}

  Encoder& out() { return out_; }
  const Numbering& numbering() const { return numbering_; }

  /// A state that has several owners is written in full only the first time.
  void state(const State& state);
  void entry(History::Entry entry);
  void history(const History& history);
  void bindings(const Bindings& bindings);
  void timers(const Timers& timers);
  /// Writes nothing unless some timer is dynamic.
  void duration_and_keys(const Firing& firing);
  void timer_handle(TimerHandle handle);
  void coverage(const Coverage& coverage);

 private:
  void point(std::uint32_t point) { out_.number(numbering_.points.number_of(point)); }
  void process(const gt::detail::Process& process);
  void part(const gt::detail::ProcessPart& part);
  void store(const Alternative& state);
  void collections(const Alternative& state);
  void marking(const Alternative& state);

  const MonitorProgram& program_;
  const Numbering& numbering_;
  Encoder& out_;
  llvm::DenseMap<const StateSet*, std::size_t> shared_;
};

/// Reads what a Saver wrote. Throws Failure if the bytes do not fit the program.
class Loader {
 public:
  Loader(LazyDfa& dfa, const Numbering& numbering, Decoder& in);

  Decoder& in() { return in_; }
  const Numbering& numbering() const { return *numbering_; }

  State state();
  History::Entry entry();
  History history();
  Bindings bindings();
  Timers timers();
  /// Reads the duration and the keys of a firing whose `timer` is already set.
  void duration_and_keys(Firing& firing);
  TimerHandle timer_handle();
  /// Adds what the checkpoint has covered.
  void coverage(Coverage& coverage);

 private:
  /// Earlier releases ran a net by its DFA, and saved the states of that. Each such state is
  /// converted to the markings that a shortest trace to it leads to, which allow the same events.
  struct NetAsDfa {
    explicit NetAsDfa(const std::shared_ptr<const Dfa>& dfa);

    MonitorProgram program;
    Numbering numbering;
    /// For each state but the first, the last edge of that trace, turned round.
    IdVector<StateId, std::optional<Edge>> arrivals;
    /// Null for the states that have not been converted yet.
    IdVector<StateId, State> markings;
  };

  State markings_of(StateId state);
  State markings_of(const std::vector<StateId>& states);
  Alternative marking();
  std::uint32_t point();
  gt::detail::Process process(std::uint32_t depth);
  gt::detail::ProcessPart part(std::uint32_t depth);
  std::vector<Word> store();
  gt::detail::SharedCollections collections();

  LazyDfa& dfa_;
  std::unique_ptr<NetAsDfa> net_as_dfa_;
  /// Those that the checkpoint was written with: the caller's, or those of `net_as_dfa_`.
  const MonitorProgram* program_;
  const Numbering* numbering_;
  Decoder& in_;
  std::vector<State> shared_;
  /// A protocol whose only data is a `where` that arms a timeout had an automaton for `--coverage`
  /// in format 1, with this many edges. It has none now, so its states and edges are skipped.
  std::optional<std::size_t> earlier_edges_;
};

}  // namespace gtc::monitor
