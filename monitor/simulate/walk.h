// Stepping through a protocol by hand.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <optional>
#include <string>
#include <vector>

#include "monitor/simulate/player.h"
#include "monitor/simulate/sampler.h"

namespace gtc::monitor {

class Walk {
 public:
  /// Shows the start.
  Walk(Sampler& sampler, llvm::raw_ostream& out);

  /// Takes an event's number or name with any values, or a command. Returns false for `quit`.
  bool obey(llvm::StringRef line);

  /// The events so far.
  void write_log(llvm::raw_ostream& out) const;

  /// Whether an event or a command has been refused, or a deadline missed.
  bool has_refused() const { return has_refused_; }

 private:
  /// What an event or a wait has led to.
  struct Stop {
    Moment moment;
    /// The length of the trace by then.
    std::size_t length;
  };

  /// An event or a timeout.
  struct Step {
    Sample event;
    NameId name;
    Duration time;
  };

  const State& state() const { return stops_.back().moment.state; }
  std::vector<NamedSymbol> choices() const;
  std::optional<NamedSymbol> find_symbol(llvm::StringRef word) const;
  std::optional<ExprId> read_values(NamedSymbol chosen, llvm::StringRef text);
  void take(NamedSymbol chosen, llvm::StringRef values);
  void wait(llvm::StringRef time);
  void play(Turn turn);
  void go_back_to(std::size_t stop);
  void show_next_timer();
  void refuse_word(llvm::StringRef word);
  void refuse(const std::string& why);
  void show();
  void say(const std::string& line);

  LazyDfa& dfa_;
  Player player_;
  const Protocol& protocol_;
  const Alphabet& alphabet_;
  Sampler& sampler_;
  const Examples& examples_;
  llvm::raw_ostream& out_;
  Literals start_;
  std::vector<Step> trace_;
  /// The first is the start.
  std::vector<Stop> stops_;
  bool has_refused_ = false;
};

}  // namespace gtc::monitor
