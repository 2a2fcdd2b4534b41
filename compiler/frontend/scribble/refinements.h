// Resolves the names in the refinements and recursion variables of a Scribble protocol.
//
// Note [Refinements]
//
// A named payload is in scope from its declaration to the end of its block, and a recursion
// variable in the body of its `rec`. Scopes run forwards, and the terms are built backwards, so
// this pass goes first. It does not depend on a protocol's arguments, and runs once for each.
//
// In its own message a payload is a field of the event. If a later statement reads it, the message
// also stores it in a variable, which is named like `quote.price`. Branches that start alike share
// that variable, since an automaton can follow both only if they assign the same.
//
// The refinement of a recursion variable restricts no event. It is a claim to be proved of each
// value that the variable gets. An invariant must hold outside the loop too, so each assignment
// records in a flag whether it broke the refinement, and the invariant is that the flag is not set.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <tuple>
#include <vector>

#include "compiler/frontend/scribble/modules.h"
#include "compiler/frontend/scribble/payloads.h"

namespace gtc::scribble {

/// A `do` that has more to follow.
struct InnerCall {
  TermId reference;
  const Tree::CallContext* node;
};

/// The data of all the protocols that one entry point calls. It adds nothing to the model, and
/// finds no errors, unless one of them has a refinement or a recursion variable.
class Refinements {
 public:
  Refinements(const Sources& sources, Protocol& protocol)
      : sources_(sources), protocol_(protocol) {}

  /// Reads a protocol, unless it has been read before. Throws Failure.
  void read(const Module& module, Tree::ProtocolContext* node);

  /// Whether any protocol so far had a refinement or a recursion variable.
  bool are_present() const { return are_present_; }
  const Payload& payload_of(const Tree::MessageContext* node) const;
  /// The values that a `rec` or a `continue` gives to the recursion variables.
  ActionId assignments_of(const Node* statement) const;

  /// Refuses a recursive call that would overwrite the variables of the protocol that waits for it.
  /// The definitions must have their bodies. Throws Failure.
  void check_recursion(const std::vector<InnerCall>& calls) const;

 private:
  using Roles = std::set<std::string_view>;

  /// A named payload or a recursion variable.
  struct Binding {
    std::string_view name;
    Span span;
    /// The roles that know its value.
    const Roles* roles;
    /// The nesting depth of its block.
    std::size_t depth;
    /// The latest binding in scope before it, and the latest of those that has its name.
    Binding* previous;
    Binding* hidden;
    /// How many outer blocks have a value of this name. Those values are visible again after this
    /// block or a `continue`, so each layer needs storage of its own.
    std::size_t layer = 0;
    /// Null if the model does not have its type.
    Storage* storage = nullptr;
    /// The message that carries it, if it is a payload.
    const Node* message = nullptr;
    bool is_read_later = false;
  };

  struct LoopVariable {
    VariableId id;
    const Roles* roles;
    ExprId refinement = ExprId::yes;
    /// The flag of Note [Refinements], with the span of the refinement.
    Storage* is_broken = nullptr;
  };

  struct Loop {
    std::string_view name;
    std::vector<LoopVariable> variables = {};
  };

  /// Where an expression stands.
  struct Reading {
    /// The roles that must know each value in it, and what they need the values for.
    const Roles* roles = nullptr;
    const char* reason = "";
    const Node* message = nullptr;
  };

  std::string_view text(const Node* node) const { return module_->syntax.text(node); }
  Span span(const Node* node) const { return module_->syntax.span(node); }

  void read_block(Tree::BlockContext* node);
  void read_message(Tree::MessageContext* node);
  void read_recursion(Tree::RecursionContext* node);
  LoopVariable declare(Tree::VariableContext* node, FieldType type);
  void read_continue(Tree::ContinuingContext* node);
  void read_call(Tree::CallContext* node);
  ActionId assign(const Loop& loop, const Assignments& values,
                  llvm::ArrayRef<Tree::ExpressionContext*> written);

  Storage* shared_storage(Tree::SignatureContext* signature, const Binding& binding,
                          FieldType type);
  Binding& bind(const Node* name, const Roles& roles);
  void unbind_until(const Binding* last_kept);
  ExprId expression(Tree::ExpressionContext* node, FieldType wanted, const Reading& reading);
  ExprId value_of(std::string_view name, Span place, const Reading& reading);
  void spend(std::size_t steps, Span place);

  const Sources& sources_;
  Protocol& protocol_;
  bool are_present_ = false;
  std::size_t steps_ = 0;
  std::set<const Node*> protocols_;
  std::map<const Node*, Payload> payloads_;
  std::map<const Node*, ActionId> assignments_;
  /// For each `do`, the latest binding that is in scope there.
  std::map<const Node*, const Binding*> scopes_at_calls_;
  std::deque<Binding> bindings_;
  std::deque<Storage> storages_;
  std::deque<Roles> role_sets_;

  // The state of the protocol that is being read.
  const Module* module_ = nullptr;
  std::size_t depth_ = 0;
  Binding* latest_ = nullptr;
  std::map<std::string_view, Binding*> visible_;
  std::vector<Loop> loops_;
  /// The storage of payloads, by its name, type and layer.
  std::map<std::tuple<std::string, FieldType, std::size_t>, Storage*> shared_;
};

}  // namespace gtc::scribble
