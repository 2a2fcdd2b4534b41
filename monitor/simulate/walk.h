// Stepping through a protocol by hand.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <optional>
#include <string>
#include <vector>

#include "monitor/judge/checker.h"
#include "monitor/simulate/examples.h"

namespace gtc::monitor {

class Walk {
 public:
  /// Shows the start.
  Walk(Checker& checker, const Examples& examples, llvm::raw_ostream& out);

  /// Takes an event's number or name, or a command. Returns false for `quit`.
  bool obey(llvm::StringRef line);

  /// Whether an event or a command has been refused.
  bool has_refused() const { return has_refused_; }

 private:
  std::optional<SymbolId> find_symbol(llvm::StringRef word) const;
  void take(SymbolId symbol);
  void go_back_to(std::size_t length);
  void refuse_word(llvm::StringRef word);
  void refuse(const std::string& why);
  void show();
  void say(const std::string& line);

  Checker& checker_;
  const Protocol& protocol_;
  const Alphabet& alphabet_;
  const Examples& examples_;
  llvm::raw_ostream& out_;
  std::vector<SymbolId> trace_;
  /// One more than the trace has events.
  std::vector<State> states_;
  bool has_refused_ = false;
};

}  // namespace gtc::monitor
