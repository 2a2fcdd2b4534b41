// The interactive mode of `gtc simulate`, in which the user chooses each event.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <optional>
#include <string>
#include <vector>

#include "monitor/simulate/sampler.h"
#include "monitor/simulate/simulator.h"

namespace gtc::monitor {

class Walk {
 public:
  /// Prints the help and the start state.
  Walk(Sampler& sampler, llvm::raw_ostream& out);

  /// Takes an event's number or name with any values, or a command. Returns false for `quit`.
  bool obey(llvm::StringRef line);

  /// Writes the events so far as a log.
  void write_log(llvm::raw_ostream& out) const;

  /// Whether an event or a command has been refused, or a deadline missed.
  bool has_refused() const { return has_refused_; }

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

  const State& state() const { return snapshots_.back().timed.state; }
  std::vector<NamedSymbol> choices() const;
  std::optional<NamedSymbol> find_symbol(llvm::StringRef word) const;
  std::optional<ExprId> read_values(NamedSymbol chosen, llvm::StringRef text);
  void take(NamedSymbol chosen, llvm::StringRef values);
  void wait(llvm::StringRef time);
  void commit(SimulatedStep result);
  void go_back_to(std::size_t snapshot);
  void show_next_timer();
  void refuse_word(llvm::StringRef word);
  void refuse(const std::string& why);
  void show();
  void print(const std::string& line);

  LazyDfa& dfa_;
  Simulator simulator_;
  const Protocol& protocol_;
  const Alphabet& alphabet_;
  Sampler& sampler_;
  const Examples& examples_;
  llvm::raw_ostream& out_;
  Literals start_;
  std::vector<Step> trace_;
  /// The first is the start state, and the last the present one.
  std::vector<Snapshot> snapshots_;
  bool has_refused_ = false;
};

}  // namespace gtc::monitor
