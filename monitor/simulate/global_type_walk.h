// Stepping through a global type or a net by hand.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <optional>
#include <string>
#include <vector>

#include "monitor/simulate/sampler.h"
#include "monitor/simulate/simulator.h"
#include "monitor/simulate/walk.h"

namespace gtc::monitor {

class GlobalTypeWalk final : public Walk {
 public:
  /// Prints the help and the start state.
  GlobalTypeWalk(Sampler& sampler, llvm::raw_ostream& out);

  void write_log(llvm::raw_ostream& out) const override;

 private:
  /// What an event or a wait has led to. `undo` goes back by one of these.
  struct Snapshot {
    TimedState timed;
    /// The length of the trace by then.
    std::size_t length;
  };

  /// An event or a timeout.
  struct Step {
    Sample event;
    NameId name;
    Duration time;
  };

  bool take_event(llvm::StringRef text) override;
  void take_other(llvm::StringRef text) override;
  std::size_t step_count() const override { return snapshots_.size() - 1; }
  void go_back_to(std::size_t steps) override;
  void print_help() override;

  const State& state() const { return snapshots_.back().timed.state; }
  std::vector<NamedSymbol> choices() const;
  std::optional<NamedSymbol> find_symbol(llvm::StringRef word) const;
  std::optional<ExprId> read_values(NamedSymbol chosen, llvm::StringRef text);
  void take(NamedSymbol chosen, llvm::StringRef values);
  void wait(llvm::StringRef time);
  void commit(SimulatedStep result);
  void show_next_timer();
  void show();

  LazyDfa& dfa_;
  Simulator simulator_;
  const Protocol& protocol_;
  const Alphabet& alphabet_;
  Sampler& sampler_;
  const Examples& examples_;
  Literals start_;
  std::vector<Step> trace_;
  /// The first is the start state, and the last the present one.
  std::vector<Snapshot> snapshots_;
};

}  // namespace gtc::monitor
