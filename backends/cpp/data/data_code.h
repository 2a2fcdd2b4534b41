// Writes a protocol's variables, conditions and assignments as plain C++.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "backends/cpp/text_template.h"
#include "compiler/model/examples.h"

namespace gtc::cpp {

/// The names and types of the variables and of what is read of an event, and the code of the
/// actions.
class DataCode {
 public:
  /// Strings have a `capacity` in a table monitor, and none in a lazy one. Throws TooLarge if a
  /// variable is given a literal that is longer.
  DataCode(const Protocol& protocol, const Alphabet& alphabet, std::optional<std::size_t> capacity);

  /// Numbers the actions in the order of their first use. ActionId::none is 0.
  std::uint32_t number(ActionId action);
  /// A hash of the variables, and of the actions that have numbers. It must come out the same in
  /// every release.
  std::uint64_t fingerprint() const;

  /// False if only timers read values. The monitor's saved states are then those of a protocol
  /// without data.
  bool saves_values() const;
  bool has_inputs() const;
  bool has_strings() const;
  /// Whether the first value of some variable can be out of range.
  bool can_start_badly() const;
  /// The number of bytes that the values add to a table monitor's saved state.
  std::size_t saved_bytes() const;

  /// The parts that are read of a symbol's events, and the member of `detail::Observed` for each.
  const std::set<ExprId>& parts(SymbolId symbol) const { return parts_[symbol]; }
  const EventPart& event_part(ExprId leaf) const {
    return expressions_[id_at<PartId>(expressions_[leaf].number)];
  }
  const std::string& member(ExprId part) const { return part_names_[expressions_[part].number]; }

  /// Fills the holes of the templates that depend on the variables and the actions. Every action
  /// must have been numbered by now.
  void fill(Holes& holes) const;

 private:
  /// Defines `Inputs` and `Vars`, and in the namespace `detail`, `Values`, `Observed` and `State`.
  std::string types() const;
  std::string first_values() const;
  std::string observations() const;
  std::string held_type(FieldType type) const;
  std::string members(llvm::function_ref<bool(const Variable&)> is_wanted,
                      llvm::function_ref<std::string(FieldType)> type_of) const;
  std::string expression(ExprId id) const;
  std::string operand(ExprId id) const;
  std::string held(FieldType type, const std::string& value) const;
  std::string function(std::size_t number) const;
  void check_fits(VariableId variable, ExprId value) const;

  const Protocol& protocol_;
  const Alphabet& alphabet_;
  Expressions& expressions_;
  std::optional<std::size_t> capacity_;
  IdVector<SymbolId, std::set<ExprId>> parts_;
  std::vector<std::string> variable_names_;
  std::vector<std::string> part_names_;
  std::vector<ActionId> actions_{ActionId::none};
  std::map<ActionId, std::uint32_t> numbers_{{ActionId::none, 0}};
  /// The number of the action that tests the protocol's assumptions.
  std::uint32_t assumed_;
};

/// The C++ type that a field of this type has in a message's struct.
std::string_view cpp_type(FieldType type);

/// The code that reads a field of this type from the gt::Event named `event`.
std::string field_reading(std::string_view event, std::string_view field, FieldType type);

/// Whether all the events of a message have the same label, so that its struct needs none.
bool has_one_label(const Message& message);

}  // namespace gtc::cpp
