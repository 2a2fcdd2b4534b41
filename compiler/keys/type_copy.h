// Copies a type out of a protocol, so that the lowering can change its terms in place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "compiler/model/protocol.h"
#include "compiler/support/digraph.h"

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

/// The protocol must outlive the copier, and keep its terms meanwhile.
class TypeCopier {
 public:
  explicit TypeCopier(const Protocol& protocol);

  /// Copies all that `root` reaches outside the bodies of `each`. Terms stay shared, except that
  /// the branches of a fork never share an `each`, so no `each` of the copy can be running twice at
  /// once. Throws a Failure if recursion makes that impossible, and TooLarge if all the copies so
  /// far have too many terms.
  TypeCopy copy(TermId root);

  bool is_recursive(TermId term) const;

 private:
  class Run;

  const Protocol& protocol_;
  std::vector<std::uint32_t> component_;
  std::vector<bool> reaches_each_;
  std::size_t terms_left_;
};

/// The graph with each edge turned round.
Digraph reversed_graph(const Digraph& graph);
/// The nodes that can be reached from `roots`, which are among them.
std::vector<bool> reached_nodes(const Digraph& graph, std::vector<std::uint32_t> roots);

}  // namespace gtc
