// From a record to the messages that it can be, and their values.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <optional>
#include <string>
#include <vector>

#include "monitor/bspl/attachments.h"
#include "monitor/log/mapping.h"

namespace gtc::bspl {

using Names = llvm::SmallVector<std::string_view, 4>;

/// The agents that `--agent` gives each role. Throws Failure if an option does not suit the
/// protocol.
IdVector<ParameterId, std::vector<std::string>> read_agents(
    const Protocol& protocol, const std::vector<std::string>& options);

/// What a record calls the parameter.
std::string field_of(const Parameter& parameter);

/// Reads the sender, the receivers and the parameters of a record, and tells which forms it fits.
class RecordReader {
 public:
  /// The slots that hold an event's own parts.
  struct Slots {
    monitor::SlotId label;
    monitor::SlotId from;
    monitor::SlotId to;
    std::optional<monitor::SlotId> conversation = {};
  };

  /// Asks `mapping` for every parameter. A fixed role with no `agents` goes by its name.
  RecordReader(const Plan& plan, IdVector<ParameterId, std::vector<std::string>> agents,
               monitor::Mapping& mapping);

  const Slots& slots() const { return slots_; }
  monitor::SlotId slot(ParameterId parameter) const { return fields_[parameter]; }

  /// The forms with the record's label.
  llvm::ArrayRef<FormId> named(const monitor::Record& record) const;

  /// Makes the record the current one. It must outlast the calls that follow.
  void take(const monitor::Record& record);
  std::string_view from() const { return from_; }
  /// The receivers, each once, in the order of the record.
  const Names& to() const { return to_; }

  /// Whether the record's sender and receivers can be the form's.
  bool fits_route(const Form& form) const;
  /// The first parameter that the record lacks, or has in spite of a `nil`. Null if there is none.
  const Use* misfit(const Form& form) const;
  /// The receivers who play no fixed role of the form.
  Names other_receivers(const Form& form) const;
  /// Fills in the payload, and the roles that the record names in fields of their own.
  void read(const Form& form, Values& values);

  /// The record's value for a parameter. An empty cell of a table is absent.
  monitor::Cell cell(const monitor::Record& record, ParameterId parameter) const {
    const monitor::Cell& found = record.cells[fields_[parameter]];
    return found.kind == monitor::Cell::Kind::text && found.text.empty() ? monitor::Cell() : found;
  }

  /// The value of a role that these agents play. It lasts until the next record.
  monitor::Cell cell_of(ParameterId role, llvm::ArrayRef<std::string_view> agents);

 private:
  bool plays(std::string_view agent, ParameterId role) const;

  const Plan& plan_;
  const Protocol& protocol_;
  IdVector<ParameterId, std::vector<std::string>> agents_;
  Slots slots_;
  IdVector<ParameterId, monitor::SlotId> fields_;
  llvm::StringMap<std::vector<FormId>> forms_;
  bool has_multicast_ = false;

  const monitor::Record* record_ = nullptr;
  std::string_view from_;
  Names to_;
  llvm::BumpPtrAllocator texts_;
};

/// Whether the parameter names something: a key, a mapped key or a role. Such values are compared
/// as text, so that `7` and `"7"` are one enactment, as they are one conversation.
bool is_identifier(const Parameter& parameter);

/// Compares the values of a parameter that is no identifier. Those of different JSON types differ,
/// and so do lists with such items. Text has no type, and equals whatever is spelt the same.
bool is_same_value(const monitor::Cell& first, const monitor::Cell& second);

/// The members of a set's value, or the one agent of another role's.
Names members_of(std::string_view value);

/// Whether a set's value has the agent. Takes logarithmic time.
bool has_member(std::string_view set, std::string_view agent);

}  // namespace gtc::bspl
