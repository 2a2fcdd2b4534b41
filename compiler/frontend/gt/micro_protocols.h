// Micro-protocols, which are definitions with parameters. Each distinct list of arguments makes an
// *instance*, which is an ordinary Definition.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/gt/reader.h"
#include "compiler/model/structure.h"

namespace gtc::gt_frontend {

/// A definition whose body has not been read yet, with the frame in which to read it.
struct PendingDefinition {
  DefinitionId id;
  const tree::Type* body;
  const Frame* frame;
};

/// The declared micro-protocols, and the instances that calls have asked for.
class MicroProtocols : Reader {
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

  explicit MicroProtocols(const Reader& base) : Reader(base) {}

  void declare(const tree::Declaration& declaration);
  const MicroProtocol& operator[](MicroProtocolId id) const { return declared_[id]; }
  const IdVector<MicroProtocolId, MicroProtocol>& all() const { return declared_; }

  /// The instance for these arguments, none of which may be unknown. A new instance's body is left
  /// for `next_pending`. Throws TooLarge past `max_instances`.
  DefinitionId instance(MicroProtocolId id, Bindings arguments, Span call);

  /// The next instance whose body must be read. Reading it may queue more, so micro-protocols can
  /// call each other to any depth without recursion in the front end.
  std::optional<PendingDefinition> next_pending();

 private:
  std::string to_text(const Binding& argument) const;

  TermInterner term_interner_{protocol_};
  IdVector<MicroProtocolId, MicroProtocol> declared_;
  /// Interns each micro-protocol with its arguments.
  WordTable calls_{WordTable::any_width};
  /// Indexed by the numbers that `calls_` gives.
  std::vector<PendingDefinition> instances_;
  std::size_t read_ = 0;
};

/// A binding of the parameter to an unknown value.
Binding unknown(const tree::Parameter& parameter);

}  // namespace gtc::gt_frontend
