// Definitions with parameters. Each distinct list of arguments makes an ordinary definition.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/gt/scope.h"
#include "compiler/model/structure.h"

namespace gtc::gt_frontend {

/// A definition whose body is still to be read, in that frame.
struct PendingDefinition {
  DefinitionId id;
  const tree::Type* body;
  const Frame* frame;
};

class MicroProtocols {
 public:
  struct MicroProtocol {
    const tree::Declaration* declaration;
    const Frame* frame;
    std::string name = {};
    bool is_called = false;

    const tree::Definition& definition() const {
      return std::get<tree::Definition>(declaration->form);
    }
  };

  MicroProtocols(Context& context, const Roles& roles, Scope& scope, Protocol& protocol)
      : context_(context), roles_(roles), scope_(scope), protocol_(protocol), likeness_(protocol) {}

  void declare(const tree::Declaration& declaration);
  const MicroProtocol& operator[](MicroProtocolId id) const { return declared_[id]; }
  const IdVector<MicroProtocolId, MicroProtocol>& all() const { return declared_; }

  /// The arguments must be known. Throws TooLarge past `max_instances`.
  DefinitionId instance(MicroProtocolId id, Bindings arguments, Span call);

  /// The instances in the order of their making. Reading one is what makes the next, so a
  /// micro-protocol may call itself to any depth and the front end does not recurse.
  std::optional<PendingDefinition> next_pending();

 private:
  std::string to_text(const Binding& argument) const;

  Context& context_;
  const Roles& roles_;
  Scope& scope_;
  Protocol& protocol_;
  Likeness likeness_;
  IdVector<MicroProtocolId, MicroProtocol> declared_;
  WordTable calls_{WordTable::any_width};
  /// By their numbers in `calls_`.
  std::vector<PendingDefinition> instances_;
  std::size_t read_ = 0;
};

/// A binding of the parameter to an unknown value.
Binding unknown(const tree::Parameter& parameter);

}  // namespace gtc::gt_frontend
