// Writes a protocol's variables, collections and actions as plain C++.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "backends/cpp/data/collection_code.h"
#include "backends/cpp/text_template.h"
#include "compiler/model/examples.h"

namespace gtc::cpp {

class ExpressionCode;

/// The names and types of the variables and of what is read of an event, and the code of the
/// actions.
class DataCode {
 public:
  /// A table monitor has `capacities`, and a lazy one has none. Throws TooLarge if a variable is
  /// given a literal that does not fit.
  DataCode(const Protocol& protocol, const Alphabet& alphabet,
           const std::optional<Capacities>& capacities);

  /// Numbers the actions in the order of their first use. ActionId::none is 0.
  std::uint32_t number(ActionId action);
  std::size_t action_count() const { return actions_.size(); }
  /// The number of the action that tests the protocol's assumptions.
  std::uint32_t assumed() const { return assumed_; }

  struct AllActions {
    /// Those that have numbers, and then the relaxed ones.
    std::vector<ActionId> actions;
    /// With collections: for each action that has a number, the two that tell why it failed. See
    /// Relaxation.
    std::vector<std::array<std::uint32_t, 2>> relaxed = {};
  };
  AllActions all_actions() const;

  /// The name of a function that takes the `Values`, the `Observed` and a CheckedArithmetic, and
  /// gives the value of the expression.
  std::string function_for(ExprId formula);
  /// A hash of the variables, and without collections, of the actions that have numbers. It must
  /// come out the same in every release.
  std::uint64_t fingerprint() const;
  /// The rest of the fingerprint, once every action and formula is known. It is 0 if there are no
  /// collections and no formulas.
  std::uint64_t final_fingerprint() const;

  const Protocol& protocol() const { return protocol_; }
  Expressions& expressions() const { return expressions_; }
  bool is_table() const { return capacity_.has_value(); }
  std::size_t string_capacity() const { return capacity_.value_or(0); }
  const CollectionCode& collections() const { return collections_; }
  std::size_t capacity_of(CollectionId id) const { return collections_.capacity(id); }
  bool has_collections() const { return expressions_.collection_count() != 0; }
  bool has_formulas() const { return !formulas_.empty(); }
  /// Whether an action can be tested without a copy of the values. See Note [Drafts].
  bool has_drafts() const { return is_table() && has_collections(); }
  /// `constexpr` or `inline`, for the functions that read values.
  const char* specifier() const {
    return is_table() || !has_collections() ? "constexpr" : "inline";
  }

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
  /// For each set of parts but the empty one, the `case` labels of the symbols that have it.
  std::map<std::set<ExprId>, std::string> cases_by_parts() const;
  const EventPart& event_part(ExprId leaf) const {
    return expressions_[id_at<PartId>(expressions_[leaf].number)];
  }
  const std::string& member(PartId part) const { return part_names_[index(part)]; }
  const std::string& member(ExprId part) const { return part_names_[expressions_[part].number]; }

  /// The member of `detail::Values` for a variable, its type, and the code that converts `value`
  /// for storing in it.
  const std::string& variable(VariableId id) const { return value_names_[index(id)]; }
  std::string held_type(FieldType type) const;
  std::string held(FieldType type, const std::string& value) const;

  /// Fills the holes of the templates that depend on the variables and the actions. Every action
  /// must have been numbered by now.
  void fill(Holes& holes) const;

 private:
  /// Defines `Inputs` and `Vars`, and in the namespace `detail`, `Values`, `Observed` and `State`.
  std::string types() const;
  std::string observed_type() const;
  std::string state_type() const;
  std::string members(const std::vector<std::string>& names,
                      llvm::function_ref<bool(const Variable&)> is_wanted,
                      llvm::function_ref<std::string(FieldType)> type_of) const;
  std::string first_values(ExpressionCode writer) const;
  std::string observations() const;
  void fill_functions(Holes& holes, const CollectionPlan& plan) const;
  void fill_variables(Holes& holes) const;
  void check_fits(VariableId variable, ExprId value) const;

  const Protocol& protocol_;
  const Alphabet& alphabet_;
  Expressions& expressions_;
  std::optional<std::size_t> capacity_;
  IdVector<SymbolId, std::set<ExprId>> parts_;
  /// The members of `Vars`: those of the variables, and then those of the collections.
  std::vector<std::string> variable_names_;
  /// The same in `Values`, where a lazy monitor's engine needs one name for itself.
  std::vector<std::string> value_names_;
  CollectionCode collections_;
  std::vector<std::string> part_names_;
  std::vector<ActionId> actions_{ActionId::none};
  std::map<ActionId, std::uint32_t> numbers_{{ActionId::none, 0}};
  std::vector<ExprId> formulas_;
  std::uint32_t assumed_;
};

/// Whether the part is an event's array or its receivers, and not one value.
inline bool is_array_part(const EventPart& part) {
  return part.kind == EventPart::Kind::items || part.kind == EventPart::Kind::receivers;
}

/// Whether a search for this value may be made ahead, once for a whole function. A float of the
/// event may overflow, which must count only if the search is reached.
inline bool is_simple_key(const Expr& value) {
  return value.operands.empty() && value.op != Op::element && value.type != FieldType::floating;
}

/// The C++ type that a field of this type has in a message's struct.
std::string_view cpp_type(FieldType type);

/// The code that reads a field of this type from the gt::Event named `event`.
std::string field_reading(std::string_view event, std::string_view field, FieldType type);

/// Whether all the events of a message have the same label, so that its struct needs none.
bool has_one_label(const Message& message);

}  // namespace gtc::cpp
