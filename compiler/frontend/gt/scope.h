// The symbol table for the messages, definitions and micro-protocols of a spec.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "compiler/frontend/gt/roles.h"
#include "compiler/model/protocol.h"

namespace gtc::gt_frontend {

enum class MicroProtocolId : std::uint32_t {};

/// Declares names in a protocol, and resolves them. A lookup that fails reports an error, unless
/// the cause is an unknown value.
class Scope {
 public:
  /// What a name can refer to. All three kinds share one namespace.
  using Entity = std::variant<MessageId, DefinitionId, MicroProtocolId>;

  Scope(Context& context, Numbers& numbers, const Roles& roles, Protocol& protocol)
      : context_(context), numbers_(numbers), roles_(roles), protocol_(protocol) {}

  /// A duplicate is reported, and still gets an id, so that the rest of it can be checked.
  MessageId declare_message(const tree::Member& member);
  DefinitionId declare_definition(const tree::Member& member);
  /// Declares `member` as a name for `entity`. Returns the name with its indices evaluated.
  std::string declare(const tree::Member& member, Entity entity);
  /// Whether an index was unknown, so that some names may be missing.
  bool has_gaps() const { return has_gaps_; }

  /// Resolves `name` with the indices of `member`. With fewer indices than a family of messages
  /// has, it gives all the members that start with them. Empty on failure. `name` differs from the
  /// member's own if that is a parameter.
  llvm::SmallVector<Entity, 1> entities(std::string_view name, const tree::Member& member);
  /// Resolves names that must be messages. The result is sorted and distinct.
  std::vector<MessageId> messages(std::span<const tree::Member> members);

  bool is_declared(std::string_view name) const { return entries_.count(name) != 0; }
  bool is_family(std::string_view name) const;
  /// The definition named `main`. Reports an error if there is none.
  std::optional<DefinitionId> main();

  std::vector<Family> families() const;

  /// Warns of each message and micro-protocol that was never looked up.
  void report_unused();

 private:
  struct Declared {
    Entity entity;
    Span span;
    bool is_used = false;
  };

  /// The declarations that share one name. They are all of one kind, with the same number of
  /// indices.
  using Members = std::map<Indices, Declared>;

  void report_clash(const std::string& name, const Declared& first, const Declared& second,
                    bool has_same_indices);
  void report_missing(std::string_view name, const tree::Member& member, bool definitions_too);
  void report_out_of_range(std::string_view name, const Indices& indices, Span use);

  Context& context_;
  Numbers& numbers_;
  const Roles& roles_;
  Protocol& protocol_;
  llvm::StringMap<Members> entries_;
  /// In the order of declaration.
  std::vector<std::string_view> names_;
  bool has_gaps_ = false;
};

}  // namespace gtc::gt_frontend
