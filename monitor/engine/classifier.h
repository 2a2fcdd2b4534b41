// From a record to an event, and from the event to the symbols that it can be.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringSet.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/model/examples.h"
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
  Symbols symbols(const Observation& event, const Route& roles) const {
    return symbols(event, roles, {});
  }

  /// What is wrong with an event of `symbol` that would match a timer's message but for the type of
  /// a field, and so would pass the timer by. A field that a message of the symbol lists is in
  /// order.
  std::optional<std::string> mistyped_for_timer(const Observation& event, const Route& roles,
                                                SymbolId symbol) const;

  /// Sets what conditions read of an event of `symbol`. A sender or receiver goes by its role, if
  /// it plays one.
  void read_parts(const Observation& event, const Route& roles, SymbolId symbol,
                  Values& parts) const;

  /// A value for each variable, which means something for the inputs. Throws Failure if the record
  /// lacks one, or has it in another type.
  Values read_inputs(const Record& record) const;
  bool gives_inputs(const Record& record) const;
  /// Whether it has an input, and no label.
  bool only_gives_inputs(const Record& record) const;

  void read_receivers(const Cell& cell, Route& route) const;

  /// The slot of each field that a message lists.
  const auto& fields() const { return fields_; }

 private:
  /// A field that messages of timers list with one type, or with values of one type.
  struct TimerField {
    std::string_view name;
    SlotId slot;
    FieldType type;
    bool has_fixed_value;
    /// Sorted.
    std::vector<MessageId> messages = {};

    bool is_mistyped_in(const Record& record) const;
  };

  /// The fields in `open` may have any value.
  Symbols symbols(const Observation& event, const Route& roles, llvm::ArrayRef<SlotId> open) const;
  Symbols read_fields(gt::detail::Decision first, const Record& record,
                      llvm::ArrayRef<SlotId> open) const;
  void want_data(Mapping& mapping);
  void list_timer_fields();

  struct ReadPart {
    PartId id;
    /// Of a field.
    SlotId slot;
  };

  const Protocol& protocol_;
  const Alphabet& alphabet_;
  SlotId label_;
  std::optional<SlotId> from_;
  std::optional<SlotId> to_;
  std::optional<SlotId> performative_;
  llvm::MapVector<std::string_view, SlotId, std::map<std::string_view, unsigned>> fields_;
  /// For each of the alphabet's tests that reads a field.
  std::vector<SlotId> tested_slots_;
  IdVector<SymbolId, llvm::SmallVector<ReadPart, 1>> parts_;
  std::vector<std::pair<VariableId, SlotId>> inputs_;
  std::vector<TimerField> timer_fields_;
  /// Empty unless a message is a multicast.
  llvm::StringSet<> role_names_;
};

/// One value, unless the cell is text.
llvm::SmallVector<gt::Value, 3> values_of(const Cell& cell, char separator);

/// Nothing if the cell cannot be read as that type.
std::optional<gt::Value> value_of(const Cell& cell, char separator, FieldType type);

}  // namespace gtc::monitor
