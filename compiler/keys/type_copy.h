// Copies a type out of a protocol, so that the lowering can change its terms in place.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "compiler/model/protocol.h"

namespace gtc {

/// The terms and definitions that one term reaches, numbered afresh.
struct TypeCopy {
  /// An `each` of the copy, which has no operands there, and the term that it is a copy of.
  struct Each {
    TermId copy;
    TermId original;
  };

  /// Exchanges the terms, the definitions and `main` with those of `protocol`.
  void swap_with(Protocol& protocol) {
    std::swap(terms, protocol.terms);
    std::swap(definitions, protocol.definitions);
    std::swap(main, protocol.main);
  }

  IdVector<TermId, Term> terms;
  IdVector<DefinitionId, Definition> definitions;
  TermId main{};
  std::vector<Each> eaches;
};

/// Copies all that `root` reaches outside the bodies of `each`. Terms that were shared still are.
TypeCopy copy_reached(const Protocol& protocol, TermId root);

}  // namespace gtc
