// Tells the user of a walk by hand with which keys each event can come.
#pragma once

#include <string>
#include <vector>

#include "compiler/data/keyed_branches.h"
#include "monitor/engine/program.h"

namespace gtc::monitor {

class KeyMenu {
 public:
  KeyMenu(const MonitorProgram& program, const State& state) : program_(program), state_(state) {}

  /// "; for id 1, id 2 or a new id". It is empty unless the symbol is taken inside an `each`.
  std::string describe_keys(SymbolId symbol);
  /// "for id 3, pay waits for confirm", for the branches that `describe_keys` has left out.
  const std::vector<std::string>& locks() const { return locks_; }

 private:
  /// Notes the lock, if a constraint holds the symbol back in the branch.
  bool is_locked(SymbolId symbol, const KeyedBranch& branch);

  const MonitorProgram& program_;
  const Protocol& protocol_ = program_.protocol();
  const State& state_;
  std::vector<std::string> locks_;
};

}  // namespace gtc::monitor
