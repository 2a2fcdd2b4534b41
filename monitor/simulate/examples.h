// An event of each symbol, found by following the decision diagram backwards.
#pragma once

#include <llvm/Support/JSON.h>

#include <optional>
#include <string>
#include <vector>

#include "compiler/model/alphabet.h"

namespace gtc::monitor {

class Examples {
 public:
  /// Throws Failure if a field has a name that a log keeps for something else.
  Examples(const Protocol& protocol, const Alphabet& alphabet);

  /// No symbol stands for the events that match no message. A symbol has no example only if it is a
  /// timeout, or its events all have an empty label: no log can give those.
  bool has(std::optional<SymbolId> symbol) const { return arrivals_[decision(symbol)].has_value(); }

  /// Writes the event's attributes, as `gtc monitor` reads them.
  void write(std::optional<SymbolId> symbol, llvm::json::OStream& json) const;

 private:
  /// How a decision is first reached: by this value, if any, in that test.
  struct Arrival {
    gt::detail::Decision from;
    std::optional<Literal> value;
  };

  gt::detail::Decision decision(std::optional<SymbolId> symbol) const {
    return symbol ? index(*symbol) : classifier_.symbol_count;
  }

  const gt::detail::Test& test(gt::detail::Decision decision) const {
    return classifier_.tests[decision - classifier_.symbol_count - 1];
  }

  gt::detail::Classifier classifier_;
  std::vector<std::optional<Arrival>> arrivals_;
};

/// As an attribute, in seconds.
void write_time(Duration time, llvm::json::OStream& json);

}  // namespace gtc::monitor
