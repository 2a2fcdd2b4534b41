// From a record to an event, and from the event to the symbols that it can be.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringSet.h>

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "compiler/model/alphabet.h"
#include "monitor/log/mapping.h"

namespace gtc::monitor {

/// An empty name is an absent one.
struct Route {
  std::string_view from;
  llvm::SmallVector<std::string_view, 2> to;
};

/// An event as the log has it. It lasts as long as its record.
struct Observation {
  const Record* record = nullptr;
  std::string_view label;
  std::string_view performative;
  Route route;
};

using Symbols = llvm::SmallVector<SymbolId, 2>;

class Interpreter {
 public:
  /// Asks `mapping` for the values that the messages look at, and for no others.
  Interpreter(const Protocol& protocol, const Alphabet& alphabet, Mapping& mapping);

  /// Returns what is wrong with the record, or null.
  const char* observe(const Record& record, Observation& event) const;

  /// With `roles` for its route. Empty if it matches no message. Text has no type, so it can be
  /// several: `1` may be the int of one message and the string of another.
  Symbols symbols(const Observation& event, const Route& roles) const;

  /// The slot of each field that a message lists.
  const auto& fields() const { return fields_; }

 private:
  Symbols read_fields(gt::detail::Decision first, const Record& record) const;
  void read_receivers(const Cell& cell, Route& route) const;

  const Alphabet& alphabet_;
  SlotId label_;
  std::optional<SlotId> from_;
  std::optional<SlotId> to_;
  std::optional<SlotId> performative_;
  llvm::MapVector<std::string_view, SlotId, std::map<std::string_view, unsigned>> fields_;
  /// For each of the alphabet's tests that reads a field.
  std::vector<SlotId> tested_slots_;
  /// Empty unless a message is a multicast.
  llvm::StringSet<> role_names_;
};

/// One value, unless the cell is text.
llvm::SmallVector<gt::Value, 3> values_of(const Cell& cell, char separator);

bool has_label(const Message& message, std::string_view label);

}  // namespace gtc::monitor
