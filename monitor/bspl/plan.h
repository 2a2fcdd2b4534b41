// What the validator needs to know of each key and message of an information protocol, worked out
// once before any record is read.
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

/// One key of the protocol, which is a set of parameters. Each binding of the key is an enactment
/// *at this level*.
struct Level {
  Key key;
  /// Whether it is the smallest key of some message. Its enactments are then the conversations.
  bool is_outermost = false;
  /// Whether each of its enactments must be complete.
  bool is_public = false;
  /// The public `out` parameters that this key or a nested one determines. An enactment is complete
  /// when they are bound.
  std::vector<ParameterId> goals = {};
  /// The messages that are in its enactments.
  std::vector<FormId> forms = {};
  /// The number of other parameters that the key determines.
  std::size_t binding_count = 0;
  /// An estimate of the entries in an enactment's history, for reserving memory.
  std::size_t history_size = 0;
};

/// One parameter of a message.
struct Operand {
  ParameterId parameter;
  /// An `in` that every role knows from the start counts as `any`.
  Adornment adornment;
  /// The index in Form::levels of the parameter's key.
  std::uint32_t level;
  /// Whether its value is stored as a Binding. It is not if it is `nil`, or a part of that key.
  bool has_binding;

  bool is_carried() const { return adornment != Adornment::nil; }
  bool must_be_unknown() const { return adornment == Adornment::out || !is_carried(); }
};

/// A message as the validator sees it. Usually this is one schema. If a record fits several schemas
/// equally well, its form has only what they have in common.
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
  /// The keys of the message and of its parameters. The message's own comes first.
  llvm::SmallVector<LevelId, 2> levels = {};
  /// The index in `levels` of the key that identifies its conversation.
  std::uint32_t outermost = 0;
  std::vector<Operand> operands = {};
  /// The parts of its levels' keys that it does not carry.
  std::vector<ParameterId> implied = {};
  /// The mapped parameters whose relation it can add to.
  std::vector<ParameterId> maps = {};
  /// The subroles that it can bind, or whose sets it can.
  std::vector<ParameterId> subroles = {};
  /// For each subrole that it binds as its sender or receiver: that operand, and the set that the
  /// sender must know in order to choose a member.
  std::vector<std::pair<Operand, Operand>> needs = {};

  /// The parameters that it has a value for, sorted. Each sets the bit of its number modulo 64.
  std::vector<ParameterId> carried = {};
  std::uint64_t carried_bits = 0;
  bool bits_are_exact = false;
};

/// The levels and the forms of a protocol.
class Plan {
 public:
  /// `is_fixed` says which of BSPL's roles have their agents from the start. An enactment binds the
  /// others.
  Plan(const Protocol& protocol, IdVector<ParameterId, bool> is_fixed);

  const Protocol& protocol() const { return protocol_; }
  bool is_fixed(ParameterId role) const { return is_fixed_[role]; }
  bool has_keyless_message() const { return has_keyless_message_; }

  /// The first level has the empty key.
  const IdVector<LevelId, Level>& levels() const { return levels_; }
  const Form& operator[](FormId id) const { return *forms_[index(id)]; }
  const Form& operator[](SchemaId id) const { return *forms_[index(id)]; }

  /// The form that demands only what all of these do. They must have the same `shape`.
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
