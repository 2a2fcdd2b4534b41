// Reads a record of a log as an event, and finds the symbols that the event can be.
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
#include "compiler/model/items.h"
#include "monitor/engine/cell_values.h"
#include "monitor/log/mapping.h"

namespace gtc::monitor {

/// The sender and the receivers of an event. An empty name means that the log gives none.
struct Route {
  std::string_view from;
  llvm::SmallVector<std::string_view, 2> to;
};

/// An event as the log has it. Its texts point into its record.
struct Observation {
  const Record* record = nullptr;
  std::string_view label;
  std::string_view performative;
  Route route;
  /// What the parts that `read_parts` has packed point into, until the next `observe`.
  mutable PackedParts packed = {};
};

using Symbols = llvm::SmallVector<SymbolId, 2>;

/// Classifies the records of a log by a protocol's alphabet. It never changes once it is made, so
/// the threads that read a log can share one.
class EventClassifier {
 public:
  /// Asks `mapping` for the values that the messages look at, and for no others.
  EventClassifier(const Protocol& protocol, const Alphabet& alphabet, Mapping& mapping);

  /// Fills in `event`. Returns what makes the record malformed, or null.
  const char* observe(const Record& record, Observation& event) const;

  /// The symbols of an event, with `roles` in place of its route. Empty if it matches no message.
  /// There can be several, since plain text has no type: `1` may be the int of one message and the
  /// string of another. The fields in `open` count as having any value.
  Symbols symbols(const Observation& event, const Route& roles,
                  llvm::ArrayRef<SlotId> open = {}) const;

  /// An event that would match a timer's message but for the type of a field would silently miss
  /// that timer. Returns the error for such an event. Fields that a message of `symbol` lists are
  /// not suspected.
  std::optional<std::string> mistyped_for_timer(const Observation& event, const Route& roles,
                                                SymbolId symbol) const;

  /// Sets the values that conditions read of an event of `symbol`. A sender or a receiver that
  /// plays a role is given by the role's name.
  void read_parts(const Observation& event, const Route& roles, SymbolId symbol,
                  Values& parts) const;
  /// The same for a well-formed record whose agents are its roles. It fills in no more of `event`
  /// than the parts need.
  void read_parts(const Record& record, SymbolId symbol, Observation& event, Values& parts) const;

  /// Returns an entry for each variable, of which only those of the inputs are set. Throws Failure
  /// if the record lacks an input, or has it in another type.
  Values read_inputs(const Record& record) const;
  /// Whether the record has a value for at least one input.
  bool gives_inputs(const Record& record) const;
  /// Whether the record has an input and no label, and so is not an event.
  bool only_gives_inputs(const Record& record) const;

  /// Appends the names in a cell to `route.to`. Plain text is split only if the spec has
  /// multicasts, or reads `receivers`.
  void read_receivers(const Cell& cell, Route& route) const;

  /// The slot of each field that a message lists.
  const auto& fields() const { return fields_; }

 private:
  /// A field that messages of timers list with the same types, or with values of the same types.
  struct TimerField {
    /// Those types, without the values.
    FieldPattern types;
    SlotId slot;
    bool has_fixed_value;
    /// The messages that list the field in this way, sorted.
    std::vector<MessageId> messages = {};

    bool is_mistyped_in(const Record& record) const;
    std::string explain(const Record& record, const Message& meant) const;
  };

  /// The field that one of the alphabet's tests reads, if it tests a field.
  struct TestedField {
    SlotId slot;
    FieldForm form;
  };

  struct ReadPart {
    PartId id;
    EventPart::Kind kind;
    /// For an array, the type of its items.
    FieldType type;
    /// Where the record has the part, if that is a field.
    SlotId slot;
    bool is_untyped_key = false;
  };

  using Decisions = llvm::SmallVector<gt::detail::Decision>;

  void add_next_nodes(gt::detail::Decision from, const Record& record, Decisions& nodes) const;
  Symbols read_fields(gt::detail::Decision first, const Record& record,
                      llvm::ArrayRef<SlotId> open) const;
  static gt::Value read_field(const ReadPart& part, const Observation& event);
  void want_fields(Mapping& mapping);
  void want_data(Mapping& mapping);
  ReadPart plan_part(PartId id, SymbolId symbol) const;
  void split_receivers();
  void list_timer_fields();

  const Protocol& protocol_;
  const Alphabet& alphabet_;
  Classifier tables_;
  SlotId label_;
  std::optional<SlotId> from_;
  std::optional<SlotId> to_;
  std::optional<SlotId> performative_;
  llvm::MapVector<std::string_view, SlotId, std::map<std::string_view, unsigned>> fields_;
  std::vector<TestedField> tested_;
  IdVector<SymbolId, llvm::SmallVector<ReadPart, 1>> parts_;
  std::vector<std::pair<VariableId, SlotId>> inputs_;
  std::vector<TimerField> timer_fields_;
  /// Whether plain text is split into receivers, unless it is one of `role_names_`.
  bool splits_receivers_ = false;
  llvm::StringSet<> role_names_;
};

}  // namespace gtc::monitor
