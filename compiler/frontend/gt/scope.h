// The names that a file declares, and the errors of using them.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <optional>
#include <string>
#include <variant>

#include "compiler/frontend/gt/syntax.h"
#include "compiler/model/protocol.h"

namespace gtc::gt_frontend {

/// Declares names into a protocol and resolves them. A lookup that fails has reported why.
class Scope {
 public:
  /// Messages and definitions share one namespace.
  using Entity = std::variant<MessageId, DefinitionId>;

  Scope(const Syntax& syntax, Protocol& protocol, Diagnostics& diagnostics)
      : syntax_(syntax), protocol_(protocol), diagnostics_(diagnostics) {}

  /// A duplicate is reported, and still gets an id, so that the rest of it can be checked.
  void declare_role(GtParser::WordContext* word);
  MessageId declare_message(GtParser::NameContext* name);
  DefinitionId declare_definition(GtParser::NameContext* name);

  std::optional<RoleId> role(GtParser::WordContext* word);
  std::optional<MessageId> message(GtParser::NameContext* name);
  std::optional<Entity> entity(GtParser::NameContext* name);
  std::optional<DefinitionId> main(FileId file);

  /// What a name or a string stands for.
  std::string text(GtParser::WordContext* word);
  std::string text(antlr4::tree::TerminalNode* string);

  /// The same for a role or performative, where an empty string would mean an absent one.
  std::string nonempty_text(GtParser::WordContext* word);

  void report_duplicate(std::string message, Span first, Span second, std::string help);

  /// Warns of each role and message that no lookup has found.
  void report_unused();

 private:
  void declare(GtParser::NameContext* name, Entity entity);
  Span span(Entity entity) const;
  void report_undefined(std::string_view what, Span use, std::string_view name,
                        const std::function<std::string()>& help);
  std::string suggestion(std::string_view name, bool definitions_too) const;

  const Syntax& syntax_;
  Protocol& protocol_;
  Diagnostics& diagnostics_;
  llvm::StringMap<RoleId> roles_;
  llvm::StringMap<Entity> entities_;
  IdVector<RoleId, bool> role_used_;
  IdVector<MessageId, bool> message_used_;
  llvm::StringSet<> reported_;
};

}  // namespace gtc::gt_frontend
