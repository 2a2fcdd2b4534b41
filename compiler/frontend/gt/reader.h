// What the readers of formulas, messages, rules and types have in common.
#pragma once

#include "compiler/frontend/gt/keys.h"
#include "compiler/frontend/gt/scope.h"
#include "compiler/frontend/gt/variables.h"

namespace gtc::gt_frontend {

/// The base of each class that translates one kind of syntax. It refers to the symbol tables of the
/// spec, and to the protocol that is being built. All the readers of a spec share those.
class Reader {
 public:
  Reader(Context& context, Numbers& numbers, Roles& roles, Scope& scope, Variables& variables,
         KeyTable& keys, Protocol& protocol)
      : context_(context),
        numbers_(numbers),
        roles_(roles),
        scope_(scope),
        variables_(variables),
        keys_(keys),
        protocol_(protocol) {}

 protected:
  Context& context_;
  Numbers& numbers_;
  Roles& roles_;
  Scope& scope_;
  Variables& variables_;
  KeyTable& keys_;
  Protocol& protocol_;
};

}  // namespace gtc::gt_frontend
