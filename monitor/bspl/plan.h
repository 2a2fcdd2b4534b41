// What judging each message of an information protocol takes, worked out once.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <map>
#include <memory>
#include <vector>

#include "compiler/model/bspl.h"

namespace gtc::bspl {

enum class LevelId : std::uint32_t {};
enum class FormId : std::uint32_t {};

/// A key, and so the enactments that its values identify.
struct Level {
  Key key;
  /// No message that has it has a part of it as a key. Its enactments are the conversations.
  bool is_outermost = false;
  /// Whether each of its enactments must be complete.
  bool is_public = false;
  /// The public `out` parameters that it or a nested key determines.
  std::vector<ParameterId> goals = {};
  /// The messages that have it.
  std::vector<FormId> forms = {};
  /// The other parameters that it determines.
  std::size_t binding_count = 0;
  /// A guess at the senders and receivers of all its messages.
  std::size_t history_size = 0;
};

struct Operand {
  ParameterId parameter;
  /// `any` too for an `in` that is known from the start.
  Adornment adornment;
  /// The place of its key in Form::levels.
  std::uint32_t level;
  /// Otherwise it is `nil`, or a part of that key.
  bool has_binding;

  bool is_carried() const { return adornment != Adornment::nil; }
  bool must_be_unknown() const { return adornment == Adornment::out || !is_carried(); }
};

/// A schema, or what several that a record fits alike have in common.
struct Form {
  bool carries(ParameterId parameter) const {
    return (carried_bits >> (index(parameter) % 64) & 1U) != 0 &&
           (bits_are_exact || std::ranges::binary_search(carried, parameter));
  }

  FormId id;
  SchemaId source;
  const Schema* schema;
  /// The first schema with the same name, roles and carried parameters.
  SchemaId shape{};
  /// Its own key first.
  llvm::SmallVector<LevelId, 2> levels = {};
  /// The place there of its conversation's.
  std::uint32_t outermost = 0;
  std::vector<Operand> operands = {};
  /// The parts of its levels' keys that it does not carry.
  std::vector<ParameterId> implied = {};
  /// The mapped parameters whose relation it can add to.
  std::vector<ParameterId> maps = {};
  /// The subroles that it can bind, or whose sets it can.
  std::vector<ParameterId> subroles = {};
  /// For a subrole that it binds as a party: that operand, and the set that its sender must know.
  std::vector<std::pair<Operand, Operand>> needs = {};

  /// Sorted.
  std::vector<ParameterId> carried = {};
  std::uint64_t carried_bits = 0;
  bool bits_are_exact = false;
};

class Plan {
 public:
  /// `is_fixed` says which of BSPL's roles have their agents from the start. An enactment binds the
  /// others.
  Plan(const Protocol& protocol, IdVector<ParameterId, bool> is_fixed);

  const Protocol& protocol() const { return protocol_; }
  bool is_fixed(ParameterId role) const { return is_fixed_[role]; }
  bool has_keyless_message() const { return has_keyless_message_; }

  /// The first has the empty key.
  const IdVector<LevelId, Level>& levels() const { return levels_; }
  const Form& operator[](FormId id) const { return *forms_[index(id)]; }
  const Form& operator[](SchemaId id) const { return *forms_[index(id)]; }

  /// Has only the demands that all of these make. They must have one shape.
  const Form& common_form(const std::vector<FormId>& forms);

 private:
  LevelId level_of(const Key& key);
  std::uint32_t place_of(const Key& key, Form& form);
  Operand operand(ParameterId id, Adornment adornment, const Key& key, Form& form);
  void add_operands(Form& form);
  void add_constraints(Form& form) const;
  void add_goals();

  const Protocol& protocol_;
  IdVector<ParameterId, bool> is_fixed_;
  IdVector<ParameterId, std::vector<ParameterId>> constrained_by_;
  bool has_keyless_message_;
  IdVector<LevelId, Level> levels_;
  std::map<Key, LevelId> level_ids_;
  std::vector<std::unique_ptr<Form>> forms_;
  std::map<std::vector<FormId>, FormId> common_forms_;
};

}  // namespace gtc::bspl
